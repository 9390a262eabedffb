"""Bilinear sampling of images that are surrounded by zeros."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.dispatch import Op
from tensorflow_addons._runtime.symbolic import accepts_keras_tensors
from tensorflow_addons.image import _geometry_arguments as arguments
from tensorflow_addons.image import _sampling
from tensorflow_addons.utils.types import TensorLike


@arguments.without_autograph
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
    with checks.checked_scope(name or "resampler"):
        images = arguments.with_rank(arguments.as_real(data, "data"), 4, "data")
        dtype = arguments.coordinate_dtype(images)
        points = arguments.as_real(warp, "warp", hint=dtype)
        rank, shape = arguments.rank_and_shape(points)
        checks.require(rank >= 2, "`warp` must have shape [batch, ..., 2], got", shape)
        arguments.require_size(points, -1, [2], "`warp` must have shape [batch, ..., 2]")
        batch = arguments.size(images, 0)
        arguments.require_size(points, 0, [batch], "`warp` must have the batch size of `data`")
        count = points.shape.num_elements()
        arguments.require_pixels(images, tf.size(points) if count is None else count, "data")
        if images.dtype == points.dtype and images.dtype.is_floating:
            return _OP(images, points)
        # The op takes one dtype, which must lose the digits of neither argument.
        dtype = _sampling.blending_dtype(images.dtype)
        return arguments.narrow(_OP(tf.cast(images, dtype), tf.cast(points, dtype)), images.dtype)


def _resampler_custom_op(data: tf.Tensor, warp: tf.Tensor) -> tf.Tensor:
    return _sampling.LIBRARY.ops.addons_resampler(data, warp)


def _resampler_py(data: tf.Tensor, warp: tf.Tensor) -> tf.Tensor:
    data = arguments.with_rank(data, 4, "data")
    points, shape = checks.widen(warp), tf.shape(warp)
    if warp.shape.rank is None:
        points = tf.reshape(points, [shape[0], tf.reduce_prod(shape[1:-1]), 2])
    x, y = tf.unstack(points, 2, axis=-1)
    output = _sampling.sample(data, x, y, "constant", fill=tf.zeros([1], data.dtype))
    if warp.shape.rank is None:
        return tf.reshape(output, tf.concat([shape[:-1], tf.shape(data)[3:]], 0))
    return output


_sampling.differentiate_points_op("Addons>Resampler", "addons_resampler_grad", _resampler_py)
_OP = Op(
    name="image.resampler",
    op_type="Addons>Resampler",
    library=_sampling.LIBRARY,
    native=_resampler_custom_op,
    python=_resampler_py,
    dtypes=checks.FLOATS,
    example=lambda: (_sampling.example_images(), _sampling.example_points()),
    cuda=True,
)
