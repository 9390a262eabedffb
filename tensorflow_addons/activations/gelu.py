"""The GELU activation."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.compat import register_activation
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.activations import _activation_op
from tensorflow_addons.utils.types import TensorLike


@register_activation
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
    return _activation_op.GELU(checks.as_float_tensor(x, "x"), bool(approximate))
