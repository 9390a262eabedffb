"""Elementwise formulas that bring their own derivative."""

from collections.abc import Callable

import tensorflow as tf

from tensorflow_addons._runtime import checks


def with_slope(
    formula: Callable[[tf.Tensor], tuple[tf.Tensor, Callable[[], tf.Tensor]]], x: tf.Tensor
) -> tf.Tensor:
    """Applies a formula that returns its value and a function that computes its derivative.

    Differentiating the formula instead would double the work, mostly on its guards against
    infinities. Half precision is computed in float32.
    """

    @tf.custom_gradient
    def apply(wide: tf.Tensor) -> tuple[tf.Tensor, Callable[[tf.Tensor], tf.Tensor]]:
        value, slope = formula(wide)
        return value, lambda upstream: tf.convert_to_tensor(upstream) * slope()

    return tf.cast(apply(checks.widen(x)), x.dtype)
