"""The generalised intersection-over-union loss."""

from collections.abc import Callable

import tensorflow as tf

from tensorflow_addons._runtime import checks, extremes
from tensorflow_addons._runtime.checks import layer_checks, targets
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons._runtime.ops.eager_graph import graph_when_eager
from tensorflow_addons.losses import _inputs
from tensorflow_addons.utils.keras_utils import LossFunctionWrapper
from tensorflow_addons.utils.types import TensorLike

_MODES = ("giou", "iou")


@register
@accepts_keras_tensors
def giou_loss(y_true: TensorLike, y_pred: TensorLike, mode: str = "giou") -> tf.Tensor:
    """One minus the generalised intersection over union of boxes (arXiv:1902.09630).

    >>> tfa.losses.giou_loss([[0.0, 0.0, 2.0, 2.0]], [[0.0, 0.0, 2.0, 1.0]]).numpy().tolist()
    [0.5]

    Args:
        y_true: Boxes as `[y_min, x_min, y_max, x_max]` on the last axis. A box whose maximum
            is not above its minimum is empty.
        y_pred: Boxes that broadcast against `y_true`.
        mode: "iou", or "giou", which also has a gradient for boxes that do not overlap.

    Returns:
        The loss of each pair of boxes, in the dtype of `y_pred`. Axes of size 1 are kept.
    """
    layer_checks.choice(mode, "mode", _MODES)
    y_pred = _inputs.as_predictions(y_pred, "y_pred")
    y_true = _inputs.as_operand(y_true, "y_true", y_pred)
    for name, boxes in ("y_true", y_true), ("y_pred", y_pred):
        if boxes.shape.rank is not None and not boxes.shape[-1:].is_compatible_with([4]):
            raise ValueError(f"`{name}` must have a last axis of size 4, got shape {boxes.shape}.")
    _inputs.check_broadcast(y_true, y_pred)
    return _giou(y_true, y_pred, mode)


def _area(top: tf.Tensor, left: tf.Tensor, bottom: tf.Tensor, right: tf.Tensor) -> tf.Tensor:
    return extremes.at_least(bottom - top, 0) * extremes.at_least(right - left, 0)


@graph_when_eager
def _giou(y_true: tf.Tensor, y_pred: tf.Tensor, mode: str) -> tf.Tensor:
    true, predicted = (tf.unstack(boxes, 4, axis=-1) for boxes in (y_true, checks.widen(y_pred)))

    def combine(start: Callable[..., tf.Tensor], end: Callable[..., tf.Tensor]) -> tf.Tensor:
        top, left = map(start, true[:2], predicted[:2])
        bottom, right = map(end, true[2:], predicted[2:])
        # `relu` is quicker than `_area`, and a NaN that it drops is in the boxes' own areas too.
        return tf.nn.relu(bottom - top) * tf.nn.relu(right - left)

    overlap = combine(tf.maximum, tf.minimum)
    union = _area(*true) + _area(*predicted) - overlap
    losses = 1 - tf.math.divide_no_nan(overlap, union)
    if mode == "giou":
        hull = combine(tf.minimum, tf.maximum)
        losses += tf.math.divide_no_nan(hull - union, hull)
    # Under XLA a maximum, or a quotient of zero, would hide a NaN.
    return tf.cast(targets.nan_unless(~tf.math.is_nan(union), losses), y_pred.dtype)


@register
class GIoULoss(LossFunctionWrapper):
    """`giou_loss` as a Keras loss."""

    def __init__(
        self, mode: str = "giou", reduction: str | None = "auto", name: str | None = "giou_loss"
    ) -> None:
        layer_checks.choice(mode, "mode", _MODES)
        super().__init__(giou_loss, reduction, name, mode=mode)
