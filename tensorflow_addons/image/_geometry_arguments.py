"""Conversions and checks that the geometric functions share.

A size is an `int` wherever it is known, so that most checks cost nothing and fail while tracing.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons.image._select import zero_nans

Size = Any  # An `int` or a scalar int32 tensor.

# Up to here float32 tells neighbouring pixels apart. The kernels have the same limit.
LONGEST_SIDE = 1 << 24

# Nothing here branches on a tensor, and converting it all would add seconds to the first trace.
without_autograph = tf.autograph.experimental.do_not_convert


def as_real(value: Any, name: str, hint: tf.DType | None = None) -> tf.Tensor:
    """Converts `value`, which must hold integers or floating-point numbers."""
    tensor = checks.as_tensor(value, name, hint=hint)
    if not (tensor.dtype.is_floating or tensor.dtype.is_integer):
        raise TypeError(f"`{name}` must hold real numbers, got dtype {tensor.dtype.name}.")
    return tensor


def coordinate_dtype(image: tf.Tensor) -> tf.DType:
    """Never half precision, which cannot tell the pixels of a large image apart."""
    return tf.float64 if image.dtype == tf.float64 else tf.float32


def as_coordinates(value: Any, name: str, dtype: tf.DType) -> tf.Tensor:
    """Converts real numbers to `dtype`, never by way of a narrower type."""
    return tf.cast(as_real(value, name, hint=dtype), dtype)


def as_parameters(value: Any, name: str, dtype: tf.DType) -> tf.Tensor:
    """Converts the finite numbers that define a transform."""
    tensor = as_coordinates(value, name, dtype)
    known = tf.get_static_value(tensor)
    finite = tf.math.is_finite(tensor) if known is None else np.isfinite(known)
    checks.require(finite, f"`{name}` must be finite, got", tensor)
    return tensor


def matrix_dtype(*values: Any) -> tf.DType:
    """The dtype of transforms made from `values`: float64 only for a float64 tensor."""
    wide = any(tf.is_tensor(value) and value.dtype == tf.float64 for value in values)
    return tf.float64 if wide else tf.float32


def narrow(values: tf.Tensor, dtype: tf.DType) -> tf.Tensor:
    """Casts; for an integer dtype it rounds and saturates, and takes NaN as zero."""
    if values.dtype == dtype or not dtype.is_integer:
        return tf.cast(values, dtype)
    if values.dtype.is_floating:
        values = zero_nans(tf.round(checks.widen(values)))
    return tf.saturate_cast(values, dtype)


def as_colour(value: Any, name: str, dtype: tf.DType, channels: Size) -> tf.Tensor:
    """Converts one value, or one for each channel, to a vector of `dtype`."""
    given = as_real(value, name, hint=tf.float64 if dtype.is_integer else dtype)
    colour = tf.reshape(narrow(given, dtype), [-1])
    (count,) = sizes(colour)
    checks.require(
        either(same(count, 1), same(count, channels)),
        f"`{name}` must hold one value or one for each channel, got",
        given,
    )
    return colour


def with_rank(tensor: tf.Tensor, rank: int, name: str) -> tf.Tensor:
    """Checks the rank, and makes it known."""
    if tensor.shape.rank is None:
        message = f"`{name}` must have rank {rank}, got shape"
        checks.require(tf.equal(tf.rank(tensor), rank), message, tf.shape(tensor))
        return tf.ensure_shape(tensor, [None] * rank)
    if tensor.shape.rank != rank:
        raise ValueError(f"`{name}` must have rank {rank}, got shape {tensor.shape}.")
    return tensor


def as_rows(tensor: tf.Tensor, length: int, name: str) -> tf.Tensor:
    """Turns shape `[length]` or `[count, length]` into the second."""
    rank, shape = rank_and_shape(tensor)
    message = f"`{name}` must have shape [{length}] or [count, {length}], got"
    checks.require(either(same(rank, 1), same(rank, 2)), message, shape)
    checks.require(same(size(tensor, -1), length), message, shape)
    return tf.reshape(tensor, [-1, length])


def rank_and_shape(tensor: tf.Tensor) -> tuple[Size, Any]:
    """The rank, and the shape in a form that `checks.require` can show."""
    rank = tensor.shape.rank
    shape = str(tensor.shape.as_list()) if tensor.shape.is_fully_defined() else tf.shape(tensor)
    return (tf.rank(tensor) if rank is None else rank), shape


def size(tensor: tf.Tensor, axis: int) -> Size:
    """The size of one axis."""
    known = None if tensor.shape.rank is None else tensor.shape[axis]
    return tf.shape(tensor)[axis] if known is None else known


def sizes(tensor: tf.Tensor) -> list[Size]:
    """The sizes of a tensor whose rank is known."""
    return [size(tensor, axis) for axis in range(tensor.shape.rank)]


def known_sizes(shape: Sequence[Size]) -> list[int | None]:
    """A static shape."""
    return [None if tf.is_tensor(item) else item for item in shape]


def same(a: Size, b: Size) -> Any:
    """Whether two sizes are equal: a `bool` if both are known."""
    return tf.equal(a, b) if tf.is_tensor(a) or tf.is_tensor(b) else a == b


def either(*conditions: Any) -> Any:
    """Whether any holds: a `bool` if that is known."""
    unknown = [condition for condition in conditions if tf.is_tensor(condition)]
    known = any(condition for condition in conditions if not tf.is_tensor(condition))
    return known if known or not unknown else tf.reduce_any(unknown)


def require_size(tensor: tf.Tensor, axis: int, allowed: Sequence[Size], message: str) -> None:
    """Checks that an axis has one of the `allowed` sizes; the error ends with the shape."""
    found = size(tensor, axis)
    condition = either(*[same(found, option) for option in allowed])
    if condition is not True:
        checks.require(condition, f"{message}, got shape", rank_and_shape(tensor)[1])


def require_pixels(images: tf.Tensor, points: Size, name: str) -> None:
    """Checks that `points` points can be sampled from each of a batch of images."""
    batch, height, width, channels = sizes(images)
    shape = rank_and_shape(images)[1]
    checks.require(
        (height <= LONGEST_SIDE) & (width <= LONGEST_SIDE),
        f"`{name}` must have sides of at most {LONGEST_SIDE}, got shape",
        shape,
    )
    checks.require(
        either((height > 0) & (width > 0), same(batch, 0), same(points, 0), same(channels, 0)),
        f"`{name}` must have a pixel to sample, got shape",
        shape,
    )


def broadcast(tensor: tf.Tensor, shape: Sequence[Size]) -> tf.Tensor:
    """`tf.broadcast_to`, left out where it is known to change nothing."""
    fits = tensor.shape.is_fully_defined() and tensor.shape.as_list() == known_sizes(shape)
    return tensor if fits else tf.broadcast_to(tensor, shape)


def require_batches_agree(a: tf.Tensor, b: tf.Tensor, subject: str) -> None:
    """Checks that two batch sizes broadcast."""
    first, second = size(a, 0), size(b, 0)
    agree = either(same(first, second), same(first, 1), same(second, 1))
    checks.require(agree, f"{subject} must agree in batch size, got", first, "and", second)
