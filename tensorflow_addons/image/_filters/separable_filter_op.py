"""Correlates each channel with the outer product of two vectors of weights."""

from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import custom_calls, gradients, tf_private
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.image import _intensity
from tensorflow_addons.image._filters import filter_window, separable_filter_py

_LIBRARY = Library(
    "image",
    "separable_filter",
    {
        "Addons>SeparableFilter": custom_calls.like(0),
        "Addons>SeparableFilterGrad": custom_calls.like(0),
    },
)


def separable_filter(
    images: tf.Tensor, vertical: tf.Tensor, horizontal: tf.Tensor, constant: tf.Tensor, padding: str
) -> tf.Tensor:
    """Filters `[batch, height, width, channels]`. The other tensors are of its `float_dtype`."""
    if images.dtype in OP.dtypes:
        return OP(images, vertical, horizontal, constant, padding)
    filtered = OP(_intensity.to_float(images), vertical, horizontal, constant, padding)
    return _intensity.narrow(filtered, images.dtype)


def _separable_filter_custom_op(
    images: tf.Tensor, vertical: tf.Tensor, horizontal: tf.Tensor, constant: tf.Tensor, padding: str
) -> tf.Tensor:
    return _LIBRARY.ops.addons_separable_filter(images, vertical, horizontal, constant, padding)


@tf.RegisterGradient("Addons>SeparableFilter")
def _gradient(op: tf.Operation, upstream: tf.Tensor) -> list[Any]:
    images, vertical, horizontal, constant = op.inputs
    padding = op.get_attr("padding").decode()
    for_images = _LIBRARY.ops.addons_separable_filter_grad(upstream, vertical, horizontal, padding)
    for_weights = [None, None]
    if any(tf_private.wants_gradient(op, index) for index in (1, 2)):
        filter_shape = checks.dims(vertical)[0], checks.dims(horizontal)[0]
        padded = filter_window.pad(checks.widen(images), filter_shape, padding, constant)
        shape, wide = tf.shape(images), checks.widen(upstream)
        for_weights = [
            _weights_gradient(
                separable_filter_py.correlate(padded, horizontal, 2, shape[2]), vertical, 1, wide
            ),
            _weights_gradient(
                separable_filter_py.correlate(padded, vertical, 1, shape[1]), horizontal, 2, wide
            ),
        ]
    return [for_images, *for_weights, None]


def _weights_gradient(
    padded: tf.Tensor, weights: tf.Tensor, axis: int, upstream: tf.Tensor
) -> tf.Tensor:
    shape = tf.shape(upstream)
    sums = []
    for tap in range(checks.dims(weights)[0]):
        products = upstream * filter_window.shifted(padded, axis, tap, shape[axis])
        rows = tf.reshape(products, [shape[0] * shape[1], shape[2] * shape[3]])
        sums.append(_intensity.sum_in_order(_intensity.sum_in_order(rows)))
    return tf.cast(tf.stack(sums), weights.dtype)


def _gradient_in_python(
    op: tf.Operation, upstream: tf.Tensor, vertical: tf.Tensor, horizontal: tf.Tensor
) -> tf.Tensor:
    rest = vertical, horizontal, tf.zeros([], vertical.dtype), op.get_attr("padding").decode()
    # The filter is linear, so any images of the right shape will do.
    images = tf.zeros_like(upstream)
    return gradients.pull_back(
        lambda x: separable_filter_py.separable_filter(x, *rest), [images], [upstream]
    )[0]


gradients.differentiate_as("Addons>SeparableFilterGrad", _gradient_in_python)

OP = Op(
    name="image.separable_filter",
    op_type="Addons>SeparableFilter",
    library=_LIBRARY,
    native=_separable_filter_custom_op,
    python=separable_filter_py.separable_filter,
    dtypes=(*checks.FLOATS, tf.uint8),
    example=lambda: (
        tf.random.stateless_uniform([2, 9, 11, 3], [0, 0]),
        tf.constant([0.25, 0.5, 0.25]),
        tf.constant([0.75, 0.25]),
        tf.constant(0.0),
        "REFLECT",
    ),
    cuda=True,
)
