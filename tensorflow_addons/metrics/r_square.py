"""The coefficient of determination."""

import contextlib
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks, targets
from tensorflow_addons._runtime.keras import metric
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons._runtime.ops.eager_graph import graph_when_eager
from tensorflow_addons.metrics import _base, _replica_rows
from tensorflow_addons.metrics._comoments import ROUNDING
from tensorflow_addons.utils.types import AcceptableDTypes, TensorLike

_MULTIOUTPUTS = ("raw_values", "uniform_average", "variance_weighted")

# The state has shape (replicas, _MOMENTS, *outputs). Its moments are the sums of the weights,
# the targets, their squared deviations from the mean, the squared errors, and the examples.
# Sums of plain squares would add up across replicas, but cancel for targets with a large mean.
_MOMENTS = 5


@register
class RSquare(_base.SummingMetric):
    """The share of the targets' variance that the predictions explain.

    As in scikit-learn, a constant target scores 1 if it is predicted exactly, and 0 if not.

    >>> metric = tfa.metrics.RSquare()
    >>> metric.update_state([1.0, 2.0, 3.0], [1.0, 2.0, 4.0])
    >>> float(metric.result())
    0.5

    Args:
        name: The name of the metric.
        dtype: The dtype of the result.
        multioutput: Every axis after the batch holds outputs. "raw_values" gives a score for
            each, "uniform_average" their mean, and "variance_weighted" their mean by variance.
        num_regressors: If positive, the score is adjusted for this many regressors, as soon
            as the examples outnumber them by two.
        **kwargs: Passed to Keras's `Metric`.
    """

    _higher_is_better = True

    def __init__(
        self,
        name: str = "r_square",
        dtype: AcceptableDTypes = None,
        multioutput: str = "uniform_average",
        num_regressors: int = 0,
        **kwargs: object,
    ) -> None:
        layer_checks.choice(multioutput, "multioutput", _MULTIOUTPUTS)
        super().__init__(None, name, dtype, **kwargs)
        self.multioutput = multioutput
        self.num_regressors = layer_checks.integer(num_regressors, "num_regressors", 0)
        self._strategy = tf.distribute.get_strategy() if tf.distribute.has_strategy() else None

    def _prepare_state(self, outputs: tf.TensorShape, name: str) -> None:
        """Creates the state, whose shape the first batch decides, in the metric's strategy."""
        if self._state is not None:
            seen = tuple(self._state.shape[2:])
            if outputs.num_elements() not in (None, math.prod(seen)):
                raise ValueError(f"`{name}` has outputs of shape {outputs}, but earlier {seen}.")
            return
        if not outputs.is_fully_defined():
            raise ValueError(f"`{name}` must have a known shape after the batch, got {outputs}.")
        with contextlib.ExitStack() as stack:
            if self._strategy is not None and not tf.distribute.has_strategy():
                stack.enter_context(self._strategy.scope())
            self._create_state((_replica_rows.count(), _MOMENTS, *outputs))

    @tf.autograph.experimental.do_not_convert
    def update_state(
        self, y_true: TensorLike, y_pred: TensorLike, sample_weight: TensorLike | None = None
    ) -> None:
        metric.refuse_session_graph("update_state")
        y_true, y_pred, weights = _base.as_batch(y_true, y_pred, sample_weight)
        if y_pred.shape.rank == 0:
            y_pred = y_pred[None]
        if not y_pred.shape[1:].is_fully_defined() and y_true.shape[1:].is_fully_defined():
            y_pred = checks.guarded(targets.reshape_like)(y_pred, "y_pred", y_true, "`y_true`")
        self._prepare_state(y_pred.shape[1:], "y_pred")
        self._state.assign(_updated(self._read(), y_true, y_pred, weights, _replica_rows.own(self)))

    def set_weights(self, weights: Sequence[np.ndarray]) -> None:
        """Sets the state, creating it if no batch has. This is how tf_keras copies a metric."""
        if len(weights) != 1 and (weights or self._state is not None):
            raise ValueError(f"`weights` must hold one array, the state, got {len(weights)}.")
        self.reset_state()
        for state in weights:
            self._merge(tf.constant(state, tf.float64))

    def _merge(self, state: tf.Tensor) -> None:
        self._prepare_state(state.shape[2:], "metrics")
        self._state.assign(_absorb(self._read(), state, _replica_rows.own(self)))

    @tf.autograph.experimental.do_not_convert
    def result(self) -> tf.Tensor:
        if self._state is None:
            return tf.zeros((), self.dtype)
        return self._evaluate(_r_square, self.multioutput, self.num_regressors)

    def _options(self) -> dict[str, object]:
        return {"multioutput": self.multioutput, "num_regressors": self.num_regressors}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "RSquare":
        # Files from before 0.23 hold the shape, which the first batch now decides.
        return cls(**{name: value for name, value in config.items() if name != "y_shape"})


