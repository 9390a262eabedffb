"""The n-pairs losses."""

import tensorflow as tf

from tensorflow_addons._runtime import checks, extremes, products
from tensorflow_addons._runtime.checks import targets
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons._runtime.keras.loss_replicas import of_whole_batch
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons._runtime.ops.eager_graph import graph_when_eager
from tensorflow_addons.losses import _examples, _inputs
from tensorflow_addons.losses._batch_loss import BatchLoss
from tensorflow_addons.utils.types import TensorLike


@register
@accepts_keras_tensors
@of_whole_batch
def npairs_loss(y_true: TensorLike, y_pred: TensorLike) -> tf.Tensor:
    """Cross-entropy that makes each anchor most similar to the positives of its class (Sohn, 2016).

    >>> round(float(tfa.losses.npairs_loss([0, 1], tf.zeros((2, 2)))), 3)
    0.693

    Args:
        y_true: The class of each pair, with shape `(batch,)` or `(batch, 1)`.
        y_pred: Similarities of shape `(batch, batch)`, such as `anchors @ transpose(positives)`.

    Returns:
        A scalar in the dtype of `y_pred`.
    """
    return _npairs(_inputs.as_ids(y_true, "y_true"), _as_similarities(y_pred), None, False)


@register
@accepts_keras_tensors
@of_whole_batch
def npairs_multilabel_loss(y_true: TensorLike, y_pred: TensorLike) -> tf.Tensor:
    """`npairs_loss` in which a positive counts by the labels that it shares with the anchor.

    Args:
        y_true: Indicators of shape `(batch, num_classes)`, dense or sparse. A pair with no
            label adds no loss.
        y_pred: Similarities of shape `(batch, batch)`.

    Returns:
        A scalar in the dtype of `y_pred`.
    """
    return _npairs(_inputs.as_matrix(y_true, "y_true"), _as_similarities(y_pred), None, True)


def _as_similarities(y_pred: TensorLike) -> tf.Tensor:
    y_pred = _inputs.as_matrix(y_pred, "y_pred")
    if not y_pred.shape[:1].is_compatible_with(y_pred.shape[1:]):
        raise ValueError(f"`y_pred` must have shape (batch, batch), got {y_pred.shape}.")
    return y_pred


@graph_when_eager
def _npairs(
    y_true: tf.Tensor, y_pred: tf.Tensor, weights: tf.Tensor | None, multilabel: bool
) -> tf.Tensor:
    logits = checks.widen(y_pred)
    kept = _examples.kept_rows(weights, logits)
    if multilabel:
        labels = _examples.without_padding(tf.cast(y_true, logits.dtype), kept)
        shared = products.gram(labels)
    else:
        shared = tf.cast(_examples.class_pairs(y_true, logits, "y_true", kept).same, logits.dtype)
    shared = targets.reshape_like(shared, "y_true", logits, "`y_pred`, pair by pair,")
    if kept is not None:
        lowest = tf.constant(logits.dtype.min / 2, logits.dtype)
        logits = _examples.without_padding(tf.where(kept, logits, lowest), kept)
    totals = tf.reduce_sum(shared, 1, keepdims=True)
    shares = shared * tf.math.reciprocal_no_nan(totals)
    # The fused cross-entropy crashes TensorFlow 2.16 on an empty batch.
    surprise = -tf.nn.log_softmax(logits)
    losses = tf.reduce_sum(tf.math.multiply_no_nan(surprise, tf.stop_gradient(shares)), 1)
    losses = extremes.spoilt_by(logits, losses)
    return _examples.total_over_anchors(
        losses, _examples.count_kept(kept, logits), weights, y_pred.dtype
    )


@register
class NpairsLoss(BatchLoss):
    """`npairs_loss` as a Keras loss. A sample weight scales the loss of its anchor."""

    def __init__(self, name: str | None = "npairs_loss", reduction: str | None = "none") -> None:
        super().__init__(npairs_loss, reduction, name)

    def _with_weights(
        self, y_true: TensorLike, y_pred: TensorLike, weights: tf.Tensor
    ) -> tf.Tensor:
        return _npairs(_inputs.as_ids(y_true, "y_true"), _as_similarities(y_pred), weights, False)


@register
class NpairsMultilabelLoss(BatchLoss):
    """`npairs_multilabel_loss` as a Keras loss. A sample weight scales the loss of its anchor."""

    def __init__(
        self, name: str | None = "npairs_multilabel_loss", reduction: str | None = "none"
    ) -> None:
        super().__init__(npairs_multilabel_loss, reduction, name)

    def _with_weights(
        self, y_true: TensorLike, y_pred: TensorLike, weights: tf.Tensor
    ) -> tf.Tensor:
        return _npairs(_inputs.as_matrix(y_true, "y_true"), _as_similarities(y_pred), weights, True)
