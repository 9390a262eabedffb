"""The names that TensorFlow does not promise, each behind a small function.

Each module is found on first use, so a rename breaks what needs it and not the import.
"""

import contextlib
import ctypes
import functools
import importlib
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from types import FrameType
from typing import Any, Protocol

import tensorflow as tf

from tensorflow_addons._runtime import tf_v1
from tensorflow_addons._runtime.ops import system


class _Module:
    """Stands for a module below `tensorflow.python`."""

    def __init__(self, path: str) -> None:
        self._path = f"tensorflow.python.{path}"

    def __getattr__(self, name: str) -> Any:
        try:
            found = getattr(importlib.import_module(self._path), name)
        except (ImportError, AttributeError) as error:
            if name.startswith("__"):  # Tools such as doctest ask every object for these.
                raise AttributeError(name) from error
            raise ImportError(
                f"This call needs `{self._path}.{name}`, which TensorFlow {tf.__version__} no "
                "longer offers. Upgrade TensorFlow Addons, or install an older TensorFlow."
            ) from error
        setattr(self, name, found)
        return found


autograph = _Module("autograph.impl.api")
context = _Module("eager.context")
control_flow_ops = _Module("ops.control_flow_ops")
forwardprop_util = _Module("eager.forwardprop_util")
kernels = _Module("framework.kernels")
load_context = _Module("distribute.load_context")
op_callbacks = _Module("framework.op_callbacks")
op_def_registry = _Module("framework.op_def_registry")
ops = _Module("framework.ops")
pfor = _Module("ops.parallel_for.pfor")
polymorphic_function = _Module("eager.polymorphic_function.polymorphic_function")
record = _Module("eager.record")
resource_variable_ops = _Module("ops.resource_variable_ops")
save = _Module("saved_model.save")
save_context = _Module("saved_model.save_context")
tensor_util = _Module("framework.tensor_util")

# Every trace of a `tf.function` passes through the function of this name.
TRACING_FUNCTION = "_create_concrete_function"
FORWARD_MODE = "tensorflow.python.eager.forwardprop"


def executing_eagerly() -> bool:
    """`tf.executing_eagerly`, in a third of the time."""
    return context.context()._thread_local_data.is_eager


def is_eager_call_on(value: object) -> bool:
    """Whether `value` is a computed tensor, and ops run at once."""
    return type(value) is ops.EagerTensor and executing_eagerly()


def eager_mode() -> contextlib.AbstractContextManager[None]:
    """Runs ops at once, even under TensorFlow 1's behaviour."""
    return context.eager_mode()


def has_set_up_devices() -> bool:
    """Whether it is too late to configure them."""
    return context.context()._initialized


def once_devices_are_set_up(action: Callable[[], None]) -> None:
    """Calls `action` now, or else after this thread's first op that leaves them so."""

    def after_op(*_: object, **__: object) -> None:
        if has_set_up_devices():
            op_callbacks.remove_op_callback(after_op)
            action()

    if has_set_up_devices():
        action()
    else:
        op_callbacks.add_op_callback(after_op)


def in_xla() -> bool:
    """Whether the function being traced will be compiled by XLA."""
    return not tf.executing_eagerly() and tf.__internal__.get_enclosing_xla_context() is not None


@contextlib.contextmanager
def xla_context() -> Iterator[None]:
    """Makes `in_xla` true."""
    with polymorphic_function.OptionalXlaContext(True):
        yield


def in_jit_compiled_function() -> bool:
    """Whether it is `jit_compile=True` that asks for XLA, rather than a TPU or a session."""
    xla_context = tf.__internal__.get_enclosing_xla_context()
    is_plain = type(xla_context) is control_flow_ops.XLAControlFlowContext
    return is_plain and tf_v1.executing_eagerly_outside_functions()


def in_export() -> bool:
    """Whether a function is being traced for a SavedModel."""
    if save_context.in_save_context():
        return True
    # TensorFlow keeps that flag for each thread, and does not hand it on to a replica's.
    saving = save._build_meta_graph.__code__
    return any(frame.f_code is saving for frame in _frames_behind_replica())


