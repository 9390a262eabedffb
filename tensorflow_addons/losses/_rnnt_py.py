"""The transducer loss in TensorFlow ops. rnnt_math.h explains the lattice."""

import math

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import dims, tensors
from tensorflow_addons._runtime.ops import gradients, log_space, loops


@tf.autograph.experimental.do_not_convert
def rnnt_loss(
    logits: tf.Tensor,
    labels: tf.Tensor,
    logit_lengths: tf.Tensor,
    label_lengths: tf.Tensor,
    blank: int,
) -> tf.Tensor:
    batch, frames, columns, words = dims(logits)
    with tf.name_scope("lattice"):
        message = "`logits` must be [batch, time, labels + 1, vocabulary], with a word, got"
        checks.require((columns > 0) & (words > 0), message, tf.shape(logits))
        message = "`blank` must be the index of one of"
        checks.require((-words <= blank) & (blank < words), message, words, "words, got", blank)
        tensors.require_shape(labels, "labels", [batch, columns - 1])
        tensors.require_shape(logit_lengths, "logit_lengths", [batch])
        tensors.require_shape(label_lengths, "label_lengths", [batch])
        tensors.in_range(logit_lengths, "logit_lengths", frames)
        tensors.in_range(label_lengths, "label_lengths", columns - 1)

        blank_word = tf.cast(blank % words, tf.int64)
        has_label = tf.sequence_mask(label_lengths, columns)
        labels = tf.where(has_label, tf.pad(labels, [[0, 0], [0, 1]]), blank_word)
        is_word = tensors.in_range(labels, "labels", words - 1)
        is_meant = tf.not_equal(labels, blank_word) | ~has_label
        checks.require(is_meant, "`labels` must not hold the blank, which is", blank_word)

        has_frame = tf.expand_dims(tf.sequence_mask(logit_lengths, frames), 2)
        by_blank = has_frame & tf.expand_dims(tf.sequence_mask(label_lengths + 1, columns), 1)
        by_label = has_frame & tf.expand_dims(has_label, 1)
        choices = tf.stack(
            [tf.zeros_like(labels) + blank_word, labels * tf.cast(is_word, tf.int64)], 2
        )
        scores = _log_softmax_at(checks.widen(logits), by_blank, choices)
        never = tf.constant(-math.inf, scores.dtype)
        edges = tf.where(tf.stack([by_blank, by_label], 3), scores, never)
        sweep = gradients.recomputing(_log_likelihood, _log_likelihood_gradient)
        return 0 - sweep(_by_diagonal(edges), logit_lengths + label_lengths, label_lengths)


def _log_softmax_at(logits: tf.Tensor, is_real: tf.Tensor, choices: tf.Tensor) -> tf.Tensor:
    """Gives `[batch, time, columns, 2]` for the `[batch, columns, 2]` words in `choices`."""
    logits = tf.where(tf.expand_dims(is_real, 3), logits, tf.zeros([], logits.dtype))
    shifted = logits - tf.expand_dims(log_space.peak(logits, 3), 3)
    total = log_space.one_for_zero(tf.reduce_sum(tf.exp(shifted), 3, keepdims=True))
    choices = tf.tile(tf.expand_dims(choices, 1), [1, dims(logits)[1], 1, 1])
    return tf.gather(shifted, choices, batch_dims=3) - tf.math.log(total)


def _by_diagonal(edges: tf.Tensor) -> tf.Tensor:
    """Gives `[time + columns - 1, 2, columns, batch]`, with node (t, u) at `[t + u, :, u]`."""
    _, frames, columns, _ = dims(edges)
    # Each column gets a first frame more, which stands for the nodes outside the lattice.
    rows = tf.transpose(_after_never(tf.transpose(edges, [1, 2, 3, 0])), [1, 0, 2, 3])
    frame = tf.range(frames + columns - 1) - tf.expand_dims(tf.range(columns), 1)
    places = tf.where((frame >= 0) & (frame < frames), frame + 1, 0)
    return tf.transpose(tf.gather(rows, places, batch_dims=1), [1, 2, 0, 3])


