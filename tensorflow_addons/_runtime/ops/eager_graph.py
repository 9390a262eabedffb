"""Runs a function of many small ops as one graph when it is called eagerly."""

import functools
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar, cast

import tensorflow as tf

_Function = TypeVar("_Function", bound=Callable[..., Any])


class _Argument(NamedTuple):
    """What a trace may know about a tensor."""

    dtype: tf.DType
    shape: tuple[int | None, ...]


def _describe(value: object) -> Hashable:
    if not isinstance(value, tf.Tensor):
        return value
    shape = value.shape.as_list()
    known = shape[-1:] if len(shape) > 1 else []
    return _Argument(value.dtype, (*[None] * (len(shape) - len(known)), *known))


def graph_when_eager(function: _Function) -> _Function:
    """Decorates a pure function whose positional arguments are tensors or hashable options.

    `tf.function` would either trace for every batch size or, with `reduce_retracing`, forget
    ranks too. Here a trace knows each rank and, from rank 2 on, the size of the last axis.
    Inside a graph the function is inlined, without AutoGraph.
    """

    @functools.lru_cache(maxsize=64)
    def trace(*described: object) -> Callable[..., Any]:
        def of_tensors(*tensors: tf.Tensor) -> Any:
            given = iter(tensors)
            return function(*[next(given) if isinstance(x, _Argument) else x for x in described])

        specs = [tf.TensorSpec(x.shape, x.dtype) for x in described if isinstance(x, _Argument)]
        return tf.function(of_tensors, autograph=False).get_concrete_function(*specs)

    @tf.autograph.experimental.do_not_convert
    @functools.wraps(function)
    def wrapper(*args: object) -> Any:
        # A trace made under a strategy would stay pinned to the device of one replica.
        if (
            not tf.executing_eagerly()
            or tf.config.functions_run_eagerly()
            or tf.distribute.has_strategy()
        ):
            return function(*args)
        return trace(*map(_describe, args))(*[x for x in args if isinstance(x, tf.Tensor)])

    return cast(_Function, wrapper)
