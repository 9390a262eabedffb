"""Reads, compares and checks sizes, of which any may be unknown while tracing."""

import functools
import operator
from collections.abc import Sequence
from typing import TypeAlias, TypeVar

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import Size
from tensorflow_addons._runtime.ops import tf_private

# Of a tensor, the checks below test every size. Of a shape they test what is known, and run no op.
Shaped: TypeAlias = tf.Tensor | tf.TensorShape
SameKind = TypeVar("SameKind", tf.Tensor, tf.TensorShape)
_UNKNOWN = -1


def shape_of(shaped: Shaped) -> tf.TensorShape:
    """The static shape."""
    return shaped if isinstance(shaped, tf.TensorShape) else shaped.shape


def shown(shaped: Shaped) -> str | tf.Tensor:
    """The shape in a form that `checks.require` can show."""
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


def among(size: Size, *options: Size) -> bool | tf.Tensor:
    """Whether `size` is the `same` as one of the `options`."""
    return either(*[same(size, option) for option in options])


def every(conditions: Sequence[bool | tf.Tensor]) -> bool | tf.Tensor:
    """Whether all hold: a `bool` if that is known."""
    unknown = [condition for condition in conditions if tf.is_tensor(condition)]
    known = all(condition for condition in conditions if not tf.is_tensor(condition))
    return functools.reduce(operator.and_, unknown) if known and unknown else known


def lesser(a: Size, b: Size) -> Size:
    """An int if both are."""
    return tf.minimum(a, b) if tf.is_tensor(a) or tf.is_tensor(b) else min(a, b)


def greater(a: Size, b: Size) -> Size:
    """An int if both are."""
    return tf.maximum(a, b) if tf.is_tensor(a) or tf.is_tensor(b) else max(a, b)


def require_rank(shaped: Shaped, least: int, most: int, message: str) -> None:
    """Checks the rank; the error ends with the shape."""
    known = shape_of(shaped).rank
    if tf.is_tensor(shaped) if known is None else not least <= known <= most:
        rank = tf.rank(shaped) if known is None else known
        checks.require((rank >= least) & (rank <= most), f"{message}, got shape", shown(shaped))


def require_size(shaped: Shaped, axis: int, allowed: Sequence[Size], message: str) -> None:
    """Checks that an axis has one of the `allowed` sizes; the error ends with the shape."""
    condition = among(size(shaped, axis), *allowed)
    if condition is not True:
        checks.require(condition, f"{message}, got shape", shown(shaped))


def require_batches_agree(a: tf.Tensor, b: tf.Tensor, subject: str) -> None:
    """Checks that two batch sizes broadcast."""
    first, second = size(a, 0), size(b, 0)
    agree = either(same(first, second), among(1, first, second))
    checks.require(agree, f"{subject} must agree in batch size, got", first, "and", second)


def of_rank(shaped: SameKind, rank: int, name: str) -> SameKind:
    """`checks.with_rank`, also for a shape."""
    if tf.is_tensor(shaped):
        return checks.with_rank(shaped, rank, name)
    require_rank(shaped, rank, rank, f"`{name}` must have rank {rank}")
    return shaped.with_rank(rank)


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


def broadcast(tensor: tf.Tensor, shape: Sequence[Size]) -> tf.Tensor:
    """`tf.broadcast_to`, left out where it is known to change nothing."""
    fits = tensor.shape.is_fully_defined() and tensor.shape.as_list() == known_sizes(shape)
    return tensor if fits else tf.broadcast_to(tensor, shape)
