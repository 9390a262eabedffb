"""Beam search for a transducer, in step with the length of the alignment.

Each step adds one token to every hypothesis, so its frame is the step less its count of labels. Two
hypotheses with equal labels are then at the same node of the lattice, and become one. A beam that
holds them all repeats the loss's recursion over the lattice's diagonals.

A step costs the same however long the hypotheses are. It compares hashes of their labels, and
records each label with a link to the one before, which a second loop follows at the end.
"""

import math
from typing import NamedTuple

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import dims, layer_checks
from tensorflow_addons._runtime.keras.annotations import Nest
from tensorflow_addons._runtime.ops import log_space, loops, memory, selections
from tensorflow_addons.seq2seq import _beams, _states
from tensorflow_addons.seq2seq._transducer import (
    Context,
    JointFn,
    PredictFn,
    RNNTHypotheses,
    Transducer,
)
from tensorflow_addons.utils.types import TensorLike

# Two polynomial hashes of 31 bits, whose products fit in int64. The moduli are primes.
_MODULI, _BASES = (2147483647, 2147483629), (1583458089, 1226874159)


@selections.exact_in_exports
@checks.guarded
def rnnt_beam_search(
    encodings: TensorLike,
    lengths: TensorLike | None,
    predict_fn: PredictFn,
    joint_fn: JointFn,
    initial_state: Nest | None = None,
    *,
    beam_width: int = 4,
    blank: int = -1,
    start_token: int | None = None,
    max_symbols_per_frame: int = 10,
    max_length: int | None = None,
    name: str | None = None,
) -> RNNTHypotheses:
    """Finds the likeliest label sequences of a transducer, adding up the alignments of each.

    >>> predict = lambda tokens, state: (tokens, state)
    >>> joint = lambda heard, said: tf.math.log(heard)
    >>> encodings = [[[0.4, 0.6]] * 3]  # The blank always wins, but a label has three alignments.
    >>> found = tfa.seq2seq.rnnt_beam_search(encodings, [3], predict, joint)
    >>> print(found.lengths.numpy(), tf.exp(found.scores).numpy().round(3))
    [[1 0 2 3]] [[0.259 0.216 0.207 0.138]]

    Args:
        encodings: As for `rnnt_greedy_search`.
        lengths: Likewise.
        predict_fn: Likewise. It gets the hypotheses of each example in neighbouring rows.
        joint_fn: Likewise.
        initial_state: Likewise: one for each example, not for each beam.
        beam_width: How many hypotheses to keep at each step, and to return.
        blank: As for `rnnt_greedy_search`.
        start_token: Likewise.
        max_symbols_per_frame: Likewise.
        max_length: Likewise.
        name: A name scope for the ops.

    Returns:
        `beam_width` different hypotheses for each example, best first. A score is the log of the
        sum over the alignments that stayed in the beam, and so at most minus `rnnt_loss`. Beyond
        the hypotheses that were found, scores are minus infinity.
    """
    width = layer_checks.integer(beam_width, "beam_width")
    memory.require_fits([width, width], tf.float32, "`beam_width`")
    with tf.name_scope(name or "rnnt_beam_search"):
        options = blank, start_token, max_symbols_per_frame, max_length, width
        return _search(
            Transducer(encodings, lengths, predict_fn, joint_fn, initial_state, *options), width
        )


class _Ended(NamedTuple):
    """The best hypotheses that have passed their last frame. Each field is `[batch, width]`."""

    score: tf.Tensor
    length: tf.Tensor
    link: tf.Tensor


class _Beam(NamedTuple):
    """The hypotheses that go on, `[batch, width, ...]`. An empty place scores minus infinity."""

    score: tf.Tensor
    length: tf.Tensor
    link: tf.Tensor  # Where the last label is recorded: `step * width + place`.
    last_label: tf.Tensor
    labels_on_frame: tf.Tensor
    hashes: tf.Tensor
    earlier_hashes: tf.Tensor  # Those of all labels but the last.


class _Loop(NamedTuple):
    step: tf.Tensor
    beam: _Beam
    context: Context
    ended: _Ended
    met_nan: tf.Tensor
    tokens: tf.TensorArray
    links: tf.TensorArray


