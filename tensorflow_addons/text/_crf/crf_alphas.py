"""The recursion of the forward algorithm, and its gradient.

Scores are laid out as `[steps, tags, batch]`. The tags that a step comes from are the outermost
axis of its `[from, to, batch]` pairs, over which sums are fastest.
"""

import math
from collections.abc import Callable

import tensorflow as tf

from tensorflow_addons._runtime.checks import dims
from tensorflow_addons._runtime.ops import devices, gradients, log_space, loops, tf_private, tracing
from tensorflow_addons.text._crf import crf_common, crf_tiles

# While transitions differ by no more, whatever underflows in a sum of probabilities is too small to
# change it. A step is then one product of matrices, instead of an `exp` for each pair of tags.
_NARROW = 30.0


def arrive(
    reduce: Callable[[tf.Tensor], tf.Tensor], alphas: tf.Tensor, transitions: tf.Tensor
) -> tf.Tensor:
    """Applies `reduce` to all the ways of reaching each tag from `[tags, batch]` scores."""
    origins = tf.expand_dims(alphas, 1)

    def reach(_: tuple[()], columns: tf.Tensor) -> tuple[tuple[()], tf.Tensor]:
        return (), reduce(origins + columns)

    return crf_tiles.over_tiles(reach, (), [transitions], alphas)[1]


