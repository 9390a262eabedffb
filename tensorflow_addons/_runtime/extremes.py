"""Maxima that keep NaN. XLA's own, `relu` among them, take the other operand."""

import tensorflow as tf

from tensorflow_addons._runtime.checks import targets


def at_least(values: tf.Tensor, floor: float) -> tf.Tensor:
    """`max(values, floor)`, with a slope of zero at `floor`, as `relu` has."""
    bound = tf.constant(floor, values.dtype)
    return tf.where(values <= bound, bound, values)


def maximum(first: tf.Tensor, second: tf.Tensor) -> tf.Tensor:
    """Like `tf.maximum`, with its gradient at a tie."""
    return tf.where(tf.greater_equal(first, second) | _is_nan(first), first, second)


def reduce_max(values: tf.Tensor, axis: int, keepdims: bool = False) -> tf.Tensor:
    """Like `tf.reduce_max`."""
    largest = tf.reduce_max(values, axis, keepdims)
    if not values.dtype.is_floating:
        return largest
    # A sum of sizes is NaN only if a term is, and is quicker than a reduction of booleans.
    return targets.nan_unless(~_is_nan(tf.reduce_sum(tf.abs(values), axis, keepdims)), largest)


def spoilt_by(sources: tf.Tensor, results: tf.Tensor) -> tf.Tensor:
    """`results`, or NaN if `sources` hold one.

    A masked sum needs this too: XLA turns a product with a cast boolean into a selection.
    """
    return targets.nan_unless(~tf.reduce_any(_is_nan(sources)), results)


def _is_nan(values: tf.Tensor) -> tf.Tensor:
    return tf.not_equal(values, values)  # TFLite has no built-in `is_nan`.
