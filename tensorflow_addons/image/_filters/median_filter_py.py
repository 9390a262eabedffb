"""The median filter in TensorFlow ops.

It works on one tile at a time. For floats it finds which tap of each window holds a middle value,
and then gathers those pixels. The kernel's gradient is that of the same gather.
"""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import padded_axes, tf_private
from tensorflow_addons.image import _bands, _intensity
from tensorflow_addons.image._filters import filter_window
from tensorflow_addons.image._filters.order_statistics import (
    LARGEST_NETWORK,
    Slices,
    Stack,
    Windows,
)
from tensorflow_addons.image._ranks import from_batch, rank_of, to_batch
from tensorflow_addons.image._select import replace_nans


@checks.guarded
def median_filter(
    given: tf.Tensor,
    constant: tf.Tensor,
    filter_shape: Sequence[int],
    padding: str,
    taps: Sequence[tf.Tensor] | None = None,
) -> tf.Tensor:
    """`taps` are those of the kernel, which spare the search."""
    filter_window.check_known(given, constant)
    images, window = to_batch(given, "image"), (filter_shape[0], filter_shape[1])
    if images.shape.num_elements() == 0:
        return tf.identity(given)
    dtype = _intensity.exact_dtype(images.dtype)
    padded = filter_window.pad(tf.cast(images, dtype), window, padding, tf.cast(constant, dtype))
    if not images.dtype.is_floating:
        (medians,) = _search(padded, images, window, False)
    else:
        taps = _search(padded, images, window, True) if taps is None else taps
        count = len(_ranks(window))
        medians = _midpoint([_read(padded, images, window, tap) for tap in taps[:count]])
    return from_batch(tf.ensure_shape(tf.cast(medians, images.dtype), images.shape), rank_of(given))


def _search(
    padded: tf.Tensor, images: tf.Tensor, window: tuple[int, int], of_floats: bool
) -> list[tf.Tensor]:
    """`_in_tiles`, on padded sizes: XLA cannot loop over others, and is slow to compile them."""
    unknown = [axis for axis, size in enumerate(padded.shape.as_list()) if size is None]
    if not (unknown and tf_private.in_xla()):
        return _in_tiles(padded, window, of_floats)
    whole, wanted = (
        padded_axes.with_padding(padded, unknown),
        tuple(map(slice, checks.dims(images))),
    )
    return [result[wanted] for result in _in_tiles(whole, window, of_floats)]


def _ranks(window: tuple[int, int]) -> tuple[int, ...]:
    area = window[0] * window[1]
    return tuple(sorted({(area - 1) // 2, area // 2}))


def _midpoint(middles: Sequence[tf.Tensor]) -> tf.Tensor:
    """Of one value or two. It cannot overflow, and integers round to even."""
    if len(middles) == 1:
        return middles[0]
    a, b = middles
    if a.dtype.is_floating:
        return a / 2 + b / 2
    halves, remainders = a // 2 + b // 2, a % 2 + b % 2
    return halves + (remainders + halves % 2) // 2


def _read(
    padded: tf.Tensor, images: tf.Tensor, window: tuple[int, int], taps: tf.Tensor
) -> tf.Tensor:
    """The pixel at one tap of each window."""
    _, rows, columns, channels = (tf.cast(size, tf.int64) for size in checks.dims(padded))

    def steps(count: checks.Size, stride: tf.Tensor | int) -> tf.Tensor:
        return tf.cast(tf.range(count), tf.int64) * stride

    row = columns * channels
    offsets = steps(window[0], row)[:, None] + steps(window[1], channels)
    batch, height, width, depth = shape = checks.dims(images)
    places = tf.gather(tf.reshape(offsets, [-1]), tf.cast(taps, tf.int32))
    places = tf.reshape(places, [batch, height, width * depth]) + steps(width * depth, 1)
    places += steps(batch, rows * row)[:, None, None] + steps(height, row)[:, None]
    return tf.reshape(tf.gather(tf.reshape(padded, [-1]), places), shape)


@_bands.graph_when_large
def _in_tiles(padded: tf.Tensor, window: tuple[int, int], of_floats: bool) -> list[tf.Tensor]:
    """The taps of the middle values of floats, or else the medians themselves."""
    batch, height, width, channels = checks.dims(padded)
    height, width = filter_window.count(height, window[0]), filter_window.count(width, window[1])
    area = window[0] * window[1]
    dtypes = [tf.float32] * len(_ranks(window)) if of_floats else [padded.dtype]
    rows = _bands.thickness(height, [width, channels, area], batch)
    # One row of windows may be too much already.
    columns = _bands.thickness(width, [rows, channels, area], 1 if tf.is_tensor(batch) else batch)

    windows: Windows = (Stack if area > LARGEST_NETWORK else Slices)(window)

    def specs(height: checks.Size) -> list[_bands.Spec]:
        return [_bands.Spec([batch, height, width, channels], dtype) for dtype in dtypes]

    def on_tile(tile: tf.Tensor) -> list[tf.Tensor]:
        if of_floats:
            return _middle_taps(tile, windows, _ranks(window))
        median = _midpoint(windows.select(windows.of(tile), _ranks(window)))
        return [tf.round(median) if median.dtype.is_floating and area % 2 == 0 else median]

    def on_band(band: tf.Tensor) -> list[tf.Tensor]:
        results = specs(filter_window.count(checks.dims(band)[1], window[0]))
        return _bands.map_bands(on_tile, [band], results, 2, columns, window[1] - 1)

    return _bands.map_bands(on_band, [padded], specs(height), 1, rows, window[0] - 1)


def _middle_taps(tile: tf.Tensor, windows: Windows, ranks: tuple[int, ...]) -> list[tf.Tensor]:
    """NaN is ordered as infinity, and told from it by how many of them the window holds."""
    keys = windows.of(replace_nans(tile, np.inf))
    numbers = windows.of(tf.cast(tf.equal(tile, tile), tf.float32))
    count = windows.total(numbers)
    return [
        windows.first([keys, numbers], [middle, tf.cast(count > rank, tf.float32)])
        for rank, middle in zip(ranks, windows.select(keys, ranks), strict=True)
    ]
