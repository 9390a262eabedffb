"""The op behind `clahe`. clahe_geometry.h explains the tiles and cells."""

from collections.abc import Sequence
from typing import NamedTuple

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import custom_calls, loops
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons._runtime.ops.library import Library

_LIBRARY = Library("image", "clahe", {"Addons>Clahe": custom_calls.like(0)})


class _Axis(NamedTuple):
    pixels: checks.Size
    tiles: tf.Tensor
    side: tf.Tensor

    def tiled(self) -> tuple[tf.Tensor, tf.Tensor]:
        """For each place that the tiles cover: the pixel that stands there, and the tile."""
        places, period = tf.range(self.tiles * self.side), tf.maximum(2 * self.pixels - 2, 1)
        return tf.minimum(places % period, period - places % period), places // self.side

    def neighbours(self) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """For each pixel: the tile before it, the tile after it, and the second one's weight."""
        doubled, span = 2 * tf.range(self.pixels) + self.side, 2 * self.side
        weight = tf.cast(doubled % span, tf.float32) / tf.cast(span, tf.float32)
        cell = doubled // span
        return tf.maximum(cell - 1, 0), tf.minimum(cell, self.tiles - 1), weight


def _clahe_py(images: tf.Tensor, clip_limit: tf.Tensor, grid: Sequence[int]) -> tf.Tensor:
    pixels, levels = tf.cast(images, tf.int32), images.dtype.max + 1
    if images.dtype == tf.uint8:
        equalized = _equalize(pixels, clip_limit, grid, levels)
    else:
        # One image at a time, since 16-bit tables are larger than most images.
        def step(_: tuple[()], image: tf.Tensor) -> tuple[tuple[()], list[tf.Tensor]]:
            return (), [_equalize(image[None], clip_limit, grid, levels)[0]]

        like = tf.zeros(checks.dims(pixels)[1:], tf.int32)
        _, (equalized,) = loops.scan(step, (), [pixels], [like])
    return tf.cast(equalized, images.dtype)


def _equalize(
    pixels: tf.Tensor, clip_limit: tf.Tensor, grid: Sequence[int], levels: int
) -> tf.Tensor:
    batch, height, width, channels = checks.dims(pixels)
    uneven = tf.minimum(height % grid[0] + width % grid[1], 1)
    y, x = (
        _Axis(size, tf.minimum(tiles, size), tf.maximum(size // tiles + uneven, 1))
        for size, tiles in zip((height, width), grid, strict=True)
    )

    def slots(values: tf.Tensor, row: tf.Tensor, column: tf.Tensor) -> tf.Tensor:
        """Where each value stands in tables of shape [batch, rows, columns, channels, levels]."""
        image, row, column, channel = (
            tf.cast(index, tf.int64) for index in (tf.range(batch), row, column, tf.range(channels))
        )
        rows, columns, depth = (tf.cast(n, tf.int64) for n in (y.tiles, x.tiles, channels))
        tile = tf.expand_dims(tf.expand_dims(image, 1) * rows + row, 2) * columns + column
        return (tf.expand_dims(tile, 3) * depth + channel) * levels + tf.cast(values, tf.int64)

    (source_rows, row), (source_columns, column) = y.tiled(), x.tiled()
    covered = tf.gather(tf.gather(pixels, source_rows, axis=1), source_columns, axis=2)
    count = batch * y.tiles * x.tiles * channels
    bins = tf.reshape(tf.cast(slots(covered, row, column), tf.int32), [-1])
    counts = tf.math.unsorted_segment_sum(tf.ones_like(bins), bins, count * levels)
    tables = _tables(tf.reshape(counts, [count, levels]), clip_limit, y.side * x.side)
    table = tf.reshape(tf.cast(tables, tf.float32), [-1])

    *rows, down = y.neighbours()
    *columns, right = x.neighbours()

    def across(row: tf.Tensor) -> tf.Tensor:
        first, second = (tf.gather(table, slots(pixels, row, column)) for column in columns)
        return first + tf.reshape(right, [-1, 1]) * (second - first)

    top, bottom = map(across, rows)
    blend = tf.round(top + tf.reshape(down, [-1, 1, 1]) * (bottom - top))
    return tf.ensure_shape(tf.cast(blend, tf.int32), pixels.shape)


def _tables(counts: tf.Tensor, clip_limit: tf.Tensor, area: tf.Tensor) -> tf.Tensor:
    """Clips each histogram, spreads what it lost evenly, and scales its sums to the levels."""
    levels, wide_area = checks.dims(counts)[1], tf.cast(area, tf.float64)
    most = tf.minimum(tf.maximum(clip_limit * wide_area / levels, 1), wide_area)
    counts = tf.minimum(counts, tf.where(clip_limit > 0, tf.cast(most, tf.int32), area))
    lost = area - tf.reduce_sum(counts, 1, keepdims=True)
    each, rest, level = lost // levels, lost % levels, tf.range(levels)
    spread = each * (level + 1) + tf.minimum(level // (levels // tf.maximum(rest, 1)) + 1, rest)
    sums = tf.cumsum(counts, 1) + spread
    # TFLite cannot divide int64, so integers correct a float's guess, and round ties to even.
    guess = tf.round(tf.cast(sums, tf.float32) / tf.cast(area, tf.float32) * (levels - 1))
    guess, sums, area = (tf.cast(x, tf.int64) for x in (guess, sums, area))
    error, odd = 2 * (sums * (levels - 1) - guess * area), guess % 2
    return guess + tf.cast(error + odd > area, tf.int64) - tf.cast(error + area < odd, tf.int64)


OP = Op(
    name="image.clahe",
    op_type="Addons>Clahe",
    library=_LIBRARY,
    native=lambda *args: _LIBRARY.ops.addons_clahe(*args),
    python=_clahe_py,
    dtypes=(tf.uint8, tf.uint16),
    example=lambda: (
        tf.cast(tf.reshape(tf.range(256) * 7 % 101, [1, 16, 16, 1]), tf.uint8),
        tf.constant(40, tf.float64),
        (2, 2),
    ),
)