@loops.with_v2_control_flow
def _search(model: Transducer, width: int) -> RNNTHypotheses:
    end = tf.while_loop(
        lambda loop: (loop.step < 1) | tf.reduce_any(loop.beam.score > -math.inf),
        lambda loop: [_advance(model, loop)],
        [_begin(model, width)],
        parallel_iterations=1,
    )[0]
    labels, frames = _follow_links(model, end)
    scores = tf.where(end.met_nan, tf.constant(math.nan, model.dtype), end.ended.score)
    return model.finish(labels, end.ended.length, scores, frames)


def _begin(model: Transducer, width: int) -> _Loop:
    zeros = tf.zeros([model.batch, width], tf.int32)
    hashes = tf.ones([model.batch, width, len(_MODULI)], tf.int64)
    only_first = tf.constant([0.0] + [-math.inf] * (width - 1), model.dtype)
    has_frames = tf.expand_dims(model.lengths > 0, 1)
    scores = [_only(is_so, only_first) for is_so in (has_frames, ~has_frames)]
    scores = [tf.ensure_shape(each, zeros.shape) for each in scores]
    return _Loop(
        tf.constant(0),
        _Beam(scores[0], zeros, zeros, zeros, zeros, hashes, hashes),
        _beams.tile_batch(model.first_context, width),
        _Ended(scores[1], zeros, zeros),
        tf.zeros([model.batch, 1], tf.bool),
        *(loops.new_records(model.time + model.capacity + 1, zeros) for _ in range(2)),
    )


def _advance(model: Transducer, loop: _Loop) -> _Loop:
    beam, width = loop.beam, dims(loop.beam.score)[1]
    log_probs = model.log_probs(loop.step - beam.length, loop.context)
    is_live = beam.score > -math.inf
    # One NaN makes a whole row NaN.
    is_nan = is_live & tf.math.is_nan(log_probs[:, :, 0])
    may_speak = (beam.labels_on_frame < model.max_symbols) & (beam.length < model.capacity)
    is_blank = tf.equal(tf.range(model.vocabulary), model.blank)
    is_open = tf.expand_dims(is_live & ~is_nan, 2) & (tf.expand_dims(may_speak, 2) | is_blank)
    candidates = _only(is_open, tf.expand_dims(beam.score, 2) + log_probs)
    score, parents, tokens = _choose(model, beam, candidates, is_blank)

    earlier = _Beam(*(tf.gather(field, parents, batch_dims=1) for field in beam))
    link = loop.step * width + tf.range(width)
    beam = _extend(earlier._replace(score=score), tokens, tf.not_equal(tokens, model.blank), link)
    beam, ended = _retire(beam, loop.ended, loop.step + 1 - beam.length, model.lengths)
    rows = tf.reshape(parents + tf.expand_dims(tf.range(model.batch) * width, 1), [-1])
    context = tf.nest.map_structure(lambda leaf: tf.gather(leaf, rows), loop.context)
    # An empty place may hold any token.
    fed = tf.reshape(tf.where(beam.score > -math.inf, tokens, model.blank), [-1])
    following = _Loop(
        loop.step + 1,
        beam,
        model.after(fed, context),
        ended,
        loop.met_nan | tf.reduce_any(is_nan, 1, keepdims=True),
        loop.tokens.write(loop.step, tokens),
        loop.links.write(loop.step, earlier.link),
    )
    return _states.carried(following, loop, "predict_fn(...)")


