"""The lifted structured loss."""

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks, extremes
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons._runtime.keras.loss_replicas import of_whole_batch
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons._runtime.ops.eager_graph import graph_when_eager
from tensorflow_addons.losses import _distances, _examples, _inputs
from tensorflow_addons.losses._batch_loss import BatchLoss, reduction_from
from tensorflow_addons.utils.types import FloatTensorLike, TensorLike


@register
@accepts_keras_tensors
@of_whole_batch
def lifted_struct_loss(
    labels: TensorLike, embeddings: TensorLike, margin: FloatTensorLike = 1.0
) -> tf.Tensor:
    """Holds each positive pair against all negatives of both its members (arXiv:1511.06452).

    >>> round(float(tfa.losses.lifted_struct_loss([0, 0, 1], [[0.0], [2.0], [1.0]])), 3)
    3.627

    Args:
        labels: The class of each example, with shape `(batch,)` or `(batch, 1)`.
        embeddings: A tensor of shape `(batch, size)`, which should not be normalised.
        margin: By how much the negatives should be farther than the positives.

    Returns:
        A scalar in the dtype of `embeddings`, which is 0 without positives or negatives.
    """
    return _lifted(*_convert(labels, embeddings, margin), None)


def _convert(
    labels: TensorLike, embeddings: TensorLike, margin: FloatTensorLike
) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    embeddings = _inputs.as_matrix(embeddings, "embeddings")
    margin = _inputs.as_operand(margin, "margin", embeddings)
    return _inputs.as_ids(labels, "labels"), embeddings, margin


@graph_when_eager
def _lifted(
    labels: tf.Tensor, embeddings: tf.Tensor, margin: tf.Tensor, weights: tf.Tensor | None
) -> tf.Tensor:
    kept = _examples.kept_rows(weights, embeddings)
    distances = _distances.euclidean(_examples.without_padding(checks.widen(embeddings), kept))
    classes = _examples.class_pairs(labels, distances, "labels", kept)
    positive, negative = classes.positive_and_negative()
    # For an example without negatives all others stand in, and none of its pairs counts.
    any_negative = tf.reduce_any(negative, 1, keepdims=True)
    candidates = tf.where(negative | ~any_negative, -distances, tf.constant(-np.inf, margin.dtype))
    crowding = margin + tf.reduce_logsumexp(candidates, 1)
    both = crowding + tf.nn.softplus(tf.expand_dims(crowding, 1) - crowding)
    pairs = tf.cast(positive & any_negative, distances.dtype)
    losses = 0.5 * tf.reduce_sum(tf.square(tf.nn.relu(both + distances) * pairs), 1)
    losses = extremes.spoilt_by(tf.reduce_sum(distances) + margin, losses)
    return _examples.total_over_anchors(losses, tf.reduce_sum(pairs), weights, embeddings.dtype)


@register
class LiftedStructLoss(BatchLoss):
    """`lifted_struct_loss` as a Keras loss. A pair has the mean sample weight of its members."""

    def __init__(
        self, margin: FloatTensorLike = 1.0, name: str | None = None, **kwargs: str | None
    ) -> None:
        super().__init__(lifted_struct_loss, reduction_from(kwargs), name, margin=margin)

    def _with_weights(
        self, y_true: TensorLike, y_pred: TensorLike, weights: tf.Tensor
    ) -> tf.Tensor:
        return _lifted(*_convert(y_true, y_pred, **self._fn_kwargs), weights)
