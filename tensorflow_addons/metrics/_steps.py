"""Tells class ids along a time axis from one value for each class, since both have a last axis."""

from collections.abc import Callable

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import targets
from tensorflow_addons._runtime.keras import masks
from tensorflow_addons.metrics import _base
from tensorflow_addons.utils.types import TensorLike

Count = Callable[[tf.Tensor, tf.Tensor, tf.Tensor | None], tf.Tensor]


def are_masked(output: object) -> bool:
    """Whether a model's output has a mask for each entry. Keras masks steps, and never classes."""
    mask = masks.mask_of(output)
    if mask is None or not isinstance(output, tf.Tensor):
        return False
    return (mask.shape.rank or 0) > 1 and mask.shape.is_compatible_with(output.shape)


def as_batch(
    y_true: TensorLike, y_pred: TensorLike, sample_weight: TensorLike | None
) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor | None]:
    """`_base.as_batch`, with a last axis of size 1 where a mask or the ranks show steps."""
    has_mask = are_masked(y_pred)
    y_true, y_pred, weights = _base.as_batch(y_true, y_pred, sample_weight)
    rank = y_pred.shape.rank or 0
    if has_mask or (rank > 1 and y_true.shape.rank == rank + 1):
        y_pred = y_pred[..., None]
    return y_true, y_pred, weights


def count_either(
    count: Count,
    y_true: tf.Tensor,
    y_pred: tf.Tensor,
    weights: tf.Tensor | None,
    num_classes: int,
    weighs_classes: bool,
) -> tf.Tensor:
    """Calls `count` with a last axis that holds one id, or one value for each class.

    Labels and predictions of one shape are ids if that axis has another size than `num_classes`.
    If it has that size, integer predictions are ids beside a label above 1, and otherwise not.
    """
    rank = y_pred.shape.rank or 0
    if rank < 2 or num_classes < 2 or not y_true.shape.is_compatible_with(y_pred.shape):
        return count(y_true, y_pred, weights)
    steps = checks.known_size(y_pred, -1)
    if not y_pred.dtype.is_integer:
        are_ids = steps is not None and steps > num_classes > 2
    elif steps in (None, num_classes) and y_true.shape.rank:
        return _count_both(count, y_true, y_pred, weights, num_classes, weighs_classes)
    else:
        are_ids = steps not in (None, 1, num_classes)
    return count(y_true, y_pred[..., None] if are_ids else y_pred, weights)


def _count_both(
    count: Count,
    y_true: tf.Tensor,
    y_pred: tf.Tensor,
    weights: tf.Tensor | None,
    num_classes: int,
    weighs_classes: bool,
) -> tf.Tensor:
    """Counts both ways, one of them with zero weights: XLA could not compile both as branches."""
    true_size, size = tf.shape(y_true)[-1], tf.shape(y_pred)[-1]
    as_ids = _with_width(y_true, size, y_pred.shape)

    @checks.guarded
    def split() -> tuple[tf.Tensor, tf.Tensor]:
        each = targets.broadcast_weights(weights, y_pred, tf.float64)
        has_id = tf.reduce_any((tf.cast(as_ids, tf.float64) > 1) & tf.not_equal(each, 0))
        are_ids = tf.equal(true_size, size) & (tf.not_equal(size, num_classes) | has_id)
        if not weighs_classes and weights is not None and weights.shape.rank == y_pred.shape.rank:
            are_ids |= tf.shape(weights)[-1] > 1
        sizes = tf.stack([true_size, size])
        checks.require(
            tf.equal(true_size, size) | tf.equal(sizes, 1) | tf.equal(sizes, num_classes),
            f"The layout of `y_true` and `y_pred` is ambiguous: their last axes must be alike, or "
            f"have size {num_classes} or 1; got",
            sizes,
        )
        zero = tf.zeros((), tf.float64)
        return tf.where(are_ids, each, zero), tf.where(are_ids, zero, each)

    def as_rows(values: tf.Tensor) -> tf.Tensor:
        if checks.known_size(values, -1) == num_classes:
            return values
        width = tf.where(tf.equal(tf.shape(values)[-1], 1), 1, num_classes)
        return _with_width(values, width, values.shape[:-1].concatenate([None]))

    of_ids, of_rows = split()
    of_rows = as_rows(of_rows) if weighs_classes else tf.reduce_sum(of_rows[..., :1], -1)
    counts = count(as_ids, y_pred[..., None], of_ids)
    return counts + count(as_rows(y_true), as_rows(y_pred), of_rows)


def _with_width(values: tf.Tensor, width: tf.Tensor, shape: tf.TensorShape) -> tf.Tensor:
    """Cuts the last axis, or pads it with zeros."""
    if values.shape[-1:].is_fully_defined() and values.shape[-1:] == shape[-1:]:
        return values
    padded = tf.pad(values, [*[[0, 0]] * (values.shape.rank - 1), [0, width]])
    return tf.ensure_shape(padded[..., :width], values.shape[:-1].concatenate(shape[-1:]))
