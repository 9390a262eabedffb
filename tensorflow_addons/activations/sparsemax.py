"""The sparsemax activation."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras.compat import register_activation
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.utils.types import TensorLike


@register_activation
@accepts_keras_tensors
def sparsemax(logits: TensorLike, axis: int = -1) -> tf.Tensor:
    """Projects onto the probability simplex: like softmax, with exact zeros (arXiv:1602.02068).

    Minus infinity masks a class. A row that holds NaN or plus infinity, or that is masked
    entirely, gives NaN, as it does in softmax.

    >>> tfa.activations.sparsemax([[1.0, 0.5, -1.0]]).numpy().tolist()
    [[0.75, 0.25, 0.0]]

    Args:
        logits: A floating-point tensor of rank 1 or more.
        axis: The axis along which the result sums to one.

    Returns:
        A tensor with the shape and dtype of `logits`.
    """
    logits = checks.as_float_tensor(logits, "logits")
    rank = logits.shape.rank
    axis = layer_checks.integer(axis, "axis", None)
    if rank is not None and not -rank <= axis < rank:
        raise ValueError(f"`axis` is {axis}, but `logits` has shape {logits.shape}.")

    wide = checks.widen(logits)
    shifted = wide - tf.stop_gradient(tf.reduce_max(wide, axis, keepdims=True))
    support = shifted > _threshold(tf.stop_gradient(shifted), axis)
    # Taking the threshold again from the support keeps the sort out of the gradient.
    zero = tf.zeros((), wide.dtype)
    total = tf.reduce_sum(tf.where(support, shifted, zero), axis, keepdims=True)
    size = tf.reduce_sum(tf.cast(support, wide.dtype), axis, keepdims=True)
    result = tf.where(support, tf.nn.relu(shifted - (total - 1) / size), zero)
    undefined = tf.reduce_any(tf.math.is_nan(shifted), axis, keepdims=True)
    return tf.cast(tf.where(undefined, zero + float("nan"), result), logits.dtype)


def _threshold(logits: tf.Tensor, axis: int) -> tf.Tensor:
    """The level above which the logits' excess sums to one."""
    descending = tf.sort(logits, axis, direction="DESCENDING")
    counts = tf.cumsum(tf.ones_like(descending), axis)
    return tf.reduce_max((tf.cumsum(descending, axis) - 1) / counts, axis, keepdims=True)