def _choose(
    model: Transducer, beam: _Beam, candidates: tf.Tensor, is_blank: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """The scores, parents and tokens of the best `[batch, width, vocabulary]` candidates.

    A hypothesis with a blank has the same labels as its prefix with its last label. Their sum takes
    the blank's place among the candidates, and goes on as the likelier of the two.
    """
    width, vocabulary = dims(candidates)[1:]
    is_live = beam.score > -math.inf
    is_prefix = tf.equal(beam.earlier_hashes[:, :, None], beam.hashes[:, None])
    is_prefix = tf.reduce_all(is_prefix, 3) & is_live[:, :, None] & is_live[:, None]
    is_prefix &= tf.equal(beam.length[:, :, None], beam.length[:, None] + 1)
    prefixes = tf.reduce_max(tf.where(is_prefix, tf.range(width), 0), 2)

    def flat(values: tf.Tensor) -> tf.Tensor:
        return tf.reshape(values, [model.batch, width * vocabulary])

    by_blank = tf.gather(candidates, model.blank, axis=2)
    by_label = tf.gather(flat(candidates), prefixes * vocabulary + beam.last_label, batch_dims=1)
    by_label = _only(tf.reduce_any(is_prefix, 2), by_label)
    last_labels = tf.one_hot(beam.last_label, vocabulary)
    uses = tf.matmul(tf.cast(is_prefix, tf.float32), last_labels, transpose_a=True)
    sums = tf.expand_dims(log_space.log_sum_exp(tf.stack([by_blank, by_label])), 2)
    scores, best = tf.math.top_k(flat(tf.where(is_blank, sums, _only(uses < 1, candidates))), width)

    parents, tokens = best // vocabulary, best % vocabulary
    label_wins, prefix, label = (
        tf.gather(x, parents, batch_dims=1)
        for x in (by_label > by_blank, prefixes, beam.last_label)
    )
    label_wins &= tf.equal(tokens, model.blank)
    return scores, tf.where(label_wins, prefix, parents), tf.where(label_wins, label, tokens)


def _extend(beam: _Beam, tokens: tf.Tensor, is_label: tf.Tensor, link: tf.Tensor) -> _Beam:
    moduli, bases = (tf.constant(numbers, tf.int64) for numbers in (_MODULI, _BASES))
    hashes = (beam.hashes * bases + tf.cast(tf.expand_dims(tokens, 2), tf.int64)) % moduli
    return _Beam(
        beam.score,
        beam.length + tf.cast(is_label, tf.int32),
        tf.where(is_label, link, beam.link),
        tf.where(is_label, tokens, beam.last_label),
        tf.where(is_label, beam.labels_on_frame + 1, 0),
        tf.where(tf.expand_dims(is_label, 2), hashes, beam.hashes),
        tf.where(tf.expand_dims(is_label, 2), beam.hashes, beam.earlier_hashes),
    )


def _retire(
    beam: _Beam, ended: _Ended, frames: tf.Tensor, lengths: tf.Tensor
) -> tuple[_Beam, _Ended]:
    """Takes out the hypotheses that have ended, and all those of an example that is decided."""
    is_over = frames >= tf.expand_dims(lengths, 1)
    arrivals = _Ended(_only(is_over, beam.score), beam.length, beam.link)
    both = [tf.concat(pair, 1) for pair in zip(ended, arrivals, strict=True)]
    best = tf.math.top_k(both[0], dims(frames)[1]).indices
    ended = _Ended(*(tf.gather(field, best, batch_dims=1) for field in both))
    # Whatever is still to end shares the probability of those that go on.
    scores = _only(~is_over, beam.score)
    has_a_chance = log_space.log_sum_exp(tf.transpose(scores)) > tf.reduce_min(ended.score, 1)
    return beam._replace(score=_only(tf.expand_dims(has_a_chance, 1), scores)), ended


def _follow_links(model: Transducer, end: _Loop) -> list[tf.Tensor]:
    """The `[capacity, batch, width]` labels and frames of the hypotheses that ended."""
    lengths, width = end.ended.length, dims(end.ended.length)[1]
    tokens, links = (tf.transpose(each.stack(), [1, 0, 2]) for each in (end.tokens, end.links))
    tokens, links = (tf.reshape(x, [model.batch, dims(x)[1] * width]) for x in (tokens, links))
    last = tf.maximum(tf.reduce_max(lengths), 1) - 1

    def back(
        count: tf.Tensor, link: tf.Tensor, labels: tf.TensorArray, frames: tf.TensorArray
    ) -> tuple[tf.Tensor, tf.Tensor, tf.TensorArray, tf.TensorArray]:
        position = last - count
        earlier = tf.where(position < lengths, tf.gather(links, link, batch_dims=1), link)
        return (
            count + 1,
            tf.ensure_shape(earlier, link.shape),
            labels.write(count, tf.gather(tokens, link, batch_dims=1)),
            frames.write(count, link // width - position),
        )

    records = [loops.new_records(model.capacity + 1, lengths) for _ in range(2)]
    _, _, *records = tf.while_loop(
        lambda count, *_: count <= last, back, (tf.constant(0), end.ended.link, *records)
    )
    in_order = tf.maximum(last - tf.range(model.capacity), 0)
    return [tf.gather(each.stack(), in_order) for each in records]


def _only(condition: tf.Tensor, scores: tf.Tensor) -> tf.Tensor:
    return tf.where(condition, scores, tf.constant(-math.inf, scores.dtype))
