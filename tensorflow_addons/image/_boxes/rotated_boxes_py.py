"""The Python implementations of `rotated_iou` and `rotated_non_max_suppression`."""

import functools
import math
import operator

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import dims
from tensorflow_addons._runtime.ops import gradients, loops, memory, padded_axes
from tensorflow_addons.image import _bands, _output_sides, _shapes, _xla_padding
from tensorflow_addons.image._boxes.rotated_overlap import Box, Pair

# About how many numbers a pair of boxes holds at once.
_PAIR_COST = 32


def _as_batch(boxes: tf.Tensor, name: str) -> tuple[tf.Tensor, tf.Tensor]:
    """Checks boxes, and gives them as `[batch, count, 5]`, with the sizes of their batch axes."""
    message = f"`{name}` must have shape [..., count, 5]"
    _shapes.require_rank(boxes, 2, tf.int32.max, message)
    _shapes.require_size(boxes, -1, [5], message)
    checks.require(tf.abs(boxes) <= boxes.dtype.max, f"`{name}` must be finite, got", boxes)
    boxes = _shapes.cut_to(boxes, -1, 5)
    return _with_one_batch_axis(boxes, 2), tf.shape(boxes)[:-2]


def _with_one_batch_axis(tensor: tf.Tensor, others: int) -> tf.Tensor:
    rank = tensor.shape.rank
    if rank in (others, others + 1):
        return tensor[None] if rank == others else tensor
    batch: checks.Size
    if rank is None:
        batch = tf.reduce_prod(tf.shape(tensor)[:-others])
    else:
        batch = functools.reduce(operator.mul, dims(tensor)[:-others])
    return tf.reshape(tensor, [batch, *(_shapes.size(tensor, i) for i in range(-others, 0))])


def _with_batch_axes(tensor: tf.Tensor, sizes: tf.Tensor) -> tf.Tensor:
    if sizes.shape == [1]:
        return tensor
    return tf.reshape(tensor, tf.concat([sizes, dims(tensor)[1:]], 0))


def _every_pair(boxes1: tf.Tensor, boxes2: tf.Tensor) -> tuple[Box, Box]:
    return Box.of(boxes1[:, :, None]), Box.of(boxes2[:, None])


def _gradients(boxes1: tf.Tensor, boxes2: tf.Tensor, upstream: tf.Tensor) -> list[tf.Tensor]:
    rows, columns = _every_pair(boxes1, boxes2)
    iou = _matrices(boxes1, boxes2)
    upstream = tf.where(iou > 0, tf.convert_to_tensor(upstream), 0)
    return [
        tf.stack([tf.reduce_sum(upstream * slope, axis) for slope in pair.slopes(iou)], -1)
        for pair, axis in [(Pair(rows, columns), 2), (Pair(columns, rows), 1)]
    ]


_matrices = gradients.recomputing(lambda *boxes: Pair(*_every_pair(*boxes)).iou(), _gradients)


@checks.guarded
def rotated_iou(boxes1: tf.Tensor, boxes2: tf.Tensor) -> tf.Tensor:
    (first, axes1), (second, axes2) = _as_batch(boxes1, "boxes1"), _as_batch(boxes2, "boxes2")
    axes = _common_batch(axes1, axes2)
    if boxes1.shape.rank is None or boxes1.shape.rank != boxes2.shape.rank:
        count = tf.reduce_prod(axes)
        first, second = (tf.broadcast_to(x, [count, *dims(x)[1:]]) for x in (first, second))
    (batch, rows, _), columns = dims(first), dims(second)[1]
    memory.require_fits([batch, rows, columns], first.dtype, "`boxes1` by `boxes2`")
    # Zeros are empty boxes, which overlap nothing.
    examples = _xla_padding.bound([first, second], 0)
    first, second = (
        _xla_padding.filled(x, [examples, _xla_padding.bound([x], 1)]) for x in (first, second)
    )
    sizes = [examples, dims(first)[1], dims(second)[1]]
    step = _bands.thickness(sizes[1], [_PAIR_COST, sizes[2]], examples)
    spec = _bands.Spec(sizes, first.dtype)
    iou = _bands.map_differentiably(_matrices, [first], [second], spec, step)
    return _with_batch_axes(_xla_padding.trimmed(iou, [batch, rows, columns]), axes)