def _pool(rows: tf.Tensor) -> tf.Tensor:
    """The moments of all the data of which `rows` are the moments of parts."""
    if checks.known_size(rows, 0) == 1:
        return tf.squeeze(rows, 0)
    weight, total, deviation, error, examples = tf.unstack(tf.reduce_sum(rows, 0), _MOMENTS)
    weights, totals = tf.unstack(rows, _MOMENTS, axis=1)[:2]
    offsets = tf.math.divide_no_nan(totals, weights) - tf.math.divide_no_nan(total, weight)
    deviation += tf.reduce_sum(weights * tf.square(offsets), 0)
    return tf.stack([weight, total, deviation, error, examples])


def _absorb(state: tf.Tensor, rows: tf.Tensor, own_row: int | tf.Tensor) -> tf.Tensor:
    """Pools `rows` with all rows of `state`."""
    shape = tf.shape(state)
    pooled = _pool(tf.concat([state, tf.reshape(rows, tf.concat([[-1], shape[1:]], 0))], 0))
    return _replica_rows.only(own_row, pooled, state)


@graph_when_eager
@checks.guarded
def _updated(
    state: tf.Tensor,
    y_true: tf.Tensor,
    y_pred: tf.Tensor,
    weights: tf.Tensor | None,
    own_row: int | tf.Tensor,
) -> tf.Tensor:
    true = tf.cast(targets.reshape_like(y_true, "y_true", y_pred, "`y_pred`"), tf.float64)
    errors = tf.math.squared_difference(true, tf.cast(y_pred, tf.float64))
    if weights is None:
        weight = examples = tf.fill(tf.shape(true)[1:], tf.cast(tf.shape(true)[0], tf.float64))
    else:
        weights = targets.broadcast_weights(weights, true, tf.float64)
        weight, examples = tf.reduce_sum(weights, 0), tf.reduce_sum(tf.sign(weights), 0)

    def weighted_sum(values: tf.Tensor) -> tf.Tensor:
        weighted = values if weights is None else tf.math.multiply_no_nan(values, weights)
        return tf.reduce_sum(weighted, 0)

    # The second pass removes the rounding error of the first, so a constant has no variance.
    mean = tf.math.divide_no_nan(weighted_sum(true), weight)
    mean += tf.math.divide_no_nan(weighted_sum(true - mean), weight)
    deviation = weighted_sum(tf.math.squared_difference(true, mean))
    moments = tf.stack([weight, weight * mean, deviation, weighted_sum(errors), examples])
    return _absorb(state, moments, own_row)


def _r_square(state: tf.Tensor, multioutput: str, num_regressors: int) -> tf.Tensor:
    weight, total, deviation, error, examples = tf.unstack(_pool(state), _MOMENTS)
    constant = deviation * weight <= tf.square(ROUNDING * total)
    exact = tf.cast(tf.equal(error, 0) & tf.not_equal(weight, 0), tf.float64)
    scores = tf.where(constant, exact + 0 * error, 1 - error / deviation)
    if num_regressors:
        freedom = examples - num_regressors - 1
        scores = tf.where(freedom > 0, 1 - (1 - scores) * (examples - 1) / freedom, scores)
    if multioutput == "raw_values":
        return scores
    if multioutput == "uniform_average":
        return tf.reduce_mean(scores)
    variance = tf.where(constant, tf.zeros((), tf.float64), deviation)
    by_variance = tf.reduce_sum(scores * variance) / tf.reduce_sum(variance)
    return tf.where(tf.reduce_all(constant), tf.reduce_mean(scores), by_variance)
