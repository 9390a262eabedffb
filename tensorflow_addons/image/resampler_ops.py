"""Bilinear sampling of images that are surrounded by zeros."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.image import _geometry_arguments as arguments
from tensorflow_addons.image import _intensity, _single_op
from tensorflow_addons.image._geometry import resampler_op
from tensorflow_addons.utils.types import TensorLike


@accepts_keras_tensors
def resampler(data: TensorLike, warp: TensorLike, name: str | None = None) -> tf.Tensor:
    """Samples images bilinearly at any points; differentiable in both arguments.

    Pixel centres lie at whole coordinates, and zeros surround the image. A point that is not
    finite gives zero.

    >>> data = tf.reshape([1.0, 3.0], [1, 1, 2, 1])
    >>> print(tfa.image.resampler(data, [[[0.5, 0.0], [1.5, 0.0]]]).numpy().ravel())
    [2.  1.5]

    Args:
        data: Images of shape `[batch, height, width, channels]`.
        warp: Points `(x, y)`, of shape `[batch, ..., 2]`.
        name: A name scope for the ops.

    Returns:
        A tensor of shape `[batch, ..., channels]` and the dtype of `data`.
    """
    with _single_op.scope(name or "resampler"):
        images = checks.as_real_tensor(data, "data", booleans=False)
        dtype = arguments.coordinate_dtype(images)
        points = checks.as_real_tensor(warp, "warp", hint=dtype, booleans=False)
        if images.dtype == points.dtype and images.dtype.is_floating:
            return resampler_op.resampler(images, points)
        # The op takes one dtype, which must lose the digits of neither argument.
        dtype = _intensity.float_dtype(images.dtype)
        return _intensity.narrow(
            resampler_op.resampler(tf.cast(images, dtype), tf.cast(points, dtype)), images.dtype
        )
