"""The second half of the distance transform: the lowest of many parabolas, at every row."""

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons.image._select import select

# Rows are candidates in blocks, since a gather costs as much as a dozen sums.
_BLOCK = 16


def lower_envelope(squares: tf.Tensor, weight: tf.Tensor, far: float) -> tf.Tensor:
    """For row `i` of `[batch, rows, lines]`, the least `squares[j] + weight * (i - j)**2`.

    The best `j` never falls as `i` rises. So the best block for the middle of a span of rows splits
    the candidates between the two halves, and each pass halves all spans at once. That block may
    win in either half: it goes on as a member of the second, and as the `bound` of the first.
    Spans of one block try all their candidates. No square may exceed `far`, and `weight` is
    `[batch, 1, 1]`.
    """
    batch, size, lines = checks.dims(squares)
    dtype, blocks = squares.dtype, size // _BLOCK + 1
    spans = blocks // 2 + 1
    padded = tf.concat([squares, tf.zeros([batch, blocks * _BLOCK - size, lines], dtype) + far], 1)
    padded = tf.reshape(padded, [batch, blocks, _BLOCK, lines])
    members = tf.transpose(padded, [2, 0, 1, 3])
    table = tf.reshape(tf.transpose(padded, [0, 1, 3, 2]), [-1, _BLOCK])

    def numbers(count: checks.Size) -> tf.Tensor:
        return tf.cast(tf.range(count), dtype)[:, None] + tf.zeros([batch, 1, lines], dtype)

    block, last_block = numbers(blocks), tf.cast(blocks - 1, dtype)
    last_span = tf.cast(spans - 1, dtype)

    def squares_of(block: tf.Tensor) -> tf.Tensor:
        return tf.transpose(tf.gather(table, _flat_index(block, blocks)), [3, 0, 1, 2])

    def cost(squares: tf.Tensor, block: tf.Tensor, span: tf.Tensor, reach: tf.Tensor) -> tf.Tensor:
        """Of a block, at the middle of a span of `2 * reach` rows."""
        middle = span * (2 * reach) + (reach - 1)
        return tf.reduce_min(weight * tf.square(_gaps(block, middle)) + squares, 0)

    def halve(reach: tf.Tensor, *state: tf.Tensor) -> tuple[tf.Tensor, ...]:
        # The costs are carried over, since a compiler could round two copies differently.
        span, costs, bound = tf.minimum(state[0], last_span), state[1], state[2][:, :spans]
        slots, count = _flat_index(span, spans), batch * spans * lines
        least = tf.math.unsorted_segment_min(costs, slots, count)
        winners = select(costs <= tf.gather(least, slots), block, last_block)
        winner = tf.math.unsorted_segment_min(winners, slots, count)
        least, winner = (tf.reshape(x, [batch, spans, lines]) for x in (least, winner))
        best = select(least < cost(squares_of(bound), bound, numbers(spans), reach), winner, bound)
        span = 2 * span + tf.cast(block >= tf.gather(tf.reshape(best, [-1]), slots), dtype)
        costs = cost(members, block, tf.minimum(span, last_span), reach / 2)
        new = span, costs, tf.reshape(tf.concat([best, bound], 2), [batch, 2 * spans, lines])
        return reach / 2, *(tf.ensure_shape(a, b.shape) for a, b in zip(new, state, strict=True))

    powers = tf.constant(2.0 ** np.arange(25), dtype)
    reach = tf.reduce_max(powers * tf.cast(powers <= tf.cast(size, dtype), dtype))
    span, bound = tf.zeros_like(block), tf.zeros([batch, 2 * spans, lines], dtype) + last_block
    start = reach, span, cost(members, block, span, reach), bound
    _, span, _, bound = tf.while_loop(lambda reach, *_: reach >= _BLOCK, halve, start)

    span, bound = tf.minimum(span, last_block), bound[:, :blocks]
    of_members = tf.math.unsorted_segment_min(
        _at_each_row(members, weight, block, span),
        _flat_index(span, blocks),
        batch * blocks * lines,
    )
    of_bounds = _at_each_row(squares_of(bound), weight, bound, block)
    best = tf.minimum(tf.reshape(of_members, [batch, blocks, lines, _BLOCK]), of_bounds)
    return tf.reshape(tf.transpose(best, [0, 1, 3, 2]), [batch, blocks * _BLOCK, lines])[:, :size]


def _flat_index(rows: tf.Tensor, height: checks.Size) -> tf.Tensor:
    """Where those rows of each image and line lie in a `[batch, height, lines]` tensor."""
    batch, _, lines = checks.dims(rows)
    images, columns = (tf.cast(tf.range(count), tf.int64) for count in (batch, lines))
    rows = tf.cast(rows, tf.int64) + images[:, None, None] * tf.cast(height, tf.int64)
    # TFLite's segments are int32.
    return tf.cast(rows * tf.cast(lines, tf.int64) + columns, tf.int32)


def _gaps(block: tf.Tensor, row: tf.Tensor) -> tf.Tensor:
    """From `row` to each row of a block, along a new first axis."""
    return block * _BLOCK - row + tf.constant(np.arange(_BLOCK), block.dtype, [_BLOCK, 1, 1, 1])


def _at_each_row(
    squares: tf.Tensor, weight: tf.Tensor, block: tf.Tensor, target: tf.Tensor
) -> tf.Tensor:
    """The cost of a block at each row of the `target` block, along a new last axis."""
    gaps = _gaps(block, target * _BLOCK)
    rows = (tf.constant(row, gaps.dtype) for row in range(_BLOCK))
    costs = [
        tf.reduce_min(weight * tf.math.squared_difference(gaps, row) + squares, 0) for row in rows
    ]
    return tf.transpose(tf.stack(costs), [1, 2, 3, 0])
