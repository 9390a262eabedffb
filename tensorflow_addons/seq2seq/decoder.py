"""The interfaces of decoders, and the loop that runs them."""

import tensorflow as tf

from tensorflow_addons._runtime.keras.annotations import Shapes
from tensorflow_addons.seq2seq._decoders import BaseDecoder, Decoder
from tensorflow_addons.seq2seq._dynamic_decode import dynamic_decode, swap_time_and_batch

__all__ = ["BaseDecoder", "Decoder", "dynamic_decode"]

# Private in 0.23, but custom decoding loops import them.
_transpose_batch_time = swap_time_and_batch


def _prepend_batch(
    batch_size: int | tf.Tensor, shape: Shapes | tf.Tensor
) -> tf.TensorShape | tf.Tensor:
    """`[batch_size, *shape]`: a `TensorShape` if that is known, and otherwise a tensor."""
    batch, rest = [tf.get_static_value(x) if tf.is_tensor(x) else x for x in (batch_size, shape)]
    if batch is not None and rest is not None:
        return tf.TensorShape([batch]).concatenate(rest)
    sizes = shape if rest is None else tf.TensorShape(rest).as_list()
    return tf.concat(
        [[tf.cast(batch_size, tf.int32)], tf.reshape(tf.cast(sizes, tf.int32), [-1])], 0
    )
