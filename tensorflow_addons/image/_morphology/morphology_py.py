"""Morphology in TensorFlow ops.

A run of pixels doubles in length with each step, as the better of two shifted copies. The gradient
takes the same steps with each pixel's place beside it, which finds the source of every result.
"""

import functools
import math
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import gradients, tf_private
from tensorflow_addons.image import _bands, _intensity, _ranks
from tensorflow_addons.image._morphology.footprints import Window
from tensorflow_addons.image._select import select

# Tensors of one shape that describe a pixel together, and what picks the better of two pixels.
_Pixels: TypeAlias = list[tf.Tensor]
_Better: TypeAlias = Callable[[_Pixels, _Pixels], _Pixels]

# Whether each stage erodes.
_STAGES = {
    "dilation": [False],
    "erosion": [True],
    "opening": [True, False],
    "closing": [False, True],
}


def check_known(images: tf.Tensor, _operation: str, sides: Sequence[int], _mask: str) -> None:
    """Checks the rank, if it is known."""
    if images.shape.rank is not None:
        _check_rank(images, sides)


def _check_rank(images: tf.Tensor, sides: Sequence[int]) -> None:
    rank = _ranks.rank_of(images)
    shape = tf.shape(images) if tf.is_tensor(rank) else images.shape.as_list()
    checks.require((rank >= 2) & (rank <= 5), "`images` must have rank 2 to 5, got shape", shape)
    if len(sides) > 1:
        message = (
            f"`footprint` has {len(sides)} axes, but needs 2 for images and 3 for volumes, which "
            "are [batch, depth, height, width, channels]. `images` has shape"
        )
        checks.require(rank > 4 if len(sides) == 3 else rank < 5, message, shape)


@checks.guarded
def morphology(images: tf.Tensor, operation: str, sides: Sequence[int], mask: str) -> tf.Tensor:
    """Takes the arguments of the kernel."""
    _check_rank(images, sides)

    def forward(batch: tf.Tensor) -> tf.Tensor:
        if tf.executing_eagerly():  # A tape would hold on to every step.
            batch = tf.stop_gradient(batch)
        for erodes in _STAGES[operation]:
            batch = _extremes(batch, _window(batch, sides, mask, erodes), erodes)
        return batch

    def backward(images: tf.Tensor, upstream: tf.Tensor) -> list[tf.Tensor]:
        return [gradient(images, upstream, operation, sides, mask)]

    apply = functools.partial(_on_batches, forward, sides)
    return (gradients.recomputing(apply, backward) if images.dtype.is_floating else apply)(images)


def gradient(
    images: tf.Tensor, upstream: tf.Tensor, operation: str, sides: Sequence[int], mask: str
) -> tf.Tensor:
    """The gradient for `images`, which is linear in `upstream`."""

    def pull(stages: Sequence[bool], batch: tf.Tensor, slopes: tf.Tensor) -> tf.Tensor:
        batch, erodes = tf.stop_gradient(batch), stages[0]
        window = _window(batch, sides, mask, erodes)
        if len(stages) > 1:
            slopes = pull(stages[1:], _extremes(batch, window, erodes), slopes)
        sources = _sources(batch, window, erodes)
        sums = tf.math.unsorted_segment_sum(
            checks.widen(slopes), sources, tf.size(batch, sources.dtype)
        )
        return tf.cast(tf.reshape(sums, checks.dims(batch)), batch.dtype)

    upstream = tf.ensure_shape(tf.convert_to_tensor(upstream), images.shape)
    return _on_batches(functools.partial(pull, _STAGES[operation]), sides, images, upstream)


def _on_batches(
    function: Callable[..., tf.Tensor], sides: Sequence[int], *tensors: tf.Tensor
) -> tf.Tensor:
    """Calls `function` on tensors of one shape, seen as batches of images or of volumes."""
    first, rank = tensors[0], _ranks.rank_of(tensors[0])
    if first.shape.num_elements() == 0:
        return tf.identity(tensors[-1])
    if not tf.is_tensor(rank):
        if rank == 5:
            return tf.ensure_shape(function(*tensors), first.shape)
        batch = function(*(_ranks.to_batch(x, "images") for x in tensors))
        return tf.ensure_shape(_ranks.from_batch(batch, rank), first.shape)

    def with_rank(wanted: int) -> tf.Tensor:
        # XLA compiles both branches, so each must take any rank.
        ends = [[tf.cast(rank < 4, tf.int32), wanted]]
        shape = tf.pad(tf.shape(first), ends, constant_values=1)
        sizes = [*tf.unstack(shape[: wanted - 1], wanted - 1), tf.reduce_prod(shape[wanted - 1 :])]
        return tf.reshape(function(*(tf.reshape(x, sizes) for x in tensors)), tf.shape(first))

    if len(sides) > 1:
        return with_rank(len(sides) + 2)
    return tf.cond(rank > 4, lambda: with_rank(5), lambda: with_rank(4))


