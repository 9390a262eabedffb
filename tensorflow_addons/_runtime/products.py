"""Dot products that do not depend on TF32, which cuts a GPU's float32 factors to 11 bits."""

from collections.abc import Callable

import tensorflow as tf

_DROPPED = 2.0**13  # float32 has 13 bits more than TF32.


def leading_bits(values: tf.Tensor) -> tf.Tensor:
    """Rounds float32 to what TF32 keeps. XLA would drop a pair of casts."""
    large = values * _DROPPED
    return tf.stop_gradient((large + values) - large)


def gram(rows: tf.Tensor) -> tf.Tensor:
    """The dot product of each two rows of a float32 or float64 matrix."""
    if rows.dtype == tf.float64:
        return tf.matmul(rows, rows, transpose_b=True)
    return _gram_in_two_parts(rows)


@tf.custom_gradient
def _gram_in_two_parts(rows: tf.Tensor) -> tuple[tf.Tensor, Callable[[tf.Tensor], tf.Tensor]]:
    """Splits the rows into what TF32 holds and a remainder. TFLite has no float64 product."""

    def gradient(upstream: tf.Tensor) -> tf.Tensor:
        both = tf.cast(upstream, tf.float64)
        return tf.cast(tf.matmul(both + tf.transpose(both), tf.cast(rows, tf.float64)), tf.float32)

    high = leading_bits(rows)
    # An eager tape would hold on to each of the matrices below.
    low = (tf.stop_gradient(rows) if tf.executing_eagerly() else rows) - high
    mixed = tf.matmul(high + 0.5 * low, low, transpose_b=True)
    return tf.matmul(high, high, transpose_b=True) + (mixed + tf.transpose(mixed)), gradient
