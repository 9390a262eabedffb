"""The memory that an attention mechanism reads, and how it enters a functional model.

A mechanism gets its memory outside of any call, so Keras cannot see that a decoder depends on it.
A symbolic call therefore gains one more argument, which holds the sources of every symbolic
memory inside the layer. When the model runs, the layer binds them for the length of its call.
"""

import dataclasses
import warnings
from typing import Any, TypeVar

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import dims
from tensorflow_addons._runtime.keras import layer_compat, nested_layer
from tensorflow_addons._runtime.keras.annotations import Nest
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons._runtime.keras.masks import mask_of
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.seq2seq import _arguments
from tensorflow_addons.utils.types import TensorLike

_Nest = TypeVar("_Nest", bound=Nest)

# Saved functional models hold this name, and the keys of `Memory.sources`.
ARGUMENT = "attention_memories"


@dataclasses.dataclass(eq=False)
class Memory:
    """What is bound to a mechanism. Being no container, it is not tracked or saved.

    Attributes:
        values: The memory with zeros for padding, `[batch, time, ...]`.
        keys: What queries are compared with.
        mask: False for padding, `[batch, time]`; None if there is none.
        sources: For a symbolic memory, the tensors that it was made from: "memory" (or
            "masked_memory", if its Keras mask applies), "lengths" and "mask".
    """

    values: Nest | None = None
    keys: Nest | None = None
    mask: Nest | None = None
    sources: dict[str, Any] = dataclasses.field(default_factory=dict)

    def __reduce__(self) -> tuple[type["Memory"], tuple[object, ...]]:
        # A graph's tensors cannot be copied, and are of no use outside it.
        in_graph = any(map(tf.is_symbolic_tensor, tf.nest.flatten(self.values)))
        return Memory, () if in_graph else (self.values, self.keys, self.mask, self.sources)


def padding_mask(
    memory: Nest, lengths: TensorLike | None, mask: TensorLike | None
) -> tf.Tensor | None:
    """The `[batch, time]` mask that `lengths` or `mask` describes, or None without either."""
    shape = dims(tf.nest.flatten(memory)[0])[:2]
    if lengths is not None:
        lengths = _arguments.lengths(lengths, "memory_sequence_length")
        message = "`memory_sequence_length` must match the batch of `memory`; got sizes"
        lengths = _arguments.for_batch(lengths, shape[0], message)
        checks.require(lengths >= 0, "`memory_sequence_length` must not be negative, got", lengths)
        return tf.sequence_mask(lengths, shape[1])
    if mask is None:
        return None
    mask = checks.with_rank(checks.as_tensor(mask, "memory_mask"), 2, "memory_mask")
    message = "`memory_mask` must match the first two axes of `memory`; got sizes"
    _arguments.require_sizes(dims(mask), shape, message)
    return tf.cast(mask, tf.bool)


def without_padding(memory: _Nest, mask: tf.Tensor | None, dtype: str) -> _Nest:
    """Casts the memory and zeroes its padding, even where that is NaN."""

    def clear(values: tf.Tensor) -> tf.Tensor:
        values = tf.cast(values, dtype)
        return values if mask is None else _arguments.rows_where(mask, values, tf.zeros((), dtype))

    return tf.nest.map_structure(clear, memory)


@checks.guarded
def values_and_padding(
    memory: Nest, lengths: TensorLike | None, mask: TensorLike | None, dtype: str
) -> tuple[Nest, tf.Tensor | None]:
    """The memory with zeros for padding, and where that is. A spoilt one has none to hide NaN."""
    mask = padding_mask(memory, lengths, mask)
    return without_padding(memory, mask, dtype), None if mask is None else ~mask


@checks.guarded
def lengths_for(memory: Nest, early: TensorLike) -> tf.Tensor:
    """Applies lengths that were given before any memory, to a batch of their size or tiled from it.

    They cannot describe any other batch, which therefore has no padding.
    """
    lengths = _arguments.lengths(early, "memory_sequence_length")
    (batch, steps), (count,) = dims(tf.nest.flatten(memory)[0])[:2], dims(lengths)
    repeats = tf.maximum(batch // tf.maximum(count, 1), 1)
    fits = tf.equal(repeats * count, batch)
    if tf.get_static_value(fits) is not None and not tf.get_static_value(fits):
        warnings.warn(
            f"The {count} lengths in `memory_sequence_length` are not those of a memory of {batch} "
            "entries. If it has padding, pass its lengths to `setup_memory`.",
            stacklevel=4,
        )
    rows = tf.where(fits, tf.range(batch) // repeats, count)
    return tf.gather(tf.concat([lengths, [steps]], 0), rows)


@accepts_keras_tensors
def attention_values(
    memory: _Nest,
    lengths: TensorLike | None,
    mask: TensorLike | None,
    use_keras_mask: bool,
    dtype: str,
) -> _Nest:
    """A mechanism's `values`, as a node of a functional model."""
    mask = mask_of(memory) if use_keras_mask else mask
    return without_padding(memory, padding_mask(memory, lengths, mask), dtype)


def mechanisms_in(layer: keras.layers.Layer) -> list[keras.layers.Layer]:
    """The attention mechanisms inside a layer, itself included."""
    layers = layer_compat.all_layers(layer)
    return [item for item in layers if isinstance(getattr(item, "_memory", None), Memory)]


def symbolic_sources(layer: keras.layers.Layer) -> dict[str, Any]:
    """The tensors that the symbolic memories inside a layer are made from."""
    return {
        f"{role}_{index}": tensor
        for index, mechanism in enumerate(mechanisms_in(layer))
        for role, tensor in mechanism._memory.sources.items()
    }


class Rebound:
    """A context in which a layer's mechanisms read the run-time values of `symbolic_sources`."""

    def __init__(self, layer: keras.layers.Layer, sources: dict[str, Any] | None) -> None:
        self._sources = sources or {}
        self._before = [(item, item._memory) for item in mechanisms_in(layer)] if sources else []

    def __enter__(self) -> bool:
        """Returns whether there is anything to bind."""
        try:
            for index, (mechanism, _) in enumerate(self._before):
                self._bind(mechanism, index)
        except BaseException:
            self.__exit__()
            raise
        return bool(self._sources)

    def __exit__(self, *error: object) -> None:
        for mechanism, memory in self._before:
            mechanism._memory = memory

    def _bind(self, mechanism: keras.layers.Layer, index: int) -> None:
        roles = ("memory", "masked_memory", "lengths", "mask")
        memory, masked, lengths, mask = [self._sources.get(f"{role}_{index}") for role in roles]
        if masked is not None:
            mechanism.setup_memory(masked, None, mask_of(masked))
        elif memory is not None:
            mechanism.setup_memory(memory, lengths, mask)


class MemoryReader(nested_layer.NestedLayer):
    """A layer that may hold attention mechanisms. Its `call` passes `ARGUMENT` to `Rebound`."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if ARGUMENT not in kwargs and nested_layer.is_symbolic(args, kwargs):
            sources = symbolic_sources(self)
            if sources:
                kwargs[ARGUMENT] = sources
        return super().__call__(*args, **kwargs)

    def _reads_more_than_arguments(self) -> bool:
        return bool(mechanisms_in(self))
