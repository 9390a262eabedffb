"""An RNN cell that attends to a memory at each step."""

import types
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import tensorflow as tf
from typing_extensions import Self

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import layer_compat, nested_layer, subclasses
from tensorflow_addons._runtime.keras.annotations import CustomObjects, Nest, Shapes, Training
from tensorflow_addons._runtime.keras.compat import KerasTensor, keras, register
from tensorflow_addons.seq2seq import _arguments, _cells, _config, _memory, _states
from tensorflow_addons.seq2seq._mechanism import AttentionMechanism
from tensorflow_addons.seq2seq._states import AttentionWrapperState
from tensorflow_addons.utils import keras_utils
from tensorflow_addons.utils.types import AcceptableDTypes, TensorLike

_BATCH_MISMATCH = (
    "must have the batch size of the `memory`. For beam search, repeat the memory and the "
    "encoder's state with `tile_batch`, and multiply the batch size by the beam width. Got sizes"
)


@register
class AttentionWrapper(_memory.MemoryReader):
    """Adds attention to an RNN cell.

    A step joins the input to the previous attention vector, runs the cell, queries each mechanism
    with the cell's output, and averages the memory by the alignments into a context. The new
    attention vector is the context, or an attention layer's output on the cell's output and the
    context. Those of several mechanisms are concatenated.

    >>> attention = tfa.seq2seq.LuongAttention(8, memory=tf.ones((2, 5, 3)))
    >>> cell = tfa.seq2seq.AttentionWrapper(tf.keras.layers.GRUCell(8), attention, 6)
    >>> output, state = cell(tf.ones((2, 4)), cell.get_initial_state(batch_size=2))
    >>> output.shape, state.alignments.shape
    (TensorShape([2, 6]), TensorShape([2, 5]))

    Args:
        cell: Any RNN cell.
        attention_mechanism: An `AttentionMechanism`, or a list of them.
        attention_layer_size: The size of a linear attention layer; a list for a list.
        alignment_history: Whether the state keeps the alignments of every step.
        cell_input_fn: Makes the cell's input from `(inputs, attention)`, instead of concatenating.
        output_attention: Whether a step outputs the attention vector or the cell's output.
        initial_cell_state: What `get_initial_state` starts the cell from. Like a memory, it is
            data, and no part of the config.
        name: The name of the layer.
        attention_layer: A layer of your own instead of `attention_layer_size`; a list for a list.
        attention_fn: Replaces the query: takes `(mechanism, cell_output, attention_state,
            attention_layer)` and returns `(attention, alignments, next_attention_state)`.
        **kwargs: Arguments of `keras.layers.Layer`.
    """

    def __init__(
        self,
        cell: keras.layers.Layer,
        attention_mechanism: AttentionMechanism | Sequence[AttentionMechanism],
        attention_layer_size: int | Sequence[int] | None = None,
        alignment_history: bool = False,
        cell_input_fn: Callable[..., Nest] | None = None,
        output_attention: bool = True,
        initial_cell_state: Nest | None = None,
        name: str | None = None,
        attention_layer: keras.layers.Layer | Sequence[keras.layers.Layer] | None = None,
        attention_fn: Callable[..., Nest] | None = None,
        **kwargs: object,
    ) -> None:
        super().__init__(name=name, **kwargs)
        uncalled = "_attention_mechanisms_checks", "_batch_size_checks"
        subclasses.refuse_uncalled(self, uncalled, "get_initial_state")
        keras_utils.assert_like_rnncell("cell", cell)
        mechanisms = _as_list(attention_mechanism)
        if not mechanisms or not all(isinstance(item, AttentionMechanism) for item in mechanisms):
            raise TypeError(
                "`attention_mechanism` must be an AttentionMechanism or a list of them, "
                f"got {attention_mechanism!r:.200}."
            )
        self._is_multi = isinstance(attention_mechanism, (list, tuple))
        # Stored weights depend on the names and the order of these three attributes.
        self._attention_layers = self._make_attention_layers(
            attention_layer_size, attention_layer, len(mechanisms)
        )
        self._cell = cell
        self._attention_mechanisms = mechanisms
        self._alignment_history = layer_checks.flag(alignment_history, "alignment_history")
        self._output_attention = layer_checks.flag(output_attention, "output_attention")
        self._cell_input_fn = _function_or(cell_input_fn, "cell_input_fn", _concatenate)
        self._attention_fn = _function_or(attention_fn, "attention_fn", _attend)
        self._untracked = types.SimpleNamespace(initial_cell_state=initial_cell_state)
        nested_layer.checkpoint_lists(self, "_attention_layers", "_attention_mechanisms")
        layer_compat.freeze_children(self)

    def _make_attention_layers(
        self,
        sizes: int | Sequence[int] | None,
        layers: keras.layers.Layer | Sequence[keras.layers.Layer] | None,
        count: int,
    ) -> list[keras.layers.Layer] | None:
        if sizes is not None and layers is not None:
            raise ValueError("Give `attention_layer_size` or `attention_layer`, not both.")
        if sizes is None and layers is None:
            return None
        name = "attention_layer" if sizes is None else "attention_layer_size"
        items = _as_list(layers if sizes is None else sizes)
        if len(items) != count:
            raise ValueError(
                f"`{name}` must have one item for each of {count} mechanism(s), got {len(items)}."
            )
        if sizes is None:
            return [_arguments.function(item, name, False) for item in items]
        return [
            keras.layers.Dense(
                layer_checks.integer(size, name),
                use_bias=False,
                name=f"attention_layer_{index}" if index else "attention_layer",
                dtype=self.dtype_policy,
            )
            for index, size in enumerate(items)
        ]

    @property
    def output_size(self) -> int | Shapes:
        """The size of a step's output."""
        return (
            self._get_attention_layer_size() if self._output_attention else self._cell.output_size
        )

    @property
    def state_size(self) -> AttentionWrapperState:
        """The sizes of the state. They depend on the memory, which must be bound."""
        mechanisms = self._attention_mechanisms
        lengths = [item.alignments_size for item in mechanisms]
        return AttentionWrapperState(
            cell_state=_states.plain(self._cell.state_size),
            attention=self._get_attention_layer_size(),
            alignments=self._item_or_tuple(lengths),
            alignment_history=self._item_or_tuple(
                [n if self._alignment_history else () for n in lengths]
            ),
            attention_state=self._item_or_tuple([item.state_size for item in mechanisms]),
        )

    @checks.guarded
    def get_initial_state(
        self,
        inputs: Nest | None = None,
        batch_size: TensorLike | None = None,
        dtype: AcceptableDTypes = None,
    ) -> AttentionWrapperState:
        """Returns the state before the first step. The memory must be bound.

        Args:
            inputs: A batch, which is read for its size and dtype, or the batch size itself.
            batch_size: Must be that of the memory, which is the default.
            dtype: Defaults to the compute dtype.
        """
        for mechanism in self._attention_mechanisms:
            mechanism._require_memory()
        if _memory.symbolic_sources(self):
            return self._symbolic_initial_state(dtype)
        in_memory = self._attention_mechanisms[0].batch_size
        if inputs is not None and not nested_layer.is_symbolic(inputs):
            first = checks.as_tensor(tf.nest.flatten(inputs)[0], "inputs")
            if batch_size is None:
                batch_size = first if first.shape.rank == 0 else checks.dims(first)[0]
            if dtype is None and first.dtype.is_floating:
                dtype = first.dtype
        if batch_size is None or nested_layer.is_symbolic(batch_size):
            batch_size = in_memory
        sizes = [mechanism.batch_size for mechanism in self._attention_mechanisms]
        message = f"The state, of `batch_size` rows, {_BATCH_MISMATCH}"
        _arguments.require_sizes([batch_size] * len(sizes), sizes, message)
        return self._zero_state(in_memory, tf.as_dtype(dtype or self.compute_dtype))

    @property
    def _initial_cell_state(self) -> Nest | None:
        return self._untracked.initial_cell_state

    def _zero_state(self, batch_size: TensorLike, dtype: tf.DType) -> AttentionWrapperState:
        mechanisms = self._attention_mechanisms
        cell_state = _states.plain(self._initial_cell_state)
        if cell_state is None or nested_layer.is_symbolic(cell_state):
            cell_state = _cells.initial_state(self._cell, batch_size, dtype)
        alignments = [item.initial_alignments(batch_size, dtype) for item in mechanisms]
        histories = [
            _states.new_history(dtype, item.shape) if self._alignment_history else ()
            for item in alignments
        ]
        return AttentionWrapperState(
            cell_state=cell_state,
            attention=tf.zeros([batch_size, self._get_attention_layer_size()], dtype),
            alignments=self._item_or_tuple(alignments),
            alignment_history=self._item_or_tuple(histories),
            attention_state=self._item_or_tuple(
                [m.initial_state(batch_size, dtype) for m in mechanisms]
            ),
        )

    def _symbolic_initial_state(self, dtype: AcceptableDTypes) -> AttentionWrapperState:
        layer = InitialAttentionState(self, dtype=tf.as_dtype(dtype or self.compute_dtype).name)
        state = layer(_memory.symbolic_sources(self))
        given = self._initial_cell_state
        return state.clone(cell_state=given) if nested_layer.is_symbolic(given) else state

    def call(
        self,
        inputs: Nest,
        state: AttentionWrapperState,
        training: Training = None,
        **kwargs: Any,
    ) -> tuple[Nest, AttentionWrapperState]:
        """Runs one step, and returns its output and the next state. `kwargs` go to the cell."""
        # RNN layers and stacks of cells turn named tuples into lists.
        if not isinstance(state, (list, tuple)) or len(state) != len(AttentionWrapperState._fields):
            raise TypeError(
                "`state` must be an AttentionWrapperState, such as `get_initial_state(...)"
                f".clone(cell_state=...)` returns; got {state!r:.200}."
            )
        kwargs.pop("mask", None)
        with _memory.Rebound(self, kwargs.pop(_memory.ARGUMENT, None)):
            return self._step(inputs, AttentionWrapperState(*state), training, kwargs)

    @checks.guarded
    def _step(
        self,
        inputs: Nest,
        state: AttentionWrapperState,
        training: Training,
        kwargs: dict[str, Any],
    ) -> tuple[Nest, AttentionWrapperState]:
        previous = tf.cast(state.attention, self.compute_dtype)
        inputs = self._cell_input_fn(inputs, previous)
        output, cell_state = _cells.step(self._cell, inputs, state.cell_state, training, **kwargs)

        attend = self._attention_fn
        parts = zip(self._with_layers(), self._split(state.attention_state), strict=True)
        results = [attend(mechanism, output, own, layer) for (mechanism, layer), own in parts]
        vectors, alignments, attention_states = zip(*results, strict=True)
        attention = tf.concat([tf.cast(vector, self.compute_dtype) for vector in vectors], -1)
        history = state.alignment_history
        if self._alignment_history:
            pairs = zip(self._split(history), alignments, strict=True)
            history = self._item_or_tuple([_states.extend_history(*pair) for pair in pairs])
        next_state = AttentionWrapperState(
            cell_state,
            attention,
            self._item_or_tuple(alignments),
            history,
            self._item_or_tuple(attention_states),
        )
        return attention if self._output_attention else output, next_state

    def _item_or_tuple(self, items: Sequence[object]) -> Any:
        return tuple(items) if self._is_multi else items[0]

    def _split(self, field: Any) -> list[Any]:
        return list(field) if self._is_multi else [field]

    def _with_layers(self) -> list[tuple[AttentionMechanism, keras.layers.Layer | None]]:
        layers = self._attention_layers or [None] * len(self._attention_mechanisms)
        return list(zip(self._attention_mechanisms, layers, strict=True))

    def _get_attention_layer_size(self) -> int:
        total = 0
        for mechanism, layer in self._with_layers():
            if layer is not None and type(layer) is keras.layers.Dense:
                total += layer.units
                continue
            mechanism._require_memory()
            size = layer_checks.known_size(tuple(mechanism.values.shape), name="memory")
            if layer is not None:
                size += tf.TensorShape(self._cell.output_size)[-1]
                size = _cells.output_shape(layer, size, _cells.dtype_of(self))[-1]
            total += size
        return total

    def get_config(self) -> dict[str, object]:
        def store(layers: Sequence[keras.layers.Layer], name: str) -> object:
            configs = [_config.store_layer(layer, name) for layer in layers]
            return configs if self._is_multi else configs[0]

        def store_function(name: str) -> object:
            function = getattr(self, f"_{name}")
            is_default = function in (_concatenate, _attend)
            return None if is_default else _config.store_layer(function, name)

        layers = self._attention_layers
        return {
            **super().get_config(),
            "cell": _config.store_layer(self._cell, "cell"),
            "attention_mechanism": store(self._attention_mechanisms, "attention_mechanism"),
            "attention_layer": store(layers, "attention_layer") if layers else None,
            "alignment_history": self._alignment_history,
            "output_attention": self._output_attention,
            "cell_input_fn": store_function("cell_input_fn"),
            "attention_fn": store_function("attention_fn"),
        }

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: CustomObjects = None) -> Self:
        names = ("cell", "attention_mechanism", "attention_layer", "cell_input_fn", "attention_fn")
        config = _config.revive(config, *names, custom_objects=custom_objects)
        return layer_compat.rebuild_as_stored(cls, config)


