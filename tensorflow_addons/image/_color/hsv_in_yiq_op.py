"""The change of colour in YIQ: both implementations, and their gradients."""

import functools
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import custom_calls, devices, gradients, tf_private
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.image import _intensity

_LIBRARY = Library(
    "image",
    "hsv_in_yiq",
    {
        "Addons>AdjustHsvInYiq": custom_calls.like(0),
        "Addons>AdjustHsvInYiqGrad": custom_calls.like(0),
    },
)


# NTSC's weights. The same are in custom_ops/image/hsv_in_yiq/hsv_in_yiq_math.h.
_TO_YIQ = np.array([[0.299, 0.587, 0.114], [0.596, -0.274, -0.322], [0.211, -0.523, 0.312]])
# On RGB: the grey of a colour, and its chroma after a quarter turn.
_GREY = np.tile(_TO_YIQ[0], (3, 1))
_QUARTER_TURN = np.linalg.solve(_TO_YIQ, np.array([np.zeros(3), -_TO_YIQ[2], _TO_YIQ[1]]))


def _matrix(dtype: tf.DType, *adjustments: tf.Tensor) -> tf.Tensor:
    hue, saturation, value = (tf.cast(scalar, dtype) for scalar in adjustments)
    grey, turned = tf.constant(_GREY, dtype), tf.constant(_QUARTER_TURN, dtype)
    chroma = tf.cos(hue) * tf.constant(np.eye(3) - _GREY, dtype) + tf.sin(hue) * turned
    return value * (saturation * chroma + grey)


def _product(colours: tf.Tensor, matrix: tf.Tensor) -> tf.Tensor:
    """`colours @ matrix`. On a GPU that would round both to TF32, so there it is written out."""
    if not (devices.gpu_is_visible() or tf_private.in_export()):
        return tf.matmul(colours, matrix)
    return colours[:, :1] * matrix[0] + colours[:, 1:2] * matrix[1] + colours[:, 2:] * matrix[2]


def _adjust_hsv_in_yiq_custom_op(image: tf.Tensor, *adjustments: tf.Tensor) -> tf.Tensor:
    return _LIBRARY.ops.addons_adjust_hsv_in_yiq(image, *adjustments)


def _adjust_hsv_in_yiq_py(
    image: tf.Tensor, *adjustments: tf.Tensor, transposed: bool = False
) -> tf.Tensor:
    colours = tf.reshape(_intensity.to_float(image), [-1, 3])
    matrix = _matrix(colours.dtype, *adjustments)
    adjusted = _product(colours, matrix if transposed else tf.transpose(matrix))
    adjusted = tf.reshape(adjusted, tf.shape(image))
    return tf.ensure_shape(_intensity.narrow(adjusted, image.dtype), image.shape)


@tf.RegisterGradient("Addons>AdjustHsvInYiq")
def _gradient(op: tf.Operation, upstream: tf.Tensor) -> list[Any]:
    image, *adjustments = op.inputs
    for_adjustments = [None] * 3
    if any(tf_private.wants_gradient(op, index) for index in (1, 2, 3)):
        products = tf.reshape(checks.widen(upstream), [-1, 3, 1]) * tf.reshape(
            checks.widen(image), [-1, 1, 3]
        )
        for_adjustments = gradients.pull_back(
            functools.partial(_matrix, tf.float64), adjustments, [_intensity.sum_in_order(products)]
        )
    return [_LIBRARY.ops.addons_adjust_hsv_in_yiq_grad(upstream, *adjustments), *for_adjustments]


gradients.differentiate_as(
    "Addons>AdjustHsvInYiqGrad", lambda op, *inputs: _adjust_hsv_in_yiq_py(*inputs, transposed=True)
)

OP = Op(
    name="image.adjust_hsv_in_yiq",
    op_type="Addons>AdjustHsvInYiq",
    library=_LIBRARY,
    native=_adjust_hsv_in_yiq_custom_op,
    python=_adjust_hsv_in_yiq_py,
    dtypes=(*checks.FLOATS, tf.uint8, tf.int8, tf.int16, tf.int32, tf.int64),
    example=lambda: (
        tf.random.stateless_uniform([2, 9, 11, 3], [0, 0]),
        *map(tf.constant, (0.7, 0.6, 0.9)),
    ),
    cuda=True,
    was_native=True,
)
