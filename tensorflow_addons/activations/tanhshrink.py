"""The tanh shrink activation."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras_compat import register_activation
from tensorflow_addons._runtime.symbolic import accepts_keras_tensors
from tensorflow_addons.activations import _elementwise
from tensorflow_addons.utils.types import TensorLike


@register_activation
@_elementwise.quick_when_eager
@accepts_keras_tensors
def tanhshrink(x: TensorLike) -> tf.Tensor:
    """Computes `x - tanh(x)`.

    >>> print(tfa.activations.tanhshrink([0.0, 1.0]).numpy().round(4))
    [0.     0.2384]

    Args:
        x: A floating-point tensor.

    Returns:
        A tensor with the shape and dtype of `x`.
    """
    return _OP(checks.as_float_tensor(x, "x"))


def _tanhshrink_custom_op(x: tf.Tensor) -> tf.Tensor:
    return _elementwise.LIBRARY.ops.addons_tanhshrink(x)


def _tanhshrink_py(x: tf.Tensor) -> tf.Tensor:
    wide = checks.widen(x)
    return tf.cast(wide - tf.tanh(wide), x.dtype)


_OP = _elementwise.define("tanhshrink", _tanhshrink_custom_op, _tanhshrink_py)
