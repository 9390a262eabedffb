"""The weighted kappa loss."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks, targets
from tensorflow_addons._runtime.keras.compat import keras, register
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons._runtime.ops.eager_graph import graph_when_eager
from tensorflow_addons.losses import _examples, _inputs
from tensorflow_addons.losses._batch_loss import BatchLoss
from tensorflow_addons.utils.types import TensorLike

_WEIGHTAGES = ("linear", "quadratic")


@register
class WeightedKappaLoss(BatchLoss):
    """`log(1 - kappa + epsilon)` of a batch, for ordered classes (de la Torre et al., 2018).

    `y_true` holds one-hot labels or class ids, and `y_pred` probabilities of shape
    `(batch, num_classes)`. A soft label is rated at its mean class.

    >>> loss = tfa.losses.WeightedKappaLoss(num_classes=2)
    >>> round(float(loss([0, 1], [[0.75, 0.25], [0.25, 0.75]])), 3)
    -0.693

    Args:
        num_classes: The number of classes, at least 2.
        weightage: How a disagreement grows with the distance between the classes: "linear"
            or "quadratic".
        name: The name of the loss.
        epsilon: Keeps the loss finite when the agreement is complete. None is Keras's epsilon.
        reduction: The loss is one scalar, so this matters only in a direct call on replicas.
    """

    def __init__(
        self,
        num_classes: int,
        weightage: str = "quadratic",
        name: str | None = "cohen_kappa_loss",
        epsilon: float | None = 1e-6,
        reduction: str | None = "none",
    ) -> None:
        num_classes = layer_checks.integer(num_classes, "num_classes", 2)
        layer_checks.choice(weightage, "weightage", _WEIGHTAGES)
        epsilon = keras.backend.epsilon() if epsilon is None else epsilon
        _inputs.check_range(epsilon, "epsilon", 0)
        self.num_classes, self.weightage, self.epsilon = num_classes, weightage, float(epsilon)
        options = {name: getattr(self, name) for name in ("num_classes", "weightage", "epsilon")}
        super().__init__(_weighted_kappa_loss, reduction, name, **options)

    def _with_weights(
        self, y_true: TensorLike, y_pred: TensorLike, weights: tf.Tensor
    ) -> tf.Tensor:
        return _weighted_kappa_loss(y_true, y_pred, weights=weights, **self._fn_kwargs)


@accepts_keras_tensors
def _weighted_kappa_loss(
    y_true: TensorLike,
    y_pred: TensorLike,
    num_classes: int,
    weightage: str,
    epsilon: float,
    weights: tf.Tensor | None = None,
) -> tf.Tensor:
    y_pred = _inputs.as_matrix(y_pred, "y_pred")
    if checks.known_size(y_pred, 1) not in (num_classes, None):
        raise ValueError(f"`y_pred` must have {num_classes} columns, got shape {y_pred.shape}.")
    y_true = _inputs.as_operand(y_true, "y_true", y_pred)
    return _kappa(y_true, y_pred, weights, num_classes, weightage, epsilon)


@graph_when_eager
def _kappa(
    y_true: tf.Tensor,
    y_pred: tf.Tensor,
    weights: tf.Tensor | None,
    num_classes: int,
    weightage: str,
    epsilon: float,
) -> tf.Tensor:
    predicted = tf.ensure_shape(checks.widen(y_pred), [None, num_classes])
    kept = _examples.kept_rows(weights, predicted)
    if kept is not None:
        predicted = _examples.without_padding(predicted, kept)
        y_true = tf.where(targets.align_weights(kept, y_true), y_true, tf.zeros((), y_true.dtype))
    true = targets.as_one_hot(y_true, predicted, predicted.dtype)
    classes = tf.range(num_classes, dtype=predicted.dtype)
    penalty = tf.abs if weightage == "linear" else tf.square
    costs = penalty(tf.reduce_sum(true * classes, 1, keepdims=True) - classes)
    total = size = tf.cast(_examples.count_kept(kept, predicted), predicted.dtype)
    if weights is not None:
        weights = targets.broadcast_weights(weights, predicted[:, 0], predicted.dtype)[:, None]
        true, predicted, total = true * weights, predicted * weights, tf.reduce_sum(weights)
    chance_costs = _total_penalties(tf.reduce_sum(true, 0), weightage)
    chance = tf.reduce_sum(tf.reduce_sum(predicted, 0) * tf.math.divide_no_nan(chance_costs, total))
    disagreement = tf.math.divide_no_nan(tf.reduce_sum(predicted * costs), chance)
    # Scaled by the mean weight, as a scalar weight would scale it.
    loss = tf.math.log(disagreement + epsilon) * tf.math.divide_no_nan(total, size)
    return tf.cast(loss, y_pred.dtype)


def _total_penalties(counts: tf.Tensor, weightage: str) -> tf.Tensor:
    """For each class, its penalties against all that `counts` holds, with no table of pairs."""
    wide = tf.cast(counts, tf.float64)

    def from_one_side(reverse: bool) -> tf.Tensor:
        distances = tf.cumsum(tf.cumsum(wide, reverse=reverse), exclusive=True, reverse=reverse)
        if weightage == "linear":
            return distances
        # The square of d is twice the sum of 1 to d, less d.
        return 2 * tf.cumsum(distances, reverse=reverse) - distances

    return tf.cast(from_one_side(False) + from_one_side(True), counts.dtype)
