"""The LiSHT activation."""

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
def lisht(x: TensorLike) -> tf.Tensor:
    """Computes `x * tanh(x)`, the linearly scaled hyperbolic tangent (arXiv:1901.05894).

    >>> print(tfa.activations.lisht([-1.0, 0.0]).numpy().round(4))
    [0.7616 0.    ]

    Args:
        x: A floating-point tensor.

    Returns:
        A tensor with the shape and dtype of `x`.
    """
    return _OP(checks.as_float_tensor(x, "x"))


def _lisht_custom_op(x: tf.Tensor) -> tf.Tensor:
    return _elementwise.LIBRARY.ops.addons_lisht(x)


def _formula(x: tf.Tensor) -> tuple[tf.Tensor, Callable[[], tf.Tensor]]:
    tanh = tf.tanh(x)
    # The clip changes no value; it keeps out infinity times zero.
    return x * tanh, lambda: tanh + tf.raw_ops.TanhGrad(y=tanh, dy=tf.clip_by_value(x, -20.0, 20.0))


def _lisht_py(x: tf.Tensor) -> tf.Tensor:
    return _elementwise.with_slope(_formula, x)


_OP = _elementwise.define("lisht", _lisht_custom_op, _lisht_py)
