"""The taps of `resampler`, of the warps, and of the transforms that are not bicubic."""

import functools

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons.image._geometry import sampling
from tensorflow_addons.image._geometry.sampling import Tap, as_number
from tensorflow_addons.image._select import rounded, select


def sample(
    images: tf.Tensor,
    x: tf.Tensor,
    y: tf.Tensor,
    border: str,
    nearest: bool = False,
    fill: tf.Tensor | None = None,
) -> tf.Tensor:
    """`sampling.sample` at columns `x` and rows `y`, in pixels.

    `border` is a `fill_mode` of `transform`. Points that are not finite take the `fill` too.
    Without one, an infinite point takes the edge and NaN gives NaN.
    """
    rule = functools.partial(_rule, border=border, nearest=nearest, has_fill=fill is not None)
    return sampling.sample(images, [y, x], rule, fill, exact=nearest and images.dtype.is_integer)


def _rule(
    x: tf.Tensor, size: checks.Size, border: str, nearest: bool, has_fill: bool
) -> sampling.Axis:
    if not has_fill:
        return sampling.Axis(_taps(x, size, border, nearest))
    reaches = _reaches(x, size, border, nearest)
    x = select(reaches, x, tf.zeros([], x.dtype))
    return sampling.Axis(_taps(x, size, border, nearest), reaches)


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


def _taps(x: tf.Tensor, size: checks.Size, border: str, nearest: bool) -> list[Tap]:
    dtype = tf.int64
    length, last = as_number(size, x.dtype), as_number(size, dtype) - 1
    if border != "constant":
        x = _fold(x, length, border, nearest)
    fixed = tf.stop_gradient(x)
    if nearest:
        return [Tap(tf.minimum(tf.cast(tf.floor(fixed + 0.5), dtype), last))]
    if border == "constant":
        whole = tf.floor(fixed)
        index, offset = tf.cast(whole, dtype), x - whole
        return [Tap(index, 1 - offset, index >= 0), Tap(index + 1, offset, index < last)]
    if border == "wrap":
        whole = tf.minimum(tf.floor(fixed), length - 1)
        index, offset = tf.cast(whole, dtype), x - whole
        return [Tap(index, 1 - offset), Tap((index + 1) * tf.cast(index < last, dtype), offset)]
    # The last pixel belongs to the cell before it, which gives it a slope.
    whole = tf.floor(tf.where(fixed > 0, fixed, tf.zeros([], x.dtype)))
    whole = tf.minimum(whole, tf.maximum(length - 2, 0))
    index, offset = tf.cast(whole, dtype), x - whole
    return [Tap(index, 1 - offset), Tap(tf.minimum(index + 1, last), offset)]
