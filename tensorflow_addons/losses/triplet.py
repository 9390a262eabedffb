"""Triplet losses, which mine their triplets within the batch."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks, extremes
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons._runtime.keras.loss_replicas import of_whole_batch
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons._runtime.ops import devices, tf_private
from tensorflow_addons._runtime.ops.eager_graph import graph_when_eager
from tensorflow_addons.losses import _distances, _examples, _inputs
from tensorflow_addons.losses._batch_loss import BatchLoss, reduction_from
from tensorflow_addons.utils.types import FloatTensorLike, TensorLike

_DistanceMetric: TypeAlias = str | Callable[[tf.Tensor], TensorLike]
_Finish = Callable[[tf.Tensor], tf.Tensor]
# Gives each anchor's loss, and the number of terms unless that is one for each anchor.
_Rule = Callable[
    [tf.Tensor, _Finish, _examples.Pairs, tf.Tensor], tuple[tf.Tensor, tf.Tensor | None]
]


@register
@accepts_keras_tensors
@of_whole_batch
def triplet_semihard_loss(
    y_true: TensorLike,
    y_pred: TensorLike,
    margin: FloatTensorLike = 1.0,
    distance_metric: _DistanceMetric = "L2",
) -> tf.Tensor:
    """The triplet loss of every positive pair with its semi-hard negative (arXiv:1503.03832).

    That negative is the nearest one that is farther from the anchor than the positive is or,
    failing that, the farthest. Memory grows with the square of the batch size.

    >>> round(float(tfa.losses.triplet_semihard_loss([0, 0, 1], [[0.0], [1.0], [1.5]])), 3)
    1.0

    Args:
        y_true: The class of each example, with shape `(batch,)` or `(batch, 1)`.
        y_pred: Embeddings of shape `(batch, size)`, usually of unit length.
        margin: By how much the negative should be farther than the positive.
        distance_metric: "L2", "squared-L2", "angular", or a function from the embeddings to
            their `(batch, batch)` distances.

    Returns:
        A scalar in the dtype of `y_pred`, which is 0 without positives or negatives.
    """
    return _mine(_semihard, y_true, y_pred, None, margin, distance_metric)


@register
@accepts_keras_tensors
@of_whole_batch
def triplet_hard_loss(
    y_true: TensorLike,
    y_pred: TensorLike,
    margin: FloatTensorLike = 1.0,
    soft: bool = False,
    distance_metric: _DistanceMetric = "L2",
) -> tf.Tensor:
    """The triplet loss of each anchor's farthest positive and nearest negative (arXiv:1703.07737).

    An anchor that is alone in its class is its own positive, at distance 0.

    >>> round(float(tfa.losses.triplet_hard_loss([0, 0, 1, 1], [[0.0], [2.0], [3.0], [7.0]])), 3)
    1.5

    Args:
        y_true: The class of each example, with shape `(batch,)` or `(batch, 1)`.
        y_pred: Embeddings of shape `(batch, size)`, usually of unit length.
        margin: By how much the negative should be farther than the positive.
        soft: Whether to take the softplus of the gap, without a margin, in place of the hinge.
        distance_metric: "L2", "squared-L2", "angular", or a function from the embeddings to
            their `(batch, batch)` distances.

    Returns:
        A scalar in the dtype of `y_pred`, which is 0 without negatives.
    """
    return _mine(_soft_hard if soft else _hard, y_true, y_pred, None, margin, distance_metric)


def _check_metric(metric: _DistanceMetric) -> None:
    if not callable(metric) and metric not in tuple(_distances.BY_NAME):
        raise ValueError(
            f"`distance_metric` must be callable or one of {tuple(_distances.BY_NAME)}, "
            f"got {metric!r}."
        )


def _mine(
    rule: _Rule,
    y_true: TensorLike,
    y_pred: TensorLike,
    weights: tf.Tensor | None,
    margin: FloatTensorLike,
    distance_metric: _DistanceMetric,
) -> tf.Tensor:
    _check_metric(distance_metric)
    labels = _inputs.as_ids(y_true, "y_true")
    convert = _inputs.as_predictions if callable(distance_metric) else _inputs.as_matrix
    y_pred = convert(y_pred, "y_pred")
    margin = _inputs.as_operand(margin, "margin", y_pred)
    # A tape holds on to every matrix of a graph, but to few of those of eager ops.
    is_large = tf.executing_eagerly() and y_pred.shape[:1].num_elements() > 1024
    triplet = _triplet if is_large else _triplet_as_graph
    if not callable(distance_metric):
        return triplet(rule, labels, y_pred, weights, margin, distance_metric, y_pred.dtype)
    # The caller's function may hold state, so it stays out of the cached graph.
    distances = _inputs.as_operand(distance_metric(checks.widen(y_pred)), "distance_metric", y_pred)
    batch = y_pred.shape[:1]
    if not distances.shape.is_compatible_with(batch.concatenate(batch)):
        raise ValueError(
            f"`distance_metric` must return shape (batch, batch), got {distances.shape} for "
            f"`y_pred` of shape {y_pred.shape}."
        )
    distances = _inputs.as_matrix(distances, "distance_metric")
    return triplet(rule, labels, distances, weights, margin, None, y_pred.dtype)


def _triplet(
    rule: _Rule,
    labels: tf.Tensor,
    values: tf.Tensor,
    weights: tf.Tensor | None,
    margin: tf.Tensor,
    metric: str | None,
    dtype: tf.DType,
) -> tf.Tensor:
    # Squares rank pairs as distances do, so a rule takes only the roots that it needs.
    finish = _distances.root if metric == "L2" else tf.identity
    kept = _examples.kept_rows(weights, values)
    values = _examples.without_padding(values, kept)
    if metric:
        values = _distances.BY_NAME["squared-L2" if metric == "L2" else metric](
            checks.widen(values)
        )
    elif kept is not None:
        values = tf.where(kept, values, tf.zeros((), values.dtype))
    pairs = _examples.class_pairs(labels, values, "y_true", kept)
    losses, count = rule(values, finish, pairs, margin)
    count = _examples.count_kept(kept, values) if count is None else count
    losses = extremes.spoilt_by(tf.reduce_sum(values) + margin, losses)
    return _examples.total_over_anchors(losses, count, weights, dtype)


_triplet_as_graph = graph_when_eager(_triplet)


def _hardest_gaps(
    distances: tf.Tensor, finish: _Finish, pairs: _examples.Pairs
) -> tuple[tf.Tensor, tf.Tensor]:
    """How much farther the farthest positive is than the nearest negative, and 1 if that exists."""
    # Adding a huge number rules a pair out, and unlike `tf.where` costs the gradient nothing.
    huge, zero = distances.dtype.max / 4, tf.zeros((), distances.dtype)
    same, not_negative = pairs
    of_same = huge * tf.cast(same, distances.dtype)
    of_others = tf.linalg.set_diag(of_same - huge, tf.fill(tf.shape(same)[:1], zero - huge))
    farthest = tf.reduce_max(distances + of_others, 1)
    ruled_out = of_same if not_negative is same else huge * tf.cast(not_negative, distances.dtype)
    nearest = tf.reduce_min(distances + ruled_out, 1)
    no_positive, no_negative = farthest < -huge / 2, nearest > huge / 2
    gaps = finish(tf.where(no_positive, zero, farthest)) - finish(
        tf.where(no_negative, zero, nearest)
    )
    return gaps, tf.cast(~no_negative, distances.dtype)


def _hard(
    distances: tf.Tensor, finish: _Finish, pairs: _examples.Pairs, margin: tf.Tensor
) -> tuple[tf.Tensor, None]:
    gaps, exists = _hardest_gaps(distances, finish, pairs)
    return tf.nn.relu(gaps + margin) * exists, None


def _soft_hard(
    distances: tf.Tensor, finish: _Finish, pairs: _examples.Pairs, margin: tf.Tensor
) -> tuple[tf.Tensor, None]:
    gaps, exists = _hardest_gaps(distances, finish, pairs)
    return tf.nn.softplus(gaps) * exists, None


def _semihard(
    distances: tf.Tensor, finish: _Finish, pairs: _examples.Pairs, margin: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    distances = finish(distances)
    positive, negative = pairs.positive_and_negative()
    chosen = _semihard_negatives(tf.stop_gradient(distances), negative)
    to_negative = tf.gather(tf.reshape(distances, [-1]), chosen)
    terms = tf.cast(positive & tf.reduce_any(negative), distances.dtype)
    losses = tf.reduce_sum(tf.nn.relu(distances - to_negative + margin) * terms, 1)
    return losses, tf.reduce_sum(terms)


def _semihard_negatives(distances: tf.Tensor, negative: tf.Tensor) -> tf.Tensor:
    """For each pair, the flat index of the distance from its anchor to its semi-hard negative."""
    # int32 takes half the memory, but a GPU leaves its arithmetic to the host.
    is_short = tf.executing_eagerly() and distances.shape.num_elements() <= tf.int32.max
    index = tf.int32 if is_short and not devices.gpu_is_visible() else tf.int64
    size = tf.shape(distances, index)[0]
    last = tf.maximum(tf.math.count_nonzero(negative, 1, keepdims=True, dtype=index) - 1, 0)
    starts = tf.expand_dims(tf.range(size) * size, 1)
    ascending, order = _sorted_negatives(distances, negative)
    places = starts + tf.minimum(_count_up_to(ascending, distances, index), last)
    del ascending  # In eager mode, the peak of memory is here.
    return starts + tf.cast(tf.gather(tf.reshape(order, [-1]), places), index)


def _sorted_negatives(distances: tf.Tensor, negative: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Each row's negatives in ascending order, then infinities, and their columns."""
    sortable = negative & ~tf.math.is_nan(distances)  # NaN would break the sort.
    descending, order = tf.math.top_k(
        tf.where(sortable, -distances, tf.constant(-np.inf, distances.dtype)),
        tf.shape(distances)[0],
    )
    return -descending, order


