"""Sampling an image at points, in TensorFlow ops: what the kernels of `resampler_op` compute."""

import dataclasses
import functools
import math
from collections.abc import Callable, Sequence

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import tf_private
from tensorflow_addons.image import _bands, _intensity
from tensorflow_addons.image._geometry_arguments import cut_to
from tensorflow_addons.image._select import rounded, select

_MANY_POINTS = 1 << 20
# Few, since the gradient of each band is as large as the images.
_BANDS = 12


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
    sizes = checks.dims(images)[:3]

    def read(x: tf.Tensor, y: tf.Tensor, table: tf.Tensor) -> tf.Tensor:
        return _read(table, sizes, x, y, border, nearest, has_fill=fill is not None)

    return read_in_bands(read, images, [x, y], fill, exact=nearest and images.dtype.is_integer)


def read_in_bands(
    read: Callable[..., tf.Tensor],
    images: tf.Tensor,
    coordinates: Sequence[tf.Tensor],
    fill: tf.Tensor | None,
    exact: bool = False,
) -> tf.Tensor:
    """Runs `read(*coordinates, table)`, where the table has a row for each pixel of `images`.

    With a `fill`, two rows come first: the fill, then zeros. `exact` says that `read` only copies.
    """
    coordinates = [cut_to(x, 0, checks.dims(images)[0]) for x in coordinates]
    # Half precision is widened even for a copy, since the gradient sums.
    dtype = _intensity.exact_dtype(images.dtype) if exact else _intensity.float_dtype(images.dtype)
    table = as_table(tf.cast(images, dtype))
    if fill is not None:
        # The reshape makes the gradient dense.
        zeros = tf.zeros([1, checks.dims(images)[-1]], dtype)
        table = as_table(tf.concat([tf.cast(fill, dtype) + zeros, zeros, table], 0))

    def read_narrowed(*band: tf.Tensor) -> list[tf.Tensor]:
        values = read(*band, table)
        return [values if exact else _intensity.round_into(values, images.dtype)]

    step = _rows_in_a_band(coordinates[0])
    spec = tf.TensorSpec(
        [checks.known_size(images, 0), *coordinates[0].shape[1:], checks.known_size(images, -1)],
        dtype,
    )
    if step is None and images.dtype.is_floating:
        values = read(*coordinates, table)
    elif step is None:
        (values,) = read_narrowed(*coordinates)
    elif images.dtype.is_floating:
        values = _bands.map_differentiably(read, coordinates, [table], spec, step)
    else:
        (values,) = _bands.map_bands(read_narrowed, coordinates, [spec], 1, step)
    return tf.cast(values, images.dtype)


def as_table(images: tf.Tensor) -> tf.Tensor:
    """One row for each pixel."""
    *sizes, channels = checks.dims(images)
    if not tf.is_tensor(channels) and channels > 0:
        return tf.reshape(images, [-1, channels])
    # Under XLA, a size that depends on the data must be int32.
    dtype = tf.int32 if tf_private.in_xla() else tf.int64
    count = functools.reduce(tf.multiply, [tf.cast(size, dtype) for size in sizes])
    return tf.reshape(images, [count, tf.cast(channels, dtype)])


