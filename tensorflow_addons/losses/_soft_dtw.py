"""Soft dynamic time warping, which compares series that may be out of step."""

import math
import numbers

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks, tensors
from tensorflow_addons._runtime.keras import masks
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons._runtime.keras.loss import Loss
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons._runtime.ops import constants
from tensorflow_addons.losses import _examples, _inputs, _soft_dtw_op
from tensorflow_addons.utils.types import TensorLike


@accepts_keras_tensors
def soft_dtw(
    x: TensorLike,
    y: TensorLike,
    x_lengths: TensorLike | None = None,
    y_lengths: TensorLike | None = None,
    gamma: TensorLike = 1.0,
    name: str | None = None,
) -> tf.Tensor:
    """The soft minimum, over all alignments, of the summed squared distances (arXiv:1703.01541).

    Both series get a gradient. Padding may hold anything, and affects no value and no gradient.
    The result may be negative, and is not least where the series are equal: see `SoftDTWLoss`.

    >>> late, early = [[[0.0], [0.0], [3.0]]], [[[0.0], [3.0], [4.0]]]
    >>> tfa.losses.soft_dtw(late, early, gamma=0.01).numpy().tolist()
    [1.0]

    Args:
        x: Floats of shape `[batch, time, features]`.
        y: The same, with any number of steps.
        x_lengths: `[batch]`, how many steps of `x` are not padding. By default all.
        y_lengths: The same for `y`.
        gamma: How soft the minimum is, in units of squared distance. At 0 it is classic dynamic
            time warping. It may be a tensor or a variable, but gets no gradient.
        name: A name scope for the ops.

    Returns:
        A `[batch]` tensor with the dtype of `x`. Where one series is empty the loss is infinite,
        where both are it is 0, and the gradient is zero.
    """
    with tf.name_scope(name or "soft_dtw"):
        x = checks.with_rank(checks.as_float_tensor(x, "x"), 3, "x")
        y = tensors.as_real(y, "y", 3, x.dtype)
        if y.dtype != x.dtype:
            raise TypeError(f"`y` must have the dtype of `x`, {x.dtype.name}, got {y.dtype.name}.")
        lengths = _as_lengths(x_lengths, "x_lengths"), _as_lengths(y_lengths, "y_lengths")
        losses = _soft_dtw_op.OP(x, y, *lengths, _as_gamma(gamma, _inputs.working_dtype(x)))
        return tf.cast(losses, x.dtype)


def _as_lengths(value: TensorLike | None, name: str) -> tf.Tensor:
    """To the op, a scalar means that there is no padding."""
    if value is None:
        return tf.constant(-1)
    return checks.with_rank(
        checks.as_integer_tensor(value, name, tf.int32, whole_floats=True), 1, name
    )


@constants.remembered
def _as_gamma(value: TensorLike, dtype: tf.DType) -> tf.Tensor:
    if isinstance(value, numbers.Real):
        return tf.constant(layer_checks.number(value, "gamma", 0, dtype.max), dtype)
    return tf.cast(tensors.as_real(value, "gamma", 0), dtype)