def _after_never(scores: tf.Tensor) -> tf.Tensor:
    """Puts minus infinity first. Under `vectorized_map`, TensorFlow 2.16 pads only with zeros."""
    inner = scores.shape.rank - 1
    padded = tf.pad(scores, [[1, 0], *[[0, 0]] * inner])
    is_first = tf.equal(tf.range(dims(padded)[0]), 0)[(..., *[None] * inner)]
    return tf.where(is_first, tf.constant(-math.inf, scores.dtype), padded)


def _log_likelihood(diagonals: tf.Tensor, steps: tf.Tensor, last: tf.Tensor) -> tf.Tensor:
    """The log of the sum over the ways that reach column `last` in `steps` steps."""
    (alphas, offset), _ = _sweep(diagonals, _is_active(diagonals, steps), keep=False)
    return tf.reduce_sum(_only_column(last, alphas, 0), 0) + offset


def _log_likelihood_gradient(
    diagonals: tf.Tensor, steps: tf.Tensor, last: tf.Tensor, upstream: tf.Tensor
) -> list[tf.Tensor]:
    """A loop of its own, since `tf.vectorized_map` cannot take TensorFlow's gradient of one."""

    def back(d_alphas: tf.Tensor, *inputs: tf.Tensor) -> tuple[tf.Tensor, list[tf.Tensor]]:
        d_alphas, d_edges, _ = gradients.pull_back_or_zeros(_step, inputs, [d_alphas, None])
        return d_alphas, [d_edges]

    active = _is_active(diagonals, steps)
    (final, _), (before,) = _sweep(diagonals, active, keep=True)
    start = _only_column(last, tf.zeros_like(final) + upstream, 0)
    like = [tf.stack([final, final])]
    return loops.scan(back, start, [before, diagonals, active], like, reverse=True)[1]


def _sweep(
    diagonals: tf.Tensor, active: tf.Tensor, keep: bool
) -> tuple[tuple[tf.Tensor, tf.Tensor], list[tf.Tensor]]:
    """The last alphas and what was taken off them, and with `keep` the alphas before each step."""

    def advance(
        state: tuple[tf.Tensor, tf.Tensor], edges: tf.Tensor, active: tf.Tensor
    ) -> tuple[tuple[tf.Tensor, tf.Tensor], list[tf.Tensor]]:
        alphas, peak = _step(state[0], edges, active)
        return (alphas, state[1] + peak), [state[0]] * keep

    *_, columns, batch = dims(diagonals)
    zeros = tf.zeros([columns, batch], diagonals.dtype)
    first = _only_column(tf.zeros([batch], tf.int64), zeros, -math.inf)
    state = first, tf.zeros([batch], diagonals.dtype)
    return loops.scan(advance, state, [diagonals, active], [first] * keep)


def _step(alphas: tf.Tensor, edges: tf.Tensor, active: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The next diagonal's alphas less their peak, and that peak."""
    by_blank, by_label = tf.unstack(alphas + edges, 2)
    by_label = _after_never(by_label[:-1])
    arrived = log_space.log_sum_exp(tf.stack([by_blank, by_label]))
    # Running totals would grow until they swallowed the differences between nodes.
    peak = log_space.peak(arrived)
    return tf.where(active, arrived - peak, alphas), tf.where(active, peak, tf.zeros_like(peak))


def _is_active(diagonals: tf.Tensor, steps: tf.Tensor) -> tf.Tensor:
    return tf.transpose(tf.sequence_mask(steps, dims(diagonals)[0]))


def _only_column(column: tf.Tensor, values: tf.Tensor, others: float) -> tf.Tensor:
    """Keeps one of the `[columns, batch]` values for each example."""
    columns = tf.expand_dims(tf.cast(tf.range(dims(values)[0]), tf.int64), 1)
    return tf.where(tf.equal(columns, column), values, tf.constant(others, values.dtype))
