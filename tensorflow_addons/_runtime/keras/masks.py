"""The masks that layers attach to their outputs."""

import tensorflow as tf

from tensorflow_addons._runtime.keras.compat import KERAS_3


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
