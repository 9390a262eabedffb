"""The best path, by the Viterbi algorithm."""

import math
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime import checks, gradients
from tensorflow_addons._runtime.dispatch import Op
from tensorflow_addons._runtime.layer_compat import dims
from tensorflow_addons._runtime.symbolic import accepts_keras_tensors
from tensorflow_addons.text import _arguments, _crf_common, _crf_scores
from tensorflow_addons.utils.types import TensorLike


@accepts_keras_tensors
def crf_decode(
    potentials: TensorLike, transition_params: TensorLike, sequence_length: TensorLike
) -> tuple[tf.Tensor, tf.Tensor]:
    """Finds the path with the highest score for each sequence.

    >>> potentials, transitions = [[[1.0, 2.0], [3.0, 4.0]]], [[0.0, 10.0], [20.0, 0.0]]
    >>> tags, score = tfa.text.crf_decode(potentials, transitions, [2])
    >>> tags.numpy().tolist(), score.numpy().tolist()
    ([[1, 0]], [25.0])

    Args:
        potentials: `[batch, steps, tags]` scores.
        transition_params: `[tags, tags]` scores.
        sequence_length: `[batch]` lengths.

    Returns:
        The `[batch, steps]` int32 tags, with 0 for padding, and their `[batch]` scores, with the
        dtype of `potentials`.
    """
    potentials = _arguments.as_real(potentials, "potentials", 3)
    lengths = _arguments.as_int64(sequence_length, "sequence_length", 1)
    transitions = _crf_common.as_transitions(transition_params, potentials)
    if potentials.dtype.is_floating:
        return _OP(potentials, lengths, transitions)
    paths, best = _OP(tf.cast(potentials, tf.float64), lengths, tf.cast(transitions, tf.float64))
    return paths, tf.cast(best, potentials.dtype)


@accepts_keras_tensors
def crf_constrained_decode(
    potentials: TensorLike,
    tag_bitmap: TensorLike,
    transition_params: TensorLike,
    sequence_length: TensorLike,
) -> tuple[tf.Tensor, tf.Tensor]:
    """Finds the best of the paths that use only allowed tags.

    Args:
        potentials: `[batch, steps, tags]` floats.
        tag_bitmap: Booleans of the same shape, true where a tag is allowed.
        transition_params: `[tags, tags]` scores.
        sequence_length: `[batch]` lengths.

    Returns:
        The same as `crf_decode`. If no path is allowed, the score is minus infinity.
    """
    potentials = _crf_common.as_float_scores(potentials, "potentials")
    filtered = _crf_scores.only_allowed(potentials, tag_bitmap)
    return crf_decode(filtered, transition_params, sequence_length)


def _crf_decode_custom_op(
    potentials: tf.Tensor, lengths: tf.Tensor, transitions: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    kernel = _crf_common.LIBRARY.ops.addons_crf_decode
    paths, best = kernel(checks.widen(potentials), lengths, transitions)
    return paths, tf.cast(best, potentials.dtype)


def _crf_decode_py(
    potentials: tf.Tensor, lengths: tf.Tensor, transitions: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    _crf_common.count_tags(potentials, "potentials", transitions)
    mask = _crf_common.step_mask(lengths, "sequence_length", potentials)
    scores = checks.widen(potentials)
    steps, active = _crf_common.steps_first(tf.stop_gradient(scores), mask)
    paths = _best_paths(steps, active, tf.stop_gradient(transitions))
    valid = tf.reduce_all(steps < math.inf, axis=[0, 1])
    valid &= tf.reduce_all(transitions < math.inf) | (lengths < 2)
    paths = tf.where(mask & valid[:, None], tf.transpose(paths), 0)
    best = _crf_scores.path_score(scores, transitions, paths, mask)
    return paths, tf.cast(
        best + tf.cast(tf.where(valid, 0.0, math.nan), best.dtype), potentials.dtype
    )


def _best_paths(steps: tf.Tensor, active: tf.Tensor, transitions: tf.Tensor) -> tf.Tensor:
    """Keeps each step's best scores. The way back finds only the pointers that it follows."""
    leaving, reaching = transitions[:, :, None], tf.transpose(transitions)

    def forward(arrivals: tf.Tensor, scores: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        best = arrivals + scores
        # Running totals would grow until they swallowed the differences between tags.
        best -= _crf_common.peak(best)
        return tf.reduce_max(tf.expand_dims(best, 1) + leaving, axis=0), best

    def back(onward: tf.Tensor, best: tf.Tensor, active: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        tags = tf.argmax(best + onward, axis=1, output_type=tf.int32)
        return tf.where(active, tf.gather(reaching, tags), 0), tags

    _, count, batch = dims(steps)
    zeros = tf.zeros([count, batch], steps.dtype)
    _, best = _crf_common.scan(forward, zeros, [steps], output_like=zeros)
    sequences = [tf.transpose(best, [0, 2, 1]), active[:, :, None]]
    no_tags = tf.zeros([batch], tf.int32)
    return _crf_common.scan(back, tf.transpose(zeros), sequences, no_tags, reverse=True)[1]


@tf.RegisterGradient("Addons>CrfDecode")
def _crf_decode_gradient(op: tf.Operation, _: Any, upstream: tf.Tensor) -> list[Any]:
    potentials, lengths, transitions = op.inputs
    mask = tf.sequence_mask(lengths, dims(potentials)[1])
    d_potentials, d_transitions, *_ = gradients.pull_back(
        _crf_scores.path_score, [potentials, transitions, op.outputs[0], mask], [upstream]
    )
    return [d_potentials, None, d_transitions]


_OP = Op(
    name="text.crf_decode",
    op_type="Addons>CrfDecode",
    library=_crf_common.LIBRARY,
    native=_crf_decode_custom_op,
    python=_crf_decode_py,
    dtypes=checks.FLOATS,
    example=lambda: _crf_common.example()[:3],
)
