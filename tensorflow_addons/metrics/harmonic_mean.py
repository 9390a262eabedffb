"""The harmonic mean."""

import tensorflow as tf

from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons.metrics import _averaging
from tensorflow_addons.utils.types import AcceptableDTypes, TensorLike


@register
class HarmonicMean(_averaging.AveragingMetric):
    """The weighted harmonic mean of all values. A zero makes it 0, unless its weight is 0.

    >>> metric = tfa.metrics.HarmonicMean()
    >>> metric.update_state([2.0, 8.0])
    >>> round(float(metric.result()), 3)
    3.2

    Args:
        name: The name of the metric.
        dtype: The dtype of the result.
        **kwargs: Passed to Keras's `Metric`.
    """

    def __init__(
        self, name: str = "harmonic_mean", dtype: AcceptableDTypes = None, **kwargs: object
    ) -> None:
        super().__init__(name, dtype, **kwargs)

    @tf.autograph.experimental.do_not_convert
    def update_state(self, values: TensorLike, sample_weight: TensorLike | None = None) -> None:
        weights = _averaging.as_weights(sample_weight, values)
        self._add_terms(values, "values", weights, tf.math.reciprocal)

    @tf.autograph.experimental.do_not_convert
    def result(self) -> tf.Tensor:
        return self._evaluate(_harmonic_mean)


def _harmonic_mean(sums: tf.Tensor) -> tf.Tensor:
    reciprocals, weight = tf.unstack(sums, 2)
    return tf.where(tf.equal(weight, 0), weight, weight / reciprocals)
