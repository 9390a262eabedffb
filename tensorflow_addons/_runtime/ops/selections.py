"""Keeps `tf.where` exact in ONNX.

tf2onnx writes it as a sum of two products, so an infinity or a NaN that was not chosen spoils the
result. It spares a selection whose condition is a test for NaN, so each is given that form here.
"""

import functools
import math
from collections.abc import Callable, Sequence
from typing import ParamSpec, TypeVar

import tensorflow as tf

from tensorflow_addons._runtime.ops import tf_private, tracing

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def exact_in_onnx(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """For a trace that tf2onnx is making. In others the NaN would spoil TFLite's quantization."""
    return _exact_when(tracing.is_for_onnx, function)


def exact_in_exports(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """For a function with infinities of its own, since any SavedModel may go on to ONNX."""
    return _exact_when(tracing.is_for_export, function)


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
        condition, *choices = op.inputs
        marks = tf.where(condition, math.nan, _number_from(choices))
        tf_private.replace_input(op, 0, tf.not_equal(marks, marks))


def _number_from(tensors: Sequence[tf.Tensor]) -> tf.Tensor | float:
    """A scalar that is no constant unless they all are. With constants the test would fold away."""
    if tf_private.in_xla():
        return 0.0
    firsts = [tf.reshape(x, [-1])[:1] for x in tensors if x.op.type != "Const"]
    return tf.reduce_sum(tf.cast(tf.concat(firsts, 0) > 0, tf.float32)) if firsts else 0.0
