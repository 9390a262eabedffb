"""The median filter in TensorFlow ops.

It finds which tap of each window holds a middle value, and then gathers those pixels. The kernel's
gradient is that of the same gather.
"""

import functools
from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons.image import _intensity, _window

_LARGEST_NETWORK = 49


_KEYS_SORTED_AT_ONCE = 1 << 20


def median_filter(
    images: tf.Tensor,
    constant: tf.Tensor,
    filter_shape: tuple[int, int],
    padding: str,
    taps: Sequence[tf.Tensor] | None = None,
) -> tf.Tensor:
    height, width = filter_shape
    padded = _window.pad(checks.widen(images), filter_shape, padding, checks.widen(constant))
    shape, outer = tf.shape(images), tf.shape(padded, tf.int64)
    # Flat indices into `padded`: of each window's first tap, and of each tap from there.
    corners = tf.reshape(tf.range(tf.reduce_prod(outer)), outer)[:, : shape[1], : shape[2]]
    rows, columns = np.divmod(np.arange(height * width, dtype=np.int64), width)
    offsets = (outer[2] * rows + columns) * outer[3]
    ranks = sorted({(height * width - 1) // 2, height * width // 2})
    if taps is None and height * width <= _LARGEST_NETWORK:
        taps = _taps_by_network(_intensity.to_keys(padded), shape, filter_shape, ranks)
    elif taps is None:
        taps = _taps_by_sorting(_intensity.to_keys(padded), corners, offsets, ranks)
    # Along axis 0 the gradient would be sparse.
    flat = tf.reshape(padded, [1, -1])
    middles = [
        tf.gather(flat, corners + tf.gather(offsets, tap), axis=1)[0] for tap in taps[: len(ranks)]
    ]
    medians = middles[0] if len(middles) == 1 else _midpoint(*middles)
    return tf.ensure_shape(tf.cast(medians, images.dtype), images.shape)


def _midpoint(a: tf.Tensor, b: tf.Tensor) -> tf.Tensor:
    """Cannot overflow. Integers round to even."""
    if a.dtype.is_floating:
        return a / 2 + b / 2
    a, b = tf.cast(a, tf.int64), tf.cast(b, tf.int64)
    halves, remainders = a // 2 + b // 2, a % 2 + b % 2
    return halves + (remainders + halves % 2) // 2


def _taps_by_network(
    keys: tf.Tensor, shape: tf.Tensor, filter_shape: tuple[int, int], ranks: list[int]
) -> list[tf.Tensor]:
    rows = [_window.shifted(keys, 1, i, shape[1]) for i in range(filter_shape[0])]
    window = [_window.shifted(row, 2, j, shape[2]) for row in rows for j in range(filter_shape[1])]
    wires = list(window)
    steps, outputs = _selection_network(len(window), tuple(ranks))
    for low, high, needs_low, needs_high in steps:
        a, b = wires[low], wires[high]
        wires[low] = tf.minimum(a, b) if needs_low else None
        wires[high] = tf.maximum(a, b) if needs_high else None
    taps = []
    for output in outputs:
        first = tf.fill(shape, len(window) - 1)
        for tap in reversed(range(len(window) - 1)):
            first = tf.where(tf.equal(window[tap], wires[output]), tap, first)
        taps.append(first)
    return taps


@functools.cache
@tf.autograph.experimental.do_not_convert
def _selection_network(
    size: int, ranks: tuple[int, ...]
) -> tuple[list[tuple[int, int, bool, bool]], list[int]]:
    """The steps of Batcher's odd-even merge sort that `ranks` depend on, and their wires."""
    pairs = []

    def merge(a: list[int], b: list[int]) -> list[int]:
        if not a or not b:
            return a + b
        if len(a) == len(b) == 1:
            pairs.append((a[0], b[0]))
            return a + b
        even, odd = merge(a[::2], b[::2]), merge(a[1::2], b[1::2])
        woven = list(zip(odd, even[1:], strict=False))
        pairs.extend(woven)
        rest = odd[len(woven) :] + even[len(woven) + 1 :]
        return [even[0], *(wire for pair in woven for wire in pair), *rest]

    def sort(wires: list[int]) -> list[int]:
        half = len(wires) // 2
        return merge(sort(wires[:half]), sort(wires[half:])) if half else wires

    order = sort(list(range(size)))
    outputs = [order[rank] for rank in ranks]
    steps, needed = [], set(outputs)
    for low, high in reversed(pairs):
        if low in needed or high in needed:
            steps.append((low, high, low in needed, high in needed))
            needed |= {low, high}
    return steps[::-1], outputs


def _taps_by_sorting(
    keys: tf.Tensor, corners: tf.Tensor, offsets: tf.Tensor, ranks: list[int]
) -> list[tf.Tensor]:
    area = ranks[0] + ranks[-1] + 1
    keys = tf.reshape(keys, [-1])

    def in_chunk(chunk: tf.Tensor) -> list[tf.Tensor]:
        windows = tf.gather(keys, chunk[:, None] + offsets)
        falling = tf.math.top_k(windows, area - ranks[0]).values
        matches = [tf.equal(windows, falling[:, area - 1 - rank, None]) for rank in ranks]
        return [tf.reduce_min(tf.where(match, tf.range(area), area), 1) for match in matches]

    # A chunk at a time, since all windows together are `area` times the size of the images.
    total = tf.size(corners, tf.int64)
    count = tf.maximum(-(-total // max(1, _KEYS_SORTED_AT_ONCE // area)), 1)
    length = -(-total // count)
    chunks = tf.pad(tf.reshape(corners, [-1]), [[0, count * length - total]])
    taps = tf.map_fn(
        in_chunk,
        tf.reshape(chunks, [count, length]),
        fn_output_signature=[tf.int32] * len(ranks),
        parallel_iterations=1,
    )
    return [tf.reshape(tf.reshape(tap, [-1])[:total], tf.shape(corners)) for tap in taps]
