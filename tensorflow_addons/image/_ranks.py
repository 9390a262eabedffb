"""Images of rank 2, 3 or 4 as a batch, and back. The rank may be unknown while tracing."""

from typing import Protocol

import tensorflow as tf

from tensorflow_addons._runtime import checks


class _HasShape(Protocol):
    @property
    def shape(self) -> object: ...


def rank_of(image: _HasShape) -> checks.Size:
    """The rank: an `int` where it is known."""
    rank = tf.TensorShape(image.shape).rank
    return tf.rank(image) if rank is None else rank


def to_batch(image: tf.Tensor, name: str) -> tf.Tensor:
    """Adds the axes that `image` lacks of `[batch, height, width, channels]`."""
    rank = rank_of(image)
    shape = tf.shape(image) if tf.is_tensor(rank) else image.shape.as_list()
    message = f"`{name}` must have rank 2, 3 or 4, got shape"
    image = checks.after(checks.require((rank >= 2) & (rank <= 4), message, shape), image)
    if tf.is_tensor(rank):
        missing = [[tf.cast(rank < 4, tf.int32), tf.cast(rank < 3, tf.int32)]]
        sizes = tf.pad(tf.shape(image), missing, constant_values=1)
        return tf.ensure_shape(tf.reshape(image, sizes), [None] * 4)
    if rank == 2:
        image = tf.expand_dims(image, -1)
    return image if rank == 4 else tf.expand_dims(image, 0)


def batch_shape(shape: tf.TensorShape, name: str) -> tf.TensorShape:
    """What is known of the shape that `to_batch` gives."""
    if shape.rank is None:
        return tf.TensorShape([None] * 4)
    sizes = shape.as_list()
    checks.require(2 <= len(sizes) <= 4, f"`{name}` must have rank 2, 3 or 4, got shape", sizes)
    return shape if len(sizes) == 4 else tf.TensorShape([1, *sizes, 1][:4])


def from_batch(batch: tf.Tensor, rank: checks.Size) -> tf.Tensor:
    """Undoes `to_batch`, given the rank that the image had."""
    if tf.is_tensor(rank):
        first = tf.cast(rank < 4, tf.int32)
        return tf.reshape(batch, tf.shape(batch)[first : first + tf.cast(rank, tf.int32)])
    return batch if rank == 4 else tf.squeeze(batch, [0, 3][: 4 - rank])
