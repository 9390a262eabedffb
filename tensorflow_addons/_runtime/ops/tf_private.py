"""The names that TensorFlow does not promise, each behind a small function."""

import contextlib
import ctypes
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import tensorflow as tf
from tensorflow.python.autograph.impl import api as autograph
from tensorflow.python.distribute import load_context
from tensorflow.python.eager import context, record
from tensorflow.python.framework import kernels, op_def_registry, ops, tensor_util
from tensorflow.python.ops import control_flow_ops, resource_variable_ops
from tensorflow.python.ops.parallel_for import pfor
from tensorflow.python.saved_model import save_context

# The same range is in custom_ops/runtime/hosts/tensorflow/internals.cc.
TESTED_VERSIONS = ((2, 16), (2, 22))
# Before this, XLA's foreign function interface is missing or laid out otherwise.
FIRST_WITH_CUSTOM_CALLS = (2, 19)
# Every trace of a `tf.function` passes through the function of this name.
TRACING_FUNCTION = "_create_concrete_function"
EagerTensor = ops.EagerTensor
FORWARD_MODE = "tensorflow.python.eager.forwardprop"


def is_tested_version(
    version: str = tf.__version__, first: tuple[int, int] = TESTED_VERSIONS[0]
) -> bool:
    """Whether the tests cover this TensorFlow release, and it is no older than `first`."""
    major, minor = version.split(".")[:2]
    return first <= (int(major), int(minor)) <= TESTED_VERSIONS[1]


def executing_eagerly() -> bool:
    """`tf.executing_eagerly`, in a third of the time."""
    return context.context()._thread_local_data.is_eager


def in_xla() -> bool:
    """Whether the function being traced will be compiled by XLA."""
    return not tf.executing_eagerly() and tf.__internal__.get_enclosing_xla_context() is not None


def is_in_xla(graph: tf.Graph) -> bool:
    """The same, for a graph around the one being traced. Its caller's graph holds the mark."""
    callers = [each.outer_graph for each in _graph_and_outer(graph)]
    return any(caller._get_control_flow_context() is not None for caller in callers)


def in_jit_compiled_function() -> bool:
    """Whether it is `jit_compile=True` that asks for XLA, rather than a TPU or a session."""
    xla_context = tf.__internal__.get_enclosing_xla_context()
    is_plain = type(xla_context) is control_flow_ops.XLAControlFlowContext
    return is_plain and tf.compat.v1.executing_eagerly_outside_functions()


def in_export() -> bool:
    """Whether a function is being traced for a SavedModel."""
    return save_context.in_save_context()


def in_load() -> bool:
    """Whether a SavedModel is being loaded."""
    return load_context.in_load_context()


def _graph_and_outer(graph: tf.Graph | None = None) -> Iterator[tf.Graph]:
    """The function being traced, or `graph`, and then the functions around it."""
    if graph is None and not tf.executing_eagerly():
        graph = tf.compat.v1.get_default_graph()
    while getattr(graph, "building_function", False):
        yield graph
        graph = getattr(graph, "outer_graph", None)


def outermost_graph() -> tf.Graph:
    """The function that holds all others being traced, or the graph of a session."""
    graphs = list(_graph_and_outer())
    if graphs and tf.compat.v1.executing_eagerly_outside_functions():
        return graphs[-1]
    return graphs[-1].outer_graph if graphs else tf.compat.v1.get_default_graph()


def unowned_resource(value: object) -> tf.Tensor:
    """The handle of a new variable, which any trace may make, and which lives as long as it."""
    with tf.init_scope():
        return resource_variable_ops.ResourceVariable(value, trainable=False).handle


def in_dataset_function() -> bool:
    """Whether the function being traced belongs to `tf.data`, which runs it on the host."""
    return any(getattr(graph, "name", "").startswith("Dataset_") for graph in _graph_and_outer())


def requested_device_type() -> str | None:
    """The type named by the nearest `tf.device` scope, also outside the function being traced."""
    if not tf.executing_eagerly():
        for graph in [tf.compat.v1.get_default_graph(), *list(_graph_and_outer())[1:]]:
            # Entering the graph would drop its scopes.
            device = graph.create_op("NoOp", [], []).device
            if requested := tf.DeviceSpec.from_string(device).device_type:
                return requested
    return context.context().device_spec.device_type


class _Saveable:
    """Stands for a graph's flag, which TensorFlow reads as it saves the trace or nests a call."""

    def __init__(self) -> None:
        self.listeners: dict[str, Callable[[], None]] = {}

    def __bool__(self) -> bool:
        for key, listener in list(self.listeners.items()):
            listener()
            watch_uses_of_trace(key, listener)
        return True


def watch_uses_of_trace(key: str, listener: Callable[[], None]) -> None:
    """Calls `listener` whenever the trace in progress is saved, or called in another trace."""
    for graph in _graph_and_outer():
        if getattr(graph, "_saveable", None) is True:
            graph._saveable = _Saveable()
        if isinstance(getattr(graph, "_saveable", None), _Saveable):
            graph._saveable.listeners[key] = listener


