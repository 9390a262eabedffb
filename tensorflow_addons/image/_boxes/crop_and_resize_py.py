"""The Python implementation of `crop_and_resize`."""

from typing import NamedTuple

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import dims
from tensorflow_addons._runtime.ops import memory
from tensorflow_addons.image import _intensity, _output_sides
from tensorflow_addons.image._boxes import box_arguments
from tensorflow_addons.image._geometry import sampling


class _Taps(NamedTuple):
    """For each box and sample along one axis: the pixels around it, and where it is between."""

    low: tf.Tensor
    high: tf.Tensor
    fraction: tf.Tensor
    inside: tf.Tensor


def _positions(
    start: tf.Tensor, end: tf.Tensor, last: checks.Size, samples: checks.Size
) -> tf.Tensor:
    """Rounds as TensorFlow's kernel does, since the last bit decides which pixel is nearest."""
    last, gaps = tf.cast(last, start.dtype), tf.cast(samples - 1, start.dtype)
    is_number = tf.equal(start, start)

    def opaque(value: tf.Tensor) -> tf.Tensor:
        # Keeps compilers from dividing by a reciprocal, regrouping, or fusing a product and a sum.
        return tf.where(is_number, value, start)

    step = opaque((end - start) * last) / opaque(tf.maximum(gaps, 1))
    first = tf.where(gaps > 0, start, (start + end) / 2)
    offsets = tf.cast(tf.range(samples), start.dtype) * tf.where(gaps > 0, step, 0)
    positions = opaque(opaque(first) * last) + tf.where(tf.equal(offsets, offsets), offsets, step)
    # Rounding must not carry a sample past the end of its box, and so perhaps out of the image.
    final = end * last
    is_past = (gaps > 0) & (
        ((step < 0) & (positions < final)) | ((step >= 0) & (positions > final))
    )
    return tf.where(is_past, final, positions)


def _taps(
    start: tf.Tensor, end: tf.Tensor, pixels: checks.Size, samples: checks.Size, method: str
) -> _Taps:
    last = tf.cast(pixels, tf.int64) - 1
    position = _positions(start, end, last, samples)
    inside = (position >= 0) & (position <= tf.cast(last, position.dtype))
    position = tf.where(inside, position, 0)
    whole = tf.stop_gradient(tf.floor(position))
    low, fraction = tf.minimum(tf.cast(whole, tf.int64), last), position - whole
    rounds_up = fraction >= 0.5 if method == "nearest" else fraction > 0
    return _Taps(low, tf.minimum(low + tf.cast(rounds_up, tf.int64), last), fraction, inside)


def _lerp(start: tf.Tensor, end: tf.Tensor, fraction: tf.Tensor) -> tf.Tensor:
    return start + (end - start) * fraction


@checks.guarded
def crop_and_resize(
    image: tf.Tensor,
    boxes: tf.Tensor,
    box_indices: tf.Tensor,
    crop_size: tf.Tensor,
    fill: tf.Tensor,
    method: str,
) -> tf.Tensor:
    image = checks.with_rank(image, 4, "image")
    boxes, box_indices = box_arguments.checked_boxes(boxes, box_indices, dims(image), "image")
    fill = checks.with_rank(tf.stop_gradient(fill), 0, "extrapolation_value")
    count, (_, height, width, channels) = dims(boxes)[0], dims(image)
    crop_height, crop_width = _output_sides.as_sides(crop_size, 2, "crop_size", least=1)
    memory.require_fits([count, crop_height, crop_width, channels], boxes.dtype, "`crop_size`")

    y1, x1, y2, x2 = tf.split(boxes, 4, axis=1)
    rows = _taps(y1, y2, height, crop_height, method)
    columns = _taps(x1, x2, width, crop_width, method)
    height, width = tf.cast(height, tf.int64), tf.cast(width, tf.int64)
    top = tf.cast(box_indices, tf.int64)[:, None] * height
    pixels = sampling.as_table(_intensity.to_float(image))

    def at(row: tf.Tensor, column: tf.Tensor) -> tf.Tensor:
        places = ((top + row) * width)[:, :, None] + column[:, None, :]
        return tf.cast(tf.gather(pixels, places), boxes.dtype)

    down, right = rows.fraction[:, :, None, None], columns.fraction[:, None, :, None]
    if method == "nearest":
        # The boxes get a gradient of zero, not None.
        crops = at(rows.high, columns.high) + tf.where(down < 0, down, 0)
    else:
        above, below = (
            _lerp(at(row, columns.low), at(row, columns.high), right) for row in rows[:2]
        )
        crops = _lerp(above, below, down)
    inside = rows.inside[:, :, None, None] & columns.inside[:, None, :, None]
    return tf.where(inside, crops, fill)
