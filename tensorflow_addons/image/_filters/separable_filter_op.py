"""The ops behind the Gaussian and the mean, which correlate each axis with a vector of weights."""

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import custom_calls, gradients, tf_private
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.image import _intensity, _ranks, _single_op
from tensorflow_addons.image._filters import filter_window, separable_filter_py

_LIBRARY = Library(
    "image",
    "separable_filter",
    {
        "Addons>SeparableFilter": custom_calls.like(0),
        "Addons>SeparableFilterGrad": custom_calls.like(0),
        "Addons>SeparableFilterGaussian": custom_calls.like(0),
        "Addons>SeparableFilterGaussianGrad": custom_calls.like(0),
    },
)
DTYPES = frozenset([*checks.FLOATS, tf.uint8])


def mean_filter(
    images: tf.Tensor, constant: tf.Tensor, filter_shape: tuple[int, ...], padding: str
) -> tf.Tensor:
    """Filters images of one of the `DTYPES`. `constant` is of their `float_dtype`."""
    dtype = constant.dtype.as_numpy_dtype
    vertical, horizontal = (tf.constant(np.full(taps, 1 / taps, dtype)) for taps in filter_shape)

    def check(*_: object) -> None:
        filter_window.check_known(images, constant)

    return _single_op.run(OP, check, images, vertical, horizontal, constant, padding)


def gaussian_filter(
    images: tf.Tensor,
    sigma: tf.Tensor,
    constant: tf.Tensor,
    filter_shape: tuple[int, ...],
    padding: str,
) -> tf.Tensor:
    """Like `mean_filter`, with the weights of one sigma or two."""

    def check(*_: object) -> None:
        filter_window.check_known(images, constant)
        separable_filter_py.check_sigma(sigma.shape, tf.get_static_value(sigma))

    return _single_op.run(GAUSSIAN, check, images, sigma, constant, filter_shape, padding)


def _separable_filter_custom_op(
    images: tf.Tensor, vertical: tf.Tensor, horizontal: tf.Tensor, constant: tf.Tensor, padding: str
) -> tf.Tensor:
    return _LIBRARY.ops.addons_separable_filter(images, vertical, horizontal, constant, padding)


def _gaussian_filter_custom_op(
    images: tf.Tensor,
    sigma: tf.Tensor,
    constant: tf.Tensor,
    filter_shape: tuple[int, ...],
    padding: str,
) -> tf.Tensor:
    return _LIBRARY.ops.addons_separable_filter_gaussian(
        images, sigma, constant, filter_shape, padding
    )


@tf.RegisterGradient("Addons>SeparableFilter")
def _gradient(op: tf.Operation, upstream: tf.Tensor) -> list[tf.Tensor | None]:
    weights, padding = op.inputs[1:3], op.get_attr("padding")
    for_images = _LIBRARY.ops.addons_separable_filter_grad(upstream, *weights, padding)
    if not any(tf_private.wants_gradient(op, index) for index in (1, 2)):
        return [for_images, None, None, None]
    return [for_images, *_for_weights(op, upstream, *weights), None]


@tf.RegisterGradient("Addons>SeparableFilterGaussian")
def _gaussian_gradient(op: tf.Operation, upstream: tf.Tensor) -> list[tf.Tensor | None]:
    sigma, window = op.inputs[1], (op.get_attr("filter_shape"), op.get_attr("padding"))
    for_images = _LIBRARY.ops.addons_separable_filter_gaussian_grad(upstream, sigma, *window)
    if not tf_private.wants_gradient(op, 1):
        return [for_images, None, None]

    def weights_of(sigma: tf.Tensor) -> list[tf.Tensor]:
        return separable_filter_py.gaussian_weights(sigma, window[0])

    for_weights = _for_weights(op, upstream, *weights_of(sigma))
    return [for_images, *gradients.pull_back(weights_of, [sigma], for_weights), None]


@checks.guarded
def _for_weights(
    op: tf.Operation, upstream: tf.Tensor, vertical: tf.Tensor, horizontal: tf.Tensor
) -> list[tf.Tensor]:
    images, wide = (_ranks.to_batch(checks.widen(x), "image") for x in (op.inputs[0], upstream))
    filter_shape, shape = (checks.dims(vertical)[0], checks.dims(horizontal)[0]), tf.shape(images)
    padded = filter_window.pad(images, filter_shape, op.get_attr("padding").decode(), op.inputs[-1])
    across = separable_filter_py.correlate(padded, horizontal, 2, shape[2])
    down = separable_filter_py.correlate(padded, vertical, 1, shape[1])
    return [
        _weights_gradient(across, vertical, 1, wide),
        _weights_gradient(down, horizontal, 2, wide),
    ]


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
) -> tf.Tensor | None:
    rest = vertical, horizontal, tf.zeros([], vertical.dtype), op.get_attr("padding").decode()
    # The filter is linear, so any images of the right shape will do.
    images = tf.zeros_like(upstream)
    return gradients.pull_back(
        lambda x: separable_filter_py.separable_filter(x, *rest), [images], [upstream]
    )[0]


gradients.differentiate_as("Addons>SeparableFilterGrad", _gradient_in_python)
gradients.differentiate_as(
    "Addons>SeparableFilterGaussianGrad",
    lambda op, upstream, sigma: _gradient_in_python(
        op, upstream, *separable_filter_py.gaussian_weights(sigma, op.get_attr("filter_shape"))
    ),
)

OP = Op(
    name="image.mean_filter2d",
    op_type="Addons>SeparableFilter",
    library=_LIBRARY,
    native=_separable_filter_custom_op,
    python=separable_filter_py.separable_filter,
    dtypes=DTYPES,
    example=lambda: (
        tf.random.stateless_uniform([2, 9, 11, 3], [0, 0]),
        tf.constant([0.25, 0.5, 0.25]),
        tf.constant([0.75, 0.25]),
        tf.constant(0.0),
        "REFLECT",
    ),
    cuda=True,
)
GAUSSIAN = Op(
    name="image.gaussian_filter2d",
    op_type="Addons>SeparableFilterGaussian",
    library=_LIBRARY,
    native=_gaussian_filter_custom_op,
    python=separable_filter_py.gaussian_filter,
    dtypes=DTYPES,
    example=lambda: (
        tf.random.stateless_uniform([2, 9, 11, 3], [0, 0]),
        tf.constant([0.8, 1.7]),
        tf.constant(0.0),
        (3, 4),
        "REFLECT",
    ),
    cuda=True,
)
