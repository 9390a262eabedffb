"""Derivatives of native ops that come from their Python implementations."""

from collections.abc import Callable, Sequence
from typing import TypeAlias, TypeVar

import tensorflow as tf

from tensorflow_addons._runtime.ops import loops, tf_private

Gradient: TypeAlias = tf.Tensor | tf.IndexedSlices | None
_Result = TypeVar("_Result")


@loops.with_v2_control_flow
def of_function(
    function: Callable[..., object], inputs: Sequence[tf.Tensor], upstream: Sequence[Gradient]
) -> list[Gradient]:
    """The gradient of `function(*inputs)` for each input, as TensorFlow gives it."""

    def differentiate(inputs: list[tf.Tensor], upstream: list, by_tape: bool) -> list[Gradient]:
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
        found = iter(gradient([y for y, _ in used], floats, [dy for _, dy in used]))
        return [next(found) if x.dtype.is_floating else None for x in inputs]

    by_tape = _tapes_record()
    if tf.executing_eagerly() and not by_tape:
        return tf.function(differentiate, autograph=False)(list(inputs), list(upstream), False)
    return differentiate(list(inputs), list(upstream), by_tape)


def _tapes_record() -> bool:
    """None does while TensorFlow works out a forward-mode slope, and its gradients are all None."""
    x = tf.zeros([])
    with tf.GradientTape(watch_accessed_variables=False) as tape:
        tape.watch(x)
        y = tf.identity(x)
    return tape.gradient(y, x) is not None


def dense(gradient: Gradient, x: tf.Tensor) -> tf.Tensor:
    """The gradient for `x` as a tensor."""
    return tf.zeros_like(x) if gradient is None else tf.convert_to_tensor(gradient)


def pull_back(
    function: Callable[..., object], inputs: Sequence[tf.Tensor], upstream: Sequence[Gradient]
) -> list[tf.Tensor | None]:
    """The dense gradient of `function(*inputs)` for each input; None where it is not a float."""
    found = zip(of_function(function, inputs, upstream), inputs, strict=True)
    return [dense(gradient, x) if x.dtype.is_floating else None for gradient, x in found]


def pull_back_or_zeros(
    function: Callable[..., object], inputs: Sequence[tf.Tensor], upstream: Sequence[Gradient]
) -> list[tf.Tensor]:
    """`pull_back`, with a tensor for every input."""
    return list(map(dense, of_function(function, inputs, upstream), inputs))


def recomputing(
    function: Callable[..., _Result], first_derivative: Callable[..., list[tf.Tensor]] | None = None
) -> Callable[..., _Result]:
    """`function` of tensors, whose derivatives of every order start again from its inputs.

    TensorFlow's own gradient of a loop keeps lists. Those cannot leave a compiled function, and
    forward mode cannot add them up.

    Args:
        function: Takes every tensor that it uses as an argument.
        first_derivative: From those and the gradients of the outputs to those of the float inputs.
    """

    @tf.custom_gradient
    def call(*inputs: tf.Tensor) -> tuple[_Result, Callable[..., Sequence[Gradient]]]:
        def derivative(*both: tf.Tensor) -> list[tf.Tensor]:
            found = pull_back(function, both[: len(inputs)], both[len(inputs) :])
            return [gradient for gradient in found if gradient is not None]

        def gradient(*upstream: tf.Tensor) -> Sequence[Gradient]:
            found = iter(recomputing(first_derivative or derivative)(*inputs, *upstream))
            return [next(found) if x.dtype.is_floating else None for x in inputs]

        return function(*inputs), gradient

    # Forward mode reaches only the tensors of the graph that holds the custom gradient.
    return lambda *inputs: call(*map(tf.identity, inputs))


@tf.autograph.experimental.do_not_convert
def call_in_graph(function: Callable[..., _Result], *args: object, **kwargs: object) -> _Result:
    """Calls `function` while tracing, as a single step if forward mode is following an argument.

    In a graph TensorFlow cannot carry a slope op by op through loops, lists or `tf.ensure_shape`,
    but it can through a whole function.
    """
    leaves = tf.nest.flatten((args, kwargs))
    tensors = {i: leaf for i, leaf in enumerate(leaves) if isinstance(leaf, tf.Tensor)}
    floats = {i: x for i, x in tensors.items() if x.dtype.is_floating}
    if not tf_private.has_tangents(list(floats.values())):
        return function(*args, **kwargs)

    def step(floats: dict[int, tf.Tensor]) -> _Result:
        # Forward mode cannot take a gradient in slices, and that of a reshape is dense.
        floats = {i: tf.reshape(x, tf.shape(x)) for i, x in floats.items()}
        inner = [floats.get(i, leaf) for i, leaf in enumerate(leaves)]
        positional, named = tf.nest.pack_sequence_as((args, kwargs), inner)
        return function(*positional, **named)

    return tf.function(step, autograph=False).get_concrete_function(floats)(floats)


def differentiate_as(op_type: str, equivalent: Callable[..., object]) -> None:
    """Gives a native op the gradient of `equivalent(op, *op.inputs)`.

    This is how a gradient kernel gets derivatives of its own: its equivalent is `pull_back`
    of the forward op's Python implementation.
    """

    @tf.RegisterGradient(op_type)
    def gradient(op: tf.Operation, *upstream: tf.Tensor) -> Sequence[Gradient]:
        return pull_back(lambda *inputs: equivalent(op, *inputs), op.inputs, upstream)
