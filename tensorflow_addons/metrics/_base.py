"""The base of all metrics: one float64 variable that sums over batches and replicas."""

import math
from collections.abc import Callable, Iterable

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks, targets
from tensorflow_addons._runtime.keras import masks, metric, subclasses
from tensorflow_addons._runtime.keras.annotations import Variable
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons._runtime.ops.eager_graph import graph_when_eager
from tensorflow_addons.utils.types import AcceptableDTypes, TensorLike


class SummingMetric(metric.Metric):
    """A metric that is a function of sums.

    The sums are float64 whatever `dtype` is, because a float32 count stops at 2**24.
    Subclasses mark `update_state` and `result` with `do_not_convert`, because tf_keras sends them
    through AutoGraph even when it runs eagerly.
    """

    _higher_is_better: bool | None = None

    def __init__(
        self,
        state_shape: tuple[int, ...] | None,
        name: str | None,
        dtype: AcceptableDTypes,
        **kwargs: object,
    ) -> None:
        dtype = keras.backend.floatx() if dtype is None else tf.as_dtype(dtype).name
        super().__init__(name=name, dtype=dtype, **kwargs)
        subclasses.refuse_uncalled(self, ["reset_states"], "reset_state")
        if self._higher_is_better is not None:
            self._set_direction(self._higher_is_better)
        if state_shape is not None:
            self._create_state(state_shape)

    def _add(self, increment: tf.Tensor) -> None:
        metric.refuse_session_graph("update_state")
        metric.accumulate(self._state, increment)

    def _read(self) -> tf.Tensor:
        return tf.convert_to_tensor(self._state)

    def _evaluate(self, formula: Callable[..., tf.Tensor], *options: object) -> tf.Tensor:
        """`formula(state, *options)` in the dtype of the metric."""
        return _evaluate(formula, self.dtype, self._read(), *options)

    def _options(self) -> dict[str, object]:
        """The constructor's arguments other than `name` and `dtype`."""
        return {}

    def _merge(self, state: tf.Tensor) -> None:
        # Outside a replica, a distributed sum can be assigned but not added to.
        self._state.assign(self._read() + state)

    def merge_state(self, metrics: Iterable["SummingMetric"]) -> None:
        """Adds what other metrics of the same class and options have seen.

        Args:
            metrics: The metrics to add. They are left unchanged.
        """
        metric.refuse_session_graph("merge_state")
        metrics = list(metrics)
        for other in metrics:
            if type(other) is not type(self) or other._options() != self._options():
                raise ValueError(
                    f"`metrics` must all be {type(self).__name__} with the options "
                    f"{self._options()}, got {other}."
                )
        for other in metrics:
            if other._state is not None:
                self._merge(other._read())
            for mine, theirs in zip(self._others(), other._others(), strict=True):
                mine.assign(tf.add(mine, theirs))

    def _others(self) -> list[Variable]:
        """The variables that a subclass has added."""
        return [variable for variable in self.variables if variable is not self._state]

    def reset_state(self) -> None:
        for variable in self.variables:
            metric.clear(variable)

    def reset_states(self) -> None:
        """The older name of `reset_state`."""
        self.reset_state()

    def get_config(self) -> dict[str, object]:
        return {**super().get_config(), **self._options()}


@graph_when_eager
def _evaluate(formula: Callable[..., tf.Tensor], dtype: str, *args: object) -> tf.Tensor:
    result = formula(*args)
    if tf.as_dtype(dtype).is_integer:
        result = tf.where(tf.math.is_nan(result), -tf.ones((), result.dtype), tf.round(result))
    return tf.cast(result, dtype)


def masked_weights(sample_weight: TensorLike | None, output: object) -> tf.Tensor | None:
    """The sample weights, zero where the model masked its `output`."""
    if sample_weight is None:
        return masks.mask_of(output)
    weights = checks.as_real_tensor(sample_weight, "sample_weight", tf.float64)
    mask = masks.unapplied_mask(output)
    if mask is None:
        return weights
    larger = weights if (weights.shape.rank or 0) > mask.shape.rank else mask
    weights, mask = (targets.broadcast_weights(x, larger, tf.float64) for x in (weights, mask))
    return weights * mask


def as_batch(
    y_true: TensorLike, y_pred: TensorLike, sample_weight: TensorLike | None
) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor | None]:
    """The arguments of `update_state` as tensors."""
    return (
        checks.as_real_tensor(targets.dense(y_true), "y_true", tf.float64),
        checks.as_real_tensor(y_pred, "y_pred", tf.float64),
        masked_weights(sample_weight, y_pred),
    )


def check_number(value: object, name: str, low: float = -math.inf, high: float = math.inf) -> float:
    """`layer_checks.number` that also takes a constant tensor."""
    known = tf.get_static_value(value) if tf.is_tensor(value) else None
    return layer_checks.number(value if known is None else known, name, low, high)
