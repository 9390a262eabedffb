"""The examples of a batch: which are padding, and how each two relate."""

from typing import NamedTuple

import tensorflow as tf

from tensorflow_addons._runtime.checks import targets


def _column_of(rows: tf.Tensor) -> tf.Tensor:
    column = tf.zeros(tf.shape(rows)[:1], tf.bool)
    column.set_shape(rows.shape[:1])
    return column


def kept_rows(weights: tf.Tensor | None, rows: tf.Tensor) -> tf.Tensor | None:
    """Which examples have weight, or None without weights. The others are padding."""
    if weights is None:
        return None
    return tf.not_equal(targets.broadcast_weights(weights, _column_of(rows), tf.float64), 0)


def without_padding(rows: tf.Tensor, kept: tf.Tensor | None) -> tf.Tensor:
    """Zeroes the rows of the padding, which may hold NaN."""
    return rows if kept is None else tf.where(kept[:, None], rows, tf.zeros((), rows.dtype))


def count_kept(kept: tf.Tensor | None, rows: tf.Tensor) -> tf.Tensor:
    """The number of examples that are not padding."""
    return tf.shape(rows)[0] if kept is None else tf.reduce_sum(tf.cast(kept, tf.int32))


class Pairs(NamedTuple):
    """How each two examples relate. Without padding, both masks are one tensor."""

    same: tf.Tensor
    not_negative: tf.Tensor

    def positive_and_negative(self) -> tuple[tf.Tensor, tf.Tensor]:
        """Which pairs are of one class but not one example, and which are of two classes."""
        diagonal = tf.zeros(tf.shape(self.same)[:1], tf.bool)
        return tf.linalg.set_diag(self.same, diagonal), ~self.not_negative


def class_pairs(labels: tf.Tensor, rows: tf.Tensor, name: str, kept: tf.Tensor | None) -> Pairs:
    """Compares labels in their own dtype. Padding is no example's positive or negative."""
    labels = targets.reshape_like(labels, name, _column_of(rows), "the batch, one id per example,")
    targets.require_unmerged(labels, name, False if kept is None else ~kept)
    same = tf.equal(tf.expand_dims(labels, 1), labels)
    if kept is None:
        return Pairs(same, same)
    both = kept[:, None] & kept
    return Pairs(same & both, same | ~both)


def total_over_anchors(
    losses: tf.Tensor, count: tf.Tensor, weights: tf.Tensor | None, dtype: tf.DType
) -> tf.Tensor:
    """The weighted sum of each example's loss, over `count` terms; 0 if there are none."""
    if weights is not None:
        losses *= targets.broadcast_weights(weights, losses, losses.dtype)
    return tf.cast(tf.reduce_sum(losses) / tf.maximum(tf.cast(count, losses.dtype), 1), dtype)
