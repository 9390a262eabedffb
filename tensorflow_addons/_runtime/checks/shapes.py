"""Ranks and sizes of tensors, whether or not they are known while tracing."""

from typing import TypeAlias

import tensorflow as tf

from tensorflow_addons._runtime.checks.conditions import after, require

# An int wherever it is known, so that most checks cost nothing and fail while tracing.
Size: TypeAlias = int | tf.Tensor


def with_rank(tensor: tf.Tensor, rank: int, name: str) -> tf.Tensor:
    """Checks the rank, and makes it known."""
    if tensor.shape.rank == rank:
        return tensor
    message = f"`{name}` must {f'have rank {rank}' if rank else 'be a scalar'}, got shape"
    if tensor.shape.rank is not None:
        raise ValueError(f"{message} {tensor.shape}.")
    check = require(tf.equal(tf.rank(tensor), rank), message, tf.shape(tensor))
    # Without the reshape, the graph optimizer would give the check the rank that is ensured.
    tensor = tf.reshape(after(check, tensor), tf.shape(tensor))
    # XLA drops the check, and then reports this op by its name.
    return tf.ensure_shape(tensor, [None] * rank, name=f"rank_of_{name}")


def known_size(tensor: tf.Tensor, axis: int) -> int | None:
    """`tensor.shape[axis]` as an int or None, where TensorFlow 1's shapes give a `Dimension`."""
    return tf.compat.dimension_value(tensor.shape[axis])


def dims(tensor: tf.Tensor) -> list[Size]:
    """The size of each axis: an int where it is known, and otherwise a scalar tensor."""
    known = tensor.shape.as_list()
    if None not in known:
        return known
    actual = tf.shape(tensor)
    return [actual[axis] if size is None else size for axis, size in enumerate(known)]
