"""The parts of a step of beam search as 0.23's functions, from which custom searches are built.

Their arguments are 0.23's too, so some repeat what the tensors' shapes say.
"""

from collections.abc import Sequence

import tensorflow as tf

from tensorflow_addons._runtime.checks import Size, dims
from tensorflow_addons._runtime.keras.annotations import Nest
from tensorflow_addons.seq2seq import _arguments, _beam_scores, _beam_step
from tensorflow_addons.seq2seq._beams import BeamSearchDecoderOutput, BeamSearchDecoderState
from tensorflow_addons.utils.types import FloatTensorLike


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


def length_penalty(sequence_lengths: tf.Tensor, penalty_factor: FloatTensorLike) -> tf.Tensor:
    """The float32 divisors of the log probabilities."""
    return _beam_scores.length_penalty(sequence_lengths, penalty_factor, tf.float32)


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
    penalty = _beam_scores.coverage_penalty(accumulated_attention_probs, coverage_penalty_weight)
    return scores + (penalty * tf.cast(finished, dtype))[..., None]


def mask_probs(probs: tf.Tensor, eos_token: int | tf.Tensor, finished: tf.Tensor) -> tf.Tensor:
    """Log probabilities under which a finished beam can only end again."""
    return _beam_step.only_end_if(finished, probs, tf.equal(tf.range(dims(probs)[-1]), eos_token))


def tensor_gather_helper(
    gather_indices: tf.Tensor,
    gather_from: tf.Tensor,
    batch_size: Size,
    range_size: Size,
    gather_shape: Sequence[Size],
    name: str | None = None,
) -> tf.Tensor:
    """Picks `[batch_size, beam_width]` indices from the `range_size` rows of each batch entry.

    The rows are those of `gather_from` in `gather_shape`.
    """
    with tf.name_scope(name or "tensor_gather_helper"):
        first = tf.cast(tf.range(batch_size) * range_size, gather_indices.dtype)
        picked = tf.gather(tf.reshape(gather_from, gather_shape), gather_indices + first[:, None])
        return tf.reshape(picked, dims(gather_from)[: len(gather_shape) + 1])


def maybe_tensor_gather_helper(
    gather_indices: tf.Tensor,
    gather_from: tf.Tensor | tf.TensorArray,
    batch_size: Size,
    range_size: Size,
    gather_shape: Sequence[Size],
) -> tf.Tensor | tf.TensorArray:
    """The same, but a `TensorArray`, or a tensor with too few axes for beams, stays as it is."""
    if isinstance(gather_from, tf.TensorArray) or gather_from.shape.rank < len(gather_shape):
        return gather_from
    return tensor_gather_helper(gather_indices, gather_from, batch_size, range_size, gather_shape)
