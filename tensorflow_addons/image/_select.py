"""A quick `tf.where` for images, and what is built on it."""

import tensorflow as tf

from tensorflow_addons._runtime import tf_v1


def select(condition: tf.Tensor, chosen: tf.Tensor, other: tf.Tensor) -> tf.Tensor:
    """`tf.where`, for a `condition` and an `other` that broadcast to the shape of `chosen`.

    On a CPU `tf.where` pays for every row of the last axis, which with three channels makes it
    eight times as slow as the older op.
    """
    shape = tf.shape(chosen)
    if condition.shape.rank != 0:
        condition = tf.broadcast_to(condition, shape)
    selected = tf_v1.where(condition, chosen, tf.broadcast_to(other, shape))
    selected.set_shape(chosen.shape)
    return selected


def replace_nans(values: tf.Tensor, number: float) -> tf.Tensor:
    """In the one form that tf2onnx does not turn into products, which would keep the NaN."""
    others = tf.fill(tf.shape(values), tf.constant(number, values.dtype))
    replaced = tf_v1.where(tf.not_equal(values, values), others, values)
    replaced.set_shape(values.shape)
    return replaced


def zero_nans(values: tf.Tensor) -> tf.Tensor:
    """Replaces each NaN by zero."""
    return replace_nans(values, 0)


def rounded(product: tf.Tensor) -> tf.Tensor:
    """The same values, which no compiler fuses into a following sum or regroups with it.

    The last bit decides which way a point between two pixels goes.
    """
    if tf.executing_eagerly():
        return product
    return tf_v1.where(tf.not_equal(product, product), -product, product)
