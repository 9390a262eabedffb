"""The base of the attention mechanisms."""

import types
from collections.abc import Callable
from typing import Any

import tensorflow as tf
from typing_extensions import Self

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras import layer_compat, nested_layer
from tensorflow_addons._runtime.keras.annotations import CustomObjects, Nest, Shapes
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons._runtime.keras.masks import mask_of
from tensorflow_addons.seq2seq import _arguments, _config, _memory
from tensorflow_addons.utils.types import AcceptableDTypes, TensorLike


class AttentionMechanism(_memory.MemoryReader):
    """Scores queries against a memory, which is usually the output of an encoder.

    Bind a memory with `setup_memory`, as often as you like; the weights stay the same. Then
    `mechanism([query, state])` returns the alignments, `[batch, memory_time]`, and the next
    state. A subclass computes those in `_calculate_attention(query, state)`, from `self.keys`
    and with `self.probability_fn`.

    Args:
        memory: A memory to bind at once, or None. Its Keras mask applies if it has one and
            `memory_sequence_length` is None.
        probability_fn: Turns `(scores, state)` into alignments.
        query_layer: Projects each query, or None.
        memory_layer: Projects the memory to `keys`, or None.
        memory_sequence_length: The length of each entry of `memory`, `[batch]`. Without `memory`,
            of each later one that is bound with no lengths or mask of its own.
        **kwargs: Arguments of `keras.layers.Layer`.
    """

    def __init__(
        self,
        memory: TensorLike | None,
        probability_fn: Callable[..., tf.Tensor],
        query_layer: keras.layers.Layer | None = None,
        memory_layer: keras.layers.Layer | None = None,
        memory_sequence_length: TensorLike | None = None,
        **kwargs: object,
    ) -> None:
        super().__init__(**kwargs)
        self.query_layer = _arguments.function(query_layer, "query_layer")
        self.memory_layer = _arguments.function(memory_layer, "memory_layer")
        self.default_probability_fn = _arguments.function(probability_fn, "probability_fn", False)
        self._memory = _memory.Memory()
        self._early = types.SimpleNamespace(lengths=None)  # Out of Keras's tracking.
        self._stored_query_depth: int | None = None
        layer_compat.freeze_children(self)
        if memory is not None:
            memory = _convert_memory(memory)
            if memory_sequence_length is not None:
                memory = [memory, _convert_lengths(memory_sequence_length)]
            self(memory, setup_memory=True)
        elif memory_sequence_length is not None:
            self._early.lengths = memory_sequence_length
            _convert_lengths(memory_sequence_length)

    def build(self, input_shape: Shapes) -> None:
        """Given the shape of a memory, or those of `[memory, lengths]`, builds `memory_layer`."""
        shape = _shape_of_memory(input_shape)
        if shape and shape[-1] is not None and isinstance(self.memory_layer, keras.layers.Layer):
            layer_compat.build_child(self.memory_layer, shape)
        if self._stored_query_depth and isinstance(self.query_layer, keras.layers.Layer):
            layer_compat.build_child(self.query_layer, (None, self._stored_query_depth))
        super().build(input_shape)

    @property
    def memory_initialized(self) -> bool:
        """Whether a memory is bound."""
        return self._memory.values is not None

    @property
    def values(self) -> Any:
        """The memory with zeros for padding, or None if none is bound."""
        return self._memory.values

    @values.setter
    def values(self, values: Nest | None) -> None:
        self._memory.values = values

    @property
    def keys(self) -> Any:
        """The values after `memory_layer`, or None if no memory is bound."""
        return self._memory.keys

    @keys.setter
    def keys(self, keys: Nest | None) -> None:
        self._memory.keys = keys

    @property
    def batch_size(self) -> checks.Size | None:
        """The batch size of the memory, or None if none is bound."""
        return self._size_of_memory(0) if self.memory_initialized else None

    @property
    def alignments_size(self) -> checks.Size | None:
        """The length of the memory: an int where it is known, and otherwise a scalar tensor."""
        return self._size_of_memory(1)

    @property
    def state_size(self) -> checks.Size | Shapes | None:
        """The size of the state, which by default is the previous alignments."""
        return self.alignments_size

    def setup_memory(
        self,
        memory: TensorLike,
        memory_sequence_length: TensorLike | None = None,
        memory_mask: TensorLike | None = None,
    ) -> None:
        """Binds a memory in place of the previous one.

        Args:
            memory: A tensor of shape `[batch, memory_time, ...]`.
            memory_sequence_length: The length of each entry, `[batch]`.
            memory_mask: Instead of lengths: False for padding, `[batch, memory_time]`.
        """
        if memory_sequence_length is not None and memory_mask is not None:
            raise ValueError("Give `memory_sequence_length` or `memory_mask`, not both.")
        if nested_layer.is_symbolic(memory, memory_sequence_length, memory_mask):
            self._bind_symbolic("memory", memory, memory_sequence_length, memory_mask)
            return
        memory = _convert_memory(memory)
        for part in tf.nest.flatten(memory):
            _arguments.with_min_rank(part, 2, "memory")
        lengths, early = memory_sequence_length, self._early.lengths
        has_own = lengths is not None or memory_mask is not None
        if not (has_own or early is None or nested_layer.is_symbolic(early)):
            lengths = _memory.lengths_for(memory, early)
        values, padding = _memory.values_and_padding(
            memory, lengths, memory_mask, self.compute_dtype
        )
        mask = None if padding is None else ~padding
        self._memory = _memory.Memory(values, self._keys_of(values), mask)

    def probability_fn(self, score: tf.Tensor, state: Nest) -> tf.Tensor:
        """Turns scores into alignments that leave out the padding of the memory."""
        mask = self._memory.mask
        if mask is None:
            return self.default_probability_fn(score, state)
        lowest = tf.constant(score.dtype.min, score.dtype)
        alignments = self.default_probability_fn(tf.where(mask, score, lowest), state)
        return alignments * tf.cast(tf.reduce_any(mask, -1, keepdims=True), alignments.dtype)

    def initial_alignments(self, batch_size: TensorLike, dtype: AcceptableDTypes) -> tf.Tensor:
        """The alignments before the first step: zeros of shape `[batch_size, memory_time]`."""
        return tf.zeros([batch_size, self.alignments_size], dtype)

    def initial_state(self, batch_size: TensorLike, dtype: AcceptableDTypes) -> Nest:
        """The state before the first step, which by default is `initial_alignments`."""
        return self.initial_alignments(batch_size, dtype)

    def __call__(self, inputs: Nest, *args: Any, **kwargs: Any) -> Any:
        if not (kwargs.get("setup_memory") and nested_layer.is_symbolic(inputs)):
            return super().__call__(inputs, *args, **kwargs)
        memory, lengths = _split_memory(inputs)
        mask = kwargs.get("mask") if lengths is None else None
        is_masked = lengths is None and mask is None and mask_of(memory) is not None
        self._bind_symbolic("masked_memory" if is_masked else "memory", memory, lengths, mask)
        return self.values

    def call(
        self, inputs: Nest, mask: Nest | None = None, setup_memory: bool = False, **kwargs: Any
    ) -> Nest:
        """Answers a query, or binds a memory.

        Args:
            inputs: `[query, state]`. With `setup_memory`, `memory` or `[memory, lengths]`.
            mask: With `setup_memory` and without lengths, False for padding.
            setup_memory: Whether `inputs` is a memory.
            **kwargs: What Keras passes on.

        Returns:
            The alignments and the next state. With `setup_memory`, `values`.
        """
        if unknown := sorted(set(kwargs) - {"training", _memory.ARGUMENT}):
            raise TypeError(f"The call of {self.name} has no argument `{unknown[0]}`.")
        if setup_memory:
            memory, lengths = _split_memory(inputs)
            mask = tf.nest.flatten(mask)[0] if isinstance(mask, (list, tuple)) else mask
            self.setup_memory(memory, lengths, mask if lengths is None else None)
            return self.values
        if not isinstance(inputs, (list, tuple)) or len(inputs) not in (2, 3):
            raise ValueError(f"`inputs` must be `[query, state]`, got {inputs!r:.200}.")
        with _memory.Rebound(self, kwargs.get(_memory.ARGUMENT)):
            self._require_memory()
            if self._memory.sources:
                raise ValueError(
                    f"The memory of {self.name} is a symbolic Keras tensor, but the query is not. "
                    "Call the model, or bind a real `memory` with `setup_memory`."
                )
            return checks.guarded(self._calculate_attention)(inputs[0], inputs[1])

    def _calculate_attention(self, query: tf.Tensor, state: Nest) -> tuple[tf.Tensor, Nest]:
        raise NotImplementedError(f"{type(self).__name__} must define `_calculate_attention`.")

    def get_config(self) -> dict[str, object]:
        layers = {
            name: _config.store_layer(getattr(self, name), name)
            for name in ("query_layer", "memory_layer")
            if getattr(self, name) is not None
        }
        config = {**super().get_config(), **layers, "memory": None}
        early = self._early.lengths
        if early is not None and not nested_layer.is_symbolic(early):
            config["memory_sequence_length"] = _config.store_value(_convert_lengths(early))
        return config

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: CustomObjects = None) -> Self:
        arguments = cls.deserialize_inner_layer_from_config(config, custom_objects)
        mechanism = layer_compat.rebuild_as_stored(cls, arguments)
        # tf_keras stores the shape for which a stock layer was built, but does not rebuild it.
        stored = config.get("query_layer")
        built = stored.get("build_config") if isinstance(stored, dict) else None
        shape = (built or {}).get("input_shape")
        if isinstance(shape, (list, tuple)) and len(shape) == 2 and isinstance(shape[1], int):
            mechanism._stored_query_depth = shape[1]
        return mechanism

    @classmethod
    def deserialize_inner_layer_from_config(
        cls, config: dict[str, Any], custom_objects: CustomObjects
    ) -> dict[str, Any]:
        """Returns a copy of `config` with layers in place of the inner layers' configs."""
        return _config.revive(config, "query_layer", "memory_layer", custom_objects=custom_objects)

    def _keys_of(self, values: Nest) -> Nest:
        if self.memory_layer is None:
            return values
        if getattr(self.memory_layer, "built", True):
            return self.memory_layer(values)
        with nested_layer.name_scope(self):
            return self.memory_layer(values)

    def _bind_symbolic(
        self,
        role: str,
        memory: Any,
        lengths: TensorLike | None,
        mask: TensorLike | None,
    ) -> None:
        has_own = lengths is not None or mask is not None or role == "masked_memory"
        if not has_own and nested_layer.is_symbolic(self._early.lengths):
            lengths = self._early.lengths
        given = {role: memory, "lengths": lengths, "mask": mask}
        sources = {
            name: value if nested_layer.is_symbolic(value) else checks.as_tensor(value, name)
            for name, value in given.items()
            if value is not None
        }
        is_masked = role == "masked_memory"
        values = _memory.attention_values(memory, lengths, mask, is_masked, self.compute_dtype)
        self._memory = _memory.Memory(values, self._keys_of(values), sources=sources)

    def _require_memory(self) -> None:
        if not self.memory_initialized:
            raise ValueError(f"{self.name} has no `memory` yet: call its `setup_memory` first.")

    def _size_of_memory(self, axis: int) -> checks.Size | None:
        self._require_memory()
        keys = tf.nest.flatten(self.keys)[0]
        size = checks.known_size(keys, axis)
        return tf.shape(keys)[axis] if size is None and not self._memory.sources else size


def _convert_memory(memory: Any) -> Any:
    return memory if nested_layer.is_symbolic(memory) else _arguments.tensors(memory, "memory")


def _convert_lengths(lengths: TensorLike) -> TensorLike:
    if nested_layer.is_symbolic(lengths):
        return lengths
    return _arguments.lengths(lengths, "memory_sequence_length")


def _shape_of_memory(shapes: Shapes) -> list[int | None] | None:
    """The memory's shape, if that is what a call's shapes are. A query has only two axes."""

    def sizes(shape: object) -> list[int | None]:
        try:
            return tf.TensorShape(shape).as_list()
        except (TypeError, ValueError):
            return []

    if isinstance(shapes, list) and shapes and not sizes(shapes):
        memory, *others = shapes
        shapes = memory if all(len(sizes(other)) == 1 for other in others) else []
    return sizes(shapes) if len(sizes(shapes)) > 2 else None


def _split_memory(inputs: Nest) -> tuple[Any, Any]:
    if not isinstance(inputs, list):
        return inputs, None
    if len(inputs) not in (1, 2):
        raise ValueError(f"`inputs` must be `memory` or `[memory, lengths]`, got {inputs!r:.200}.")
    return inputs[0], inputs[1] if len(inputs) == 2 else None
