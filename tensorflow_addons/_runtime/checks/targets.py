"""Labels, predictions and sample weights, as losses and metrics take them."""

from typing import TypeVar

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks

_Labels = TypeVar("_Labels")


def dense(labels: _Labels | tf.SparseTensor) -> _Labels | tf.Tensor:
    """Fills in the zeros of sparse labels, and leaves any others as they are."""
    if not isinstance(labels, tf.SparseTensor):
        return labels
    return tf.ensure_shape(tf.sparse.to_dense(tf.sparse.reorder(labels)), labels.shape)


def match_column(y_true: tf.Tensor, y_pred: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Makes a column of the flat one of a pair, which would else broadcast to a square."""
    true_rank, pred_rank = y_true.shape.rank, y_pred.shape.rank
    if true_rank and pred_rank:
        if pred_rank == true_rank + 1 and checks.known_size(y_pred, -1) == 1:
            return tf.expand_dims(y_true, -1), y_pred
        if true_rank == pred_rank + 1 and checks.known_size(y_true, -1) == 1:
            return y_true, tf.expand_dims(y_pred, -1)
    return y_true, y_pred


def reshape_like(value: tf.Tensor, name: str, like: tf.Tensor, like_name: str) -> tf.Tensor:
    """Gives `value` the shape of `like`, from which it may differ by a last axis of size 1."""
    message = f"`{name}` must match {like_name} in shape; got"
    rank: int | tf.Tensor
    if value.shape.rank is None or like.shape.rank is None:
        rank = tf.maximum(tf.rank(value), tf.rank(like))
    else:
        rank = max(value.shape.rank, like.shape.rank)
        mine, theirs = ([*x.shape.as_list(), *[1] * (rank - x.shape.rank)] for x in (value, like))
        if not tf.TensorShape(mine).is_compatible_with(theirs):
            raise ValueError(f"{message} {value.shape} and {like.shape}.")
        if None not in (*mine, *theirs):
            return value if value.shape == like.shape else tf.reshape(value, like.shape)
    agree = tf.equal(_padded_shape(value, rank), _padded_shape(like, rank))
    value = _after_check(agree, message, value, like)
    return tf.ensure_shape(tf.reshape(value, tf.shape(like)), like.shape)


def align_weights(weights: tf.Tensor, values: tf.Tensor) -> tf.Tensor:
    """Reshapes sample weights to broadcast against `values`, matching axes from the batch on."""
    if weights.shape.rank == 0:
        return weights
    message = "`sample_weight` must be a scalar or match the leading axes of what it weights; got"
    if weights.shape.rank is not None and values.shape.rank is not None:
        sizes = [*values.shape.as_list(), *[1] * weights.shape.rank]
        pairs = list(zip(weights.shape.as_list(), sizes, strict=False))
        if any(None not in pair and pair[0] not in (1, pair[1]) for pair in pairs):
            raise ValueError(f"{message} {weights.shape} and {values.shape}.")
        if all(None not in pair for pair in pairs):
            padded = [*weights.shape.as_list(), *[1] * values.shape.rank]
            return tf.reshape(weights, padded[: values.shape.rank])
    rank = tf.maximum(tf.rank(weights), tf.rank(values))
    shape = _padded_shape(weights, rank)
    fits = tf.equal(shape, 1) | tf.equal(shape, _padded_shape(values, rank))
    aligned = tf.reshape(_after_check(fits, message, weights, values), shape[: tf.rank(values)])
    if values.shape.rank is not None:
        aligned.set_shape([None] * values.shape.rank)
    return aligned


def broadcast_weights(weights: tf.Tensor | None, values: tf.Tensor, dtype: tf.DType) -> tf.Tensor:
    """One weight for each entry of `values`."""
    if weights is None:
        return tf.ones(tf.shape(values), dtype)
    return tf.broadcast_to(tf.cast(align_weights(weights, values), dtype), tf.shape(values))


def require_unmerged(ids: tf.Tensor, name: str, ignored: tf.Tensor | bool = False) -> None:
    """Refuses ids in a float dtype that cannot tell them from their neighbours."""
    if ids.dtype.is_floating:
        limit = 2 ** {tf.bfloat16: 8, tf.float16: 11, tf.float32: 24}.get(ids.dtype, 53)
        sizes = tf.abs(checks.widen(ids))
        checks.require(
            (sizes < float(limit)) | tf.not_equal(sizes, sizes) | ignored,
            f"`{name}` holds ids of {limit} or more as {ids.dtype.name}, in which different ones "
            "merge. Pass them as integers, and give `compile` a loss class: Keras 3 casts the "
            "labels of a plain function.",
        )


def class_ids(
    values: tf.Tensor, num_classes: checks.Size, message: str, ignored: tf.Tensor | bool = False
) -> tf.Tensor:
    """Requires class ids, except where `ignored`, and returns them with 0 for any other value."""
    wide = tf.cast(values, tf.float64)
    valid = (wide >= 0) & (wide < tf.cast(num_classes, tf.float64)) & tf.equal(wide, tf.floor(wide))
    if values.dtype in checks.HALVES:
        require_unmerged(values, "y_true", ignored)
    ids = tf.cast(tf.where(valid, wide, tf.zeros((), tf.float64)), tf.int32)
    return checks.after(checks.require(valid | ignored, message), ids)


def as_one_hot(labels: tf.Tensor, scores: tf.Tensor, dtype: tf.DType) -> tf.Tensor:
    """Labels in the shape of `scores`, from that shape or from class ids, flat or in a column."""

    @checks.guarded
    def of_rows(labels: tf.Tensor) -> tf.Tensor:
        return tf.cast(reshape_like(labels, "y_true", scores, "`y_pred`"), dtype)

    @checks.guarded
    def of_ids(labels: tf.Tensor) -> tf.Tensor:
        depth = checks.known_size(scores, -1) or tf.shape(scores)[-1]
        flat = reshape_like(labels, "y_true", scores[..., 0], "the examples of `y_pred`")
        message = "`y_true` has one value per example, so it must hold ids of the classes."
        return tf.one_hot(class_ids(flat, depth, message), depth, dtype=dtype)

    rank = scores.shape.rank
    if (
        not rank
        or checks.known_size(scores, -1) == 1
        or labels.shape.rank not in (None, rank - 1, rank)
    ):
        return of_rows(labels)
    if labels.shape.rank == rank - 1:
        return of_ids(labels)
    if labels.shape.rank is not None and checks.known_size(labels, -1) is not None:
        return of_ids(labels) if checks.known_size(labels, -1) == 1 else of_rows(labels)
    shape = _padded_shape(labels, tf.maximum(tf.rank(labels), rank))
    labels, classes = tf.reshape(labels, shape), tf.shape(scores)[-1]
    is_column = tf.equal(shape[-1], 1) & tf.not_equal(classes, 1)
    rows = widen_column(labels, classes)
    return tf.cond(is_column, lambda: of_ids(labels[..., :1]), lambda: of_rows(rows))


def widen_column(tensor: tf.Tensor, width: checks.Size) -> tf.Tensor:
    """Repeats a last axis of size 1 to `width`, and leaves any other as it is.

    XLA compiles both branches of a `tf.cond`, so the one for rows must also take a column.
    """
    shape = tf.shape(tensor)
    size = tf.where(tf.equal(shape[-1], 1), width, shape[-1])
    return tf.broadcast_to(tensor, tf.concat([shape[:-1], [size]], 0))


def nan_unless(condition: tf.Tensor, values: tf.Tensor) -> tf.Tensor:
    """`values` where `condition` holds, and NaN elsewhere."""
    return tf.where(condition, values, tf.constant(np.nan, values.dtype))


def _padded_shape(tensor: tf.Tensor, rank: checks.Size) -> tf.Tensor:
    return tf.concat([tf.shape(tensor), tf.ones([rank - tf.rank(tensor)], tf.int32)], 0)


def _after_check(fits: tf.Tensor, message: str, value: tf.Tensor, other: tf.Tensor) -> tf.Tensor:
    check = checks.require(fits, message, tf.shape(value), tf.shape(other))
    return checks.after(check, value)
