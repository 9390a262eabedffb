"""Asks XLA, as it compiles, whether a size depends on the data.

After `tf.boolean_mask`, a slice with a computed end or a branch of two sizes, XLA pads a tensor to
a bound and carries its true size beside it. While tracing, it looks like any other tensor.
"""

from collections.abc import Sequence

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import tf_private


def any_depends_on_data(sizes: Sequence[tf.Tensor]) -> tf.Tensor:
    """1 if one of these integer tensors does, and otherwise 0. To XLA it is a constant."""
    flat = [tf.reshape(tf.cast(size, tf.int32), [-1]) for size in sizes]
    any_size = tf.reduce_min(tf.concat([[0], *flat], 0))
    # This end is 0. If XLA cannot tell, it pads the slice to the whole of the vector.
    probe = tf.zeros([1])[: tf.where(any_size > 0, 1, 0)]
    return tf.raw_ops.Size(input=tf_private.at_padded_size(probe, 0))


def true_shape(tensor: tf.Tensor) -> tf.Tensor:
    """`tf.shape`, which does not take a stated shape at its word."""
    return tf.raw_ops.Shape(input=tensor)


def as_stated(tensor: tf.Tensor) -> tf.Tensor:
    """Cuts the padding off the axes whose sizes were stated, as by `set_shape`."""
    sizes = [-1 if size is None else size for size in tensor.shape.as_list()]
    if max(sizes, default=0) <= 0 or tf.get_static_value(tensor) is not None:
        return tensor
    return tf.ensure_shape(tf.slice(tensor, [0] * len(sizes), sizes), tensor.shape)


def with_padding(tensor: tf.Tensor, axes: Sequence[int]) -> tf.Tensor:
    """`tensor` with XLA's padding, which may hold anything, as part of `axes`. No gradient."""
    if not tf_private.in_xla():
        return tensor
    known = tensor.shape
    for axis in axes:
        tensor = tf_private.at_padded_size(tf.stop_gradient(tensor), axis)
    tensor.set_shape([None if axis in axes else size for axis, size in enumerate(known)])
    return tensor


def refuse(size: checks.Size, what: str) -> None:
    """Has XLA refuse the program if `size` depends on the data. `what` is its name, in one word."""
    if tf.is_tensor(size) and tf_private.in_xla():
        # XLA drops an assertion with its message, but reports a wrong shape with the op's name.
        name = f"under_XLA_{what}_cannot_have_a_size_that_depends_on_the_data"
        empty = tf.ensure_shape(tf.zeros([any_depends_on_data([size])], tf.bool), [0], name=name)
        checks.require(~tf.reduce_any(empty), name)
