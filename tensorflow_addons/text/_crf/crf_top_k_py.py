"""The k best paths in TensorFlow ops: Viterbi's algorithm, with k ways to each tag.

A slot, `tag * k + rank`, names one of those ways. `tf.math.top_k` puts the lower of two equal slots
first, so paths that tie come in the order of their last tags, as they do from the kernel.
"""

import math

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import dims
from tensorflow_addons._runtime.ops import log_space, loops, memory
from tensorflow_addons.text._crf import crf_common, crf_tiles


def decode_top_k(
    potentials: tf.Tensor, lengths: tf.Tensor, transitions: tf.Tensor, k: int
) -> tuple[tf.Tensor, tf.Tensor]:
    crf_common.count_tags(potentials, "potentials", transitions)
    mask = crf_common.step_mask(lengths, "sequence_length", potentials)
    memory.require_fits([*dims(potentials), k], tf.int32, "`k`")
    scores = checks.widen(potentials)
    steps, active = crf_common.steps_first(tf.stop_gradient(scores), mask)
    paths, exists = _rank(tf.transpose(steps, [0, 2, 1]), active, tf.stop_gradient(transitions), k)
    valid = tf.expand_dims(crf_common.can_be_ranked(steps, lengths, transitions), 1)
    exists &= valid
    paths = tf.where(tf.expand_dims(mask, 1) & tf.expand_dims(exists, 2), paths, 0)
    found = scores_of(scores, transitions, paths, mask, exists)
    # Rounding may have swapped nearly equal paths, but the scores must not rise.
    fixed = tf.stop_gradient(found)
    falling = tf.math.top_k(tf.where(exists, fixed, -math.inf), k).values + (found - fixed)
    return paths, tf.where(valid, falling, math.nan)


def scores_of(
    scores: tf.Tensor, transitions: tf.Tensor, paths: tf.Tensor, mask: tf.Tensor, exists: tf.Tensor
) -> tf.Tensor:
    """The scores of `[batch, k, steps]` paths, and zero for those that do not exist."""
    paths = tf.transpose(paths, [0, 2, 1])
    counts = tf.expand_dims(mask, 2) & tf.expand_dims(exists, 1)
    unary = tf.where(counts, tf.gather(scores, paths, batch_dims=2), 0)
    binary = tf.gather_nd(transitions, tf.stack([paths[:, :-1], paths[:, 1:]], 3))
    return tf.reduce_sum(unary, 1) + tf.reduce_sum(tf.where(counts[:, 1:], binary, 0), 1)


def _rank(
    steps: tf.Tensor, active: tf.Tensor, transitions: tf.Tensor, k: int
) -> tuple[tf.Tensor, tf.Tensor]:
    """The `[batch, k, steps]` paths through `[steps, batch, tags]` scores, and which exist."""
    _, batch, tags = dims(steps)
    reaching, slots = tf.transpose(transitions), tf.range(tags * k)
    zeros = tf.zeros([batch, tags * k], steps.dtype)
    no_pointers = tf.zeros([batch, tags, k], tf.int32)

    def advance(
        state: tuple[tf.Tensor, tf.Tensor], scores: tf.Tensor, active: tf.Tensor
    ) -> tuple[tuple[tf.Tensor, tf.Tensor], list[tf.Tensor]]:
        def choose(_: tuple[()], rows: tf.Tensor) -> tuple[tuple[()], tf.Tensor]:
            ways = tf.expand_dims(best, 1) + tf.gather(rows, slots // k, axis=1)
            return (), tf.math.top_k(ways, k).indices

        arrivals, last = state
        best = arrivals + tf.gather(scores, slots // k, axis=1)
        best -= tf.expand_dims(log_space.peak(best, 1), 1)
        pointers = crf_tiles.over_tiles(choose, (), [reaching], no_pointers, ways=k)[1]
        pointers = tf.reshape(pointers, [batch, tags * k])
        taken = tf.gather(tf.reshape(transitions, [-1]), pointers // k * tags + slots // k)
        arrivals = tf.gather(best, pointers, batch_dims=1) + taken
        return (arrivals, tf.where(active, best, last)), [pointers]

    def back(
        slot: tf.Tensor, pointers: tf.Tensor, goes_on: tf.Tensor
    ) -> tuple[tf.Tensor, list[tf.Tensor]]:
        slot = tf.where(goes_on, tf.gather(pointers, slot, batch_dims=1), slot)
        return slot, [slot // k]

    # One way leads to each first tag, and an empty sequence has one path.
    first = tuple(tf.where(tf.equal(x, 0), zeros, -math.inf) for x in (slots % k, slots))
    active = tf.expand_dims(active, 2)
    like = [tf.zeros_like(zeros, tf.int32)]
    (_, last), (pointers,) = loops.scan(advance, first, [steps, active], like)
    totals, ends = tf.math.top_k(last, k)
    goes_on = tf.concat([active[1:], tf.zeros_like(active[:1])], 0)
    _, (paths,) = loops.scan(back, ends, [pointers, goes_on], [ends], reverse=True)
    return tf.transpose(paths, [1, 2, 0]), totals > -math.inf
