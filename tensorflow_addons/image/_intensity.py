"""Pixel values: their dtypes, their range and their order."""

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons.image._select import select, zero_nans


def as_values(value: object, name: str, dtype: tf.DType) -> tf.Tensor:
    """Converts numbers of any dtype to `dtype`, which rounds and saturates if it is an integer."""
    if isinstance(value, (int, float)) and dtype.is_floating:
        return tf.constant(float(value), dtype)
    given = np.asarray(value) if isinstance(value, int) else value
    return narrow(checks.as_real_tensor(given, name, tf.float64), dtype)


def as_scalar(value: object, name: str, dtype: tf.DType) -> tf.Tensor:
    """Like `as_values`, for one number."""
    return checks.with_rank(as_values(value, name, dtype), 0, name)


def float_dtype(dtype: tf.DType) -> tf.DType:
    """What pixels are computed in: float32, unless that would lose digits."""
    return tf.float32 if dtype.size < 4 or dtype == tf.float32 else tf.float64


def exact_dtype(dtype: tf.DType) -> tf.DType:
    """Holds every pixel exactly, and unlike the narrow integers has all its kernels on a GPU."""
    if dtype.size < 4:
        return tf.float32
    return dtype if dtype.is_floating else tf.int64


def to_float(pixels: tf.Tensor) -> tf.Tensor:
    """Casts to `float_dtype`, without scaling."""
    return tf.cast(pixels, float_dtype(pixels.dtype))


def narrow(values: tf.Tensor, dtype: tf.DType) -> tf.Tensor:
    """Casts to `dtype`. Integers round to even, saturate, and take NaN as zero."""
    if values.dtype == dtype or values.dtype.is_bool or not dtype.is_integer:
        return tf.cast(values, dtype)
    if values.dtype.is_integer:
        return tf.saturate_cast(values, dtype)
    values = tf.cast(values, tf.float64) if dtype.size >= 4 else checks.widen(values)
    return tf.cast(round_into(values, dtype), dtype)


def round_into(values: tf.Tensor, dtype: tf.DType) -> tf.Tensor:
    """Floats that a cast to the integer `dtype` leaves as they are."""
    # The greatest 64-bit integers round up to a float that is out of range.
    top = float(dtype.max) if dtype.size < 8 else np.nextafter(float(dtype.max), 0)
    return tf.clip_by_value(zero_nans(tf.round(values)), float(dtype.min), top)


def full_scale(values: tf.Tensor, dtype: tf.DType, axis: list[int] | None = None) -> tf.Tensor:
    """Guesses the value of white from `values`, which are the pixels of a `dtype` image as floats.

    It is 1 for floats that stay below 2, which leaves room for overshoot; 255 for anything else
    that stays below 256; and otherwise infinite. It is taken over `axis`, and broadcasts.
    """
    one, byte, unbounded = (tf.constant(x, values.dtype) for x in (1.0, 255.0, np.inf))
    if dtype.size == 1:
        return byte
    peak = tf.reduce_max(zero_nans(tf.abs(values)), axis, keepdims=axis is not None)
    scale = tf.where(peak < 256, byte, unbounded)
    return tf.where(peak < 2, one, scale) if dtype.is_floating else scale


def to_keys(pixels: tf.Tensor) -> tf.Tensor:
    """Integers that sort as the pixels do. Both zeros become 0, and NaN the greatest integer."""
    if not pixels.dtype.is_floating:
        return tf.cast(pixels, tf.int32 if pixels.dtype.size < 4 else tf.int64)
    pixels = checks.widen(pixels)
    dtype = tf.int32 if pixels.dtype == tf.float32 else tf.int64
    bits = tf.bitcast(pixels, dtype)
    keys = select(bits < 0, tf.constant(dtype.min, dtype) - bits, bits)
    return select(tf.equal(pixels, pixels), keys, tf.constant(dtype.max, dtype))


def mix(start: tf.Tensor, end: tf.Tensor, factor: tf.Tensor, scale: tf.Tensor) -> tf.Tensor:
    """Blends float pixels whose `full_scale` is `scale`, as `blend` describes."""
    # From the nearer end, so that both ends and equal pixels come out exactly.
    early = factor < 0.5
    step = tf.where(early, factor, factor - 1) * (end - start)
    mixed = select(early, start + step, end + step)
    clipped = tf.minimum(tf.maximum(mixed, 0.0), scale)
    # Under XLA, the clipping loses NaN.
    mixed = select(((factor < 0) | (factor > 1)) & tf.equal(mixed, mixed), clipped, mixed)
    is_between = tf.not_equal(factor, 0) & tf.not_equal(factor, 1)
    return select((scale > 1) & is_between, tf.round(mixed), mixed)


def sum_in_order(values: tf.Tensor) -> tf.Tensor:
    """Sums axis 0 in float64. Unlike `tf.reduce_sum`, it gives the same bits on any threads."""
    segments = tf.zeros(tf.shape(values)[:1], tf.int32)
    return tf.math.unsorted_segment_sum(tf.cast(values, tf.float64), segments, 1)[0]
