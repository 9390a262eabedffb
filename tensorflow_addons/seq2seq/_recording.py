"""Collects what each step of a decoding loop produces."""

import dataclasses

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.annotations import Nest
from tensorflow_addons.seq2seq import _arguments, _states
from tensorflow_addons.seq2seq._decoder_protocol import AnyDecoder
from tensorflow_addons.utils.types import TensorLike


class OutputRecorder:
    """Keeps a decoder's outputs in one `TensorArray` each.

    Args:
        decoder: Gives the outputs' structure, dtypes and shapes.
        capacity: The fixed number of steps, or None for arrays that grow.
    """

    def __init__(self, decoder: AnyDecoder, capacity: checks.Size | None) -> None:
        self._structure = _states.plain(decoder.output_dtype)
        self._dtypes = [tf.as_dtype(dtype) for dtype in tf.nest.flatten(self._structure)]
        self._capacity = capacity
        size = decoder.output_size
        sizes = tf.nest.flatten(size) if tf.nest.is_nested(self._structure) else [size]
        if len(sizes) != len(self._dtypes):
            raise ValueError(
                f"`output_size` and `output_dtype` must have the same structure, got {size} and "
                f"{self._structure}."
            )
        self._shapes = [_arguments.static_shape(item) for item in sizes]

    def start(self, batch_size: TensorLike) -> list[tf.TensorArray]:
        """New arrays. Zeros in the first place give them a shape even if no step follows."""
        arrays = []
        for dtype, shape in zip(self._dtypes, self._shapes, strict=True):
            array = tf.TensorArray(
                dtype,
                size=0 if self._capacity is None else self._capacity,
                dynamic_size=self._capacity is None,
            )
            if shape.is_fully_defined():
                array = array.write(0, tf.zeros([batch_size, *shape], dtype))
            arrays.append(array)
        return arrays

    def write(
        self, arrays: list[tf.TensorArray], time: tf.Tensor, outputs: Nest
    ) -> list[tf.TensorArray]:
        """Stores the outputs of one step."""
        leaves = tf.nest.flatten(_states.repack(outputs, self._structure, "outputs"))
        pairs = zip(arrays, leaves, strict=True)
        return [array.write(time, _states.cast_floats(leaf, array.dtype)) for array, leaf in pairs]

    def stack(self, arrays: list[tf.TensorArray], steps: tf.Tensor) -> Nest:
        """The time-major outputs of all steps."""
        stacked = [array.stack() for array in arrays]
        if self._capacity is None:
            stacked = [tensor[:steps] for tensor in stacked]
        return tf.nest.pack_sequence_as(self._structure, stacked)


@dataclasses.dataclass
class FixedHistory:
    """Stands in for an alignment history during one step, where arrays cannot grow."""

    array: tf.TensorArray
    time: tf.Tensor

    @property
    def dtype(self) -> tf.DType:
        return self.array.dtype

    def size(self) -> tf.Tensor:
        return self.time

    def write(self, index: tf.Tensor, value: tf.Tensor) -> "FixedHistory":
        return FixedHistory(self.array.write(index, value), index + 1)


def with_fixed_histories(state: Nest, capacity: checks.Size | None) -> Nest:
    """Replaces the empty alignment histories in a state with arrays of `capacity` steps."""

    def convert(wrapper_state: _states.AttentionWrapperState) -> _states.AttentionWrapperState:
        histories = tf.nest.flatten(wrapper_state.alignment_history)
        if not histories:
            return wrapper_state
        if not all(history.dynamic_size for history in histories):
            raise ValueError(
                "Under XLA, the `alignment_history` of the initial state must be empty."
            )
        arrays = [
            tf.TensorArray(history.dtype, capacity).write(0, tf.zeros_like(first, history.dtype))
            for history, first in zip(histories, _merged_alignments(wrapper_state), strict=True)
        ]
        packed = tf.nest.pack_sequence_as(wrapper_state.alignment_history, arrays)
        return wrapper_state._replace(alignment_history=packed)

    return _states.map_attention_states(convert, state)


def _merged_alignments(wrapper_state: _states.AttentionWrapperState) -> list[tf.Tensor]:
    """The alignments as the wrapper writes them, without the axis that beam search adds."""
    leaves = tf.nest.flatten(wrapper_state.alignments)
    return [tf.reshape(leaf, [-1, tf.shape(leaf)[-1]]) for leaf in leaves]
