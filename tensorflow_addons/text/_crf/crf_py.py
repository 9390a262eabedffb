"""The forward algorithm and Viterbi's, in TensorFlow ops."""

import math

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import dims
from tensorflow_addons._runtime.ops import log_space, loops
from tensorflow_addons.text._crf import crf_alphas, crf_common, crf_scores


def forward(
    scores: tf.Tensor, mask: tf.Tensor, transitions: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    """The last state, split into `[tags, batch]` and `[batch]` so that the first stays small."""
    steps, active = crf_common.steps_first(scores, mask)
    alphas, peaks = crf_alphas.all_alphas(steps, transitions)
    zero = tf.zeros((), alphas.dtype)
    return (
        tf.reduce_sum(tf.where(_is_last(active), alphas, zero), axis=0),
        tf.reduce_sum(tf.where(active, peaks, zero), axis=0),
    )


def _is_last(active: tf.Tensor) -> tf.Tensor:
    """Marks each sequence's last step, in `[steps, 1, batch]`."""
    return (active & ~tf.concat([active[1:], tf.zeros_like(active[:1])], 0))[:, None]


def _total(scores: tf.Tensor, mask: tf.Tensor, transitions: tf.Tensor) -> tf.Tensor:
    alphas, offsets = forward(scores, mask, transitions)
    total = log_space.log_sum_exp(alphas) + offsets
    return tf.where(tf.reduce_any(mask, axis=1), total, tf.zeros_like(total))


def log_norm(inputs: tf.Tensor, lengths: tf.Tensor, transitions: tf.Tensor) -> tf.Tensor:
    crf_common.count_tags(inputs, "inputs", transitions)
    mask = crf_common.step_mask(lengths, "sequence_lengths", inputs)
    return _total(checks.widen(inputs), mask, transitions)


def log_likelihood(
    inputs: tf.Tensor, lengths: tf.Tensor, transitions: tf.Tensor, paths: tf.Tensor
) -> tf.Tensor:
    tags = crf_common.count_tags(inputs, "inputs", transitions)
    mask = crf_common.step_mask(lengths, "sequence_lengths", inputs)
    paths = crf_scores.check_paths(paths, mask, tags)
    # Shifting a step's scores changes no probability, and keeps the difference below accurate.
    scores = checks.widen(inputs)
    scores -= log_space.peak(scores, axis=2)[:, :, None]
    norm = _total(scores, mask, transitions)
    score = crf_scores.path_score(scores, transitions, paths, mask)
    return score - tf.where(tf.equal(norm, -math.inf), tf.zeros_like(norm), norm)


def marginals(potentials: tf.Tensor, lengths: tf.Tensor, transitions: tf.Tensor) -> tf.Tensor:
    """The gradient of the log of the sum over all paths. No converter takes a tape's."""
    crf_common.count_tags(potentials, "potentials", transitions)
    mask = crf_common.step_mask(lengths, "sequence_length", potentials)
    steps, active = crf_common.steps_first(checks.widen(potentials), mask)
    alphas, _ = crf_alphas.all_alphas(steps, transitions)
    is_last, zero = _is_last(active), tf.zeros((), alphas.dtype)
    terms, total, _ = log_space.exp_and_sum(tf.reduce_sum(tf.where(is_last, alphas, zero), axis=0))
    shares, _ = crf_alphas.backward(alphas, transitions, tf.where(is_last, terms / total, zero))
    shares = tf.transpose(tf.where(active[:, None], shares, zero), [2, 0, 1])
    return tf.ensure_shape(tf.cast(shares, potentials.dtype), potentials.shape)


def decode(
    potentials: tf.Tensor, lengths: tf.Tensor, transitions: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    crf_common.count_tags(potentials, "potentials", transitions)
    mask = crf_common.step_mask(lengths, "sequence_length", potentials)
    scores = checks.widen(potentials)
    steps, active = crf_common.steps_first(tf.stop_gradient(scores), mask)
    paths = _best_paths(steps, active, tf.stop_gradient(transitions))
    valid = crf_common.can_be_ranked(steps, lengths, transitions)
    paths = tf.where(mask & valid[:, None], tf.transpose(paths), 0)
    best = crf_scores.path_score(scores, transitions, paths, mask)
    return paths, best + tf.cast(tf.where(valid, 0.0, math.nan), best.dtype)


def _best_paths(steps: tf.Tensor, active: tf.Tensor, transitions: tf.Tensor) -> tf.Tensor:
    """Keeps each step's best scores. The way back finds only the pointers that it follows."""
    leaving, reaching = transitions[:, :, None], tf.transpose(transitions)

    def advance(arrivals: tf.Tensor, scores: tf.Tensor) -> tuple[tf.Tensor, list[tf.Tensor]]:
        best = arrivals + scores
        # Running totals would grow until they swallowed the differences between tags.
        best -= log_space.peak(best)
        return crf_alphas.arrive(lambda ways: tf.reduce_max(ways, 0), best, leaving), [best]

    def back(
        onward: tf.Tensor, best: tf.Tensor, active: tf.Tensor
    ) -> tuple[tf.Tensor, list[tf.Tensor]]:
        tags = tf.argmax(best + onward, axis=1, output_type=tf.int32)
        return tf.where(active, tf.gather(reaching, tags), 0), [tags]

    zeros = crf_common.zero_step(steps)
    _, (best,) = loops.scan(advance, zeros, [steps], [zeros])
    sequences = [tf.transpose(best, [0, 2, 1]), tf.expand_dims(active, 2)]
    no_tags = tf.zeros(dims(steps)[2:], tf.int32)
    return loops.scan(back, tf.transpose(zeros), sequences, [no_tags], reverse=True)[1][0]