class _InLogs:
    """A step for any transitions."""

    def __init__(self, transitions: tf.Tensor) -> None:
        self._columns = tf.expand_dims(transitions, 2)

    def arrivals(self, alphas: tf.Tensor) -> tf.Tensor:
        return arrive(log_space.log_sum_exp, alphas, self._columns)

    def pull_back(self, alphas: tf.Tensor, d_arrivals: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """The gradients of the alphas and of the transitions."""
        origins = tf.expand_dims(alphas, 1)

        def share(
            d_alphas: tf.Tensor, columns: tf.Tensor, d_arrivals: tf.Tensor
        ) -> tuple[tf.Tensor, tf.Tensor]:
            terms, total, _ = log_space.exp_and_sum(origins + columns)
            shares = terms * (d_arrivals / total)
            return d_alphas + tf.reduce_sum(shares, 1), tf.reduce_sum(shares, 2, keepdims=True)

        d_alphas, d_columns = crf_tiles.over_tiles(
            share, tf.zeros_like(alphas), [self._columns, d_arrivals], self._columns
        )
        return d_alphas, tf.squeeze(d_columns, 2)


class _InProducts:
    """The same for narrow transitions, and alphas whose peak is zero."""

    def __init__(self, transitions: tf.Tensor) -> None:
        self._peak = tf.stop_gradient(tf.reduce_max(transitions))
        self._factors = tf.exp(transitions - self._peak)

    def arrivals(self, alphas: tf.Tensor) -> tf.Tensor:
        totals = tf.matmul(self._factors, tf.exp(alphas), transpose_a=True)
        logs = tf.math.log(log_space.one_for_zero(totals)) + self._peak
        return tf.where(tf.equal(totals, 0), tf.constant(-math.inf, logs.dtype), logs)

    def pull_back(self, alphas: tf.Tensor, d_arrivals: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        weights = tf.exp(alphas)
        totals = tf.matmul(self._factors, weights, transpose_a=True)
        rates = d_arrivals / log_space.one_for_zero(totals)
        d_factors = tf.matmul(weights, rates, transpose_b=True)
        return weights * tf.matmul(self._factors, rates), self._factors * d_factors


_Step = _InLogs | _InProducts


def _needs_logs() -> bool:
    # A GPU rounds products to TF32, and an exported model may come to one.
    return tf_private.in_xla() or tracing.is_for_export() or devices.gpu_is_visible()


def _with_step(run: Callable[[_Step], list[tf.Tensor]], transitions: tf.Tensor) -> list[tf.Tensor]:
    if _needs_logs():
        return run(_InLogs(transitions))
    is_narrow = tf.reduce_max(transitions) - tf.reduce_min(transitions) <= _NARROW
    return tf.cond(
        is_narrow, lambda: run(_InProducts(transitions)), lambda: run(_InLogs(transitions))
    )


def _forward(steps: tf.Tensor, transitions: tf.Tensor) -> list[tf.Tensor]:
    zeros = crf_common.zero_step(steps)

    def run(step: _Step) -> list[tf.Tensor]:
        def advance(arrivals: tf.Tensor, scores: tf.Tensor) -> tuple[tf.Tensor, list[tf.Tensor]]:
            alphas = arrivals + scores
            peak = log_space.peak(alphas)
            alphas -= peak
            return step.arrivals(alphas), [alphas, peak]

        return loops.scan(advance, zeros, [steps], [zeros, zeros[0]])[1]

    return _with_step(run, transitions)


def _retreat(
    step: _Step, alphas: tf.Tensor, transitions: tf.Tensor, upstream: tf.Tensor
) -> list[tf.Tensor]:
    def back(
        state: tuple[tf.Tensor, tf.Tensor], alphas: tf.Tensor, direct: tf.Tensor
    ) -> tuple[tuple[tf.Tensor, tf.Tensor], list[tf.Tensor]]:
        d_arrivals, d_transitions = state
        onward, more = step.pull_back(alphas, d_arrivals)
        d_alphas = direct + onward
        return (d_alphas, d_transitions + more), [d_alphas]

    # The last step leads nowhere, so its gradient is what comes from upstream.
    # XLA takes `upstream[-1:]` to be empty if the number of steps depends on the data.
    steps = dims(upstream)[0]
    is_last = tf.equal(tf.range(steps), steps - 1)[:, None, None]
    last = tf.reduce_sum(tf.where(is_last, upstream, tf.zeros((), upstream.dtype)), axis=0)
    start, sequences = (last, tf.zeros_like(transitions)), [alphas[:-1], upstream[:-1]]
    (_, d_transitions), (earlier,) = loops.scan(back, start, sequences, [last], reverse=True)
    # There it also gets the gradient of `tf.concat` wrong.
    earlier = tf.pad(earlier, [[0, 1], [0, 0], [0, 0]])[:steps]
    return [tf.where(is_last, upstream, earlier), d_transitions]


def backward(alphas: tf.Tensor, transitions: tf.Tensor, upstream: tf.Tensor) -> list[tf.Tensor]:
    """The gradients of `_forward`'s arguments, given that of its alphas."""

    def in_logs(*inputs: tf.Tensor) -> list[tf.Tensor]:
        return _retreat(_InLogs(inputs[1]), *inputs)

    def quickest(*inputs: tf.Tensor) -> list[tf.Tensor]:
        return _with_step(lambda step: _retreat(step, *inputs), inputs[1])

    # `tape.jacobian` cannot vectorize TensorFlow's own gradient of a loop inside a graph's branch.
    @tf.custom_gradient
    def branching(
        *inputs: tf.Tensor,
    ) -> tuple[list[tf.Tensor], Callable[..., list[tf.Tensor | None]]]:
        return quickest(*inputs), lambda *more: gradients.pull_back(in_logs, inputs, more)

    has_branch = not (tf.executing_eagerly() or _needs_logs())
    # Forward mode cannot reach into the forward function's graph, so the gradient holds copies.
    inputs = map(tf.identity, (alphas, transitions, upstream))
    return (branching if has_branch else quickest)(*inputs)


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
            return backward(alphas, transitions, upstream)

        if tf.executing_eagerly():  # Or a tape would hold on to all that the loop computes.
            return _forward(tf.stop_gradient(steps), tf.stop_gradient(transitions)), gradient
        # `tf.vectorized_map` drops a custom gradient, so in a graph the loop keeps its own too.
        return _forward(steps, transitions), gradient

    results += recursion(steps, transitions)
    return results[0], tf.stop_gradient(results[1])
