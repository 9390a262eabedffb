"""Conversions and checks that the geometric functions share."""

import functools
import math
import operator
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import Size
from tensorflow_addons._runtime.ops import memory, tf_private

# Up to here float32 tells neighbouring pixels apart. The kernels have the same limit.
LONGEST_SIDE = 1 << 24

# Of a tensor, the checks below test every size. Of a shape they test what is known, and run no op.
Shaped: TypeAlias = tf.Tensor | tf.TensorShape
_UNKNOWN = -1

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
    finite = tf.abs(tensor) <= dtype.max if known is None else np.isfinite(known)
    checks.require(finite, f"`{name}` must be finite, got", tensor)
    return tensor


def matrix_dtype(*values: tf.Tensor) -> tf.DType:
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


def as_size(
    value: object, name: str, others: Sequence[Size], dtype: tf.DType, least: int = 0
) -> tf.Tensor:
    """Converts the sides of an output to int32, and checks those that are known without an op.

    Args:
        value: A vector of integers.
        name: What the caller calls it.
        others: The output's other sizes, of which the known ones count towards its memory.
        dtype: The output's.
        least: The shortest side that is allowed.
    """
    # A cast after the stacking would hide the sides that are known.
    is_mixed = isinstance(value, (list, tuple)) and any(map(tf.is_tensor, value))
    vector = checks.as_integer_tensor(value, name, *[tf.int32] * is_mixed)
    if vector.shape.rank not in (1, None):
        raise ValueError(f"`{name}` must have rank 1, got shape {vector.shape}.")
    sides = known_sides(vector)
    factors = [n for n in [*others, *sides] if isinstance(n, int)]
    memory.require_fits(factors, dtype, f"`{name}`")
    _require_sides([n for n in sides if n is not None], least, name, str(sides))
    if sides and None not in sides:
        return tf.constant(sides, tf.int32)
    vector = checks.as_integer_tensor(vector, name, tf.int32)
    if not tf_private.in_xla():
        return vector
    # XLA drops the checks, and would abort as it plans the output.
    lengths = tf.cast(vector, tf.float32)
    room = (
        memory.machine_bytes()
        / dtype.size
        / math.prod(max(n, 1) for n in others if isinstance(n, int))
    )
    fits = tf.reduce_all((lengths >= least) & (lengths <= LONGEST_SIDE))
    fits &= tf.reduce_prod(tf.maximum(lengths, 1)) <= room
    # This is empty only if the compiler knows that they do not fit.
    probe = tf_private.at_padded_size(tf.zeros([1])[: tf.where(fits, 1, 0)], 0)
    with tf.control_dependencies([tf.ensure_shape(probe, [1], name=f"{name}_is_out_of_range")]):
        return tf.identity(vector)


def known_sides(vector: tf.Tensor) -> list[int | None]:
    """What is known of the values of a vector. It is empty if not even their number is."""
    known = tf.get_static_value(vector, partial=True)
    if known is None:
        return [None] * (vector.shape.num_elements() or 0)
    return [None if n is None else int(n) for n in known]


def as_sides(vector: tf.Tensor, count: int, name: str, least: int = 0) -> list[Size]:
    """Checks the result of `as_size` in full, and gives each of its `count` sides."""
    vector = checks.with_rank(vector, 1, name)
    require_side_count(vector, count, name)
    known = known_sides(vector) or [None] * count
    sides = [vector[i] if n is None else n for i, n in enumerate(known)]
    _require_sides(sides, least, name, vector)
    return sides


def require_side_count(vector: Shaped, count: int, name: str) -> None:
    """Checks the length of the result of `as_size`."""
    meaning = "[depth, height, width]" if count == 3 else "[height, width]"
    require_size(vector, 0, [count], f"`{name}` must be {meaning}")


def _require_sides(sides: Sequence[Size], least: int, name: str, shown: object) -> None:
    valid = _all([(n >= least) & (n <= LONGEST_SIDE) for n in sides])
    checks.require(valid, f"`{name}` must hold sizes from {least} to {LONGEST_SIDE}, got", shown)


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


def _all(conditions: Sequence[bool | tf.Tensor]) -> bool | tf.Tensor:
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
        _all([side <= LONGEST_SIDE for side in sides]),
        f"`{name}` must have sides of at most {LONGEST_SIDE}, got shape",
        _shown(images),
    )
    has_pixels = _all([side > 0 if tf.is_tensor(side) else side != 0 for side in sides])
    if has_pixels is not True and same(points, 0) is not True:
        checks.require(
            either(has_pixels, same(batch, 0), same(points, 0), same(channels, 0)),
            f"`{name}` must have a pixel to sample, got shape",
            _shown(images),
        )


def of_rank(shaped: Shaped, rank: int, name: str) -> Shaped:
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
