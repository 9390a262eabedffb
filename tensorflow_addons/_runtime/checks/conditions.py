"""Checks of values: at once where they are known, and otherwise when the graph runs."""

import contextlib
import threading
from collections.abc import Iterator

import numpy as np
import tensorflow as tf


class _Scopes(threading.local):
    innermost: contextlib.ExitStack | None = None
    graph: tf.Graph | None = None


_scopes = _Scopes()


@contextlib.contextmanager
def checked_scope(name: str) -> Iterator[None]:
    """A name scope whose ops wait for its earlier `require`s, so none fails ahead of a check."""
    with tf.name_scope(name), _waiting_for_checks():
        yield


def checked_in_sessions() -> contextlib.AbstractContextManager[None]:
    """TensorFlow 1's sessions run only the checks that a result waits for; this makes it wait."""
    runs_all = tf.executing_eagerly() or tf.inside_function()
    return contextlib.nullcontext() if runs_all else _waiting_for_checks()


@contextlib.contextmanager
def _waiting_for_checks() -> Iterator[None]:
    outer = _scopes.innermost, _scopes.graph
    with contextlib.ExitStack() as stack:
        _scopes.innermost, _scopes.graph = stack, tf.compat.v1.get_default_graph()
        try:
            yield
        finally:
            _scopes.innermost, _scopes.graph = outer


def require(
    condition: bool | np.bool_ | np.ndarray | tf.Tensor, message: str, *values: object
) -> tf.Operation | None:
    """Checks that all of `condition` holds; `values` are shown after `message`.

    Raises `ValueError` at once where the condition is known. Otherwise it returns an op that raises
    `InvalidArgumentError` when the graph runs, and that XLA drops.
    """
    known = tf.get_static_value(condition) if tf.is_tensor(condition) else condition
    if known is None:
        check = tf.debugging.Assert(tf.reduce_all(condition), [message, *values], summarize=8)
        if _scopes.innermost is not None and getattr(check, "graph", None) is _scopes.graph:
            _scopes.innermost.enter_context(tf.control_dependencies([check]))
        return check
    if not (known.all() if hasattr(known, "all") else known):
        raise ValueError(" ".join([message, *map(_show, values)]))
    return None


def after(check: tf.Operation | None, tensor: tf.Tensor) -> tf.Tensor:
    """`tensor`, once a check has passed, so that later ops' vaguer errors do not come first."""
    if check is None:
        return tensor
    # A reshape cannot do the waiting: the graph optimizer may drop it, and the wait with it.
    with tf.control_dependencies([check]):
        return tf.identity(tensor)


def _show(value: object) -> str:
    known = tf.get_static_value(value) if tf.is_tensor(value) else value
    return f"{value if known is None else known!s:.200}"
