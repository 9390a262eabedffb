"""Bilinear sampling of images whose edges extend for ever."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.dispatch import Op
from tensorflow_addons._runtime.symbolic import accepts_keras_tensors
from tensorflow_addons.image import _geometry_arguments as arguments
from tensorflow_addons.image import _sampling
from tensorflow_addons.utils.types import TensorLike


@arguments.without_autograph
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
    with checks.checked_scope(name or "interpolate_bilinear"):
        images = arguments.with_rank(arguments.as_real(grid, "grid"), 4, "grid")
        dtype = arguments.coordinate_dtype(images)
        points = arguments.as_coordinates(query_points, "query_points", dtype)
        points = arguments.with_rank(points, 3, "query_points")
        batch, count = arguments.size(images, 0), arguments.size(points, 1)
        arguments.require_size(points, 2, [2], "`query_points` must have shape [batch, count, 2]")
        arguments.require_size(
            points, 0, [batch, 1], "`query_points` must have the batch size of `grid`, or 1"
        )
        arguments.require_pixels(images, count, "grid")
        return _OP(images, arguments.broadcast(points, [batch, count, 2]), indexing)


@arguments.without_autograph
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
    with checks.checked_scope(name or "dense_image_warp"):
        images = arguments.with_rank(arguments.as_real(image, "image"), 4, "image")
        field = arguments.as_coordinates(flow, "flow", arguments.coordinate_dtype(images))
        if field.shape.rank not in (1, 2, 3):
            field = arguments.with_rank(field, 4, "flow")
        shape = [*arguments.sizes(images)[:3], 2]
        message = "`flow` must have shape [batch, height, width, 2] to match `image`"
        arguments.require_size(field, -1, [2], message)
        for axis in range(-field.shape.rank, -1):
            arguments.require_size(field, axis, [shape[axis], 1], message)
        arguments.require_pixels(images, 0, "image")
        return _OP(images, arguments.broadcast(field, shape), "flow")


def _interpolate_bilinear_custom_op(grid: tf.Tensor, points: tf.Tensor, layout: str) -> tf.Tensor:
    return _sampling.LIBRARY.ops.addons_interpolate_bilinear(grid, points, layout)


def _interpolate_bilinear_py(grid: tf.Tensor, points: tf.Tensor, layout: str) -> tf.Tensor:
    first, second = tf.unstack(points, 2, axis=-1)
    x, y = (first, second) if layout == "xy" else (second, first)
    if layout == "flow":
        _, height, width, _ = arguments.sizes(grid)
        rows, columns = _sampling.pixel_grid(height, width, points.dtype)
        x, y = columns - x, rows - y
    return _sampling.sample(grid, x, y, "nearest")


_sampling.differentiate_points_op(
    "Addons>InterpolateBilinear",
    "addons_interpolate_bilinear_grad",
    _interpolate_bilinear_py,
    "layout",
)
_OP = Op(
    name="image.interpolate_bilinear",
    op_type="Addons>InterpolateBilinear",
    library=_sampling.LIBRARY,
    native=_interpolate_bilinear_custom_op,
    python=_interpolate_bilinear_py,
    dtypes=_sampling.PIXEL_DTYPES,
    example=lambda: (_sampling.example_images(), _sampling.example_points(), "ij"),
    cuda=True,
)
