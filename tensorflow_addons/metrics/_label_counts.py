"""Counts the true and false positives and negatives of each class."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import targets
from tensorflow_addons._runtime.ops.eager_graph import graph_when_eager
from tensorflow_addons.metrics import _steps
from tensorflow_addons.metrics._base import SummingMetric
from tensorflow_addons.metrics._layouts import (
    above,
    best_class,
    by_width,
    predicted_ids,
    read_layout,
    true_ids,
    width,
)
from tensorflow_addons.metrics._sums import Sum


class LabelCountingMetric(SummingMetric):
    """A metric whose state is the result of `label_counts`."""

    _SUMS_OF_0_23 = ("true_positives", "false_positives", "false_negatives", "true_negatives")

    @property
    def true_positives(self) -> Sum:
        """The weight of labels that were present and predicted."""
        return Sum(self, 0)

    @property
    def false_positives(self) -> Sum:
        """The weight of labels that were absent but predicted."""
        return Sum(self, 1)

    @property
    def false_negatives(self) -> Sum:
        """The weight of labels that were present but not predicted."""
        return Sum(self, 2)

    @property
    def true_negatives(self) -> Sum:
        """The weight of labels that were absent and not predicted."""
        return Sum(self, 3)


@graph_when_eager
def label_counts(
    y_true: tf.Tensor,
    y_pred: tf.Tensor,
    sample_weight: tf.Tensor | None,
    num_classes: int,
    threshold: float | None,
) -> tf.Tensor:
    """True positives, false positives, false negatives and true negatives: (4, num_classes)."""

    def count(labels: tf.Tensor, predictions: tf.Tensor, weights: tf.Tensor | None) -> tf.Tensor:
        return _label_counts(labels, predictions, weights, num_classes, threshold)

    return _steps.count_either(count, y_true, y_pred, sample_weight, num_classes, True)


@checks.guarded
def _label_counts(
    y_true: tf.Tensor,
    y_pred: tf.Tensor,
    sample_weight: tf.Tensor | None,
    num_classes: int,
    threshold: float | None,
) -> tf.Tensor:
    labels, predictions = read_layout(y_true, y_pred, num_classes)
    if (
        num_classes > 1
        and width(labels) == width(predictions) == 1
        and _weighs_examples(sample_weight, predictions)
    ):
        return _counts_of_ids(labels, predictions, sample_weight, num_classes, threshold)
    examples = tf.shape(predictions)[:-1]
    shape = tf.concat([examples, [num_classes]], 0)
    weights = None
    if sample_weight is not None:
        grid = tf.zeros(shape, tf.bool)
        grid.set_shape(predictions.shape[:-1].concatenate([num_classes]))
        weights = tf.cast(targets.align_weights(sample_weight, grid), tf.float64)
        weights = weights if weights.shape.rank != 0 else weights[None]
    ignored = False if weights is None else tf.reduce_all(tf.equal(weights, 0), -1)

    def one_hot(ids: tf.Tensor) -> tf.Tensor:
        return tf.one_hot(ids, num_classes, dtype=tf.float64)

    def of_label_rows(rows: tf.Tensor) -> tf.Tensor:
        rows = rows if rows.dtype.is_floating else tf.cast(rows, tf.float32)
        valid = (rows >= 0) & (rows <= 1)  # Under XLA the extremes would hide a NaN.
        valid = valid if weights is None else valid | tf.equal(weights, 0)
        checks.require(valid, "`y_true` has one value per class, so each must be in [0, 1].")
        return tf.cast(rows, tf.float64)

    def of_score_rows(scores: tf.Tensor) -> tf.Tensor:
        return _chosen_labels(scores, threshold)

    def of_label_ids(ids: tf.Tensor) -> tf.Tensor:
        return one_hot(true_ids(ids, num_classes, ignored))

    def of_predicted_ids(ids: tf.Tensor) -> tf.Tensor:
        return one_hot(predicted_ids(ids, num_classes, threshold, ignored))

    if num_classes == 1:
        true, chosen = of_label_rows(labels), of_score_rows(predictions)
    else:
        true = by_width(labels, num_classes, of_label_ids, of_label_rows)
        chosen = by_width(predictions, num_classes, of_predicted_ids, of_score_rows)

    def per_class(values: tf.Tensor) -> tf.Tensor:
        return tf.reduce_sum(tf.reshape(values, [-1, num_classes]), 0)

    if weights is None:
        total = tf.cast(tf.reduce_prod(examples), tf.float64)
        positive = per_class(chosen)
    else:
        total = per_class(tf.broadcast_to(weights, shape))
        true, positive = tf.math.multiply_no_nan(true, weights), per_class(chosen * weights)
    hits, actual = per_class(true * chosen), per_class(true)
    return tf.stack([hits, positive - hits, actual - hits, total - positive - actual + hits])


def _weighs_examples(weights: tf.Tensor | None, predictions: tf.Tensor) -> bool:
    """Whether the weights are known to be the same for all classes."""
    if weights is None or width(weights[..., None] if weights.shape.rank == 0 else weights) == 1:
        return True
    ranks = weights.shape.rank, predictions.shape.rank
    return None not in ranks and ranks[0] < ranks[1]


def _counts_of_ids(
    labels: tf.Tensor,
    predictions: tf.Tensor,
    sample_weight: tf.Tensor | None,
    num_classes: int,
    threshold: float | None,
) -> tf.Tensor:
    """`label_counts` of two columns, without a row of all classes for each example."""
    weights = targets.broadcast_weights(sample_weight, predictions[..., 0], tf.float64)
    ignored = tf.equal(weights, 0)
    true = true_ids(labels[..., 0], num_classes, ignored)
    chosen = predicted_ids(predictions[..., 0], num_classes, threshold, ignored)
    right = weights * tf.cast(tf.equal(true, chosen), tf.float64)
    hits, false_alarms, misses = (
        tf.math.unsorted_segment_sum(terms, ids, num_classes)
        for terms, ids in [(right, true), (weights - right, chosen), (weights - right, true)]
    )
    rejections = tf.reduce_sum(weights) - hits - false_alarms - misses
    return tf.stack([hits, false_alarms, misses, rejections])


def _chosen_labels(scores: tf.Tensor, threshold: float | None) -> tf.Tensor:
    """A float64 1 for each predicted label: those above `threshold`, or else the best one.

    A row of nothing but zeros and ones has been decided already, and stays as it is.
    """
    if threshold is not None or width(scores) == 1:
        return tf.cast(above(scores, 0.5 if threshold is None else threshold), tf.float64)
    scores = scores if scores.dtype.is_floating else tf.cast(scores, tf.float32)
    highest = tf.cast(scores >= tf.reduce_max(scores, -1, keepdims=True), tf.float64)

    def break_ties() -> tf.Tensor:
        ones = tf.equal(scores, 1)
        decided = tf.reduce_all(ones | tf.equal(scores, 0), -1, keepdims=True)
        best = tf.equal(tf.expand_dims(best_class(scores), -1), tf.range(tf.shape(scores)[-1]))
        return tf.cast((decided & ones) | (~decided & best), tf.float64)

    untied = tf.reduce_all(tf.equal(tf.reduce_sum(highest, -1), 1))
    return tf.cond(untied, lambda: highest, break_ties)
