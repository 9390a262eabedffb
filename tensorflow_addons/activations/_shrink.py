"""The bounds that hardshrink and softshrink share."""

import numbers
import struct
from collections.abc import Callable, Sequence
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.dispatch import Op
from tensorflow_addons.activations import _elementwise

_NUMBERS = (float, numbers.Real)  # The first is much the quicker to test for.
_UNORDERED = "`lower` must not exceed `upper`, and neither may be NaN; got"


def define(name: str, native: Callable[..., tf.Tensor], python: Callable[..., tf.Tensor]) -> Op:
    """Declares an op whose implementations take `x`, `lower` and `upper`."""
    return _elementwise.define(
        name,
        native,
        python,
        example=(-0.5, 0.5),
        attributes={"lower": -0.5, "upper": 0.5, "float64_bounds": ()},
        to_arguments=_from_attributes,
    )


def run_kernel(op_type: str, x: tf.Tensor, lower: float, upper: float) -> tf.Tensor:
    """Runs the native op."""
    # A float attribute has 32 bits, so float64 bounds also travel as their bit patterns.
    bits = struct.unpack("2q", struct.pack("2d", lower, upper)) if x.dtype is tf.float64 else ()
    wrapper = getattr(_elementwise.LIBRARY.ops, op_type.replace(">", "_").lower())
    return wrapper(x, lower, upper, bits)


def _from_attributes(lower: float, upper: float, bits: Sequence[int]) -> Sequence[float]:
    return struct.unpack("2d", struct.pack("2q", *bits)) if bits else (lower, upper)


def run(op: Op, x: Any, lower: Any, upper: Any) -> tf.Tensor:
    """Checks the arguments and runs `op`. The kernels take bounds that are plain numbers."""
    x = checks.as_tensor(x, "x")
    if not (x.dtype.is_floating or x.dtype.is_integer):
        raise TypeError(f"`x` must hold real numbers, got {x.dtype.name}.")
    if isinstance(lower, _NUMBERS) and isinstance(upper, _NUMBERS):
        if not lower <= upper:  # type: ignore[operator]
            raise ValueError(f"{_UNORDERED} {lower} and {upper}.")
        return op(x, lower, upper)
    lower, upper = bounds_like(x, lower, upper)
    checks.require(lower <= upper, _UNORDERED, lower, upper)
    return op.python(x, lower, upper)


def bounds_like(x: tf.Tensor, lower: Any, upper: Any) -> tuple[tf.Tensor, tf.Tensor]:
    """The bounds, rounded to the dtype of `x`."""

    def convert(bound: Any, name: str) -> tf.Tensor:
        if not x.dtype.is_floating:
            return checks.as_tensor(bound, name, x.dtype)
        return checks.cast_like(bound, name, x)

    return convert(lower, "lower"), convert(upper, "upper")