def _common_batch(first: tf.Tensor, second: tf.Tensor) -> tf.Tensor:
    """Checks that the batch axes agree, unless one list of boxes has none."""
    if first.shape == [0] or second.shape == [0]:
        return second if first.shape == [0] else first
    message = "`boxes1` and `boxes2` must have the same batch axes, or one of them none, got"
    if first.shape.is_fully_defined() and first.shape == second.shape:
        checks.require(tf.equal(first, second), message, first, "and", second)
        return first
    longer = tf.concat([first, second[tf.size(first) :]], 0)
    agree = [_are_equal(axes, longer) | tf.equal(tf.size(axes), 0) for axes in (first, second)]
    checks.require(agree[0] & agree[1], message, first, "and", second)
    return longer


def _are_equal(a: tf.Tensor, b: tf.Tensor) -> tf.Tensor:
    """For two shapes, whose lengths may differ."""
    same = tf.equal(tf.concat([a, [-1], b], 0), tf.concat([b, [-1], a], 0))
    return tf.reduce_all(same)


@checks.guarded
def rotated_non_max_suppression(
    boxes: tf.Tensor,
    scores: tf.Tensor,
    size: tf.Tensor,
    iou_threshold: tf.Tensor,
    score_threshold: tf.Tensor,
) -> tf.Tensor:
    flat, axes = _as_batch(boxes, "boxes")
    expected, given = tf.shape(boxes)[:-1], tf.shape(scores)
    checks.require(_are_equal(given, expected), "`scores` must have shape", expected, "got", given)
    checks.require(scores >= -math.inf, "`scores` must be numbers, got", scores)
    is_fraction = (iou_threshold >= 0) & (iou_threshold <= 1)
    checks.require(is_fraction, "`iou_threshold` must be from 0 to 1, got", iou_threshold)
    is_number = score_threshold >= -math.inf
    checks.require(is_number, "`score_threshold` must be a number, got", score_threshold)
    (known,) = _output_sides.known_sides(size)
    most = size[0] if known is None else known
    checks.require(most >= 0, "`max_output_size` must not be negative, got", most)
    memory.require_fits([dims(flat)[0], most], tf.int32, "`max_output_size`")
    padded_axes.refuse(most, "max_output_size")
    inputs = flat, _with_one_batch_axis(scores, 1), iou_threshold, score_threshold
    return _with_batch_axes(_suppress(most, *map(tf.stop_gradient, inputs)), axes)


@loops.with_v2_control_flow
def _suppress(
    most: checks.Size,
    boxes: tf.Tensor,
    scores: tf.Tensor,
    iou_threshold: tf.Tensor,
    score_threshold: tf.Tensor,
) -> tf.Tensor:
    """Each round keeps the best box that is left in every example, and drops what that covers."""
    batch, count = dims(scores)
    bounds = [_xla_padding.bound([boxes, scores], axis) for axis in (0, 1)]
    boxes, scores = (_xla_padding.filled(x, bounds) for x in (boxes, scores))
    examples, places = (tf.range(size) for size in dims(scores))
    is_real = (examples < batch)[:, None] & (places < count)
    scores = tf.where(is_real & (scores > score_threshold), scores, -math.inf)
    every_box, slots = Box.of(boxes), tf.range(most)

    def keep_one(slot: tf.Tensor, scores: tf.Tensor, selected: tf.Tensor) -> list[tf.Tensor]:
        top = tf.reduce_max(scores, 1, keepdims=True)
        best = tf.reduce_min(tf.where(scores >= top, places, tf.int32.max), 1, keepdims=True)
        is_best = tf.equal(places, best)
        winner = Box(*(tf.reduce_sum(tf.where(is_best, x, 0), 1, keepdims=True) for x in every_box))
        is_covered = is_best | (Pair(every_box, winner).iou() > iou_threshold)
        return [
            slot + 1,
            tf.ensure_shape(tf.where(~is_covered, scores, -math.inf), scores.shape),
            tf.ensure_shape(
                tf.where(tf.equal(slots, slot) & (top > -math.inf), best, selected), selected.shape
            ),
        ]

    _, _, selected = tf.while_loop(
        lambda slot, scores, _: (slot < most) & tf.reduce_any(scores > -math.inf),
        keep_one,
        [tf.constant(0), scores, tf.fill([dims(scores)[0], most], -1)],
        parallel_iterations=1,
    )
    return _xla_padding.trimmed(selected, [batch])
