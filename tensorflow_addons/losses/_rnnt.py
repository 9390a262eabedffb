"""The transducer loss of speech recognition."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks, targets, tensors
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons._runtime.keras.loss import Loss
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.losses import _rnnt_op
from tensorflow_addons.utils.types import TensorLike


@accepts_keras_tensors
def rnnt_loss(
    logits: TensorLike,
    labels: TensorLike,
    logit_lengths: TensorLike,
    label_lengths: TensorLike,
    blank: int = -1,
    name: str | None = None,
) -> tf.Tensor:
    """Minus the log of the probability of the labels, over all alignments (arXiv:1211.3711).

    Padding may hold anything, and affects no value and no gradient.

    >>> loss = tfa.losses.rnnt_loss(tf.zeros((1, 2, 2, 2)), [[0]], [2], [1])
    >>> print(tf.exp(-loss).numpy().round(4))  # Two alignments of three steps.
    [0.25]

    Args:
        logits: Floats of shape `[batch, time, labels + 1, vocabulary]`, before the softmax.
        labels: `[batch, labels]` words, none of which is the blank.
        logit_lengths: `[batch]`, how many frames are not padding.
        label_lengths: `[batch]`, how many labels are not padding.
        blank: The word that moves on to the next frame. A negative one counts from the end.
        name: A name scope for the ops.

    Returns:
        A `[batch]` tensor with the dtype of `logits`. Where no alignment is possible, the loss is
        infinite and its gradient zero.
    """
    with tf.name_scope(name or "rnnt_loss"):
        logits = checks.as_float_tensor(logits, "logits")
        return tf.cast(
            _wide_loss(logits, labels, logit_lengths, label_lengths, blank), logits.dtype
        )


def _wide_loss(
    logits: tf.Tensor,
    labels: TensorLike,
    logit_lengths: TensorLike,
    label_lengths: TensorLike,
    blank: int,
) -> tf.Tensor:
    return _rnnt_op.OP(
        checks.with_rank(logits, 4, "logits"),
        tensors.as_int64(labels, "labels", 2),
        tensors.as_int64(logit_lengths, "logit_lengths", 1),
        tensors.as_int64(label_lengths, "label_lengths", 1),
        layer_checks.integer(blank, "blank", None),
    )


@register
class RNNTLoss(Loss):
    """`rnnt_loss` as a Keras loss. `y_pred` is the logits, and `pack` makes `y_true`.

    The lengths in `y_true` say what is padding, so a Keras mask on `y_pred` is not used. An
    example of weight zero may hold anything. The loss of half-precision logits is float32.

    >>> y_true = tfa.losses.RNNTLoss.pack(labels=[[0]], logit_lengths=[2], label_lengths=[1])
    >>> print(tfa.losses.RNNTLoss()(y_true, tf.zeros((1, 2, 2, 2))).numpy().round(3))
    1.386
    """

    _ignores_mask = True

    def __init__(
        self, blank: int = -1, reduction: str | None = "auto", name: str | None = "rnnt_loss"
    ) -> None:
        super().__init__(reduction, name)
        self.blank = layer_checks.integer(blank, "blank", None)

    @staticmethod
    @checks.guarded
    def pack(labels: TensorLike, logit_lengths: TensorLike, label_lengths: TensorLike) -> tf.Tensor:
        """Gives `[batch, 2 + labels]` int64: each example's two lengths, and then its labels."""
        labels = tensors.as_int64(labels, "labels", 2)
        columns = []
        for name, given in (("logit_lengths", logit_lengths), ("label_lengths", label_lengths)):
            lengths = tensors.as_int64(given, name, 1)
            tensors.require_shape(lengths, name, checks.dims(labels)[:1])
            columns.append(tf.expand_dims(lengths, 1))
        return tf.concat([*columns, labels], 1)

    @checks.guarded
    def __call__(
        self, y_true: TensorLike, y_pred: TensorLike, sample_weight: TensorLike | None = None
    ) -> tf.Tensor:
        # The identity has no mask. The base class would copy half-precision logits to float32.
        logits = tf.identity(checks.as_float_tensor(y_pred, "y_pred"))
        if sample_weight is not None:
            # Emptied, since zero times the infinite loss of an impossible example would be NaN.
            y_true = tensors.as_real(y_true, "y_true", 2)
            weights = checks.as_real_tensor(sample_weight, "sample_weight", tf.float64)
            weights = targets.broadcast_weights(weights, y_true[:, 0], tf.float64)
            y_true = tf.where(tf.equal(weights, 0)[:, None], tf.zeros((), y_true.dtype), y_true)
        return self._for_trainer(self._weighted_loss(y_true, logits, sample_weight))

    @checks.guarded
    def call(self, y_true: TensorLike, y_pred: tf.Tensor) -> tf.Tensor:
        y_true = checks.as_tensor(y_true, "y_true")
        if y_true.dtype in checks.HALVES:  # As tf_keras casts floats under mixed precision.
            targets.require_unmerged(y_true, "y_true")
        packed, logits = (
            tensors.as_int64(y_true, "y_true", 2),
            checks.with_rank(y_pred, 4, "y_pred"),
        )
        found, wanted = checks.dims(packed)[1], checks.dims(logits)[2] + 1
        message = "`y_true` must come from `RNNTLoss.pack`, and for this `y_pred` have a width of"
        packed = checks.after(checks.require(tf.equal(found, wanted), message, wanted), packed)
        return _wide_loss(logits, packed[:, 2:], packed[:, 0], packed[:, 1], self.blank)

    def get_config(self) -> dict[str, object]:
        return {**super().get_config(), "blank": self.blank}
