"""One step of beam search: from the logits after each beam to the best continuations."""

import dataclasses
import math

import tensorflow as tf

from tensorflow_addons._runtime.checks import Size, dims
from tensorflow_addons._runtime.keras.annotations import Nest
from tensorflow_addons.seq2seq import _beam_scores, _beams
from tensorflow_addons.seq2seq._beams import BeamSearchDecoderOutput, BeamSearchDecoderState
from tensorflow_addons.utils.types import FloatTensorLike


def _only_end_if(finished: tf.Tensor, log_probs: tf.Tensor, is_end: tf.Tensor) -> tf.Tensor:
    """Makes the end token certain for the beams that have finished."""
    dtype = log_probs.dtype
    only_end = tf.where(is_end, tf.zeros((), dtype), tf.constant(-math.inf, dtype))
    return tf.where(finished[..., None], only_end, log_probs)


@dataclasses.dataclass(frozen=True)
class Search:
    """The rules of one beam search."""

    end_token: tf.Tensor
    length_weight: FloatTensorLike
    coverage_weight: FloatTensorLike
    output_all_scores: bool

    def start(self, cell_state: Nest, shape: list[Size], dtype: tf.DType) -> BeamSearchDecoderState:
        """The state before the first step. Only the first beam lives, or all would be the same."""
        _beam_scores.check_weight(self.length_weight, "length_penalty_weight")
        _beam_scores.check_weight(self.coverage_weight, "coverage_penalty_weight")
        is_spare = tf.broadcast_to(tf.range(shape[1]) > 0, shape)
        attention = _beam_scores.get_attention_probs(cell_state, self.coverage_weight)
        return BeamSearchDecoderState(
            cell_state=cell_state,
            log_probs=tf.where(is_spare, tf.constant(-math.inf, dtype), tf.zeros((), dtype)),
            finished=is_spare,
            lengths=tf.zeros(shape, tf.int64),
            accumulated_attention_probs=()
            if attention is None
            else tf.zeros_like(attention, dtype),
        )

    def advance(
        self, state: BeamSearchDecoderState, logits: tf.Tensor, cell_state: Nest
    ) -> tuple[BeamSearchDecoderOutput, BeamSearchDecoderState]:
        """Keeps the best continuations, given `[batch, beam_width, vocabulary]` logits."""
        batch, width, vocabulary = dims(logits)
        is_end = tf.equal(tf.range(vocabulary), self.end_token)
        log_probs = self._continue(state, logits, is_end)
        attention = self._accumulate_attention(state, cell_state)
        scores = self._penalize(state, log_probs, is_end, attention)

        flat = tf.reshape(scores, [batch, width * vocabulary])
        # Where `top_k` puts NaN depends on the device. A diverged model must not look healthy.
        ranked = tf.where(tf.math.is_nan(flat), tf.constant(math.inf, flat.dtype), flat)
        choices = tf.math.top_k(ranked, width).indices
        best = tf.gather(flat, choices, batch_dims=1)
        parents = choices // vocabulary
        kept = tf.gather(tf.reshape(log_probs, [batch, width * vocabulary]), choices, batch_dims=1)
        # With fewer possible sequences than beams, the rest end at once.
        tokens = tf.where(tf.equal(kept, -math.inf), self.end_token, choices % vocabulary)
        rows = parents + width * tf.range(batch)[:, None]

        def inherit(values: tf.Tensor) -> tf.Tensor:
            return tf.gather(_beams.merge_beams(values), rows)

        was_finished = inherit(state.finished)
        next_state = BeamSearchDecoderState(
            cell_state=_beams.map_beams(inherit, cell_state),
            log_probs=kept,
            finished=was_finished | tf.equal(tokens, self.end_token),
            lengths=inherit(state.lengths) + tf.cast(~was_finished, tf.int64),
            accumulated_attention_probs=() if attention is None else inherit(attention),
        )
        shown = scores if self.output_all_scores else best
        return BeamSearchDecoderOutput(shown, tokens, parents), next_state

    @staticmethod
    def _continue(state: BeamSearchDecoderState, logits: tf.Tensor, is_end: tf.Tensor) -> tf.Tensor:
        """The log probability of each beam with each token. A finished one can only end again."""
        next_token = tf.nn.log_softmax(tf.cast(logits, state.log_probs.dtype))
        return state.log_probs[..., None] + _only_end_if(state.finished, next_token, is_end)

    def _accumulate_attention(
        self, state: BeamSearchDecoderState, cell_state: Nest
    ) -> tf.Tensor | None:
        alignments = _beam_scores.get_attention_probs(cell_state, self.coverage_weight)
        if alignments is None:
            return None
        total = state.accumulated_attention_probs
        return tf.where(state.finished[..., None], total, total + tf.cast(alignments, total.dtype))

    def _penalize(
        self,
        state: BeamSearchDecoderState,
        log_probs: tf.Tensor,
        is_end: tf.Tensor,
        attention: tf.Tensor | None,
    ) -> tf.Tensor:
        scores = log_probs
        if not _beam_scores.is_off(self.length_weight):
            # An end token counts towards the length only from the step after it was taken.
            same, longer = [
                _beam_scores.length_penalty(lengths[..., None], self.length_weight, scores.dtype)
                for lengths in (state.lengths, state.lengths + 1)
            ]
            scores /= tf.where(is_end, same, longer)
        if attention is not None:
            penalty = _beam_scores.coverage_penalty(attention, self.coverage_weight)
            scores += (penalty * tf.cast(state.finished, scores.dtype))[..., None]
        return scores
