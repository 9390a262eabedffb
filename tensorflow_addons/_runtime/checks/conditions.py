"""Checks of values: at once where they are known, and otherwise when the graph runs.

XLA and TFLite drop a graph's assertions. So each check also reports to the `guarded` function
around it, whose results turn to NaN if it failed.
"""

import contextlib
import functools
import inspect
import operator
import threading
from collections.abc import Callable, Iterator
from typing import ParamSpec, TypeVar

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import tf_v1

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class _Guard:
    """The checks that one call has put into its graph."""

    def __init__(self, waits: contextlib.ExitStack) -> None:
        self.graph = tf_v1.get_default_graph()
        self.waits = waits
        self.verdicts: list[tf.Tensor] = []
        self.may_be_dropped = True


class _Guards(threading.local):
    innermost: _Guard | None = None


_guards = _Guards()


def guarded(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Decorates a function whose results are `spoilt_unless` every `require` in it holds.

    Its ops also wait for its earlier checks, so that none fails ahead of one with a vaguer error.
    The body of a loop or a branch is a graph of its own, and needs a guard of its own.
    """

    @functools.wraps(function)
    def call(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        if tf.executing_eagerly() or _current_guard() is not None:
            return function(*args, **kwargs)
        with _new_guard() as guard:
            results = function(*args, **kwargs)
            if not (guard.verdicts and guard.may_be_dropped):
                return results
            return spoilt_unless(functools.reduce(operator.and_, guard.verdicts), results)

    # tf_keras does not look through `wraps` to see whether a `call` takes `training`.
    vars(call)["__signature__"] = inspect.signature(function)
    return call


def note_that_assertions_run() -> None:
    """Spares the guard its pass over the results, in a graph that only TensorFlow can run."""
    if guard := _current_guard():
        guard.may_be_dropped = False


def _current_guard() -> _Guard | None:
    guard = _guards.innermost
    return guard if guard and guard.graph is tf_v1.get_default_graph() else None


@contextlib.contextmanager
def _new_guard() -> Iterator[_Guard]:
    outer = _guards.innermost
    with tf.variable_creator_scope(_create_without_waiting), contextlib.ExitStack() as waits:
        _guards.innermost = _Guard(waits)
        try:
            yield _guards.innermost
        finally:
            _guards.innermost = outer


def spoilt_unless(passed: tf.Tensor, results: _Result) -> _Result:
    """`results` if the scalar `passed` holds. If not, floats and their gradients are NaN, integers
    are -1 or, without a sign, their largest value, and booleans are False.
    """

    def spoil(result: object) -> object:
        if not isinstance(result, tf.Tensor):
            return result
        dtype = result.dtype
        if dtype.is_floating or dtype.is_complex:
            return result * tf.cast(tf.where(passed, 1.0, np.nan), dtype)
        if dtype.is_integer:
            return tf.where(
                passed, result, tf.constant(dtype.max if dtype.is_unsigned else -1, dtype)
            )
        return result & passed if dtype.is_bool else result

    return tf.nest.map_structure(spoil, results)


def require(
    condition: bool | np.bool_ | np.ndarray | tf.Tensor, message: str, *values: object
) -> tf.Operation | None:
    """Checks that all of `condition` holds; `values` are shown after `message`.

    Raises `ValueError` at once where the condition is known. Otherwise it returns an op that raises
    `InvalidArgumentError` when the graph runs.
    """
    if condition is True:  # `tf.is_tensor` takes long to say no.
        return None
    known = tf.get_static_value(condition) if tf.is_tensor(condition) else condition
    if known is None:
        passed = tf.reduce_all(condition)
        check = tf.debugging.Assert(passed, [message, *values], summarize=8)
        if guard := _current_guard():
            guard.verdicts.append(passed)
            guard.waits.enter_context(tf.control_dependencies([check]))
        return check
    if not np.all(known):
        raise ValueError(" ".join([message, *map(_show, values)]))
    return None


def _create_without_waiting(create: Callable[..., tf.Variable], **options: object) -> tf.Variable:
    """A layer may be built inside a guard, and its first values are computed outside the graph."""
    with tf.control_dependencies(None):
        return create(**options)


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
