"""Runs an op on masks at sizes that XLA knows, even where theirs depend on the data."""

from collections.abc import Callable

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import padded_axes, tf_private


def at_known_sizes(
    function: Callable[[tf.Tensor], tf.Tensor], images: tf.Tensor, neutral: int
) -> tf.Tensor:
    """`function(images)`, which keeps the shape and is not swayed by further `neutral` pixels.

    Along a padded axis XLA cannot make a list, and in a branch a cumulative sum aborts it.
    """
    sizes = checks.dims(images)
    axes = [axis for axis, size in enumerate(sizes) if tf.is_tensor(size)]
    if not (axes and tf_private.in_xla()):
        return function(images)
    padded = padded_axes.with_padding(images, axes)
    for axis in axes:
        is_real = tf.range(tf.shape(padded)[axis]) < sizes[axis]
        is_real = tf.reshape(is_real, [-1] + [1] * (len(sizes) - 1 - axis))
        padded = tf.where(is_real, padded, tf.cast(neutral, padded.dtype))
    return tf.ensure_shape(function(padded)[tuple(map(slice, sizes))], images.shape)
