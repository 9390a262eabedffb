"""The scores of given paths."""

import math

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import dims, tensors
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.text._crf import crf_common, crf_padding
from tensorflow_addons.utils.types import TensorLike


@accepts_keras_tensors
def crf_sequence_score(
    inputs: TensorLike,
    tag_indices: TensorLike,
    sequence_lengths: TensorLike,
    transition_params: TensorLike,
) -> tf.Tensor:
    """Computes the score of one path for each sequence, without normalising it.

    >>> inputs, transitions = [[[1.0, 2.0], [3.0, 4.0]]], [[0.0, 10.0], [20.0, 0.0]]
    >>> tfa.text.crf_sequence_score(inputs, [[0, 1]], [2], transitions).numpy().tolist()
    [15.0]

    Args:
        inputs: `[batch, steps, tags]` scores.
        tag_indices: `[batch, steps]` tags.
        sequence_lengths: `[batch]` lengths.
        transition_params: `[tags, tags]` scores.

    Returns:
        A `[batch]` tensor like `inputs` in dtype, but at least float32.
    """
    inputs = tensors.as_real(inputs, "inputs", 3)
    transitions = crf_common.as_transitions(transition_params, inputs)
    mask = _mask(sequence_lengths, inputs)
    paths = crf_common.as_paths(tag_indices)
    paths = crf_padding.without_padded_labels(paths, inputs, sequence_lengths)
    paths = check_paths(paths, mask, crf_common.count_tags(inputs, "inputs", transitions))
    return path_score(checks.widen(inputs), transitions, paths, mask)


@accepts_keras_tensors
def crf_unary_score(
    tag_indices: TensorLike, sequence_lengths: TensorLike, inputs: TensorLike
) -> tf.Tensor:
    """Computes the part of `crf_sequence_score` that comes from the tags.

    Args:
        tag_indices: `[batch, steps]` tags.
        sequence_lengths: `[batch]` lengths.
        inputs: `[batch, steps, tags]` scores.

    Returns:
        A `[batch]` tensor like `inputs` in dtype, but at least float32.
    """
    inputs = tensors.as_real(inputs, "inputs", 3)
    mask = _mask(sequence_lengths, inputs)
    paths = crf_common.as_paths(tag_indices)
    paths = crf_padding.without_padded_labels(paths, inputs, sequence_lengths)
    paths = check_paths(paths, mask, crf_common.count_tags(inputs, "inputs"))
    return _unary(checks.widen(inputs), paths, mask)


@accepts_keras_tensors
def crf_binary_score(
    tag_indices: TensorLike, sequence_lengths: TensorLike, transition_params: TensorLike
) -> tf.Tensor:
    """Computes the part of `crf_sequence_score` that comes from the transitions.

    Args:
        tag_indices: `[batch, steps]` tags.
        sequence_lengths: `[batch]` lengths.
        transition_params: `[tags, tags]` scores.

    Returns:
        A `[batch]` tensor like `transition_params` in dtype, but at least float32.
    """
    transitions = tensors.as_real(transition_params, "transition_params", 2)
    tags = crf_common.count_tags(transitions, "transition_params", transitions)
    paths = crf_padding.without_padded_labels(crf_common.as_paths(tag_indices), sequence_lengths)
    mask = _mask(sequence_lengths, paths)
    paths = check_paths(paths, mask, tags)
    return _binary(checks.widen(transitions), paths, mask)


@accepts_keras_tensors
def crf_filtered_inputs(inputs: TensorLike, tag_bitmap: TensorLike) -> tf.Tensor:
    """Gives the tags that are not allowed a score of minus infinity.

    Args:
        inputs: `[batch, steps, tags]` floats.
        tag_bitmap: Booleans of the same shape, or of one that broadcasts to it.

    Returns:
        A tensor with the shape and dtype of `inputs`.
    """
    return only_allowed(checks.as_float_tensor(inputs, "inputs"), tag_bitmap)


def only_allowed(scores: tf.Tensor, tag_bitmap: TensorLike) -> tf.Tensor:
    """`crf_filtered_inputs` for converted scores."""
    allowed = checks.as_tensor(tag_bitmap, "tag_bitmap", tf.bool)
    if None not in (allowed.shape.rank, scores.shape.rank):
        sizes = zip(allowed.shape[::-1], scores.shape[::-1], strict=False)
        fits = all(given in (1, None, size) or size is None for given, size in sizes)
        if not fits or allowed.shape.rank > scores.shape.rank:
            raise ValueError(f"`tag_bitmap` must have shape {scores.shape}, got {allowed.shape}.")
    filtered = tf.where(allowed, scores, tf.constant(-math.inf, scores.dtype))
    return tf.ensure_shape(filtered, scores.shape)


def check_paths(paths: tf.Tensor, mask: tf.Tensor, tags: checks.Size) -> tf.Tensor:
    """Returns paths that are safe to look up."""
    tensors.require_shape(paths, "tag_indices", dims(mask))
    paths = tf.where(mask, paths, 0)
    valid = tensors.in_range(paths, "tag_indices", tags - 1)
    return tf.where(valid, paths, 0)


def path_score(
    scores: tf.Tensor, transitions: tf.Tensor, paths: tf.Tensor, mask: tf.Tensor
) -> tf.Tensor:
    """The score of each path, all of whose tags are valid."""
    return _unary(scores, paths, mask) + _binary(transitions, paths, mask)


def _mask(sequence_lengths: TensorLike, sequences: tf.Tensor) -> tf.Tensor:
    lengths = crf_common.as_lengths(sequence_lengths, "sequence_lengths", sequences)
    return crf_common.step_mask(lengths, "sequence_lengths", sequences)


# These select, since multiplying by a mask would turn an infinite score into NaN.
def _unary(scores: tf.Tensor, paths: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
    tags = tf.cast(tf.range(dims(scores)[2]), paths.dtype)  # ONNX has no boolean `one_hot`.
    taken = tf.equal(tf.expand_dims(tf.where(mask, paths, -1), 2), tags)
    return tf.reduce_sum(tf.where(taken, scores, 0), axis=[1, 2])


def _binary(transitions: tf.Tensor, paths: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
    taken = tf.gather_nd(transitions, tf.stack([paths[:, :-1], paths[:, 1:]], axis=-1))
    return tf.reduce_sum(tf.where(mask[:, 1:], taken, 0), axis=1)
