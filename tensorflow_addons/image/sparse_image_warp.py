"""Warping by a few control points."""

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.image import _geometry_arguments as arguments
from tensorflow_addons.image import _ranks, _shapes
from tensorflow_addons.image._geometry import sampling
from tensorflow_addons.image._geometry.spline import as_order, fit_and_evaluate
from tensorflow_addons.image.dense_image_warp import dense_image_warp
from tensorflow_addons.image.interpolate_spline import interpolate_spline
from tensorflow_addons.utils.types import FloatTensorLike, TensorLike

__all__ = ["dense_image_warp", "interpolate_spline", "sparse_image_warp"]

_SOURCE, _DESTINATION = "source_control_point_locations", "dest_control_point_locations"


@accepts_keras_tensors
def sparse_image_warp(
    image: TensorLike,
    source_control_point_locations: TensorLike,
    dest_control_point_locations: TensorLike,
    interpolation_order: int = 2,
    regularization_weight: FloatTensorLike = 0.0,
    num_boundary_points: int = 0,
    name: str = "sparse_image_warp",
) -> tuple[tf.Tensor, tf.Tensor]:
    """Warps images smoothly, so that each source point lands on its destination.

    `interpolate_spline` spreads the points' displacements into a flow, which `dense_image_warp`
    applies. The result is differentiable in the image and in both sets of points.

    >>> image = tf.reshape(tf.range(25.0), [5, 5])
    >>> source, destination = [[[2, 1]]], [[[2, 2]]]
    >>> warped, _ = tfa.image.sparse_image_warp(image, source, destination, num_boundary_points=1)
    >>> print(round(float(warped[2, 2]), 3), float(image[2, 1]))
    11.0 11.0

    Args:
        image: Of shape `[height, width]`, `[height, width, channels]` or
            `[batch, height, width, channels]`.
        source_control_point_locations: Points `(row, column)`, of shape `[batch, count, 2]`, or
            `[1, count, 2]` for the whole batch.
        dest_control_point_locations: Where they go, in the same form. Together with the boundary
            points they must be distinct.
        interpolation_order: The spline's `order`.
        regularization_weight: The spline's `regularization_weight`.
        num_boundary_points: Pins `4 * num_boundary_points` evenly spaced points of the border,
            starting with the corners.
        name: A name scope for the ops.

    Returns:
        The warped image, with the shape and dtype of `image`, and the flow, of shape
        `[batch, height, width, 2]`: float64 for a float64 image, and otherwise float32.
    """
    order = as_order(interpolation_order, "interpolation_order")
    per_side = layer_checks.integer(num_boundary_points, "num_boundary_points", 0)
    with tf.name_scope(name or "sparse_image_warp"):
        given = checks.as_real_tensor(image, "image", booleans=False)
        images = _ranks.to_batch(given, "image")
        batch, height, width, _ = checks.dims(images)
        dtype = arguments.coordinate_dtype(images)
        source = arguments.as_parameters(source_control_point_locations, _SOURCE, dtype)
        source = source[None] if source.shape.rank == 2 else source
        source = _as_control_points(source, _SOURCE, batch, dtype)
        centres = _as_control_points(dest_control_point_locations, _DESTINATION, batch, dtype)
        message = f"`{_SOURCE}` must hold as many points as `{_DESTINATION}`"
        _shapes.require_size(source, 1, [_shapes.size(centres, 1), 1], message)

        shifts = centres - source
        centres = _shapes.broadcast(centres, checks.dims(shifts))
        if per_side != 0:
            corner = tf.cast(tf.stack([height, width]) - 1, dtype)
            pins = corner * tf.constant(_unit_border(per_side), dtype)
            pins = tf.broadcast_to(pins, [_shapes.size(shifts, 0), 4 * per_side, 2])
            centres = tf.concat([centres, pins], 1)
            shifts = tf.concat([shifts, tf.zeros_like(pins)], 1)

        pixels = tf.reshape(_pixels(height, width, dtype), [1, -1, 2])
        flow = fit_and_evaluate(
            centres, shifts, pixels, order, regularization_weight, dtype, _DESTINATION
        )
        flow = tf.reshape(flow, [_shapes.size(shifts, 0), height, width, 2])
        flow = _shapes.broadcast(flow, [batch, height, width, 2])
        return _ranks.from_batch(dense_image_warp(images, flow), _ranks.rank_of(given)), flow


def _as_control_points(
    value: TensorLike, name: str, batch: checks.Size, dtype: tf.DType
) -> tf.Tensor:
    points = checks.with_rank(arguments.as_parameters(value, name, dtype), 3, name)
    _shapes.require_size(points, 2, [2], f"`{name}` must have shape [batch, count, 2]")
    message = f"`{name}` must have the batch size of `image`, or 1"
    _shapes.require_size(points, 0, [batch, 1], message)
    return _shapes.cut_to(points, 2, 2)


def _pixels(height: checks.Size, width: checks.Size, dtype: tf.DType) -> tf.Tensor:
    rows, columns = sampling.pixel_grid(height, width, dtype)
    return tf.stack([rows + tf.zeros_like(columns), columns + tf.zeros_like(rows)], -1)


def _unit_border(per_side: int) -> np.ndarray:
    """Evenly spaced points around the unit square."""
    along = np.arange(per_side) / per_side
    zero, one = np.zeros(per_side), np.ones(per_side)
    return np.hstack([[zero, along], [along, one], [one, 1 - along], [1 - along, zero]]).T
