"""The Mish activation."""

from collections.abc import Callable

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras_compat import register_activation
from tensorflow_addons._runtime.symbolic import accepts_keras_tensors
from tensorflow_addons.activations import _elementwise
from tensorflow_addons.utils.types import TensorLike


@register_activation
@_elementwise.quick_when_eager
@accepts_keras_tensors
def mish(x: TensorLike) -> tf.Tensor:
    """Computes `x * tanh(softplus(x))` (arXiv:1908.08681).

    >>> print(tfa.activations.mish([0.0, 1.0]).numpy().round(4))
    [0.     0.8651]

    Args:
        x: A floating-point tensor.

    Returns:
        A tensor with the shape and dtype of `x`.
    """
    return _OP(checks.as_float_tensor(x, "x"))


def _mish_custom_op(x: tf.Tensor) -> tf.Tensor:
    return _elementwise.LIBRARY.ops.addons_mish(x)


def _formula(x: tf.Tensor) -> tuple[tf.Tensor, Callable[[], tf.Tensor]]:
    # Beyond these limits the gate is exactly 0 or 1, and infinities would turn into NaN.
    raised = tf.maximum(x, -800.0)
    clipped = tf.minimum(raised, 20.0)
    exp = tf.exp(clipped)
    # tanh(log(1 + e)) is n / (n + 2) with n = e * (e + 2).
    n = exp * (exp + 2.0)
    total = n + 2.0
    gate = n / total
    return raised * gate, lambda: gate + clipped * (n - exp) / tf.square(0.5 * total)


def _mish_py(x: tf.Tensor) -> tf.Tensor:
    return _elementwise.with_slope(_formula, x)


_OP = _elementwise.define("mish", _mish_custom_op, _mish_py)
