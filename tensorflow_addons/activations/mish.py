"""The Mish activation."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.compat import register_activation
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.activations import _activation_op
from tensorflow_addons.utils.types import TensorLike


@register_activation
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
    return _activation_op.MISH(checks.as_float_tensor(x, "x"))
