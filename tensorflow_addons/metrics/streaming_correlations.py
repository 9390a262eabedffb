"""Correlations of a stream of pairs, in bounded memory."""

from collections.abc import Callable

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import targets
from tensorflow_addons._runtime.keras import metric
from tensorflow_addons._runtime.keras.compat import register, register_former_name
from tensorflow_addons._runtime.ops.eager_graph import graph_when_eager
from tensorflow_addons.metrics import _base, _comoments, _rank_table, _replica_rows
from tensorflow_addons.metrics._scales import Scale
from tensorflow_addons.metrics._tables import check_fits, count_pairs, fold_bands, unequal_pairs
from tensorflow_addons.utils.types import AcceptableDTypes, TensorLike

_Pool = Callable[[tf.Tensor, tf.Tensor, tf.Tensor, tf.Tensor], tf.Tensor]


class CorrelationBase(_base.SummingMetric):
    """A correlation of targets and predictions, in memory that does not grow with their number.

    Without a range, Pearson's correlation is exact. The others count pairs in bins that follow
    the data: exactly while a side has no more distinct values than bins, and then in bins of about
    equal weight. With both ends of a range, a side has equal bins between them. Values in one bin
    are tied, and sample weights count as frequencies. As in SciPy, the result is NaN if a value was
    NaN or if either side is constant.

    Args:
        actual_min: Lower targets count as this one.
        actual_max: Higher targets count as this one.
        preds_min: Lower predictions count as this one.
        preds_max: Higher predictions count as this one.
        actual_cutpoints: One more than the number of bins for the targets. The default is 100
            with a range, and 257 without.
        preds_cutpoints: The same for the predictions.
        name: The name of the metric.
        dtype: The dtype of the result.
    """

    _higher_is_better = True
    _is_linear = False
    _SUMS_OF_0_23 = ("m", "nrow", "ncol", "n")

    def __init__(
        self,
        actual_min: float | None = None,
        actual_max: float | None = None,
        preds_min: float | None = None,
        preds_max: float | None = None,
        actual_cutpoints: int | None = None,
        preds_cutpoints: int | None = None,
        name: str | None = None,
        dtype: AcceptableDTypes = None,
    ) -> None:
        actual = Scale.checked("actual", actual_min, actual_max, actual_cutpoints)
        preds = Scale.checked("preds", preds_min, preds_max, preds_cutpoints)
        check_fits((actual.size, preds.size), "`actual_cutpoints` or `preds_cutpoints`")
        # With two ranges the state is a table of counts. Otherwise each replica has a summary.
        follows_data = not (actual.has_range and preds.has_range)
        summary = _comoments.SHAPE if self._is_linear else (actual.size + 1, preds.size + 1)
        shape = (_replica_rows.count(), *summary) if follows_data else (actual.size, preds.size)
        super().__init__(shape, name, dtype)
        self._follows_data = follows_data
        if follows_data:
            self._convert_other_states()
        self.actual_min, self.actual_max, self.actual_cutpoints = actual
        self.preds_min, self.preds_max, self.preds_cutpoints = preds

    def _scales(self) -> tuple[Scale, Scale]:
        return (
            Scale(self.actual_min, self.actual_max, self.actual_cutpoints),
            Scale(self.preds_min, self.preds_max, self.preds_cutpoints),
        )

    @tf.autograph.experimental.do_not_convert
    def update_state(
        self, y_true: TensorLike, y_pred: TensorLike, sample_weight: TensorLike | None = None
    ) -> None:
        batch = _base.as_batch(y_true, y_pred, sample_weight)
        if self._follows_data:
            metric.refuse_session_graph("update_state")
            self._absorb(self._read(), *_pairs(*batch, *self._scales()))
        else:
            self._add(_histogram(*batch, *self._scales()))

    def _absorb(self, summaries: tf.Tensor, x: tf.Tensor, y: tf.Tensor, weights: tf.Tensor) -> None:
        pool = _comoments.pooled if self._is_linear else _rank_table.pooled
        pooled = _pooled(pool, tuple(summaries.shape), summaries, x, y, weights)
        self._state.assign(_replica_rows.only(_replica_rows.own(self), pooled, self._state))

    def _merge(self, state: tf.Tensor) -> None:
        if not self._follows_data:
            super()._merge(state)
        elif state.shape.rank == 3:
            self._absorb(tf.concat([self._read(), state], 0), *[tf.zeros([0], tf.float64)] * 3)
        else:  # Version 1.0 stored a table of equal bins, with a range or without.
            actual, preds = self._scales()
            centres = actual.stored_centres(state.shape[0]), preds.stored_centres(state.shape[1])
            x, y = map(tf.constant, np.meshgrid(*centres, indexing="ij"))
            self._absorb(self._read(), *_pairs(x, y, state, actual, preds))

    def _restore_sum(self, name: str, value: tf.Tensor) -> None:
        if name == "m":  # The others are its margins.
            self._restore(checks.with_rank(value, 2, name))

    def _of_table(self, formula: Callable[[tf.Tensor], tf.Tensor]) -> tf.Tensor:
        if not self._follows_data:
            return self._evaluate(formula)
        return self._evaluate(_of_summaries, tuple(self._state.shape), formula)

    def _options(self) -> dict[str, object]:
        ends = ("min", "max", "cutpoints")
        names = [f"{side}_{end}" for side in ("actual", "preds") for end in ends]
        return {name: getattr(self, name) for name in names}


