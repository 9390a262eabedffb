"""Shortest augmenting paths in TensorFlow's own ops, for all problems of a batch in step.

This makes the float64 sums of linear_sum_assignment_simd.cc in the same order, and so breaks ties
alike: change both or neither. That file explains the method.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import padded_axes
from tensorflow_addons._runtime.ops.eager_graph import graph_when_eager

_NONE = -1
_LAST = tf.int32.max
_HUGE, _SHRINK = 2.0**960, 2.0**-64
_State = TypeVar("_State", bound=tuple)


class _Matching(NamedTuple):
    row_of: tf.Tensor  # [batch, columns]
    price: tf.Tensor  # [batch, columns]
    waiting: tf.Tensor  # [batch, rows]: whether the row still needs a column.
    feasible: tf.Tensor  # [batch, 1]


class _Search(NamedTuple):
    distance: tf.Tensor  # [batch, columns]
    previous: tf.Tensor  # [batch, columns]: the column before this one on its shortest path.
    settled: tf.Tensor  # [batch, columns]
    column: tf.Tensor  # [batch, 1]: the nearest that is not settled.
    reach: tf.Tensor  # [batch, 1]: its distance.
    going: tf.Tensor  # [batch, 1]: whether that column is taken, so that the search goes on.


def linear_sum_assignment(
    cost: tf.Tensor, num_rows: tf.Tensor, num_columns: tf.Tensor, maximize: bool
) -> tf.Tensor:
    """Solves `[batch, rows, columns]`."""
    batch, rows, columns = checks.dims(cost)
    num_rows = _for_each(num_rows, batch, rows, "num_rows")
    num_columns = _for_each(num_columns, batch, columns, "num_columns")
    # The counts keep out XLA's padding as they do the user's.
    whole = padded_axes.with_padding(cost, [1, 2])
    assignment = _assign(whole, num_rows, num_columns, maximize)
    return tf.ensure_shape(assignment[:, :rows], cost.shape[:2])


def _assign(
    cost: tf.Tensor, num_rows: tf.Tensor, num_columns: tf.Tensor, maximize: bool
) -> tf.Tensor:
    rows = checks.dims(cost)[1]
    with tf.name_scope("solve"):
        transposed = (num_rows > num_columns)[:, None]
        few = tf.minimum(num_rows, num_columns)[:, None]
        many = tf.maximum(num_rows, num_columns)[:, None]
        wide = _as_wide(tf.stop_gradient(-cost if maximize else cost), transposed, few, many)
        # Unlike a minimum under XLA, a comparison is sure to notice NaN.
        usable = tf.reduce_all(wide > -np.inf, [1, 2])
        message = (
            f"`cost` must not hold NaN or {'inf' if maximize else '-inf'}, but does in problem"
        )
        checks.require(usable, message, _first(~usable))
        row_of, feasible = _solve(wide, tf.where(usable[:, None], few, 0))
        message = "`cost` is infeasible: its infinities leave no complete assignment in problem"
        checks.require(feasible, message, _first(~feasible[:, 0]))
        row_of = tf.where(feasible, row_of, _NONE)
        return tf.where(transposed, row_of[:, :rows], _invert(row_of, rows))


def _for_each(counts: tf.Tensor, batch: checks.Size, most: checks.Size, name: str) -> tf.Tensor:
    """Checks the counts, or the one that stands for all. Where that is dropped, they are safe."""
    if counts.shape.rank:
        size = checks.dims(counts)[0]
        fits = tf.equal(size, batch) | tf.equal(size, 1)
        checks.require(fits, f"`{name}` must hold 1 count or", batch, "but holds", size)
    fit = (counts >= 0) & (counts <= most)
    checks.require(fit, f"`{name}` must be from 0 to", most, "but is", counts)
    return tf.where(fit, counts, 0) + tf.zeros([batch], tf.int32)


def _as_wide(cost: tf.Tensor, transposed: tf.Tensor, few: tf.Tensor, many: tf.Tensor) -> tf.Tensor:
    """Each problem with its `few` side as the rows, and infinity around it. No side is empty."""
    _, rows, columns = checks.dims(cost)
    height, width = tf.maximum(tf.minimum(rows, columns), 1), tf.maximum(rows, columns)
    width = tf.maximum(width, 1)

    def fit(matrices: tf.Tensor, tall: checks.Size, wide: checks.Size) -> tf.Tensor:
        margins = [[0, 0], [0, tf.maximum(height - tall, 0)], [0, width - wide]]
        return tf.pad(matrices[:, :height], margins)

    flipped = fit(tf.transpose(cost, [0, 2, 1]), columns, rows)
    either = tf.where(transposed[:, None], flipped, fit(cost, rows, columns))
    inside = (tf.range(height) < few)[:, :, None] & (tf.range(width) < many)[:, None]
    wide = tf.where(inside, either, tf.constant(np.inf, cost.dtype))
    if cost.dtype != tf.float64:
        return wide
    is_huge = tf.reduce_any((tf.abs(wide) > _HUGE) & (tf.abs(wide) < np.inf), [1, 2], keepdims=True)
    return tf.where(is_huge, wide * _SHRINK, wide)


@graph_when_eager
def _solve(cost: tf.Tensor, num_rows: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The row of each column, and whether every row got one."""
    _, rows, columns = checks.dims(cost)
    row_index = tf.range(rows)
    least = tf.reduce_min(cost, 2)
    real = row_index < num_rows
    claims = tf.where(real & (least < np.inf), _first(tf.equal(cost, least[:, :, None])), _NONE)
    row_of = _invert(claims, columns)
    waiting = real & tf.not_equal(tf.gather(row_of, tf.maximum(claims, 0), batch_dims=1), row_index)
    feasible = tf.reduce_all(~real | (least < np.inf), 1, keepdims=True)

    def augment(old: _Matching) -> _Matching:
        active = tf.reduce_any(old.waiting, 1, keepdims=True)
        start = tf.where(active, _first(old.waiting)[:, None], 0)
        search = _search(cost, old, start, _at(least, start), active)
        found = active & (search.reach < np.inf)
        lowered = old.price - (search.reach - search.distance)
        feasible = old.feasible & (found | ~active)
        return _Matching(
            row_of=_move_along_path(old.row_of, search, start, found),
            price=tf.where(search.settled & found, lowered, old.price),
            waiting=old.waiting & tf.not_equal(row_index, start) & feasible,
            feasible=feasible,
        )

    first = _Matching(row_of, tf.zeros_like(row_of, tf.float64), waiting & feasible, feasible)
    last = _repeat(augment, first, lambda matching: matching.waiting)
    return last.row_of, last.feasible