def _count_up_to(ascending: tf.Tensor, values: tf.Tensor, dtype: tf.DType) -> tf.Tensor:
    """For each value, the number of entries in its row of `ascending` that do not exceed it."""
    if not tf_private.in_xla():
        return tf.searchsorted(ascending, values, "right", dtype)

    # XLA's `searchsorted` compares every value with every entry, which is cubic here.
    size = tf.shape(ascending)[1]

    def bisect(counts: tf.Tensor, span: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        ahead = tf.minimum(counts + (span + 1) // 2, size)
        reached = tf.gather(ascending, ahead - 1, batch_dims=1) <= values
        return tf.where(reached, ahead, counts), span // 2

    start = tf.zeros(tf.shape(values), tf.int32), size
    return tf.cast(tf.while_loop(lambda _, span: span > 0, bisect, start)[0], dtype)


@register
class TripletSemiHardLoss(BatchLoss):
    """`triplet_semihard_loss` as a Keras loss. A sample weight scales its anchor's triplets."""

    def __init__(
        self,
        margin: FloatTensorLike = 1.0,
        distance_metric: _DistanceMetric = "L2",
        name: str | None = None,
        **kwargs: str | None,
    ) -> None:
        _check_metric(distance_metric)
        options = {"margin": margin, "distance_metric": distance_metric}
        super().__init__(triplet_semihard_loss, reduction_from(kwargs), name, **options)

    def _with_weights(
        self, y_true: TensorLike, y_pred: TensorLike, weights: tf.Tensor
    ) -> tf.Tensor:
        return _mine(_semihard, y_true, y_pred, weights, **self._fn_kwargs)


@register
class TripletHardLoss(BatchLoss):
    """`triplet_hard_loss` as a Keras loss. A sample weight scales its anchor's triplet."""

    def __init__(
        self,
        margin: FloatTensorLike = 1.0,
        soft: bool = False,
        distance_metric: _DistanceMetric = "L2",
        name: str | None = None,
        **kwargs: str | None,
    ) -> None:
        _check_metric(distance_metric)
        options = {"margin": margin, "soft": soft, "distance_metric": distance_metric}
        super().__init__(triplet_hard_loss, reduction_from(kwargs), name, **options)

    def _with_weights(
        self, y_true: TensorLike, y_pred: TensorLike, weights: tf.Tensor
    ) -> tf.Tensor:
        options = dict(self._fn_kwargs)
        return _mine(
            _soft_hard if options.pop("soft") else _hard, y_true, y_pred, weights, **options
        )
