"""The three ops that sample images: at points, along a flow, and by a transform."""

import functools

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import custom_calls, gradients, tf_private
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.image import _geometry_arguments as arguments
from tensorflow_addons.image import _ranks, _shapes, _single_op
from tensorflow_addons.image._geometry import resampler_py, sampling, transform_py
from tensorflow_addons.image._geometry.transform_py import Options


def _pixel_per_point(call: custom_calls.Call) -> list[list[checks.Size]]:
    """The output shape of an op of images and points."""
    images, points = map(checks.dims, call.inputs)
    return [[*points[:-1], images[-1]]]


def of_another_size(call: custom_calls.Call) -> list[list[checks.Size]]:
    """The output shape of a transform, or of its gradient."""
    shape, sides = checks.dims(call.inputs[0]), custom_calls.sizes_in(call.inputs[2])
    first = int(len(shape) == 4)
    return [[*shape[:first], *sides, *shape[first + len(sides) :]]]


def _leading_sizes(
    images: _shapes.Shaped, points: _shapes.Shaped, layout: str
) -> list[checks.Size]:
    """What the axes before the last broadcast to, in the points of `InterpolateBilinear`."""
    if layout == "flow":
        return [_shapes.size(images, axis) for axis in range(3)]
    return [_shapes.size(images, 0), _shapes.size(points, 1)]


def _interpolated_shape(call: custom_calls.Call) -> list[list[checks.Size]]:
    images, points = call.inputs
    return [
        [*_leading_sizes(images, points, str(call.attributes["layout"])), checks.dims(images)[3]]
    ]


LIBRARY = Library(
    "image",
    "resampler",
    {
        "Addons>Resampler": _pixel_per_point,
        "Addons>ResamplerGrad": custom_calls.like(0, 1),
        "Addons>InterpolateBilinear": _interpolated_shape,
        "Addons>InterpolateBilinearGrad": custom_calls.like(0, 1),
        "Addons>ProjectiveTransform": of_another_size,
        "Addons>ProjectiveTransformGrad": of_another_size,
    },
)
_PIXEL_DTYPES = (*checks.FLOATS, tf.uint8, tf.int32, tf.int64)


def example_images() -> tf.Tensor:
    """A small batch for the ops' self-check."""
    return tf.constant(np.sin(np.arange(2 * 9 * 11 * 3)).reshape(2, 9, 11, 3), tf.float32)


def example_points() -> tf.Tensor:
    """Points within and around `example_images`."""
    return tf.constant(5 + 7 * np.cos(np.arange(2 * 20 * 2)).reshape(2, 20, 2), tf.float32)


def resampler(data: tf.Tensor, warp: tf.Tensor) -> tf.Tensor:
    """For two tensors of one float dtype."""
    return _single_op.run(RESAMPLER, lambda *x: _check_warp(data.shape, warp.shape), data, warp)


def _check_warp(data: _shapes.SameKind, warp: _shapes.Shaped) -> _shapes.SameKind:
    """Returns `data`, of known rank."""
    data = _shapes.of_rank(data, 4, "data")
    _shapes.require_rank(warp, 2, 254, "`warp` must have shape [batch, ..., 2]")
    _shapes.require_size(warp, -1, [2], "`warp` must have shape [batch, ..., 2]")
    batch = _shapes.size(data, 0)
    _shapes.require_size(warp, 0, [batch], "`warp` must have the batch size of `data`")
    arguments.require_pixels(data, _shapes.count(warp), "data")
    return data


def _resampler_custom_op(data: tf.Tensor, warp: tf.Tensor) -> tf.Tensor:
    return LIBRARY.ops.addons_resampler(data, warp)


@checks.guarded
def _resampler_py(data: tf.Tensor, warp: tf.Tensor) -> tf.Tensor:
    return _resample(_check_warp(data, warp), warp)


def _resample(data: tf.Tensor, warp: tf.Tensor) -> tf.Tensor:
    data = tf.ensure_shape(data, [None] * 4)
    points, shape = checks.widen(warp), tf.shape(warp)
    if warp.shape.rank is None:
        points = tf.reshape(points, [shape[0], tf.reduce_prod(shape[1:-1]), 2])
    x, y = _shapes.unstack(points, 2)
    output = resampler_py.sample(data, x, y, "constant", fill=tf.zeros([1], data.dtype))
    if warp.shape.rank is None:
        return tf.reshape(output, tf.concat([shape[:-1], tf.shape(data)[3:]], 0))
    return output


