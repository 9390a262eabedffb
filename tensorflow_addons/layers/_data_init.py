"""The statistics of a first batch, from which `WeightNormalization` starts."""

from collections.abc import Callable

import tensorflow as tf

from tensorflow_addons._runtime.keras import layer_compat


def channel_sums(outputs: tf.Tensor, axis: int, mask: tf.Tensor | None) -> tf.Tensor:
    """The count, sum and sum of squares of each channel's unmasked values, as three rows."""
    values = tf.cast(tf.stop_gradient(outputs), tf.float64)
    rank = values.shape.rank
    present = tf.ones_like(values)
    if mask is not None and axis == -1 and len(mask.shape) == rank - 1:
        present *= tf.cast(mask, tf.float64)[..., None]
        values = tf.math.multiply_no_nan(values, present)
    others = [other for other in range(rank) if other != axis % rank]
    return tf.stack([tf.reduce_sum(term, others) for term in (present, values, tf.square(values))])


def standardizer(sums: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """Whether each channel varies, and the scale and shift that standardize it if so."""
    count, total, squares = tf.unstack(sums, 3)
    mean = tf.math.divide_no_nan(total, count)
    variance = tf.math.divide_no_nan(squares, count) - tf.square(mean)
    # Any less is the rounding noise of float32, as in a dummy batch or a batch of one.
    varies = variance > 1e-12 * tf.square(mean)
    scale = tf.math.rsqrt(tf.where(varies, variance, tf.ones_like(variance)))
    return varies, scale, -mean * scale


def is_replicated() -> bool:
    """Whether this call is one of several replicas."""
    context = tf.distribute.get_replica_context()
    return context is not None and context.num_replicas_in_sync > 1


def pool(pending: tf.Tensor, measure: Callable[[], tf.Tensor], channels: int) -> tf.Tensor:
    """Adds up the `channel_sums` of all replicas, which measure only while `pending`."""
    sums = layer_compat.branch(pending, measure, lambda: tf.zeros((3, channels), tf.float64))
    return tf.distribute.get_replica_context().all_reduce("SUM", tf.stop_gradient(sums))
