"""The op behind `roi_align`, and its gradient. The op is linear, so each is the other's."""

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import custom_calls
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.image._boxes import box_arguments, roi_align_py
from tensorflow_addons.image._boxes.roi_align_py import Options

_LIBRARY = Library(
    "image",
    "roi_align",
    {
        "Addons>RoiAlign": box_arguments.crops_shape,
        "Addons>RoiAlignGradImages": lambda call: [custom_calls.sizes_in(call.inputs[0])],
    },
)


def _roi_align_custom_op(
    images: tf.Tensor, boxes: tf.Tensor, indices: tf.Tensor, size: tf.Tensor, options: Options
) -> tf.Tensor:
    return _LIBRARY.ops.addons_roi_align(images, boxes, indices, size, *options)


def _options_of(op: tf.Operation) -> Options:
    return Options(*map(op.get_attr, Options._fields))


@tf.RegisterGradient("Addons>RoiAlign")
def _gradient(op: tf.Operation, upstream: tf.Tensor) -> list[tf.Tensor | None]:
    images, boxes, indices, _ = op.inputs
    found = _LIBRARY.ops.addons_roi_align_grad_images(
        tf.shape(images, tf.int64), boxes, indices, checks.widen(upstream), *_options_of(op)
    )
    found = tf.cast(found, images.dtype)
    found.set_shape(images.shape)
    return [found, None, None, None]


@tf.RegisterGradient("Addons>RoiAlignGradImages")
def _second_gradient(op: tf.Operation, upstream: tf.Tensor) -> list[tf.Tensor | None]:
    _, boxes, indices, first = op.inputs
    found = _roi_align_custom_op(upstream, boxes, indices, tf.shape(first)[1:3], _options_of(op))
    found.set_shape(first.shape)
    return [None, None, None, found]


OP = Op(
    name="image.roi_align",
    op_type="Addons>RoiAlign",
    library=_LIBRARY,
    native=_roi_align_custom_op,
    python=roi_align_py.roi_align,
    dtypes=checks.FLOATS,
    example=lambda: (
        tf.constant(np.sin(np.arange(252)).reshape(2, 6, 7, 3), tf.float32),
        tf.constant([[0.3, 1.2, 11.4, 9.7], [-5.1, 3.9, 7.3, 19.2], [2.2, 4.1, 3.6, 4.8]]),
        tf.constant([1, 0, 1]),
        tf.constant([2, 3]),
        Options(0.5, -1, True),
    ),
    cuda=True,
    size_arguments=[3],
)
