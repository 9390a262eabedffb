"""The masks that layers attach to their outputs."""

import tensorflow as tf

from tensorflow_addons._runtime.keras.compat import KERAS_3, keras


def mask_of(tensor: object) -> tf.Tensor | None:
    """The mask that a layer attached to its output."""
    return getattr(tensor, "_keras_mask", None)


def copy_mask(source: object, target: tf.Tensor) -> tf.Tensor:
    """Attaches the mask of `source` to `target`, and returns that."""
    return attach(target, mask_of(source))


def carry_over(mask: tf.Tensor, source: tf.Tensor, target: object) -> tf.Tensor | None:
    """The mask of `source` for `target`, if that still has the axes which the mask covers."""
    if not isinstance(target, tf.Tensor) or None in (target.shape.rank, mask.shape.rank):
        return None
    rank = mask.shape.rank
    if target.shape.rank < min(rank + 1, len(source.shape)):
        return None
    before, after = source.shape.as_list()[:rank], target.shape.as_list()[:rank]
    if any(size not in (None, old) for old, size in zip(before[1:], after[1:], strict=True)):
        return None
    return fitted(mask, target)


def fitted(mask: tf.Tensor, target: tf.Tensor) -> tf.Tensor | None:
    """`mask` if it fits the leading axes of `target`. If not, None or one that keeps everything."""
    leading = target.shape[: mask.shape.rank]
    if not leading.is_compatible_with(mask.shape):
        return None
    if leading[1:].is_fully_defined() and mask.shape[1:].is_fully_defined():
        return mask
    sizes = tf.shape(target)[: mask.shape.rank]
    is_same = tf.reduce_all(tf.equal(sizes, tf.shape(mask)))
    kept = tf.cond(is_same, lambda: mask, lambda: tf.ones(sizes, mask.dtype))
    return tf.ensure_shape(kept, leading)


def attach(target: tf.Tensor, mask: tf.Tensor | None) -> tf.Tensor:
    """Gives `target` a mask, if there is one, and returns it."""
    if mask is not None:
        target._keras_mask = mask
    return target


def hidden(tensor: tf.Tensor, mask: tf.Tensor | None) -> tf.Tensor:
    """A copy that carries `mask` where Keras does not see it."""
    copy = tf.identity(tensor)
    copy._hidden_mask = mask
    return copy


def even_if_hidden(tensor: object) -> tf.Tensor | None:
    """The mask that a layer, or `hidden`, has attached."""
    return getattr(tensor, "_hidden_mask", mask_of(tensor))


def has_nonzero(ids: tf.Tensor) -> tf.Tensor:
    """Whether the last axis holds anything but 0. Keras 3 asks this of symbolic tensors."""
    if KERAS_3:
        return keras.ops.any(keras.ops.cast(ids, "bool"), -1)
    return tf.reduce_any(tf.cast(ids, tf.bool), -1)


def unapplied_mask(output: object) -> tf.Tensor | None:
    """The mask of a model's output, unless Keras has multiplied it into the sample weights."""
    return mask_of(output) if KERAS_3 else None
