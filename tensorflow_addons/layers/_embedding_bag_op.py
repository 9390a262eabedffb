"""The weighted sums of rows behind `EmbeddingBag`, in both implementations."""

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import custom_calls, gradients, tf_private, tracing
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.utils.types import TensorLike


def _sums_shape(call: custom_calls.Call) -> list[list[checks.Size]]:
    indices, table, _ = map(checks.dims, call.inputs)
    return [[*indices[:-1], table[1]]]


def _padded_slices_shapes(call: custom_calls.Call) -> list[list[checks.Size]]:
    indices, rows, _, upstream = call.inputs
    count = _most_rows_in_use(indices, rows)
    return [[count, checks.dims(upstream)[-1]], [count]]


def _most_rows_in_use(indices: tf.Tensor, rows: tf.Tensor) -> checks.Size:
    positions, known_rows = indices.shape.num_elements(), tf.get_static_value(rows)
    if positions is None or known_rows is None:
        return tf.minimum(tf.size(indices, tf.int64), rows)
    return min(positions, int(known_rows))


_LIBRARY = Library(
    "layers",
    "embedding_bag",
    {
        "Addons>EmbeddingBag": _sums_shape,
        "Addons>EmbeddingBagSparseGrad": _padded_slices_shapes,
        "Addons>EmbeddingBagWeightsGrad": custom_calls.like(0),
    },
)


@checks.guarded
def embedding_bag(
    table: tf.Tensor, indices: TensorLike, weights: TensorLike | None, combiner: str
) -> tf.Tensor:
    """Combines, by "SUM" or "MEAN", the rows that the last axis of `indices` names.

    `table` is a matrix, as a tensor or a `tf.Variable`. Its gradient is a `tf.IndexedSlices`.
    """
    indices = checks.as_integer_tensor(indices, "indices", tf.int32, tf.int64)
    if indices.shape.rank in (0, 1):
        raise ValueError(f"`indices` must have rank 2 or more, got shape {indices.shape}.")
    if weights is None:
        weights = tf.ones_like(indices, table.dtype)
    weights = checks.cast_like(weights, "weights", table)
    if not weights.shape.is_compatible_with(indices.shape):
        raise ValueError(f"`weights` must have shape {indices.shape}, got {weights.shape}.")
    return OP(table, indices, weights, combiner)


def _stop_copying(handle: tf.Tensor) -> tf.Operation:
    return tf.raw_ops.DisableCopyOnRead(resource=handle)


_LIBRARY.on_load.append(lambda: tf_private.vectorize_as_once("DisableCopyOnRead", _stop_copying))


def _read_without_copy(value: tf.Variable) -> tf.Tensor:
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
    rows = tf.convert_to_tensor(table) if custom_calls.is_hosting() else _read_without_copy(table)
    return _LIBRARY.ops.addons_embedding_bag(indices, rows, weights, combiner)


def _shape(tensor: tf.Tensor) -> tuple[int, ...] | tf.Tensor:
    return tuple(tensor.shape.as_list()) if tensor.shape.is_fully_defined() else tf.shape(tensor)


def _first_positions(indices: tf.Tensor, count: checks.Size) -> tf.Tensor:
    """For each of a vector of indices below `count`, where it first occurs."""
    if not tf_private.in_xla():  # There `unique` is a loop over the indices.
        distinct, indices = tf.unique(indices)
        count = tf.size(distinct)
    positions = tf.range(tf.size(indices))
    return tf.gather(
        tf.math.unsorted_segment_min(positions, indices, tf.cast(count, tf.int32)), indices
    )


def _summing_repeats(rows: tf.Tensor, indices: tf.Tensor, count: checks.Size) -> tf.Tensor:
    """`rows`, with the whole gradient of a repeated index at its first place and zeros at the rest.

    Keras's optimizers square each slice of a sparse gradient, and so need the sum in one.
    """

    @tf.custom_gradient
    def passed_on(rows: tf.Tensor, indices: tf.Tensor) -> tuple[tf.Tensor, Callable[..., object]]:
        def gradient(upstream: tf.Tensor) -> tuple[tf.Tensor, None]:
            first = _first_positions(tf.reshape(indices, [-1]), count)
            places = tf.reshape(first, tf.shape(indices))
            sums = tf.math.unsorted_segment_sum(upstream, places, tf.size(indices))
            return tf.reshape(sums, tf.shape(upstream)), None

        return tf.identity(rows), gradient

    return passed_on(rows, indices)


