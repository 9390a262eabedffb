"""Pixel values: their dtypes, their range and their order."""

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import constants
from tensorflow_addons.image import _ranks
from tensorflow_addons.image._select import select, zero_nans

_LARGEST_FLOAT32 = float(tf.float32.max)


def as_image(value: object, name: str, *, complex_too: bool = False) -> tf.Tensor:
    """Converts an image of rank 2 to 4. If the rank is unknown, the implementation checks it."""
    image = checks.as_tensor(value, name)
    if not (complex_too and image.dtype.is_complex):
        image = checks.as_real_tensor(image, name)
    _ranks.check_known(image.shape, name)
    return image


@constants.remembered
def as_values(value: object, name: str, dtype: tf.DType) -> tf.Tensor:
    """Converts numbers of any dtype to `dtype`, which rounds and saturates if it is an integer."""
    if isinstance(value, tf.Tensor) and value.dtype == dtype:
        return value
    if isinstance(value, (int, float)) and dtype.is_floating:
        return tf.constant(float(value), dtype)
    given = np.asarray(value) if isinstance(value, int) else value
    tensor = checks.as_real_tensor(given, name, tf.float64)
    if holds_tensor(value):
        return tf.cast(tensor, dtype) if dtype.is_bool else narrow(tensor, dtype)
    return tf.constant(_narrow_array(tf.get_static_value(tensor), dtype))


def _narrow_array(values: np.ndarray, dtype: tf.DType) -> np.ndarray:
    """As `narrow`, without an op. But a fill that is not zero is true, as in NumPy."""
    if dtype.is_integer and values.dtype.kind in "iu":
        own = np.iinfo(values.dtype)
        values = np.clip(values, max(dtype.min, own.min), min(dtype.max, own.max))
    elif dtype.is_integer:
        values = np.clip(np.nan_to_num(np.rint(values.astype(float))), dtype.min, _top(dtype))
    with np.errstate(over="ignore"):
        return values.astype(dtype.as_numpy_dtype)


@constants.remembered
def as_finite_scalar(value: object, name: str, dtype: tf.DType) -> tf.Tensor:
    """`as_values` for one number. A tensor's value is left to the kernel or `require_finite`."""
    if isinstance(value, float) and abs(value) <= _LARGEST_FLOAT32:
        return tf.constant(value, dtype)
    scalar = as_values(value, name, dtype)
    if scalar.shape.rank is None:
        return scalar
    return (
        checks.with_rank(scalar, 0, name) if holds_tensor(value) else require_finite(scalar, name)
    )


def require_finite(scalar: tf.Tensor, name: str) -> tf.Tensor:
    """Checks that it is one finite number."""
    scalar = checks.with_rank(scalar, 0, name)
    value = known(scalar)
    size = tf.abs(value) if tf.is_tensor(value) else np.abs(value)
    checks.require(size < np.inf, f"`{name}` must be finite, got", scalar)
    return scalar


def holds_tensor(value: object) -> bool:
    """Whether a tensor or a variable is in `value`. `tf.is_tensor` takes long to say no."""
    if isinstance(value, (list, tuple)):
        return any(map(holds_tensor, value))
    return not isinstance(value, (int, float, np.ndarray, np.generic)) and tf.is_tensor(value)


def known(tensor: tf.Tensor) -> np.ndarray | tf.Tensor:
    """The array, where it is known: a check of that needs no ops, and fails while tracing."""
    value = tf.get_static_value(tensor)
    return tensor if value is None else value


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
    """Casts to `dtype`. Integers and booleans round to even, saturate, and take NaN as zero."""
    if values.dtype == dtype or values.dtype.is_bool or not (dtype.is_integer or dtype.is_bool):
        return tf.cast(values, dtype)
    if dtype.is_bool:
        return to_float(values) > 0.5
    if values.dtype.is_integer:
        return tf.saturate_cast(values, dtype)
    values = tf.cast(values, tf.float64) if dtype.size >= 4 else checks.widen(values)
    return tf.cast(round_into(values, dtype), dtype)


def round_into(values: tf.Tensor, dtype: tf.DType) -> tf.Tensor:
    """Floats that a cast to the integer `dtype` leaves as they are."""
    return tf.clip_by_value(zero_nans(tf.round(values)), float(dtype.min), _top(dtype))


def _top(dtype: tf.DType) -> float:
    """The greatest 64-bit integers round up to a float that is out of range."""
    return float(dtype.max) if dtype.size < 8 else np.nextafter(float(dtype.max), 0)


def to_keys(pixels: tf.Tensor) -> tf.Tensor:
    """Integers that sort as the pixels do. Both zeros become 0, and NaN the greatest integer."""
    if not pixels.dtype.is_floating:
        return tf.cast(pixels, tf.int32 if pixels.dtype.size < 4 else tf.int64)
    pixels = checks.widen(pixels)
    dtype = tf.int32 if pixels.dtype == tf.float32 else tf.int64
    bits = tf.bitcast(pixels, dtype)
    keys = select(bits < 0, tf.constant(dtype.min, dtype) - bits, bits)
    return select(tf.equal(pixels, pixels), keys, tf.constant(dtype.max, dtype))


def histogram(bins: tf.Tensor, count: checks.Size) -> tf.Tensor:
    """How often each of `count` bins occurs, in int32, which alone TFLite counts and divides in."""
    bins = tf.reshape(bins, [-1])  # ONNX needs a vector.
    # `tf.ones_like` forgets a size that depends on the data, and a GPU would fill it on the host.
    return tf.math.unsorted_segment_sum(
        tf.cast(bins >= 0, tf.int32), tf.cast(bins, tf.int32), count
    )


def sum_in_order(values: tf.Tensor) -> tf.Tensor:
    """Sums axis 0 in float64. Unlike `tf.reduce_sum`, it gives the same bits on any threads."""
    segments = tf.zeros(tf.shape(values)[:1], tf.int32)
    return tf.math.unsorted_segment_sum(tf.cast(values, tf.float64), segments, 1)[0]


def sum_to_shape(values: tf.Tensor, operand: tf.Tensor) -> tf.Tensor:
    """The gradient of an `operand` that was broadcast to the shape of `values`, summed in order."""
    shape, size = tf.shape(operand), tf.size(operand)
    segments = tf.broadcast_to(tf.reshape(tf.range(size), shape), tf.shape(values))
    sums = tf.math.unsorted_segment_sum(tf.cast(values, tf.float64), segments, size)
    return tf.cast(tf.reshape(sums, shape), operand.dtype)
