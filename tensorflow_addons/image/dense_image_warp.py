"""Bilinear sampling of images whose edges extend for ever."""

import tensorflow as tf

from tensorflow_addons import options
from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.image import _geometry_arguments as arguments
from tensorflow_addons.image import _single_op
from tensorflow_addons.image._geometry import resampler_op
from tensorflow_addons.utils.types import TensorLike


@accepts_keras_tensors
def interpolate_bilinear(
    grid: TensorLike, query_points: TensorLike, indexing: str = "ij", name: str | None = None
) -> tf.Tensor:
    """Samples a grid bilinearly at any points; differentiable in both.

    A point beyond the grid takes the value at the nearest place on its edge. NaN gives NaN.

    >>> grid = tf.reshape([0.0, 1.0, 2.0, 3.0], [1, 2, 2, 1])
    >>> print(tfa.image.interpolate_bilinear(grid, [[[0.5, 0.5], [9.0, 0.0]]]).numpy().ravel())
    [1.5 2. ]

    Args:
        grid: Values of shape `[batch, height, width, channels]`.
        query_points: Of shape `[batch, count, 2]`, or `[1, count, 2]` for the whole batch.
        indexing: "ij" if a point is `(row, column)`, "xy" if it is `(column, row)`.
        name: A name scope for the ops.

    Returns:
        A tensor of shape `[batch, count, channels]` and the dtype of `grid`.
    """
    if not isinstance(indexing, str) or indexing not in ("ij", "xy"):
        raise ValueError(f"`indexing` must be 'ij' or 'xy', got {indexing!r}.")
    with _single_op.scope(name or "interpolate_bilinear"):
        images = checks.as_real_tensor(grid, "grid", booleans=False)
        dtype = arguments.coordinate_dtype(images)
        points = _single_op.as_numbers(query_points, "query_points", dtype)
        return resampler_op.interpolate_bilinear(images, points, indexing)


@accepts_keras_tensors
def dense_image_warp(image: TensorLike, flow: TensorLike, name: str | None = None) -> tf.Tensor:
    """Moves the content of images along a flow field; differentiable in both.

    `output[b, y, x]` is `image[b, y - flow[b, y, x, 0], x - flow[b, y, x, 1]]`, interpolated as in
    `interpolate_bilinear`. So the optical flow from a first frame to a second, as (row, column)
    and negated, warps the second back onto the first.

    >>> image = tf.reshape([0.0, 2.0, 4.0], [1, 1, 3, 1])
    >>> print(tfa.image.dense_image_warp(image, [[[[0.0, 0.5]] * 3]]).numpy().ravel())
    [0. 1. 3.]

    Args:
        image: Images of shape `[batch, height, width, channels]`.
        flow: Of shape `[batch, height, width, 2]`. The first three axes broadcast.
        name: A name scope for the ops.

    Returns:
        A tensor with the shape and dtype of `image`.
    """
    with _single_op.scope(name or "dense_image_warp"):
        images = checks.as_real_tensor(image, "image", booleans=False)
        field = _single_op.as_numbers(flow, "flow", arguments.coordinate_dtype(images))
        if field.shape.rank in (1, 2, 3):
            field = field[(None,) * (4 - field.shape.rank)]
        return resampler_op.interpolate_bilinear(images, field, "flow")


@tf.function(experimental_implements="addons:DenseImageWarp", autograph=False)
def dense_image_warp_annotated(image: TensorLike, flow: TensorLike) -> tf.Tensor:
    """`dense_image_warp` in TensorFlow's ops, marked so that TFLite's converter fuses it.

    The converted model needs a custom TFLite op called `DenseImageWarp`. For built-in ops, and for
    training, use `dense_image_warp`.

    Args:
        image: As in `dense_image_warp`.
        flow: As in `dense_image_warp`.

    Returns:
        A tensor with the shape and dtype of `image`.
    """
    with options.python_ops():
        return dense_image_warp(image, flow)
