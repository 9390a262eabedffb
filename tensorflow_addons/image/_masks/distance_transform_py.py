"""The Euclidean distance transform in TensorFlow ops."""

import math
from collections.abc import Callable

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons.image import _bands, _intensity, _ranks, _shapes, _xla_padding
from tensorflow_addons.image._masks.lower_envelope import lower_envelope

# The same limits are in custom_ops/image/distance_transform/distance_transform_geometry.h.
_LONGEST_SIDE = 1 << 24
_LEAST_SPACING, _GREATEST_SPACING = 1e-12, 1e9
# Stands for "no zero": beyond every distance, and with a finite square.
_FAR = 2.0**60
# So many steps of the least spacing reach `_FAR`.
_FAR_STEPS = 2.0**100


def check_known(images: tf.Tensor, spacing: tf.Tensor, _dtype: tf.DType) -> None:
    """Checks what is known without an op."""
    _check(images.shape, spacing.shape, tf.get_static_value(spacing))


def _check(
    images: _shapes.Shaped, spacing: _shapes.Shaped, sizes: tf.Tensor | np.ndarray | None
) -> None:
    _shapes.require_rank(images, 2, 5, "`images` must have rank 2, 3, 4 or 5")
    message = "`spacing` must be one number, or have one for each spatial axis"
    _shapes.require_rank(spacing, 0, 2, message)
    rank, own_rank = _shapes.shape_of(images).rank, _shapes.shape_of(spacing).rank
    if rank is not None and own_rank:
        _shapes.require_size(spacing, -1, [3 if rank == 5 else 2], message)
    if rank is not None and own_rank == 2:
        batch = _shapes.size(images, 0) if rank > 3 else 1
        message = "`spacing` must have a row for each example"
        _shapes.require_size(spacing, 0, [1, batch], message)
    if sizes is not None:
        is_valid = (sizes >= _LEAST_SPACING) & (sizes <= _GREATEST_SPACING)
        checks.require(is_valid, "`spacing` must hold sizes from 1e-12 to 1e9, got", sizes)


@checks.guarded
def distance_transform(images: tf.Tensor, spacing: tf.Tensor, dtype: tf.DType) -> tf.Tensor:
    """Counts the steps to a zero along one axis, and then finds the best line along each other.

    Each takes a number of passes that grows with the logarithm of the side.
    """
    _check(images, spacing, _intensity.known(spacing))
    masks = tf.cast(images, tf.bool)
    if masks.shape.rank is None:
        return tf.reshape(_of_unknown_rank(masks, spacing, dtype), tf.shape(images))
    batch = masks if masks.shape.rank == 5 else _ranks.to_batch(masks, "images")
    sides = checks.dims(batch)[1:-1]
    spacing = _as_rows(spacing, checks.dims(batch)[0], len(sides))
    distances = _measure(batch, spacing, _diagonals(tf.stack(sides), spacing), dtype)
    return distances if masks.shape.rank == 5 else _ranks.from_batch(distances, masks.shape.rank)


def _of_unknown_rank(masks: tf.Tensor, spacing: tf.Tensor, dtype: tf.DType) -> tf.Tensor:
    """Images become volumes one pixel deep, which does not count towards their diagonal."""
    rank = tf.rank(masks)
    is_flat = tf.cast(rank < 5, tf.int32)
    missing = [[tf.cast(rank < 4, tf.int32), tf.cast(rank < 3, tf.int32)]]
    sizes = tf.pad(tf.shape(masks), missing, constant_values=1)
    sizes = tf.concat([sizes[:1], tf.ones([is_flat], tf.int32), sizes[1:]], 0)
    volumes = tf.ensure_shape(tf.reshape(masks, sizes), [None] * 5)
    spacing = tf.gather(
        _as_rows(spacing, sizes[0], 3 - is_flat), [0, 1 - is_flat, 2 - is_flat], axis=1
    )
    sides = tf.stack([sizes[1] - is_flat, sizes[2], sizes[3]])
    return _measure(volumes, spacing, _diagonals(sides, spacing), dtype)


def _as_rows(spacing: tf.Tensor, batch: checks.Size, axes: checks.Size) -> tf.Tensor:
    """One row of `axes` sizes, or one for each example."""
    spacing, rank = tf.stop_gradient(spacing), spacing.shape.rank
    is_scalar = tf.equal(tf.rank(spacing), 0) if rank is None else rank == 0
    if rank is None:
        spacing = tf.reshape(spacing, tf.concat([[1, 1], tf.shape(spacing)], 0)[-2:])
        spacing = tf.ensure_shape(spacing, [None, None])
    elif rank < 2:
        spacing = tf.reshape(spacing, [1, -1])
    rows, columns = checks.dims(spacing)
    fits = [
        _shapes.either(is_scalar, _shapes.same(columns, axes)),
        _shapes.among(rows, 1, batch),
    ]
    message = "`spacing` must have a size for each spatial axis, got rows and columns"
    checks.require(_shapes.every(fits), message, rows, columns)
    return tf.gather(spacing, tf.minimum(tf.range(axes), columns - 1), axis=1)


