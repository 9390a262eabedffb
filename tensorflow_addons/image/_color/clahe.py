"""Contrast-limited adaptive histogram equalization."""

from collections.abc import Sequence

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons._runtime.ops import constants
from tensorflow_addons.image import _intensity
from tensorflow_addons.image._color import clahe_op
from tensorflow_addons.utils.types import TensorLike


@accepts_keras_tensors
def clahe(
    images: TensorLike,
    clip_limit: TensorLike = 40.0,
    grid_shape: int | Sequence[int] = (8, 8),
    name: str | None = None,
) -> tf.Tensor:
    """Equalizes each channel tile by tile, and blends between the tiles, as OpenCV's CLAHE does.

    >>> image = tf.constant([[10, 11, 12, 13]], tf.uint8)
    >>> print(tfa.image.clahe(image, clip_limit=0, grid_shape=1).numpy())
    [[ 64 128 191 255]]

    Args:
        images: uint8 or uint16, of shape `[height, width]`, `[height, width, channels]` or
            `[batch, height, width, channels]`.
        clip_limit: How many times the mean a bin of a tile's histogram may hold, which limits the
            gain in contrast. Zero sets no limit.
        grid_shape: The `(rows, columns)` of tiles. They need not divide the image.
        name: A name scope for the ops.

    Returns:
        A tensor with the shape and dtype of `images`.
    """
    grid = layer_checks.sizes(grid_shape, 2, "grid_shape")
    if max(grid) > tf.int32.max:
        raise ValueError(f"`grid_shape` must be below 2**31, got {grid_shape}.")
    with tf.name_scope(name or "clahe"):
        pixels = checks.as_tensor(images, "images", hint=tf.uint8)
        if pixels.dtype not in clahe_op.OP.dtypes:
            raise TypeError(
                f"`images` must be uint8 or uint16, got {pixels.dtype.name}. "
                "`tf.image.convert_image_dtype` converts floats in [0, 1]."
            )
        return clahe_op.OP(_intensity.as_image(pixels, "images"), _as_limit(clip_limit), grid)


@constants.remembered
def _as_limit(clip_limit: object) -> tf.Tensor:
    limit = checks.as_real_tensor(clip_limit, "clip_limit", tf.float64, booleans=False)
    limit = tf.cast(limit, tf.float64)
    if not tf.is_tensor(clip_limit):
        clahe_op.require_limit(limit)
    return limit
