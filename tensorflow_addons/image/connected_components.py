"""Labelling of connected regions."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.image._masks import connected_components_op
from tensorflow_addons.utils.types import TensorLike

__all__ = ["connected_components"]


class _RankError(TypeError, ValueError):
    """0.23 documents a `TypeError` here, and every other image function raises `ValueError`."""


@accepts_keras_tensors
def connected_components(images: TensorLike, name: str | None = None) -> tf.Tensor:
    """Labels the regions of equal non-zero pixels that touch at an edge.

    Regions count from 1 in the row-major order of their first pixels, on through the whole batch.
    For one binary image this is `scipy.ndimage.label`. Each NaN is a region of its own.

    >>> print(tfa.image.connected_components([[1, 1, 0], [0, 7, 1]]).numpy())
    [[1 1 0]
     [0 2 3]]

    Args:
        images: Numbers, booleans or strings, of shape `[height, width]` or
            `[batch, height, width]`. The empty string counts as zero.
        name: A name scope for the ops.

    Returns:
        int32 labels of the same shape, 0 where `images` is zero.
    """
    with tf.name_scope(name or "connected_components"):
        pixels = checks.as_tensor(images, "images")
        if pixels.dtype != tf.string:
            pixels = checks.as_real_tensor(pixels, "images")
        message = "`images` must have rank 2 or 3, got shape"
        if pixels.shape.rank == 3:
            return connected_components_op.OP(pixels)
        if pixels.shape.rank == 2:
            return tf.squeeze(connected_components_op.OP(tf.expand_dims(pixels, 0)), 0)
        if pixels.shape.rank is not None:
            raise _RankError(f"{message} {pixels.shape}.")
        shape = tf.shape(pixels)
        checks.require((tf.size(shape) >= 2) & (tf.size(shape) <= 3), message, shape)
        batch = tf.reshape(pixels, tf.concat([[1, 1, 1], shape], 0)[-3:])
        return tf.reshape(connected_components_op.OP(tf.ensure_shape(batch, [None] * 3)), shape)
