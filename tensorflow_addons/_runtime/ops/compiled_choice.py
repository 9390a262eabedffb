"""Leaves it to XLA whether a call runs the kernel or the Python implementation.

A custom call cannot take a tensor whose size depends on the data, and only the compiler knows
which those are. So both implementations are traced, as the branches of a `Case` whose index is a
constant to XLA, which compiles only the branch that it names. A gradient is another such `Case`.
"""

import dataclasses
import weakref
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
import tensorflow as tf

from tensorflow_addons import options
from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import custom_calls, gradients, padded_axes, tf_private, tracing

_Function: TypeAlias = Callable[..., object]
_GRADIENT = "Addons>CompiledChoice"
# A branch knows the values of constants up to this size, as a call outside one would.
_LARGEST_CONSTANT = 16


class _Operand(NamedTuple):
    """What a branch knows of one of its inputs."""

    spec: tf.TensorSpec
    value: bytes | None = None

    @classmethod
    def of(cls, tensor: tf.Tensor) -> "_Operand":
        count = tensor.shape.num_elements()
        is_small = count is not None and count <= _LARGEST_CONSTANT
        value = tf.get_static_value(tensor) if is_small else None
        spec = tf.TensorSpec(tensor.shape, tensor.dtype)
        return cls(spec, None if value is None else np.asarray(value).tobytes())

    def inside(self, placeholder: tf.Tensor) -> tf.Tensor:
        if self.value is None:
            return placeholder
        values = np.frombuffer(self.value, self.spec.dtype.as_numpy_dtype)
        return tf.constant(values.reshape(self.spec.shape.as_list()))


@dataclasses.dataclass(frozen=True, eq=False)
class _Pair:
    """Two functions of the same tensors, which return the same tensors. It holds no graph."""

    native: _Function
    python: _Function
    operands: tuple[_Operand, ...]
    is_gradient: bool = False


class _Traced(NamedTuple):
    pair: _Pair
    branches: list[tf.types.experimental.ConcreteFunction]


# By the name of the native branch, which is all that a graph or a tape remembers of a `Case`.
_PAIRS: dict[str, _Pair] = {}
# Calls that are alike share their traces, for as long as the function around them lives.
_TRACES: weakref.WeakKeyDictionary[tf.Graph, dict[Hashable, _Traced]] = weakref.WeakKeyDictionary()


def call(
    native: _Function, python: _Function, args: Sequence[object], size_arguments: Sequence[int]
) -> object:
    """Calls `native(*args)` in custom calls or, if a size depends on the data, `python(*args)`.

    Args:
        native: Calls `library.ops`.
        python: The same function in TensorFlow's own ops.
        args: Tensors, variables and plain values, also in lists and tuples.
        size_arguments: Those whose values decide the shape of an output.
    """
    leaves = tf.nest.flatten(args)
    numbered = tf.nest.pack_sequence_as(args, list(range(len(leaves))))
    plain = [None if tf.is_tensor(leaf) else leaf for leaf in leaves]
    tensors = {i: tf.convert_to_tensor(x) for i, x in enumerate(leaves) if tf.is_tensor(x)}
    places = list(tensors)
    sizes = {
        i: tf.TensorSpec(tensors[i].shape, tensors[i].dtype)
        for i in tf.nest.flatten([numbered[index] for index in size_arguments])
        if i in tensors and tf.get_static_value(tensors[i]) is None
    }
    inputs = [_as_axes(x) if i in sizes else x for i, x in tensors.items()]

    def of_tensors(function: _Function) -> _Function:
        def run(*inputs: tf.Tensor) -> object:
            given = dict(zip(places, inputs, strict=True))
            given |= {i: _from_axes(given[i], spec) for i, spec in sizes.items()}
            return function(*tf.nest.map_structure(lambda i: given.get(i, plain[i]), numbered))

        return checks.guarded(run)

    pair = _Pair(of_tensors(native), of_tensors(python), tuple(map(_Operand.of, inputs)))
    key = native, python, repr((numbered, sizes)), *map(_hashable, plain), pair.operands
    return _run(key, lambda: pair, inputs)


