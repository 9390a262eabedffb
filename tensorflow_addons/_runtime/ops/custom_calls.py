"""Runs a library's kernels under XLA, as custom calls in place of their TensorFlow ops.

An op's native implementation and its gradients are written once, against `library.ops`. While
`hosting`, that gives a `CustomCalls`.
"""

import contextlib
import dataclasses
import inspect
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import gradients, stablehlo, tf_private


@dataclasses.dataclass
class Call:
    """One custom call, with what a gradient function or a shape rule reads of a `tf.Operation`."""

    inputs: Sequence[tf.Tensor]
    attributes: Mapping[str, stablehlo.Attribute]
    outputs: Sequence[tf.Tensor] = ()
    skip_input_indices: Sequence[int] | None = None

    def get_attr(self, name: str) -> Any:
        value = self.attributes[name]
        return value.encode() if isinstance(value, str) else value


# The shape of each output of an op, which XLA allocates before the call.
OutputShapes: TypeAlias = Callable[[Call], Sequence[Sequence[checks.Size]]]


def like(*inputs: int) -> OutputShapes:
    """Output i has the shape of input `inputs[i]`."""
    return lambda call: [checks.dims(call.inputs[index]) for index in inputs]


def sizes_in(vector: tf.Tensor) -> list[checks.Size]:
    """The sizes that an input holds."""
    known = tf_private.as_shape(vector).as_list()
    return [tf.cast(vector[i], tf.int32) if n is None else n for i, n in enumerate(known)]


class _State(threading.local):
    hosting = False


_state = _State()


def is_hosting() -> bool:
    """Whether `library.ops` makes custom calls in this thread."""
    return _state.hosting


@contextlib.contextmanager
def hosting() -> Iterator[None]:
    """Makes `library.ops` give custom calls."""
    before, _state.hosting = _state.hosting, True
    try:
        yield
    finally:
        _state.hosting = before


class CustomCalls:
    """Has the functions of a library's wrappers, for the ops whose output shapes are declared."""

    def __init__(self, wrappers: ModuleType, shapes: Mapping[str, OutputShapes]) -> None:
        self._wrappers, self._shapes = wrappers, shapes

    def __getattr__(self, name: str) -> Callable[..., Any]:
        signature = inspect.signature(getattr(self._wrappers, name))
        letters = name.replace("_", "")
        (op_type,) = [op for op in self._shapes if op.replace(">", "").lower() == letters]

        def run(*args: object, **kwargs: object) -> Any:
            arguments = signature.bind(*args, **kwargs)
            arguments.apply_defaults()
            call = _bind(op_type, arguments.arguments)
            outputs = emit(op_type, call, self._shapes[op_type](call))
            return outputs[0] if len(outputs) == 1 else outputs

        return run


def _bind(op_type: str, arguments: Mapping[str, object]) -> Call:
    """Converts the arguments of an op's wrapper as that would."""
    definition, inputs, values = tf_private.op_definition(op_type), [], dict(arguments)
    for argument in definition.input_arg:
        dtype = values.get(argument.type_attr) if argument.type_attr else tf.as_dtype(argument.type)
        inputs.append(tf.convert_to_tensor(values[argument.name], dtype))
        values[argument.type_attr] = inputs[-1].dtype
    converters: dict[str, Callable[[Any], stablehlo.Attribute]] = {
        "bool": bool,
        "float": float,
        "int": int,
        "list(int)": lambda items: [int(item) for item in items],
        "string": tf.compat.as_str,
        "type": lambda dtype: tf.as_dtype(dtype).as_datatype_enum,
    }
    return Call(inputs, {a.name: converters[a.type](values[a.name]) for a in definition.attr})


def _host_inputs(op_type: str, call: Call) -> dict[int, np.ndarray | None]:
    kernels = tf_private.registered_kernels(op_type)
    on_host = {name for kernel in kernels for name in kernel.host_memory_arg}
    arguments = enumerate(tf_private.op_definition(op_type).input_arg)
    known = {i: tf.get_static_value(call.inputs[i]) for i, a in arguments if a.name in on_host}
    return {index: None if value is None else np.asarray(value) for index, value in known.items()}


def emit(op_type: str, call: Call, shapes: Sequence[Sequence[checks.Size]]) -> list[tf.Tensor]:
    """Makes one custom call, whose outputs have these shapes."""
    dtypes = [
        tf.as_dtype(call.attributes[output.type_attr] if output.type_attr else output.type)
        for output in tf_private.op_definition(op_type).output_arg
    ]
    results = [
        stablehlo.Array(dtype.name, [None if tf.is_tensor(size) else size for size in shape])
        for dtype, shape in zip(dtypes, shapes, strict=True)
    ]
    text = stablehlo.module(
        stablehlo.wire_attributes(op_type, call.attributes, _host_inputs(op_type, call)),
        [stablehlo.Array(x.dtype.name, x.shape.as_list()) for x in call.inputs],
        results,
        note={"op": op_type, **call.attributes},
    )
    unknown = [tf.cast(size, tf.int64) for shape in shapes for size in shape if tf.is_tensor(size)]
    sizes = tf.zeros(tf.stack([tf.constant(0, tf.int64), *unknown]), tf.int8)
    specs = [tf.TensorSpec(result.sizes, result.dtype) for result in results]
    return tf_private.call_module(text, [*call.inputs, sizes], specs, gradient=_GRADIENT)


_GRADIENT = "Addons>CustomCall"


@tf.RegisterGradient(_GRADIENT)
def _gradient(op: tf.Operation, *upstream: tf.Tensor) -> list[gradients.Gradient]:
    """The gradient that is registered for the TensorFlow op, itself in custom calls."""
    attributes = stablehlo.note_of(tf_private.module_of(op))
    inputs = list(op.inputs)[:-1]
    call = Call(inputs, attributes, op.outputs, getattr(op, "skip_input_indices", None))
    function = tf_private.gradient_function(str(attributes["op"]))
    if function is None:
        return [None] * len(op.inputs)
    with hosting():
        found = function(call, *upstream)
    return [*(found if isinstance(found, (list, tuple)) else [found]), None]
