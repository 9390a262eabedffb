"""`adjust_hsv_in_yiq` and `random_hsv_in_yiq`: the functions, both implementations, gradients."""

from collections.abc import Callable, Sequence

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons._runtime.ops import (
    custom_calls,
    devices,
    gradients,
    padded_axes,
    seeds,
    tf_private,
)
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.image import _intensity
from tensorflow_addons.utils.types import TensorLike

_LIBRARY = Library(
    "image",
    "hsv_in_yiq",
    {
        "Addons>AdjustHsvInYiq": custom_calls.like(0),
        "Addons>AdjustHsvInYiqGrad": custom_calls.like(0),
        "Addons>RandomHsvInYiq": custom_calls.like(0),
    },
)
_ADJUSTMENTS = "delta_hue", "scale_saturation", "scale_value"
_BOUNDS = "max_delta_hue", "lower_saturation", "upper_saturation", "lower_value", "upper_value"
_NOT_RGB = "`image` must have rank 3 or more and 3 channels, got shape"

# NTSC's weights. The same are in custom_ops/image/hsv_in_yiq/hsv_in_yiq_math.h.
_TO_YIQ = np.array([[0.299, 0.587, 0.114], [0.596, -0.274, -0.322], [0.211, -0.523, 0.312]])
# On RGB: the grey of a colour, and its chroma after a quarter turn.
_GREY = np.tile(_TO_YIQ[0], (3, 1))
_QUARTER_TURN = np.linalg.solve(_TO_YIQ, np.array([np.zeros(3), -_TO_YIQ[2], _TO_YIQ[1]]))


@accepts_keras_tensors
def adjust_hsv_in_yiq(
    image: TensorLike,
    delta_hue: TensorLike = 0,
    scale_saturation: TensorLike = 1,
    scale_value: TensorLike = 1,
    name: str | None = None,
) -> tf.Tensor:
    """Turns the hue and scales the saturation and value of RGB images, in YIQ.

    The change is linear, so floats may have any range, and are not clipped. The three adjustments
    are scalars that are read as float32; tensors get gradients.

    >>> red = tf.constant([[[200, 0, 0]]], tf.uint8)
    >>> print(tfa.image.adjust_hsv_in_yiq(red, scale_saturation=0).numpy())
    [[[60 60 60]]]

    Args:
        image: Of rank 3 or more, with red, green and blue on the last axis.
        delta_hue: The angle in radians by which to turn the chroma (I, Q).
        scale_saturation: The factor for the chroma.
        scale_value: The factor for the whole colour.
        name: A name scope for the ops.

    Returns:
        A tensor with the shape and dtype of `image`. Integers are rounded and saturate.
    """
    with tf.name_scope(name or "adjust_hsv_in_yiq"):
        return OP(
            _as_rgb(image),
            _intensity.as_finite_scalar(delta_hue, "delta_hue", tf.float32),
            _intensity.as_finite_scalar(scale_saturation, "scale_saturation", tf.float32),
            _intensity.as_finite_scalar(scale_value, "scale_value", tf.float32),
        )


@accepts_keras_tensors
def random_hsv_in_yiq(
    image: TensorLike,
    max_delta_hue: TensorLike = 0,
    lower_saturation: TensorLike = 1,
    upper_saturation: TensorLike = 1,
    lower_value: TensorLike = 1,
    upper_value: TensorLike = 1,
    seed: seeds.Seed = None,
    name: str | None = None,
) -> tf.Tensor:
    """Calls `adjust_hsv_in_yiq` with three independent uniform draws, which a batch shares.

    Args:
        image: Of rank 3 or more, with red, green and blue on the last axis.
        max_delta_hue: The hue turns by at most this many radians, either way.
        lower_saturation: The least factor for the saturation, zero or more.
        upper_saturation: The greatest factor for the saturation.
        lower_value: The least factor for the value, zero or more.
        upper_value: The greatest factor for the value.
        seed: An integer for a sequence of draws that repeats from run to run, or a pair of
            integers for the same draw on every call.
        name: A name scope for the ops.

    Returns:
        A tensor with the shape and dtype of `image`.
    """
    with tf.name_scope(name or "random_hsv_in_yiq"):
        given = max_delta_hue, lower_saturation, upper_saturation, lower_value, upper_value
        bounds = [
            _intensity.as_finite_scalar(bound, name, tf.float32)
            for bound, name in zip(given, _BOUNDS, strict=True)
        ]
        if not _intensity.holds_tensor(given):
            _require_ranges(*given)  # type: ignore[arg-type]  # Each was found to be a number.
        # One op, because three with the same seed would draw the same number.
        return RANDOM_OP(
            _as_rgb(image),
            seeds.uniform(_intensity.as_values((3,), "shape", tf.int32), seed=seed),
            *bounds,
        )


