"""Counts each pair of a true and a predicted class."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import targets
from tensorflow_addons._runtime.ops.eager_graph import graph_when_eager
from tensorflow_addons.metrics import _steps
from tensorflow_addons.metrics._base import SummingMetric
from tensorflow_addons.metrics._layouts import (
    best_class,
    by_width,
    predicted_ids,
    read_layout,
    true_ids,
    width,
)
from tensorflow_addons.metrics._sums import Sum
from tensorflow_addons.metrics._tables import check_fits, count_pairs
from tensorflow_addons.utils.types import AcceptableDTypes


class ConfusionMetric(SummingMetric):
    """A metric whose state is the result of `confusion_matrix`."""

    _higher_is_better = True
    _SUMS_OF_0_23 = ("conf_mtx",)

    def __init__(self, classes: int, name: str, dtype: AcceptableDTypes, **kwargs: object) -> None:
        check_fits((classes, classes), "`num_classes`")
        super().__init__((classes, classes), name, dtype, **kwargs)

    @property
    def conf_mtx(self) -> Sum:
        """The weight of each pair of a true class (row) and a predicted class (column)."""
        return Sum(self)


@graph_when_eager
def confusion_matrix(
    y_true: tf.Tensor,
    y_pred: tf.Tensor,
    sample_weight: tf.Tensor | None,
    num_classes: int,
    regression: bool,
) -> tf.Tensor:
    """The weight of each pair of a true class (row) and a predicted class (column)."""

    def count(labels: tf.Tensor, predictions: tf.Tensor, weights: tf.Tensor | None) -> tf.Tensor:
        *ids, weights = _class_pairs(labels, predictions, weights, num_classes, regression)
        # Spoilt weights still have to land in the table.
        rows, columns = (tf.maximum(x, 0) for x in ids)
        return count_pairs(rows, columns, weights, (num_classes, num_classes))

    return _steps.count_either(count, y_true, y_pred, sample_weight, num_classes, False)


@checks.guarded
def _class_pairs(
    y_true: tf.Tensor,
    y_pred: tf.Tensor,
    sample_weight: tf.Tensor | None,
    num_classes: int,
    regression: bool,
) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """The true class, the predicted class and the weight of each example."""
    y_true, y_pred = _add_unused_classes(y_true, y_pred, num_classes)
    labels, predictions = read_layout(y_true, y_pred, num_classes)
    weights = targets.broadcast_weights(sample_weight, predictions[..., 0], tf.float64)
    ignored = tf.equal(weights, 0)

    def of_predictions(values: tf.Tensor) -> tf.Tensor:
        if not regression:
            return predicted_ids(values, num_classes, None, ignored)
        ratings = tf.cast(values, tf.float64)
        ratings = tf.where(tf.math.is_nan(ratings), tf.zeros((), tf.float64), tf.round(ratings))
        return tf.cast(tf.clip_by_value(ratings, 0, num_classes - 1), tf.int32)

    true = by_width(labels, num_classes, lambda x: true_ids(x, num_classes, ignored), best_class)
    predicted = by_width(predictions, num_classes, of_predictions, best_class)
    if regression:
        is_rated = ~tf.math.is_nan(tf.cast(predictions[..., 0], tf.float64))
        weights = targets.nan_unless(is_rated | ignored, weights)
    return true, predicted, weights


def _add_unused_classes(
    y_true: tf.Tensor, y_pred: tf.Tensor, num_classes: int
) -> tuple[tf.Tensor, tf.Tensor]:
    """Makes class ids of one-hot labels and scores that both stop short of `num_classes`."""
    columns = width(y_pred) if y_true.shape.rank == y_pred.shape.rank == 2 else None
    if columns is None or width(y_true) != columns or not 1 < columns < num_classes:
        return y_true, y_pred
    labels = tf.cast(y_true, tf.float64)
    one_hot = (labels >= 0) & (tf.reduce_sum(labels, 1, keepdims=True) < 1.5)
    message = (
        f"The layout of `y_true` is ambiguous: with `num_classes`={num_classes} and {columns} "
        "columns, it must be one-hot. Give class ids a last axis of size 1."
    )
    return checks.after(checks.require(one_hot, message), best_class(labels)), best_class(y_pred)
