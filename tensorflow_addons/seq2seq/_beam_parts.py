"""Two parts of a step of beam search as 0.23's functions, from which custom searches are built.

Their arguments are 0.23's too, so some repeat what the tensors' shapes say.
"""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import Size, dims
from tensorflow_addons._runtime.keras.annotations import Nest
from tensorflow_addons.seq2seq import _arguments, _beam_scores, _beam_step
from tensorflow_addons.seq2seq._beams import BeamSearchDecoderOutput, BeamSearchDecoderState
from tensorflow_addons.utils.types import FloatTensorLike


@checks.guarded
def beam_search_step(
    time: int | tf.Tensor,
    logits: tf.Tensor,
    next_cell_state: Nest,
    beam_state: BeamSearchDecoderState,
    batch_size: Size,
    beam_width: int,
    end_token: int | tf.Tensor,
    length_penalty_weight: FloatTensorLike,
    coverage_penalty_weight: FloatTensorLike,
    output_all_scores: bool = False,
) -> tuple[BeamSearchDecoderOutput, BeamSearchDecoderState]:
    """Keeps the best continuations, given `[batch_size, beam_width, vocabulary]` logits."""
    message = "`logits` must begin with the axes `batch_size` and `beam_width`; got sizes"
    _arguments.require_sizes(dims(logits)[:2], [batch_size, beam_width], message)
    search = _beam_step.Search(
        _arguments.integers(end_token, "end_token", 0),
        length_penalty_weight,
        coverage_penalty_weight,
        output_all_scores,
    )
    return search.advance(beam_state, logits, next_cell_state)


def get_scores(
    log_probs: tf.Tensor,
    sequence_lengths: tf.Tensor,
    length_penalty_weight: FloatTensorLike,
    coverage_penalty_weight: FloatTensorLike,
    finished: tf.Tensor,
    accumulated_attention_probs: tf.Tensor | None,
) -> tf.Tensor:
    """Penalises `[batch, beam_width, vocabulary]` log probabilities of the given lengths."""
    dtype = log_probs.dtype
    scores = log_probs / _beam_scores.length_penalty(sequence_lengths, length_penalty_weight, dtype)
    if _beam_scores.is_off(coverage_penalty_weight):
        return scores
    if accumulated_attention_probs is None:
        raise ValueError("A `coverage_penalty_weight` needs `accumulated_attention_probs`.")
    penalty = _beam_scores.coverage_penalty(accumulated_attention_probs, coverage_penalty_weight)
    return scores + (penalty * tf.cast(finished, dtype))[..., None]