def _as_axes(sizes: tf.Tensor) -> tf.Tensor:
    """An empty array with an axis for each size, one longer so that -1 can stand for the negative.

    A branch knows the shapes of its inputs as XLA compiles. To know their values too it would need
    an attribute under which XLA refuses padded tensors.
    """
    if sizes.dtype != tf.int32:
        sizes = tf.cast(tf.minimum(tf.cast(sizes, tf.int64), tf.int32.max), tf.int32)
    sizes = tf.minimum(tf.maximum(tf.reshape(sizes, [-1]), -1), tf.int32.max - 1)
    return tf.zeros(tf.concat([[0], sizes + 1], 0), tf.bool)


def _from_axes(axes: tf.Tensor, spec: tf.TensorSpec) -> tf.Tensor:
    sizes = tf.cast(tf.shape(axes)[1:] - 1, spec.dtype)
    return tf.reshape(sizes, [-1 if size is None else size for size in spec.shape.as_list()])


def _hashable(value: object) -> Hashable:
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    return repr(value), value  # 0, 0.0, -0.0 and False are equal, but are not the same argument.


def _trace_native(pair: _Pair) -> tf.types.experimental.ConcreteFunction:
    with custom_calls.hosting():
        return _trace(lambda *inputs: _through_idle_loop(pair.native(*inputs)), pair.operands)


def _through_idle_loop(results: object) -> object:
    """Passes `results` through a loop that never runs, and that XLA's optimizer removes.

    To bound a size that is computed from a result, XLA follows the result back until it meets a
    loop. Were it to meet a custom call first, it would refuse the program or abort the process.
    """
    state = [tf.constant(0), *tf.nest.flatten(results)]
    _, *passed = tf.while_loop(lambda i, *_: i < 0, lambda i, *rest: [i + 1, *rest], state)
    return tf.nest.pack_sequence_as(results, passed)


def _trace_python(pair: _Pair) -> tf.types.experimental.ConcreteFunction:
    with options.python_ops():
        return _trace(lambda *xs: pair.python(*map(padded_axes.as_stated, xs)), pair.operands)


def _trace(
    function: _Function, operands: Sequence[_Operand]
) -> tf.types.experimental.ConcreteFunction:
    def branch(*inputs: tf.Tensor) -> object:
        return function(*map(_Operand.inside, operands, inputs))

    # A gradient may be traced from outside the compiled function.
    with tf_private.xla_context():
        traceable = tf.function(branch, autograph=False)
        return traceable.get_concrete_function(*[operand.spec for operand in operands])


def _run(key: Hashable, make_pair: Callable[[], _Pair], tensors: Sequence[tf.Tensor]) -> object:
    traces = _TRACES.setdefault(tf_private.outermost_graph(), {})
    if key not in traces:
        pair = make_pair()
        traces[key] = _Traced(pair, [_trace_native(pair), _trace_python(pair)])
        _PAIRS[tf.compat.as_str(traces[key].branches[0].name)] = pair
    pair, branches = traces[key]
    if not branches[0].outputs:  # As for the gradient of arguments that have none.
        return branches[0].structured_outputs
    sizes = [padded_axes.true_shape(x) for x in tensors]
    tf_private.vectorize_case(_run_again)
    outputs = tf_private.case(padded_axes.any_depends_on_data(sizes), branches, tensors, _GRADIENT)
    for output, *both in zip(outputs, *(branch.outputs for branch in branches), strict=True):
        # The branches of a gradient may give different numbers of slices.
        for known in [] if pair.is_gradient else both:
            output.set_shape(known.shape)
    return tf.nest.pack_sequence_as(branches[0].structured_outputs, outputs)


