"""The types of beam search, and the reshaping between batches and beams."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import dims, layer_checks
from tensorflow_addons._runtime.keras.annotations import Nest
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.seq2seq import _arguments, _states
from tensorflow_addons.seq2seq._gather_tree import gather_tree
from tensorflow_addons.utils.types import TensorLike

_Nest = TypeVar("_Nest")


class BeamSearchDecoderState(NamedTuple):
    """The state of a beam search. Its tensors begin with the axes `[batch, beam_width]`.

    Attributes:
        cell_state: The state of the cell.
        log_probs: The log probability of each beam, without penalties.
        finished: Whether each beam has taken the end token.
        lengths: The number of tokens in each beam, its end token included.
        accumulated_attention_probs: The sum of each beam's alignments, or `()` without a coverage
            penalty.
    """

    cell_state: Nest
    log_probs: tf.Tensor
    finished: tf.Tensor
    lengths: tf.Tensor
    accumulated_attention_probs: Any


class BeamSearchDecoderOutput(NamedTuple):
    """What one step of a beam search chose, each `[batch, beam_width]`.

    Attributes:
        scores: The penalised log probabilities of the new beams. With `output_all_scores`, those
            of every token after each old beam: `[batch, beam_width, vocabulary]`.
        predicted_ids: The last token of each new beam.
        parent_ids: The old beam that each new one extends.
    """

    # Tensors, but shapes in `output_size` and dtypes in `output_dtype`.
    scores: Any
    predicted_ids: Any
    parent_ids: Any


class FinalBeamSearchDecoderOutput(NamedTuple):
    """The result of a beam search.

    Attributes:
        predicted_ids: The sequences, best first and padded with the end token:
            `[batch, time, beam_width]`, unless the outputs are time-major.
        beam_search_decoder_output: The `BeamSearchDecoderOutput` of all steps.
    """

    predicted_ids: tf.Tensor
    beam_search_decoder_output: BeamSearchDecoderOutput


def tile_batch(t: TensorLike | Nest, multiplier: int, name: str | None = None) -> Any:
    """Repeats each batch entry of a tensor, or of every tensor in a nest, `multiplier` times.

    >>> tfa.seq2seq.tile_batch(tf.constant([1, 2]), 3).numpy().tolist()
    [1, 1, 1, 2, 2, 2]
    """
    if not tf.is_tensor(multiplier):
        multiplier = layer_checks.integer(multiplier, "multiplier")
    with tf.name_scope(name or "tile_batch"):
        if _arguments.is_plain(t) and tf.nest.flatten(t):
            return repeat_rows(t, multiplier)
        return tf.nest.map_structure(lambda leaf: repeat_rows(leaf, multiplier), _states.plain(t))


@accepts_keras_tensors
def repeat_rows(t: TensorLike, multiplier: int) -> tf.Tensor:
    """`tile_batch` for one tensor."""
    rows = _arguments.with_min_rank(checks.as_tensor(t, "t"), 1, "t")
    if tf.is_tensor(multiplier):
        multiplier = _arguments.integers(multiplier, "multiplier", 0)
    return merge_beams(tf.tile(rows[:, None], [1, multiplier, *[1] * (rows.shape.rank - 1)]))


def merge_beams(tensor: tf.Tensor) -> tf.Tensor:
    """From `[batch, beam_width, ...]` to `[batch * beam_width, ...]`."""
    batch, width, *rest = dims(tensor)
    return tf.reshape(tensor, [batch * width, *rest])


def split_beams(tensor: tf.Tensor, batch_size: checks.Size, width: checks.Size) -> tf.Tensor:
    """From `[batch * beam_width, ...]` to `[batch, beam_width, ...]`."""
    return tf.reshape(tensor, [batch_size, width, *dims(tensor)[1:]])


def map_beams(function: Callable[[tf.Tensor], object], nest: _Nest) -> _Nest:
    """Applies `function` to the tensors of a nest. Scalars and `TensorArray`s have no beams."""

    def apply(leaf: object) -> object:
        if not tf.is_tensor(leaf) or leaf.shape.rank == 0:
            return leaf
        return function(_arguments.with_min_rank(tf.convert_to_tensor(leaf), 1, "state"))

    return tf.nest.map_structure(apply, nest)


@accepts_keras_tensors
def gather_tree_from_array(
    t: TensorLike, parent_ids: TensorLike, sequence_length: TensorLike
) -> tf.Tensor:
    """Reorders per-step values of beams as `gather_tree` reorders their tokens.

    Args:
        t: Values of shape `[time, batch, beam_width, ...]` or `[time, batch * beam_width, ...]`.
        parent_ids: The beam of the step before that each extends, `[time, batch, beam_width]`.
        sequence_length: The length of each beam, `[batch, beam_width]`. Past it, the values stay
            where they are.

    Returns:
        A tensor with the shape and dtype of `t`.
    """
    parents = _arguments.integers(parent_ids, "parent_ids", 3)
    lengths = _arguments.integers(sequence_length, "sequence_length", 2)
    steps, batch, width = dims(parents)
    message = "`sequence_length` must have the batch and beam axes of `parent_ids`; got sizes"
    _arguments.require_sizes(dims(lengths), [batch, width], message)
    own = tf.broadcast_to(tf.range(width), [steps, batch, width])
    ancestors = gather_tree(own, parents, tf.reduce_max(lengths, 1), -1)
    return take_beams(t, tf.where(tf.range(steps)[:, None, None] < lengths, ancestors, own))


@checks.guarded
def take_beams(t: TensorLike, beams: tf.Tensor) -> tf.Tensor:
    """Picks `beams[time, batch, beam]` from values laid out as for `gather_tree_from_array`."""
    values = _arguments.with_min_rank(checks.as_tensor(t, "t"), 2, "t")
    steps, batch, width = dims(beams)
    sizes = dims(values)
    fits = tf.equal(sizes[1], batch * width)
    if len(sizes) > 2:
        fits |= tf.equal(sizes[1], batch) & tf.equal(sizes[2], width)
    checks.require(
        fits & tf.equal(sizes[0], steps),
        "`t` must begin with the axes of `parent_ids`, the last two apart or merged; got shapes",
        tf.shape(values),
        "and",
        tf.shape(beams),
    )
    rows = tf.reshape(values, [steps, batch, width, -1])
    return tf.reshape(tf.gather(rows, beams, batch_dims=2), sizes)