@tf.RegisterGradient("Addons>Resampler")
def _resampler_gradient(op: tf.Operation, upstream: tf.Tensor) -> list[tf.Tensor]:
    return list(LIBRARY.ops.addons_resampler_grad(*op.inputs, upstream))


gradients.differentiate_as(
    "Addons>ResamplerGrad",
    lambda op, *inputs: gradients.pull_back(_resample, inputs[:2], inputs[2:]),
)
RESAMPLER = Op(
    name="image.resampler",
    op_type="Addons>Resampler",
    library=LIBRARY,
    native=_resampler_custom_op,
    python=_resampler_py,
    dtypes=checks.FLOATS,
    example=lambda: (example_images(), example_points()),
    cuda=True,
    was_native=True,
)


def interpolate_bilinear(grid: tf.Tensor, points: tf.Tensor, layout: str) -> tf.Tensor:
    """`layout` is an `indexing`, or "flow". The points' axes of size 1 broadcast."""

    def check(*_: object) -> None:
        _check_points(grid.shape, points.shape, layout)

    output = _single_op.run(INTERPOLATE_BILINEAR, check, grid, points, layout)
    sizes = [*_leading_sizes(grid.shape, points.shape, layout), _shapes.size(grid.shape, 3)]
    output.set_shape(_shapes.known_sizes(sizes))
    return output


def _check_points(
    grid: _shapes.SameKind, points: _shapes.SameKind, layout: str
) -> tuple[_shapes.SameKind, _shapes.SameKind]:
    """Returns both, of known rank."""
    if layout == "flow":
        grid, points = _shapes.of_rank(grid, 4, "image"), _shapes.of_rank(points, 4, "flow")
        message = "`flow` must have shape [batch, height, width, 2] to match `image`"
        _shapes.require_size(points, 3, [2], message)
        for axis in range(3):
            _shapes.require_size(points, axis, [_shapes.size(grid, axis), 1], message)
        arguments.require_pixels(grid, 0, "image")
        return grid, points
    grid, points = _shapes.of_rank(grid, 4, "grid"), _shapes.of_rank(points, 3, "query_points")
    _shapes.require_size(points, 2, [2], "`query_points` must have shape [batch, count, 2]")
    message = "`query_points` must have the batch size of `grid`, or 1"
    _shapes.require_size(points, 0, [_shapes.size(grid, 0), 1], message)
    arguments.require_pixels(grid, _shapes.size(points, 1), "grid")
    return grid, points


def _interpolate_bilinear_custom_op(grid: tf.Tensor, points: tf.Tensor, layout: str) -> tf.Tensor:
    return LIBRARY.ops.addons_interpolate_bilinear(grid, points, layout)


@checks.guarded
def _interpolate_bilinear_py(grid: tf.Tensor, points: tf.Tensor, layout: str) -> tf.Tensor:
    return _interpolate(*_check_points(grid, points, layout), layout)


def _interpolate(grid: tf.Tensor, points: tf.Tensor, layout: str) -> tf.Tensor:
    grid = tf.ensure_shape(grid, [None] * 4)
    points = tf.ensure_shape(points, [None] * (4 if layout == "flow" else 3))
    first, second = _shapes.unstack(points, 2)
    x, y = (first, second) if layout == "xy" else (second, first)
    if layout == "flow":
        _, height, width, _ = checks.dims(grid)
        x, y = (_shapes.cut_to(_shapes.cut_to(z, 1, height), 2, width) for z in (x, y))
        rows, columns = sampling.pixel_grid(height, width, points.dtype)
        x, y = columns - x + tf.zeros_like(rows), rows - y + tf.zeros_like(columns)
    return resampler_py.sample(grid, x, y, "nearest")


