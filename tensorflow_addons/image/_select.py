"""A quick `tf.where` for images."""

import tensorflow as tf


def select(condition: tf.Tensor, chosen: tf.Tensor, other: tf.Tensor) -> tf.Tensor:
    """`tf.where`, for a `condition` and an `other` that broadcast to the shape of `chosen`.

    On a CPU `tf.where` pays for every row of the last axis, which with three channels makes it
    eight times as slow as the older op.
    """
    shape = tf.shape(chosen)
    if condition.shape.rank != 0:
        condition = tf.broadcast_to(condition, shape)
    selected = tf.compat.v1.where(condition, chosen, tf.broadcast_to(other, shape))
    selected.set_shape(chosen.shape)
    return selected


def zero_nans(values: tf.Tensor) -> tf.Tensor:
    """Replaces each NaN by zero."""
    return select(tf.equal(values, values), values, tf.zeros([], values.dtype))
