"""`euclidean_dist_transform`: the function and its op."""

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons._runtime.ops import custom_calls
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.image import _intensity
from tensorflow_addons.image._masks import distance_transform_py
from tensorflow_addons.utils.types import AcceptableDTypes, TensorLike

_LIBRARY = Library(
    "image", "distance_transform", {"Addons>EuclideanDistanceTransform": custom_calls.like(0)}
)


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
        masks = _intensity.as_image(images, "images")
        if masks.dtype not in (tf.uint8, tf.bool):
            raise TypeError(f"`images` must be uint8 or bool, got {masks.dtype.name}.")
        masks = tf.cast(masks, tf.uint8) if masks.dtype.is_bool else masks
        return OP(masks, _as_float_dtype(dtype))


def _as_float_dtype(dtype: AcceptableDTypes) -> tf.DType:
    try:
        if tf.as_dtype(dtype) in checks.FLOATS:
            return tf.as_dtype(dtype)
    except TypeError:
        pass
    raise TypeError(f"`dtype` must be float16, bfloat16, float32 or float64, got {dtype!r}.")


def _euclidean_dist_transform_custom_op(images: tf.Tensor, dtype: tf.DType) -> tf.Tensor:
    return _LIBRARY.ops.addons_euclidean_distance_transform(images, dtype)


OP = Op(
    name="image.euclidean_dist_transform",
    op_type="Addons>EuclideanDistanceTransform",
    library=_LIBRARY,
    native=_euclidean_dist_transform_custom_op,
    python=distance_transform_py.distance_transform,
    dtypes=(tf.uint8,),
    example=lambda: (tf.constant(np.arange(198).reshape(2, 9, 11, 1) % 23, tf.uint8), tf.float32),
    cuda=True,
    was_native=True,
)
tf.no_gradient("Addons>EuclideanDistanceTransform")
