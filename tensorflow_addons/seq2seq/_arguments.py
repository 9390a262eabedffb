"""Conversion and checks of the arguments that several parts of seq2seq take."""

from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.annotations import Nest


def with_min_rank(tensor: tf.Tensor, rank: int, name: str) -> tf.Tensor:
    """Checks that the rank is known and at least `rank`."""
    if (tensor.shape.rank or 0) < rank:
        raise ValueError(
            f"`{name}` must have a known rank of {rank} or more, got shape {tensor.shape}."
        )
    return tensor


def integers(value: object, name: str, rank: int, dtype: tf.DType | None = tf.int32) -> tf.Tensor:
    """Converts integers of any width to `dtype`. With None, tensors and arrays keep theirs."""
    tensor = checks.as_integer_tensor(value, name, *([dtype] if dtype else []))
    return checks.with_rank(tensor, rank, name)


def lengths(value: object, name: str) -> tf.Tensor:
    """Converts a vector of lengths, which may be whole floats such as the sums of a mask."""
    tensor = checks.as_integer_tensor(value, name, tf.int32, whole_floats=True)
    return checks.with_rank(tensor, 1, name)


def for_batch(vector: tf.Tensor, batch_size: checks.Size, message: str) -> tf.Tensor:
    """Checks that a vector has an entry for each row of a batch, or repeats its only one."""
    if checks.known_size(vector, 0) == 1:
        return tf.broadcast_to(vector, [batch_size])
    require_sizes(checks.dims(vector), [batch_size], message)
    return vector


def require_sizes(
    actual: Sequence[object], expected: Sequence[object], message: str
) -> tf.Operation | None:
    """Checks that sizes, each an int or a scalar tensor, are equal. Both follow `message`."""
    for size, wanted in zip(actual, expected, strict=True):
        is_known = not (tf.is_tensor(size) or tf.is_tensor(wanted))
        if is_known and size != wanted:
            raise ValueError(f"{message} {list(actual)} and {list(expected)}.")
    if any(tf.is_tensor(size) for size in [*actual, *expected]):
        sizes, wanted = [
            tf.stack([tf.cast(size, tf.int32) for size in group]) for group in (actual, expected)
        ]
        return checks.require(tf.equal(sizes, wanted), message, sizes, "and", wanted)
    return None


def function(value: Any, name: str, optional: bool = True) -> Any:
    """Checks that `value` is callable, or None where that is allowed."""
    if not (callable(value) or (optional and value is None)):
        raise TypeError(f"`{name}` must be callable, got {value!r:.200}.")
    return value


def is_plain(value: object) -> bool:
    """Whether a nest holds only Python values, and no tensor or array."""
    return not any(hasattr(leaf, "shape") for leaf in tf.nest.flatten(value))


def static_shape(sizes: object) -> tf.TensorShape:
    """Converts sizes. Those in a tensor that is not constant give an unknown shape."""
    return tf.TensorShape(tf.get_static_value(sizes) if tf.is_tensor(sizes) else sizes)


def tensors(value: object, name: str) -> Nest:
    """Converts a nest of arrays leaf by leaf, and nested lists of numbers to one tensor."""
    if is_plain(value):
        return checks.as_tensor(value, name)
    return tf.nest.map_structure(lambda leaf: checks.as_tensor(leaf, name), value)


def rows_where(condition: tf.Tensor, chosen: tf.Tensor, other: tf.Tensor) -> tf.Tensor:
    """`tf.where` with a condition on the leading axes instead of the trailing ones."""
    extra = chosen.shape.rank - condition.shape.rank
    return tf.where(condition[(..., *[None] * extra)] if extra else condition, chosen, other)
