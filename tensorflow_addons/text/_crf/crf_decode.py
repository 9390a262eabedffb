"""The best paths, by the Viterbi algorithm."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks, tensors
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons._runtime.ops import memory
from tensorflow_addons.text._crf import crf_common, crf_op, crf_scores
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
        dtype of `potentials`; float32 for half precision.
    """
    potentials = tensors.as_real(potentials, "potentials", 3)
    lengths = crf_common.as_lengths(sequence_length, "sequence_length", potentials)
    transitions = crf_common.as_transitions(transition_params, potentials)
    if potentials.dtype.is_floating:
        return crf_op.DECODE(potentials, lengths, transitions)
    paths, best = crf_op.DECODE(
        tf.cast(potentials, tf.float64), lengths, tf.cast(transitions, tf.float64)
    )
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
    potentials = crf_common.as_float_scores(potentials, "potentials")
    filtered = crf_scores.only_allowed(potentials, tag_bitmap)
    return crf_decode(filtered, transition_params, sequence_length)


@accepts_keras_tensors
def crf_decode_top_k(
    potentials: TensorLike,
    transition_params: TensorLike,
    sequence_length: TensorLike,
    k: int,
    name: str | None = None,
) -> tuple[tf.Tensor, tf.Tensor]:
    """Finds the `k` paths with the highest scores for each sequence, best first.

    >>> tags, scores = tfa.text.crf_decode_top_k([[[1.0, 2.0]]], tf.zeros((2, 2)), [1], k=3)
    >>> tags.numpy().tolist(), scores.numpy().tolist()
    ([[[1], [0], [0]]], [[2.0, 1.0, -inf]])

    Args:
        potentials: `[batch, steps, tags]` floats.
        transition_params: `[tags, tags]` scores.
        sequence_length: `[batch]` lengths.
        k: A positive Python integer.
        name: A name scope for the ops.

    Returns:
        The `[batch, k, steps]` int32 tags, with 0 for padding, and their `[batch, k]` scores, like
        `potentials` in dtype but at least float32. Beyond the number of allowed paths, tags are 0
        and scores minus infinity.
    """
    k = layer_checks.integer(k, "k")
    with tf.name_scope(name or "crf_decode_top_k"):
        potentials = crf_common.as_float_scores(potentials, "potentials")
        known = [checks.known_size(potentials, axis) or 1 for axis in (0, 1)]
        memory.require_fits([*known, k], tf.int32, "`k`")
        lengths = crf_common.as_lengths(sequence_length, "sequence_length", potentials)
        transitions = crf_common.as_transitions(transition_params, potentials)
        return crf_op.DECODE_TOP_K(potentials, lengths, transitions, k)
