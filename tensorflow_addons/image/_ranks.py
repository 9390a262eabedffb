"""Images of rank 2, 3 or 4 as a batch, and back. The rank may be unknown while tracing."""

from typing import Protocol

import tensorflow as tf

from tensorflow_addons._runtime import checks

_BAD_RANK = "must have rank 2, 3 or 4, got shape"


class _HasShape(Protocol):
    @property
    def shape(self) -> object: ...


def rank_of(image: _HasShape) -> checks.Size:
    """The rank: an `int` where it is known."""
    rank = tf.TensorShape(image.shape).rank
    return tf.rank(image) if rank is None else rank


def check_known(shape: tf.TensorShape, name: str) -> None:
    """Checks the rank, if it is known."""
    if shape.rank not in (2, 3, 4, None):
        raise ValueError(f"`{name}` {_BAD_RANK} {shape.as_list()}.")


def to_batch(image: tf.Tensor, name: str) -> tf.Tensor:
    """Adds the axes that `image` lacks of `[batch, height, width, channels]`."""
    check_known(image.shape, name)
    rank = rank_of(image)
    if tf.is_tensor(rank):
        check = checks.require((rank >= 2) & (rank <= 4), f"`{name}` {_BAD_RANK}", tf.shape(image))
        image = checks.after(check, image)
        missing = [[tf.cast(rank < 4, tf.int32), tf.cast(rank < 3, tf.int32)]]
        sizes = tf.pad(tf.shape(image), missing, constant_values=1)
        return tf.ensure_shape(tf.reshape(image, sizes), [None] * 4)
    if rank == 2:
        image = tf.expand_dims(image, -1)
    return image if rank == 4 else tf.expand_dims(image, 0)


def batch_shape(shape: tf.TensorShape, name: str) -> tf.TensorShape:
    """What is known of the shape that `to_batch` gives."""
    check_known(shape, name)
    if shape.rank is None:
        return tf.TensorShape([None] * 4)
    return shape if shape.rank == 4 else tf.TensorShape([1, *shape.as_list(), 1][:4])


def from_batch(batch: tf.Tensor, rank: checks.Size) -> tf.Tensor:
    """Undoes `to_batch`, given the rank that the image had."""
    if tf.is_tensor(rank):
        first = tf.cast(rank < 4, tf.int32)
        return tf.reshape(batch, tf.shape(batch)[first : first + tf.cast(rank, tf.int32)])
    return batch if rank == 4 else tf.squeeze(batch, [0, 3][: 4 - rank])
