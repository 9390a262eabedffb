"""The geometric mean."""

import tensorflow as tf

from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons.metrics import _averaging
from tensorflow_addons.utils.types import AcceptableDTypes, TensorLike


@register
class GeometricMean(_averaging.AveragingMetric):
    """The weighted geometric mean of all values. A zero makes it 0, unless its weight is 0.

    >>> metric = tfa.metrics.GeometricMean()
    >>> metric.update_state([2.0, 8.0])
    >>> round(float(metric.result()), 3)
    4.0

    Args:
        name: The name of the metric.
        dtype: The dtype of the result.
        **kwargs: Passed to Keras's `Metric`.
    """

    def __init__(
        self, name: str = "geometric_mean", dtype: AcceptableDTypes = None, **kwargs: object
    ) -> None:
        super().__init__(name, dtype, **kwargs)

    @tf.autograph.experimental.do_not_convert
    def update_state(self, values: TensorLike, sample_weight: TensorLike | None = None) -> None:
        weights = _averaging.as_weights(sample_weight, values)
        self._add_terms(values, "values", weights, tf.math.log)

    @tf.autograph.experimental.do_not_convert
    def result(self) -> tf.Tensor:
        return self._evaluate(_geometric_mean)


def _geometric_mean(sums: tf.Tensor) -> tf.Tensor:
    logarithms, weight = tf.unstack(sums, 2)
    return tf.where(tf.equal(weight, 0), weight, tf.exp(logarithms / weight))
