"""Argument conversion and checks whose errors name the argument."""

import contextlib
import threading
from collections.abc import Iterator
from typing import Any

import tensorflow as tf

HALVES = (tf.float16, tf.bfloat16)
FLOATS = (*HALVES, tf.float32, tf.float64)


def as_tensor(
    value: Any, name: str, dtype: tf.DType | None = None, hint: tf.DType | None = None
) -> tf.Tensor:
    """Converts `value`, or raises a `TypeError` that names it. `hint` is used if it fits."""
    if dtype is None and isinstance(value, tf.Tensor):
        return value
    try:
        return tf.convert_to_tensor(value, dtype, dtype_hint=hint)
    except (TypeError, ValueError) as error:
        kind = "a tensor" if dtype is None else f"a tensor of {dtype.name}"
        raise TypeError(f"`{name}` must be {kind}, got {value!r:.200}: {error}") from None


def as_float_tensor(value: Any, name: str) -> tf.Tensor:
    """Converts `value`, which must hold floating-point numbers."""
    tensor = as_tensor(value, name)
    if not tensor.dtype.is_floating:
        raise TypeError(f"`{name}` must have a floating-point dtype, got {tensor.dtype.name}.")
    return tensor


def cast_like(value: Any, name: str, like: tf.Tensor) -> tf.Tensor:
    """Converts real numbers to the dtype of `like`, never by way of float32."""
    if isinstance(value, (int, float)):
        return tf.constant(float(value), like.dtype)
    tensor = as_tensor(value, name, hint=like.dtype)
    if not (tensor.dtype.is_floating or tensor.dtype.is_integer):
        raise TypeError(f"`{name}` must hold real numbers, got {value!r:.200}.")
    return tf.cast(tensor, like.dtype)


def widen(tensor: tf.Tensor) -> tf.Tensor:
    """Casts half precision to float32, in which it is computed."""
    return tf.cast(tensor, tf.float32) if tensor.dtype in HALVES else tensor


class _Scopes(threading.local):
    innermost: contextlib.ExitStack | None = None
    graph: tf.Graph | None = None


_scopes = _Scopes()


@contextlib.contextmanager
def checked_scope(name: str) -> Iterator[None]:
    """A name scope whose ops wait for its earlier `require`s, so none fails ahead of a check."""
    outer = _scopes.innermost, _scopes.graph
    with tf.name_scope(name), contextlib.ExitStack() as stack:
        _scopes.innermost, _scopes.graph = stack, tf.compat.v1.get_default_graph()
        try:
            yield
        finally:
            _scopes.innermost, _scopes.graph = outer


def require(condition: Any, message: str, *values: Any) -> None:
    """Checks that all of `condition` holds; `values` are shown after `message`.

    Raises `ValueError` at once where the condition is known, and otherwise
    `InvalidArgumentError` when the graph runs. XLA drops checks of the second kind.
    """
    known = tf.get_static_value(condition) if tf.is_tensor(condition) else condition
    if known is None:
        check = tf.debugging.Assert(tf.reduce_all(condition), [message, *values], summarize=8)
        if _scopes.innermost is not None and getattr(check, "graph", None) is _scopes.graph:
            _scopes.innermost.enter_context(tf.control_dependencies([check]))
    elif not (known.all() if hasattr(known, "all") else known):
        raise ValueError(" ".join([message, *map(_show, values)]))


def _show(value: Any) -> str:
    known = tf.get_static_value(value) if tf.is_tensor(value) else value
    return f"{value if known is None else known!s:.200}"
