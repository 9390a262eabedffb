"""The Matthews correlation coefficient."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons.metrics import _confusion, _steps, _tables
from tensorflow_addons.utils.types import AcceptableDTypes, FloatTensorLike, TensorLike


@register
class MatthewsCorrelationCoefficient(_confusion.ConfusionMetric):
    """The correlation of true and predicted classes, or 0 if either is always the same.

    Takes one-hot or integer labels, and scores, class ids or one sigmoid column.

    >>> metric = tfa.metrics.MatthewsCorrelationCoefficient(num_classes=2)
    >>> metric.update_state([1, 1, 0, 0], [0.9, 0.2, 0.1, 0.3])
    >>> round(float(metric.result()), 3)
    0.577

    Args:
        num_classes: The number of classes. Both 1 and 2 mean a binary problem.
        name: The name of the metric.
        dtype: The dtype of the result.
        **kwargs: Passed to Keras's `Metric`.
    """

    def __init__(
        self,
        num_classes: FloatTensorLike,
        name: str = "MatthewsCorrelationCoefficient",
        dtype: AcceptableDTypes = None,
        **kwargs: object,
    ) -> None:
        num_classes = layer_checks.integer(num_classes, "num_classes", 1)
        super().__init__(max(num_classes, 2), name, dtype, **kwargs)
        self.num_classes = num_classes

    @tf.autograph.experimental.do_not_convert
    def update_state(
        self, y_true: TensorLike, y_pred: TensorLike, sample_weight: TensorLike | None = None
    ) -> None:
        batch = _steps.as_batch(y_true, y_pred, sample_weight)
        self._add(_confusion.confusion_matrix(*batch, max(self.num_classes, 2), False))

    @tf.autograph.experimental.do_not_convert
    def result(self) -> tf.Tensor:
        return self._evaluate(_matthews)

    def _options(self) -> dict[str, object]:
        return {"num_classes": self.num_classes}


def _matthews(matrix: tf.Tensor) -> tf.Tensor:
    true, predicted = tf.reduce_sum(matrix, 1), tf.reduce_sum(matrix, 0)
    # XLA's `trace` would make a mask as large as the matrix.
    agreed = tf.reduce_sum(
        tf.gather_nd(matrix, tf.stack([tf.range(checks.known_size(matrix, 1))] * 2, 1))
    )
    covariance = agreed * tf.reduce_sum(true) - tf.reduce_sum(true * predicted)
    spread = _tables.unequal_pairs(true) * _tables.unequal_pairs(predicted)
    return tf.math.divide_no_nan(covariance, tf.sqrt(spread))
