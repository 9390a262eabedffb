"""The base of the loss classes, over either Keras."""

import functools
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import targets
from tensorflow_addons._runtime.keras import loss_replicas, private
from tensorflow_addons._runtime.keras.compat import KERAS_3, KerasTensor, keras
from tensorflow_addons._runtime.keras.masks import copy_mask, hidden, mask_of
from tensorflow_addons.utils.types import TensorLike


class Loss(keras.losses.Loss):
    """A Keras loss that takes the same reductions and dtypes on both Kerases.

    Labels reach `call` in their own dtype and float64 predictions stay float64, where Keras 3
    would cast both to float32. Half-precision predictions are widened to float32.
    """

    # Whether `call` gives a mean over the batch, which leaves nothing for `reduction` to do.
    _is_of_whole_batch = False
    # Whether the Keras mask of the predictions is to be kept out of the sample weights.
    _ignores_mask = False

    def __init__(self, reduction: str | None = "auto", name: str | None = None) -> None:
        if reduction == "auto" and KERAS_3:
            reduction = "sum_over_batch_size"
        super().__init__(reduction=reduction or "none", name=name)
        if self._ignores_mask and not KERAS_3:
            _hide_masks_from_tf_keras()

    @property
    def reduction(self) -> str:
        """How the losses of the examples are combined."""
        # By this, tf_keras's trainer decides whether to average over replicas.
        is_mean = self._is_of_whole_batch and loss_replicas.is_compiled_by_tf_keras(self)
        return "sum_over_batch_size" if is_mean else self._given_reduction

    @reduction.setter
    def reduction(self, reduction: str) -> None:
        self._given_reduction = reduction

    def get_config(self) -> dict[str, object]:
        return {**super().get_config(), "reduction": self._given_reduction}

    def __call__(
        self, y_true: TensorLike, y_pred: TensorLike, sample_weight: TensorLike | None = None
    ) -> tf.Tensor:
        if isinstance(y_pred, (KerasTensor, tf.RaggedTensor)):
            return super().__call__(y_true, y_pred, sample_weight)
        y_true, given = _as_tensors(y_true, y_pred)
        is_half = getattr(given, "dtype", None) in checks.HALVES
        y_pred = copy_mask(given, checks.widen(given)) if is_half else given
        loss = self._for_trainer(checks.guarded(self._weighted_loss)(y_true, y_pred, sample_weight))
        # Each Keras's own losses return these dtypes.
        return tf.cast(loss, given.dtype) if is_half and not KERAS_3 else loss

    def _for_trainer(self, loss: tf.Tensor) -> tf.Tensor:
        """Scales the result of a call as a model that trains on several replicas needs it."""
        if self.reduction not in ("none", "sum") or not loss_replicas.in_trainer(self):
            return loss
        if self._is_of_whole_batch:
            return loss_replicas.share(loss)
        is_unreduced = self.reduction == "none" and loss.shape.rank != 0
        return loss_replicas.logged_as_mean(loss) if is_unreduced else loss

    def _weighted_loss(
        self, y_true: TensorLike, y_pred: TensorLike, sample_weight: TensorLike | None
    ) -> tf.Tensor:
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

    def _reduce(
        self, losses: tf.Tensor, sample_weight: TensorLike | None, masks: list[tf.Tensor]
    ) -> tf.Tensor:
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


def _as_tensors(y_true: TensorLike, y_pred: TensorLike) -> tuple[Any, Any]:
    """Converts arrays and lists of numbers. Structures of tensors are left to `call`."""

    def convert(value: object, name: str, hint: tf.DType | None = None) -> object:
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
    return loss_replicas.share(mean_loss)


@functools.cache
def _hide_masks_from_tf_keras() -> None:
    """Its trainer multiplies a mask into the weights before a loss sees them, with no hook."""
    container = private.get("LossesContainer")
    compute = container.__call__

    @functools.wraps(compute)
    def call(
        self: keras.losses.Loss,
        y_true: TensorLike,
        y_pred: TensorLike,
        *args: object,
        **kwargs: object,
    ) -> Any:
        return compute(self, y_true, _without_ignored_masks(self, y_pred), *args, **kwargs)

    container.__call__ = call


@tf.autograph.experimental.do_not_convert
def _without_ignored_masks(container: Any, y_pred: TensorLike) -> TensorLike:
    if not any(getattr(x, "_ignores_mask", False) for x in tf.nest.flatten(container._losses)):
        return y_pred
    if not container.built:
        container.build(y_pred)
    pairs = zip(container._losses, tf.nest.flatten(y_pred), strict=True)
    outputs = [
        hidden(y, mask_of(y)) if getattr(loss, "_ignores_mask", False) else y for loss, y in pairs
    ]
    return tf.nest.pack_sequence_as(y_pred, outputs)
