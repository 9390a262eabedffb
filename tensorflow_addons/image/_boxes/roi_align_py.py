"""The Python implementation of `roi_align`.

Each box has its own number of samples, and XLA needs fixed sizes. So the samples that lie in an
image are numbered through all boxes, and a loop takes a fixed number of them at a time. Its time
follows the number of samples, and one huge box does not slow the others.
"""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import Size, dims
from tensorflow_addons._runtime.ops import gradients, loops, memory, padded_axes
from tensorflow_addons.image import _output_sides, _shapes, _xla_padding
from tensorflow_addons.image._boxes import box_arguments
from tensorflow_addons.image._geometry import sampling

# Along one side of a bin, as in the kernels.
MOST_SAMPLES = 1 << 24
# One turn of the loop takes about so many numbers from the images for each of four taps.
_CHUNK = 1 << 19


class Options(NamedTuple):
    """The attributes of the op."""

    spatial_scale: float
    sampling_ratio: int
    aligned: bool


class _Axis(NamedTuple):
    """Samples along the height or the width, for each box.

    Sample `i` is at `start + (i + 0.5) * step`. None outside the `samples` from `first` on is in
    the image. If the box is `flipped`, they go from its last bin to its first.
    """

    start: tf.Tensor
    step: tf.Tensor
    flipped: tf.Tensor
    ratio: tf.Tensor
    first: tf.Tensor
    samples: tf.Tensor


class _Taps(NamedTuple):
    """For each sample: its bin, the two pixels around it, and their weights."""

    bins: tf.Tensor
    pixels: list[tf.Tensor]
    weights: list[tf.Tensor]


def _axis(edges: tf.Tensor, pixels: Size, bins: Size, options: Options) -> _Axis:
    dtype = edges.dtype
    start, end = tf.unstack(edges * options.spatial_scale - 0.5 * options.aligned, 2, axis=1)
    length = end - start if options.aligned else tf.maximum(end - start, 1)
    is_used = (tf.abs(end - start) <= dtype.max) & ((length > 0) | (options.sampling_ratio > 0))
    start, length = tf.where(is_used, start, 0), tf.where(is_used, length, 0)
    pixels, bins = tf.cast(pixels, dtype), tf.cast(bins, dtype)
    if options.sampling_ratio > 0:
        ratio = tf.zeros_like(length) + options.sampling_ratio
    else:
        # A compiler may divide by way of a reciprocal, and so put a whole quotient too high.
        ratio = tf.round(length / bins)
        ratio += tf.cast(ratio * bins < length, dtype)
        ratio = tf.minimum(tf.maximum(ratio, 1), MOST_SAMPLES)
    total = bins * ratio
    start, step = start + tf.minimum(length, 0), tf.abs(length) / total

    def index_at(position: tf.Tensor, margin: float) -> tf.Tensor:
        index = tf.floor((position - start) / tf.maximum(step, 1e-30)) + margin
        return tf.cast(tf.minimum(tf.maximum(index, 0), total), tf.int64)

    first, stop = index_at(tf.constant(-1.5, dtype), -1), index_at(pixels + 0.5, 2)
    count = tf.where(is_used, stop - first, tf.zeros([], tf.int64))
    return _Axis(start, step, length < 0, tf.cast(ratio, tf.int64), first, count)


def _taps(axis: _Axis, offsets: tf.Tensor, pixels: Size, bins: Size, is_real: tf.Tensor) -> _Taps:
    dtype, index = axis.start.dtype, axis.first + offsets
    size, last_bin = tf.cast(pixels, dtype), tf.cast(bins, tf.int64) - 1
    position = axis.start + (tf.cast(index, dtype) + 0.5) * axis.step
    is_inside = is_real & (position >= -1) & (position <= size)
    share = tf.cast(is_inside, dtype) / tf.cast(axis.ratio, dtype)
    position = tf.minimum(tf.maximum(tf.where(is_inside, position, 0), 0), size - 1)
    low = tf.floor(position)
    fraction = position - low
    own_bin = tf.minimum(_quotient(index, axis.ratio), last_bin)
    return _Taps(
        tf.where(axis.flipped, last_bin - own_bin, own_bin),
        [tf.cast(pixel, tf.int64) for pixel in (low, tf.minimum(low + 1, size - 1))],
        [(1 - fraction) * share, fraction * share],
    )


def _quotient(a: tf.Tensor, b: tf.Tensor) -> tf.Tensor:
    """`a // b`. TFLite divides no int64, so floats give an estimate, and int32 the rest."""
    estimate = tf.cast(tf.cast(a, tf.float32) / tf.cast(b, tf.float32), tf.int64)
    rest = tf.cast(a - estimate * b, tf.int32) // tf.cast(b, tf.int32)
    return estimate + tf.cast(rest, tf.int64)


