"""What lets one call be one op: arguments that need no op, and checks that cost no time."""

import contextlib
import functools
from collections.abc import Callable

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import tf_private
from tensorflow_addons.image import _intensity

_NO_SCOPE = contextlib.nullcontext()


def scope(name: str) -> contextlib.AbstractContextManager[object]:
    """A name scope, which an eager call would pay for in vain."""
    return _NO_SCOPE if tf_private.executing_eagerly() else tf.name_scope(name)


def as_numbers(value: object, name: str, dtype: tf.DType, booleans: bool = False) -> tf.Tensor:
    """Converts real numbers to `dtype`, which rounds and saturates if it is an integer.

    Only a tensor of another dtype, or a list of tensors, takes any op.
    """
    if type(value) in (int, float):
        return (_remembered if tf_private.executing_eagerly() else _constant)(value, dtype)
    if isinstance(value, tf.Tensor) and value.dtype == dtype:
        return value
    if not any(map(tf.is_tensor, tf.nest.flatten(value))):
        with contextlib.suppress(ValueError):  # The conversion below names a ragged list.
            if np.asarray(value).dtype.kind in "iuf":
                return _constant(value, dtype)
    elif isinstance(value, (list, tuple)):
        parts = [as_numbers(part, name, dtype, booleans) for part in value]
        if all(part.shape.is_compatible_with(parts[0].shape) for part in parts):
            return tf.stack(parts)
    return _intensity.narrow(
        checks.as_real_tensor(value, name, tf.float64, booleans=booleans), dtype
    )


def _constant(value: object, dtype: tf.DType) -> tf.Tensor:
    values = np.asarray(value)
    if dtype.is_integer:
        whole = np.rint(np.nan_to_num(values)) if values.dtype.kind == "f" else values
        fitted = [min(max(int(x), dtype.min), dtype.max) for x in whole.flat]
        values = np.array(fitted, dtype.as_numpy_dtype).reshape(values.shape)
    with np.errstate(over="ignore"):
        return tf.constant(values.astype(dtype.as_numpy_dtype))


_remembered = functools.lru_cache(maxsize=256)(_constant)


def run(op: Callable[..., tf.Tensor], check: Callable[..., None], *args: object) -> tf.Tensor:
    """`op(*args)`, where `check(*args)` raises `ValueError` for the faults that are known already.

    The kernel finds those too, so an eager call is checked here only once it has failed.
    """
    if not tf_private.executing_eagerly():
        check(*args)
        return op(*args)
    try:
        return op(*args)
    except tf.errors.InvalidArgumentError as error:
        failure = error
    check(*args)
    raise failure