@tf.RegisterGradient("Addons>InterpolateBilinear")
def _interpolate_gradient(op: tf.Operation, upstream: tf.Tensor) -> list[tf.Tensor]:
    (grid, points), layout = op.inputs, op.get_attr("layout").decode()
    shape = [*_leading_sizes(grid, points, layout), 2]
    full = _shapes.broadcast(points, shape)
    for_grid, for_points = LIBRARY.ops.addons_interpolate_bilinear_grad(
        grid, full, upstream, layout
    )
    if full is not points:
        (for_points,) = gradients.pull_back(
            lambda x: tf.broadcast_to(x, shape), [points], [for_points]
        )
    return [for_grid, for_points]


def _interpolate_gradient_py(op: tf.Operation, *inputs: tf.Tensor) -> list[tf.Tensor | None]:
    layout = op.get_attr("layout").decode()
    return gradients.pull_back(lambda *x: _interpolate(x[0], x[1], layout), inputs[:2], inputs[2:])


gradients.differentiate_as("Addons>InterpolateBilinearGrad", _interpolate_gradient_py)
INTERPOLATE_BILINEAR = Op(
    name="image.interpolate_bilinear",
    op_type="Addons>InterpolateBilinear",
    library=LIBRARY,
    native=_interpolate_bilinear_custom_op,
    python=_interpolate_bilinear_py,
    dtypes=_PIXEL_DTYPES,
    example=lambda: (example_images(), example_points(), "ij"),
    cuda=True,
)


def _own_size() -> tf.Tensor:
    """Has the kernels keep the sides of their input."""
    return tf.constant([], tf.int32)


_remembered_own_size = functools.cache(_own_size)


def _size_to_return_to(op: tf.Operation) -> tf.Tensor | list[int]:
    """The sides of the op's input. A constant spares XLA a wait for the GPU."""
    images, size = op.inputs[0], op.inputs[2]
    if size.shape.is_fully_defined() and size.shape.num_elements() == 0:
        return _own_size()
    rank = _ranks.rank_of(images)
    first = tf.cast(tf.equal(rank, 4), tf.int32) if tf.is_tensor(rank) else int(rank == 4)
    if not tf.is_tensor(first) and images.shape[first : first + 2].is_fully_defined():
        return images.shape[first : first + 2].as_list()
    return tf.shape(images)[first : first + 2]


def declare_transform(
    name: str,
    op_type: str,
    library: Library,
    kernel: str,
    dtypes: tuple[tf.DType, ...],
    example: str,
) -> Op:
    """Makes a transform whose wrapper in `library.ops` is `kernel`, with all its derivatives."""

    def native(
        images: tf.Tensor,
        parameters: tf.Tensor,
        size: tf.Tensor | None,
        fill: tf.Tensor,
        options: Options,
    ) -> tf.Tensor:
        if size is None:
            size = _remembered_own_size() if tf_private.executing_eagerly() else _own_size()
        return getattr(library.ops, kernel)(images, parameters, size, fill, *options)

    def transpose(
        op: tf.Operation, upstream: tf.Tensor, wrapper: str, *fill: tf.Tensor
    ) -> tf.Tensor:
        options = map(op.get_attr, Options._fields)
        size = _size_to_return_to(op)
        result = getattr(library.ops, wrapper)(upstream, op.inputs[1], size, *fill, *options)
        result.set_shape(op.inputs[0].shape)
        return result

    @tf.RegisterGradient(op_type)
    def gradient(op: tf.Operation, upstream: tf.Tensor) -> list[tf.Tensor | None]:
        return [transpose(op, upstream, f"{kernel}_grad"), None, None, None]

    @tf.RegisterGradient(f"{op_type}Grad")
    def second_gradient(op: tf.Operation, upstream: tf.Tensor) -> list[tf.Tensor | None]:
        # Without its fill a transform is linear in the image, and each op is the other's transpose.
        return [transpose(op, upstream, kernel, tf.zeros([], upstream.dtype)), None, None]

    return Op(
        name=name,
        op_type=op_type,
        library=library,
        native=native,
        python=transform_py.transform,
        dtypes=dtypes,
        example=lambda: (
            example_images(),
            tf.constant([0.3, -1.1]),
            None,
            tf.constant(0.5),
            Options(example, "constant", "rotate", True),
        ),
        cuda=True,
        size_arguments=[2],
    )


TRANSFORM = declare_transform(
    "image.transform",
    "Addons>ProjectiveTransform",
    LIBRARY,
    "addons_projective_transform",
    _PIXEL_DTYPES,
    example="bilinear",
)
