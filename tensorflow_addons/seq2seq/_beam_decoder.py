"""The beam search decoder."""

import types
import warnings
from collections.abc import Callable
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import layer_compat
from tensorflow_addons._runtime.keras.annotations import CustomObjects, Nest, Training
from tensorflow_addons._runtime.keras.compat import keras, register
from tensorflow_addons.seq2seq import _arguments, _beam_scores, _beams, _cells, _config, _sampler
from tensorflow_addons.seq2seq._beam_step import Search
from tensorflow_addons.seq2seq._beams import (
    BeamSearchDecoderOutput,
    BeamSearchDecoderState,
    FinalBeamSearchDecoderOutput,
)
from tensorflow_addons.seq2seq._decoders import BaseDecoder
from tensorflow_addons.seq2seq._gather_tree import gather_tree
from tensorflow_addons.utils import keras_utils
from tensorflow_addons.utils.types import FloatTensorLike, TensorLike


@register
class BeamSearchDecoder(BaseDecoder):
    """Keeps the `beam_width` best sequences of each batch entry at every step.

    The cell runs on `batch * beam_width` rows, so repeat its initial state, and any attention
    memory, with `tile_batch`.

    >>> cell, logits = tf.keras.layers.GRUCell(8), tf.keras.layers.Dense(10)
    >>> decoder = tfa.seq2seq.BeamSearchDecoder(cell, 3, output_layer=logits, maximum_iterations=2)
    >>> state = tfa.seq2seq.tile_batch(tf.ones((2, 8)), 3)
    >>> outputs, state, _ = decoder(tf.eye(10), [0, 0], end_token=1, initial_state=state)
    >>> outputs.predicted_ids.shape
    TensorShape([2, 2, 3])

    Args:
        cell: Any RNN cell.
        beam_width: The number of beams.
        embedding_fn: Embeds ids of shape `[batch, beam_width]`, unless the call has a matrix.
        output_layer: Turns the cell's output into logits.
        length_penalty_weight: Log probabilities are divided by `((5 + length) / 6) ** weight`.
        coverage_penalty_weight: The score of a finished beam gains this weight times the sum, over
            the memory, of `log(min(attention, 1))`, with the attention summed over its steps.
        reorder_tensor_arrays: Whether each `TensorArray` in the final state, such as an alignment
            history, is stacked and reordered by `gather_tree_from_array`.
        output_all_scores: Whether `scores` holds those of all tokens instead of the chosen ones.
        exact_reordering: Whether to reorder the arrays so that each step holds what the cell
            wrote when it produced that beam's token. The default is 0.23's order, in which a
            step may hold what the cell wrote for another beam of the same batch entry.
        **kwargs: Arguments of `BaseDecoder`.
    """

    def __init__(
        self,
        cell: keras.layers.Layer,
        beam_width: int,
        embedding_fn: Callable[..., Any] | None = None,
        output_layer: keras.layers.Layer | None = None,
        length_penalty_weight: FloatTensorLike = 0.0,
        coverage_penalty_weight: FloatTensorLike = 0.0,
        reorder_tensor_arrays: bool = True,
        *,
        output_all_scores: bool = False,
        exact_reordering: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        keras_utils.assert_like_rnncell("cell", cell)
        self._cell = cell
        self._output_layer = _arguments.function(output_layer, "output_layer")
        self._embedding_fn = _arguments.function(embedding_fn, "embedding_fn")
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
        self._exact_reordering = layer_checks.flag(exact_reordering, "exact_reordering")
        # What `initialize` was given, out of the sight of Keras's tracking.
        self._run = types.SimpleNamespace(batch_size=None, embed=None, search=None)
        layer_compat.freeze_children(self)

    @property
    def batch_size(self) -> tf.Tensor:
        """The number of start tokens."""
        if self._run.batch_size is None:
            raise ValueError("`batch_size` is not known before `initialize` is called.")
        return self._run.batch_size

    @property
    def tracks_own_finished(self) -> bool:
        """True, since a live beam can take the place of a finished one."""
        return True

    @property
    def output_size(self) -> BeamSearchDecoderOutput:
        """The shapes of a step's outputs without the batch axis."""
        beams = scores = tf.TensorShape([self._beam_width])
        if self._output_all_scores:
            dtype = _cells.dtype_of(self._cell, self)
            logits = _cells.output_shape(self._output_layer, self._cell.output_size, dtype)
            scores = beams.concatenate(logits)
        return BeamSearchDecoderOutput(scores, beams, beams)

    @property
    def output_dtype(self) -> BeamSearchDecoderOutput:
        """The dtypes of a step's outputs. Scores are float32, or float64 if the logits are."""
        is_double = _cells.result_dtype(self._output_layer, self._cell, self) == tf.float64
        return BeamSearchDecoderOutput(tf.float64 if is_double else tf.float32, tf.int32, tf.int32)

    def call(  # type: ignore[override]
        self,
        embedding: TensorLike | None,
        start_tokens: TensorLike,
        end_token: TensorLike,
        initial_state: Nest | None,
        training: Training = None,
        **kwargs: Any,
    ) -> tuple[FinalBeamSearchDecoderOutput, BeamSearchDecoderState, tf.Tensor]:
        """Takes the arguments of `initialize`; returns `(outputs, final_state, lengths)`."""
        kwargs.pop("mask", None)
        kwargs.update(start_tokens=start_tokens, end_token=end_token)
        return self._decode(embedding, initial_state, training, kwargs)

    def initialize(  # type: ignore[override]
        self,
        embedding: TensorLike | None,
        start_tokens: TensorLike,
        end_token: TensorLike,
        initial_state: Nest | None,
    ) -> tuple[tf.Tensor, Any, BeamSearchDecoderState]:
        """Starts a search, and returns `(finished, first_inputs, initial_state)`.

        Args:
            embedding: The embedding matrix, or None to use `embedding_fn`.
            start_tokens: The token that starts each batch entry, `[batch]`.
            end_token: The token that ends a sequence.
            initial_state: The cell's state for `batch * beam_width` rows, or None for its own.
        """
        tokens = _arguments.integers(start_tokens, "start_tokens", 1)
        batch, width = checks.dims(tokens)[0], self._beam_width
        function = self._embedding_fn if embedding is None else None
        self._run.embed = _sampler.choose_embedding(function, embedding)
        self._run.batch_size = tf.size(tokens)
        self._run.search = Search(
            _arguments.integers(end_token, "end_token", 0),
            self._length_penalty_weight,
            self._coverage_penalty_weight,
            self._output_all_scores,
        )
        if initial_state is None:
            dtype = _cells.dtype_of(self._cell, self)
            initial_state = _cells.initial_state(self._cell, batch * width, dtype)

        def split(leaf: tf.Tensor) -> tf.Tensor:
            _arguments.require_sizes(
                checks.dims(leaf)[:1],
                [batch * width],
                "`initial_state` must have `beam_width` rows for each of `start_tokens`: repeat "
                "it with `tile_batch`. Got sizes",
            )
            return _beams.split_beams(leaf, batch, width)

        cell_state = _beams.map_beams(split, _cells.prepare_state(self._cell, initial_state))
        state = self._run.search.start(cell_state, [batch, width], self.output_dtype.scores)
        return state.finished, self._run.embed(tf.tile(tokens[:, None], [1, width])), state

    def step(  # type: ignore[override]
        self,
        time: int | tf.Tensor,
        inputs: Nest,
        state: BeamSearchDecoderState,
        training: Training = None,
        name: str | None = None,
    ) -> tuple[BeamSearchDecoderOutput, BeamSearchDecoderState, Any, tf.Tensor]:
        """Extends the beams by a token; returns `(outputs, next_state, next_inputs, finished)`."""
        with tf.name_scope(name or "beam_search_step"):
            batch, width = checks.dims(state.finished)
            inputs, cell_state = _beams.map_beams(_beams.merge_beams, (inputs, state.cell_state))
            results = _cells.step(self._cell, inputs, cell_state, training)
            logits, cell_state = _beams.map_beams(
                lambda leaf: _beams.split_beams(leaf, batch, width), results
            )
            if self._output_layer is not None:
                logits = self._output_layer(logits)
            logits = checks.with_rank(logits, 3, "logits")
            outputs, state = self._run.search.advance(state, logits, cell_state)
            # An end token of -1, which no beam can choose, has no embedding.
            next_inputs = self._run.embed(tf.maximum(outputs.predicted_ids, 0))
            return outputs, state, next_inputs, state.finished

    def finalize(  # type: ignore[override]
        self, outputs: BeamSearchDecoderOutput, final_state: Any, sequence_lengths: Any
    ) -> tuple[FinalBeamSearchDecoderOutput, BeamSearchDecoderState]:
        """Traces the final beams back through the steps. `sequence_lengths` is not used."""
        # Finished beams still change places as their penalties settle, so all steps count.
        steps = tf.zeros_like(final_state.lengths) + tf.reduce_max(final_state.lengths)
        end_token = self._run.search.end_token
        ids = gather_tree(outputs.predicted_ids, outputs.parent_ids, steps[:, 0], end_token)
        if self._reorder_tensor_arrays:
            lengths = steps if self._exact_reordering else final_state.lengths
            cell_state = tf.nest.map_structure(
                lambda leaf: self._reorder(leaf, outputs.parent_ids, lengths),
                final_state.cell_state,
            )
            final_state = final_state._replace(cell_state=cell_state)
        return FinalBeamSearchDecoderOutput(ids, outputs), final_state

    def _reorder(self, array: Any, parents: tf.Tensor, lengths: tf.Tensor) -> Any:
        if not isinstance(array, tf.TensorArray):
            return array
        values = array.stack()
        steps, batch, width = parents.shape
        layouts = ([steps, batch, width], [steps, None if batch is None else batch * width])
        if not any(values.shape[: len(axes)].is_compatible_with(axes) for axes in layouts):
            warnings.warn(
                f"A TensorArray of shape {values.shape} in the state has no beams to reorder. Pass "
                "`reorder_tensor_arrays=False` to leave all arrays alone.",
                stacklevel=2,
            )
            return array
        if self._exact_reordering:
            # The cell writes before a step chooses its beams, so in the order of their parents.
            values = _beams.take_beams(values, parents)
        return _beams.gather_tree_from_array(values, parents, lengths)

    def get_config(self) -> dict[str, Any]:
        layers = ("cell", "embedding_fn", "output_layer")
        values = ("beam_width", "length_penalty_weight", "coverage_penalty_weight")
        flags = ("reorder_tensor_arrays", "output_all_scores", "exact_reordering")
        return {
            **super().get_config(),
            **{name: _config.store_layer(getattr(self, f"_{name}"), name) for name in layers},
            **{name: _config.store_value(getattr(self, f"_{name}")) for name in values + flags},
        }

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: CustomObjects = None) -> Any:
        names = ("cell", "embedding_fn", "output_layer")
        return cls(**_config.revive(config, *names, custom_objects=custom_objects))
