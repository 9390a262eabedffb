"""The cross-entropy of sequences."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import dims, layer_checks
from tensorflow_addons._runtime.checks import targets as labelling
from tensorflow_addons._runtime.keras import loss_replicas, nested_layer, subclasses
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons._runtime.keras.loss import Loss
from tensorflow_addons._runtime.keras.masks import unapplied_mask
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.seq2seq import _arguments, _config
from tensorflow_addons.utils.types import TensorLike

__all__ = ["SequenceLoss", "sequence_loss"]

_FLAGS = (
    "average_across_timesteps",
    "average_across_batch",
    "sum_over_timesteps",
    "sum_over_batch",
)


@accepts_keras_tensors
def sequence_loss(
    logits: TensorLike,
    targets: TensorLike,
    weights: TensorLike,
    average_across_timesteps: bool = True,
    average_across_batch: bool = True,
    sum_over_timesteps: bool = False,
    sum_over_batch: bool = False,
    softmax_loss_function: Callable[..., tf.Tensor] | None = None,
    name: str | None = None,
) -> tf.Tensor:
    """Computes the weighted cross-entropy of sequences of logits.

    The "average" flags sum the weighted losses over their axes and divide by the sum of the
    weights. The "sum" flags divide by the number of weights that are not zero. The two kinds
    cannot be combined. Where the divisor is zero, so is the result.

    >>> loss = tfa.seq2seq.sequence_loss(tf.zeros((1, 3, 4)), [[2, 0, -1]], [[1.0, 1.0, 0.0]])
    >>> round(float(tf.exp(loss)), 3)
    4.0

    Args:
        logits: `[batch, time, classes]`.
        targets: Class ids, `[batch, time]`, or probabilities in the shape of `logits`.
        weights: `[batch, time]`. A step of weight zero is ignored, whatever its logits and target.
        average_across_timesteps: Whether to average over time.
        average_across_batch: Whether to average over the batch.
        sum_over_timesteps: Whether to sum over time, and divide by the count.
        sum_over_batch: Whether to sum over the batch, and divide by the count.
        softmax_loss_function: Replaces the cross-entropy. It takes `labels` and `logits` by name,
            with batch and time merged into one axis, and returns one loss a row.
        name: A name scope for the ops.

    Returns:
        A scalar, `[batch]`, `[time]` or `[batch, time]`. Half precision is computed in float32,
        and returned only if `weights` has it too.
    """
    flags = (average_across_timesteps, average_across_batch, sum_over_timesteps, sum_over_batch)
    axes, by_count = _reduction(*flags)
    _arguments.function(softmax_loss_function, "softmax_loss_function")
    with tf.name_scope(name or "sequence_loss"):
        given = _as_logits(logits, "logits")
        logits = checks.widen(given)
        weights = checks.as_real_tensor(weights, "weights", logits.dtype)
        dtype = given.dtype if weights.dtype == given.dtype else logits.dtype
        weights = tf.cast(checks.with_rank(weights, 2, "weights"), logits.dtype)
        message = "`weights` must match the batch and time axes of `logits`; got sizes"
        _arguments.require_sizes(dims(weights), dims(logits)[:2], message)

        ignored = tf.equal(weights, 0)
        losses = _step_losses(logits, targets, ignored, softmax_loss_function)
        losses = tf.math.multiply_no_nan(losses, weights)
        if axes:
            shares = tf.cast(~ignored, losses.dtype) if by_count else weights
            losses = tf.math.divide_no_nan(tf.reduce_sum(losses, axes), tf.reduce_sum(shares, axes))
        return tf.cast(losses, dtype)


def _as_logits(logits: TensorLike, name: str) -> tf.Tensor:
    return checks.with_rank(checks.as_float_tensor(logits, name), 3, name)


def _reduction(*flags: object) -> tuple[list[int], bool]:
    """The axes to reduce, and whether to divide by a count instead of a sum of weights."""
    chosen = [name for name, on in zip(_FLAGS, flags, strict=True) if layer_checks.flag(on, name)]
    if len({name.split("_")[0] for name in chosen}) > 1:
        raise ValueError(f"`{chosen[0]}` and `{chosen[-1]}` cannot both be set.")
    axes = [1 if name.endswith("timesteps") else 0 for name in chosen]
    return axes, any(name.startswith("sum") for name in chosen)


def _step_losses(
    logits: tf.Tensor,
    targets: TensorLike,
    ignored: tf.Tensor,
    function: Callable[..., tf.Tensor] | None,
) -> tf.Tensor:
    """The loss of each step, `[batch, time]`."""
    batch, time, classes = dims(logits)
    labels = checks.as_real_tensor(targets, "targets")
    if (
        labels.shape.rank == 3
        and checks.known_size(labels, -1) == 1
        and checks.known_size(logits, -1) != 1
    ):
        labels = labels[..., 0]
    is_dense = labels.shape.rank == 3
    labels = labels if is_dense else checks.with_rank(labels, 2, "targets")
    message = "`targets` must match `logits`, with or without its last axis; got sizes"
    _arguments.require_sizes(dims(labels), dims(logits)[: labels.shape.rank], message)
    # Or NaN in the padding would reach the gradient.
    logits = tf.where(
        ignored[..., None] & ~tf.math.is_finite(logits), tf.zeros((), logits.dtype), logits
    )
    if function is not None:
        rows = function(
            labels=tf.reshape(labels, [batch * time, *dims(labels)[2:]]),
            logits=tf.reshape(logits, [batch * time, classes]),
        )
        return tf.cast(tf.reshape(rows, [batch, time]), logits.dtype)
    if is_dense:
        labels = tf.where(
            ignored[..., None], tf.zeros((), logits.dtype), tf.cast(labels, logits.dtype)
        )
        return -tf.reduce_sum(tf.math.multiply_no_nan(tf.nn.log_softmax(logits), labels), -1)
    message = "`targets` must be class ids below the last axis of `logits` wherever they count."
    ids = labelling.class_ids(labels, classes, message, ignored)
    return tf.nn.sparse_softmax_cross_entropy_with_logits(ids, logits)


@register
class SequenceLoss(Loss):
    """`sequence_loss` as a Keras loss, whose `sample_weight` is the weights.

    The arguments are those of `sequence_loss`, but by default the loss is divided by the number
    of steps that count. Keras applies no reduction of its own. In a compiled model, the steps of
    all replicas count together.
    """

    def __init__(
        self,
        average_across_timesteps: bool = False,
        average_across_batch: bool = False,
        sum_over_timesteps: bool = True,
        sum_over_batch: bool = True,
        softmax_loss_function: Callable[..., tf.Tensor] | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(reduction="none", name=name)
        self.average_across_timesteps = average_across_timesteps
        self.average_across_batch = average_across_batch
        self.sum_over_timesteps = sum_over_timesteps
        self.sum_over_batch = sum_over_batch
        self.softmax_loss_function = _arguments.function(
            softmax_loss_function, "softmax_loss_function"
        )
        _reduction(*self._flags().values())
        subclasses.refuse_uncalled(self, ["call"], "__call__")

    @property
    def _is_of_whole_batch(self) -> bool:  # type: ignore[override]
        return self.average_across_batch or self.sum_over_batch

    @checks.guarded
    def __call__(
        self, y_true: TensorLike, y_pred: TensorLike, sample_weight: TensorLike | None = None
    ) -> tf.Tensor:
        """Returns the loss. `sample_weight` is `[batch, time]`, `[batch]`, a scalar or None."""
        weights = sample_weight
        if not nested_layer.is_symbolic(y_pred):
            steps = checks.widen(_as_logits(y_pred, "y_pred")[..., 0])
            if weights is not None:
                weights = checks.as_real_tensor(weights, "sample_weight", steps.dtype)
            weights = labelling.broadcast_weights(weights, steps, steps.dtype)
            if (mask := unapplied_mask(y_pred)) is not None:
                weights *= tf.cast(mask, weights.dtype)
        loss = sequence_loss(
            y_pred,
            y_true,
            weights,
            softmax_loss_function=self.softmax_loss_function,
            **self._flags(),
        )
        axes, by_count = _reduction(*self._flags().values())
        if len(axes) == 2 and loss_replicas.in_trainer(self):
            shares = tf.cast(tf.not_equal(weights, 0), loss.dtype) if by_count else weights
            loss = loss_replicas.weighted_over_replicas(loss, tf.reduce_sum(shares))
        return self._for_trainer(loss)

    def call(self, y_true: TensorLike, y_pred: TensorLike) -> tf.Tensor:
        """Returns the loss with all steps weighted equally."""
        return self(y_true, y_pred)

    def _flags(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _FLAGS}

    def get_config(self) -> dict[str, object]:
        function = _config.store_function(self.softmax_loss_function, "softmax_loss_function")
        return {"name": self.name, **self._flags(), "softmax_loss_function": function}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "SequenceLoss":
        # 0.23 stored a reduction, which was always "none".
        config = {name: value for name, value in config.items() if name != "reduction"}
        return cls(**_config.revive(config, "softmax_loss_function"))
