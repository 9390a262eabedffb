"""The activations that have native kernels: both implementations, and their gradients."""

import functools
import math
import struct
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import gradients, tf_private, tracing
from tensorflow_addons._runtime.ops.dispatch import Op, Xla
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.activations import _shrink
from tensorflow_addons.activations._slope import with_slope
from tensorflow_addons.utils.types import TensorLike

_LIBRARY = Library("activations", "activation")


def _define(
    name: str,
    native: Callable[..., tf.Tensor],
    python: Callable[..., tf.Tensor],
    *,
    example: Sequence[object] = (),
    attributes: Mapping[str, object] = {},
    to_arguments: Callable[..., Sequence[object]] = lambda *values: values,
) -> Op:
    """Declares the ops `Addons>Name` and `Addons>NameGrad`, with all their derivatives.

    Args:
        name: The activation's public name.
        native: Takes `x` and the activation's other arguments.
        python: Takes the same.
        example: Typical values of the other arguments.
        attributes: The attributes of both ops, with their defaults.
        to_arguments: Turns their values back into the other arguments.
    """
    op_type = f"Addons>{name.capitalize()}"

    def attribute(op: tf.Operation, key: str) -> object:
        try:
            return op.get_attr(key)
        except KeyError:  # A tape records only those that an eager call named.
            return attributes[key]

    @tf.RegisterGradient(op_type)
    def gradient(op: tf.Operation, upstream: tf.Tensor) -> tf.Tensor:
        kernel = getattr(_LIBRARY.ops, f"addons_{name}_grad")
        return kernel(upstream, op.inputs[0], **{key: attribute(op, key) for key in attributes})

    def gradient_in_python(op: tf.Operation, upstream: tf.Tensor, x: tf.Tensor) -> tf.Tensor | None:
        arguments = to_arguments(*map(op.get_attr, attributes))
        return gradients.pull_back(lambda x: python(x, *arguments), [x], [upstream])[0]

    gradients.differentiate_as(f"{op_type}Grad", gradient_in_python)
    for each in (op_type, f"{op_type}Grad"):
        _LIBRARY.on_load.append(functools.partial(tf_private.vectorize_as_elementwise, each))
    return Op(
        name=f"activations.{name}",
        op_type=op_type,
        library=_LIBRARY,
        native=native,
        python=python,
        dtypes=checks.FLOATS,
        example=lambda: (tf.constant(np.linspace(-6, 6, 101), tf.float32), *example),
        cuda=True,
        xla=Xla.FUSED,
    )


def _tanhshrink_custom_op(x: tf.Tensor) -> tf.Tensor:
    return _LIBRARY.ops.addons_tanhshrink(x)


def _tanhshrink_py(x: tf.Tensor) -> tf.Tensor:
    wide = checks.widen(x)
    return tf.cast(wide - tf.tanh(wide), x.dtype)


TANHSHRINK = _define("tanhshrink", _tanhshrink_custom_op, _tanhshrink_py)


def _lisht_custom_op(x: tf.Tensor) -> tf.Tensor:
    return _LIBRARY.ops.addons_lisht(x)


def _lisht_formula(x: tf.Tensor) -> tuple[tf.Tensor, Callable[[], tf.Tensor]]:
    tanh = tf.tanh(x)
    # The clip changes no value; it keeps out infinity times zero.
    return x * tanh, lambda: tanh + tf.raw_ops.TanhGrad(y=tanh, dy=tf.clip_by_value(x, -20.0, 20.0))


def _lisht_py(x: tf.Tensor) -> tf.Tensor:
    return with_slope(_lisht_formula, x)


LISHT = _define("lisht", _lisht_custom_op, _lisht_py)


def _mish_custom_op(x: tf.Tensor) -> tf.Tensor:
    return _LIBRARY.ops.addons_mish(x)


def _mish_formula(x: tf.Tensor) -> tuple[tf.Tensor, Callable[[], tf.Tensor]]:
    # Beyond these limits the gate is exactly 0 or 1, and infinities would turn into NaN.
    raised = tf.maximum(x, -800.0)
    clipped = tf.minimum(raised, 20.0)
    exp = tf.exp(clipped)
    # tanh(log(1 + e)) is n / (n + 2) with n = e * (e + 2).
    n = exp * (exp + 2.0)
    total = n + 2.0
    gate = n / total
    return raised * gate, lambda: gate + clipped * (n - exp) / tf.square(0.5 * total)


def _mish_py(x: tf.Tensor) -> tf.Tensor:
    return with_slope(_mish_formula, x)


