"""The sparsemax loss."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import targets
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons._runtime.ops.eager_graph import graph_when_eager
from tensorflow_addons.activations.sparsemax import sparsemax as _sparsemax
from tensorflow_addons.losses import _inputs
from tensorflow_addons.utils.keras_utils import LossFunctionWrapper
from tensorflow_addons.utils.types import TensorLike


@register
@accepts_keras_tensors
def sparsemax_loss(
    logits: TensorLike, sparsemax: TensorLike, labels: TensorLike, name: str | None = None
) -> tf.Tensor:
    """The loss whose gradient by the logits is `sparsemax - labels` (arXiv:1602.02068).

    >>> logits = [[1.0, 0.5, -1.0]]
    >>> probabilities = tfa.activations.sparsemax(logits)
    >>> tfa.losses.sparsemax_loss(logits, probabilities, [[1, 0, 0]]).numpy().tolist()
    [0.0625]

    Args:
        logits: Scores, with the classes on the last axis. Minus infinity masks a class.
        sparsemax: `tfa.activations.sparsemax(logits)`.
        labels: A distribution over the classes for each example or for all, or class ids.
        name: The name scope of the ops.

    Returns:
        The loss of each example, in the dtype of `logits`.
    """
    logits = _as_logits(logits, "logits")
    probabilities = _inputs.as_operand(sparsemax, "sparsemax", logits)
    probabilities = targets.reshape_like(probabilities, "sparsemax", logits, "`logits`")
    with tf.name_scope(name or "sparsemax_loss"):
        return _loss(logits, probabilities, _as_labels(labels, "labels", logits))


@register
@accepts_keras_tensors
def sparsemax_loss_from_logits(y_true: TensorLike, logits_pred: TensorLike) -> tf.Tensor:
    """`sparsemax_loss` of the labels `y_true` and the logits `logits_pred`."""
    logits = _as_logits(logits_pred, "logits_pred")
    return _loss(logits, None, _as_labels(y_true, "y_true", logits))


def _as_logits(value: TensorLike, name: str) -> tf.Tensor:
    logits = _inputs.as_predictions(value, name)
    if logits.shape.rank == 0:
        raise ValueError(f"`{name}` must have an axis of classes, got a scalar.")
    return logits


def _as_labels(value: TensorLike, name: str, logits: tf.Tensor) -> tf.Tensor:
    """Repeats one distribution for all examples, unless it could be their class ids."""
    labels = _inputs.as_operand(value, name, logits)
    if logits.shape.rank == 2 and labels.shape.is_fully_defined():
        batch, classes = logits.shape.as_list()
        shape = labels.shape.as_list()
        if shape == [1, classes] or (shape == [classes] and batch not in (classes, None)):
            return tf.broadcast_to(labels, tf.shape(logits))
    return labels


@graph_when_eager
def _loss(logits: tf.Tensor, probabilities: tf.Tensor | None, labels: tf.Tensor) -> tf.Tensor:
    scores = checks.widen(logits)
    labels = targets.as_one_hot(labels, scores, scores.dtype)
    probabilities = _sparsemax(scores) if probabilities is None else probabilities
    # Large logits would cancel, so they are measured from their maximum.
    peak = tf.stop_gradient(tf.reduce_max(scores, -1, keepdims=True))
    excess, zero = probabilities - labels, tf.zeros((), scores.dtype)
    unused = tf.equal(probabilities, 0) & tf.equal(labels, 0) & ~tf.math.is_nan(scores)
    shifted = tf.where(unused, zero, scores - peak)
    losses = tf.reduce_sum(excess * (shifted - 0.5 * (probabilities + labels)), -1)
    # That shift changes nothing unless the labels fail to sum to one by more than rounding.
    missing = 1 - tf.reduce_sum(labels, -1)
    losses += tf.where(tf.abs(missing) > 0.01, missing, zero) * tf.squeeze(peak, -1)
    return tf.cast(losses, logits.dtype)


@register
class SparsemaxLoss(LossFunctionWrapper):
    """`sparsemax_loss` as a Keras loss of labels and logits. `from_logits` must be true."""

    def __init__(
        self,
        from_logits: bool = True,
        reduction: str | None = "sum_over_batch_size",
        name: str | None = "sparsemax_loss",
    ) -> None:
        if not from_logits:
            raise ValueError("`from_logits` must be True: probabilities do not fix this loss.")
        super().__init__(sparsemax_loss_from_logits, reduction, name)
        self.from_logits = from_logits

    def get_config(self) -> dict[str, object]:
        return {**super().get_config(), "from_logits": self.from_logits}
