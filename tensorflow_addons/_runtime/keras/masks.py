"""The masks that layers attach to their outputs."""

import tensorflow as tf

from tensorflow_addons._runtime.keras.compat import KERAS_3
from tensorflow_addons.utils.types import TensorLike


def mask_of(tensor: object) -> tf.Tensor | None:
    """The mask that a layer attached to its output."""
    return getattr(tensor, "_keras_mask", None)


def copy_mask(source: object, target: tf.Tensor) -> tf.Tensor:
    """Attaches the mask of `source` to `target`, and returns that."""
    if mask_of(source) is not None:
        target._keras_mask = mask_of(source)
    return target


def unapplied_mask(output: object) -> tf.Tensor | None:
    """The mask of a model's output, unless Keras has multiplied it into the sample weights."""
    return mask_of(output) if KERAS_3 else None


def example_weights(output: object, sample_weight: TensorLike | None) -> TensorLike | None:
    """The weight of each example, without the mask that tf_keras's `fit` multiplies into it."""
    mask = mask_of(output)
    if KERAS_3 or mask is None or sample_weight is None:
        return sample_weight
    weights = tf.convert_to_tensor(sample_weight)
    if weights.shape.rank != mask.shape.rank:
        return sample_weight
    axes = list(range(1, weights.shape.rank))
    mask = tf.cast(mask, weights.dtype)
    return tf.math.divide_no_nan(tf.reduce_sum(weights * mask, axes), tf.reduce_sum(mask, axes))