def _search(
    cost: tf.Tensor, matching: _Matching, start: tf.Tensor, least: tf.Tensor, active: tf.Tensor
) -> _Search:
    """Dijkstra's search from row `start`, whose cheapest pair costs `least`, to a free column."""
    row_of, price = matching.row_of, matching.price
    index = tf.range(checks.dims(cost)[2])
    infinity = tf.constant(np.inf, tf.float64)

    def costs_of(row: tf.Tensor) -> tf.Tensor:
        return tf.cast(tf.gather(cost, tf.maximum(row[:, 0], 0), batch_dims=1), tf.float64)

    def choose(distance: tf.Tensor, previous: tf.Tensor, settled: tf.Tensor) -> _Search:
        ahead = tf.where(settled | ~active, infinity, distance)
        reach = tf.reduce_min(ahead, 1, keepdims=True)
        width = tf.size(index)
        ranks = tf.where(tf.equal(ahead, reach), tf.where(row_of < 0, index, index + width), _LAST)
        best = tf.reduce_min(ranks, 1, keepdims=True)
        going = (best >= width) & (reach < infinity)
        return _Search(distance, previous, settled, best % width, reach, going)

    def step(old: _Search) -> _Search:
        settled = old.settled | (tf.equal(index, old.column) & old.going)
        row = costs_of(_at(row_of, old.column))
        through = row - _at(row, old.column) - price + (old.reach + _at(price, old.column))
        shorter = (through < old.distance) & ~settled & old.going
        distance = tf.where(shorter, through, old.distance)
        return choose(distance, tf.where(shorter, old.column, old.previous), settled)

    direct = costs_of(start) - tf.cast(least, tf.float64) - price
    first = choose(direct, tf.zeros_like(row_of) + _NONE, tf.zeros_like(row_of, tf.bool))
    return _repeat(step, first, lambda search: search.going)


def _move_along_path(
    row_of: tf.Tensor, search: _Search, start: tf.Tensor, found: tf.Tensor
) -> tf.Tensor:
    """Gives each column of the path to the row of the one before it, and the first to `start`."""
    index = tf.range(checks.dims(row_of)[1])

    def step(state: tuple[tf.Tensor, tf.Tensor]) -> tuple[tf.Tensor, tf.Tensor]:
        moved, column = state
        before = tf.where(column < 0, _NONE, _at(search.previous, column))
        row = tf.where(before < 0, start, _at(row_of, before))
        return tf.where(tf.equal(index, column), row, moved), before

    first = row_of, tf.where(found, search.column, _NONE)
    return _repeat(step, step(first), lambda state: state[1] >= 0)[0]


def _repeat(
    step: Callable[[_State], _State], first: _State, unfinished: Callable[[_State], tf.Tensor]
) -> _State:
    def body(state: _State) -> list[_State]:
        following = step(state)
        for new, old in zip(following, first, strict=True):
            new.set_shape(old.shape)
        return [following]

    return tf.while_loop(lambda state: tf.reduce_any(unfinished(state)), body, [first])[0]


def _at(values: tf.Tensor, index: tf.Tensor) -> tf.Tensor:
    """One value of each problem, as `[batch, 1]`; any value where `index` is `_NONE`."""
    return tf.gather(values, tf.maximum(index, 0), batch_dims=1)


def _first(flags: tf.Tensor) -> tf.Tensor:
    """The first true place on the last axis, or `_NONE`. `tf.argmax` promises nothing of ties."""
    first = tf.reduce_min(tf.where(flags, tf.range(checks.dims(flags)[-1]), _LAST), -1)
    return tf.where(first < _LAST, first, _NONE)


def _invert(partners: tf.Tensor, count: checks.Size) -> tf.Tensor:
    """For each of `count` values, the first place where `partners` has it, or `_NONE`."""
    batch, size = checks.dims(partners)
    # Each problem has one slot more, in front, for the places without a partner.
    slots = partners + 1 + tf.range(batch)[:, None] * (count + 1)
    places = tf.zeros_like(partners) + tf.range(size)
    first = tf.math.unsorted_segment_min(places, slots, batch * (count + 1))
    first = tf.reshape(first, [batch, count + 1])[:, 1:]
    return tf.where(first < _LAST, first, _NONE)