@register
class SoftDTWLoss(Loss):
    """The soft-DTW divergence (arXiv:2010.08354), which is 0 and flat where the series are equal.

    With `s` for `soft_dtw` it is `s(y_true, y_pred) - (s(y_true, y_true) + s(y_pred, y_pred)) / 2`.
    Each is `[batch, time, features]`, or `[batch, time]` for one feature, and they may differ in
    time. Steps that a Keras mask on `y_pred` hides are left out of it, wherever they lie. An
    example of weight zero may hold anything. The loss of half-precision predictions is float32.

    >>> loss = tfa.losses.SoftDTWLoss(gamma=0.01, mask_value=-1)
    >>> print(loss([[0.0, 3.0, 4.0, -1.0]], [[0.0, 0.0, 3.0]]).numpy().round(1))
    1.0

    Args:
        gamma: As in `soft_dtw`, but a number.
        mask_value: Steps of `y_true` whose features all have this value, which may be NaN, are
            padding. Without it, a mask on `y_pred` holds for `y_true` too.
        reduction: How the losses of the examples are combined.
        name: The loss's name.
    """

    _ignores_mask = True

    def __init__(
        self,
        gamma: float = 1.0,
        mask_value: float | None = None,
        reduction: str | None = "auto",
        name: str | None = "soft_dtw_loss",
    ) -> None:
        super().__init__(reduction, name)
        self.gamma = layer_checks.number(gamma, "gamma")
        if not (mask_value is None or isinstance(mask_value, numbers.Real)):
            raise TypeError(f"`mask_value` must be a number or None, got {mask_value!r:.200}.")
        self.mask_value = None if mask_value is None else float(mask_value)

    @checks.guarded
    def __call__(
        self, y_true: TensorLike, y_pred: TensorLike, sample_weight: TensorLike | None = None
    ) -> tf.Tensor:
        pred_mask = masks.even_if_hidden(y_pred)
        y_pred = checks.widen(_as_series(_inputs.as_predictions(y_pred, "y_pred"), "y_pred"))
        y_true = _as_series(checks.as_real_tensor(y_true, "y_true", y_pred.dtype), "y_true")
        batch, steps, features = checks.dims(y_pred)
        tensors.require_shape(y_true, "y_true", [batch, checks.dims(y_true)[1], features])
        if pred_mask is not None:
            pred_mask = checks.with_rank(tf.cast(pred_mask, tf.bool), 2, "mask")
            tensors.require_shape(pred_mask, "mask", [batch, steps])
        true_mask = self._mask_of_targets(y_true, pred_mask)
        weights = sample_weight
        if weights is not None:
            weights = checks.as_real_tensor(weights, "sample_weight", tf.float64)
        kept = _examples.kept_rows(weights, y_pred)
        y_true = _with_hidden_mask(tf.cast(y_true, y_pred.dtype), true_mask, kept)
        y_pred = _with_hidden_mask(y_pred, pred_mask, kept)
        return self._for_trainer(self._weighted_loss(y_true, y_pred, sample_weight))

    def _mask_of_targets(self, y_true: tf.Tensor, pred_mask: tf.Tensor | None) -> tf.Tensor | None:
        if self.mask_value is not None:
            values = y_true if y_true.dtype.is_floating else tf.cast(y_true, tf.float64)
            if math.isnan(self.mask_value):
                return tf.reduce_any(tf.equal(values, values), 2)
            return tf.reduce_any(
                tf.not_equal(values, tf.constant(self.mask_value, values.dtype)), 2
            )
        if pred_mask is not None:
            message = (
                "Without `mask_value`, the mask of `y_pred` holds for `y_true` too, so they must "
                "have as many steps; got"
            )
            steps = checks.dims(pred_mask)[1], checks.dims(y_true)[1]
            checks.require(tf.equal(*steps), message, *steps)
        return pred_mask

    @checks.guarded
    def call(self, y_true: tf.Tensor, y_pred: tf.Tensor) -> tf.Tensor:
        (true, m), (pred, n) = _unmasked_steps(y_true), _unmasked_steps(y_pred)
        own = soft_dtw(true, true, m, m, self.gamma) + soft_dtw(pred, pred, n, n, self.gamma)
        return soft_dtw(pred, true, n, m, self.gamma) - own / 2

    def get_config(self) -> dict[str, object]:
        return {**super().get_config(), "gamma": self.gamma, "mask_value": self.mask_value}


def _as_series(tensor: tf.Tensor, name: str) -> tf.Tensor:
    return (
        tf.expand_dims(tensor, 2) if tensor.shape.rank == 2 else checks.with_rank(tensor, 3, name)
    )


def _with_hidden_mask(
    series: tf.Tensor, mask: tf.Tensor | None, kept: tf.Tensor | None
) -> tf.Tensor:
    """An example of weight zero becomes whole and harmless: zero times infinity would be NaN."""
    if kept is not None:
        series = tf.where(kept[:, None, None], series, tf.zeros([], series.dtype))
        mask = None if mask is None else mask | ~kept[:, None]
    return masks.hidden(series, mask)


def _unmasked_steps(series: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor | None]:
    """The series with the steps that count at the front, and their number if there is a mask."""
    mask = masks.even_if_hidden(series)
    if mask is None:
        return series, None
    kept, steps = tf.cast(mask, tf.int32), checks.dims(series)[1]
    order = tf.argsort(tf.range(steps) - steps * kept, axis=1)
    return tf.gather(series, order, batch_dims=1), tf.reduce_sum(kept, 1)
