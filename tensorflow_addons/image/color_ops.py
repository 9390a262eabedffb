"""Histogram equalisation and sharpening."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons._runtime.ops import dispatch, tf_private
from tensorflow_addons.image import _intensity, _ranks
from tensorflow_addons.image._filters import separable_filter_op
from tensorflow_addons.image._select import select
from tensorflow_addons.image.compose_ops import blend
from tensorflow_addons.image.utils import from_4D_image, to_4D_image
from tensorflow_addons.utils.types import TensorLike

__all__ = ["blend", "equalize", "from_4D_image", "sharpness", "to_4D_image"]

_MOST_BINS = 1 << 24


@accepts_keras_tensors
def equalize(image: TensorLike, bins: int = 256, name: str | None = None) -> tf.Tensor:
    """Spreads the values of each channel of each image evenly, as Pillow's `equalize` does.

    A channel stays as it is if fewer than `bins - 1` of its pixels are below its highest level.

    >>> print(tfa.image.equalize([[0, 0, 1, 1, 2, 2, 2, 2]], bins=5).numpy())
    [[0 0 2 2 4 4 4 4]]

    Args:
        image: Of shape `[height, width]`, `[height, width, channels]` or
            `[batch, height, width, channels]`, with values from 0 to `bins - 1`, whose fractions
            are ignored. Floats in [0, 1] are scaled to those levels and back.
        bins: The number of levels.
        name: A name scope for the ops.

    Returns:
        A tensor with the shape and dtype of `image`.
    """
    with tf.name_scope(name or "equalize"):
        pixels = checks.as_real_tensor(image, "image")
        top = _top_level(bins, pixels.dtype)
        batch = _ranks.to_batch(pixels, "image")
        values = _intensity.to_float(batch)
        last = tf.cast(top, values.dtype)
        levels, per_unit = values, tf.ones([], values.dtype)
        least, greatest = tf.reduce_min(values), tf.reduce_max(values)
        if pixels.dtype.is_floating:
            is_unit = _intensity.full_scale(values, pixels.dtype, [1, 2, 3]) <= 1
            levels = select(is_unit, tf.round(tf.clip_by_value(values, 0, 1) * last), values)
            per_unit = tf.where(is_unit, last, per_unit)
            in_range = (levels > -1) & (levels < last + 1)  # The extremes could hide a NaN.
        else:
            in_range = (least > -1) & (greatest < last + 1)
        checks.require(
            in_range,
            "`image` must hold values from 0 to `bins` - 1; its least, its greatest and `bins` are",
            least,
            greatest,
            top + 1,
        )
        slots, table, changes = _spread_levels(tf.cast(levels, tf.int64), top)
        equalized = tf.gather(tf.cast(table, values.dtype), slots)
        if pixels.dtype.is_floating:
            # XLA drops the check, and must not hide a NaN.
            equalized = select(changes & tf.equal(values, values), equalized / per_unit, values)
        equalized = tf.ensure_shape(tf.cast(equalized, pixels.dtype), batch.shape)
        return _ranks.from_batch(equalized, _ranks.rank_of(pixels))


def _top_level(bins: TensorLike, dtype: tf.DType) -> tf.Tensor:
    if not checks.as_tensor(bins, "bins").dtype.is_integer:
        raise TypeError(f"`bins` must be an integer, got {bins!r:.200}.")
    count = _intensity.as_scalar(bins, "bins", tf.int64)
    checks.require(count >= 2, "`bins` must be at least 2, got", count)
    checks.require(count <= _MOST_BINS, f"`bins` must be at most {_MOST_BINS}, got", count)
    return tf.minimum(count - 1, 1 if dtype.is_bool else int(min(float(dtype.max), _MOST_BINS)))


def _count(slots: tf.Tensor, planes: tf.Tensor, bins: tf.Tensor) -> tf.Tensor:
    # Under XLA, a size that depends on the data must be int32.
    size = (
        planes * bins
        if tf_private.in_xla()
        else tf.cast(planes, tf.int64) * tf.cast(bins, tf.int64)
    )
    # Bincount is much faster, but TFLite lacks it and a GPU's is refused in deterministic mode.
    if not dispatch.any_cpu_op_serves():
        # A GPU sums no int64 segments, and fills int32 tensors on the host.
        counts = tf.math.unsorted_segment_sum(tf.cast(slots >= 0, tf.int32), slots, size)
        return tf.cast(counts, tf.int64)
    no_weights = tf.zeros([0], tf.int64)
    return tf.raw_ops.DenseBincount(input=tf.reshape(slots, [-1]), size=size, weights=no_weights)


def _spread_levels(levels: tf.Tensor, top: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """Each pixel's place in a table of new levels, that table, and which channels it changes."""
    shape, bins = tf.shape(levels), tf.cast(top + 1, tf.int32)
    planes, plane_shape = shape[0] * shape[3], tf.stack([shape[0], 1, 1, shape[3]])
    starts = tf.reshape(tf.cast(tf.range(planes), tf.int64) * (top + 1), plane_shape)
    # Broadcasting along whole rows is several times faster than along a few channels.
    slots = levels + tf.tile(starts, [1, 1, shape[2], 1])
    counts = tf.reshape(_count(slots, planes, bins), [planes, bins])
    below = tf.cumsum(counts, 1, exclusive=True)
    # The pixels below the highest level in use share the new levels equally.
    per_level = tf.reduce_max(below * tf.minimum(counts, 1), 1, keepdims=True) // top
    table = tf.minimum((below + per_level // 2) // tf.maximum(per_level, 1), top)
    table = tf.where(per_level > 0, table, tf.range(top + 1))
    return slots, tf.reshape(table, [-1]), tf.reshape(per_level > 0, plane_shape)


@accepts_keras_tensors
def sharpness(image: TensorLike, factor: TensorLike, name: str | None = None) -> tf.Tensor:
    """Blends a smoothed image with the original, as Pillow's `ImageEnhance.Sharpness` does.

    The smoothing weighs a pixel by 5 and its eight neighbours by 1, and spares the outermost
    pixels. Each image is rounded and clipped as in `blend`.

    >>> spot = tf.constant([[100, 100, 100], [100, 113, 100], [100, 100, 100]], tf.uint8)
    >>> [int(tfa.image.sharpness(spot, factor)[1, 1]) for factor in (0, 1, 2)]
    [105, 113, 121]

    Args:
        image: Of shape `[height, width]`, `[height, width, channels]` or
            `[batch, height, width, channels]`.
        factor: A scalar: 0 gives the smoothed image, 1 the original, and more sharpens.
        name: A name scope for the ops.

    Returns:
        A tensor with the shape and dtype of `image`.
    """
    with tf.name_scope(name or "sharpness"):
        pixels = checks.as_real_tensor(image, "image")
        values = _intensity.to_float(_ranks.to_batch(pixels, "image"))
        weight = _intensity.as_scalar(factor, "factor", values.dtype)
        ones = tf.ones([3], values.dtype)
        sums = separable_filter_op.separable_filter(values, ones, ones, ones[0], "REFLECT")
        shape = tf.shape(values)
        inside = _is_inner(shape[1])[:, None, None] & _is_inner(shape[2])[:, None]
        smoothed = select(inside, (sums + 4 * values) / 13, values)
        scale = _intensity.full_scale(values, pixels.dtype, [1, 2, 3])
        mixed = _intensity.narrow(_intensity.mix(smoothed, values, weight, scale), pixels.dtype)
        return _ranks.from_batch(tf.ensure_shape(mixed, values.shape), _ranks.rank_of(pixels))


def _is_inner(size: tf.Tensor) -> tf.Tensor:
    index = tf.range(size)
    return (index > 0) & (index < size - 1)