@register
class InitialAttentionState(nested_layer.NestedLayer):
    """`AttentionWrapper.get_initial_state` as a node of a functional model."""

    def __init__(self, wrapper: AttentionWrapper, **kwargs: object) -> None:
        super().__init__(**kwargs)
        # The weights belong to whichever layer runs the wrapper.
        self._untracked = types.SimpleNamespace(wrapper=wrapper)

    def call(self, inputs: dict[str, tf.Tensor]) -> AttentionWrapperState:
        def as_tensor(state: AttentionWrapperState) -> AttentionWrapperState:
            if not tf.nest.flatten(state.alignment_history):
                return state
            empty = tf.nest.map_structure(lambda first: first[None][:0], state.alignments)
            return state._replace(alignment_history=empty)

        wrapper = self._untracked.wrapper
        with _memory.Rebound(wrapper, inputs):
            state = wrapper.get_initial_state(dtype=self.compute_dtype)
        return _states.map_attention_states(as_tensor, state)

    def get_config(self) -> dict[str, object]:
        wrapper = _config.store_layer(self._untracked.wrapper, "wrapper")
        return {**super().get_config(), "wrapper": wrapper}

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: CustomObjects = None) -> Self:
        return cls(**_config.revive(config, "wrapper", custom_objects=custom_objects))