MISH = _define("mish", _mish_custom_op, _mish_py)


# Beyond this GELU's gate is exactly 0 or 1, and infinities would turn into NaN.
_SATURATED = 40.0
_LINEAR = 2 * math.sqrt(2 / math.pi)
_CUBIC = 0.044715 * _LINEAR


def _gelu_custom_op(x: tf.Tensor, approximate: bool) -> tf.Tensor:
    return _LIBRARY.ops.addons_gelu(x, approximate)


def _gelu_tanh_formula(x: tf.Tensor) -> tuple[tf.Tensor, Callable[[], tf.Tensor]]:
    raised = tf.maximum(x, -_SATURATED)
    gate = tf.sigmoid(raised * (_LINEAR + _CUBIC * tf.square(raised)))

    def slope() -> tf.Tensor:
        clipped = tf.minimum(raised, _SATURATED)
        inner = clipped * (_LINEAR + 3 * _CUBIC * tf.square(clipped))
        return gate + tf.raw_ops.SigmoidGrad(y=gate, dy=inner)

    return raised * gate, slope


def _gelu_py(x: tf.Tensor, approximate: bool) -> tf.Tensor:
    if approximate:
        return with_slope(_gelu_tanh_formula, x)
    wide = tf.maximum(checks.widen(x), -_SATURATED)
    clipped = tf.minimum(wide, _SATURATED)
    if x.dtype == tf.float64:
        # `tf.nn.gelu` rounds its constant to float32.
        y = wide * (0.5 * tf.math.erfc(-math.sqrt(0.5) * clipped))
    else:
        gelu = _gelu_through_erf if tracing.is_for_export() else tf.nn.gelu
        y = tf.where(wide <= _SATURATED, gelu(clipped), wide)
    return tf.cast(y, x.dtype)


def _gelu_through_erf(x: tf.Tensor) -> tf.Tensor:
    """ONNX lacks the erfc of `tf.nn.gelu`. TFLite lacks erf too, but knows this form as a whole."""
    return 0.5 * x * (1 + tf.math.erf(x * math.sqrt(0.5)))


GELU = _define("gelu", _gelu_custom_op, _gelu_py, example=(True,), attributes={"approximate": True})


def _bounds_of_attributes(lower: float, upper: float, bits: Sequence[int]) -> Sequence[float]:
    return struct.unpack("2d", struct.pack("2q", *bits)) if bits else (lower, upper)


def _bounds_as_attributes(
    x: tf.Tensor, lower: float, upper: float
) -> tuple[float, float, Sequence[int]]:
    # A float attribute has 32 bits, so float64 bounds also travel as their bit patterns.
    bits = struct.unpack("2q", struct.pack("2d", lower, upper)) if x.dtype is tf.float64 else ()
    return lower, upper, bits


def _define_shrink(
    name: str, native: Callable[..., tf.Tensor], python: Callable[..., tf.Tensor]
) -> Op:
    """Declares an op whose implementations take `x`, `lower` and `upper`."""
    return _define(
        name,
        native,
        python,
        example=(-0.5, 0.5),
        attributes={"lower": -0.5, "upper": 0.5, "float64_bounds": ()},
        to_arguments=_bounds_of_attributes,
    )


def _hardshrink_custom_op(x: tf.Tensor, lower: float, upper: float) -> tf.Tensor:
    return _LIBRARY.ops.addons_hardshrink(x, *_bounds_as_attributes(x, lower, upper))


def _hardshrink_py(x: tf.Tensor, lower: TensorLike, upper: TensorLike) -> tf.Tensor:
    lower, upper = _shrink.bounds_like(x, lower, upper)
    inside = (x >= lower) & (x <= upper)
    return tf.where(inside, tf.zeros((), x.dtype), x)


HARDSHRINK = _define_shrink("hardshrink", _hardshrink_custom_op, _hardshrink_py)


def _softshrink_custom_op(x: tf.Tensor, lower: float, upper: float) -> tf.Tensor:
    return _LIBRARY.ops.addons_softshrink(x, *_bounds_as_attributes(x, lower, upper))


def _softshrink_py(x: tf.Tensor, lower: TensorLike, upper: TensorLike) -> tf.Tensor:
    lower, upper = _shrink.bounds_like(x, lower, upper)
    below = x < lower
    inside = ~below & (x <= upper)
    return tf.where(inside, tf.zeros((), x.dtype), x - tf.where(below, lower, upper))


SOFTSHRINK = _define_shrink("softshrink", _softshrink_custom_op, _softshrink_py)
