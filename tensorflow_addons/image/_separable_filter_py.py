"""The separable filter in TensorFlow ops."""

import tensorflow as tf

from tensorflow_addons.image import _intensity, _window


def separable_filter(
    images: tf.Tensor, vertical: tf.Tensor, horizontal: tf.Tensor, constant: tf.Tensor, padding: str
) -> tf.Tensor:
    shape = tf.shape(images)
    filter_shape = vertical.shape[0], horizontal.shape[0]
    padded = _window.pad(_intensity.to_float(images), filter_shape, padding, constant)
    sums = correlate(correlate(padded, vertical, 1, shape[1]), horizontal, 2, shape[2])
    return tf.ensure_shape(_intensity.narrow(sums, images.dtype), images.shape)


def correlate(padded: tf.Tensor, weights: tf.Tensor, axis: int, size: tf.Tensor) -> tf.Tensor:
    # On a CPU, shifted slices are faster than a depthwise convolution of a few channels.
    total = None
    for tap, weight in enumerate(tf.unstack(weights)):
        term = weight * _window.shifted(padded, axis, tap, size)
        total = term if total is None else total + term
    return total