def _run_again(op: tf.Operation) -> Callable[[Sequence[tf.Tensor]], list[tf.Tensor]] | None:
    """What repeats a `Case` of ours on other inputs, for `tf.vectorized_map`."""
    pair = _PAIRS.get(tf_private.first_branch_of(op))
    if pair is None:
        return None
    return lambda tensors: tf.nest.flatten(_run(pair, lambda: pair, tensors))


@tf.RegisterGradient(_GRADIENT)
def _gradient(op: tf.Operation, *upstream: gradients.Gradient) -> list[gradients.Gradient]:
    pair, inputs = _PAIRS[tf_private.first_branch_of(op)], list(op.inputs)[1:]
    wanted = tuple(
        index
        for index, x in enumerate(inputs)
        if x.dtype.is_floating and tf_private.wants_gradient(op, index + 1)
    )
    used = tuple(
        index
        for index, (y, dy) in enumerate(zip(op.outputs, upstream, strict=True))
        if y.dtype.is_floating and dy is not None
    )
    found: list[gradients.Gradient] = [None] * len(inputs)
    if not (wanted and used):
        return [None, *found]
    more = [tf.convert_to_tensor(upstream[index]) for index in used]
    for index, dy in zip(used, more, strict=True):
        dy.set_shape(op.outputs[index].shape)
    specs = tuple(_Operand(tf.TensorSpec(dy.shape, dy.dtype)) for dy in more)
    key = pair, wanted, used, specs, tracing.is_for_forward_mode()
    parts = _run(key, lambda: _derivative(pair, wanted, used, specs), [*inputs, *more])
    for index, part in zip(wanted, parts, strict=True):  # type: ignore[call-overload]
        if len(part) == 2:
            part[0].set_shape([None, *inputs[index].shape.as_list()[1:]])
            part[1].set_shape([None])
            found[index] = tf.IndexedSlices(part[0], part[1], tf.shape(inputs[index]))
        elif part:
            (found[index],) = part
            found[index].set_shape(inputs[index].shape)
    return [None, *found]


def _derivative(
    pair: _Pair, wanted: Sequence[int], used: Sequence[int], upstream: tuple[_Operand, ...]
) -> _Pair:
    """Takes `pair`'s inputs and the gradients of its `used` outputs.

    For each `wanted` input it returns no tensor, its gradient, or the values and indices of its
    slices. The native branch, which is traced first, settles which.
    """
    counts: dict[int, int] = {}

    def differentiate(function: _Function) -> _Function:
        def run(*tensors: tf.Tensor) -> list[list[tf.Tensor]]:
            inputs = tensors[: len(pair.operands)]

            def of_wanted(*sources: tf.Tensor) -> list[tf.Tensor]:
                given = dict(zip(wanted, sources, strict=True))
                outputs = tf.nest.flatten(function(*(given.get(*x) for x in enumerate(inputs))))
                return [outputs[index] for index in used]

            sources = [inputs[index] for index in wanted]
            found = gradients.of_function(of_wanted, sources, tensors[len(inputs) :])
            return [
                _in_parts(gradient, x, counts.setdefault(index, _count_parts(gradient)))
                for index, x, gradient in zip(wanted, sources, found, strict=True)
            ]

        return run

    operands = pair.operands + upstream
    return _Pair(differentiate(pair.native), differentiate(pair.python), operands, True)


def _count_parts(gradient: gradients.Gradient) -> int:
    return 0 if gradient is None else 2 if isinstance(gradient, tf.IndexedSlices) else 1


def _in_parts(gradient: gradients.Gradient, x: tf.Tensor, count: int) -> list[tf.Tensor]:
    if count == 2 and isinstance(gradient, tf.IndexedSlices):
        return [gradient.values, tf.cast(gradient.indices, tf.int64)]
    if count == 0:
        return []
    dense = gradients.dense(gradient, x)
    return [dense] if count == 1 else [dense, tf.range(tf.shape(x, tf.int64)[0])]
