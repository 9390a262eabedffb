"""Sums of probabilities that are held as logarithms, of which some may be minus infinity."""

import tensorflow as tf


def peak(values: tf.Tensor, axis: int = 0) -> tf.Tensor:
    """The largest value, without a gradient. Subtracting it keeps minus infinity as it is."""
    return tf.maximum(tf.reduce_max(tf.stop_gradient(values), axis), values.dtype.min)


def exp_and_sum(values: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """Over the first axis: `exp(values - largest)`, its sum or 1 in place of 0, and `largest`."""
    largest = tf.stop_gradient(tf.reduce_max(values, axis=0))
    terms = tf.exp(values - tf.maximum(largest, values.dtype.min))
    return terms, one_for_zero(tf.reduce_sum(terms, axis=0)), largest


def one_for_zero(total: tf.Tensor) -> tf.Tensor:
    """A sum whose logarithm has a finite gradient."""
    # Under XLA, a maximum with the total would lose its NaN.
    return total + tf.cast(tf.equal(total, 0), total.dtype)


def log_sum_exp(values: tf.Tensor) -> tf.Tensor:
    """Over the first axis. Where all are minus infinity the gradient is zero, not NaN."""
    _, total, largest = exp_and_sum(values)
    return tf.math.log(total) + largest
