"""Conversions and checks that the geometric functions share."""

import functools
import operator
from collections.abc import Sequence
from typing import TypeAlias, TypeVar

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import Size
from tensorflow_addons._runtime.ops import tf_private
from tensorflow_addons.utils.types import TensorLike

# Up to here float32 tells neighbouring pixels apart. The kernels have the same limit.
LONGEST_SIDE = 1 << 24

# Of a tensor, the checks below test every size. Of a shape they test what is known, and run no op.
Shaped: TypeAlias = tf.Tensor | tf.TensorShape
SameKind = TypeVar("SameKind", tf.Tensor, tf.TensorShape)
_UNKNOWN = -1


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
    finite = tf.abs(tensor) <= dtype.max if known is None else np.isfinite(known)
    checks.require(finite, f"`{name}` must be finite, got", tensor)
    return tensor


def matrix_dtype(*values: TensorLike) -> tf.DType:
    """The dtype of transforms made from `values`: float64 only for a float64 tensor."""
    wide = any(tf.is_tensor(value) and value.dtype == tf.float64 for value in values)
    return tf.float64 if wide else tf.float32


def require_colour(colour: Shaped, channels: Size, name: str) -> None:
    """Checks for one value, or one for each channel."""
    found = count(colour)
    message = f"`{name}` must hold one value or one for each channel, got shape"
    checks.require(either(same(found, 1), same(found, channels)), message, _shown(colour))


def require_rows(rows: Shaped, length: int, name: str) -> None:
    """Checks for shape `[length]` or `[count, length]`."""
    message = f"`{name}` must have shape [{length}] or [count, {length}]"
    require_rank(rows, 1, 2, message)
    require_size(rows, -1, [length], message)


def as_rows(tensor: tf.Tensor, length: int, name: str) -> tf.Tensor:
    """Turns shape `[length]` or `[count, length]` into the second."""
    require_rows(tensor, length, name)
    rows = cut_to(tensor, -1, length)
    return rows if rows.shape.rank == 2 else tf.reshape(rows, [-1, length])


def cut_to(tensor: tf.Tensor, axis: int, length: Size) -> tf.Tensor:
    """For an axis that was checked to have this `length`, or 1: if that is known, XLA learns it."""
    if tf.is_tensor(length) or not tf_private.in_xla() or tensor.shape.rank is None:
        return tensor
    if checks.known_size(tensor, axis) is not None:
        return tensor
    places = tf.minimum(tf.range(length), tf.shape(tensor)[axis] - 1)
    return tf.gather(tensor, places, axis=axis % tensor.shape.rank)


def unstack(tensor: tf.Tensor, length: int, axis: int = -1) -> list[tf.Tensor]:
    """`tf.unstack`, also for an axis that XLA has padded."""
    return tf.unstack(cut_to(tensor, axis, length), length, axis=axis)


def shape_of(shaped: Shaped) -> tf.TensorShape:
    """The static shape."""
    return shaped if isinstance(shaped, tf.TensorShape) else shaped.shape


def rank_and_shape(shaped: Shaped) -> tuple[Size, str | tf.Tensor]:
    """The rank, and the shape in a form that `checks.require` can show."""
    rank = shape_of(shaped).rank
    if rank is None:
        rank = tf.rank(shaped) if tf.is_tensor(shaped) else _UNKNOWN
    return rank, _shown(shaped)


def _shown(shaped: Shaped) -> str | tf.Tensor:
    shape = shape_of(shaped)
    if tf.is_tensor(shaped) and not shape.is_fully_defined():
        return tf.shape(shaped)
    return str(shape if shape.rank is None else shape.as_list())


def size(shaped: Shaped, axis: int) -> Size:
    """The size of one axis."""
    shape = shape_of(shaped)
    known = None if shape.rank is None else tf.compat.dimension_value(shape[axis])
    if known is not None:
        return known
    return tf.shape(shaped)[axis] if tf.is_tensor(shaped) else _UNKNOWN


def count(shaped: Shaped) -> Size:
    """The number of elements."""
    known = shape_of(shaped).num_elements()
    if known is not None:
        return known
    return tf.size(shaped) if tf.is_tensor(shaped) else _UNKNOWN


