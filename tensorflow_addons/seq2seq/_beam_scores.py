"""The length and coverage penalties of beam search (arXiv:1609.08144, section 7)."""

import math

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.annotations import Nest
from tensorflow_addons.seq2seq import _states
from tensorflow_addons.utils.types import FloatTensorLike


def check_weight(weight: FloatTensorLike, name: str) -> FloatTensorLike:
    """Returns the weight of a penalty, which must be a finite scalar."""
    value = checks.cast_like(weight, name, tf.constant(0.0))
    if value.shape.rank != 0:
        raise ValueError(f"`{name}` must be a scalar, got shape {value.shape}.")
    known = tf.get_static_value(value)
    is_finite = tf.math.is_finite(value) if known is None else math.isfinite(known)
    checks.require(is_finite, f"`{name}` must be finite, got", value)
    return weight


def is_off(weight: FloatTensorLike) -> bool:
    """Whether a penalty's weight is zero for good. A variable may change."""
    if tf.is_tensor(weight):
        weight = tf.get_static_value(weight) if isinstance(weight, tf.Tensor) else None
    return weight is not None and bool(weight == 0)


def length_penalty(lengths: tf.Tensor, weight: FloatTensorLike, dtype: tf.DType) -> tf.Tensor:
    """The divisor of the log probability of a sequence of that many tokens."""
    base = (5 + tf.cast(lengths, dtype)) / 6
    return base ** checks.cast_like(weight, "length_penalty_weight", base)


def coverage_penalty(attention: tf.Tensor, weight: FloatTensorLike) -> tf.Tensor:
    """What is added to a score, given the attention that each entry of the memory got in all."""
    # Padding gets none, and must not count.
    covered = tf.where((attention <= 0) | (attention > 1), tf.ones_like(attention), attention)
    total = tf.reduce_sum(tf.math.log(covered), -1)
    return total * checks.cast_like(weight, "coverage_penalty_weight", total)


def attention_probs_from_attn_state(attention_state: _states.AttentionWrapperState) -> tf.Tensor:
    """The alignments in a wrapper's state, averaged over its mechanisms."""
    return _mean(tf.nest.flatten(attention_state.alignments))


def get_attention_probs(
    next_cell_state: Nest, coverage_penalty_weight: FloatTensorLike
) -> tf.Tensor | None:
    """The alignments averaged over the wrappers in a state, or None without a coverage penalty."""
    if is_off(coverage_penalty_weight):
        return None
    states = _states.attention_states(next_cell_state)
    if not states:
        raise ValueError(
            f"`coverage_penalty_weight` is {coverage_penalty_weight}, but the cell has no "
            "AttentionWrapper whose coverage could be measured."
        )
    return _mean([attention_probs_from_attn_state(state) for state in states])


def _mean(tensors: list[tf.Tensor]) -> tf.Tensor:
    return tf.add_n([checks.widen(tensor) for tensor in tensors]) / len(tensors)
