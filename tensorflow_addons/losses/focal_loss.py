"""The focal loss."""

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks, extremes
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons._runtime.ops.eager_graph import graph_when_eager
from tensorflow_addons.losses import _inputs
from tensorflow_addons.utils.keras_utils import LossFunctionWrapper
from tensorflow_addons.utils.types import FloatTensorLike, TensorLike

_EPSILON = 1e-7  # Probabilities are kept this far from 0 and 1, as in Keras.
_TINY = 1e-30  # A power below one has an infinite slope at zero.


@register
@accepts_keras_tensors
def sigmoid_focal_crossentropy(
    y_true: TensorLike,
    y_pred: TensorLike,
    alpha: FloatTensorLike | None = 0.25,
    gamma: FloatTensorLike | None = 2.0,
    from_logits: bool = False,
) -> tf.Tensor:
    """Binary cross-entropy that discounts what is already well classified (arXiv:1708.02002).

    >>> loss = tfa.losses.sigmoid_focal_crossentropy([[1.0], [0.0]], [[0.9], [0.9]])
    >>> [round(float(value), 4) for value in loss]
    [0.0003, 1.3988]

    Args:
        y_true: Labels in [0, 1] with the shape of `y_pred`. For one class they may be flat.
        y_pred: Probabilities or logits, with the classes on the last axis.
        alpha: The weight of positives, for all classes or for each; negatives get `1 - alpha`.
            It must be in [0, 1]. None or the number 0 turns the weighting off.
        gamma: The power of the error by which each term is scaled. None means 0.
        from_logits: Whether `y_pred` holds logits, which keep their gradient when saturated.

    Returns:
        The loss summed over the last axis, in the dtype of `y_pred`.
    """
    _check_options(alpha, gamma)
    y_true, y_pred = _inputs.paired(y_true, y_pred)
    classes = checks.known_size(y_pred, -1) if y_pred.shape.rank else None
    if y_true.shape.rank and checks.known_size(y_true, -1) == 1 and classes not in (1, None):
        raise ValueError(
            f"`y_true` must have a label for each of the {classes} classes of `y_pred`, not one "
            "per example. Encode class ids with `tf.one_hot`."
        )
    alpha = None if _is(alpha, 0) or alpha is None else _inputs.as_operand(alpha, "alpha", y_pred)
    if gamma is None or _is(gamma, 0):
        gamma = None
    elif not _is(gamma, 2):
        gamma = _inputs.as_operand(gamma, "gamma", y_pred)
    return _focal(y_true, y_pred, alpha, gamma, bool(from_logits))


def _is(option: object, number: int) -> bool:
    return isinstance(option, (int, float, np.number)) and option == number


def _check_options(alpha: FloatTensorLike | None, gamma: FloatTensorLike | None) -> None:
    _inputs.check_range(alpha, "alpha", 0, 1)
    _inputs.check_range(gamma, "gamma", 0)


@graph_when_eager
def _focal(
    positive: tf.Tensor,
    y_pred: tf.Tensor,
    alpha: tf.Tensor | None,
    gamma: FloatTensorLike | None,
    from_logits: bool,
) -> tf.Tensor:
    scores, negative = checks.widen(y_pred), 1 - positive
    if from_logits:
        # Written in |logit|, both terms share one exponential, and neither cancels.
        above = tf.cast(scores >= 0, scores.dtype)
        magnitude = scores * (2 * above - 1)
        opposed = above * negative + (1 - above) * positive
        odds = tf.exp(-magnitude)
        error = (opposed + (1 - opposed) * odds) * tf.math.reciprocal(1 + odds)
        losses = opposed * magnitude + tf.math.log1p(odds)
    else:
        rest = 1 - scores
        error = positive * rest + negative * scores
        log_score, log_rest = (tf.math.log(extremes.at_least(x, _EPSILON)) for x in (scores, rest))
        losses = -(positive * log_score + negative * log_rest)
    if gamma is not None:
        losses *= tf.square(error) if _is(gamma, 2) else tf.pow(tf.maximum(error, _TINY), gamma)
    if alpha is not None:
        losses *= positive * alpha + negative * (1 - alpha)
    return tf.cast(losses if losses.shape.rank == 0 else tf.reduce_sum(losses, -1), y_pred.dtype)


@register
class SigmoidFocalCrossEntropy(LossFunctionWrapper):
    """`sigmoid_focal_crossentropy` as a Keras loss.

    The default reduction is "none", with which `fit` sums the gradients of the examples. Pass
    `reduction="sum_over_batch_size"` for their mean, and in a model that has regularizers.
    """

    def __init__(
        self,
        from_logits: bool = False,
        alpha: FloatTensorLike | None = 0.25,
        gamma: FloatTensorLike | None = 2.0,
        reduction: str | None = "none",
        name: str | None = "sigmoid_focal_crossentropy",
    ) -> None:
        _check_options(alpha, gamma)
        options = {"from_logits": from_logits, "alpha": alpha, "gamma": gamma}
        super().__init__(sigmoid_focal_crossentropy, reduction, name, **options)