def _diagonals(sides: tf.Tensor, spacing: tf.Tensor) -> tf.Tensor:
    return tf.sqrt(tf.reduce_sum(tf.square(tf.cast(sides, spacing.dtype) * spacing), 1))


def _measure(
    masks: tf.Tensor, spacing: tf.Tensor, diagonals: tf.Tensor, dtype: tf.DType
) -> tf.Tensor:
    message = f"`images` must be at most {_LONGEST_SIDE} pixels deep, high and wide, got"
    for side in checks.dims(masks)[1:-1]:
        checks.require(side <= _LONGEST_SIDE, message, side)
    if masks.shape.num_elements() == 0:
        return tf.cast(masks, dtype)
    farthest = tf.minimum(diagonals, float(dtype.max))

    def measure(masks: tf.Tensor) -> tf.Tensor:
        # The examples that XLA has added as padding take the last row.
        rows = tf.minimum(tf.range(checks.dims(masks)[0]), checks.dims(spacing)[0] - 1)
        return _distances(masks, tf.gather(spacing, rows), tf.gather(farthest, rows), dtype)

    return _xla_padding.at_known_sizes(measure, masks, neutral=1)


@_bands.graph_when_large
def _distances(
    masks: tf.Tensor, spacing: tf.Tensor, farthest: tf.Tensor, dtype: tf.DType
) -> tf.Tensor:
    """Each axis in turn is solved as axis 1, and then moved to the end."""
    batch, *sides, channels = shape = checks.dims(masks)
    first, *others = (size[:, None, None] for size in tf.unstack(spacing, len(sides), axis=1))

    def begin(masks: tf.Tensor) -> tf.Tensor:
        return tf.square(tf.minimum(_steps_to_zeros(tf.cast(masks, first.dtype)) * first, _FAR))

    def go_on(squares: tf.Tensor) -> tf.Tensor:
        return lower_envelope(squares, tf.square(others[0]), _FAR**2)

    def finish(squares: tf.Tensor) -> tf.Tensor:
        distances = tf.sqrt(lower_envelope(squares, tf.square(others[-1]), _FAR**2))
        return tf.cast(tf.minimum(distances, farthest[:, None, None]), dtype)

    values = masks
    for axis, function in enumerate([begin, go_on, finish] if len(sides) == 3 else [begin, finish]):
        lines = math.prod([*sides[:axis], *sides[axis + 1 :], channels])
        values = tf.transpose(values, [0, 2, 1]) if axis else values
        values = tf.reshape(values, [batch, sides[axis], lines])
        values = _in_bands(function, values, dtype if function is finish else spacing.dtype)
    values = tf.reshape(values, [batch, sides[-1] * channels, math.prod(sides[:-1])])
    return tf.ensure_shape(tf.reshape(tf.transpose(values, [0, 2, 1]), shape), masks.shape)


def _in_bands(
    function: Callable[[tf.Tensor], tf.Tensor], values: tf.Tensor, dtype: tf.DType
) -> tf.Tensor:
    """Applies a function of `[batch, side, lines]` to some lines at a time."""
    batch, side, lines = checks.dims(values)
    step = _bands.thickness(lines, [side, 16], batch)
    spec = _bands.Spec([batch, side, lines], dtype)
    return _bands.map_bands(lambda band: [function(band)], [values], [spec], 2, step)[0]


def _steps_to_zeros(masks: tf.Tensor) -> tf.Tensor:
    """From each of the zeros and ones to the nearest zero along axis 1."""
    size = checks.dims(masks)[1]
    rows = tf.range(size)

    def double(reach: tf.Tensor, best: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        # The edge stands for what is beyond it.
        before = tf.gather(best, tf.maximum(rows - reach, 0), axis=1)
        after = tf.gather(best, tf.minimum(rows + reach, size - 1), axis=1)
        further = tf.minimum(before, after) + tf.cast(reach, best.dtype)
        return 2 * reach, tf.ensure_shape(tf.minimum(best, further), masks.shape)

    start = masks * tf.constant(_FAR_STEPS, masks.dtype)
    return tf.while_loop(lambda reach, _: reach < size, double, (1, start))[1]