def thread_behind_replica() -> int | None:
    """On a replica's thread, the one that waits for it in `strategy.run`."""
    coordinator = getattr(threading.current_thread(), "coord", None)
    if coordinator is not None:
        for thread, innermost in sys._current_frames().items():
            for frame in _outwards(innermost):
                is_run = frame.f_code.co_name == "_call_for_each_replica"
                if is_run and frame.f_locals.get("coord") is coordinator:
                    return thread
    return None


def frames() -> Iterator[FrameType]:
    """The calls that led here, from the innermost out, also across `strategy.run`."""
    yield from _outwards(sys._getframe(1))
    yield from _frames_behind_replica()


def _frames_behind_replica() -> Iterator[FrameType]:
    thread = thread_behind_replica()
    return _outwards(None if thread is None else sys._current_frames()[thread])


def _outwards(frame: FrameType | None) -> Iterator[FrameType]:
    while frame is not None:
        yield frame
        frame = frame.f_back


def in_load() -> bool:
    """Whether a SavedModel is being loaded."""
    return load_context.in_load_context()


def _graph_and_outer() -> Iterator[tf.Graph]:
    """The function being traced, and then the functions around it."""
    graph = None if tf.executing_eagerly() else tf_v1.get_default_graph()
    while graph is not None and getattr(graph, "building_function", False):
        yield graph
        graph = getattr(graph, "outer_graph", None)


def outermost_graph() -> tf.Graph:
    """The function that holds all others being traced, or the graph of a session."""
    graphs = list(_graph_and_outer())
    if graphs and tf_v1.executing_eagerly_outside_functions():
        return graphs[-1]
    return graphs[-1].outer_graph if graphs else tf_v1.get_default_graph()


def unowned_resource(value: object) -> tf.Tensor:
    """The handle of a new variable, which any trace may make, and which lives as long as it."""
    with tf.init_scope():
        return resource_variable_ops.ResourceVariable(value, trainable=False).handle


def in_dataset_function() -> bool:
    """Whether the function being traced belongs to `tf.data`, which runs it on the host."""
    return any(getattr(graph, "name", "").startswith("Dataset_") for graph in _graph_and_outer())


def requested_device() -> tf.DeviceSpec:
    """What the nearest `tf.device` scope names, also outside the function being traced."""
    if not tf.executing_eagerly():
        for graph in [tf_v1.get_default_graph(), *list(_graph_and_outer())[1:]]:
            # Entering the graph would drop its scopes.
            device = tf.DeviceSpec.from_string(graph.create_op("NoOp", [], []).device)
            if device.device_type:
                return device
    return context.context().device_spec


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
        if isinstance(saveable := getattr(graph, "_saveable", None), _Saveable):
            saveable.listeners[key] = listener


@contextlib.contextmanager
def on_each_new_op(action: Callable[[tf.Operation], None]) -> Iterator[None]:
    """Calls `action` once for each op that this thread adds to a graph, but for those it adds."""

    def after_op(
        _: str, __: object, ___: object, outputs: Sequence[object], **____: object
    ) -> None:
        if outputs and isinstance(outputs[0], tf.Tensor) and tf.is_symbolic_tensor(outputs[0]):
            action(outputs[0].op)

    if any(getattr(x, "action", None) is action for x in context.context().op_callbacks):
        yield
        return
    vars(after_op)["action"] = action
    op_callbacks.add_op_callback(after_op)
    try:
        yield
    finally:
        op_callbacks.remove_op_callback(after_op)


def replace_input(op: tf.Operation, index: int, tensor: tf.Tensor) -> None:
    """Changes an op of the graph that is being traced."""
    op._update_input(index, tensor)


def with_autograph(function: Callable[..., Any]) -> Callable[..., Any]:
    """Lets `function` branch on tensors in a graph, whether or not its caller may."""
    if tf.executing_eagerly():
        return function
    return autograph.convert(recursive=True)(function)


def has_tangents(tensors: Sequence[tf.Tensor]) -> bool:
    """Whether forward mode is following one of `tensors`."""
    return bool(forwardprop_util.pack_tangents(list(tensors))[1])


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
    """The table of XLA's foreign function interface, which states its own version."""
    # The first name is the public one, which older releases do not export.
    for name in ("XLA_FFI_GetApi", "_ZN3xla3ffi12GetXlaFfiApiEv"):
        for library in system.tensorflow_libraries():
            with contextlib.suppress(OSError, AttributeError):
                get_table = ctypes.CDLL(str(library))[name]
                get_table.restype = ctypes.c_void_p
                return ctypes.c_void_p(get_table())
    return None


