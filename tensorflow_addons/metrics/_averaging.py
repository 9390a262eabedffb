"""The base of the metrics that keep one weighted mean."""

from collections.abc import Callable

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import targets
from tensorflow_addons._runtime.ops.eager_graph import graph_when_eager
from tensorflow_addons.metrics._base import SummingMetric, masked_weights
from tensorflow_addons.metrics._sums import Sum
from tensorflow_addons.utils.types import AcceptableDTypes, TensorLike


class AveragingMetric(SummingMetric):
    """A metric that is a function of one weighted mean."""

    _SUMS_OF_0_23 = ("total", "count")

    def __init__(self, name: str | None, dtype: AcceptableDTypes, **kwargs: object) -> None:
        super().__init__((2,), name, dtype, **kwargs)

    @property
    def total(self) -> Sum:
        """The weighted sum of the terms that are averaged."""
        return Sum(self, 0)

    @property
    def count(self) -> Sum:
        """The sum of the weights."""
        return Sum(self, 1)

    @tf.autograph.experimental.do_not_convert
    def _add_terms(
        self,
        values: TensorLike,
        name: str,
        weights: tf.Tensor | tf.RaggedTensor | None,
        transform: Callable[..., tf.Tensor] = tf.identity,
    ) -> None:
        """Adds `transform` of each of `values`, which errors call `name`, to the mean."""
        self._add(_weighted_sums(*_as_entries(values, name, weights), transform))


@checks.guarded
def as_weights(
    sample_weight: TensorLike | None, output: object
) -> tf.Tensor | tf.RaggedTensor | None:
    """`masked_weights`, or the ragged weights of a ragged `output` as they are."""
    if isinstance(sample_weight, tf.RaggedTensor) and isinstance(output, tf.RaggedTensor):
        return sample_weight
    return masked_weights(sample_weight, output)


def _as_entries(
    values: TensorLike | tf.RaggedTensor, name: str, weights: tf.Tensor | tf.RaggedTensor | None
) -> tuple[tf.Tensor, tf.Tensor | None]:
    """Values to be averaged, as a tensor, and their weights. Ragged ones are flattened."""
    if isinstance(values, tf.RaggedTensor):
        if isinstance(weights, tf.Tensor):
            missing = values.shape.rank - (weights.shape.rank or 0)
            weights = tf.cast(weights, tf.float64)[(..., *[None] * missing)]
        if weights is not None:
            ones = values.with_flat_values(tf.ones_like(values.flat_values, tf.float64))
            weights = (ones * tf.cast(weights, tf.float64)).flat_values
        values = values.flat_values
    elif isinstance(weights, tf.RaggedTensor):
        raise TypeError(f"`sample_weight` may be ragged only if `{name}` is.")
    return checks.as_real_tensor(targets.dense(values), name, tf.float64), weights


@graph_when_eager
@checks.guarded
def _weighted_sums(
    values: tf.Tensor, weights: tf.Tensor | None, transform: Callable[..., tf.Tensor]
) -> tf.Tensor:
    """The weighted sum of `transform(values)`, and the sum of the weights."""
    values = transform(tf.cast(values, tf.float64))
    if weights is None:
        return tf.stack([tf.reduce_sum(values), tf.cast(tf.size(values, tf.int64), tf.float64)])
    weights = targets.broadcast_weights(weights, values, tf.float64)
    total = tf.reduce_sum(tf.math.multiply_no_nan(values, weights))
    return tf.stack([total, tf.reduce_sum(weights)])
