"""The recursion of the forward algorithm, and its gradient.

Scores are laid out as `[steps, tags, batch]`. The tags that a step comes from are the outermost
axis of its `[from, to, batch]` pairs, over which sums are fastest.
"""

from collections.abc import Callable

import tensorflow as tf

from tensorflow_addons._runtime.ops import log_space, loops
from tensorflow_addons.text import _crf_common, _crf_tiles


def arrive(
    reduce: Callable[[tf.Tensor], tf.Tensor], alphas: tf.Tensor, transitions: tf.Tensor
) -> tf.Tensor:
    """Applies `reduce` to all the ways of reaching each tag from `[tags, batch]` scores."""
    origins = tf.expand_dims(alphas, 1)

    def reach(_: tuple[()], columns: tf.Tensor) -> tuple[tuple[()], tf.Tensor]:
        return (), reduce(origins + columns)

    return _crf_tiles.over_tiles(reach, (), [transitions], alphas)[1]


def _forward(steps: tf.Tensor, transitions: tf.Tensor) -> list[tf.Tensor]:
    columns = tf.expand_dims(transitions, 2)

    def step(arrivals: tf.Tensor, scores: tf.Tensor) -> tuple[tf.Tensor, list[tf.Tensor]]:
        alphas = arrivals + scores
        peak = log_space.peak(alphas)
        alphas -= peak
        return arrive(log_space.log_sum_exp, alphas, columns), [alphas, peak]

    zeros = _crf_common.zero_step(steps)
    return loops.scan(step, zeros, [steps], [zeros, zeros[0]])[1]


def _backward(alphas: tf.Tensor, transitions: tf.Tensor, upstream: tf.Tensor) -> list[tf.Tensor]:
    """The gradients of `_forward`'s arguments, given that of its alphas."""
    columns = tf.expand_dims(transitions, 2)

    def step(
        state: tuple[tf.Tensor, tf.Tensor], alphas: tf.Tensor, direct: tf.Tensor
    ) -> tuple[tuple[tf.Tensor, tf.Tensor], list[tf.Tensor]]:
        def share(
            d_alphas: tf.Tensor, columns: tf.Tensor, d_arrivals: tf.Tensor
        ) -> tuple[tf.Tensor, tf.Tensor]:
            terms, total, _ = log_space.exp_and_sum(origins + columns)
            shares = terms * (d_arrivals / total)
            return d_alphas + tf.reduce_sum(shares, 1), tf.reduce_sum(shares, 2, keepdims=True)

        d_arrivals, d_columns = state
        origins = tf.expand_dims(alphas, 1)
        d_alphas, more = _crf_tiles.over_tiles(share, direct, [columns, d_arrivals], columns)
        return (d_alphas, d_columns + more), [d_alphas]

    # The last step leads nowhere, so its gradient is what comes from upstream.
    last = tf.reduce_sum(upstream[-1:], axis=0)
    (_, d_columns), (earlier,) = loops.scan(
        step, (last, tf.zeros_like(columns)), [alphas[:-1], upstream[:-1]], [last], reverse=True
    )
    return [tf.concat([earlier, upstream[-1:]], 0), d_columns[:, :, 0]]


@tf.autograph.experimental.do_not_convert
def all_alphas(steps: tf.Tensor, transitions: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The log of the sum over the paths to each tag at each step.

    It comes in two parts, so that the first stays small: `[steps, tags, batch]` alphas, and
    `[steps, batch]` constants, of which those up to a step are to be added to its alphas.

    TensorFlow's own gradient of the loop would keep every step's pairs of tags, in lists that
    cannot leave a compiled function. This one keeps only the alphas.
    """
    results: list[tf.Tensor] = []

    @tf.custom_gradient
    def recursion(
        steps: tf.Tensor, transitions: tf.Tensor
    ) -> tuple[list[tf.Tensor], Callable[..., list[tf.Tensor]]]:
        def gradient(upstream: tf.Tensor, _: tf.Tensor) -> list[tf.Tensor]:
            # Second derivatives need the alphas as they were returned, with this gradient on
            # them. Forward mode asks before they are.
            alphas = results[0] if results else all_alphas(steps, transitions)[0]
            upstream = tf.ensure_shape(tf.convert_to_tensor(upstream), alphas.shape)
            return _backward(alphas, transitions, upstream)

        if tf.executing_eagerly():  # Or a tape would hold on to all that the loop computes.
            return _forward(tf.stop_gradient(steps), tf.stop_gradient(transitions)), gradient
        # `tf.vectorized_map` drops a custom gradient, so in a graph the loop keeps its own too.
        return _forward(steps, transitions), gradient

    results += recursion(steps, transitions)
    return results[0], tf.stop_gradient(results[1])