def _as_list(value: object) -> list[Any]:
    return list(value) if isinstance(value, (list, tuple, np.ndarray)) else [value]


def _function_or(
    given: Callable[..., Nest] | None, name: str, default: Callable[..., Nest]
) -> Callable[..., Nest]:
    return default if given is None else _arguments.function(given, name)


def _concatenate(inputs: tf.Tensor, attention: tf.Tensor) -> tf.Tensor:
    return tf.concat([tf.cast(inputs, attention.dtype), attention], -1)


def _attend(
    attention_mechanism: AttentionMechanism,
    cell_output: tf.Tensor,
    attention_state: Nest,
    attention_layer: keras.layers.Layer | None,
) -> tuple[tf.Tensor, tf.Tensor, Nest]:
    """The default `attention_fn`."""
    mechanism, query = attention_mechanism, cell_output
    mechanism._require_memory()
    if isinstance(mechanism.values, KerasTensor):
        raise ValueError(
            "A symbolic `memory` reaches an AttentionWrapper only through a decoder or a direct "
            "call. In place of an RNN layer, use a BasicDecoder with a TrainingSampler."
        )
    message = f"`inputs` {_BATCH_MISMATCH}"
    _arguments.require_sizes(checks.dims(query)[:1], [mechanism.batch_size], message)
    alignments, next_state = mechanism([query, attention_state])
    values = mechanism.values
    context = tf.matmul(tf.cast(alignments, values.dtype)[:, None, :], values)[:, 0]
    if attention_layer is not None:
        context = attention_layer(tf.concat([tf.cast(query, context.dtype), context], -1))
    return context, alignments, next_state
