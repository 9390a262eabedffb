"""The base of the loss classes, over either Keras."""

from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import targets
from tensorflow_addons._runtime.keras import private
from tensorflow_addons._runtime.keras.compat import KERAS_3, KerasTensor, keras
from tensorflow_addons._runtime.keras.masks import copy_mask, mask_of


class Loss(keras.losses.Loss):
    """A Keras loss that takes the same reductions and dtypes on both Kerases.

    Labels reach `call` in their own dtype and float64 predictions stay float64, where Keras 3
    would cast both to float32. Half-precision predictions are widened to float32.
    """

    def __init__(self, reduction: str | None = "auto", name: str | None = None) -> None:
        if reduction == "auto" and KERAS_3:
            reduction = "sum_over_batch_size"
        super().__init__(reduction=reduction or "none", name=name)

    def __call__(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> tf.Tensor:
        if isinstance(y_pred, (KerasTensor, tf.RaggedTensor)):
            return super().__call__(y_true, y_pred, sample_weight)
        y_true, given = _as_tensors(y_true, y_pred)
        is_half = getattr(given, "dtype", None) in checks.HALVES
        y_pred = copy_mask(given, checks.widen(given)) if is_half else given
        loss = self._weighted_loss(y_true, y_pred, sample_weight)
        # Each Keras's own losses return these dtypes.
        return tf.cast(loss, given.dtype) if is_half and not KERAS_3 else loss

    def _weighted_loss(self, y_true: Any, y_pred: Any, sample_weight: Any) -> tf.Tensor:
        if not KERAS_3:
            return super().__call__(y_true, y_pred, sample_weight)
        losses = self.call(y_true, y_pred)
        masks = [mask_of(y_pred), mask_of(losses)]
        losses = tf.convert_to_tensor(losses)
        if not losses.dtype.is_floating:
            losses = tf.cast(losses, self.dtype)
        return self._reduce(losses, sample_weight, [m for m in masks if m is not None])

    def _reduce_whole_batch(self, loss: tf.Tensor) -> tf.Tensor:
        """Finishes a scalar that holds its weights already."""
        return self._reduce(loss, None, []) if KERAS_3 else loss

    def _reduce(self, losses: tf.Tensor, sample_weight: Any, masks: list[tf.Tensor]) -> tf.Tensor:
        """Keras 3's weighting and reduction, in the dtype of `losses`."""
        if sample_weight is not None:
            sample_weight = checks.as_real_tensor(sample_weight, "sample_weight", losses.dtype)
        kept = weights = None
        for mask in masks:
            mask = targets.broadcast_weights(mask, losses, losses.dtype)
            kept = weights = mask if kept is None else kept * mask
        if sample_weight is not None:
            weights = targets.broadcast_weights(sample_weight, losses, losses.dtype)
            weights = weights if kept is None else weights * kept
        if weights is not None:
            losses = losses * weights
        if self.reduction == "none":
            return losses
        if self.reduction == "sum":
            return tf.reduce_sum(losses)
        counted = weights if self.reduction == "mean_with_sample_weight" else kept
        if counted is None and losses.shape.num_elements():
            return _share_of_replica(tf.reduce_mean(losses))
        count = tf.size(losses) if counted is None else tf.reduce_sum(counted)
        mean = tf.math.divide_no_nan(tf.reduce_sum(losses), tf.cast(count, losses.dtype))
        return _share_of_replica(mean)


def _as_tensors(y_true: Any, y_pred: Any) -> tuple[Any, Any]:
    """Converts arrays and lists of numbers. Structures of tensors are left to `call`."""

    def convert(value: Any, name: str, hint: tf.DType | None = None) -> Any:
        if isinstance(value, (tf.Tensor, tf.RaggedTensor, tf.SparseTensor, dict)) or value is None:
            return value
        if isinstance(value, (list, tuple)) and any(x.shape for x in value if tf.is_tensor(x)):
            return value
        return checks.as_tensor(value, name, hint=hint)

    y_pred = convert(y_pred, "y_pred")
    is_double = getattr(y_pred, "dtype", None) == tf.float64
    keeps_digits = is_double and isinstance(y_true, (list, tuple, float))
    return convert(y_true, "y_true", tf.float64 if keeps_digits else None), y_pred


def _share_of_replica(mean_loss: tf.Tensor) -> tf.Tensor:
    """Divides by the number of replicas, which Keras 3 leaves to the loss."""
    if not tf.distribute.has_strategy():
        return mean_loss
    return private.get("scale_loss_for_distribution")(mean_loss)
