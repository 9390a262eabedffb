"""Sampling an image at points, in TensorFlow ops: what the kernels of `_resampler_op` compute."""

import dataclasses
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons.image import _intensity


def pixel_grid(height: checks.Size, width: checks.Size, dtype: tf.DType) -> list[tf.Tensor]:
    """The rows `[1, height, 1]` and the columns `[1, 1, width]` of an image's pixels."""
    return [
        tf.reshape(tf.cast(tf.range(height), dtype), [1, height, 1]),
        tf.reshape(tf.cast(tf.range(width), dtype), [1, 1, width]),
    ]


def sample(
    images: tf.Tensor,
    x: tf.Tensor,
    y: tf.Tensor,
    border: str,
    nearest: bool = False,
    fill: tf.Tensor | None = None,
) -> tf.Tensor:
    """Reads `images` at the given points.

    Args:
        images: Of shape `[batch, height, width, channels]`.
        x: Columns, of shape `[batch, ...]` or `[1, ...]` and known rank.
        y: Rows, of the same shape.
        border: A `fill_mode` of `transform`.
        nearest: Whether to take the nearest pixel, rather than blend four.
        fill: The colour beyond a constant border, and of points that are not finite. Without it,
            an infinite point takes the edge and NaN gives NaN.

    Returns:
        A tensor of shape `[batch, ..., channels]` and the dtype of `images`.
    """
    batch, height, width, channels = checks.dims(images)
    small = images.shape[:3].is_fully_defined() and batch * height * width < 2**31 - 2
    index_dtype = tf.int32 if small else tf.int64
    batch, height, width, channels = [
        item if not tf.is_tensor(item) else tf.cast(item, index_dtype)
        for item in (batch, height, width, channels)
    ]
    count = batch * height * width
    # Half precision is widened even for a copy, since the gradient sums.
    exact = nearest and images.dtype.is_integer
    dtype = images.dtype if exact else _intensity.float_dtype(images.dtype)
    table = tf.reshape(tf.cast(images, dtype), _shape([count, channels], index_dtype))
    first = tf.range(batch, dtype=index_dtype) * height * width
    first = tf.reshape(first, [-1] + [1] * (x.shape.rank - 1))

    inside = None
    if fill is not None:
        inside = _reaches(x, width, border, nearest) & _reaches(y, height, border, nearest)
        x, y = [tf.where(inside, item, tf.zeros([], item.dtype)) for item in (x, y)]
        # Two more rows: the fill, then zeros. The reshape makes the gradient dense.
        colour = tf.cast(fill, dtype) + tf.zeros(_shape([1, channels], index_dtype), dtype)
        table = tf.concat([table, colour, tf.zeros_like(colour)], 0)
        table = tf.reshape(table, _shape([count + 2, channels], index_dtype))

    terms = []
    columns = _taps(x, width, border, nearest, index_dtype)
    for row in _taps(y, height, border, nearest, index_dtype):
        start = first + row.index * width
        for column in columns:
            index = start + column.index
            weight = None if nearest else tf.cast(row.weight * column.weight, dtype)
            if inside is not None:
                beyond = tf.cast(count, index_dtype)
                if weight is not None:
                    # A fill of NaN must not reach a point that lies exactly on the image's edge.
                    beyond += tf.cast(tf.equal(weight, 0), index_dtype)
                index = tf.where(inside & row.exists & column.exists, index, beyond)
            pixels = tf.gather(table, index)
            terms.append(pixels if weight is None else pixels * tf.expand_dims(weight, -1))
    return _intensity.narrow(tf.add_n(terms), images.dtype)


def _shape(sizes: list[checks.Size], dtype: tf.DType) -> tf.Tensor:
    return tf.convert_to_tensor(sizes, dtype)


def _number(size: checks.Size, dtype: tf.DType) -> tf.Tensor:
    return tf.cast(size, dtype) if tf.is_tensor(size) else tf.constant(size, dtype)


def _reaches(x: tf.Tensor, size: checks.Size, border: str, nearest: bool) -> tf.Tensor:
    if border != "constant":
        return tf.abs(x) <= x.dtype.max
    reach = 0.5 if nearest else 1.0
    return (x > -reach) & (x < _number(size, x.dtype) - 1 + reach)


def _fold(x: tf.Tensor, size: tf.Tensor, border: str, nearest: bool) -> tf.Tensor:
    """Moves a coordinate to the place in `[0, size - 1]` that has the same value."""
    if border == "reflect":
        x -= 2 * size * tf.floor((x + 0.5) / (2 * size))
        x = tf.where(x > size - 0.5, 2 * size - 1 - x, x)
    elif border == "wrap":
        x = tf.floor(x + 0.5) if nearest else x
        # As in 0.23, a point between two copies of the image takes the farther copy's edge.
        pixel = tf.where(x < 0, tf.floor(x), tf.math.ceil(x))
        x -= size * tf.floor((pixel + 0.5) / size)
    # Unlike a minimum and a maximum, this keeps NaN on every device.
    return tf.where(x < 0, tf.zeros([], x.dtype), tf.where(x > size - 1, size - 1, x))


@dataclasses.dataclass
class _Tap:
    """One of the pixels along an axis that each point reads."""

    index: tf.Tensor
    weight: Any = None
    exists: Any = True


def _taps(
    x: tf.Tensor, size: checks.Size, border: str, nearest: bool, dtype: tf.DType
) -> list[_Tap]:
    length, last = _number(size, x.dtype), _number(size, dtype) - 1
    if border != "constant":
        x = _fold(x, length, border, nearest)
    fixed = tf.stop_gradient(x)
    if nearest:
        return [_Tap(tf.minimum(tf.cast(tf.floor(fixed + 0.5), dtype), last))]
    if border == "constant":
        whole = tf.floor(fixed)
        index, offset = tf.cast(whole, dtype), x - whole
        return [_Tap(index, 1 - offset, index >= 0), _Tap(index + 1, offset, index < last)]
    # The last pixel belongs to the cell before it, which gives it a slope.
    whole = tf.floor(tf.where(fixed > 0, fixed, tf.zeros([], x.dtype)))
    whole = tf.minimum(whole, tf.maximum(length - 2, 0))
    index, offset = tf.cast(whole, dtype), x - whole
    return [_Tap(index, 1 - offset), _Tap(tf.minimum(index + 1, last), offset)]
