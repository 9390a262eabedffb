"""Tables of counts, which may be so large that few copies of one fit in memory."""

import math
from collections.abc import Callable

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import memory

_COPIES = 3  # The state, an update, and a copy that a checkpoint or XLA makes.
_BAND_CELLS = 1 << 20


def check_fits(shape: tuple[int, int], cause: str) -> None:
    """Refuses a table that the machine cannot hold, before anything is allocated."""
    limit = memory.machine_bytes() // (_COPIES * tf.float64.size)
    if math.prod(shape) > limit:
        side = math.isqrt(limit)
        raise ValueError(
            f"{cause} asks for a table of {shape[0]} by {shape[1]} counts. The limit for this "
            f"machine's memory is {side} by {side}."
        )


def count_pairs(
    rows: tf.Tensor, columns: tf.Tensor, weights: tf.Tensor, shape: tuple[int, int]
) -> tf.Tensor:
    """The table that holds the total weight of each pair of a row and a column."""
    cells = tf.reshape(tf.cast(rows, tf.int64) * shape[1] + tf.cast(columns, tf.int64), [-1])
    size = tf.constant(shape[0] * shape[1], tf.int64)
    return tf.reshape(tf.math.unsorted_segment_sum(tf.reshape(weights, [-1]), cells, size), shape)


def unequal_pairs(counts: tf.Tensor) -> tf.Tensor:
    """The weight of the ordered pairs that fall in different classes: exactly 0 for one class."""
    return 2 * tf.reduce_sum(counts * tf.cumsum(counts, exclusive=True))


def fold_bands(
    table: tf.Tensor,
    step: Callable[[list[tf.Tensor], tf.Tensor, tf.Tensor], list[tf.Tensor]],
    start: list[tf.Tensor],
) -> list[tf.Tensor]:
    """Runs `carried = step(carried, band, rows)` over bands of a table, from the top.

    `rows` numbers the rows of the band. Those past the end of the table hold zeros.
    """
    height, width = checks.dims(table)
    if isinstance(height, int) and height * width <= _BAND_CELLS:
        return step(start, table, tf.range(height))
    size = tf.minimum(tf.maximum(_BAND_CELLS // width, 1), height)

    def advance(first: tf.Tensor, carried: list[tf.Tensor]) -> tuple[tf.Tensor, list[tf.Tensor]]:
        rows = first + tf.range(size)
        band = tf.gather(table, tf.minimum(rows, height - 1))
        band = tf.where((rows < height)[:, None], band, tf.zeros((), band.dtype))
        return first + size, step(carried, band, rows)

    loop = tf.while_loop(
        lambda first, _: first < height, advance, (0, start), parallel_iterations=1
    )
    return loop[1]
