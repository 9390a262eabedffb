"""Soft dynamic time warping in TensorFlow ops. soft_dtw_math.h explains the shares and the flow.

A loop takes one diagonal of every example's table at a time. A diagonal is `[steps of x, batch]`.
"""

import math
from typing import NamedTuple

import tensorflow as tf

from tensorflow_addons._runtime import checks, extremes
from tensorflow_addons._runtime.checks import dims, targets, tensors
from tensorflow_addons._runtime.ops import gradients, log_space, loops


@tf.autograph.experimental.do_not_convert
def soft_dtw(
    x: tf.Tensor, y: tf.Tensor, x_lengths: tf.Tensor, y_lengths: tf.Tensor, gamma: tf.Tensor
) -> tf.Tensor:
    """Takes the inputs of the kernel."""
    batch, _, features = dims(x)
    tensors.require_shape(y, "y", [batch, dims(y)[1], features])
    gamma = tf.stop_gradient(gamma)
    is_good = (gamma >= 0) & (gamma <= gamma.dtype.max)
    checks.require(is_good, "`gamma` must be finite and at least 0, got", gamma)
    pair = _without_padding(x, x_lengths, "x_lengths"), _without_padding(y, y_lengths, "y_lengths")
    # The loss is symmetric, and the shorter series makes the shorter diagonals.
    is_longer = (checks.known_size(x, 1) or 0) > (checks.known_size(y, 1) or math.inf)
    (x, x_lengths), (y, y_lengths) = pair[::-1] if is_longer else pair
    return gradients.recomputing(_losses, _gradients)(x, y, x_lengths, y_lengths, gamma)


def _without_padding(
    series: tf.Tensor, lengths: tf.Tensor, name: str
) -> tuple[tf.Tensor, tf.Tensor]:
    """Gives zeros for the padding, of which there is one step more so that no axis is empty."""
    batch, steps, _ = dims(series)
    if lengths.shape.rank == 0:
        lengths = tf.zeros([batch], tf.int32) + steps
    else:
        tensors.require_shape(lengths, name, [batch])
        tensors.in_range(lengths, name, steps)
    series = checks.widen(series)
    is_real = tf.expand_dims(tf.sequence_mask(lengths, steps), 2)
    series = tf.where(is_real, series, tf.zeros([], series.dtype))
    return tf.pad(series, [[0, 0], [0, 1], [0, 0]]), lengths


class _Tables(NamedTuple):
    """What `soft_dtw` has prepared."""

    x: tf.Tensor
    y: tf.Tensor
    x_lengths: tf.Tensor
    y_lengths: tf.Tensor
    gamma: tf.Tensor

    def rows(self) -> tf.Tensor:
        return tf.expand_dims(tf.range(dims(self.x)[1]), 1)

    def diagonals(self) -> tf.Tensor:
        return tf.range(dims(self.x)[1] + dims(self.y)[1] - 1)

    def zeros(self) -> tf.Tensor:
        batch, steps, _ = dims(self.x)
        return tf.zeros([steps, batch], self.x.dtype)

    def has_cell(self, diagonal: tf.Tensor) -> tf.Tensor:
        rows = self.rows()
        return (rows < self.x_lengths) & (rows <= diagonal) & (diagonal - rows < self.y_lengths)


def _losses(*inputs: tf.Tensor) -> tf.Tensor:
    # An eager tape would hold on to every step.
    tables = _Tables(*map(tf.stop_gradient, inputs) if tf.executing_eagerly() else inputs)
    losses, _ = _sweep(tables, keep=False)
    # XLA's minimum drops NaN.
    are_numbers = [tf.reduce_all(tf.equal(x, x), [1, 2]) for x in (tables.x, tables.y)]
    losses = targets.nan_unless(are_numbers[0] & are_numbers[1], losses)
    has_x, has_y = tables.x_lengths > 0, tables.y_lengths > 0
    losses = tf.where(has_x | has_y, losses, tf.zeros([], losses.dtype))
    return tf.where(
        (has_x & ~has_y) | (has_y & ~has_x), tf.constant(math.inf, losses.dtype), losses
    )


