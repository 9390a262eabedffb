"""Drives any RNN cell in the same way under both Kerases."""

import inspect
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras import layer_compat, nested_layer
from tensorflow_addons._runtime.keras.annotations import Nest, Shapes, Training
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.seq2seq import _states
from tensorflow_addons.utils.types import AcceptableDTypes, TensorLike


def dtype_of(*layers: object) -> tf.DType:
    """The compute dtype of the first of `layers` that has one."""
    dtypes = [getattr(layer, "compute_dtype", None) for layer in layers]
    known = [dtype for dtype in dtypes if dtype is not None]
    return tf.as_dtype(known[0] if known else keras.backend.floatx())


def result_dtype(*layers: object) -> tf.DType:
    """Like `dtype_of`, but a stack takes the dtype of its last layer or cell."""
    last = layers[0]
    while isinstance(last, (keras.Sequential, keras.layers.StackedRNNCells)):
        last = (last.layers if isinstance(last, keras.Sequential) else last.cells)[-1]
    return result_dtype(*layers[1:]) if last is None else dtype_of(last, *layers[1:])


def initial_state(
    cell: keras.layers.Layer, batch_size: TensorLike, dtype: AcceptableDTypes
) -> Nest:
    """The cell's own initial state. The cells of Keras 3 take nothing but the batch size."""
    parameters = inspect.signature(cell.get_initial_state).parameters
    takes_any = any(item.kind == item.VAR_KEYWORD for item in parameters.values())
    if "dtype" in parameters or takes_any:
        return _states.plain(cell.get_initial_state(batch_size=batch_size, dtype=dtype))
    state = _states.plain(cell.get_initial_state(batch_size=batch_size))
    return tf.nest.map_structure(lambda x: tf.cast(x, dtype) if _is_float(x) else x, state)


def prepare_state(cell: keras.layers.Layer, state: Nest) -> Nest:
    """Makes a caller's initial state fit to be carried through a loop."""
    state = _states.plain(state)
    if not _states.attention_states(state) and _reads_attention(cell):
        # A saved functional model holds plain tuples in place of named ones.
        sizes = _states.plain(cell.state_size)
        if len(tf.nest.flatten(sizes)) == len(tf.nest.flatten(state)):
            state = tf.nest.pack_sequence_as(sizes, tf.nest.flatten(state))
    return _in_precision_of(cell, _states.map_histories(_states.unstack_history, state))


def step(
    cell: keras.layers.Layer, inputs: Nest, state: Nest, training: Training, **kwargs: object
) -> tuple[Any, Nest]:
    """Runs one step with new dropout masks, and returns a state in the structure of `state`."""
    is_layer = isinstance(cell, keras.layers.Layer)
    if training is not None and is_layer:
        kwargs["training"] = training
    state = _in_precision_of(cell, state)
    # Only `keras.layers.RNN` would ever clear the masks, and a graph's must not outlive it.
    _forget_dropout_masks(cell)
    try:
        if nested_layer.refuses(cell, state):
            output, next_state = _call_directly(cell, inputs, state, kwargs)
        else:
            output, next_state = cell(inputs, state, **kwargs)
    finally:
        _forget_dropout_masks(cell)
    return output, _states.repack(next_state, state, "state")


def output_shape(layer: keras.layers.Layer, size: int | Shapes, dtype: tf.DType) -> Any:
    """The shape of what `layer` makes of inputs of the given size, both without the batch."""
    shapes = tf.nest.map_structure(tf.TensorShape, _states.plain(size))
    if layer is None:
        return shapes
    if isinstance(layer, keras.layers.Layer) and not tf.nest.is_nested(shapes):
        try:
            found = layer.compute_output_shape(layer_compat.output_shape([None, *shapes]))
            return tf.TensorShape(found)[1:]
        except (NotImplementedError, TypeError):
            pass
    outputs = layer(tf.nest.map_structure(lambda shape: tf.zeros([1, *shape], dtype), shapes))
    return tf.nest.map_structure(lambda output: output.shape[1:], outputs)


def _is_float(leaf: object) -> bool:
    return tf.is_tensor(leaf) and tf.as_dtype(leaf.dtype).is_floating


def _reads_attention(cell: keras.layers.Layer) -> bool:
    return any(hasattr(layer, "_attention_mechanisms") for layer in layer_compat.all_layers(cell))


def _in_precision_of(cell: keras.layers.Layer, state: Nest) -> Nest:
    """Casts a state for a cell, which tf_keras leaves to its RNN layer. Float64 is kept."""
    dtype = dtype_of(cell)
    casts = nested_layer.autocasts(cell) and dtype.is_floating

    def convert(leaf: Any) -> object:
        if isinstance(leaf, np.ndarray):
            leaf = checks.as_tensor(leaf, "state")
            return tf.cast(leaf, dtype) if casts and leaf.dtype.is_floating else leaf
        if casts and _is_float(leaf) and tf.as_dtype(leaf.dtype) not in (dtype, tf.float64):
            return tf.cast(leaf, dtype)
        return leaf

    return tf.nest.map_structure(convert, state)


def _forget_dropout_masks(cell: keras.layers.Layer) -> None:
    for layer in layer_compat.all_layers(cell):
        if layer_compat.has_dropout(layer) and hasattr(layer, "reset_recurrent_dropout_mask"):
            layer.reset_dropout_mask()
            layer.reset_recurrent_dropout_mask()


def _call_directly(
    cell: keras.layers.Layer, inputs: Nest, state: Nest, kwargs: dict[str, object]
) -> tuple[Nest, Nest]:
    """Gets a `TensorArray` into a Keras 3 cell, such as a stack that holds an attention wrapper."""
    if not cell.built:
        cell.build(tf.nest.map_structure(lambda x: tuple(x.shape), inputs))
    if not nested_layer.takes_training(cell):
        kwargs.pop("training", None)
    return cell.call(inputs, state, **kwargs)
