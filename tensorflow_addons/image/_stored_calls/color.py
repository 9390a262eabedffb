"""The three calls that told an image's range from its pixels."""

import math
import numbers

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.symbolic import before_format_3
from tensorflow_addons.image import _intensity, _ranks
from tensorflow_addons.image._color import blend_op, equalize_op, sharpness_op
from tensorflow_addons.image._select import zero_nans
from tensorflow_addons.utils.types import TensorLike

_EACH_IMAGE = [1, 2, 3]


@before_format_3
def blend(image1: TensorLike, image2: TensorLike, factor: TensorLike) -> tf.Tensor:
    if isinstance(factor, numbers.Real) and factor in (0, 1):
        return blend_op.blend(image1, image2, factor)
    images = [checks.as_tensor(image, "image") for image in (image1, image2)]
    floats = [tf.cast(image, tf.float32) for image in images]
    white = tf.maximum(*(_white(x, image.dtype) for x, image in zip(floats, images, strict=True)))
    return _in_range(blend_op.blend(floats[0], floats[1], factor), factor, white)


@before_format_3
def sharpness(image: tf.Tensor, factor: TensorLike, name: str | None = None) -> tf.Tensor:
    image = checks.as_tensor(image, "image")
    values = _intensity.to_float(_ranks.to_batch(image, "image"))
    white = _white(values, image.dtype, _EACH_IMAGE)
    result = _in_range(sharpness_op.sharpness(values, factor, name), factor, white)
    return _ranks.from_batch(_intensity.narrow(result, image.dtype), _ranks.rank_of(image))


@before_format_3
def equalize(image: tf.Tensor, bins: int = 256, name: str | None = None) -> tf.Tensor:
    if not image.dtype.is_floating:
        return equalize_op.equalize(image, bins, name)
    values = _intensity.to_float(_ranks.to_batch(image, "image"))
    top = tf.cast(bins, values.dtype) - 1
    is_unit = _white(values, image.dtype, _EACH_IMAGE) <= 1
    scaled = tf.round(tf.clip_by_value(values, 0, 1) * top)
    levels = tf.where(is_unit, scaled, tf.sign(values) * tf.floor(tf.abs(values)))
    spread = equalize_op.equalize(levels, bins, name) / tf.where(is_unit, top, 1)
    is_below = tf.cast(levels < tf.reduce_max(levels, [1, 2], keepdims=True), values.dtype)
    changes = tf.reduce_sum(is_below, [1, 2], keepdims=True) >= top
    result = tf.cast(tf.where(changes, spread, values), image.dtype)
    return _ranks.from_batch(result, _ranks.rank_of(image))


def _white(values: tf.Tensor, dtype: tf.DType, axes: list[int] | None = None) -> tf.Tensor:
    """1 for floats below 2, 255 for anything else below 256, and otherwise infinite."""
    peak = tf.reduce_max(zero_nans(tf.abs(values)), axes, keepdims=axes is not None)
    white = tf.where(peak < 256, 255.0, math.inf)
    return tf.cast(tf.where(peak < 2, 1.0, white) if dtype.is_floating else white, values.dtype)


def _in_range(mixed: tf.Tensor, factor: TensorLike, white: tf.Tensor) -> tf.Tensor:
    """Clips an extrapolation, and rounds unless white is 1."""
    weight = checks.cast_like(factor, "factor", mixed)
    extrapolates = ((weight < 0) | (weight > 1)) & tf.equal(mixed, mixed)
    mixed = tf.where(extrapolates, tf.minimum(tf.maximum(mixed, 0), white), mixed)
    rounds = (white > 1) & tf.not_equal(weight, 0) & tf.not_equal(weight, 1)
    return tf.where(rounds, tf.round(mixed), mixed)
