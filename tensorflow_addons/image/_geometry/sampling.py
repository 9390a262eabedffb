"""The one way to sample in TensorFlow ops. An op gives only its rule from a coordinate to taps."""

import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import NamedTuple

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import tf_private
from tensorflow_addons.image import _bands, _intensity
from tensorflow_addons.image._select import select
from tensorflow_addons.image._shapes import cut_to

_MANY_POINTS = 1 << 20
# Few, since the gradient of each band is as large as the images.
_BANDS = 12


class Tap(NamedTuple):
    """One of the pixels along an axis that each point reads."""

    # int64, since a GPU leaves int32 arithmetic to the host.
    pixel: tf.Tensor
    # None copies the pixel.
    weight: tf.Tensor | None = None
    # Where this is false the tap reads the fill.
    exists: tf.Tensor | None = None


class Axis(NamedTuple):
    """The taps along one axis. A point that does not reach the image gets exactly the fill."""

    taps: Sequence[Tap]
    reaches: tf.Tensor | None = None


def sample(
    images: tf.Tensor,
    coordinates: Sequence[tf.Tensor],
    rule: Callable[[tf.Tensor, checks.Size], Axis],
    fill: tf.Tensor | None,
    exact: bool = False,
) -> tf.Tensor:
    """Reads `images` at the given points, a band at a time if they are very many.

    Args:
        images: Of shape `[batch, *sides, channels]`.
        coordinates: One for each side, of shape `[batch, ...]` or `[1, ...]` and known rank.
        rule: Gives the taps of coordinates along a side of the given size.
        fill: The colour of what lies beyond an image, if the rule reads it.
        exact: Says that the rule only copies pixels.

    Returns:
        A tensor of shape `[batch, ..., channels]` and the dtype of `images`.
    """
    sizes = checks.dims(images)[:-1]
    coordinates = [cut_to(x, 0, sizes[0]) for x in coordinates]
    # Half precision is widened even for a copy, since the gradient sums.
    dtype = _intensity.exact_dtype(images.dtype) if exact else _intensity.float_dtype(images.dtype)
    table = as_table(tf.cast(images, dtype), fill)

    def read(*tensors: tf.Tensor) -> tf.Tensor:
        *band, table = tensors
        return blend(table, sizes, list(map(rule, band, sizes[1:])), has_fill=fill is not None)

    def read_narrowed(*band: tf.Tensor) -> list[tf.Tensor]:
        values = read(*band, table)
        return [values if exact else _intensity.round_into(values, images.dtype)]

    step = _rows_in_a_band(coordinates[0])
    points = checks.dims(coordinates[0])[1:]
    spec = _bands.Spec([sizes[0], *points, checks.dims(images)[-1]], dtype)
    if step is None and images.dtype.is_floating:
        values = read(*coordinates, table)
    elif step is None:
        (values,) = read_narrowed(*coordinates)
    elif images.dtype.is_floating:
        values = _bands.map_differentiably(read, coordinates, [table], spec, step)
    else:
        (values,) = _bands.map_bands(read_narrowed, coordinates, [spec], 1, step)
    return tf.cast(values, images.dtype)


def blend(
    table: tf.Tensor, sizes: Sequence[checks.Size], axes: Sequence[Axis], has_fill: bool
) -> tf.Tensor:
    """Sums the rows of `table` at every combination of taps, weighted.

    `sizes` are the batch and the sides of what `as_table` took, and there is an axis for each side.
    The first axis's pixels have the rank of the points.
    """
    reaches = functools.reduce(_both, [axis.reaches for axis in axes])
    levels: list[Sequence[Tap]] = []
    stride = tf.constant(1, tf.int64)
    for axis, size in zip(axes[::-1], sizes[:0:-1], strict=True):
        taps = axis.taps if reaches is None else _one_tap_unless(reaches, axis.taps)
        levels.append([t._replace(pixel=t.pixel * stride) for t in taps] if levels else taps)
        stride *= as_number(size, tf.int64)
    first = tf.cast(tf.range(sizes[0]), tf.int64) * stride + (2 if has_fill else 0)
    first = tf.reshape(first, [-1] + [1] * (axes[0].taps[0].pixel.shape.rank - 1))

    def total(level: int, outer: Tap) -> tf.Tensor:
        if level < 0:
            return _read(table, outer)
        terms = (total(level - 1, _combined(outer, tap)) for tap in levels[level])
        return functools.reduce(operator.add, terms)

    return total(len(levels) - 1, Tap(first, exists=reaches))


def as_table(images: tf.Tensor, fill: tf.Tensor | None = None) -> tf.Tensor:
    """One row for each pixel. With a `fill`, two rows come first: the fill, then zeros."""
    *sizes, channels = checks.dims(images)
    if fill is not None:
        # The outer reshape makes the gradient dense.
        zeros = tf.zeros([1, channels], images.dtype)
        return as_table(tf.concat([tf.cast(fill, zeros.dtype) + zeros, zeros, as_table(images)], 0))
    if not tf.is_tensor(channels) and channels > 0:
        return tf.reshape(images, [-1, channels])
    # Under XLA, a size that depends on the data must be int32.
    dtype = tf.int32 if tf_private.in_xla() else tf.int64
    count = functools.reduce(tf.multiply, [tf.cast(size, dtype) for size in sizes])
    return tf.reshape(images, [count, tf.cast(channels, dtype)])


def pixel_grid(height: checks.Size, width: checks.Size, dtype: tf.DType) -> list[tf.Tensor]:
    """The rows `[1, height, 1]` and the columns `[1, 1, width]` of an image's pixels."""
    return [
        tf.reshape(tf.cast(tf.range(height), dtype), [1, height, 1]),
        tf.reshape(tf.cast(tf.range(width), dtype), [1, 1, width]),
    ]


def as_number(size: checks.Size, dtype: tf.DType) -> tf.Tensor:
    """A size as a scalar of any dtype."""
    return tf.cast(size, dtype) if tf.is_tensor(size) else tf.constant(size, dtype)


def _rows_in_a_band(x: tf.Tensor) -> int | None:
    """None unless each image is known to be read at very many points."""
    sizes = x.shape.as_list()[1:]
    if not sizes or None in sizes or math.prod(sizes) < _MANY_POINTS:
        return None
    return -(-sizes[0] // _BANDS)


def _one_tap_unless(reaches: tf.Tensor, taps: Sequence[Tap]) -> Sequence[Tap]:
    """Gives the first tap all the weight, since a sum of shares of the fill would be rounded."""
    return [
        tap._replace(weight=select(reaches, tap.weight, tf.constant(int(i == 0), tap.weight.dtype)))
        if tap.weight is not None
        else tap
        for i, tap in enumerate(taps)
    ]


def _both(a: tf.Tensor | None, b: tf.Tensor | None) -> tf.Tensor | None:
    return b if a is None else a if b is None else a & b


def _combined(outer: Tap, inner: Tap) -> Tap:
    a, b = outer.weight, inner.weight
    weight = b if a is None else a if b is None else a * b
    return Tap(outer.pixel + inner.pixel, weight, _both(outer.exists, inner.exists))


def _read(table: tf.Tensor, tap: Tap) -> tf.Tensor:
    row, weight = tap.pixel, None if tap.weight is None else tf.cast(tap.weight, table.dtype)
    if tap.exists is not None:
        # A fill of NaN must not reach a point that lies exactly on a pixel.
        beyond = tf.cast(False if weight is None else tf.equal(weight, 0), tf.int64)
        row = select(tap.exists, row, beyond)
    pixels = tf.gather(table, row)
    return pixels if weight is None else pixels * tf.expand_dims(weight, -1)
