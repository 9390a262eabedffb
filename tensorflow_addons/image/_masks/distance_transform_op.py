"""The op behind `euclidean_dist_transform`."""

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime.ops import custom_calls
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.image._masks import distance_transform_py

_LIBRARY = Library(
    "image", "distance_transform", {"Addons>EuclideanDistanceTransform": custom_calls.like(0)}
)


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
