"""The op behind `clahe`. clahe_geometry.h explains the tiles and cells."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import custom_calls, padded_axes
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.image import _intensity, _ranks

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


def require_limit(clip_limit: tf.Tensor) -> tf.Tensor:
    """Checks `clip_limit`, as the kernel does."""
    limit = checks.with_rank(clip_limit, 0, "clip_limit")
    checks.require(_intensity.known(limit) >= 0, "`clip_limit` must be at least 0, got", limit)
    return limit


@checks.guarded
def _clahe_py(images: tf.Tensor, clip_limit: tf.Tensor, grid: Sequence[int]) -> tf.Tensor:
    pixels, levels = tf.cast(_ranks.to_batch(images, "images"), tf.int32), images.dtype.max + 1
    limit = require_limit(clip_limit)
    for side in checks.dims(pixels)[1:3]:
        padded_axes.refuse(side, "the_sides_of_images")
    equalize = functools.partial(_equalize, clip_limit=limit, grid=grid, levels=levels)
    equalized = equalize(pixels) if images.dtype == tf.uint8 else _by_planes(equalize, pixels)
    return _ranks.from_batch(tf.cast(equalized, images.dtype), _ranks.rank_of(images))


def _by_planes(function: Callable[[tf.Tensor], tf.Tensor], pixels: tf.Tensor) -> tf.Tensor:
    """One channel of one image at a time, since 16-bit tables are larger than most images."""
    batch, _, _, channels = checks.dims(pixels)
    if pixels.shape.num_elements() == 0:
        return pixels
    planes = tf.range(batch)[:, None, None, None] * channels + tf.range(channels)

    def step(plane: tf.Tensor, done: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        one = tf.gather(tf.gather(done, [plane // channels]), [plane % channels], axis=3)
        done = tf.where(tf.equal(planes, plane), function(one), done)
        return plane + 1, tf.ensure_shape(done, pixels.shape)

    return tf.while_loop(
        lambda plane, _: plane < batch * channels, step, (0, pixels), parallel_iterations=1
    )[1]


def _equalize(
    pixels: tf.Tensor, clip_limit: tf.Tensor, grid: Sequence[int], levels: int
) -> tf.Tensor:
    batch, height, width, channels = checks.dims(pixels)
    uneven = tf.minimum(height % grid[0] + width % grid[1], 1)
    y, x = (
        _Axis(size, tf.minimum(tiles, size), tf.maximum(size // tiles + uneven, 1))
        for size, tiles in zip((height, width), grid, strict=True)
    )

    def tiles(row: tf.Tensor, column: tf.Tensor) -> tf.Tensor:
        """Each pixel's tile, numbered through [batch, rows, columns, channels]."""
        image, row, column, channel = (
            tf.cast(index, tf.int64) for index in (tf.range(batch), row, column, tf.range(channels))
        )
        rows, columns, depth = (tf.cast(n, tf.int64) for n in (y.tiles, x.tiles, channels))
        tile = tf.expand_dims(tf.expand_dims(image, 1) * rows + row, 2) * columns + column
        return tf.expand_dims(tile, 3) * depth + channel

    (source_rows, row), (source_columns, column) = y.tiled(), x.tiled()
    covered = tf.gather(tf.gather(pixels, source_rows, axis=1), source_columns, axis=2)
    count, area = batch * y.tiles * x.tiles * channels, y.side * x.side
    bins = tiles(row, column) * levels + tf.cast(covered, tf.int64)
    counts = _intensity.histogram(bins, count * levels)
    counts = tf.minimum(tf.reshape(counts, [count, levels]), _most(clip_limit, area, levels))
    lost, sums = area - tf.reduce_sum(counts, 1), tf.cumsum(counts, 1)
    if levels == 256:
        sums = _new_levels(sums, tf.expand_dims(lost, 1), tf.range(levels), area, levels)
    table = tf.reshape(sums, [-1])

    def look_up(row: tf.Tensor, column: tf.Tensor) -> tf.Tensor:
        tile = tiles(row, column)
        found = tf.gather(table, tile * levels + tf.cast(pixels, tf.int64))
        if levels == 256:
            return found
        # Most entries of a 16-bit table are never read, so only those that are get finished.
        return _new_levels(found, tf.gather(lost, tile), pixels, area, levels)

    *rows, down = y.neighbours()
    *columns, right = x.neighbours()

    def across(row: tf.Tensor) -> tf.Tensor:
        first, second = (look_up(row, column) for column in columns)
        return first + tf.reshape(right, [-1, 1]) * (second - first)

    top, bottom = map(across, rows)
    blend = tf.round(top + tf.reshape(down, [-1, 1, 1]) * (bottom - top))
    return tf.ensure_shape(tf.cast(blend, tf.int32), pixels.shape)


def _most(clip_limit: tf.Tensor, area: tf.Tensor, levels: int) -> tf.Tensor:
    """What one bin of a tile's histogram may hold."""
    wide_area = tf.cast(area, tf.float64)
    most = tf.minimum(tf.maximum(clip_limit * wide_area / levels, 1), wide_area)
    return tf.where(clip_limit > 0, tf.cast(most, tf.int32), area)


def _new_levels(
    sums: tf.Tensor, lost: tf.Tensor, level: tf.Tensor, area: tf.Tensor, levels: int
) -> tf.Tensor:
    """Adds to a clipped histogram's `sums` up to `level` their share of what it `lost`; scales."""
    each, rest = lost // levels, lost % levels
    spread = each * (level + 1) + tf.minimum(level // (levels // tf.maximum(rest, 1)) + 1, rest)
    sums = sums + spread
    # TFLite cannot divide int64, so integers correct a float's guess, and round ties to even.
    guess = tf.round(tf.cast(sums, tf.float32) / tf.cast(area, tf.float32) * (levels - 1))
    guess, sums, area = (tf.cast(x, tf.int64) for x in (guess, sums, area))
    error, odd = 2 * (sums * (levels - 1) - guess * area), guess % 2
    exact = guess + tf.cast(error + odd > area, tf.int64) - tf.cast(error + area < odd, tf.int64)
    return tf.cast(exact, tf.float32)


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
