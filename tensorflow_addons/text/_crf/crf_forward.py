"""Sums over all paths, by the forward algorithm."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import dims, tensors
from tensorflow_addons._runtime.keras.annotations import Variable
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons._runtime.keras.variables import is_variable
from tensorflow_addons.text._crf import crf_common, crf_op, crf_padding, crf_py, crf_scores
from tensorflow_addons.utils.types import TensorLike


@accepts_keras_tensors
def crf_log_norm(
    inputs: TensorLike, sequence_lengths: TensorLike, transition_params: TensorLike
) -> tf.Tensor:
    """Computes the log of the sum of `exp(score)` over all paths.

    Its gradient for `inputs` is the probability of each tag at each step.

    Args:
        inputs: `[batch, steps, tags]` floats.
        sequence_lengths: `[batch]` lengths.
        transition_params: `[tags, tags]` scores.

    Returns:
        A `[batch]` tensor like `inputs` in dtype, but at least float32. It is 0 for an empty
        sequence, and minus infinity if every path is forbidden.
    """
    inputs = crf_common.as_float_scores(inputs)
    lengths = crf_common.as_lengths(sequence_lengths, "sequence_lengths", inputs)
    return crf_op.LOG_NORM(inputs, lengths, crf_common.as_transitions(transition_params, inputs))


@accepts_keras_tensors
def crf_log_likelihood(
    inputs: TensorLike,
    tag_indices: TensorLike,
    sequence_lengths: TensorLike,
    transition_params: TensorLike | None = None,
) -> "tuple[tf.Tensor, tf.Tensor | Variable]":
    """Computes the log of the probability of one path for each sequence.

    >>> inputs, transitions = tf.zeros((1, 3, 2)), tf.zeros((2, 2))
    >>> log_likelihood, _ = tfa.text.crf_log_likelihood(inputs, [[0, 1, 1]], [3], transitions)
    >>> print(tf.exp(log_likelihood).numpy().round(4))
    [0.125]

    Args:
        inputs: `[batch, steps, tags]` floats.
        tag_indices: `[batch, steps]` tags.
        sequence_lengths: `[batch]` lengths.
        transition_params: `[tags, tags]` scores. If None, each call makes a new random variable,
            which the caller should keep and pass to later calls.

    Returns:
        The `[batch]` log-likelihoods, like `inputs` in dtype but at least float32, and the
        transitions. A variable is returned as it is.
    """
    inputs = crf_common.as_float_scores(inputs)
    paths = crf_common.as_paths(tag_indices)
    paths = crf_padding.without_padded_labels(paths, inputs, sequence_lengths)
    lengths = crf_common.as_lengths(sequence_lengths, "sequence_lengths", inputs)
    if transition_params is None:
        transition_params = _new_transitions(inputs)
    transitions = crf_common.as_transitions(transition_params, inputs)
    log_likelihood = crf_op.LOG_LIKELIHOOD(inputs, lengths, transitions, paths)
    if is_variable(transition_params):
        return log_likelihood, transition_params
    return log_likelihood, tf.cast(transitions, inputs.dtype)


@accepts_keras_tensors
def crf_marginals(
    potentials: TensorLike,
    transition_params: TensorLike,
    sequence_length: TensorLike,
    name: str | None = None,
) -> tf.Tensor:
    """Computes the probability of each tag at each step, over all paths.

    >>> print(tfa.text.crf_marginals(tf.zeros((1, 2, 2)), tf.zeros((2, 2)), [1]).numpy().tolist())
    [[[0.5, 0.5], [0.0, 0.0]]]

    Args:
        potentials: `[batch, steps, tags]` floats.
        transition_params: `[tags, tags]` scores.
        sequence_length: `[batch]` lengths.
        name: A name scope for the ops.

    Returns:
        A tensor like `potentials`. It is zero in the padding, and where every path is forbidden.
    """
    with tf.name_scope(name or "crf_marginals"):
        potentials = crf_common.as_float_scores(potentials, "potentials")
        lengths = crf_common.as_lengths(sequence_length, "sequence_length", potentials)
        transitions = crf_common.as_transitions(transition_params, potentials)
        return crf_op.MARGINALS(potentials, lengths, transitions)


@accepts_keras_tensors
def crf_multitag_sequence_score(
    inputs: TensorLike,
    tag_bitmap: TensorLike,
    sequence_lengths: TensorLike,
    transition_params: TensorLike,
) -> tf.Tensor:
    """Computes the log of the sum of `exp(score)` over the paths that use only allowed tags.

    Subtracting `crf_log_norm` gives the log-likelihood of partial or ambiguous labels.

    Args:
        inputs: `[batch, steps, tags]` floats.
        tag_bitmap: Booleans or numbers of the same shape, true or not zero where a tag is allowed.
        sequence_lengths: `[batch]` lengths.
        transition_params: `[tags, tags]` scores.

    Returns:
        A `[batch]` tensor like `inputs` in dtype, but at least float32.
    """
    allowed = tf.cast(checks.as_real_tensor(tag_bitmap, "tag_bitmap"), tf.bool)
    filtered = crf_scores.only_allowed(crf_common.as_float_scores(inputs), allowed)
    return crf_log_norm(filtered, sequence_lengths, transition_params)


@accepts_keras_tensors
def crf_forward(
    inputs: TensorLike,
    state: TensorLike,
    transition_params: TensorLike,
    sequence_lengths: TensorLike,
) -> tf.Tensor:
    """Runs the forward algorithm from a given state.

    Args:
        inputs: `[batch, steps, tags]` floats, for the steps after `state`.
        state: `[batch, tags]`, the log of the sum over the paths that have reached each tag.
        transition_params: `[tags, tags]` scores.
        sequence_lengths: `[batch]` lengths, which count the step that `state` stands for.

    Returns:
        The `[batch, tags]` state at each sequence's last step, at least float32.
    """
    inputs = crf_common.as_float_scores(inputs)
    state = crf_common.as_operand(state, "state", inputs)
    transitions = crf_common.as_transitions(transition_params, inputs)
    tags = crf_common.count_tags(inputs, "inputs", transitions)
    tensors.require_shape(state, "state", [dims(inputs)[0], tags])
    scores = tf.concat([state[:, None], checks.widen(inputs)], axis=1)
    lengths = crf_common.as_lengths(sequence_lengths, "sequence_lengths", inputs)
    mask = crf_common.step_mask(lengths, "sequence_lengths", scores)
    alphas, offsets = crf_py.forward(scores, mask, transitions)
    return tf.where(lengths[:, None] > 1, tf.transpose(alphas + offsets), state)


def _new_transitions(inputs: tf.Tensor) -> tf.Variable:
    tags = checks.known_size(inputs, 2)
    if not tags:
        raise ValueError(
            "Without `transition_params`, `inputs` must have a known, positive number of tags; "
            f"got shape {inputs.shape}."
        )
    dtype = tf.float64 if inputs.dtype == tf.float64 else tf.float32
    initializer = keras.initializers.GlorotUniform()
    return tf.Variable(lambda: initializer((tags, tags), dtype.name), name="transitions")
