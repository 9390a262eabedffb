"""F-scores."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons.metrics import _base, _label_counts, _steps
from tensorflow_addons.metrics._sums import Sum
from tensorflow_addons.utils.types import AcceptableDTypes, FloatTensorLike, TensorLike

_AVERAGES = (None, "micro", "macro", "weighted")


@register
class FBetaScore(_label_counts.LabelCountingMetric):
    """The harmonic mean of precision and recall, in which recall counts `beta` times as much.

    Takes one-hot, multi-hot or integer labels, and scores, class ids or one sigmoid column,
    with or without a time axis. A class that is neither present nor predicted scores 0.

    >>> metric = tfa.metrics.FBetaScore(num_classes=2, beta=2.0)
    >>> metric.update_state([0, 1, 1], [[0.9, 0.1], [0.2, 0.8], [0.6, 0.4]])
    >>> [round(float(score), 3) for score in metric.result()]
    [0.833, 0.556]

    Args:
        num_classes: The number of classes. With a sigmoid column, 1 scores the positive class
            and 2 scores both.
        average: None for a score per class, "micro" to pool the counts of all classes, "macro"
            for the mean of the scores, or "weighted" for their mean by true instances.
        beta: A positive number.
        threshold: Scores above it are predictions. Without one, the best class is the
            prediction, and a single column is cut at 0.5.
        name: The name of the metric.
        dtype: The dtype of the result.
        **kwargs: Passed to Keras's `Metric`.
    """

    _higher_is_better = True
    _SUMS_OF_0_23 = ("true_positives", "false_positives", "false_negatives", "weights_intermediate")

    def __init__(
        self,
        num_classes: FloatTensorLike,
        average: str | None = None,
        beta: FloatTensorLike = 1.0,
        threshold: FloatTensorLike | None = None,
        name: str = "fbeta_score",
        dtype: AcceptableDTypes = None,
        **kwargs: object,
    ) -> None:
        num_classes = layer_checks.integer(num_classes, "num_classes", 1)
        layer_checks.choice(average, "average", _AVERAGES)
        beta = _base.check_number(beta, "beta")
        if beta <= 0:
            raise ValueError(f"`beta` must be positive, got {beta}.")
        if threshold is not None:
            threshold = _base.check_number(threshold, "threshold", 0, 1)
        # A subclass may weight the classes as it likes, so it gets a row for that.
        is_subclass = type(self) not in (FBetaScore, F1Score)
        shape = [] if average == "micro" else [num_classes]
        super().__init__((5 if is_subclass else 4, *shape), name, dtype, **kwargs)
        if is_subclass:
            self._convert_other_states()
        self.num_classes = num_classes
        self.average = average
        self.beta = beta
        self.threshold = threshold

    @property
    def axis(self) -> int | None:
        """The axis over which a subclass sums `(batch, num_classes)` terms to add to a count."""
        return None if self.average == "micro" else 0

    @property
    def init_shape(self) -> list[int]:
        """The shape of each count."""
        return list(self._state.shape[1:])

    @property
    def weights_intermediate(self) -> Sum | tf.Tensor:
        """The weight of the true instances, by which "weighted" averages the classes."""
        if self._converts_states:
            return Sum(self, 4)
        return self.true_positives.value() + self.false_negatives.value()

    def _as_state(self, counts: tf.Tensor) -> tf.Tensor:
        if checks.known_size(counts, 0) == checks.known_size(self._state, 0):
            return counts
        return tf.concat([counts[:4], (counts[0] + counts[2])[None]], 0)[: self._state.shape[0]]

    def _merge(self, state: tf.Tensor) -> None:
        super()._merge(self._as_state(state))

    @tf.autograph.experimental.do_not_convert
    def update_state(
        self, y_true: TensorLike, y_pred: TensorLike, sample_weight: TensorLike | None = None
    ) -> None:
        y_true, y_pred, weights = _steps.as_batch(y_true, y_pred, sample_weight)
        pooled = self.average == "micro"
        columns = self._pooled_columns(y_true, y_pred) if pooled else self.num_classes
        counts = _label_counts.label_counts(y_true, y_pred, weights, columns, self.threshold)
        self._add(self._as_state(tf.reduce_sum(counts, 1) if pooled else counts))

    def _pooled_columns(self, y_true: tf.Tensor, y_pred: tf.Tensor) -> int:
        """As in 0.23, a micro average pools the columns that it gets, however many they are."""
        if y_pred.shape.rank is None or y_true.shape.rank is None or not y_pred.dtype.is_floating:
            return self.num_classes
        true, predicted = (
            checks.known_size(x, -1) if x.shape.rank > 1 else 1 for x in (y_true, y_pred)
        )
        if predicted and true == predicted and (predicted > 1 or self.threshold is not None):
            return predicted
        return self.num_classes

    @tf.autograph.experimental.do_not_convert
    def result(self) -> tf.Tensor:
        return self._evaluate(_f_score, self.beta, self.average)

    def _options(self) -> dict[str, object]:
        names = ("num_classes", "average", "beta", "threshold")
        return {name: getattr(self, name) for name in names}


@register
class F1Score(FBetaScore):
    """The harmonic mean of precision and recall: `FBetaScore` with `beta=1`.

    >>> metric = tfa.metrics.F1Score(num_classes=1, average="macro")
    >>> metric.update_state([1, 0, 1], [0.9, 0.7, 0.2])
    >>> float(metric.result())
    0.5
    """

    def __init__(
        self,
        num_classes: FloatTensorLike,
        average: str | None = None,
        threshold: FloatTensorLike | None = None,
        name: str = "f1_score",
        dtype: AcceptableDTypes = None,
    ) -> None:
        super().__init__(num_classes, average, 1.0, threshold, name, dtype)

    def _options(self) -> dict[str, object]:
        return {name: value for name, value in super()._options().items() if name != "beta"}


def _f_score(counts: tf.Tensor, beta: float, average: str | None) -> tf.Tensor:
    hits, false_alarms, misses = tf.unstack(counts[:3], 3)
    support = hits + misses
    scores = tf.math.divide_no_nan((1 + beta**2) * hits, beta**2 * support + hits + false_alarms)
    if average == "weighted":
        given = tf.reduce_sum(counts[4:], 0)  # By a subclass.
        support = tf.where(tf.reduce_any(tf.not_equal(given, 0)), given, support)
        return tf.math.divide_no_nan(tf.reduce_sum(scores * support), tf.reduce_sum(support))
    return tf.reduce_mean(scores) if average == "macro" else scores
