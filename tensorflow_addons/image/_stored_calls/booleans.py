"""The calls whose result for a boolean image was true wherever it was not zero."""

import functools
from collections.abc import Callable

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.symbolic import before_format_3
from tensorflow_addons.image import distort_image_ops, filters
from tensorflow_addons.utils.types import TensorLike


def _true_unless_zero(function: Callable[..., tf.Tensor]) -> Callable[..., tf.Tensor]:
    @functools.wraps(function)
    def call(image: TensorLike, **options: object) -> tf.Tensor:
        pixels = checks.as_tensor(image, "image")
        if not pixels.dtype.is_bool:
            return function(image, **options)
        return tf.cast(function(tf.cast(pixels, tf.float32), **options), tf.bool)

    return call


before_format_3(_true_unless_zero(filters.gaussian_filter2d))
before_format_3(_true_unless_zero(filters.mean_filter2d))
before_format_3(_true_unless_zero(distort_image_ops.adjust_hsv_in_yiq))
before_format_3(_true_unless_zero(distort_image_ops.random_hsv_in_yiq))
