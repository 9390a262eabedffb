"""Keeps `tf.where` exact in ONNX.

tf2onnx writes it as a sum of two products, so an infinity or a NaN that was not chosen spoils the
result. It spares a selection whose condition is a test for NaN, so each is given that form here.
"""

import functools
import math
from collections.abc import Callable
from typing import ParamSpec, TypeVar

import tensorflow as tf

from tensorflow_addons._runtime.ops import tf_private, tracing

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def exact_in_onnx(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """For a trace that tf2onnx is making. In others the NaN would keep TFLite from quantizing."""
    return _exact_when(tracing.is_for_onnx, function)


def exact_in_exports(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """For a function with infinities of its own, since any SavedModel may go on to ONNX."""
    return _exact_when(tracing.is_for_export, function)


def tied_to(data: tf.Tensor, condition: tf.Tensor) -> tf.Tensor:
    """`condition`, kept from becoming a constant, with which its test for NaN would fold away."""
    if not tracing.is_for_export() or tf_private.in_xla():
        return condition
    first = tf.reshape(data, [-1])[:1]
    return condition & (tf.reduce_sum(tf.cast(first > 0, tf.int32)) < 2)


def _exact_when(
    applies: Callable[[], bool], function: Callable[_Arguments, _Result]
) -> Callable[_Arguments, _Result]:
    @functools.wraps(function)
    def call(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        if not applies():
            return function(*args, **kwargs)
        with tf_private.on_each_new_op(_restate):
            return function(*args, **kwargs)

    return call


def _restate(op: tf.Operation) -> None:
    if op.type in ("Select", "SelectV2") and op.outputs[0].dtype.is_floating:
        marks = tf.where(op.inputs[0], math.nan, 0.0)
        tf_private.replace_input(op, 0, tf.not_equal(marks, marks))
