"""The Snake activation."""

from collections.abc import Callable

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.compat import register_activation
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.activations._slope import with_slope
from tensorflow_addons.utils.types import TensorLike


@register_activation
@accepts_keras_tensors
def snake(x: TensorLike, frequency: TensorLike = 1) -> tf.Tensor:
    """Computes `x + sin(frequency * x)**2 / frequency`, for periodic data (arXiv:2006.08195).

    >>> print(tfa.activations.snake([0.0, 1.0]).numpy().round(4))
    [0.     1.7081]

    Args:
        x: A floating-point tensor.
        frequency: A number, or a tensor that broadcasts with `x`. Zero gives the limit, `x`.

    Returns:
        A tensor with the shape and dtype of `x`.
    """
    x = checks.as_float_tensor(x, "x")
    wide = checks.widen(x)
    frequency = checks.cast_like(frequency, "frequency", wide)
    # A tiny stand-in for zero gives the limit, in the value and in the gradient.
    frequency += tf.cast(tf.equal(frequency, 0), wide.dtype) * 1e-18
    ripple = with_slope(_squared_sine, frequency * wide)
    return tf.cast(wide + ripple / frequency, x.dtype)


def _squared_sine(phase: tf.Tensor) -> tuple[tf.Tensor, Callable[[], tf.Tensor]]:
    # The clip keeps the sines from NaN; out there the ripple is below the precision of x.
    phase = tf.clip_by_value(phase, phase.dtype.min / 2, phase.dtype.max / 2)
    return tf.square(tf.sin(phase)), lambda: tf.sin(2 * phase)