def _as_rgb(image: object) -> tf.Tensor:
    """Where the shape is unknown, the implementation checks it."""
    pixels = checks.as_real_tensor(image, "image")
    shape = pixels.shape
    if shape.rank is not None and (
        shape.rank < 3 or checks.known_size(pixels, -1) not in (3, None)
    ):
        raise ValueError(f"{_NOT_RGB} {shape}.")
    return pixels


def _require_ranges(
    turn: tf.Tensor | np.ndarray | float, *ends: tf.Tensor | np.ndarray | float
) -> None:
    checks.require(turn >= 0, "`max_delta_hue` must be zero or more, got", turn)
    for name, (least, most) in (("saturation", ends[:2]), ("value", ends[2:])):
        checks.require(least >= 0, f"`lower_{name}` must be zero or more, got", least)
        message = f"`lower_{name}` must not exceed `upper_{name}`; got"
        checks.require(least <= most, message, least, most)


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


def _drawn(draws: tf.Tensor, turn: tf.Tensor, *ends: tf.Tensor) -> list[tf.Tensor]:
    """The three adjustments, from draws in [0, 1) and the bounds."""
    lower, upper = tf.stack([-turn, *ends[::2]]), tf.stack([turn, *ends[1::2]])
    return tf.unstack(lower + (upper - lower) * draws, num=3)


def _transform(image: tf.Tensor, *adjustments: tf.Tensor, transposed: bool = False) -> tf.Tensor:
    if image.shape.rank is None or checks.known_size(image, -1) is None:
        shape = tf.shape(image)
        padded_axes.refuse(shape[-1:], "the_channels_of_image")
        checks.require((tf.size(shape) >= 3) & tf.equal(shape[-1:], 3), _NOT_RGB, shape)
    colours = tf.reshape(_intensity.to_float(image), [-1, 3])
    matrix = _matrix(colours.dtype, *adjustments)
    adjusted = _product(colours, matrix if transposed else tf.transpose(matrix))
    adjusted = tf.reshape(adjusted, tf.shape(image))
    return tf.ensure_shape(_intensity.narrow(adjusted, image.dtype), image.shape)


@checks.guarded
def _adjust_hsv_in_yiq_py(image: tf.Tensor, *adjustments: tf.Tensor) -> tf.Tensor:
    return _transform(image, *map(_intensity.require_finite, adjustments, _ADJUSTMENTS))


@checks.guarded
def _random_hsv_in_yiq_py(image: tf.Tensor, draws: tf.Tensor, *bounds: tf.Tensor) -> tf.Tensor:
    scalars = list(map(_intensity.require_finite, bounds, _BOUNDS))
    _require_ranges(*map(_intensity.known, scalars))
    return _transform(image, *_drawn(draws, *scalars))


def _gradient(
    adjustments_of: Callable[..., Sequence[tf.Tensor]], op: tf.Operation, upstream: tf.Tensor
) -> list[tf.Tensor | None]:
    image, *parameters = op.inputs
    for_parameters: list[tf.Tensor | None] = [None] * len(parameters)
    if any(tf_private.wants_gradient(op, index + 1) for index in range(len(parameters))):
        products = tf.reshape(checks.widen(upstream), [-1, 3, 1]) * tf.reshape(
            checks.widen(image), [-1, 1, 3]
        )
        for_parameters = gradients.pull_back(
            lambda *given: _matrix(tf.float64, *adjustments_of(*given)),
            parameters,
            [_intensity.sum_in_order(products)],
        )
    adjustments = adjustments_of(*parameters)
    return [_LIBRARY.ops.addons_adjust_hsv_in_yiq_grad(upstream, *adjustments), *for_parameters]


@tf.RegisterGradient("Addons>AdjustHsvInYiq")
def _gradient_of_adjust(op: tf.Operation, upstream: tf.Tensor) -> list[tf.Tensor | None]:
    return _gradient(lambda *adjustments: adjustments, op, upstream)


@tf.RegisterGradient("Addons>RandomHsvInYiq")
def _gradient_of_random(op: tf.Operation, upstream: tf.Tensor) -> list[tf.Tensor | None]:
    return _gradient(_drawn, op, upstream)


gradients.differentiate_as(
    "Addons>AdjustHsvInYiqGrad",
    lambda op, *inputs: checks.guarded(_transform)(*inputs, transposed=True),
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
RANDOM_OP = Op(
    name="image.random_hsv_in_yiq",
    op_type="Addons>RandomHsvInYiq",
    library=_LIBRARY,
    native=lambda *args: _LIBRARY.ops.addons_random_hsv_in_yiq(*args),
    python=_random_hsv_in_yiq_py,
    dtypes=OP.dtypes,
    example=lambda: (
        tf.random.stateless_uniform([2, 9, 11, 3], [0, 0]),
        *map(tf.constant, ([0.9, 0.2, 0.5], 0.7, 0.6, 1.2, 0.9, 1.1)),
    ),
    cuda=True,
    was_native=True,
)