def _rows_in_a_band(x: tf.Tensor) -> int | None:
    """None unless each image is known to be read at very many points."""
    sizes = x.shape.as_list()[1:]
    if not sizes or None in sizes or math.prod(sizes) < _MANY_POINTS:
        return None
    return -(-sizes[0] // _BANDS)


def _read(
    table: tf.Tensor,
    sizes: list[checks.Size],
    x: tf.Tensor,
    y: tf.Tensor,
    border: str,
    nearest: bool,
    has_fill: bool,
) -> tf.Tensor:
    """Indices are int64, since a GPU leaves int32 arithmetic to the host."""
    batch, height, width = sizes
    stride = as_number(width, tf.int64)
    first = tf.cast(tf.range(batch), tf.int64) * (as_number(height, tf.int64) * stride)
    first = tf.reshape(first + 2 if has_fill else first, [-1] + [1] * (x.shape.rank - 1))
    if has_fill:
        inside = _reaches(x, width, border, nearest) & _reaches(y, height, border, nearest)
        x, y = [select(inside, item, tf.zeros([], item.dtype)) for item in (x, y)]

    total = None
    columns = _taps(x, width, border, nearest)
    for row in _taps(y, height, border, nearest):
        start = first + row.index * stride
        for column in columns:
            index = start + column.index
            weight = None if nearest else tf.cast(row.weight * column.weight, table.dtype)
            if has_fill:
                # A fill of NaN must not reach a point that lies exactly on the image's edge.
                beyond = tf.cast(False if nearest else tf.equal(weight, 0), tf.int64)
                index = select(inside & row.exists & column.exists, index, beyond)
            term = tf.gather(table, index)
            term = term if nearest else term * tf.expand_dims(weight, -1)
            total = term if total is None else total + term
    return total


def as_number(size: checks.Size, dtype: tf.DType) -> tf.Tensor:
    """A size as a scalar of any dtype."""
    return tf.cast(size, dtype) if tf.is_tensor(size) else tf.constant(size, dtype)


def _reaches(x: tf.Tensor, size: checks.Size, border: str, nearest: bool) -> tf.Tensor:
    if border != "constant":
        return tf.abs(x) <= x.dtype.max
    reach = 0.5 if nearest else 1.0
    return (x > -reach) & (x < as_number(size, x.dtype) - 1 + reach)


def _fold(x: tf.Tensor, size: tf.Tensor, border: str, nearest: bool) -> tf.Tensor:
    """Moves a coordinate to the place in the image, or on the seam, that has the same value."""
    end = size - 1
    if border == "reflect":
        x -= rounded(2 * size * tf.floor((x + 0.5) / (2 * size)))
        x = tf.where(x > size - 0.5, 2 * size - 1 - x, x)
    elif border == "wrap" and not nearest:
        x, end = x - size * tf.floor(x / size), size
    elif border != "nearest":
        x = tf.floor(x + 0.5) if nearest else x
        # Unblended, a point between two copies of the image takes the farther copy's edge.
        pixel = tf.where(x < 0, tf.floor(x), tf.math.ceil(x))
        x -= size * tf.floor((pixel + 0.5) / size)
    # Unlike a minimum and a maximum, this keeps NaN on every device.
    return tf.where(x < 0, tf.zeros([], x.dtype), tf.where(x > end, end, x))


@dataclasses.dataclass
class _Tap:
    """One of the pixels along an axis that each point reads."""

    index: tf.Tensor
    weight: tf.Tensor | float = 1.0
    exists: tf.Tensor | bool = True


def _taps(x: tf.Tensor, size: checks.Size, border: str, nearest: bool) -> list[_Tap]:
    dtype = tf.int64
    length, last = as_number(size, x.dtype), as_number(size, dtype) - 1
    if border != "constant":
        x = _fold(x, length, border, nearest)
    fixed = tf.stop_gradient(x)
    if nearest:
        return [_Tap(tf.minimum(tf.cast(tf.floor(fixed + 0.5), dtype), last))]
    if border == "constant":
        whole = tf.floor(fixed)
        index, offset = tf.cast(whole, dtype), x - whole
        return [_Tap(index, 1 - offset, index >= 0), _Tap(index + 1, offset, index < last)]
    if border == "wrap":
        whole = tf.minimum(tf.floor(fixed), length - 1)
        index, offset = tf.cast(whole, dtype), x - whole
        return [_Tap(index, 1 - offset), _Tap((index + 1) * tf.cast(index < last, dtype), offset)]
    # The last pixel belongs to the cell before it, which gives it a slope.
    whole = tf.floor(tf.where(fixed > 0, fixed, tf.zeros([], x.dtype)))
    whole = tf.minimum(whole, tf.maximum(length - 2, 0))
    index, offset = tf.cast(whole, dtype), x - whole
    return [_Tap(index, 1 - offset), _Tap(tf.minimum(index + 1, last), offset)]
