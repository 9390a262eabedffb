"""The steps of beam search, apart from how a search starts."""

import warnings
from collections.abc import Callable
from typing import TypeVar

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import subclasses
from tensorflow_addons._runtime.keras.annotations import Nest, Shapes, Training
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.seq2seq import _arguments, _beam_scores, _beams, _cells
from tensorflow_addons.seq2seq._beam_step import Search
from tensorflow_addons.seq2seq._beams import (
    BeamSearchDecoderOutput,
    BeamSearchDecoderState,
    FinalBeamSearchDecoderOutput,
)
from tensorflow_addons.seq2seq._gather_tree import gather_tree
from tensorflow_addons.utils import keras_utils
from tensorflow_addons.utils.types import FloatTensorLike

_Nest = TypeVar("_Nest")


class BeamSearchDecoderMixin:
    """All of a `BeamSearchDecoder` but its start. List it before `BaseDecoder` or `Decoder`.

    A subclass defines `initialize`, which sets `_batch_size`, `_end_token` and `_embedding_fn`, and
    returns a `BeamSearchDecoderState` as the state. The arguments are those of `BeamSearchDecoder`.
    """

    _embedding_fn: Callable[[tf.Tensor], Nest]

    def __init__(
        self,
        cell: keras.layers.Layer,
        beam_width: int,
        output_layer: keras.layers.Layer | None = None,
        length_penalty_weight: FloatTensorLike = 0.0,
        coverage_penalty_weight: FloatTensorLike = 0.0,
        reorder_tensor_arrays: bool = True,
        output_all_scores: bool = False,
        **kwargs: object,
    ) -> None:
        super().__init__(**kwargs)
        subclasses.refuse_uncalled(self, ["_maybe_merge_batch_beams"], "step")
        keras_utils.assert_like_rnncell("cell", cell)
        self._cell = cell
        self._output_layer = _arguments.function(output_layer, "output_layer")
        self._beam_width = layer_checks.integer(beam_width, "beam_width")
        self._length_penalty_weight = _beam_scores.check_weight(
            length_penalty_weight, "length_penalty_weight"
        )
        self._coverage_penalty_weight = _beam_scores.check_weight(
            coverage_penalty_weight, "coverage_penalty_weight"
        )
        self._reorder_tensor_arrays = layer_checks.flag(
            reorder_tensor_arrays, "reorder_tensor_arrays"
        )
        self._output_all_scores = layer_checks.flag(output_all_scores, "output_all_scores")
        self._batch_size: tf.Tensor | None = None
        self._start_tokens: tf.Tensor | None = None
        self._end_token: tf.Tensor | None = None

    @property
    def batch_size(self) -> tf.Tensor:
        """The number of start tokens."""
        if self._batch_size is None:
            raise ValueError("`batch_size` is not known before `initialize` is called.")
        return self._batch_size

    @property
    def tracks_own_finished(self) -> bool:
        """True, since a live beam can take the place of a finished one."""
        return True

    @property
    def output_size(self) -> BeamSearchDecoderOutput:
        """The shapes of a step's outputs without the batch axis."""
        beams = scores = tf.TensorShape([self._beam_width])
        if self._output_all_scores:
            scores = beams.concatenate(self._rnn_output_size())
        return BeamSearchDecoderOutput(scores, beams, beams)

    @property
    def output_dtype(self) -> BeamSearchDecoderOutput:
        """The dtypes of a step's outputs. Scores are float32, or float64 if the logits are."""
        is_double = _cells.result_dtype(self._output_layer, self._cell, self) == tf.float64
        return BeamSearchDecoderOutput(tf.float64 if is_double else tf.float32, tf.int32, tf.int32)

    @checks.guarded
    def step(
        self,
        time: int | tf.Tensor,
        inputs: Nest,
        state: BeamSearchDecoderState,
        training: Training = None,
        name: str | None = None,
    ) -> tuple[BeamSearchDecoderOutput, BeamSearchDecoderState, Nest, tf.Tensor]:
        """Extends the beams by a token; returns `(outputs, next_state, next_inputs, finished)`."""
        with tf.name_scope(name or "beam_search_step"):
            inputs, cell_state = _beams.map_beams(
                lambda leaf: self._merge_batch_beams(leaf, leaf.shape[2:]),
                (inputs, state.cell_state),
            )
            results = _cells.step(self._cell, inputs, cell_state, training)
            logits, cell_state = self._split_all(results)
            if self._output_layer is not None:
                logits = self._output_layer(logits)
            logits = checks.with_rank(logits, 3, "logits")
            outputs, state = self._search().advance(state, logits, cell_state)
            # An end token of -1, which no beam can choose, has no embedding.
            next_inputs = self._embed(tf.maximum(outputs.predicted_ids, 0))
            return outputs, state, next_inputs, state.finished

    def finalize(
        self,
        outputs: BeamSearchDecoderOutput,
        final_state: BeamSearchDecoderState,
        sequence_lengths: tf.Tensor,
    ) -> tuple[FinalBeamSearchDecoderOutput, BeamSearchDecoderState]:
        """Traces the final beams back through the steps. `sequence_lengths` is not used."""
        # Finished beams still change places as their penalties settle, so all steps count.
        steps = tf.zeros_like(final_state.lengths) + tf.reduce_max(final_state.lengths)
        end_token = self._search().end_token
        ids = gather_tree(outputs.predicted_ids, outputs.parent_ids, steps[:, 0], end_token)
        if self._reorder_tensor_arrays:
            cell_state = tf.nest.map_structure(
                lambda leaf: self._maybe_sort_array_beams(leaf, outputs.parent_ids, steps),
                final_state.cell_state,
            )
            final_state = final_state._replace(cell_state=cell_state)
        return FinalBeamSearchDecoderOutput(ids, outputs), final_state

    def _search(self) -> Search:
        if self._end_token is None:
            raise ValueError("`end_token` is not known before `initialize` is called.")
        weights = self._length_penalty_weight, self._coverage_penalty_weight
        return Search(self._end_token, *weights, self._output_all_scores)

    def _embed(self, ids: tf.Tensor) -> Nest:
        return self._embedding_fn(ids)

    def _split_all(self, nest: _Nest) -> _Nest:
        return _beams.map_beams(
            lambda leaf: self._maybe_split_batch_beams(leaf, leaf.shape[1:]), nest
        )

    # Published subclasses call the next four. `s` is the shape of one beam's value, which `t` has.
    def _rnn_output_size(self) -> Shapes:
        dtype = _cells.dtype_of(self._cell, self)
        return _cells.output_shape(self._output_layer, self._cell.output_size, dtype)

    def _merge_batch_beams(self, t: tf.Tensor, s: Shapes | None = None) -> tf.Tensor:
        return _beams.merge_beams(t)

    def _split_batch_beams(self, t: tf.Tensor, s: Shapes | None = None) -> tf.Tensor:
        return _beams.split_beams(t, checks.dims(t)[0] // self._beam_width, self._beam_width)

    def _maybe_split_batch_beams(self, t: Nest, s: Shapes | None) -> Nest:
        return _beams.map_beams(lambda leaf: self._split_batch_beams(leaf, s), t)

    def _maybe_sort_array_beams(
        self, t: tf.Tensor | tf.TensorArray, parent_ids: tf.Tensor, sequence_length: tf.Tensor
    ) -> tf.Tensor | tf.TensorArray:
        if not isinstance(t, tf.TensorArray):
            return t
        values = t.stack()
        steps, batch, width = parent_ids.shape.as_list()
        layouts = ([steps, batch, width], [steps, None if batch is None else batch * width])
        if not any(values.shape[: len(axes)].is_compatible_with(axes) for axes in layouts):
            warnings.warn(
                f"A TensorArray of shape {values.shape} in the state has no beams to reorder. Pass "
                "`reorder_tensor_arrays=False` to leave all arrays alone.",
                stacklevel=2,
            )
            return t
        # The cell writes before a step chooses its beams, so in the order of their parents.
        values = _beams.take_beams(values, parent_ids)
        return _beams.gather_tree_from_array(values, parent_ids, sequence_length)
