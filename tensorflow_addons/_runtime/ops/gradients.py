"""Derivatives of native ops that come from their Python implementations."""

from collections.abc import Callable, Sequence
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime.ops import loops


@loops.with_v2_control_flow
def pull_back(
    function: Callable[..., Any], inputs: Sequence[tf.Tensor], upstream: Sequence[Any]
) -> list[Any]:
    """The gradient of `function(*inputs)` for each input; None where it is not a float."""

    def differentiate(inputs: list[tf.Tensor], upstream: list, by_tape: bool) -> list:
        # Copies keep apart the roles of a tensor that is passed twice.
        inputs = [tf.identity(x) for x in inputs]
        floats = [x for x in inputs if x.dtype.is_floating]
        with tf.GradientTape(watch_accessed_variables=False) as tape:
            tape.watch(floats)
            outputs = tf.nest.flatten(function(*inputs))
        used = [
            (tf.convert_to_tensor(y), tf.convert_to_tensor(dy))
            for y, dy in zip(outputs, upstream, strict=True)
            if dy is not None and y.dtype.is_floating
        ]
        gradient = tape.gradient if by_tape else tf.gradients
        return gradient([y for y, _ in used], floats, [dy for _, dy in used])

    found = differentiate(list(inputs), list(upstream), True)
    if tf.executing_eagerly() and all(gradient is None for gradient in found):
        # A tape records nothing while forward mode runs a custom gradient.
        found = tf.function(differentiate, autograph=False)(list(inputs), list(upstream), False)
    gradients = iter(found)

    def dense(x: tf.Tensor) -> tf.Tensor:
        gradient = next(gradients)
        return tf.zeros_like(x) if gradient is None else tf.convert_to_tensor(gradient)

    return [dense(x) if x.dtype.is_floating else None for x in inputs]


def differentiate_as(op_type: str, equivalent: Callable[..., Any]) -> None:
    """Gives a native op the gradient of `equivalent(op, *op.inputs)`.

    This is how a gradient kernel gets derivatives of its own: its equivalent is `pull_back`
    of the forward op's Python implementation.
    """

    @tf.RegisterGradient(op_type)
    def gradient(op: tf.Operation, *upstream: Any) -> list[Any]:
        return pull_back(lambda *inputs: equivalent(op, *inputs), op.inputs, upstream)
