"""Two ways to hold all the windows of a tile, and to find the value of a given rank in each."""

import functools
from typing import Protocol, TypeVar

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons.image._filters import filter_window

LARGEST_NETWORK = 49


_Taps = TypeVar("_Taps")


class Windows(Protocol[_Taps]):
    """Either way, with its own form of the taps."""

    def of(self, tile: tf.Tensor) -> _Taps: ...
    def select(self, taps: _Taps, ranks: tuple[int, ...]) -> list[tf.Tensor]: ...
    def total(self, taps: _Taps) -> tf.Tensor: ...
    def first(self, windows: list[_Taps], wanted: list[tf.Tensor]) -> tf.Tensor: ...


class Slices:
    """Holds small windows as one tensor for each tap, and selects by a network."""

    def __init__(self, window: tuple[int, int]) -> None:
        self._window = window

    def of(self, tile: tf.Tensor) -> list[tf.Tensor]:
        return [
            tap
            for row in filter_window.slices(tile, 1, self._window[0])
            for tap in filter_window.slices(row, 2, self._window[1])
        ]

    def select(self, taps: list[tf.Tensor], ranks: tuple[int, ...]) -> list[tf.Tensor]:
        wires = dict(enumerate(taps))
        steps, outputs = _selection_network(len(taps), ranks)
        for low, high, needs_low, needs_high in steps:
            a, b = wires.pop(low), wires.pop(high)
            if needs_low:
                wires[low] = tf.minimum(a, b)
            if needs_high:
                wires[high] = tf.maximum(a, b)
        return [wires[output] for output in outputs]

    def total(self, taps: list[tf.Tensor]) -> tf.Tensor:
        return tf.add_n(taps)

    def first(self, windows: list, wanted: list[tf.Tensor]) -> tf.Tensor:
        """The first tap at which both kinds of window have the wanted value."""
        found, searching = tf.zeros_like(wanted[1]), tf.ones_like(wanted[1])
        for a, b in list(zip(*windows, strict=True))[:-1]:
            differs = tf.not_equal(a, wanted[0]) | tf.not_equal(b, wanted[1])
            searching *= tf.cast(differs, tf.float32)
            found += searching
        return found


class Stack:
    """Holds large windows along a further axis, and selects by sorting."""

    def __init__(self, window: tuple[int, int]) -> None:
        self._window = window
        self._area = window[0] * window[1]

    def of(self, tile: tf.Tensor) -> tf.Tensor:
        batch, height, width, channels = checks.dims(tile)
        rows, columns = (
            tf.cast(tf.range(filter_window.count(size, taps)), tf.int64)[:, None] + np.arange(taps)
            for size, taps in zip((height, width), self._window, strict=True)
        )
        planes = tf.reshape(tf.transpose(tile, [0, 3, 1, 2]), [batch, channels, height * width])
        places = (rows * tf.cast(width, tf.int64))[:, None, :, None] + columns[None, :, None, :]
        places = tf.reshape(places, [*checks.dims(places)[:2], self._area])
        return tf.transpose(tf.gather(planes, places, axis=2), [0, 2, 3, 1, 4])

    def select(self, taps: tf.Tensor, ranks: tuple[int, ...]) -> list[tf.Tensor]:
        falling = tf.math.top_k(taps, self._area - ranks[0]).values
        return [falling[..., self._area - 1 - rank] for rank in ranks]

    def total(self, taps: tf.Tensor) -> tf.Tensor:
        return tf.reduce_sum(taps, -1)

    def first(self, windows: list, wanted: list[tf.Tensor]) -> tf.Tensor:
        """The first tap at which both kinds of window have the wanted value."""
        a, b = (tf.equal(x, y[..., None]) for x, y in zip(windows, wanted, strict=True))
        order = tf.range(self._area, dtype=tf.float32)
        return tf.reduce_min(tf.where(a & b, order, order[-1]), -1)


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
