"""What the CRF functions share: their arguments and the layout of their scores."""

import math

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import dims, tensors
from tensorflow_addons._runtime.ops import padded_axes


def as_float_scores(value: object, name: str = "inputs") -> tf.Tensor:
    """Converts `[batch, steps, tags]` scores that must be floats."""
    return checks.with_rank(checks.as_float_tensor(value, name), 3, name)


def as_operand(value: object, name: str, scores: tf.Tensor) -> tf.Tensor:
    """Converts a matrix to the dtype in which `scores` are computed."""
    dtype = tf.float32 if scores.dtype in checks.HALVES else scores.dtype
    matrix = tensors.as_real(value, name, 2, hint=dtype)
    if matrix.dtype.is_floating and dtype.is_integer:
        raise TypeError(f"`{name}` must be integers if the scores are, got {matrix.dtype.name}.")
    return tf.cast(matrix, dtype)


def as_transitions(value: object, scores: tf.Tensor) -> tf.Tensor:
    """Converts `transition_params` to the dtype in which `scores` are computed."""
    return as_operand(value, "transition_params", scores)


def as_paths(value: object) -> tf.Tensor:
    """Converts `tag_indices`. Booleans stand for the tags 0 and 1."""
    paths = checks.as_real_tensor(value, "tag_indices", tf.int64)
    return tensors.as_int64(
        tf.cast(paths, tf.int64) if paths.dtype.is_bool else paths, "tag_indices", 2
    )


def as_lengths(value: object, name: str, sequences: tf.Tensor) -> tf.Tensor:
    """Converts the lengths of `[batch, ...]`, of which one may stand for all."""
    lengths = tensors.as_int64(value, name, 1)
    is_shared = checks.known_size(lengths, 0) == 1 and checks.known_size(sequences, 0) != 1
    return tf.broadcast_to(lengths, dims(sequences)[:1]) if is_shared else lengths


def count_tags(scores: tf.Tensor, name: str, transitions: tf.Tensor | None = None) -> checks.Size:
    """The size of the last axis, which must be positive and suit the transitions."""
    tags = dims(scores)[-1]
    padded_axes.refuse(tags, f"the_last_axis_of_{name}")
    checks.require(tags > 0, f"`{name}` must have at least one tag, got", tags)
    if transitions is not None:
        tensors.require_shape(transitions, "transition_params", [tags, tags])
    return tags


def step_mask(lengths: tf.Tensor, name: str, sequences: tf.Tensor) -> tf.Tensor:
    """Checks the lengths of `[batch, steps, ...]`, and returns which steps are not padding."""
    batch, steps = dims(sequences)[:2]
    tensors.require_shape(lengths, name, [batch])
    tensors.in_range(lengths, name, steps)
    return tf.sequence_mask(lengths, steps)


def steps_first(scores: tf.Tensor, mask: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Gives `[steps, tags, batch]` scores with zeros for padding, and a `[steps, batch]` mask.

    In this layout a step sums or maximises over its outermost axis, which is the fastest.
    """
    mask = tf.transpose(mask)
    return tf.where(mask[:, None], tf.transpose(scores, [1, 2, 0]), 0), mask


def zero_step(steps: tf.Tensor) -> tf.Tensor:
    """Zeros in the shape of `steps[0]`, even if there are no steps."""
    return tf.zeros(dims(steps)[1:], steps.dtype)


def can_be_ranked(steps: tf.Tensor, lengths: tf.Tensor, transitions: tf.Tensor) -> tf.Tensor:
    """For each sequence of `steps_first`, whether its paths meet neither NaN nor plus infinity."""
    transitions_fit = tf.reduce_all(transitions < math.inf) | (lengths < 2)
    return tf.reduce_all(steps < math.inf, axis=[0, 1]) & transitions_fit
