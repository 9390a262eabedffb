"""Keeps the fractions of sample weights for a model that predicts integers, as a tagger does.

tf_keras's trainer casts the weights to the dtype of the output, and offers no hook, so its update
of the metrics is wrapped. Metrics that have not asked for this are left as they are.
"""

import functools
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime.checks import targets
from tensorflow_addons._runtime.keras import private
from tensorflow_addons._runtime.keras.annotations import Nest
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons._runtime.keras.masks import mask_of

_ASKED = "_addons_keeps_fractions"


def keep_fractions_for(owner: keras.metrics.Metric | keras.Model) -> None:
    """Asks for exact weights for a metric, or for all those of a compiled model."""
    if not KERAS_3:
        vars(getattr(owner, "compiled_metrics", owner))[_ASKED] = True
        _wrap_update()


@functools.cache
def _wrap_update() -> None:
    container = private.get("MetricsContainer")
    update = container.update_state

    @functools.wraps(update)
    @tf.autograph.experimental.do_not_convert
    def wrapper(self: Any, y_true: Nest, y_pred: Nest, sample_weight: Nest | None = None) -> None:
        if sample_weight is None or not any(map(_is_discrete, tf.nest.flatten(y_pred))):
            return update(self, y_true, y_pred, sample_weight)
        if not self.built:
            self.build(y_pred, self._conform_to_outputs(y_pred, y_true))
        weights = tf.nest.flatten(self._conform_to_outputs(y_pred, sample_weight))
        listed = self._weighted_metrics
        rows = [list(row) for row in listed]
        for row, output, exact in zip(rows, tf.nest.flatten(y_pred), weights, strict=False):
            for i, metric in enumerate(row):
                is_asked = metric is not None and (_ASKED in vars(self) or _ASKED in vars(metric))
                if is_asked and exact is not None and _is_discrete(output):
                    row[i] = _WithWeights(metric, exact)
        self._weighted_metrics = rows
        try:
            return update(self, y_true, y_pred, sample_weight)
        finally:
            self._weighted_metrics = listed

    container.update_state = wrapper


def _is_discrete(output: object) -> bool:
    return isinstance(output, tf.Tensor) and (output.dtype.is_integer or output.dtype.is_bool)


class _WithWeights:
    """Updates a metric with weights of its own, times the mask of the output."""

    def __init__(self, metric: keras.metrics.Metric, weights: tf.Tensor) -> None:
        self._metric = metric
        self._weights = weights

    def update_state(self, y_true: tf.Tensor, y_pred: tf.Tensor, sample_weight: object) -> None:
        weights, mask = self._weights, mask_of(y_pred)
        if mask is not None:
            weights, mask = (
                targets.broadcast_weights(each, y_pred, tf.float64) for each in (weights, mask)
            )
            weights *= mask
        elif weights.shape.rank == 1 and y_pred.shape.rank == 2:
            weights = weights[:, None]
        self._metric.update_state(y_true, y_pred, sample_weight=weights)
