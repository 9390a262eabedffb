"""The ops behind `rotated_iou` and `rotated_non_max_suppression`, and the first's gradient."""

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime.checks import Size, dims
from tensorflow_addons._runtime.ops import custom_calls, gradients, tf_private
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.image._boxes import rotated_boxes_py


def _iou_shape(call: custom_calls.Call) -> list[list[Size]]:
    first, second = map(dims, call.inputs)
    return [[*(first[:-2] or second[:-2]), first[-2], second[-2]]]


def _selected_shape(call: custom_calls.Call) -> list[list[Size]]:
    return [[*dims(call.inputs[0])[:-2], *custom_calls.sizes_in(call.inputs[2])]]


_LIBRARY = Library(
    "image",
    "rotated_boxes",
    {
        "Addons>RotatedIou": _iou_shape,
        "Addons>RotatedIouGrad": lambda call: [dims(call.inputs[call.get_attr("of_boxes2")])],
        "Addons>RotatedNonMaxSuppression": _selected_shape,
    },
)


def _rotated_iou_custom_op(boxes1: tf.Tensor, boxes2: tf.Tensor) -> tf.Tensor:
    return _LIBRARY.ops.addons_rotated_iou(boxes1, boxes2)


def _rotated_non_max_suppression_custom_op(*arguments: tf.Tensor) -> tf.Tensor:
    return _LIBRARY.ops.addons_rotated_non_max_suppression(*arguments)


@tf.RegisterGradient("Addons>RotatedIou")
def _gradient(op: tf.Operation, upstream: tf.Tensor) -> list[tf.Tensor | None]:
    def of_input(index: int) -> tf.Tensor:
        found = _LIBRARY.ops.addons_rotated_iou_grad(*op.inputs, upstream, of_boxes2=index == 1)
        found.set_shape(op.inputs[index].shape)
        return found

    return [of_input(index) if tf_private.wants_gradient(op, index) else None for index in (0, 1)]


def _gradient_in_python(
    op: tf.Operation, boxes1: tf.Tensor, boxes2: tf.Tensor, upstream: tf.Tensor
) -> tf.Tensor:
    both = gradients.pull_back(rotated_boxes_py.rotated_iou, [boxes1, boxes2], [upstream])
    return both[op.get_attr("of_boxes2")]


gradients.differentiate_as("Addons>RotatedIouGrad", _gradient_in_python)
tf.no_gradient("Addons>RotatedNonMaxSuppression")


def _example_boxes(count: int) -> tf.Tensor:
    return tf.constant(np.sin(np.arange(10 * count) ** 2).reshape(2, count, 5) * 2 + 3, tf.float32)


IOU = Op(
    name="image.rotated_iou",
    op_type="Addons>RotatedIou",
    library=_LIBRARY,
    native=_rotated_iou_custom_op,
    python=rotated_boxes_py.rotated_iou,
    dtypes=(tf.float32, tf.float64),
    example=lambda: (_example_boxes(3), _example_boxes(19) + 0.3),
    cuda=True,
)
SUPPRESSION = Op(
    name="image.rotated_non_max_suppression",
    op_type="Addons>RotatedNonMaxSuppression",
    library=_LIBRARY,
    native=_rotated_non_max_suppression_custom_op,
    python=rotated_boxes_py.rotated_non_max_suppression,
    dtypes=(tf.float32, tf.float64),
    example=lambda: (
        _example_boxes(40),
        tf.constant(np.cos(np.arange(80)).reshape(2, 40), tf.float32),
        tf.constant([20]),
        tf.constant(0.25),
        tf.constant(-0.5),
    ),
    cuda=True,
    size_arguments=[2],
)
