"""What keeps the cost of an op that touches a few rows of a large input independent of its size."""

import contextlib
from typing import Any

import tensorflow as tf
from tensorflow.python.ops.parallel_for import pfor


def read_without_copy(value: Any) -> tf.Tensor:
    """Reads a variable for an op that gathers from it; a tensor passes through.

    Once an optimizer has scattered into a variable, TensorFlow copies all of it on every read.
    This undoes that. The next scatter then copies only if the tensor read here is still in use.
    """
    try:
        handle = value.handle
    except (AttributeError, ValueError):  # A distributed variable has one only in a replica.
        return tf.convert_to_tensor(value)
    with tf.control_dependencies([tf.raw_ops.DisableCopyOnRead(resource=handle)]):
        return tf.convert_to_tensor(value)


def wants_gradient(op: Any, index: int) -> bool:
    """False where TensorFlow has told a gradient function that it will discard this input's."""
    return index not in (getattr(op, "skip_input_indices", None) or ())


def _disable_copy_once(call: Any) -> tf.Operation:
    return tf.raw_ops.DisableCopyOnRead(resource=call.unstacked_input(0))


# `tf.vectorized_map` needs a rule for this op. The error would mean that TensorFlow has one.
with contextlib.suppress(AssertionError):
    pfor.RegisterPFor("DisableCopyOnRead")(_disable_copy_once)
