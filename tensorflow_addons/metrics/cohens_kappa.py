"""Cohen's kappa."""

from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons.metrics import _base, _classification
from tensorflow_addons.utils.types import AcceptableDTypes, FloatTensorLike, TensorLike

_WEIGHTAGES = (None, "linear", "quadratic")


@register
class CohenKappa(_classification.ConfusionMetric):
    """The agreement of two raters: 1 if complete, and 0 if no better than chance.

    Takes one-hot or integer labels, and scores, class ids or one sigmoid column. As in
    scikit-learn, it is NaN if both raters only ever chose the same one class.

    >>> metric = tfa.metrics.CohenKappa(num_classes=3, weightage="quadratic")
    >>> metric.update_state([0, 1, 2, 2], [0, 1, 1, 2])
    >>> round(float(metric.result()), 3)
    0.8

    Args:
        num_classes: The number of classes, at least 2.
        name: The name of the metric.
        weightage: How a disagreement grows with the distance between the classes: None (not
            at all), "linear" or "quadratic".
        sparse_labels: Whether `y_true` holds class ids. Its shape says so too, so all that
            this does is to refuse one-hot labels.
        regression: Whether `y_pred` holds real-valued ratings, which go to the nearest class.
        dtype: The dtype of the result.
    """

    def __init__(
        self,
        num_classes: FloatTensorLike,
        name: str = "cohen_kappa",
        weightage: str | None = None,
        sparse_labels: bool = False,
        regression: bool = False,
        dtype: AcceptableDTypes = None,
    ) -> None:
        num_classes = _base.check_count(num_classes, "num_classes", 2)
        if weightage not in _WEIGHTAGES:
            raise ValueError(f"`weightage` must be one of {_WEIGHTAGES}, got {weightage!r}.")
        super().__init__((num_classes, num_classes), name, dtype)
        self.num_classes = num_classes
        self.weightage = weightage
        self.sparse_labels = sparse_labels
        self.regression = regression

    @_base.without_autograph
    def update_state(
        self, y_true: TensorLike, y_pred: TensorLike, sample_weight: TensorLike | None = None
    ) -> None:
        y_true, y_pred, weights = _base.as_batch(y_true, y_pred, sample_weight)
        if self.regression and _has_columns(y_pred):
            raise ValueError(
                f"The layout of `y_pred` is ambiguous: with `regression` it must be flat or a "
                f"column, got shape {y_pred.shape}."
            )
        if self.sparse_labels and _has_columns(y_true) and y_true.shape.rank == y_pred.shape.rank:
            raise ValueError(
                f"The layout of `y_true` is ambiguous: with `sparse_labels` it must hold one id "
                f"per example, got shape {y_true.shape} for `y_pred` of shape {y_pred.shape}."
            )
        options = self.num_classes, self.regression
        self._add(_classification.confusion_matrix(y_true, y_pred, weights, *options))

    @_base.without_autograph
    def result(self) -> tf.Tensor:
        return self._evaluate(_kappa, self.weightage)

    def _options(self) -> dict[str, Any]:
        names = ("num_classes", "weightage", "sparse_labels", "regression")
        return {name: getattr(self, name) for name in names}


def _has_columns(tensor: tf.Tensor) -> bool:
    return (tensor.shape.rank or 0) > 1 and tensor.shape[-1] not in (1, None)


def _kappa(matrix: tf.Tensor, weightage: str | None) -> tf.Tensor:
    classes = tf.range(matrix.shape[-1], dtype=tf.float64)
    distance = tf.abs(classes[:, None] - classes)
    if weightage != "linear":
        distance = tf.square(distance) if weightage == "quadratic" else tf.sign(distance)
    total = tf.reduce_sum(matrix)
    chance = tf.reduce_sum(matrix, 1, keepdims=True) * tf.reduce_sum(matrix, 0)
    kappa = 1 - total * tf.reduce_sum(distance * matrix) / tf.reduce_sum(distance * chance)
    return tf.where(total == 0, total, kappa)
