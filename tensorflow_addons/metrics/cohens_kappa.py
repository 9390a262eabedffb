"""Cohen's kappa."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import subclasses
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons.metrics import _confusion, _steps, _tables
from tensorflow_addons.utils.types import AcceptableDTypes, FloatTensorLike, TensorLike

_WEIGHTAGES = (None, "linear", "quadratic")
_UPDATES_OF_0_23 = (
    "_update_binary_class_model",
    "_update_confusion_matrix",
    "_update_multi_class_model",
)


@register
class CohenKappa(_confusion.ConfusionMetric):
    """The agreement of two raters: 1 if complete, and 0 if no better than chance.

    Takes one-hot or integer labels, and scores, class ids or one sigmoid column. As in
    scikit-learn, it is NaN if both raters only ever chose the same one class.

    >>> metric = tfa.metrics.CohenKappa(num_classes=3, weightage="quadratic")
    >>> metric.update_state([0, 1, 2, 2], [0, 1, 1, 2])
    >>> round(float(metric.result()), 3)
    0.8

    Args:
        num_classes: The number of classes, at least 2.
        name: The name of the metric.
        weightage: How a disagreement grows with the distance between the classes: None (not
            at all), "linear" or "quadratic".
        sparse_labels: Whether `y_true` holds class ids. Its shape says so too, so all that
            this does is to refuse one-hot labels.
        regression: Whether `y_pred` holds real-valued ratings, which go to the nearest class.
        dtype: The dtype of the result.
    """

    def __init__(
        self,
        num_classes: FloatTensorLike,
        name: str = "cohen_kappa",
        weightage: str | None = None,
        sparse_labels: bool = False,
        regression: bool = False,
        dtype: AcceptableDTypes = None,
    ) -> None:
        num_classes = layer_checks.integer(num_classes, "num_classes", 2)
        layer_checks.choice(weightage, "weightage", _WEIGHTAGES)
        super().__init__(num_classes, name, dtype)
        subclasses.refuse_uncalled(self, _UPDATES_OF_0_23, "update_state")
        self.num_classes = num_classes
        self.weightage = weightage
        self.sparse_labels = sparse_labels
        self.regression = regression

    @tf.autograph.experimental.do_not_convert
    def update_state(
        self, y_true: TensorLike, y_pred: TensorLike, sample_weight: TensorLike | None = None
    ) -> None:
        y_true, y_pred, weights = _steps.as_batch(y_true, y_pred, sample_weight)
        if self._rates_each_entry(y_true, y_pred):
            y_true, y_pred = y_true[..., None], y_pred[..., None]
        if self.regression and _has_columns(y_pred):
            raise ValueError(
                f"The layout of `y_pred` is ambiguous: with `regression` it must be flat or a "
                f"column, got shape {y_pred.shape}."
            )
        if self.sparse_labels and _has_columns(y_true) and y_true.shape.rank == y_pred.shape.rank:
            raise ValueError(
                f"The layout of `y_true` is ambiguous: with `sparse_labels` it must hold one id "
                f"per example, got shape {y_true.shape} for `y_pred` of shape {y_pred.shape}."
            )
        options = self.num_classes, self.regression
        self._add(_confusion.confusion_matrix(y_true, y_pred, weights, *options))

    def _rates_each_entry(self, y_true: tf.Tensor, y_pred: tf.Tensor) -> bool:
        """Whether the options say that a last axis that both share holds examples, not classes."""
        if not (_has_columns(y_true) and y_true.shape.is_compatible_with(y_pred.shape)):
            return False
        if checks.known_size(y_true, -1) == self.num_classes:
            return self.sparse_labels and (self.regression or y_pred.dtype.is_integer)
        return self.sparse_labels or self.num_classes == 2

    @tf.autograph.experimental.do_not_convert
    def result(self) -> tf.Tensor:
        return self._evaluate(_kappa, self.weightage)

    def _options(self) -> dict[str, object]:
        names = ("num_classes", "weightage", "sparse_labels", "regression")
        return {name: getattr(self, name) for name in names}


def _has_columns(tensor: tf.Tensor) -> bool:
    return (tensor.shape.rank or 0) > 1 and checks.known_size(tensor, -1) not in (1, None)


def _kappa(matrix: tf.Tensor, weightage: str | None) -> tf.Tensor:
    classes = tf.range(checks.known_size(matrix, -1), dtype=tf.float64)
    predicted = tf.reduce_sum(matrix, 0)

    def add(sums: list[tf.Tensor], band: tf.Tensor, rows: tf.Tensor) -> list[tf.Tensor]:
        distance = tf.abs(tf.cast(rows, tf.float64)[:, None] - classes)
        if weightage != "linear":
            distance = tf.square(distance) if weightage == "quadratic" else tf.sign(distance)
        by_chance = tf.reduce_sum(band, 1) * tf.linalg.matvec(distance, predicted)
        return [sums[0] + tf.reduce_sum(distance * band), sums[1] + tf.reduce_sum(by_chance)]

    seen, chance = _tables.fold_bands(matrix, add, [tf.zeros((), tf.float64)] * 2)
    total = tf.reduce_sum(predicted)
    return tf.where(tf.equal(total, 0), total, 1 - total * seen / chance)
