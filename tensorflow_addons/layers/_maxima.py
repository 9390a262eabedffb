"""Maxima that keep a NaN, which XLA's own may drop."""

import tensorflow as tf


def _is_nan(values: tf.Tensor) -> tf.Tensor:
    return tf.not_equal(values, values)  # TFLite has no built-in `is_nan`.


def reduce_max(values: tf.Tensor, axis: int, keepdims: bool = False) -> tf.Tensor:
    """Like `tf.reduce_max`."""
    largest = tf.reduce_max(values, axis, keepdims)
    if not values.dtype.is_floating:
        return largest
    spoiled = tf.reduce_any(_is_nan(values), axis, keepdims)
    return tf.where(spoiled, tf.constant(float("nan"), values.dtype), largest)


def maximum(first: tf.Tensor, second: tf.Tensor) -> tf.Tensor:
    """Like `tf.maximum`, with its gradient at a tie."""
    return tf.where(tf.greater_equal(first, second) | _is_nan(first), first, second)


def at_least(values: tf.Tensor, floor: float) -> tf.Tensor:
    """Like `tf.maximum` with a constant."""
    return tf.where(values < floor, tf.constant(floor, values.dtype), values)
