"""The pinball loss of quantile regression."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons._runtime.ops.eager_graph import graph_when_eager
from tensorflow_addons.losses import _inputs
from tensorflow_addons.utils.keras_utils import LossFunctionWrapper
from tensorflow_addons.utils.types import TensorLike


@register
@accepts_keras_tensors
def pinball_loss(y_true: TensorLike, y_pred: TensorLike, tau: TensorLike = 0.5) -> tf.Tensor:
    """The loss that is least when `y_pred` is the quantile `tau` of `y_true`.

    With `error = y_true - y_pred` it is `max(tau * error, (tau - 1) * error)`.

    >>> tfa.losses.pinball_loss([[1.0], [1.0]], [[0.0], [2.0]], tau=0.75).numpy().tolist()
    [0.75, 0.25]

    Args:
        y_true: Targets with the shape of `y_pred`, or one for each example.
        y_pred: Predictions, with the outputs on the last axis.
        tau: A quantile in [0, 1], or one for each output.

    Returns:
        The loss averaged over the last axis, in the dtype of `y_pred`.
    """
    _inputs.check_range(tau, "tau", 0, 1)
    y_true, y_pred = _inputs.paired(y_true, y_pred)
    return _pinball(y_true, y_pred, _inputs.as_operand(tau, "tau", y_pred))


@graph_when_eager
def _pinball(y_true: tf.Tensor, y_pred: tf.Tensor, tau: tf.Tensor) -> tf.Tensor:
    error = y_true - checks.widen(y_pred)
    losses = error * (tau - tf.cast(error < 0, error.dtype))
    return tf.cast(losses if losses.shape.rank == 0 else tf.reduce_mean(losses, -1), y_pred.dtype)


@register
class PinballLoss(LossFunctionWrapper):
    """`pinball_loss` as a Keras loss."""

    def __init__(
        self,
        tau: TensorLike = 0.5,
        reduction: str | None = "auto",
        name: str | None = "pinball_loss",
    ) -> None:
        _inputs.check_range(tau, "tau", 0, 1)
        super().__init__(pinball_loss, reduction, name, tau=tau)
