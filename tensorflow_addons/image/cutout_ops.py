"""Cutout: painting over a rectangle of each image (arXiv:1708.04552)."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons._runtime.ops import tf_private
from tensorflow_addons.image import _intensity, _ranks
from tensorflow_addons.image._select import select
from tensorflow_addons.utils.types import TensorLike

__all__ = ["cutout", "random_cutout"]


@accepts_keras_tensors
def cutout(
    images: TensorLike,
    mask_size: TensorLike,
    offset: TensorLike = (0, 0),
    constant_values: TensorLike = 0,
) -> tf.Tensor:
    """Paints over a rectangle of each image.

    >>> print(tfa.image.cutout(tf.ones([3, 4], tf.int32), 2, offset=(1, 2)).numpy())
    [[1 0 0 1]
     [1 0 0 1]
     [1 1 1 1]]

    Args:
        images: Of shape `[height, width]`, `[height, width, channels]` or
            `[batch, height, width, channels]`.
        mask_size: The rectangle's height and width, or one integer for both. They must be even.
        offset: The row and column of its centre, or `[batch, 2]` for a centre in each image. The
            rectangle may reach beyond the image.
        constant_values: The paint: one value, or one for each channel.

    Returns:
        A tensor with the shape and dtype of `images`.
    """
    with tf.name_scope("cutout"):
        pixels = _as_pixels(images)
        sizes, centres = _as_mask_size(mask_size), _as_integers(offset, "offset")
        given = tf.shape(centres)
        count, length = tf.unstack(tf.concat([[1, 1], given], 0)[-2:], num=2)
        batch_size = tf.shape(_ranks.to_batch(pixels, "images"))[0]
        fits = tf.equal(count, 1) | tf.equal(count, batch_size)
        checks.require(
            (tf.size(given) <= 2) & tf.equal(length, 2) & fits,
            "`offset` must have shape [2] or [batch, 2], got shape",
            given,
        )
        return _paint(pixels, tf.reshape(centres, [-1, 2]) - sizes // 2, sizes, constant_values)


@accepts_keras_tensors
def random_cutout(
    images: TensorLike,
    mask_size: TensorLike,
    constant_values: TensorLike = 0,
    seed: int | None = None,
) -> tf.Tensor:
    """Paints over a rectangle at a random place in each image.

    Every place at which the rectangle fits is equally likely. Along an axis on which it does not
    fit, it covers the whole image.

    Args:
        images: Of shape `[height, width]`, `[height, width, channels]` or
            `[batch, height, width, channels]`.
        mask_size: The rectangle's height and width, or one integer for both. They must be even.
        constant_values: The paint: one value, or one for each channel.
        seed: The op-level seed; see `tf.random.set_seed`.

    Returns:
        A tensor with the shape and dtype of `images`.
    """
    with tf.name_scope("random_cutout"):
        pixels = _as_pixels(images)
        sizes = _as_mask_size(mask_size)
        count, *sides, _ = checks.dims(_ranks.to_batch(pixels, "images"))
        corners = _draw(count, seed) % (tf.maximum(tf.cast(sides, tf.int64) - sizes, 0) + 1)
        return _paint(pixels, corners, sizes, constant_values)


def _as_pixels(images: TensorLike) -> tf.Tensor:
    """Complex ones too, such as a spectrogram's."""
    pixels = checks.as_tensor(images, "images")
    return pixels if pixels.dtype.is_complex else checks.as_real_tensor(pixels, "images")


def _draw(count: checks.Size, seed: int | None) -> tf.Tensor:
    """`[count, 2]` large integers, from one op: two with the same seed would draw the same."""
    if tf.is_tensor(count) and tf_private.in_xla():
        # Only floats can be drawn in a number that depends on the data.
        return tf.cast(tf.random.uniform([count, 2], 0, 1 << 52, tf.float64, seed), tf.int64)
    return tf.random.uniform([count, 2], 0, 1 << 62, tf.int64, seed)


def _as_integers(value: TensorLike, name: str) -> tf.Tensor:
    if isinstance(value, (list, tuple)) and any(map(tf.is_tensor, value)):
        return tf.stack([_as_integers(part, name) for part in value])
    tensor = checks.as_tensor(value, name)
    if not tensor.dtype.is_integer:
        raise TypeError(f"`{name}` must hold integers, got {value!r:.200}.")
    return tf.cast(tensor, tf.int64)


def _as_mask_size(mask_size: TensorLike) -> tf.Tensor:
    sizes = tf.reshape(_as_integers(mask_size, "mask_size"), [-1])
    count = tf.size(sizes)
    checks.require((count >= 1) & (count <= 2), "`mask_size` must be one size or two, got", sizes)
    checks.require(
        (sizes >= 0) & tf.equal(sizes % 2, 0),
        "`mask_size` must be even and not negative, got",
        sizes,
    )
    return tf.stack([sizes[0], sizes[-1]])


def _paint(
    pixels: tf.Tensor, corners: tf.Tensor, sizes: tf.Tensor, constant_values: TensorLike
) -> tf.Tensor:
    batch = _ranks.to_batch(pixels, "images")
    shape = tf.shape(batch, tf.int64)
    paint = _intensity.as_values(constant_values, "constant_values", batch.dtype)
    given = tf.shape(paint, tf.int64)
    aligned = tf.concat([tf.ones([4], tf.int64), given], 0)[-4:]
    checks.require(
        (tf.size(given) <= 4) & (tf.equal(aligned, 1) | tf.equal(aligned, shape)),
        "`constant_values` must broadcast to the shape of `images`, got shape",
        given,
    )

    def covered(axis: int) -> tf.Tensor:
        steps = tf.range(shape[axis + 1]) - corners[:, axis, None]
        return (steps >= 0) & (steps < sizes[axis])

    mask = covered(0)[:, :, None, None] & covered(1)[:, None, :, None]
    return _ranks.from_batch(select(~mask, batch, paint), _ranks.rank_of(pixels))