def call_module(
    text: str, inputs: list[tf.Tensor], outputs: Sequence[tf.TensorSpec], gradient: str
) -> list[tf.Tensor]:
    """Calls StableHLO for the CPU or CUDA, with the gradient that is registered under a name."""
    from tensorflow.compiler.tf2xla.python import xla

    graph = tf_v1.get_default_graph()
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


class _RecordedOp(Protocol):
    attrs: Sequence[object]


def module_of(op: tf.Operation | _RecordedOp) -> bytes:
    """The text that `call_module` was given, from its op or from a tape's record of that."""
    module = op.get_attr("module") if isinstance(op, tf.Operation) else op.attrs[1]
    return tf.compat.as_bytes(module)


def at_padded_size(tensor: tf.Tensor, axis: int) -> tf.Tensor:
    """Under XLA, `tensor` with its padding along `axis`."""
    from tensorflow.compiler.tf2xla.python import xla

    return xla.remove_dynamic_dimension_size(tensor, axis)


def case(
    index: tf.Tensor,
    branches: Sequence[tf.types.experimental.ConcreteFunction],
    inputs: Sequence[tf.Tensor],
    gradient: str,
) -> list[tf.Tensor]:
    """Has XLA call one of `branches`, with the gradient that is registered under a name."""
    graph = tf_v1.get_default_graph()
    with record.stop_recording(), graph.gradient_override_map({"StatelessCase": gradient}):
        results = tf.raw_ops.StatelessCase(
            branch_index=index,
            input=list(inputs),
            Tout=[output.dtype for output in branches[0].outputs],
            branches=list(branches),
        )
    op = results[0].op
    tf.__internal__.record_gradient(gradient, op.inputs, ("first", first_branch_of(op)), results)
    return list(results)


def first_branch_of(op: tf.Operation) -> str:
    """The name of a function, from the op of a `case` or from a tape's record of that."""
    return op.get_attr("branches")[0].name if isinstance(op, tf.Operation) else op.attrs[1]


@functools.cache
def vectorize_case(
    find: Callable[[tf.Operation], Callable[[Sequence[tf.Tensor]], list[tf.Tensor]] | None],
) -> None:
    """Has `tf.vectorized_map` loop over each `case` for which `find` gives a function.

    TensorFlow would drop the op's gradient, and make a loop whose own XLA cannot compile.
    """
    usual = pfor._pfor_converter_registry["StatelessCase"]

    def convert(call: Any) -> list[object]:
        run, inputs = find(call.op), call.inputs[1:]
        if run is None:
            return usual(call)

        def one(rows: list[tf.Tensor]) -> list[tf.Tensor]:
            given = iter(rows)
            return run([next(given) if x.is_stacked else x.t for x in inputs])

        specs = [tf.TensorSpec(output.shape, output.dtype) for output in call.outputs]
        results = tf.map_fn(one, [x.t for x in inputs if x.is_stacked], fn_output_signature=specs)
        return [pfor.wrap(result, True) for result in results]

    pfor._pfor_converter_registry["StatelessCase"] = convert


def placements(function: Callable[..., object], *inputs: tf.Tensor) -> dict[str, str]:
    """Runs `function` as a graph, and returns the type of device of each op of this package."""
    # TensorFlow counts traces by a function's code, and would warn of retracing.
    traced = tf.function(functools.partial(function), autograph=False)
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
        op = tf_v1.get_default_graph().create_op(
            op_type, [wrapped.t for wrapped in call.inputs], attrs=dict(call.op.node_def.attr)
        )
        return pfor.wrap(op.outputs[0], True)


def vectorize_as_once(op_type: str, run: Callable[[tf.Tensor], tf.Operation]) -> None:
    """Lets `tf.vectorized_map` call `run` once, for an op of one input that the batch shares."""
    with contextlib.suppress(AssertionError):  # TensorFlow has a rule of its own.
        pfor.RegisterPFor(op_type)(lambda call: run(call.unstacked_input(0)))
