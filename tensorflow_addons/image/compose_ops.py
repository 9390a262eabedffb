"""Blending of two images."""

import numbers

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.image import _intensity
from tensorflow_addons.utils.types import TensorLike

__all__ = ["blend"]


@accepts_keras_tensors
def blend(image1: TensorLike, image2: TensorLike, factor: TensorLike) -> tf.Tensor:
    """Computes `image1 + factor * (image2 - image1)`.

    The result is rounded to whole numbers, unless the images are floats in [0, 1]. A factor outside
    [0, 1] extrapolates, and the result is then clipped to the images' range, [0, 1] or [0, 255].

    >>> print(tfa.image.blend([[0, 100]], [[9, 200]], 0.25).numpy())
    [[  2. 125.]]
    >>> print(tfa.image.blend([[0.0, 0.5]], [[0.25, 1.0]], 2.0).numpy())
    [[0.5 1. ]]

    Args:
        image1: What a factor of 0 gives.
        image2: What a factor of 1 gives. The shapes of all three arguments must broadcast.
        factor: A number or a tensor.

    Returns:
        A float32 tensor. If `factor` is the number 0 or 1, that image in its own dtype.
    """
    with tf.name_scope("blend"):
        first = checks.as_real_tensor(image1, "image1")
        second = checks.as_real_tensor(image2, "image2")
        weight = _intensity.as_values(factor, "factor", tf.float32)
        try:
            tf.broadcast_static_shape(
                tf.broadcast_static_shape(first.shape, second.shape), weight.shape
            )
        except ValueError:
            raise ValueError(
                "The shapes of `image1`, `image2` and `factor` must broadcast, "
                f"got {first.shape}, {second.shape} and {weight.shape}."
            ) from None
        if isinstance(factor, numbers.Real) and factor in (0, 1):
            return second if factor else first
        start, end = tf.cast(first, tf.float32), tf.cast(second, tf.float32)
        scale = tf.maximum(
            _intensity.full_scale(start, first.dtype), _intensity.full_scale(end, second.dtype)
        )
        return _intensity.mix(start, end, weight, scale)
