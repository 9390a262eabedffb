"""The op behind `crop_and_resize`, and its gradients."""

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import custom_calls, gradients, tf_private
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.image._boxes import box_arguments, crop_and_resize_py

_LIBRARY = Library(
    "image",
    "crop_and_resize",
    {
        "Addons>CropAndResize": box_arguments.crops_shape,
        "Addons>CropAndResizeGradImage": lambda call: [custom_calls.sizes_in(call.inputs[0])],
        "Addons>CropAndResizeGradBoxes": custom_calls.like(1),
    },
)


def _crop_and_resize_custom_op(*arguments: object) -> tf.Tensor:
    return _LIBRARY.ops.addons_crop_and_resize(*arguments)


@tf.RegisterGradient("Addons>CropAndResize")
def _gradient(op: tf.Operation, upstream: tf.Tensor) -> list[tf.Tensor | None]:
    image, boxes, box_indices = op.inputs[:3]
    shared = boxes, box_indices, upstream, op.get_attr("method")
    of_image = of_boxes = None
    if image.dtype.is_floating and tf_private.wants_gradient(op, 0):
        of_image = _LIBRARY.ops.addons_crop_and_resize_grad_image(
            tf.shape(image, tf.int64), *shared
        )
        of_image = tf.cast(of_image, image.dtype)
        of_image.set_shape(image.shape)
    if tf_private.wants_gradient(op, 1):
        of_boxes = _LIBRARY.ops.addons_crop_and_resize_grad_boxes(image, *shared)
    return [of_image, of_boxes, None, None, None]


def _gradients_in_python(
    op: tf.Operation, image: tf.Tensor, boxes: tf.Tensor, indices: tf.Tensor, upstream: tf.Tensor
) -> list[tf.Tensor | None]:
    size, fill = tf.shape(upstream)[1:3], tf.zeros([], boxes.dtype)
    method = tf.compat.as_str(op.get_attr("method"))
    return gradients.pull_back(
        lambda image, boxes: crop_and_resize_py.crop_and_resize(
            image, boxes, indices, size, fill, method
        ),
        [image, boxes],
        [upstream],
    )


gradients.differentiate_as(
    "Addons>CropAndResizeGradImage",
    lambda op, shape, boxes, *rest: _gradients_in_python(
        op, tf.zeros(shape, boxes.dtype), boxes, *rest
    )[0],
)
gradients.differentiate_as(
    "Addons>CropAndResizeGradBoxes", lambda op, *inputs: _gradients_in_python(op, *inputs)[1]
)

OP = Op(
    name="image.crop_and_resize",
    op_type="Addons>CropAndResize",
    library=_LIBRARY,
    native=_crop_and_resize_custom_op,
    python=crop_and_resize_py.crop_and_resize,
    dtypes=(tf.uint8, *checks.FLOATS),
    example=lambda: (
        tf.constant(np.sin(np.arange(252)).reshape(2, 6, 7, 3), tf.float32),
        tf.constant([[0.1, 0.2, 0.9, 0.7], [1.1, 0.9, 0.3, -0.2], [0.2, 0.1, 0.6, 0.8]]),
        tf.constant([1, 0, 1]),
        tf.constant([4, 5]),
        tf.constant(0.5),
        "bilinear",
    ),
    cuda=True,
    size_arguments=[3],
)
