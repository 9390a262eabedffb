"""Reads the layouts of class labels and predictions, and counts them."""

from collections.abc import Callable
from typing import TypeAlias

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import targets
from tensorflow_addons._runtime.ops.eager_graph import graph_when_eager
from tensorflow_addons.metrics import _steps
from tensorflow_addons.metrics._base import SummingMetric
from tensorflow_addons.metrics._sums import Sum
from tensorflow_addons.metrics._tables import check_fits, count_pairs
from tensorflow_addons.utils.types import AcceptableDTypes

_Reader: TypeAlias = Callable[[tf.Tensor], tf.Tensor]


def above(scores: tf.Tensor, threshold: float) -> tf.Tensor:
    """Compares in the precision of the scores, so that a score of `threshold` is not above it."""
    scores = scores if scores.dtype.is_floating else tf.cast(scores, tf.float32)
    return scores > tf.constant(threshold, scores.dtype)


def best_class(scores: tf.Tensor) -> tf.Tensor:
    """The first of the highest scores along the last axis."""
    scores = checks.widen(scores) if scores.dtype.is_floating else tf.cast(scores, tf.float64)
    return tf.argmax(scores, -1, tf.int32)


def chosen_labels(scores: tf.Tensor, threshold: float | None) -> tf.Tensor:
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


def _read_layout(
    y_true: tf.Tensor, y_pred: tf.Tensor, num_classes: int
) -> tuple[tf.Tensor, tf.Tensor]:
    """Labels and predictions, each with a last axis of size 1 or of one entry per class."""

    def refuse(name: str) -> str:
        return (
            f"The layout of `{name}` is ambiguous: with `num_classes`={num_classes}, its last "
            f"axis must have size {num_classes} or 1, or it must hold one value per example. "
            f"`y_true` has shape {y_true.shape} and `y_pred` {y_pred.shape}."
        )

    if y_pred.shape.rank is None:
        flat = tf.rank(y_pred) < 2
        shape = tf.cond(flat, lambda: tf.stack([tf.size(y_pred), 1]), lambda: tf.shape(y_pred))
        predictions = tf.reshape(y_pred, shape)
    else:
        predictions = y_pred if y_pred.shape.rank > 1 else tf.reshape(y_pred, [-1, 1])
    examples = predictions[..., 0]

    if y_true.shape.rank is None or examples.shape.rank is None:
        has_axis = tf.rank(y_true) > tf.rank(examples)
        size = tf.cond(has_axis, lambda: tf.shape(y_true)[-1], lambda: tf.constant(1))
        labels = tf.reshape(y_true, tf.concat([tf.shape(examples), [size]], 0))
        labels.set_shape(examples.shape.concatenate([None]))
    else:
        labels = y_true if y_true.shape.rank > examples.shape.rank else y_true[..., None]
        labels = labels if labels.shape.rank > 1 else labels[None]

    for name, tensor in ("y_pred", predictions), ("y_true", labels):
        columns = width(tensor)
        if columns is None:
            size = tf.shape(tensor)[-1]
            checks.require(tf.equal(size, 1) | tf.equal(size, num_classes), refuse(name))
        elif columns not in (1, num_classes):
            raise ValueError(refuse(name))
    targets.reshape_like(labels[..., 0], "y_true", examples, "the examples of `y_pred`")
    return labels, predictions


def width(tensor: tf.Tensor) -> int | None:
    """The size of the last axis, if it is known while tracing."""
    return None if tensor.shape.rank is None else checks.known_size(tensor, -1)


def _by_width(
    tensor: tf.Tensor, num_classes: int, of_column: _Reader, of_rows: _Reader
) -> tf.Tensor:
    """Reads `tensor` as one value per example or as one per class, whichever it holds."""
    if width(tensor) is not None:
        return of_column(tensor[..., 0]) if width(tensor) == 1 else of_rows(tensor)
    rows = targets.widen_column(tensor, num_classes)
    result = tf.cond(
        tf.equal(tf.shape(tensor)[-1], 1),
        lambda: checks.guarded(of_column)(tensor[..., 0]),
        lambda: checks.guarded(of_rows)(rows),
    )
    if result.dtype.is_integer:  # Hands a branch's verdict on to the guard around it.
        checks.require(result >= 0, "`y_true` and `y_pred` must hold class ids.")
    return result