def _window(batch: tf.Tensor, sides: Sequence[int], mask: str, erodes: bool) -> Window:
    sizes = batch.shape.as_list()[1:-1]
    return Window.of([*sides] * len(sizes) if len(sides) == 1 else sides, mask, erodes, sizes)


def _extremes(batch: tf.Tensor, window: Window, erodes: bool) -> tf.Tensor:
    dtype = batch.dtype
    outside: float
    if dtype.is_bool:
        pick, outside = (tf.logical_and if erodes else tf.logical_or), erodes
    else:
        low, high = (-math.inf, math.inf) if dtype.is_floating else (dtype.min, dtype.max)
        pick, outside = (tf.minimum, high) if erodes else (tf.maximum, low)
    (best,) = _best([_pad(batch, window, outside)], window, lambda a, b: [pick(*a, *b)])
    if not dtype.is_floating:
        return best
    # XLA's and TFLite's maxima may drop NaN.
    has_nan = _extremes(tf.not_equal(batch, batch), window, False)
    return select(~has_nan, best, tf.constant(np.nan, dtype))


def _sources(batch: tf.Tensor, window: Window, erodes: bool) -> tf.Tensor:
    """The flat index of each window's first extreme, or -1 if it holds no pixel."""
    shape, count = checks.dims(batch), batch.shape.num_elements()
    is_small = tf_private.in_xla() if count is None else count <= tf.int32.max
    dtype = tf.int32 if is_small else tf.int64
    keys = _intensity.to_keys(-batch if erodes else batch)
    keys = _pad(keys, window, keys.dtype.min)
    places = _pad(tf.reshape(tf.range(tf.size(batch, dtype)), shape), window, -1)

    def better(a: _Pixels, b: _Pixels) -> _Pixels:
        wins = (a[0] > b[0]) | (tf.equal(a[0], b[0]) & (a[1] < b[1]))
        return [tf.maximum(a[0], b[0]), select(wins, a[1], b[1])]

    def of_band(*pixels: tf.Tensor) -> _Pixels:
        return _best(list(pixels), window, better)[1:]

    if tf_private.in_xla():  # It fuses the steps, and cannot loop over every kind of size.
        return of_band(keys, places)[0]
    overlap = sum(window.margins[0])
    step = _bands.thickness(shape[1], shape[2:], shape[0]) + overlap
    spec = _bands.Spec(shape, dtype)
    return _bands.map_bands(of_band, [keys, places], [spec], 1, step, overlap)[0]


def _pad(batch: tf.Tensor, window: Window, value: float) -> tf.Tensor:
    """Under `vectorized_map`, TensorFlow 2.16 would ignore the constant of a `tf.pad`."""
    fill = tf.constant(value, batch.dtype)
    for axis, margins in enumerate(window.margins, start=1):
        if any(margins):
            shape = checks.dims(batch)
            before, after = ([*shape[:axis], n, *shape[axis + 1 :]] for n in margins)
            parts = tf.fill(before, fill), batch, tf.fill(after, fill)
            batch = tf.concat([x for x in parts if checks.known_size(x, axis) != 0], axis)
    return batch


def _best(pixels: _Pixels, window: Window, better: _Better) -> _Pixels:
    """The best pixel of each window that fits in the padded ones."""
    if not window.runs:
        for axis, margins in enumerate(window.margins, start=1):
            pixels = _lengthen(pixels, axis, 1, sum(margins) + 1, better)
        return pixels
    padded = checks.dims(pixels[0])[1:-1]
    sizes = [size - sum(margins) for size, margins in zip(padded, window.margins, strict=True)]
    best: _Pixels = []
    length = 1
    for run in window.runs:
        pixels, length = _lengthen(pixels, len(sizes), length, run.length, better), run.length
        cut = [slice(start, start + size) for start, size in zip(run.start, sizes, strict=True)]
        found = [x[(slice(None), *cut)] for x in _after(best, pixels)]
        best = better(best, found) if best else found
    return best


def _after(earlier: _Pixels, pixels: _Pixels) -> _Pixels:
    """A graph would otherwise cut out every run before it compares the first two."""
    if tf.executing_eagerly() or not earlier:
        return pixels
    with tf.control_dependencies(earlier):
        return [tf.identity(x) for x in pixels]


def _lengthen(pixels: _Pixels, axis: int, length: int, wanted: int, better: _Better) -> _Pixels:
    """From the best of each `length` pixels in succession to the best of `wanted`."""
    while length < wanted:
        shift = min(length, wanted - length)
        size = checks.dims(pixels[0])[axis] - shift
        first, second = ((*[slice(None)] * axis, slice(at, at + size)) for at in (0, shift))
        pixels = better([x[first] for x in pixels], [x[second] for x in pixels])
        length += shift
    return pixels
