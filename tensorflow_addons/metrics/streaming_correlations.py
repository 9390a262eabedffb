"""Correlations of a stream of pairs, from a two-dimensional histogram."""

from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks, targets
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons._runtime.ops.eager_graph import graph_when_eager
from tensorflow_addons.metrics import _base
from tensorflow_addons.metrics._tables import check_fits, count_pairs, fold_bands, unequal_pairs
from tensorflow_addons.utils.types import AcceptableDTypes, TensorLike


class CorrelationBase(_base.SummingMetric):
    """Counts pairs of a target and a prediction in equal bins, in constant memory.

    Values beyond a range count in its first or last bin, and values in one bin are tied.
    Sample weights count as frequencies. As in SciPy, the result is NaN if a value was NaN or
    if either side is constant.

    Args:
        actual_min: The lower end of the targets' range.
        actual_max: The upper end of the targets' range.
        preds_min: The lower end of the predictions' range.
        preds_max: The upper end of the predictions' range.
        actual_cutpoints: The number of bin edges for the targets, both ends included.
        preds_cutpoints: The number of bin edges for the predictions, both ends included.
        name: The name of the metric.
        dtype: The dtype of the result.
    """

    _higher_is_better = True

    def __init__(
        self,
        actual_min: float = 0.0,
        actual_max: float = 1.0,
        preds_min: float = 0.0,
        preds_max: float = 1.0,
        actual_cutpoints: int = 100,
        preds_cutpoints: int = 100,
        name: str | None = None,
        dtype: AcceptableDTypes = None,
    ) -> None:
        actual = _check_bins("actual", actual_min, actual_max, actual_cutpoints)
        preds = _check_bins("preds", preds_min, preds_max, preds_cutpoints)
        shape = actual[2] - 1, preds[2] - 1
        check_fits(shape, "`actual_cutpoints` or `preds_cutpoints`")
        super().__init__(shape, name, dtype)
        self.actual_min, self.actual_max, self.actual_cutpoints = actual
        self.preds_min, self.preds_max, self.preds_cutpoints = preds

    @_base.without_autograph
    def update_state(
        self, y_true: TensorLike, y_pred: TensorLike, sample_weight: TensorLike | None = None
    ) -> None:
        actual = self.actual_min, self.actual_max, self.actual_cutpoints
        preds = self.preds_min, self.preds_max, self.preds_cutpoints
        self._add(_histogram(*_base.as_batch(y_true, y_pred, sample_weight), actual, preds))

    def _options(self) -> dict[str, Any]:
        ends = ("min", "max", "cutpoints")
        names = [f"{side}_{end}" for side in ("actual", "preds") for end in ends]
        return {name: getattr(self, name) for name in names}


class KendallsTauBase(CorrelationBase):
    """The base of the correlations that count concordant pairs."""


@register
class KendallsTauB(KendallsTauBase):
    """Kendall's tau-b, a rank correlation that allows for ties. See `CorrelationBase`.

    >>> metric = tfa.metrics.KendallsTauB()
    >>> metric.update_state([0.1, 0.4, 0.8], [0.2, 0.9, 0.6])
    >>> round(float(metric.result()), 3)
    0.333
    """

    @_base.without_autograph
    def result(self) -> tf.Tensor:
        return self._evaluate(_tau_b)


@register
class KendallsTauC(KendallsTauBase):
    """Stuart's tau-c, for two scales with unequal numbers of levels. See `CorrelationBase`."""

    @_base.without_autograph
    def result(self) -> tf.Tensor:
        return self._evaluate(_tau_c)


@register
class SpearmansRank(CorrelationBase):
    """The linear correlation of ranks, with ties at their mean rank. See `CorrelationBase`."""

    @_base.without_autograph
    def result(self) -> tf.Tensor:
        return self._evaluate(_spearman)


@register
class PearsonsCorrelation(CorrelationBase):
    """The linear correlation of the centres of the values' bins. See `CorrelationBase`."""

    @_base.without_autograph
    def result(self) -> tf.Tensor:
        return self._evaluate(_pearson)


_Bins = tuple[float, float, int]


def _check_bins(side: str, low: float, high: float, cutpoints: int) -> _Bins:
    low, high = _base.check_number(low, f"{side}_min"), _base.check_number(high, f"{side}_max")
    if low >= high:
        raise ValueError(f"`{side}_min` must be below `{side}_max`, got {low} and {high}.")
    return low, high, layer_checks.integer(cutpoints, f"{side}_cutpoints", 3)


