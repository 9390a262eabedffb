"""The Hamming distance and loss."""

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks, targets
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons._runtime.ops.eager_graph import graph_when_eager
from tensorflow_addons.metrics import _base, _layouts, _steps
from tensorflow_addons.metrics.utils import MeanMetricWrapper
from tensorflow_addons.utils.types import AcceptableDTypes, TensorLike

_MODES = ("multiclass", "multilabel")


@register
@accepts_keras_tensors
def hamming_distance(actuals: TensorLike, predictions: TensorLike) -> tf.Tensor:
    """The share of positions at which two vectors differ.

    >>> float(tfa.metrics.hamming_distance([1, 0, 1, 1], [1, 1, 1, 1]))
    0.25

    Args:
        actuals: A vector of numbers, booleans or strings. For a higher rank the result is
            the mean number of differences in a row.
        predictions: A tensor of the same shape, or one value for all positions.

    Returns:
        A float32 scalar, which is 0 for empty vectors.
    """
    actuals = checks.as_tensor(targets.dense(actuals), "actuals")
    predictions = checks.as_tensor(predictions, "predictions", hint=actuals.dtype)
    if actuals.shape.rank == 0:
        raise ValueError("`actuals` must be a vector, got a scalar.")
    if actuals.dtype != predictions.dtype:
        actuals = checks.as_real_tensor(actuals, "actuals")
        predictions = checks.as_real_tensor(predictions, "predictions")
        are_ids = actuals.dtype.is_integer and predictions.dtype.is_integer
        common = tf.int64 if are_ids else tf.float64  # float64 would merge large ids.
        actuals, predictions = tf.cast(actuals, common), tf.cast(predictions, common)
    if predictions.shape.rank != 0:
        predictions = targets.reshape_like(predictions, "predictions", actuals, "`actuals`")
    differences = tf.math.count_nonzero(tf.not_equal(actuals, predictions), dtype=tf.float32)
    length = checks.known_size(actuals, 0) if actuals.shape.rank else None
    return differences / (length or tf.cast(tf.maximum(tf.shape(actuals)[0], 1), tf.float32))


@register
@accepts_keras_tensors
def hamming_loss_fn(
    y_true: TensorLike, y_pred: TensorLike, threshold: TensorLike | None, mode: str
) -> tf.Tensor:
    """The share of wrong labels in each example.

    >>> tfa.metrics.hamming_loss_fn([[1, 0]], [[0.9, 0.8]], 0.5, "multilabel").numpy().tolist()
    [0.5]

    Args:
        y_true: Indicators with the shape of `y_pred`, or class ids in "multiclass" mode.
        y_pred: Scores, with the classes on the last axis.
        threshold: Scores above it are predictions; it may differ by class. None means 0.5,
            except that "multiclass" then predicts the best of several classes.
        mode: "multiclass" gives 0 if the true class is predicted, and 1 if not. "multilabel"
            gives the share of the labels on which truth and prediction differ.

    Returns:
        A tensor with the shape of `y_pred` less its last axis: float64 if `y_pred` is, else
        float32.
    """
    layer_checks.choice(mode, "mode", _MODES)
    y_true = checks.as_real_tensor(targets.dense(y_true), "y_true")
    y_pred = checks.as_real_tensor(y_pred, "y_pred")
    if y_pred.shape.rank == 0:
        raise ValueError("`y_pred` must have an axis of classes, got a scalar.")
    if _is_array(threshold):
        # Deciding here lets the threshold differ by class, or be known only at run time.
        y_pred = y_pred if y_pred.dtype.is_floating else tf.cast(y_pred, tf.float32)
        chosen = y_pred > checks.cast_like(threshold, "threshold", y_pred)
        y_pred, threshold = tf.cast(chosen, y_pred.dtype), 0.5
    elif threshold is not None:
        threshold = _base.check_number(threshold, "threshold")
    return _hamming_loss(y_true, y_pred, threshold, mode)


