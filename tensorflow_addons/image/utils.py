"""Conversions between the ranks that images come in, and marking of empty pixels."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.image import _geometry_arguments as arguments
from tensorflow_addons.image import _ranks, _shapes, _single_op
from tensorflow_addons.image._select import select
from tensorflow_addons.utils.types import TensorLike

__all__ = ["from_4D_image", "get_ndims", "to_4D_image", "unwrap", "wrap"]


def get_ndims(image: TensorLike) -> int | tf.Tensor:
    """The rank of `image`: an `int` where it is known, and otherwise a scalar tensor."""
    return _ranks.rank_of(image if hasattr(image, "shape") else checks.as_tensor(image, "image"))


@accepts_keras_tensors
def to_4D_image(image: TensorLike) -> tf.Tensor:
    """Adds the axes that `image` lacks of `[batch, height, width, channels]`.

    >>> print(tfa.image.utils.to_4D_image(tf.zeros([4, 5])).shape)
    (1, 4, 5, 1)

    Args:
        image: Of shape `[height, width]`, `[height, width, channels]` or
            `[batch, height, width, channels]`. The rank may be unknown while tracing.

    Returns:
        A tensor of rank 4.
    """
    return _ranks.to_batch(checks.as_tensor(image, "image"), "image")


@accepts_keras_tensors
def from_4D_image(image: TensorLike, ndims: int | tf.Tensor) -> tf.Tensor:
    """Undoes `to_4D_image`.

    Args:
        image: A tensor of rank 4.
        ndims: The rank to return to, from `get_ndims`.

    Returns:
        A tensor of rank `ndims`.
    """
    tensor = checks.as_tensor(image, "image")
    if tensor.shape.rank not in (4, None):
        raise ValueError(f"`image` must have rank 4, got shape {tensor.shape}.")
    rank = tf.get_static_value(ndims) if tf.is_tensor(ndims) else ndims
    if rank is None:
        checks.require((ndims >= 2) & (ndims <= 4), "`ndims` must be 2, 3 or 4, got", ndims)
        return _ranks.from_batch(tensor, ndims)
    if rank not in (2, 3, 4):
        raise ValueError(f"`ndims` must be 2, 3 or 4, got {rank}.")
    axes = [0, 3][: 4 - int(rank)]
    if tensor.shape.rank and any(checks.known_size(tensor, axis) not in (1, None) for axis in axes):
        raise ValueError(f"`image` of shape {tensor.shape} cannot be reduced to rank {rank}.")
    return _ranks.from_batch(tensor, int(rank))


@accepts_keras_tensors
def wrap(image: TensorLike) -> tf.Tensor:
    """Appends a channel of ones, which a transform turns to zero where it leaves a pixel empty.

    Args:
        image: A tensor whose last axis holds the channels.

    Returns:
        A tensor with one more channel.
    """
    tensor = _with_channels(image)
    marker = tf.ones(tf.concat([tf.shape(tensor)[:-1], [1]], 0), tensor.dtype)
    return tf.concat([tensor, marker], -1)


@accepts_keras_tensors
def unwrap(image: TensorLike, replace: TensorLike) -> tf.Tensor:
    """Drops the channel that `wrap` added, and paints the pixels where it is no longer one.

    Args:
        image: A tensor whose last channel came from `wrap`.
        replace: One value, or one for each remaining channel. For an integer image it is
            rounded and saturated.

    Returns:
        A tensor with one channel fewer.
    """
    tensor = _with_channels(image)
    channels = _shapes.size(tensor, -1) - 1
    colours = tensor[..., :channels]
    with tf.name_scope("unwrap"):
        paint = _single_op.as_numbers(replace, "replace", tensor.dtype)
        arguments.require_colour(paint, channels, "replace")
        # On an axis that XLA has padded, a slice from the end is empty.
        marks = tf.gather(tensor, [channels], axis=-1)
        if tensor.dtype.is_floating:
            # The weights of an interpolation add up to one only within their rounding.
            kept = tf.abs(checks.widen(marks) - 1) <= 2**-20
        else:
            kept = tf.equal(marks, tf.ones([], tensor.dtype))
        return select(kept, colours, tf.reshape(paint, [-1]))


def _with_channels(image: TensorLike) -> tf.Tensor:
    tensor = checks.as_tensor(image, "image")
    if tensor.shape.rank not in (3, 4, None):
        raise ValueError(f"`image` must have rank 3 or 4, got shape {tensor.shape}.")
    return tensor
