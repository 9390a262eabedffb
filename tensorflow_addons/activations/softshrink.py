"""The soft shrink activation."""

import tensorflow as tf

from tensorflow_addons._runtime.keras_compat import register_activation
from tensorflow_addons._runtime.symbolic import accepts_keras_tensors
from tensorflow_addons.activations import _elementwise, _shrink
from tensorflow_addons.utils.types import Number, TensorLike


@register_activation
@_elementwise.quick_when_eager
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
    return _shrink.run(_OP, x, lower, upper)


def _softshrink_custom_op(x: tf.Tensor, lower: float, upper: float) -> tf.Tensor:
    return _shrink.run_kernel("Addons>Softshrink", x, lower, upper)


def _softshrink_py(x: tf.Tensor, lower: TensorLike, upper: TensorLike) -> tf.Tensor:
    lower, upper = _shrink.bounds_like(x, lower, upper)
    below = x < lower
    inside = ~below & (x <= upper)
    return tf.where(inside, tf.zeros((), x.dtype), x - tf.where(below, lower, upper))


_OP = _shrink.define("softshrink", _softshrink_custom_op, _softshrink_py)
