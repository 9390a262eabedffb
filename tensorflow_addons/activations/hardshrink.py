"""The hard shrink activation."""

import tensorflow as tf

from tensorflow_addons._runtime.keras.compat import register_activation
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.activations import _activation_op, _shrink
from tensorflow_addons.utils.types import Number, TensorLike


@register_activation
@accepts_keras_tensors
def hardshrink(x: TensorLike, lower: Number = -0.5, upper: Number = 0.5) -> tf.Tensor:
    """Sets the values from `lower` to `upper`, both included, to zero. NaN stays NaN.

    >>> tfa.activations.hardshrink([-1.0, 0.5, 2.0]).numpy().tolist()
    [-1.0, 0.0, 2.0]

    Args:
        x: A tensor of real numbers.
        lower: The lower bound, rounded to the dtype of `x`.
        upper: The upper bound, likewise; not less than `lower`.

    Returns:
        A tensor with the shape and dtype of `x`.
    """
    return _shrink.run(_activation_op.HARDSHRINK, x, lower, upper)