@loops.with_v2_control_flow
def _multiply(
    source: tf.Tensor,
    boxes: tf.Tensor,
    indices: tf.Tensor,
    sizes: list[Size],
    options: Options,
    to_images: bool,
) -> tf.Tensor:
    """Takes images to bins or, `to_images`, the transpose of that. Only `count` boxes are real."""
    count, batch, height, width, bins_down, bins_across = sizes
    channels = dims(source)[3]
    rows = _axis(boxes[:, 0::2], height, bins_down, options)
    columns = _axis(boxes[:, 1::2], width, bins_across, options)
    is_box = tf.range(dims(boxes)[0]) < count
    samples = tf.where(is_box, rows.samples * columns.samples, tf.zeros([], tf.int64))
    ends, total = tf.cumsum(samples), tf.reduce_sum(samples)
    # A spare box takes the samples past the end, and lets XLA gather from no boxes.
    per_box = tf.nest.map_structure(
        lambda x: tf.concat([x, tf.ones([1], x.dtype)], 0),
        (rows, columns, ends - samples, tf.cast(indices, tf.int64)),
    )
    shape = [batch, height, width] if to_images else [dims(boxes)[0], bins_down, bins_across]
    shape.append(channels)
    table = sampling.as_table(source)
    chunk = max(_CHUNK // max(checks.known_size(source, 3) or 256, 32), 1)

    def add_chunk(done: tf.Tensor, sums: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        turns = tf.cast(tf.minimum(tf.maximum(ends - done, 0), chunk), tf.int32)
        box = tf.cumsum(tf.math.unsorted_segment_sum(tf.ones_like(turns), turns, chunk + 1)[:chunk])
        down, across, begin, image = tf.nest.map_structure(lambda x: tf.gather(x, box), per_box)
        sample = done + tf.range(chunk, dtype=tf.int64)
        is_real, zero = sample < total, tf.zeros([], tf.int64)
        own, image = tf.where(is_real, sample - begin, zero), tf.where(is_real, image, zero)
        row = _quotient(own, across.samples)
        y = _taps(down, row, height, bins_down, is_real)
        x = _taps(across, own - row * across.samples, width, bins_across, is_real)
        box = tf.where(is_real, tf.cast(box, tf.int64), zero)
        bins = _flat(box, y.bins, x.bins, bins_down, bins_across)
        pixels = [_flat(image, i, j, height, width) for i in y.pixels for j in x.pixels]
        weights = [(u * v)[:, None] for u in y.weights for v in x.weights]
        if to_images:
            values = tf.gather(table, bins)
            places, terms = tf.concat(pixels, 0), tf.concat([_times(w, values) for w in weights], 0)
        else:
            taps = zip(weights, pixels, strict=True)
            places, terms = (
                bins,
                functools.reduce(tf.add, (_times(w, tf.gather(table, at)) for w, at in taps)),
            )
        return done + chunk, tf.ensure_shape(
            tf.tensor_scatter_nd_add(sums, places[:, None], terms), sums.shape
        )

    sums = sampling.as_table(tf.zeros(shape, source.dtype))
    if 0 not in (*table.shape, *sums.shape):
        state = tf.zeros([], tf.int64), sums
        total_if_any = total * tf.cast(channels > 0, tf.int64)
        _, sums = tf.while_loop(
            lambda done, _: done < total_if_any, add_chunk, state, parallel_iterations=1
        )
    result = tf.reshape(sums, shape)
    result.set_shape(_shapes.known_sizes(shape))
    return result


def _flat(item: tf.Tensor, y: tf.Tensor, x: tf.Tensor, height: Size, width: Size) -> tf.Tensor:
    return (item * tf.cast(height, tf.int64) + y) * tf.cast(width, tf.int64) + x


def _times(weights: tf.Tensor, values: tf.Tensor) -> tf.Tensor:
    """A pixel without weight does not count, even if it is NaN."""
    return tf.where(weights > 0, weights * values, tf.zeros([], values.dtype))


def _linear(
    source: tf.Tensor,
    boxes: tf.Tensor,
    indices: tf.Tensor,
    sizes: list[Size],
    options: Options,
    to_images: bool,
) -> tf.Tensor:
    """`_multiply`, whose gradient is its transpose, and so keeps nothing of the loop."""

    def with_sizes(unknown: Sequence[tf.Tensor]) -> list[Size]:
        given = iter(unknown)
        return [next(given) if tf.is_tensor(size) else size for size in sizes]

    def forward(source: tf.Tensor, boxes: tf.Tensor, *rest: tf.Tensor) -> tf.Tensor:
        source, boxes = tf.stop_gradient(source), tf.stop_gradient(boxes)
        return _multiply(source, boxes, rest[0], with_sizes(rest[1:]), options, to_images)

    def backward(source: tf.Tensor, boxes: tf.Tensor, *rest: tf.Tensor) -> list[tf.Tensor]:
        upstream = tf.convert_to_tensor(rest[-1])
        upstream.set_shape([None, None, None, checks.known_size(source, 3)])
        found = _linear(upstream, boxes, rest[0], with_sizes(rest[1:-1]), options, not to_images)
        return [found, tf.zeros_like(boxes)]

    unknown = filter(tf.is_tensor, sizes)
    return gradients.recomputing(forward, backward)(source, boxes, indices, *unknown)


@checks.guarded
def roi_align(
    images: tf.Tensor, boxes: tf.Tensor, indices: tf.Tensor, size: tf.Tensor, options: Options
) -> tf.Tensor:
    images = checks.with_rank(images, 4, "images")
    _, height, width, channels = dims(images)
    boxes, indices = box_arguments.checked_boxes(boxes, indices, dims(images), "images")
    bins = _output_sides.as_sides(size, 2, "output_size", least=1)
    memory.require_fits([dims(boxes)[0], *bins, channels], boxes.dtype, "`output_size`")
    for side in (height, width, channels):
        padded_axes.refuse(side, "the_height_width_and_channels_of_images")
    for side in bins:
        padded_axes.refuse(side, "output_size")
    count, most = dims(boxes)[0], _xla_padding.bound([boxes, indices], 0)
    boxes, indices = (_xla_padding.filled(x, [most]) for x in (tf.stop_gradient(boxes), indices))
    batch = _xla_padding.bound([images], 0)
    source = _xla_padding.filled(checks.widen(images), [batch])
    output = _linear(source, boxes, indices, [count, batch, height, width, *bins], options, False)
    return tf.cast(_xla_padding.trimmed(output, [count]), images.dtype)
