"""The cost volume in TensorFlow ops."""

from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import dims
from tensorflow_addons._runtime.ops import memory
from tensorflow_addons.layers._correlation_cost_geometry import (
    TO_FIRST,
    TO_LAST,
    Settings,
    check_sizes,
)


class _Axis:
    """The pixels along the height or width that any cost reads, some of them padding."""

    def __init__(self, axis: int, pixels: Any, settings: Settings) -> None:
        self._axis, self._pixels, self._settings = axis, pixels, settings
        # As in 0.23, `pad` moves the origin by whole strides.
        self._origin = settings.max_displacement - settings.pad * settings.stride_1
        self._span = (settings.outputs(pixels) - 1) * settings.stride_1 + 1
        self._length = self._span + settings.kernel_size - 1
        self._step = settings.stride_1 if settings.kernel_size == 1 else 1
        self._positions = self._origin + tf.range(0, self._length, self._step)

    def _take(self, x: tf.Tensor, positions: tf.Tensor) -> tf.Tensor:
        nearest = tf.maximum(tf.minimum(positions, self._pixels - 1), 0)
        return tf.gather(x, nearest, axis=self._axis)

    def _slice(self, x: tf.Tensor, start: int, length: Any, step: int) -> tf.Tensor:
        return x[(slice(None),) * self._axis + (slice(start, start + length, step),)]

    def unshifted(self, x: tf.Tensor) -> tf.Tensor:
        return self._take(x, self._positions)

    def shifted(self, x: tf.Tensor) -> tf.Tensor:
        """What all shifts read; `shifts` cuts it up."""
        reach = self._settings.shifts[-1]
        return self._take(x, self._origin + tf.range(-reach, self._length + reach))

    def shifts(self, x: tf.Tensor) -> list[tf.Tensor]:
        shifts = self._settings.shifts
        return [self._slice(x, shift - shifts[0], self._length, self._step) for shift in shifts]

    def unpadded(self) -> tf.Tensor:
        """`[positions, shifts]`: whether both pixels of a pair exist."""
        first = self._positions[:, None]
        second = first + list(self._settings.shifts)
        return (tf.minimum(first, second) >= 0) & (tf.maximum(first, second) < self._pixels)

    def patch_means(self, x: tf.Tensor) -> tf.Tensor:
        size, stride = self._settings.kernel_size, self._settings.stride_1
        if size == 1:
            return x
        return tf.add_n([self._slice(x, i, self._span, stride) for i in range(size)]) / size


def correlation_cost(a: tf.Tensor, b: tf.Tensor, settings: Settings) -> tf.Tensor:
    dtype, first = a.dtype, settings.data_format == "NCHW"
    a, b = (checks.widen(checks.with_rank(x, 4, "inputs")) for x in (a, b))
    if first:
        a, b = tf.transpose(a, TO_LAST), tf.transpose(b, TO_LAST)
    for own, other in zip(dims(a), dims(b), strict=True):
        checks.require(own == other, "`inputs` must have the same shape, got sizes", own, other)
    batch, height, width, channels = dims(a)
    check_sizes(settings, height, width, channels)
    side, border = len(settings.shifts), 2 * settings.pad
    memory.require_fits([batch, height + border, width + border, channels], a.dtype, "`pad`")

    rows, columns = _Axis(1, height, settings), _Axis(2, width, settings)
    a, b = columns.unshifted(rows.unshifted(a)), columns.shifted(rows.shifted(b))
    products = [
        tf.reduce_mean(a * partner, axis=3)
        for band in rows.shifts(b)
        for partner in columns.shifts(band)
    ]
    unpadded = tf.repeat(rows.unpadded(), side, 1)[:, None] & tf.tile(columns.unpadded(), [1, side])
    costs = tf.where(unpadded, tf.stack(products, axis=3), 0)
    costs = tf.cast(columns.patch_means(rows.patch_means(costs)), dtype)
    return tf.transpose(costs, TO_FIRST) if first else costs
