"""The hard shrink activation."""

import tensorflow as tf

from tensorflow_addons._runtime.keras_compat import register_activation
from tensorflow_addons._runtime.symbolic import accepts_keras_tensors
from tensorflow_addons.activations import _elementwise, _shrink
from tensorflow_addons.utils.types import Number, TensorLike


@register_activation
@_elementwise.quick_when_eager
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
    return _shrink.run(_OP, x, lower, upper)


def _hardshrink_custom_op(x: tf.Tensor, lower: float, upper: float) -> tf.Tensor:
    return _shrink.run_kernel("Addons>Hardshrink", x, lower, upper)


def _hardshrink_py(x: tf.Tensor, lower: TensorLike, upper: TensorLike) -> tf.Tensor:
    finite = all(isinstance(b, float) and abs(b) <= x.dtype.max for b in (lower, upper))
    lower, upper = _shrink.bounds_like(x, lower, upper)
    inside = (x >= lower) & (x <= upper)
    # A product is quicker than a selection, but wrong if infinity is inside.
    return x * tf.cast(~inside, x.dtype) if finite else tf.where(inside, tf.zeros((), x.dtype), x)


_OP = _shrink.define("hardshrink", _hardshrink_custom_op, _hardshrink_py)
