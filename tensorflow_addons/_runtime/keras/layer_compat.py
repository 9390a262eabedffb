"""What layers and cells need in order to behave alike under both Kerases."""

import contextlib
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras import private
from tensorflow_addons._runtime.keras.annotations import Nest, Shapes, Training, Variable
from tensorflow_addons._runtime.keras.compat import KERAS_3, KerasTensor, keras
from tensorflow_addons._runtime.keras.masks import mask_of
from tensorflow_addons._runtime.ops import seeds

_Result = TypeVar("_Result")


class UnknownRankError(ValueError):
    """Tracing gave an output whose rank is unknown, which no symbolic tensor can stand for."""


def is_stateless() -> bool:
    """Whether Keras 3 is holding back assignments, as it does while it infers shapes."""
    return KERAS_3 and private.get("in_stateless_scope")()


def without_autocast() -> contextlib.AbstractContextManager[object]:
    """A context in which mixed precision leaves variables in their own dtype."""
    return private.get("AutocastScope" if KERAS_3 else "enable_auto_cast_variables")(None)


def stored(variable: Variable) -> tf.Tensor:
    """Reads a variable at full precision."""
    with without_autocast():
        return tf.convert_to_tensor(variable)


def assign_if(
    condition: Training, variables: Sequence[Variable], compute: Callable[[], list]
) -> list[tf.Tensor]:
    """Gives `variables` the values of `compute()`, which runs only if `condition` holds.

    Returns what later ops must depend on in a TensorFlow 1 graph, which orders nothing by itself.
    """

    def assign(values: list) -> list:
        with without_autocast():
            for variable, value in zip(variables, values, strict=True):
                variable.assign(value)
        return []

    def assign_in_branch() -> tf.Tensor:
        branch(condition, lambda: assign(compute()), list)
        return tf.constant(True)

    if is_stateless():
        # The scope keeps the assigned tensors, so they must not belong to a branch.
        assign(branch(condition, compute, lambda: [stored(v) for v in variables]))
    elif tf.executing_eagerly() or tf.inside_function():
        branch(condition, lambda: assign(compute()), list)
    else:
        return [tf.function(assign_in_branch, autograph=False)()]
    return []


def branch(
    condition: Training, if_true: Callable[[], _Result], if_false: Callable[[], _Result]
) -> _Result:
    """`tf.cond` for a flag such as `training`, which may also be a Python value or None."""
    if tf.is_tensor(condition):
        condition = tf.cast(tf.convert_to_tensor(condition), tf.bool)
        known = tf.get_static_value(condition)
        if known is None:
            return tf.cond(condition, if_true, if_false)
        condition = known
    return if_true() if condition else if_false()


def mean(values: tf.Tensor, axes: Sequence[int]) -> tf.Tensor:
    """`tf.reduce_mean` that keeps the axes. Its gradient divides before it broadcasts."""
    sizes = checks.dims(values)
    count = math.prod([sizes[axis] for axis in axes])
    return tf.reduce_sum(values, axes, keepdims=True) / tf.cast(count, values.dtype)


def output_shape(sizes: Iterable[int | None]) -> tuple[int | None, ...] | tf.TensorShape:
    """A shape in the form that this Keras's `compute_output_shape` returns."""
    return tuple(sizes) if KERAS_3 else tf.TensorShape(list(sizes))


def trace_outputs(function: Callable[[Any], Any], inputs: Nest) -> Any:
    """The symbolic outputs of `function` for Keras 3's symbolic `inputs`, found by tracing it."""
    return private.get("compute_output_spec")(function, inputs)


def trace_function(function: Callable[[Any], Any], inputs: Nest) -> Any:
    """Like `trace_outputs`, with unknown sizes left unknown, where Keras would make them up."""
    specs = tf.nest.map_structure(lambda x: tf.TensorSpec(x.shape, x.dtype), inputs)
    outputs = tf.function(function, autograph=False).get_concrete_function(specs).structured_outputs
    if any(output.shape.rank is None for output in tf.nest.flatten(outputs)):
        raise UnknownRankError(f"The outputs of a layer must have a known rank, got {outputs}.")
    return tf.nest.map_structure(lambda y: KerasTensor(y.shape.as_list(), y.dtype.name), outputs)


def trace_call(layer: keras.layers.Layer, specs: object) -> Any:
    """The symbolic outputs of a layer's `call`, with AutoGraph where this Keras would use it."""
    traced = tf.function(layer.call, autograph=not KERAS_3).get_concrete_function(specs)
    return traced.structured_outputs


def mask_argument(mask: Nest | None, inputs: Nest | None) -> Nest | None:
    """A call's `mask`, which Keras 3 fills in only if there is no second tensor argument."""
    return mask_of(inputs) if KERAS_3 and mask is None else mask