def _row_count(table: tf.Tensor | tf.Variable) -> checks.Size:
    known = table.shape[:1].num_elements()
    return tf.shape(table, tf.int64)[0] if known is None else known


def _embedding_bag_py(
    table: tf.Tensor, indices: tf.Tensor, weights: tf.Tensor, combiner: str
) -> tf.Tensor:
    if indices.shape.rank is None:
        checks.require(tf.rank(indices) >= 2, "`indices` must have rank 2 or more, got", indices)
    if None in (indices.shape.rank, weights.shape.rank):
        same_rank = tf.equal(tf.rank(indices), tf.rank(weights))
        checks.require(same_rank, "`weights` must be like `indices`.")
    shape = _shape(indices)
    if not (weights.shape.is_fully_defined() and weights.shape == indices.shape):
        checks.require(tf.equal(tf.shape(weights), shape), "`weights` must have shape", shape)
    count = _row_count(table)
    indices = tf.cast(indices, tf.int64)
    valid = (indices >= 0) & (indices < count)
    extremes = tf.reduce_min(indices), "to", tf.reduce_max(indices)
    checks.require(valid, "`indices` must be from 0 to", count - 1, "but run from", *extremes)

    indices = tf.where(valid, indices, tf.zeros((), tf.int64))
    rows = _summing_repeats(checks.widen(tf.gather(table, indices)), indices, count)
    sums = tf.reduce_sum(rows * checks.widen(weights)[..., None], axis=-2)
    if combiner == "MEAN":
        sums /= tf.cast(tf.maximum(shape[-1], 1), sums.dtype)
    return tf.cast(sums, table.dtype)


@tf.RegisterGradient("Addons>EmbeddingBag")
def _gradient(op: tf.Operation, upstream: tf.Tensor) -> list[gradients.Gradient]:
    indices, table, weights = op.inputs
    combiner, ops = op.get_attr("combiner"), _LIBRARY.ops
    of_table: gradients.Gradient = None
    of_weights = None
    if tf_private.wants_gradient(op, 2):
        of_weights = ops.addons_embedding_bag_weights_grad(indices, table, upstream, combiner)
    if tf_private.wants_gradient(op, 1):
        shape = tf.shape(table, tf.int64)
        rows = _row_count(table)
        # An update that overtook the last reader of the table would have to copy all of it.
        with tf.control_dependencies([] if of_weights is None else [of_weights]):
            values, ids = ops.addons_embedding_bag_sparse_grad(
                indices, rows, weights, upstream, combiner, padded=custom_calls.is_hosting()
            )
        of_table = tf.IndexedSlices(values, ids, shape)
        if tracing.is_for_forward_mode():  # It cannot take slices.
            of_table = tf.convert_to_tensor(of_table)
    return [None, of_table, of_weights]


def _gradients_in_python(
    op: tf.Operation, indices: tf.Tensor, table: tf.Tensor, weights: tf.Tensor, upstream: tf.Tensor
) -> list[tf.Tensor | None]:
    combiner = tf.compat.as_str(op.get_attr("combiner"))
    return gradients.pull_back(
        lambda table, weights: _embedding_bag_py(table, indices, weights, combiner),
        [table, weights],
        [upstream],
    )


def _sparse_gradient_in_python(
    op: tf.Operation, indices: tf.Tensor, _: tf.Tensor, weights: tf.Tensor, upstream: tf.Tensor
) -> list[tf.Tensor | None]:
    """The dense gradient of a table that holds only the rows in use."""
    values, rows = op.outputs
    places = tf.searchsorted(rows, tf.cast(tf.reshape(indices, [-1]), tf.int64))
    places = tf.reshape(places, tf.shape(indices))
    return [_gradients_in_python(op, places, tf.zeros_like(values), weights, upstream)[0], rows]


def _weights_gradient_in_python(
    op: tf.Operation, indices: tf.Tensor, table: tf.Tensor, upstream: tf.Tensor
) -> tf.Tensor | None:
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
    was_native=True,
)
