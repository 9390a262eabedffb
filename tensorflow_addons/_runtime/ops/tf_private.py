"""The names that TensorFlow does not promise, each behind a small function."""

import contextlib
from collections.abc import Callable, Sequence
from typing import Any

import tensorflow as tf
from tensorflow.python.autograph.impl import api as autograph
from tensorflow.python.distribute import load_context
from tensorflow.python.eager import context
from tensorflow.python.framework import kernels, op_def_registry
from tensorflow.python.ops.parallel_for import pfor
from tensorflow.python.saved_model import save_context

# The same range is in custom_ops/runtime/hosts/tensorflow/internals.cc.
TESTED_VERSIONS = ((2, 16), (2, 22))


def is_tested_version(version: str = tf.__version__) -> bool:
    """Whether the tests cover this TensorFlow release."""
    major, minor = version.split(".")[:2]
    return TESTED_VERSIONS[0] <= (int(major), int(minor)) <= TESTED_VERSIONS[1]


def executing_eagerly() -> bool:
    """`tf.executing_eagerly`, in a third of the time."""
    return context.context()._thread_local_data.is_eager


def in_xla() -> bool:
    """Whether the function being traced will be compiled by XLA."""
    return not tf.executing_eagerly() and tf.__internal__.get_enclosing_xla_context() is not None


def in_export() -> bool:
    """Whether a function is being traced for a SavedModel."""
    return save_context.in_save_context()


def in_load() -> bool:
    """Whether a SavedModel is being loaded."""
    return load_context.in_load_context()


def in_dataset_function() -> bool:
    """Whether the function being traced belongs to `tf.data`, which runs it on the host."""
    graph = None if tf.executing_eagerly() else tf.compat.v1.get_default_graph()
    while getattr(graph, "building_function", False):
        if getattr(graph, "name", "").startswith("Dataset_"):
            return True
        graph = getattr(graph, "outer_graph", None)
    return False


def requested_device_type() -> str | None:
    """The type named by the enclosing `tf.device` scope, such as "CPU", or None."""
    if tf.executing_eagerly():
        return context.context().device_spec.device_type
    return tf.DeviceSpec.from_string(tf.no_op().device).device_type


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
