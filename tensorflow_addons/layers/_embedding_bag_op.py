"""The weighted sums of rows behind `EmbeddingBag`, in both implementations."""

from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import gradients, tf_private
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons._runtime.ops.library import Library

_LIBRARY = Library("layers", "embedding_bag")


def embedding_bag(table: Any, indices: Any, weights: Any, combiner: str) -> tf.Tensor:
    """Combines, by "SUM" or "MEAN", the rows that the last axis of `indices` names.

    `table` is a matrix, as a tensor or a `tf.Variable`. Its gradient is a `tf.IndexedSlices`.
    """
    indices = checks.as_tensor(indices, "indices")
    if not indices.dtype.is_integer:
        raise TypeError(f"`indices` must hold integers, got {indices.dtype.name}.")
    if indices.shape.rank in (0, 1):
        raise ValueError(f"`indices` must have rank 2 or more, got shape {indices.shape}.")
    if indices.dtype not in (tf.int32, tf.int64):
        indices = tf.cast(indices, tf.int64)
    if weights is None:
        weights = tf.ones_like(indices, table.dtype)
    weights = checks.cast_like(weights, "weights", table)
    if not weights.shape.is_compatible_with(indices.shape):
        raise ValueError(f"`weights` must have shape {indices.shape}, got {weights.shape}.")
    return OP(table, indices, weights, combiner)


def _stop_copying(handle: tf.Tensor) -> tf.Operation:
    return tf.raw_ops.DisableCopyOnRead(resource=handle)


tf_private.vectorize_as_once("DisableCopyOnRead", _stop_copying)


def _read_without_copy(value: tf.Tensor | tf.Variable) -> tf.Tensor:
    """Reads a variable for an op that gathers from it; a tensor passes through.

    Once an optimizer has scattered into a variable, TensorFlow copies all of it on every read.
    This undoes that. The next scatter then copies only if the tensor read here is still in use.
    """
    try:
        handle = value.handle
    except (AttributeError, ValueError):  # A distributed variable has one only in a replica.
        return tf.convert_to_tensor(value)
    with tf.control_dependencies([_stop_copying(handle)]):
        return tf.convert_to_tensor(value)


def _embedding_bag_custom_op(
    table: Any, indices: tf.Tensor, weights: tf.Tensor, combiner: str
) -> tf.Tensor:
    rows = _read_without_copy(table)
    return _LIBRARY.ops.addons_embedding_bag(indices, rows, weights, combiner)


def _shape(tensor: tf.Tensor) -> Any:
    return tuple(tensor.shape) if tensor.shape.is_fully_defined() else tf.shape(tensor)


def _embedding_bag_py(
    table: Any, indices: tf.Tensor, weights: tf.Tensor, combiner: str
) -> tf.Tensor:
    if indices.shape.rank is None:
        checks.require(tf.rank(indices) >= 2, "`indices` must have rank 2 or more, got", indices)
    if None in (indices.shape.rank, weights.shape.rank):
        checks.require(tf.rank(indices) == tf.rank(weights), "`weights` must be like `indices`.")
    shape = _shape(indices)
    checks.require(_shape(weights) == shape, "`weights` must have shape", shape)
    count = tf.shape(table, tf.int64)[0] if table.shape[0] is None else table.shape[0]
    indices = tf.cast(indices, tf.int64)
    valid = (indices >= 0) & (indices < count)
    extremes = tf.reduce_min(indices), "to", tf.reduce_max(indices)
    checks.require(valid, "`indices` must be from 0 to", count - 1, "but run from", *extremes)

    rows = checks.widen(tf.gather(table, tf.where(valid, indices, 0)))
    # XLA drops the check above, so there a bad index gives a bag of NaN.
    weights = tf.where(valid, checks.widen(weights), float("nan"))
    sums = tf.reduce_sum(rows * weights[..., None], axis=-2)
    if combiner == "MEAN":
        sums /= tf.cast(tf.maximum(shape[-1], 1), sums.dtype)
    return tf.cast(sums, table.dtype)


@tf.RegisterGradient("Addons>EmbeddingBag")
def _gradient(op: tf.Operation, upstream: tf.Tensor) -> list[Any]:
    indices, table, weights = op.inputs
    combiner, ops = op.get_attr("combiner"), _LIBRARY.ops
    of_table = of_weights = None
    if tf_private.wants_gradient(op, 2):
        of_weights = ops.addons_embedding_bag_weights_grad(indices, table, upstream, combiner)
    if tf_private.wants_gradient(op, 1):
        shape = tf.shape(table, tf.int64)
        # An update that overtook the last reader of the table would have to copy all of it.
        with tf.control_dependencies([] if of_weights is None else [of_weights]):
            slices = ops.addons_embedding_bag_sparse_grad(
                indices, shape[0], weights, upstream, combiner
            )
        of_table = tf.IndexedSlices(*slices, shape)
    return [None, of_table, of_weights]


def _gradients_in_python(
    op: tf.Operation, indices: tf.Tensor, table: tf.Tensor, weights: tf.Tensor, upstream: tf.Tensor
) -> list[tf.Tensor]:
    combiner = tf.compat.as_str(op.get_attr("combiner"))
    return gradients.pull_back(
        lambda table, weights: _embedding_bag_py(table, indices, weights, combiner),
        [table, weights],
        [upstream],
    )


def _sparse_gradient_in_python(
    op: tf.Operation, indices: tf.Tensor, _: tf.Tensor, weights: tf.Tensor, upstream: tf.Tensor
) -> list[tf.Tensor]:
    """The dense gradient of a table that holds only the rows in use."""
    values, rows = op.outputs
    places = tf.searchsorted(rows, tf.cast(tf.reshape(indices, [-1]), tf.int64))
    places = tf.reshape(places, tf.shape(indices))
    return [_gradients_in_python(op, places, tf.zeros_like(values), weights, upstream)[0], rows]


def _weights_gradient_in_python(
    op: tf.Operation, indices: tf.Tensor, table: tf.Tensor, upstream: tf.Tensor
) -> tf.Tensor:
    return _gradients_in_python(op, indices, table, tf.ones_like(indices, table.dtype), upstream)[1]


gradients.differentiate_as("Addons>EmbeddingBagGrad", _gradients_in_python)
gradients.differentiate_as("Addons>EmbeddingBagSparseGrad", _sparse_gradient_in_python)
gradients.differentiate_as("Addons>EmbeddingBagWeightsGrad", _weights_gradient_in_python)

OP = Op(
    name="layers.EmbeddingBag",
    op_type="Addons>EmbeddingBag",
    library=_LIBRARY,
    native=_embedding_bag_custom_op,
    python=_embedding_bag_py,
    dtypes=checks.FLOATS,
    example=lambda: (
        tf.constant(np.sin(np.arange(95)).reshape(5, 19), tf.float32),
        tf.constant([[4, 0, 4], [1, 4, 2]]),
        tf.constant([[0.5, -1, 2], [1, 3, 0.25]]),
        "SUM",
    ),
    cuda=True,
)
