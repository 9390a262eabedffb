"""The separable filters in TensorFlow ops."""

import functools
import operator
from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import tf_private
from tensorflow_addons.image import _intensity, _ranks, _shapes
from tensorflow_addons.image._filters import filter_window


@checks.guarded
def separable_filter(
    given: tf.Tensor, vertical: tf.Tensor, horizontal: tf.Tensor, constant: tf.Tensor, padding: str
) -> tf.Tensor:
    filter_window.check_known(given, constant)
    images = _ranks.to_batch(given, "image")
    if images.shape.num_elements() == 0:
        return tf.identity(given)
    shape = checks.dims(images)
    filter_shape = vertical.shape.as_list()[0], horizontal.shape.as_list()[0]
    padded = filter_window.pad(_intensity.to_float(images), filter_shape, padding, constant)
    sums = correlate(correlate(padded, vertical, 1, shape[1]), horizontal, 2, shape[2])
    filtered = tf.ensure_shape(_intensity.narrow(sums, images.dtype), images.shape)
    return _ranks.from_batch(filtered, _ranks.rank_of(given))


@checks.guarded
def gaussian_filter(
    images: tf.Tensor,
    sigma: tf.Tensor,
    constant: tf.Tensor,
    filter_shape: Sequence[int],
    padding: str,
) -> tf.Tensor:
    check_sigma(sigma, _intensity.known(sigma))
    vertical, horizontal = gaussian_weights(sigma, filter_shape)
    return separable_filter(images, vertical, horizontal, constant, padding)


def check_sigma(shaped: _shapes.Shaped, values: tf.Tensor | np.ndarray | None) -> None:
    """Checks the number of sigmas, and their `values` if those are given."""
    count = _shapes.count(shaped)
    is_one_or_two = _shapes.among(count, 1, 2)
    checks.require(is_one_or_two, "`sigma` must be one number or two, got", count)
    if values is not None:
        checks.require(values >= 0, "`sigma` must be zero or more, got", values)


def gaussian_weights(sigma: tf.Tensor, filter_shape: Sequence[int]) -> list[tf.Tensor]:
    """The vertical and the horizontal ones."""
    flat = tf.reshape(sigma, [-1])
    # At 0.01 every weight but the middle one is zero already.
    flat = tf.where(flat < 0.01, tf.constant(0.01, flat.dtype), flat)
    weights = []
    for taps, index in zip(filter_shape, [0, _shapes.count(flat) - 1], strict=True):
        offsets = tf.constant(np.arange(taps) - (taps - 1) // 2, flat.dtype)
        weights.append(tf.nn.softmax(-0.5 * tf.square(offsets / tf.gather(flat, index))))
    return weights


def correlate(padded: tf.Tensor, weights: tf.Tensor, axis: int, size: checks.Size) -> tf.Tensor:
    """The weighted sums of `size` windows along axis 1 or 2."""
    shape = checks.dims(padded)
    lines = shape[3 - axis] * shape[3]
    # XLA fuses slices into one pass. A GPU would round a single line to TF32.
    if tf_private.in_xla() or (not tf.is_tensor(lines) and lines <= 1):

        def term(tap: int, weight: tf.Tensor) -> tf.Tensor:
            if tf.is_tensor(size):
                # XLA would pad each slice to another length, and fail in the gradient of their sum.
                return weight * tf.gather(padded, tf.range(size) + tap, axis=axis)
            return weight * filter_window.shifted(padded, axis, tap, size)

        terms = (term(tap, weight) for tap, weight in enumerate(tf.unstack(weights)))
        return functools.reduce(operator.add, terms)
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
