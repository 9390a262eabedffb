"""The Euclidean distance transform."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.image import _ranks
from tensorflow_addons.image._masks import distance_transform_op
from tensorflow_addons.utils.types import AcceptableDTypes, TensorLike

__all__ = ["euclidean_dist_transform"]


@accepts_keras_tensors
def euclidean_dist_transform(
    images: TensorLike, dtype: AcceptableDTypes = tf.float32, name: str | None = None
) -> tf.Tensor:
    """Gives each pixel its exact distance to the nearest zero of its channel.

    >>> mask = tf.constant([[1, 0, 1, 1, 1]], tf.uint8)
    >>> print(tfa.image.euclidean_dist_transform(mask).numpy())
    [[1. 0. 1. 2. 3.]]

    Args:
        images: uint8 or bool, of shape `[height, width]`, `[height, width, channels]` or
            `[batch, height, width, channels]`.
        dtype: The floating-point dtype of the result.
        name: A name scope for the ops.

    Returns:
        Distances in pixels, of the same shape. A channel without a zero is all `dtype.max`.
    """
    with tf.name_scope(name or "euclidean_dist_transform"):
        masks = checks.as_real_tensor(images, "images")
        if masks.dtype not in (tf.uint8, tf.bool):
            raise TypeError(f"`images` must be uint8 or bool, got {masks.dtype.name}.")
        batch = _ranks.to_batch(tf.cast(masks, tf.uint8), "images")
        distances = distance_transform_op.OP(batch, _as_float_dtype(dtype))
        return _ranks.from_batch(distances, _ranks.rank_of(masks))


def _as_float_dtype(dtype: AcceptableDTypes) -> tf.DType:
    try:
        if tf.as_dtype(dtype) in checks.FLOATS:
            return tf.as_dtype(dtype)
    except TypeError:
        pass
    raise TypeError(f"`dtype` must be float16, bfloat16, float32 or float64, got {dtype!r}.")
