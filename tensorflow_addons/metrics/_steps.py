"""Tells class ids along a time axis from one value for each class, since both have a last axis."""

from collections.abc import Callable

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import targets
from tensorflow_addons._runtime.keras import masks
from tensorflow_addons.metrics import _base
from tensorflow_addons.utils.types import TensorLike

Count = Callable[[tf.Tensor, tf.Tensor, tf.Tensor | None], tf.Tensor]
_Batch = tuple[tf.Tensor, tf.Tensor, tf.Tensor]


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
        of_ids, of_rows = _both_readings(y_true, y_pred, weights, num_classes, weighs_classes)
        return count(*of_ids) + count(*of_rows)
    else:
        are_ids = steps not in (None, 1, num_classes)
    return count(y_true, y_pred[..., None] if are_ids else y_pred, weights)


@checks.guarded
def _both_readings(
    y_true: tf.Tensor,
    y_pred: tf.Tensor,
    weights: tf.Tensor | None,
    num_classes: int,
    weighs_classes: bool,
) -> tuple[_Batch, _Batch]:
    """A batch as ids and as rows, of which one has no weight. XLA could not compile a branch."""
    true_size, size = tf.shape(y_true)[-1], tf.shape(y_pred)[-1]
    sizes = tf.stack([true_size, size])
    checks.require(
        tf.equal(true_size, size) | tf.equal(sizes, 1) | tf.equal(sizes, num_classes),
        f"The layout of `y_true` and `y_pred` is ambiguous: their last axes must be alike, or "
        f"have size {num_classes} or 1; got",
        sizes,
    )
    ids = tf.ensure_shape(_with_width(y_true, checks.dims(y_pred)[-1]), y_pred.shape)
    each = targets.broadcast_weights(weights, y_pred, tf.float64)
    has_id = tf.reduce_any((tf.cast(ids, tf.float64) > 1) & tf.not_equal(each, 0))
    are_ids = tf.equal(true_size, size) & (tf.not_equal(size, num_classes) | has_id)
    if not weighs_classes and weights is not None and weights.shape.rank == y_pred.shape.rank:
        are_ids |= tf.shape(weights)[-1] > 1
    zero = tf.zeros((), tf.float64)
    of_rows = _with_width(tf.where(are_ids, zero, each), num_classes)

    def as_rows(values: tf.Tensor, name: str) -> tf.Tensor:
        if checks.known_size(values, -1) == num_classes:
            return values
        rows, is_column = _with_width(values, num_classes), tf.equal(tf.shape(values)[-1], 1)
        message = f"`{name}` has one value per example, so it must hold class ids."
        ignored = tf.equal(of_rows[..., 0], 0) | ~is_column
        column = targets.class_ids(rows[..., 0], num_classes, message, ignored)
        return tf.where(is_column, tf.cast(tf.one_hot(column, num_classes), rows.dtype), rows)

    rows = as_rows(y_true, "y_true"), as_rows(y_pred, "y_pred")
    return (
        (ids, y_pred[..., None], tf.where(are_ids, each, zero)),
        (*rows, of_rows if weighs_classes else of_rows[..., 0]),
    )


def _with_width(values: tf.Tensor, width: checks.Size) -> tf.Tensor:
    """Cuts the last axis, or repeats its last entry."""
    if isinstance(width, int) and checks.known_size(values, -1) == width:
        return values
    # An empty axis has no last entry, and takes the zero after it.
    padded = tf.pad(values, [*[[0, 0]] * (values.shape.rank - 1), [0, 1]])
    last = tf.maximum(tf.shape(values)[-1] - 1, 0)
    return tf.gather(padded, tf.minimum(tf.range(width), last), axis=-1)