def _true_ids(labels: tf.Tensor, num_classes: int, ignored: tf.Tensor | bool) -> tf.Tensor:
    message = f"`y_true` has one value per example, so it must hold class ids below {num_classes}."
    return targets.class_ids(labels, num_classes, message, ignored)


def _predicted_ids(
    values: tf.Tensor, num_classes: int, threshold: float | None, ignored: tf.Tensor | bool
) -> tf.Tensor:
    if num_classes == 2 and values.dtype.is_floating:
        positive = above(values, 0.5 if threshold is None else threshold)
        return tf.cast(positive, tf.int32)
    message = (
        f"The layout of `y_pred` is ambiguous: one value per example, with `num_classes`="
        f"{num_classes}, must be a class id below {num_classes}. Pass a score for every class."
    )
    return targets.class_ids(values, num_classes, message, ignored)


def _add_unused_classes(
    y_true: tf.Tensor, y_pred: tf.Tensor, num_classes: int
) -> tuple[tf.Tensor, tf.Tensor]:
    """Makes class ids of one-hot labels and scores that both stop short of `num_classes`."""
    ranks, columns = (
        (y_true.shape.rank, y_pred.shape.rank),
        width(y_pred) if y_pred.shape.rank else 1,
    )
    if (
        ranks != (2, 2)
        or columns is None
        or width(y_true) != columns
        or not 1 < columns < num_classes
    ):
        return y_true, y_pred
    labels = tf.cast(y_true, tf.float64)
    one_hot = (labels >= 0) & (tf.reduce_sum(labels, 1, keepdims=True) < 1.5)
    message = (
        f"The layout of `y_true` is ambiguous: with `num_classes`={num_classes} and {columns} "
        "columns, it must be one-hot. Give class ids a last axis of size 1."
    )
    return checks.after(checks.require(one_hot, message), best_class(labels)), best_class(y_pred)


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
    labels, predictions = _read_layout(y_true, y_pred, num_classes)
    weights = targets.broadcast_weights(sample_weight, predictions[..., 0], tf.float64)
    ignored = tf.equal(weights, 0)

    def of_predictions(values: tf.Tensor) -> tf.Tensor:
        if not regression:
            return _predicted_ids(values, num_classes, None, ignored)
        ratings = tf.cast(values, tf.float64)
        ratings = tf.where(tf.math.is_nan(ratings), tf.zeros((), tf.float64), tf.round(ratings))
        return tf.cast(tf.clip_by_value(ratings, 0, num_classes - 1), tf.int32)

    true = _by_width(labels, num_classes, lambda x: _true_ids(x, num_classes, ignored), best_class)
    predicted = _by_width(predictions, num_classes, of_predictions, best_class)
    if regression:
        is_rated = ~tf.math.is_nan(tf.cast(predictions[..., 0], tf.float64))
        weights = targets.nan_unless(is_rated | ignored, weights)
    return true, predicted, weights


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
    labels, predictions = _read_layout(y_true, y_pred, num_classes)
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
        return chosen_labels(scores, threshold)

    def of_label_ids(ids: tf.Tensor) -> tf.Tensor:
        return one_hot(_true_ids(ids, num_classes, ignored))

    def of_predicted_ids(ids: tf.Tensor) -> tf.Tensor:
        return one_hot(_predicted_ids(ids, num_classes, threshold, ignored))

    if num_classes == 1:
        true, chosen = of_label_rows(labels), of_score_rows(predictions)
    else:
        true = _by_width(labels, num_classes, of_label_ids, of_label_rows)
        chosen = _by_width(predictions, num_classes, of_predicted_ids, of_score_rows)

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
    true = _true_ids(labels[..., 0], num_classes, ignored)
    chosen = _predicted_ids(predictions[..., 0], num_classes, threshold, ignored)
    right = weights * tf.cast(tf.equal(true, chosen), tf.float64)
    hits, false_alarms, misses = (
        tf.math.unsorted_segment_sum(terms, ids, num_classes)
        for terms, ids in [(right, true), (weights - right, chosen), (weights - right, true)]
    )
    rejections = tf.reduce_sum(weights) - hits - false_alarms - misses
    return tf.stack([hits, false_alarms, misses, rejections])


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
