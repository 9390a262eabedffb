"""Checks of what is known before any op runs: plain options, and a layer's input shapes."""

import math
import numbers
from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np
import tensorflow as tf

Shape = tuple[int | None, ...]
_Option = TypeVar("_Option")


def integer(value: object, name: str, minimum: float | None = 1) -> int:
    """Returns a whole number, which may be a float or a constant tensor, as a Python int."""
    if type(value) is int and (minimum is None or value >= minimum):
        return value
    known = tf.get_static_value(value) if tf.is_tensor(value) else value
    known = known[()] if isinstance(known, np.ndarray) else known
    if isinstance(known, bool) or not isinstance(known, numbers.Real) or known % 1 != 0:
        raise TypeError(f"`{name}` must be an integer, got {value!r:.200}.")
    result = int(known)  # type: ignore[call-overload]
    if minimum is not None and result < minimum:
        raise ValueError(f"`{name}` must be at least {minimum}, got {value!r}.")
    return result


def sizes(value: object, count: int, name: str, minimum: int = 1) -> tuple[int, ...]:
    """Returns `count` ints of at least `minimum`, given those or one to repeat."""
    items = _items(value, count)
    if len(items) != count:
        raise ValueError(f"`{name}` must be an integer or {count} integers, got {value!r}.")
    return tuple(integer(item, name, minimum) for item in items)


def _items(value: object, count: int) -> tuple[object, ...]:
    """Those of a sequence, or else `value` that many times. A scalar array has `__iter__` too."""
    is_scalar = getattr(value, "shape", None) == ()
    return tuple(value) if isinstance(value, Iterable) and not is_scalar else (value,) * count


def number(
    value: object, name: str, low: float = 0, high: float = math.inf, *, below: bool = False
) -> float:
    """Returns `value` as a finite float from `low` to `high`, which `below` excludes."""
    if not isinstance(value, numbers.Real):
        raise TypeError(f"`{name}` must be a number, got {value!r}.")
    result = float(value)
    if not (math.isfinite(result) and low <= result <= high) or (below and result == high):
        interval = f"[{low}, {high}{')' if below or high == math.inf else ']'}"
        raise ValueError(f"`{name}` must be a finite number in {interval}, got {value!r}.")
    return result


def flag(value: object, name: str) -> bool:
    """Returns `value` as a Python bool."""
    if not isinstance(value, (int, np.bool_)) or value not in (0, 1):
        raise TypeError(f"`{name}` must be True or False, got {value!r}.")
    return bool(value)


def choice(value: _Option, name: str, choices: Sequence[object]) -> _Option:
    """Returns `value`, which must be one of `choices`."""
    if value not in choices:
        raise ValueError(f"`{name}` must be one of {list(choices)}, got {value!r:.200}.")
    return value


def axes(value: object, name: str = "axis") -> tuple[int, ...]:
    """Returns one axis or several as a tuple."""
    items = _items(value, 1)
    if not items:
        raise ValueError(f"`{name}` must name at least one axis, got {value!r}.")
    return tuple(integer(item, name, None) for item in items)


def resolve_axes(values: Iterable[int], shape: Shape, name: str = "axis") -> list[int]:
    """Returns distinct axes of `shape`, counted from the front."""
    given, rank = list(values), len(shape)
    resolved = [axis % rank for axis in given if -rank <= axis < rank]
    if len(set(resolved)) != len(given):
        raise ValueError(f"`{name}` must name distinct axes of the shape {shape}, got {given}.")
    return resolved


def shape(value: object, name: str = "inputs", rank: int | None = None, min_rank: int = 0) -> Shape:
    """Returns either Keras's form of the shape of the tensor called `name` as a tuple."""
    try:
        dims = tuple(tf.TensorShape(value).as_list())
    except (TypeError, ValueError):
        raise ValueError(f"`{name}` must be one tensor of known rank, got shape {value}.") from None
    if len(dims) < min_rank or rank not in (None, len(dims)):
        wanted = f"{min_rank} or more" if rank is None else rank
        raise ValueError(f"`{name}` must have rank {wanted}, got shape {dims}.")
    return dims


def shapes(value: object, name: str, counts: tuple[int, ...], min_rank: int = 0) -> list[Shape]:
    """Returns the shapes of the list of tensors called `name`, whose length is in `counts`."""
    if (
        not isinstance(value, (list, tuple))
        or len(value) not in counts
        or not all(isinstance(item, (list, tuple, tf.TensorShape)) for item in value)
    ):
        wanted = " or ".join(map(str, counts))
        raise ValueError(f"`{name}` must be a list of {wanted} tensors, got shape {value}.")
    return [shape(item, name, min_rank=min_rank) for item in value]


def known_size(dims: Shape, axis: int = -1, name: str = "inputs") -> int:
    """Returns the size of an axis on which the shape of a weight depends."""
    size = dims[axis]
    if size is None:
        raise ValueError(f"Axis {axis} of `{name}` must have a known size, got shape {dims}.")
    return size


def broadcast(first: Shape, second: Shape, name: str = "inputs") -> Shape:
    """Returns the shape that two shapes in the list called `name` broadcast to."""
    try:
        return shape(tf.broadcast_static_shape(tf.TensorShape(first), tf.TensorShape(second)))
    except ValueError:
        raise ValueError(f"The shapes of `{name}` do not match: {first} and {second}.") from None