def was_given_mask(layer: keras.layers.Layer) -> bool:
    """Whether a functional model calls the layer on a masked tensor."""
    inputs = tf.nest.flatten([node.input_tensors for node in layer._inbound_nodes])
    return any(mask_of(tensor) is not None for tensor in inputs)


def all_layers(layer: keras.layers.Layer) -> list[keras.layers.Layer]:
    """The layer and all those inside it, in an order that survives saving.

    A cell or a decoder need not be a layer, and then has none.
    """
    return list(layer._flatten_layers()) if isinstance(layer, keras.layers.Layer) else []


def finalize_state(model: keras.layers.Layer) -> None:
    """Lets layers such as `Normalization`, which compute with copies, see assigned weights."""
    for layer in all_layers(model):
        if hasattr(layer, "finalize_state") and layer.weights:
            layer.finalize_state()


def rnn_options(options: dict[str, object]) -> dict[str, object]:
    """Arguments for this Keras's `RNN`. Configs from Keras 2 always hold `time_major`."""
    options = dict(options)
    if KERAS_3 and options.pop("time_major", False):
        raise ValueError("Keras 3 has no `time_major`: put the batch axis first.")
    return options


def distinct_weight_name(layer: keras.layers.Layer, name: str) -> str:
    """tf_keras cannot write two weights of one name to an .h5 file."""
    return name if KERAS_3 else f"{layer.name}/{name}"


def freeze_children(layer: keras.layers.Layer) -> None:
    """Passes on `trainable=False` from a constructor, which Keras 3 applies to one layer only."""
    if KERAS_3 and not layer.trainable:
        # TensorFlow skips the setter, and so the sublayers, of one that is frozen already.
        for each in all_layers(layer):
            each.trainable = False


def freeze_given(layer: keras.layers.Layer, child: keras.layers.Layer) -> None:
    """Like `freeze_children`, for any layer: tf_keras too would let its calls assign weights."""
    if not layer.trainable:
        child.trainable = False
        freeze_children(child)


def rebuild_as_stored(cls: Callable[..., _Result], config: dict[str, object]) -> _Result:
    """`cls(**config)`, but each sublayer stays as trainable as its own config made it.

    A file orders its weights and its optimizer's slots by that.
    """
    if config.get("trainable", True):
        return cls(**config)
    layer: keras.layers.Layer = cls(**{**config, "trainable": True})
    layer._trainable = False
    return layer


def build_child(layer: keras.layers.Layer, input_shape: Shapes) -> None:
    """Builds a sublayer, so that its weights exist and carry its name."""
    if not layer.built:
        with tf.name_scope(layer.name):
            layer.build(input_shape if KERAS_3 else tf.TensorShape(input_shape))
        layer.built = True


def build_for_output_shape(layer: keras.layers.Layer, input_shape: Shapes) -> None:
    """Builds a layer as tf_keras's default `compute_output_shape` does, which 0.23 relied on."""
    if not KERAS_3 and not layer.built and tf.executing_eagerly():
        build_child(layer, input_shape)


def config_reaches_bidirectional() -> bool:
    """Whether `Bidirectional` reads `go_backwards` from a layer's config before it sets it."""
    return not KERAS_3


def dropout(layer: keras.layers.Dropout, values: tf.Tensor) -> tf.Tensor:
    """A training call of `layer`. Once seeded, tf_keras's would draw alike in every branch."""
    if KERAS_3:
        return layer(values, training=True)
    kept = seeds.uniform(tf.shape(values)) >= layer.rate
    return values * tf.cast(kept, values.dtype) / (1 - layer.rate)


def has_dropout(cell: keras.layers.Layer) -> bool:
    """Whether a cell has a rate of dropout, for its input or its state."""
    return bool(getattr(cell, "dropout", 0) or getattr(cell, "recurrent_dropout", 0))


def cell_dropout(
    cell: keras.layers.Layer, inputs: tf.Tensor, state: tf.Tensor, training: Training
) -> list[tf.Tensor]:
    """Applies a Keras cell's input and recurrent dropout, whose masks last for a sequence."""

    def drop(values: tf.Tensor, rate: float, getter: str) -> tf.Tensor:
        if not rate or training is False:
            return values
        if not KERAS_3:
            return values * getattr(cell, f"{getter}_for_cell")(values, training)
        if training is None:
            return values
        mask = tf.nest.flatten(getattr(cell, getter)(values))[0]
        return branch(training, lambda: values * tf.cast(mask, values.dtype), lambda: values)

    return [
        drop(inputs, cell.dropout, "get_dropout_mask"),
        drop(state, cell.recurrent_dropout, "get_recurrent_dropout_mask"),
    ]