def known_sizes(shape: Sequence[Size]) -> list[int | None]:
    """A static shape."""
    return [None if tf.is_tensor(item) or item == _UNKNOWN else item for item in shape]


def same(a: Size, b: Size) -> bool | tf.Tensor:
    """Whether two sizes are equal, or may be: a `bool` unless one is a tensor."""
    return tf.equal(a, b) if tf.is_tensor(a) or tf.is_tensor(b) else a == b or _UNKNOWN in (a, b)


def either(*conditions: bool | tf.Tensor) -> bool | tf.Tensor:
    """Whether any holds: a `bool` if that is known."""
    unknown = [condition for condition in conditions if tf.is_tensor(condition)]
    known = any(condition for condition in conditions if not tf.is_tensor(condition))
    return known if known or not unknown else functools.reduce(operator.or_, unknown)


def every(conditions: Sequence[bool | tf.Tensor]) -> bool | tf.Tensor:
    """Whether all hold: a `bool` if that is known."""
    unknown = [condition for condition in conditions if tf.is_tensor(condition)]
    known = all(condition for condition in conditions if not tf.is_tensor(condition))
    return functools.reduce(operator.and_, unknown) if known and unknown else known


def require_rank(shaped: Shaped, least: int, most: int, message: str) -> None:
    """Checks the rank; the error ends with the shape."""
    known = shape_of(shaped).rank
    if tf.is_tensor(shaped) if known is None else not least <= known <= most:
        rank, shape = rank_and_shape(shaped)
        checks.require((rank >= least) & (rank <= most), f"{message}, got shape", shape)


def require_size(shaped: Shaped, axis: int, allowed: Sequence[Size], message: str) -> None:
    """Checks that an axis has one of the `allowed` sizes; the error ends with the shape."""
    found = size(shaped, axis)
    condition = either(*[same(found, option) for option in allowed])
    if condition is not True:
        checks.require(condition, f"{message}, got shape", _shown(shaped))


def require_pixels(images: Shaped, points: Size, name: str) -> None:
    """Checks that `points` points can be sampled from each of a batch of images of known rank."""
    batch, *sides, channels = [size(images, axis) for axis in range(shape_of(images).rank)]
    checks.require(
        every([side <= LONGEST_SIDE for side in sides]),
        f"`{name}` must have sides of at most {LONGEST_SIDE}, got shape",
        _shown(images),
    )
    has_pixels = every([side > 0 if tf.is_tensor(side) else side != 0 for side in sides])
    if has_pixels is not True and same(points, 0) is not True:
        checks.require(
            either(has_pixels, same(batch, 0), same(points, 0), same(channels, 0)),
            f"`{name}` must have a pixel to sample, got shape",
            _shown(images),
        )


def of_rank(shaped: SameKind, rank: int, name: str) -> SameKind:
    """`checks.with_rank`, also for a shape."""
    if tf.is_tensor(shaped):
        return checks.with_rank(shaped, rank, name)
    require_rank(shaped, rank, rank, f"`{name}` must have rank {rank}")
    return shaped.with_rank(rank)


def broadcast(tensor: tf.Tensor, shape: Sequence[Size]) -> tf.Tensor:
    """`tf.broadcast_to`, left out where it is known to change nothing."""
    fits = tensor.shape.is_fully_defined() and tensor.shape.as_list() == known_sizes(shape)
    return tensor if fits else tf.broadcast_to(tensor, shape)


def require_batches_agree(a: tf.Tensor, b: tf.Tensor, subject: str) -> None:
    """Checks that two batch sizes broadcast."""
    first, second = size(a, 0), size(b, 0)
    agree = either(same(first, second), same(first, 1), same(second, 1))
    checks.require(agree, f"{subject} must agree in batch size, got", first, "and", second)


def lesser(a: Size, b: Size) -> Size:
    """An int if both are."""
    return tf.minimum(a, b) if tf.is_tensor(a) or tf.is_tensor(b) else min(a, b)


def greater(a: Size, b: Size) -> Size:
    """An int if both are."""
    return tf.maximum(a, b) if tf.is_tensor(a) or tf.is_tensor(b) else max(a, b)
