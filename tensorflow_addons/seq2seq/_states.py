"""The state of an `AttentionWrapper`, and helpers for the nests that hold states."""

import collections
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias, TypeVar

import tensorflow as tf

from tensorflow_addons._runtime import checks

_Nest = TypeVar("_Nest")
# An array while decoding, and stacked in a functional model.
History: TypeAlias = tf.TensorArray | tf.Tensor

_Fields = collections.namedtuple(
    "_Fields", ("cell_state", "attention", "alignments", "alignment_history", "attention_state")
)


class AttentionWrapperState(_Fields):
    """The state of an `AttentionWrapper`.

    With a list of mechanisms, each of the last three fields is a tuple with an item for each.

    Attributes:
        cell_state: The state of the wrapped cell.
        attention: The attention vector of the previous step.
        alignments: The alignments of the previous step, `[batch, memory_time]`.
        alignment_history: A `TensorArray` of the alignments of every step, or `()` if they are
            not kept. In a functional model it is stacked: `[time, batch, memory_time]`.
        attention_state: The mechanism's own state.
    """

    def clone(self, **kwargs: object) -> "AttentionWrapperState":
        """Returns a copy with other values in the named fields, whose shapes must be the same."""
        for name, value in kwargs.items():
            if name not in self._fields:
                raise ValueError(f"`{name}` is not a field of the state; those are {self._fields}.")
            old, new = tf.nest.flatten(getattr(self, name)), tf.nest.flatten(value)
            shapes = [[_shape_of(leaf) for leaf in leaves] for leaves in (new, old)]
            pairs = zip(*shapes, strict=False)
            if len(old) != len(new) or not all(a.is_compatible_with(b) for a, b in pairs):
                raise ValueError(f"`{name}` must have the shapes {shapes[1]}, got {shapes[0]}.")
        return self._replace(**kwargs)


def _shape_of(leaf: object) -> tf.TensorShape:
    return tf.TensorShape(getattr(leaf, "shape", None))


def _map_children(function: Callable[[Any], Any], nest: Any) -> Any:
    """Rebuilds one level of a nest, in plain containers instead of Keras's tracking ones."""
    if isinstance(nest, Mapping):
        return {key: function(value) for key, value in nest.items()}
    if not isinstance(nest, (list, tuple)):
        return nest
    items = [function(item) for item in nest]
    if hasattr(nest, "_fields"):
        return nest._make(items)  # type: ignore[union-attr]
    return items if isinstance(nest, list) else tuple(items)


def plain(nest: _Nest) -> _Nest:
    """The same nest without Keras's tracking containers, which match no others."""
    return _map_children(plain, nest)


def map_attention_states(function: Callable[[AttentionWrapperState], object], nest: object) -> Any:
    """Applies `function` to each `AttentionWrapperState` in a nest, inner ones first."""
    nest = _map_children(lambda item: map_attention_states(function, item), nest)
    return function(nest) if isinstance(nest, AttentionWrapperState) else nest


def attention_states(nest: object) -> list[AttentionWrapperState]:
    """Every `AttentionWrapperState` in a nest."""
    found: list[AttentionWrapperState] = []
    map_attention_states(found.append, nest)
    return found


def map_histories(function: Callable[[Any], object], nest: _Nest) -> _Nest:
    """Applies `function` to each alignment history in a nest."""

    def convert(state: AttentionWrapperState) -> AttentionWrapperState:
        histories = tf.nest.map_structure(function, state.alignment_history)
        return state._replace(alignment_history=histories)

    return map_attention_states(convert, nest)


def stack_history(history: History) -> tf.Tensor:
    """A history as one tensor."""
    return history.stack() if isinstance(history, tf.TensorArray) else history


def new_history(dtype: tf.DType, step_shape: tf.TensorShape) -> tf.TensorArray:
    """An empty history."""
    return tf.TensorArray(
        dtype, size=0, dynamic_size=True, clear_after_read=False, element_shape=step_shape
    )


def unstack_history(history: History) -> History:
    """A history as a `TensorArray`."""
    if not tf.is_tensor(history):
        return history
    array = new_history(history.dtype, history.shape[1:])
    return array if checks.known_size(history, 0) == 0 else array.unstack(history)


def extend_history(history: History, alignments: tf.Tensor) -> History:
    """Appends one step to a history of either form."""
    alignments = tf.cast(alignments, history.dtype)
    if tf.is_tensor(history):
        return tf.concat([history, alignments[None]], 0)
    return history.write(history.size(), alignments)


def repack(new: object, old: _Nest, name: str) -> _Nest:
    """Gives `new` the structure of `old`. Cells are free with lists, tuples and single items."""
    leaves, count = tf.nest.flatten(new), len(tf.nest.flatten(old))
    if len(leaves) != count:
        raise ValueError(
            f"`{name}` must keep its structure from step to step, but went from {count} "
            f"tensor(s) to {len(leaves)}."
        )
    return tf.nest.pack_sequence_as(old, leaves)


def cast_floats(value: object, dtype: tf.DType) -> tf.Tensor:
    """Converts `value`, and changes its precision to `dtype` if both are floating-point."""
    tensor = tf.convert_to_tensor(value, dtype_hint=dtype)
    return tf.cast(tensor, dtype) if tensor.dtype.is_floating and dtype.is_floating else tensor


def carried(new: object, old: _Nest, name: str) -> _Nest:
    """Gives a step's result the structure, precision and static shape that the loop began with."""

    def conform(value: object, before: object) -> object:
        if not isinstance(before, tf.Tensor):
            return value
        value = cast_floats(value, before.dtype)
        if tf.executing_eagerly() or value.shape.is_subtype_of(before.shape):
            return value
        if not value.shape.is_compatible_with(before.shape):
            raise ValueError(
                f"`{name}` must keep its shape from step to step, but went from {before.shape} to "
                f"{value.shape}."
            )
        return tf.ensure_shape(value, before.shape)

    return tf.nest.map_structure(conform, repack(new, old, name), old)
