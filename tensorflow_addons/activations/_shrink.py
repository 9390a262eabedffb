"""The bounds that hardshrink and softshrink share."""

import numbers

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons.utils.types import TensorLike

_NUMBERS = (float, numbers.Real)  # The first is much the quicker to test for.
_UNORDERED = "`lower` must not exceed `upper`, and neither may be NaN; got"


def run(op: Op, x: TensorLike, lower: TensorLike, upper: TensorLike) -> tf.Tensor:
    """Checks the arguments and runs `op`. The kernels take bounds that are plain numbers."""
    x = checks.as_real_tensor(x, "x", booleans=False)
    if isinstance(lower, _NUMBERS) and isinstance(upper, _NUMBERS):
        if not lower <= upper:  # type: ignore[operator]
            raise ValueError(f"{_UNORDERED} {lower} and {upper}.")
        return op(x, lower, upper)
    lower, upper = bounds_like(x, lower, upper)
    checks.require(lower <= upper, _UNORDERED, lower, upper)
    return op.python(x, lower, upper)


def bounds_like(x: tf.Tensor, lower: TensorLike, upper: TensorLike) -> tuple[tf.Tensor, tf.Tensor]:
    """The bounds, rounded to the dtype of `x`."""

    def convert(bound: TensorLike, name: str) -> tf.Tensor:
        if not x.dtype.is_floating:
            return checks.as_tensor(bound, name, x.dtype)
        return checks.cast_like(bound, name, x)

    return convert(lower, "lower"), convert(upper, "upper")
