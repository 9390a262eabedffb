"""Conversions and checks that the geometric functions share."""

import functools
import operator
from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import Size
from tensorflow_addons.image import _intensity

# Up to here float32 tells neighbouring pixels apart. The kernels have the same limit.
LONGEST_SIDE = 1 << 24

# Nothing here branches on a tensor, and converting it all would add seconds to the first trace.
without_autograph = tf.autograph.experimental.do_not_convert


def coordinate_dtype(image: tf.Tensor) -> tf.DType:
    """Never half precision, which cannot tell the pixels of a large image apart."""
    return tf.float64 if image.dtype == tf.float64 else tf.float32


def one_of(value: object, name: str, options: Sequence[str]) -> str:
    """An option in lower case, given in any case or as bytes."""
    value = value.decode(errors="replace") if isinstance(value, bytes) else value
    if not isinstance(value, str) or value.lower() not in options:
        raise ValueError(f"`{name}` must be one of {', '.join(options)}; got {value!r}.")
    return value.lower()


def as_coordinates(value: object, name: str, dtype: tf.DType) -> tf.Tensor:
    """Converts real numbers to `dtype`, never by way of a narrower type."""
    return tf.cast(checks.as_real_tensor(value, name, dtype, booleans=False), dtype)


def as_parameters(value: object, name: str, dtype: tf.DType) -> tf.Tensor:
    """Converts the finite numbers that define a transform."""
    tensor = as_coordinates(value, name, dtype)
    known = tf.get_static_value(tensor)
    finite = tf.math.is_finite(tensor) if known is None else np.isfinite(known)
    checks.require(finite, f"`{name}` must be finite, got", tensor)
    return tensor


def matrix_dtype(*values: tf.Tensor) -> tf.DType:
    """The dtype of transforms made from `values`: float64 only for a float64 tensor."""
    wide = any(tf.is_tensor(value) and value.dtype == tf.float64 for value in values)
    return tf.float64 if wide else tf.float32


def as_colour(value: object, name: str, dtype: tf.DType, channels: Size) -> tf.Tensor:
    """Converts one value, or one for each channel, to a vector of `dtype`."""
    hint = tf.float64 if dtype.is_integer else dtype
    given = checks.as_real_tensor(value, name, hint, booleans=False)
    colour = tf.reshape(_intensity.narrow(given, dtype), [-1])
    (count,) = checks.dims(colour)
    checks.require(
        either(same(count, 1), same(count, channels)),
        f"`{name}` must hold one value or one for each channel, got",
        given,
    )
    return colour


def as_rows(tensor: tf.Tensor, length: int, name: str) -> tf.Tensor:
    """Turns shape `[length]` or `[count, length]` into the second."""
    rank, shape = rank_and_shape(tensor)
    message = f"`{name}` must have shape [{length}] or [count, {length}], got"
    checks.require(either(same(rank, 1), same(rank, 2)), message, shape)
    checks.require(same(size(tensor, -1), length), message, shape)
    return tf.reshape(tensor, [-1, length])


def as_sides(vector: tf.Tensor, count: int, name: str) -> list[Size]:
    """The `count` sides of an output, each an int where it is known."""
    if not vector.dtype.is_integer:
        raise TypeError(f"`{name}` must hold integers, got dtype {vector.dtype.name}.")
    meaning = "[depth, height, width]" if count == 3 else "[height, width]"
    require_size(vector, 0, [count], f"`{name}` must be {meaning}")
    partly_known = tf.get_static_value(vector, partial=True)
    known = [None] * count if partly_known is None else list(partly_known)
    sides = [tf.cast(vector[i], tf.int64) if n is None else int(n) for i, n in enumerate(known)]
    valid = functools.reduce(operator.and_, [(n >= 0) & (n <= LONGEST_SIDE) for n in sides])
    checks.require(valid, f"`{name}` must hold sizes from 0 to {LONGEST_SIDE}, got", vector)
    return [tf.cast(side, tf.int32) if tf.is_tensor(side) else side for side in sides]


def rank_and_shape(tensor: tf.Tensor) -> tuple[Size, str | tf.Tensor]:
    """The rank, and the shape in a form that `checks.require` can show."""
    rank = tensor.shape.rank
    shape = str(tensor.shape.as_list()) if tensor.shape.is_fully_defined() else tf.shape(tensor)
    return (tf.rank(tensor) if rank is None else rank), shape


def size(tensor: tf.Tensor, axis: int) -> Size:
    """The size of one axis."""
    known = None if tensor.shape.rank is None else checks.known_size(tensor, axis)
    return tf.shape(tensor)[axis] if known is None else known


def known_sizes(shape: Sequence[Size]) -> list[int | None]:
    """A static shape."""
    return [None if tf.is_tensor(item) else item for item in shape]


def same(a: Size, b: Size) -> bool | tf.Tensor:
    """Whether two sizes are equal: a `bool` if both are known."""
    return tf.equal(a, b) if tf.is_tensor(a) or tf.is_tensor(b) else a == b


def either(*conditions: bool | tf.Tensor) -> bool | tf.Tensor:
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
    batch, *sides, channels = checks.dims(images)
    shape = rank_and_shape(images)[1]
    checks.require(
        functools.reduce(operator.and_, [side <= LONGEST_SIDE for side in sides]),
        f"`{name}` must have sides of at most {LONGEST_SIDE}, got shape",
        shape,
    )
    has_pixels = functools.reduce(operator.and_, [side > 0 for side in sides])
    checks.require(
        either(has_pixels, same(batch, 0), same(points, 0), same(channels, 0)),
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