def _sweep(tables: _Tables, keep: bool) -> tuple[tf.Tensor, list[tf.Tensor]]:
    """The losses, and with `keep` each cell's shares of the ways up and to the left."""
    x, y = (tf.transpose(series, [1, 0, 2]) for series in (tables.x, tables.y))
    zeros, dtype, gamma = tables.zeros(), x.dtype, tf.stop_gradient(tables.gamma)
    zero, never = tf.zeros([], dtype), tf.constant(math.inf, dtype)
    sharpness = 1 / tf.maximum(gamma, 1e-300 if dtype == tf.float64 else 1e-36)
    is_first = tf.equal(tables.rows(), 0)

    def advance(state: list[tf.Tensor], diagonal: tf.Tensor) -> tuple[list, list[tf.Tensor]]:
        left, before, losses = state
        up = tf.where(is_first, never, tf.pad(left[:-1], [[1, 0], [0, 0]]))
        columns = tf.clip_by_value(diagonal - tf.range(dims(x)[0]), 0, dims(y)[0] - 1)
        distances = tf.reduce_sum(tf.math.squared_difference(x, tf.gather(y, columns)), 2)
        least = tf.stop_gradient(tf.minimum(tf.minimum(up, left), tf.minimum(before, dtype.max)))
        # An infinite factor would make higher derivatives NaN.
        gaps = [extremes.at_least(least - way, dtype.min) for way in (up, left, before)]
        terms = [tf.exp(gap * sharpness) for gap in gaps]
        total = log_space.one_for_zero(terms[0] + terms[1] + terms[2])
        has_cell = tables.has_cell(diagonal)
        totals = tf.where(has_cell, least + (distances - gamma * tf.math.log(total)), never)
        # Running totals would grow until they swallowed the differences between cells. The last
        # diagonal has one cell, so all that is taken off adds up to the loss.
        taken = tf.where(tf.reduce_any(has_cell, 0), tf.reduce_min(totals, 0), zero)
        taken = tf.stop_gradient(taken)
        shares = [term / total for term in terms[:2]] if keep else []
        return [totals - taken, up - taken, losses + taken], shares

    start = [zeros + never, tf.where(is_first, zeros, never), tf.reduce_sum(zeros, 0)]
    (_, _, losses), shares = loops.scan(advance, start, [tables.diagonals()], [zeros, zeros] * keep)
    return losses, shares


def _gradients(*inputs: tf.Tensor) -> list[tf.Tensor]:
    tables, upstream = _Tables(*inputs[:-1]), inputs[-1]
    zeros, last = tables.zeros(), tables.x_lengths + tables.y_lengths - 2

    def one_row_up(flows: tf.Tensor) -> tf.Tensor:
        return tf.pad(flows[1:], [[0, 1], [0, 0]])

    def back(
        state: list[tf.Tensor], diagonal: tf.Tensor, *shares: tf.Tensor
    ) -> tuple[list[tf.Tensor], list[tf.Tensor]]:
        flows = tf.where(tf.equal(diagonal, last), upstream, state[0])
        flows = tf.where(tables.has_cell(diagonal), flows, tf.zeros([], flows.dtype))
        up, left = (flows * share for share in shares)
        return [state[1] + left + one_row_up(up), one_row_up(flows - up - left)], [flows]

    sequences = [tables.diagonals(), *_sweep(tables, keep=True)[1]]
    _, (flows,) = loops.scan(back, [zeros, zeros], sequences, [zeros], reverse=True)
    places = tables.rows() + tf.range(dims(tables.y)[1])
    flows = tf.transpose(tf.gather(tf.transpose(flows, [1, 0, 2]), places, batch_dims=1), [2, 0, 1])
    # In float64, since the differences below cancel, and a GPU rounds float32 factors to TF32.
    flows, x, y = (tf.cast(part, tf.float64) for part in (flows, tables.x, tables.y))
    d_x = x * tf.expand_dims(tf.reduce_sum(flows, 2), 2) - tf.matmul(flows, y)
    d_y = y * tf.expand_dims(tf.reduce_sum(flows, 1), 2) - tf.matmul(flows, x, transpose_a=True)
    return [*(tf.cast(2 * d, zeros.dtype) for d in (d_x, d_y)), tf.zeros_like(tables.gamma)]
