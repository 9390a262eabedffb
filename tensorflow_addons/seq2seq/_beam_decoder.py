"""The beam search decoder."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf
from typing_extensions import Self

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras import layer_compat
from tensorflow_addons._runtime.keras.annotations import CustomObjects, Nest, Training
from tensorflow_addons._runtime.keras.compat import keras, register
from tensorflow_addons.seq2seq import _arguments, _beams, _cells, _config, _sampler
from tensorflow_addons.seq2seq._beam_mixin import BeamSearchDecoderMixin
from tensorflow_addons.seq2seq._beams import (
    BeamSearchDecoderState,
    FinalBeamSearchDecoderOutput,
)
from tensorflow_addons.seq2seq._decoders import BaseDecoder
from tensorflow_addons.utils.types import FloatTensorLike, TensorLike


@register
class BeamSearchDecoder(BeamSearchDecoderMixin, BaseDecoder):  # type: ignore[misc]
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
            history, is stacked, with what the cell wrote for each final beam's own tokens.
        output_all_scores: Whether `scores` holds those of all tokens instead of the chosen ones.
        **kwargs: Arguments of `BaseDecoder`.
    """

    def __init__(
        self,
        cell: keras.layers.Layer,
        beam_width: int,
        embedding_fn: Callable[[tf.Tensor], Nest] | None = None,
        output_layer: keras.layers.Layer | None = None,
        length_penalty_weight: FloatTensorLike = 0.0,
        coverage_penalty_weight: FloatTensorLike = 0.0,
        reorder_tensor_arrays: bool = True,
        *,
        output_all_scores: bool = False,
        **kwargs: object,
    ) -> None:
        super().__init__(
            cell,
            beam_width,
            output_layer,
            length_penalty_weight,
            coverage_penalty_weight,
            reorder_tensor_arrays,
            output_all_scores,
            **kwargs,
        )
        self._embedding_fn = _arguments.function(embedding_fn, "embedding_fn")
        self._lookup: _sampler.Lookup | None = None
        layer_compat.freeze_children(self)

    def call(  # type: ignore[override]
        self,
        embedding: TensorLike | None,
        start_tokens: TensorLike,
        end_token: TensorLike,
        initial_state: Nest | None,
        training: Training = None,
        **kwargs: object,
    ) -> tuple[FinalBeamSearchDecoderOutput, BeamSearchDecoderState, tf.Tensor]:
        """Takes the arguments of `initialize`; returns `(outputs, final_state, lengths)`."""
        kwargs.pop("mask", None)
        kwargs.update(start_tokens=start_tokens, end_token=end_token)
        return self._decode(embedding, initial_state, training, kwargs)  # type: ignore[return-value]

    @checks.guarded
    def initialize(  # type: ignore[override]
        self,
        embedding: TensorLike | None,
        start_tokens: TensorLike,
        end_token: TensorLike,
        initial_state: Nest | None,
    ) -> tuple[tf.Tensor, Nest, BeamSearchDecoderState]:
        """Starts a search, and returns `(finished, first_inputs, initial_state)`.

        Args:
            embedding: The embedding matrix, or None to use `embedding_fn`.
            start_tokens: The token that starts each batch entry, `[batch]`.
            end_token: The token that ends a sequence.
            initial_state: The cell's state for `batch * beam_width` rows, or None for its own.
        """
        tokens = _arguments.integers(start_tokens, "start_tokens", 1)
        batch, width = checks.dims(tokens)[0], self._beam_width
        tiled = tf.tile(tokens[:, None], [1, width])
        # Past tf_keras's tracking, whose own references to a graph's tensors would prevent a copy.
        self.__dict__.update(
            _lookup=None if embedding is None else _sampler.Lookup(embedding),
            _embedding_fn=_sampler.choose_embedding(self._embedding_fn, embedding),
            _batch_size=tf.size(tokens),
            _start_tokens=tiled,
            _end_token=_arguments.integers(end_token, "end_token", 0),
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
            return self._split_all(leaf)

        cell_state = _beams.map_beams(split, _cells.prepare_state(self._cell, initial_state))
        state = self._search().start(cell_state, [batch, width], self.output_dtype.scores)
        return state.finished, self._embed(tiled), state

    def _embed(self, ids: tf.Tensor) -> Nest:
        return (self._lookup or self._embedding_fn)(ids)

    def __getstate__(self) -> dict[str, object]:
        state = super().__getstate__()
        run = ("_batch_size", "_start_tokens", "_end_token", "_embedding_fn", "_lookup")
        return {**state, **_sampler.without_last_batch({name: state[name] for name in run})}

    def get_config(self) -> dict[str, object]:
        layers = {
            name: getattr(self, f"_{name}") for name in ("cell", "embedding_fn", "output_layer")
        }
        if isinstance(self._embedding_fn, _sampler.Lookup):  # The matrix belongs to one call.
            layers["embedding_fn"] = None
        values = ("beam_width", "length_penalty_weight", "coverage_penalty_weight")
        flags = ("reorder_tensor_arrays", "output_all_scores")
        return {
            **super().get_config(),
            **{name: _config.store_layer(layer, name) for name, layer in layers.items()},
            **{name: _config.store_value(getattr(self, f"_{name}")) for name in values + flags},
        }

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: CustomObjects = None) -> Self:
        names = ("cell", "embedding_fn", "output_layer")
        # Version 1.0 stored a choice of reordering.
        config = {name: value for name, value in config.items() if name != "exact_reordering"}
        config = _config.revive(config, *names, custom_objects=custom_objects)
        return layer_compat.rebuild_as_stored(cls, config)
