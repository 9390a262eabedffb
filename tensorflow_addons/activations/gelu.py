"""The GELU activation."""

import math
from collections.abc import Callable

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras_compat import register_activation
from tensorflow_addons._runtime.symbolic import accepts_keras_tensors
from tensorflow_addons.activations import _elementwise
from tensorflow_addons.utils.types import TensorLike

# Beyond this the gate is exactly 0 or 1, and infinities would turn into NaN.
_SATURATED = 40.0
_LINEAR = 2 * math.sqrt(2 / math.pi)
_CUBIC = 0.044715 * _LINEAR


@register_activation
@_elementwise.quick_when_eager
@accepts_keras_tensors
def gelu(x: TensorLike, approximate: bool = True) -> tf.Tensor:
    """Computes `x * P(X <= x)` for a standard normal `X` (arXiv:1606.08415).

    >>> print(tfa.activations.gelu([0.0, 1.0]).numpy().round(4))
    [0.     0.8412]

    Args:
        x: A floating-point tensor.
        approximate: Whether to take `(1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x**3))) / 2`
            for the probability. Unlike in `tf.nn.gelu`, that is the default.

    Returns:
        A tensor with the shape and dtype of `x`.
    """
    if approximate not in (True, False):
        raise TypeError(f"`approximate` must be True or False, got {approximate!r}.")
    return _OP(checks.as_float_tensor(x, "x"), bool(approximate))


def _gelu_custom_op(x: tf.Tensor, approximate: bool) -> tf.Tensor:
    return _elementwise.LIBRARY.ops.addons_gelu(x, approximate)


def _tanh_formula(x: tf.Tensor) -> tuple[tf.Tensor, Callable[[], tf.Tensor]]:
    raised = tf.maximum(x, -_SATURATED)
    gate = tf.sigmoid(raised * (_LINEAR + _CUBIC * tf.square(raised)))

    def slope() -> tf.Tensor:
        clipped = tf.minimum(raised, _SATURATED)
        inner = clipped * (_LINEAR + 3 * _CUBIC * tf.square(clipped))
        return gate + tf.raw_ops.SigmoidGrad(y=gate, dy=inner)

    return raised * gate, slope


def _gelu_py(x: tf.Tensor, approximate: bool) -> tf.Tensor:
    if approximate:
        return _elementwise.with_slope(_tanh_formula, x)
    wide = tf.maximum(checks.widen(x), -_SATURATED)
    clipped = tf.minimum(wide, _SATURATED)
    if x.dtype == tf.float64:
        # `tf.nn.gelu` rounds its constant to float32.
        y = wide * (0.5 * tf.math.erfc(-math.sqrt(0.5) * clipped))
    else:
        # TFLite has no erf, but recognises `tf.nn.gelu` as a whole.
        y = tf.where(wide <= _SATURATED, tf.nn.gelu(clipped), wide)
    return tf.cast(y, x.dtype)


_OP = _elementwise.define(
    "gelu", _gelu_custom_op, _gelu_py, example=(True,), attributes={"approximate": True}
)
