"""Functions that turn attention scores into alignments."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import dims
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.seq2seq import _arguments
from tensorflow_addons.seq2seq._doubling import scan_by_doubling
from tensorflow_addons.utils.types import FloatTensorLike, TensorLike


@accepts_keras_tensors
def hardmax(logits: TensorLike, name: str | None = None) -> tf.Tensor:
    """Puts 1 at the first maximum along the last axis of `logits`, and 0 elsewhere.

    A row that holds NaN becomes all NaN.

    >>> tfa.seq2seq.hardmax([[1.0, 3.0, 3.0]]).numpy().tolist()
    [[0.0, 1.0, 0.0]]
    """
    with tf.name_scope(name or "hardmax"):
        scores = checks.as_tensor(logits, "logits")
        size = tf.shape(scores)[-1]
        # XLA's `one_hot` cannot take a depth that depends on the data.
        is_best = tf.equal(tf.argmax(scores, -1, tf.int32)[..., None], tf.range(size))
        best = tf.cast(is_best, scores.dtype)
        if scores.dtype.is_floating:
            has_nan = tf.reduce_any(tf.math.is_nan(scores), -1, keepdims=True)
            best = tf.where(has_nan, tf.constant(math.nan, best.dtype), best)
        return tf.ensure_shape(best, scores.shape)


def probability_function(name: str) -> Callable[[tf.Tensor], tf.Tensor]:
    """The function that a mechanism's `probability_fn` argument names."""
    if name not in ("softmax", "hardmax"):
        raise ValueError(f'`probability_fn` must be "softmax" or "hardmax", got {name!r}.')
    return tf.nn.softmax if name == "softmax" else hardmax


def safe_cumprod(x: TensorLike, *args: Any, **kwargs: Any) -> tf.Tensor:
    """Computes `tf.math.cumprod` as a sum of logarithms, so that zeros have finite gradients.

    Args:
        x: A floating-point tensor. Zeros count as the smallest normal number.
        *args: `axis`, `exclusive`, `reverse` and `name`, as for `tf.math.cumprod`.
        **kwargs: The same by name.
    """
    return cumprod_by_logarithms(x, *args, **kwargs)


@accepts_keras_tensors
def cumprod_by_logarithms(
    x: TensorLike,
    axis: int = 0,
    exclusive: bool = False,
    reverse: bool = False,
    name: str | None = None,
) -> tf.Tensor:
    """`safe_cumprod` with named arguments, which a functional model can store."""
    with tf.name_scope(name or "safe_cumprod"):
        given = checks.as_float_tensor(x, "x")
        wide = checks.widen(given)
        tiny = tf.constant(np.finfo(wide.dtype.as_numpy_dtype).tiny, wide.dtype)
        # Under XLA, a maximum would lose NaN.
        logs = tf.math.log(tf.where(tf.abs(wide) < tiny, tiny, tf.abs(wide)))
        negatives = tf.cumsum(tf.cast(wide < 0, tf.int64), axis, exclusive, reverse)
        signs = tf.cast(1 - 2 * (negatives % 2), wide.dtype)
        return tf.cast(signs * tf.exp(tf.cumsum(logs, axis, exclusive, reverse)), given.dtype)


def check_mode(mode: str) -> str:
    """Returns `mode` if `monotonic_attention` knows it."""
    if mode not in ("recursive", "parallel", "hard"):
        raise ValueError(f'`mode` must be "recursive", "parallel" or "hard", got {mode!r}.')
    return mode


@accepts_keras_tensors
def monotonic_attention(
    p_choose_i: FloatTensorLike, previous_attention: FloatTensorLike, mode: str
) -> tf.Tensor:
    """Computes where a left-to-right scan of the memory stops (arXiv:1704.00784).

    The scan starts where the previous one stopped, and stops at entry `i` with probability
    `p_choose_i[:, i]`. What runs off the end is lost, so a row may sum to less than 1.

    >>> tfa.seq2seq.monotonic_attention([[0.5] * 3], [[1, 0, 0]], "parallel").numpy().tolist()
    [[0.5, 0.25, 0.125]]

    Args:
        p_choose_i: Probabilities, `[batch, memory_time]`.
        previous_attention: The previous result, or a 1 and then zeros for the first step.
        mode: "recursive", "parallel" or "hard". All run one exact scan, in a number of rounds
            that is logarithmic in `memory_time`.

    Returns:
        A tensor with the shape and dtype of `p_choose_i`.
    """
    check_mode(mode)
    given = checks.with_rank(checks.as_float_tensor(p_choose_i, "p_choose_i"), 2, "p_choose_i")
    stop = checks.widen(given)
    previous = checks.cast_like(previous_attention, "previous_attention", stop)
    previous = checks.with_rank(previous, 2, "previous_attention")
    length = dims(stop)[1]
    _arguments.require_sizes(
        dims(previous)[1:], [length], "`previous_attention` must be as long as `p_choose_i`; got"
    )
    positions = tf.range(length)

    def earlier(values: tf.Tensor, distance: checks.Size) -> tf.Tensor:
        shifted = tf.gather(values, tf.maximum(positions - distance, 0), axis=1)
        return shifted * tf.cast(positions >= distance, values.dtype)

    def reach_further(distance: checks.Size, reached: tf.Tensor, passed: tf.Tensor) -> tuple:
        return reached + passed * earlier(reached, distance), passed * earlier(passed, distance)

    # reached[i] = reached[i - 1] * (1 - stop[i - 1]) + previous[i]
    start = previous + tf.zeros_like(stop)
    reached, _ = scan_by_doubling(reach_further, length, start, earlier(1 - stop, 1))
    return tf.cast(stop * reached, given.dtype)


def monotonic_probabilities(
    score: tf.Tensor, previous_alignments: tf.Tensor, mode: str
) -> tf.Tensor:
    """`monotonic_attention` for scores, which go through a sigmoid."""
    if mode == "hard":
        stop = tf.stop_gradient(
            tf.where(tf.math.is_nan(score), score, tf.cast(score > 0, score.dtype))
        )
    else:
        stop = tf.sigmoid(score)
    return monotonic_attention(stop, previous_alignments, mode)