def _bin(values: tf.Tensor, bins: _Bins) -> tuple[tf.Tensor, tf.Tensor]:
    """The bin of each value, and whether the value is a number."""
    low, high, cutpoints = bins
    edges = low + (high - low) * np.arange(1, cutpoints - 1) / (cutpoints - 1)
    # Edges round as the values did, so that 0.7 is not below the edge at 0.7.
    dtype = values.dtype if values.dtype == tf.float32 else tf.float64
    values = tf.cast(tf.reshape(values, [-1]), dtype)
    is_number = ~tf.math.is_nan(values)
    # Only the nearest edge is compared. XLA's `searchsorted` would compare all at once.
    place = (tf.cast(values, tf.float64) - low) * ((cutpoints - 1) / (high - low))
    place = tf.where(is_number, tf.round(place), tf.zeros((), tf.float64))
    nearest = tf.cast(tf.clip_by_value(place - 1, 0, len(edges) - 1), tf.int64)
    reached = values >= tf.gather(tf.constant(edges, dtype), nearest)
    return nearest + tf.cast(reached, tf.int64), is_number


@graph_when_eager
def _histogram(
    y_true: tf.Tensor, y_pred: tf.Tensor, weights: tf.Tensor | None, actual: _Bins, preds: _Bins
) -> tf.Tensor:
    rows, true_valid = _bin(targets.reshape_like(y_true, "y_true", y_pred, "`y_pred`"), actual)
    columns, pred_valid = _bin(y_pred, preds)
    weights = tf.reshape(targets.broadcast_weights(weights, y_pred, tf.float64), [-1])
    weights = targets.nan_unless((true_valid & pred_valid) | tf.equal(weights, 0), weights)
    return count_pairs(rows, columns, weights, (actual[2] - 1, preds[2] - 1))


def _margins(table: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    return tf.reduce_sum(table, 1), tf.reduce_sum(table, 0)


def _below_less_above(counts: tf.Tensor) -> tf.Tensor:
    """Along the last axis, the weight before each bin less that after it: a centred rank."""
    before = tf.cumsum(counts, -1, exclusive=True)
    return 2 * before + counts - tf.reduce_sum(counts, -1, keepdims=True)


def _concordance(table: tf.Tensor) -> tf.Tensor:
    """The weight of the concordant pairs less that of the discordant ones."""

    def add(carried: list[tf.Tensor], band: tf.Tensor, rows: tf.Tensor) -> list[tf.Tensor]:
        total, earlier = carried
        ranks = _below_less_above(earlier + tf.cumsum(band, exclusive=True))
        return [total + tf.reduce_sum(band * ranks), earlier + tf.reduce_sum(band, 0)]

    start = [tf.zeros((), tf.float64), tf.zeros(checks.known_size(table, 1), tf.float64)]
    return fold_bands(table, add, start)[0]


def _levels(table: tf.Tensor) -> tf.Tensor:
    """The number of bins in use on the side that uses fewer."""
    return tf.minimum(*[tf.math.count_nonzero(x, dtype=tf.float64) for x in _margins(table)])


def _tau_b(table: tf.Tensor) -> tf.Tensor:
    rows, columns = _margins(table)
    tau = 2 * _concordance(table) / tf.sqrt(unequal_pairs(rows) * unequal_pairs(columns))
    return targets.nan_unless(_levels(table) > 1, tau)


def _tau_c(table: tf.Tensor) -> tf.Tensor:
    levels = _levels(table)
    tau = 2 * _concordance(table) * levels / (tf.square(tf.reduce_sum(table)) * (levels - 1))
    return targets.nan_unless(levels > 1, tau)


def _correlation(table: tf.Tensor, x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
    """The linear correlation, where the rows have the values `x` and the columns `y`."""
    rows, columns = _margins(table)
    x -= tf.reduce_sum(rows * x) / tf.reduce_sum(rows)
    y -= tf.reduce_sum(columns * y) / tf.reduce_sum(columns)
    spread = tf.reduce_sum(rows * tf.square(x)) * tf.reduce_sum(columns * tf.square(y))
    covariance = tf.reduce_sum(x * tf.linalg.matvec(table, y))
    return targets.nan_unless(_levels(table) > 1, covariance / tf.sqrt(spread))


def _spearman(table: tf.Tensor) -> tf.Tensor:
    return _correlation(table, *map(_below_less_above, _margins(table)))


def _pearson(table: tf.Tensor) -> tf.Tensor:
    # The centres are evenly spaced, so their indices have the same correlation.
    x, y = (tf.cast(tf.range(size), tf.float64) for size in tf.unstack(tf.shape(table), 2))
    return _correlation(table, x, y)
