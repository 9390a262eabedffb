"""The Euclidean distance transform in TensorFlow ops."""

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons.image import _intensity

# The same limit is in custom_ops/image/distance_transform/distance_transform_geometry.h.
_LONGEST_SIDE = 1 << 24


def distance_transform(images: tf.Tensor, dtype: tf.DType) -> tf.Tensor:
    """Finds the distances along one axis, and then searches outwards along the other.

    The search makes one pass over the images for each pixel of the longest distance, or of its
    axis if that is shorter.
    """
    shape = tf.shape(images)
    checks.require(
        shape[1:3] <= _LONGEST_SIDE,
        f"`images` must be at most {_LONGEST_SIDE} pixels high and wide, got shape",
        shape,
    )
    # Whole rows are quicker to move, but a short search beats that.
    searched = 2 if (images.shape[1] or 0) > 4 * (images.shape[2] or np.inf) else 1
    zero, far = (tf.constant(x, _intensity.float_dtype(dtype)) for x in (0.0, np.inf))
    is_zero = tf.cast(images, tf.int32) < 1
    has_zero = tf.reduce_any(is_zero, [1, 2], keepdims=True)
    # A channel without a zero would keep the search going to the end.
    start = tf.where(is_zero | ~has_zero, zero, far)

    def double(reach: tf.Tensor, best: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        further = _nearer_of_two(best, 3 - searched, reach) + tf.cast(reach, best.dtype)
        return 2 * reach, tf.minimum(best, further)

    straight = tf.while_loop(lambda reach, _: reach < shape[3 - searched], double, (1, start))[1]
    squares = straight * straight

    def could_improve(reach: tf.Tensor, best: tf.Tensor) -> tf.Tensor:
        return (reach < shape[searched]) & (tf.reduce_max(best) > tf.cast(reach, best.dtype) ** 2)

    def widen(reach: tf.Tensor, best: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        further = _nearer_of_two(squares, searched, reach) + tf.cast(reach, best.dtype) ** 2
        return reach + 1, tf.minimum(best, further)

    distances = tf.sqrt(tf.while_loop(could_improve, widen, (1, squares))[1])
    return tf.cast(tf.minimum(tf.where(has_zero, distances, far), float(dtype.max)), dtype)


def _nearer_of_two(values: tf.Tensor, axis: int, reach: tf.Tensor) -> tf.Tensor:
    """The lesser of the values `reach` steps either way. The edge stands for what is beyond it."""
    size = tf.shape(values)[axis]
    before = tf.gather(values, tf.maximum(tf.range(size) - reach, 0), axis=axis)
    after = tf.gather(values, tf.minimum(tf.range(size) + reach, size - 1), axis=axis)
    return tf.ensure_shape(tf.minimum(before, after), values.shape)