@register
class KendallsTauB(CorrelationBase):
    """Kendall's tau-b, a rank correlation that allows for ties. See `CorrelationBase`.

    >>> metric = tfa.metrics.KendallsTauB()
    >>> metric.update_state([0.1, 0.4, 0.8], [0.2, 0.9, 0.6])
    >>> round(float(metric.result()), 3)
    0.333
    """

    @tf.autograph.experimental.do_not_convert
    def result(self) -> tf.Tensor:
        return self._of_table(_tau_b)


register_former_name("KendallsTau", KendallsTauB)


@register
class KendallsTauC(CorrelationBase):
    """Stuart's tau-c, for two scales with unequal numbers of levels. See `CorrelationBase`."""

    @tf.autograph.experimental.do_not_convert
    def result(self) -> tf.Tensor:
        return self._of_table(_tau_c)


@register
class SpearmansRank(CorrelationBase):
    """The linear correlation of ranks, with ties at their mean rank. See `CorrelationBase`."""

    @tf.autograph.experimental.do_not_convert
    def result(self) -> tf.Tensor:
        return self._of_table(_spearman)


@register
class PearsonsCorrelation(CorrelationBase):
    """The linear correlation of the values, or of the centres of their bins if a range is given.

    See `CorrelationBase`.
    """

    _is_linear = True

    @tf.autograph.experimental.do_not_convert
    def result(self) -> tf.Tensor:
        return self._evaluate(_comoments.correlation if self._follows_data else _pearson)


@graph_when_eager
@checks.guarded
def _pairs(
    y_true: tf.Tensor, y_pred: tf.Tensor, weights: tf.Tensor | None, actual: Scale, preds: Scale
) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """The values of both sides and their weights, as float64 vectors."""
    x = actual.read(targets.reshape_like(y_true, "y_true", y_pred, "`y_pred`"))
    weights = tf.reshape(targets.broadcast_weights(weights, y_pred, tf.float64), [-1])
    return x, preds.read(y_pred), weights


@graph_when_eager
def _histogram(
    y_true: tf.Tensor, y_pred: tf.Tensor, weights: tf.Tensor | None, actual: Scale, preds: Scale
) -> tf.Tensor:
    x, y, weights = _pairs(y_true, y_pred, weights, actual, preds)
    are_numbers = ~tf.math.is_nan(x + y)
    rows, columns = (tf.where(are_numbers, bins, tf.zeros((), tf.float64)) for bins in (x, y))
    weights = targets.nan_unless(are_numbers | tf.equal(weights, 0), weights)
    return count_pairs(rows, columns, weights, (actual.size, preds.size))


# An eager call's trace would forget the shape of the summaries, so these two are told it.
@graph_when_eager
def _pooled(
    pool: _Pool, shape: tuple[int, ...], summaries: tf.Tensor, *pairs: tf.Tensor
) -> tf.Tensor:
    return pool(tf.ensure_shape(summaries, shape), *pairs)


def _of_summaries(
    summaries: tf.Tensor, shape: tuple[int, ...], formula: Callable[[tf.Tensor], tf.Tensor]
) -> tf.Tensor:
    return formula(_rank_table.table_of(tf.ensure_shape(summaries, shape)))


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
