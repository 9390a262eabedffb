"""The soft shrink activation."""

import tensorflow as tf

from tensorflow_addons._runtime.keras.compat import register_activation
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.activations import _activation_op, _shrink
from tensorflow_addons.utils.types import Number, TensorLike


@register_activation
@accepts_keras_tensors
def softshrink(x: TensorLike, lower: Number = -0.5, upper: Number = 0.5) -> tf.Tensor:
    """Gives `x - lower` below `lower`, `x - upper` above `upper`, and zero between.

    NaN stays NaN.

    >>> tfa.activations.softshrink([-1.0, 0.5, 2.0]).numpy().tolist()
    [-0.5, 0.0, 1.5]

    Args:
        x: A tensor of real numbers.
        lower: The lower bound, rounded to the dtype of `x`.
        upper: The upper bound, likewise; not less than `lower`.

    Returns:
        A tensor with the shape and dtype of `x`.
    """
    return _shrink.run(_activation_op.SOFTSHRINK, x, lower, upper)
