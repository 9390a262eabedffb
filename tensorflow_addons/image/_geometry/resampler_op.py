"""The three ops that sample images: at points, along a flow, and by a transform."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import Size
from tensorflow_addons._runtime.ops import custom_calls, gradients
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.image._geometry import sampling


def pixel_per_point(call: custom_calls.Call) -> list[list[checks.Size]]:
    """The output shape of an op of images and points."""
    images, points = map(checks.dims, call.inputs)
    return [[*points[:-1], images[-1]]]


def of_another_size(call: custom_calls.Call) -> list[list[checks.Size]]:
    """The output shape of a transform, or of its gradient."""
    batch, _, _, channels = checks.dims(call.inputs[0])
    return [[batch, *custom_calls.sizes_in(call.inputs[2]), channels]]


_LIBRARY = Library(
    "image",
    "resampler",
    {
        "Addons>Resampler": pixel_per_point,
        "Addons>ResamplerGrad": custom_calls.like(0, 1),
        "Addons>InterpolateBilinear": pixel_per_point,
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


def _differentiate_points_op(op_type: str, kernel: str, python: Callable, *attributes: str) -> None:
    """Registers all derivatives of an op of images and points whose gradient op is `kernel`."""

    def options(op: tf.Operation) -> list[str]:
        return [op.get_attr(key).decode() for key in attributes]

    @tf.RegisterGradient(op_type)
    def gradient(op: tf.Operation, upstream: tf.Tensor) -> list[tf.Tensor]:
        return list(getattr(_LIBRARY.ops, kernel)(*op.inputs, upstream, *options(op)))

    def in_python(op: tf.Operation, images: tf.Tensor, points: tf.Tensor, upstream: Any) -> Any:
        return gradients.pull_back(
            lambda *inputs: python(*inputs, *options(op)), [images, points], [upstream]
        )

    gradients.differentiate_as(f"{op_type}Grad", in_python)


def _resampler_custom_op(data: tf.Tensor, warp: tf.Tensor) -> tf.Tensor:
    return _LIBRARY.ops.addons_resampler(data, warp)


def _resampler_py(data: tf.Tensor, warp: tf.Tensor) -> tf.Tensor:
    data = checks.with_rank(data, 4, "data")
    points, shape = checks.widen(warp), tf.shape(warp)
    if warp.shape.rank is None:
        points = tf.reshape(points, [shape[0], tf.reduce_prod(shape[1:-1]), 2])
    x, y = tf.unstack(points, 2, axis=-1)
    output = sampling.sample(data, x, y, "constant", fill=tf.zeros([1], data.dtype))
    if warp.shape.rank is None:
        return tf.reshape(output, tf.concat([shape[:-1], tf.shape(data)[3:]], 0))
    return output


_differentiate_points_op("Addons>Resampler", "addons_resampler_grad", _resampler_py)
RESAMPLER = Op(
    name="image.resampler",
    op_type="Addons>Resampler",
    library=_LIBRARY,
    native=_resampler_custom_op,
    python=_resampler_py,
    dtypes=checks.FLOATS,
    example=lambda: (example_images(), example_points()),
    cuda=True,
    was_native=True,
)


def _interpolate_bilinear_custom_op(grid: tf.Tensor, points: tf.Tensor, layout: str) -> tf.Tensor:
    return _LIBRARY.ops.addons_interpolate_bilinear(grid, points, layout)


def _interpolate_bilinear_py(grid: tf.Tensor, points: tf.Tensor, layout: str) -> tf.Tensor:
    first, second = tf.unstack(points, 2, axis=-1)
    x, y = (first, second) if layout == "xy" else (second, first)
    if layout == "flow":
        _, height, width, _ = checks.dims(grid)
        rows, columns = sampling.pixel_grid(height, width, points.dtype)
        x, y = columns - x, rows - y
    return sampling.sample(grid, x, y, "nearest")


_differentiate_points_op(
    "Addons>InterpolateBilinear",
    "addons_interpolate_bilinear_grad",
    _interpolate_bilinear_py,
    "layout",
)
INTERPOLATE_BILINEAR = Op(
    name="image.interpolate_bilinear",
    op_type="Addons>InterpolateBilinear",
    library=_LIBRARY,
    native=_interpolate_bilinear_custom_op,
    python=_interpolate_bilinear_py,
    dtypes=_PIXEL_DTYPES,
    example=lambda: (example_images(), example_points(), "ij"),
    cuda=True,
)


def _transform_custom_op(
    images: tf.Tensor,
    transforms: tf.Tensor,
    size: Sequence[Size],
    fill: tf.Tensor,
    interpolation: str,
    fill_mode: str,
) -> tf.Tensor:
    kernel = _LIBRARY.ops.addons_projective_transform
    return kernel(images, transforms, size, fill, interpolation, fill_mode)


def _transform_py(
    images: tf.Tensor,
    transforms: tf.Tensor,
    size: Sequence[Size],
    fill: tf.Tensor,
    interpolation: str,
    fill_mode: str,
) -> tf.Tensor:
    x, y = sampling.project_pixels(transforms, size)
    return sampling.sample(images, x, y, fill_mode, interpolation == "nearest", fill)


def _sides(images: tf.Tensor) -> tf.Tensor | list[int]:
    """As a constant where they are known, which spares XLA a wait for the GPU."""
    known = images.shape[1:3]
    return known.as_list() if known.is_fully_defined() else tf.shape(images)[1:3]


def _modes(op: tf.Operation) -> list[bytes]:
    return [op.get_attr("interpolation"), op.get_attr("fill_mode")]


def differentiate_transform(op_type: str, library: Library, kernel: str) -> None:
    """Registers all derivatives of a transform, whose wrapper in `library.ops` is `kernel`."""

    @tf.RegisterGradient(op_type)
    def gradient(op: tf.Operation, upstream: tf.Tensor) -> list[tf.Tensor | None]:
        images, transforms = op.inputs[:2]
        backward = getattr(library.ops, f"{kernel}_grad")
        result = backward(upstream, transforms, _sides(images), *_modes(op))
        result.set_shape(images.shape)
        return [result, None, None, None]

    @tf.RegisterGradient(f"{op_type}Grad")
    def second_gradient(op: tf.Operation, upstream: tf.Tensor) -> list[tf.Tensor | None]:
        # Without its fill a transform is linear in the image, and each op is the other's transpose.
        first, transforms = op.inputs[:2]
        forward, zero = getattr(library.ops, kernel), tf.zeros([1], upstream.dtype)
        result = forward(upstream, transforms, _sides(first), zero, *_modes(op))
        result.set_shape(first.shape)
        return [result, None, None]


def example_transform(interpolation: str) -> tuple[object, ...]:
    """A transform's arguments for the self-check."""
    transforms = tf.constant([[0.9, -0.3, 1.2, 0.3, 0.9, -0.7, 0.01, 0.0]])
    return example_images(), transforms, [8, 12], tf.constant([0.5]), interpolation, "constant"


differentiate_transform("Addons>ProjectiveTransform", _LIBRARY, "addons_projective_transform")
TRANSFORM = Op(
    name="image.transform",
    op_type="Addons>ProjectiveTransform",
    library=_LIBRARY,
    native=_transform_custom_op,
    python=_transform_py,
    dtypes=_PIXEL_DTYPES,
    example=lambda: example_transform("bilinear"),
    cuda=True,
    size_arguments=[2],
)
