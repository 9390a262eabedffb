"""A confusion matrix for each label."""

import tensorflow as tf

from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons.metrics import _label_counts, _steps
from tensorflow_addons.utils.types import AcceptableDTypes, FloatTensorLike, TensorLike


@register
class MultiLabelConfusionMatrix(_label_counts.LabelCountingMetric):
    """`[[true negatives, false positives], [false negatives, true positives]]` for each label.

    Predictions above 0.5 are positive. The result has shape `(num_classes, 2, 2)`.

    >>> metric = tfa.metrics.MultiLabelConfusionMatrix(num_classes=2, dtype="int32")
    >>> metric.update_state([[1, 0], [1, 1]], [[1, 1], [0, 1]])
    >>> metric.result().numpy().tolist()
    [[[0, 0], [1, 1]], [[0, 1], [0, 1]]]

    Args:
        num_classes: The number of labels.
        name: The name of the metric.
        dtype: The dtype of the result. An integer dtype rounds weighted counts.
        **kwargs: Passed to Keras's `Metric`.
    """

    def __init__(
        self,
        num_classes: FloatTensorLike,
        name: str = "Multilabel_confusion_matrix",
        dtype: AcceptableDTypes = None,
        **kwargs: object,
    ) -> None:
        num_classes = layer_checks.integer(num_classes, "num_classes", 1)
        super().__init__((4, num_classes), name, dtype, **kwargs)
        self.num_classes = num_classes

    @tf.autograph.experimental.do_not_convert
    def update_state(
        self, y_true: TensorLike, y_pred: TensorLike, sample_weight: TensorLike | None = None
    ) -> None:
        batch = _steps.as_batch(y_true, y_pred, sample_weight)
        self._add(_label_counts.label_counts(*batch, self.num_classes, 0.5))

    @tf.autograph.experimental.do_not_convert
    def result(self) -> tf.Tensor:
        return self._evaluate(_matrices)

    def _options(self) -> dict[str, object]:
        return {"num_classes": self.num_classes}


def _matrices(counts: tf.Tensor) -> tf.Tensor:
    hits, false_alarms, misses, rejections = tf.unstack(counts, 4)
    return tf.reshape(tf.stack([rejections, false_alarms, misses, hits], -1), [-1, 2, 2])
