"""What lets one call be one op: arguments that need no op, and checks that cost no time."""

import contextlib
from collections.abc import Callable

import tensorflow as tf

from tensorflow_addons._runtime.ops import tf_private
from tensorflow_addons.image import _intensity

_NO_SCOPE = contextlib.nullcontext()


def scope(name: str) -> contextlib.AbstractContextManager[object]:
    """A name scope, which an eager call would pay for in vain."""
    return _NO_SCOPE if tf_private.executing_eagerly() else tf.name_scope(name)


def as_numbers(value: object, name: str, dtype: tf.DType, booleans: bool = False) -> tf.Tensor:
    """`_intensity.as_values`, also for a list of tensors that differ in dtype."""
    if type(value) not in (int, float):
        if isinstance(value, (list, tuple)) and any(map(tf.is_tensor, value)):
            parts = [as_numbers(part, name, dtype, booleans) for part in value]
            if all(part.shape.is_compatible_with(parts[0].shape) for part in parts):
                return tf.stack(parts)
        elif not booleans and getattr(getattr(value, "dtype", None), "name", None) == "bool":
            raise TypeError(f"`{name}` must hold real numbers, got dtype bool.")
    return _intensity.as_values(value, name, dtype)


def run(op: Callable[..., tf.Tensor], check: Callable[..., object], *args: object) -> tf.Tensor:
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
