"""The contrastive loss."""

import tensorflow as tf

from tensorflow_addons._runtime import checks, extremes
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons._runtime.ops.eager_graph import graph_when_eager
from tensorflow_addons.losses import _inputs
from tensorflow_addons.utils.keras_utils import LossFunctionWrapper
from tensorflow_addons.utils.types import FloatTensorLike, TensorLike


@register
@accepts_keras_tensors
def contrastive_loss(
    y_true: TensorLike, y_pred: TensorLike, margin: FloatTensorLike = 1.0
) -> tf.Tensor:
    """Pulls similar pairs together, and pushes the others at least `margin` apart.

    The loss is `y_true * y_pred**2 + (1 - y_true) * max(margin - y_pred, 0)**2`
    (Hadsell, Chopra and LeCun, 2006).

    >>> tfa.losses.contrastive_loss([1, 0, 0], [0.5, 0.5, 2.0]).numpy().tolist()
    [0.25, 0.25, 0.0]

    Args:
        y_true: 1 for a similar pair and 0 for a dissimilar one, flat or in a column.
        y_pred: The distance between the members of each pair.
        margin: The distance beyond which a dissimilar pair costs nothing.

    Returns:
        The loss of each pair, with the shape and dtype of `y_pred`.
    """
    y_pred = _inputs.as_predictions(y_pred, "y_pred")
    y_true, distances = _inputs.paired(y_true, y_pred)
    losses = _contrastive(y_true, distances, _inputs.as_operand(margin, "margin", y_pred))
    return losses if distances is y_pred else tf.squeeze(losses, -1)


@graph_when_eager
def _contrastive(similar: tf.Tensor, y_pred: tf.Tensor, margin: tf.Tensor) -> tf.Tensor:
    distances = checks.widen(y_pred)
    shortfall = extremes.at_least(margin - distances, 0)
    losses = similar * tf.square(distances) + (1 - similar) * tf.square(shortfall)
    return tf.cast(losses, y_pred.dtype)


@register
class ContrastiveLoss(LossFunctionWrapper):
    """`contrastive_loss` as a Keras loss."""

    def __init__(
        self,
        margin: FloatTensorLike = 1.0,
        reduction: str | None = "sum_over_batch_size",
        name: str | None = "contrastive_loss",
    ) -> None:
        super().__init__(contrastive_loss, reduction, name, margin=margin)

    def call(self, y_true: TensorLike, y_pred: TensorLike) -> tf.Tensor:
        # Without the wrapper's columns, so that the result keeps the shape of `y_pred`.
        return self.fn(y_true, y_pred, **self._fn_kwargs)
