"""The two ops that sample with a stencil of any size: at a grid, and by a bicubic transform."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import custom_calls, gradients, tf_private
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.image._geometry import grid_sample_py, resampler_op


def _sampled_shape(call: custom_calls.Call) -> list[list[checks.Size]]:
    images, grid = map(checks.dims, call.inputs)
    is_shared_or_unknown = call.inputs[1].shape[0] in (1, None)
    return [[(images if is_shared_or_unknown else grid)[0], *grid[1:-1], images[-1]]]


LIBRARY = Library(
    "image",
    "grid_sample",
    {
        "Addons>GridSample": _sampled_shape,
        "Addons>GridSampleGradImages": custom_calls.like(0),
        "Addons>GridSampleGradGrid": custom_calls.like(1),
        "Addons>BicubicTransform": resampler_op.of_another_size,
        "Addons>BicubicTransformGrad": resampler_op.of_another_size,
    },
)


def _grid_sample_custom_op(images: tf.Tensor, grid: tf.Tensor, *options: str | bool) -> tf.Tensor:
    return LIBRARY.ops.addons_grid_sample(images, grid, *options)


def _options(op: tf.Operation) -> tuple[str, str, bool]:
    mode, padding_mode = (op.get_attr(name).decode() for name in ("mode", "padding_mode"))
    return mode, padding_mode, bool(op.get_attr("align_corners"))


@tf.RegisterGradient("Addons>GridSample")
def _gradient(op: tf.Operation, upstream: tf.Tensor) -> list[tf.Tensor | None]:
    ops = LIBRARY.ops
    kernels = [ops.addons_grid_sample_grad_images, ops.addons_grid_sample_grad_grid]
    return [
        kernel(*op.inputs, upstream, *_options(op)) if tf_private.wants_gradient(op, i) else None
        for i, kernel in enumerate(kernels)
    ]


def _gradients_py(op: tf.Operation, *inputs: tf.Tensor) -> list[tf.Tensor | None]:
    def sample(images: tf.Tensor, grid: tf.Tensor) -> tf.Tensor:
        return grid_sample_py.grid_sample(images, grid, *_options(op))

    return gradients.pull_back(sample, inputs[:2], inputs[2:])


gradients.differentiate_as("Addons>GridSampleGradImages", lambda *args: _gradients_py(*args)[0])
gradients.differentiate_as("Addons>GridSampleGradGrid", lambda *args: _gradients_py(*args)[1])
GRID_SAMPLE = Op(
    name="image.grid_sample",
    op_type="Addons>GridSample",
    library=LIBRARY,
    native=_grid_sample_custom_op,
    python=grid_sample_py.grid_sample,
    dtypes=(tf.float32, tf.float64),
    example=lambda: (
        resampler_op.example_images(),
        resampler_op.example_points() / 5 - 1,
        "bilinear",
        "reflection",
        False,
    ),
    cuda=True,
)
BICUBIC = resampler_op.declare_transform(
    "image.transform[bicubic]",
    "Addons>BicubicTransform",
    LIBRARY,
    "addons_bicubic_transform",
    (tf.float32, tf.float64, tf.uint8),
    example="bicubic",
)