def called_graphs(op: tf.Operation) -> Iterator[tf.Graph | None]:
    """The graph of each function, branch or loop body that an op calls; None if it is not kept."""
    for attribute in op.op_def.attr:
        if attribute.type in ("func", "list(func)"):
            for function in tf.nest.flatten(op.get_attr(attribute.name)):
                yield getattr(op.graph._get_function(function.name), "_cached_graph", None)


def with_autograph(function: Callable[..., Any]) -> Callable[..., Any]:
    """Lets `function` branch on tensors in a graph, whether or not its caller may."""
    if tf.executing_eagerly():
        return function
    return autograph.convert(recursive=True)(function)


def wants_gradient(op: tf.Operation, index: int) -> bool:
    """False where TensorFlow has told a gradient function that it will discard this input's."""
    return index not in (getattr(op, "skip_input_indices", None) or ())


def is_op_registered(op_type: str) -> bool:
    """Whether any library that is loaded has declared the op."""
    return op_def_registry.get(op_type) is not None


def op_definition(op_type: str) -> Any:
    """The `OpDef` of a registered op."""
    return op_def_registry.get(op_type)


def gradient_function(op_type: str) -> Callable[..., Any] | None:
    """What `tf.RegisterGradient` was given for an op; None if it has no gradient."""
    try:
        return ops._gradient_registry.lookup(op_type)
    except LookupError:
        return None


def as_shape(vector: tf.Tensor) -> tf.TensorShape:
    """What is known of the values of an integer vector."""
    return tensor_util.constant_value_as_shape(vector)


def xla_interface() -> ctypes.c_void_p | None:
    """The table of XLA's foreign function interface, on the versions whose layout we know."""
    if not is_tested_version(first=FIRST_WITH_CUSTOM_CALLS):
        return None
    for name in ("libtensorflow_framework.so.2", "libtensorflow_cc.so.2"):
        with contextlib.suppress(OSError, AttributeError):
            get_table = ctypes.CDLL(name)["_ZN3xla3ffi12GetXlaFfiApiEv"]
            get_table.restype = ctypes.c_void_p
            return ctypes.c_void_p(get_table())
    return None


def call_module(
    text: str, inputs: list[tf.Tensor], outputs: Sequence[tf.TensorSpec], gradient: str
) -> list[tf.Tensor]:
    """Calls StableHLO for the CPU or CUDA, with the gradient that is registered under a name."""
    from tensorflow.compiler.tf2xla.python import xla

    graph = tf.compat.v1.get_default_graph()
    # A tape goes by the op's own type, so it is told apart.
    with record.stop_recording(), graph.gradient_override_map({"XlaCallModule": gradient}):
        results = xla.call_module(
            inputs,
            version=9,
            module=text,
            Tout=[spec.dtype for spec in outputs],
            Sout=[spec.shape for spec in outputs],
            platforms=["CPU", "CUDA"],
        )
    tf.__internal__.record_gradient(gradient, inputs, ("module", text), list(results))
    return list(results)


def module_of(op: tf.Operation) -> bytes:
    """The text that `call_module` was given, from its op or from a tape's record of that."""
    is_real = isinstance(op, tf.Operation)
    return tf.compat.as_bytes(op.get_attr("module") if is_real else op.attrs[1])


def placements(function: Callable[..., object], *inputs: tf.Tensor) -> dict[str, str]:
    """Runs `function` as a graph, and returns the type of device of each op of this package."""
    traced = tf.function(function, autograph=False)
    with context.collect_graphs(optimized=True) as graphs:
        traced(*inputs)
    nodes = [node for graph in graphs for node in graph.node if node.op.startswith("Addons>")]
    return {node.op: tf.DeviceSpec.from_string(node.device).device_type for node in nodes}


def registered_kernels(op_type: str) -> Sequence[Any]:
    """The `KernelDef` of every kernel that is loaded for an op."""
    return kernels.get_registered_kernels_for_op(op_type).kernel


def vectorize_as_elementwise(op_type: str) -> None:
    """Lets `tf.vectorized_map` run an op on same-shaped inputs once, instead of in a loop."""

    @pfor.RegisterPFor(op_type)
    def convert(call: Any) -> Any:
        call.stack_inputs()
        op = tf.compat.v1.get_default_graph().create_op(
            op_type, [wrapped.t for wrapped in call.inputs], attrs=dict(call.op.node_def.attr)
        )
        return pfor.wrap(op.outputs[0], True)


def vectorize_as_once(op_type: str, run: Callable[[tf.Tensor], tf.Operation]) -> None:
    """Lets `tf.vectorized_map` call `run` once, for an op of one input that the batch shares."""
    with contextlib.suppress(AssertionError):  # TensorFlow has a rule of its own.
        pfor.RegisterPFor(op_type)(lambda call: run(call.unstacked_input(0)))
