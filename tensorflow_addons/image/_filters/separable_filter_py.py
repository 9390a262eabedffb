"""The separable filter in TensorFlow ops."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import tf_private
from tensorflow_addons.image import _intensity
from tensorflow_addons.image._filters import filter_window


def separable_filter(
    images: tf.Tensor, vertical: tf.Tensor, horizontal: tf.Tensor, constant: tf.Tensor, padding: str
) -> tf.Tensor:
    if images.shape.num_elements() == 0:
        return tf.identity(images)
    shape = checks.dims(images)
    filter_shape = vertical.shape.as_list()[0], horizontal.shape.as_list()[0]
    padded = filter_window.pad(_intensity.to_float(images), filter_shape, padding, constant)
    sums = correlate(correlate(padded, vertical, 1, shape[1]), horizontal, 2, shape[2])
    return tf.ensure_shape(_intensity.narrow(sums, images.dtype), images.shape)


def correlate(padded: tf.Tensor, weights: tf.Tensor, axis: int, size: checks.Size) -> tf.Tensor:
    """The weighted sums of `size` windows along axis 1 or 2."""
    shape = checks.dims(padded)
    lines = shape[3 - axis] * shape[3]
    # XLA fuses slices into one pass. A GPU would round a single line to TF32.
    if tf_private.in_xla() or (not tf.is_tensor(lines) and lines <= 1):
        total = None
        for tap, weight in enumerate(tf.unstack(weights)):
            term = weight * filter_window.shifted(padded, axis, tap, size)
            total = term if total is None else total + term
        return total
    if axis == 1:
        return _correlate_columns(padded, weights, size)
    swap = [0, 2, 1, 3]
    return tf.transpose(_correlate_columns(tf.transpose(padded, swap), weights, size), swap)


def _correlate_columns(padded: tf.Tensor, weights: tf.Tensor, size: checks.Size) -> tf.Tensor:
    """A depthwise convolution is quick only with many channels, so each column becomes one."""
    batch, height, width, channels = checks.dims(padded)
    taps, lines = weights.shape.as_list()[0], width * channels
    columns = tf.reshape(padded, [batch, height, 1, lines])
    if tf.is_tensor(lines) or tf.is_tensor(height):
        # The images may turn out to be empty, which the convolution refuses.
        more = [tf.maximum(taps - height, 0), tf.maximum(2 - lines, 0)]
        columns = tf.pad(columns, [[0, 0], [0, more[0]], [0, 0], [0, more[1]]])
    kernel = tf.tile(tf.reshape(weights, [taps, 1, 1, 1]), [1, 1, checks.dims(columns)[3], 1])
    sums = tf.nn.depthwise_conv2d(columns, kernel, [1, 1, 1, 1], "VALID")
    return tf.reshape(sums[:, :size, :, :lines], [batch, size, width, channels])