@graph_when_eager
@checks.guarded
def _hamming_loss(
    y_true: tf.Tensor, y_pred: tf.Tensor, threshold: float | None, mode: str
) -> tf.Tensor:
    y_true, y_pred = targets.match_column(y_true, y_pred)
    dtype = tf.float64 if y_pred.dtype == tf.float64 else tf.float32
    if mode == "multilabel" or _layouts.width(y_pred) == 1:
        y_true = targets.reshape_like(y_true, "y_true", y_pred, "`y_pred`")
        predicted = _layouts.above(y_pred, 0.5 if threshold is None else threshold)
        wrong = tf.not_equal(_layouts.above(y_true, 0.5), predicted)
        return tf.reduce_mean(tf.cast(wrong, dtype), -1)
    true = targets.as_one_hot(y_true, y_pred, dtype)
    checks.require(
        (true <= 1) | tf.not_equal(true, true),
        "`y_true` has the shape of `y_pred`, so it must hold indicators, and `y_pred` scores.",
    )
    if threshold is None:
        chosen = tf.one_hot(_layouts.best_class(y_pred), tf.shape(y_pred)[-1], dtype=dtype)
    else:
        chosen = tf.cast(_layouts.above(y_pred, threshold), dtype)
    # The sum keeps the NaN that stands for an invalid class id under XLA.
    hits = tf.reduce_sum(tf.round(true) * chosen, -1)
    return 1 - tf.sign(hits)


@checks.guarded
def _wrong_ids(y_true: tf.Tensor, y_pred: tf.Tensor) -> tf.Tensor:
    y_true = targets.reshape_like(y_true, "y_true", y_pred, "`y_pred`")
    return tf.cast(tf.not_equal(tf.cast(y_true, tf.int64), tf.cast(y_pred, tf.int64)), tf.float32)


@checks.guarded
def _without_padding(y_true: tf.Tensor, weights: tf.Tensor) -> tf.Tensor:
    """Zeroes the labels that have no weight, which need not be valid."""
    ignored = tf.equal(tf.cast(targets.align_weights(weights, y_true), tf.float64), 0)
    return tf.where(ignored, tf.zeros((), y_true.dtype), y_true)


def _is_array(threshold: object) -> bool:
    return tf.is_tensor(threshold) or isinstance(threshold, (list, tuple, np.ndarray))


@register
class HammingLoss(MeanMetricWrapper):
    """The weighted mean of `hamming_loss_fn`.

    Args:
        mode: "multiclass" or "multilabel".
        name: The name of the metric.
        threshold: Scores above it are predictions. None means 0.5, except that "multiclass" then
            predicts the best of several classes.
        dtype: The dtype of the result.
        **kwargs: Any other argument is an error.
    """

    def __init__(
        self,
        mode: str,
        name: str = "hamming_loss",
        threshold: TensorLike | None = None,
        dtype: AcceptableDTypes = None,
        **kwargs: object,
    ) -> None:
        if kwargs:
            raise TypeError(f"HammingLoss has no argument `{next(iter(kwargs))}`.")
        layer_checks.choice(mode, "mode", _MODES)
        if threshold is not None and not _is_array(threshold):
            threshold = _base.check_number(threshold, "threshold")
        super().__init__(hamming_loss_fn, name, dtype, mode=mode, threshold=threshold)

    @tf.autograph.experimental.do_not_convert
    def update_state(
        self, y_true: TensorLike, y_pred: TensorLike, sample_weight: TensorLike | None = None
    ) -> None:
        has_steps = _steps.are_masked(y_pred)
        y_true, y_pred, weights = _base.as_batch(y_true, y_pred, sample_weight)
        if has_steps and y_pred.dtype.is_integer:
            self._add_terms(_wrong_ids(y_true, y_pred), "y_pred", weights)
            return
        if weights is not None and y_true.shape.rank:
            y_true = _without_padding(y_true, weights)
        if y_pred.shape.rank == 1 and self._fn_kwargs["mode"] == "multilabel":
            y_pred = y_pred[:, None]
        self._add_terms(hamming_loss_fn(y_true, y_pred, **self._fn_kwargs), "y_pred", weights)
