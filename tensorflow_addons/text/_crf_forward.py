"""Sums over all paths, by the forward algorithm."""

import math
from collections.abc import Callable
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime import checks, gradients
from tensorflow_addons._runtime.dispatch import Op
from tensorflow_addons._runtime.keras_compat import KERAS_3, keras
from tensorflow_addons._runtime.layer_compat import dims
from tensorflow_addons._runtime.symbolic import accepts_keras_tensors
from tensorflow_addons.text import _arguments, _crf_common, _crf_scores
from tensorflow_addons.utils.types import TensorLike

_VARIABLES = (tf.Variable, keras.Variable) if KERAS_3 else (tf.Variable,)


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
        A `[batch]` tensor with the dtype of `inputs`. It is 0 for an empty sequence, and minus
        infinity if every path is forbidden.
    """
    inputs = _crf_common.as_float_scores(inputs)
    lengths = _arguments.as_int64(sequence_lengths, "sequence_lengths", 1)
    return _LOG_NORM(inputs, lengths, _crf_common.as_transitions(transition_params, inputs))


@accepts_keras_tensors
def crf_log_likelihood(
    inputs: TensorLike,
    tag_indices: TensorLike,
    sequence_lengths: TensorLike,
    transition_params: TensorLike | None = None,
) -> tuple[tf.Tensor, Any]:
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
        The `[batch]` log-likelihoods, with the dtype of `inputs`, and the transitions. A variable
        is returned as it is.
    """
    inputs = _crf_common.as_float_scores(inputs)
    paths = _arguments.as_int64(tag_indices, "tag_indices", 2)
    lengths = _arguments.as_int64(sequence_lengths, "sequence_lengths", 1)
    if transition_params is None:
        transition_params = _new_transitions(inputs)
    transitions = _crf_common.as_transitions(transition_params, inputs)
    log_likelihood = _LOG_LIKELIHOOD(inputs, lengths, transitions, paths)
    if isinstance(transition_params, _VARIABLES):
        return log_likelihood, transition_params
    return log_likelihood, tf.cast(transitions, inputs.dtype)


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
        tag_bitmap: Booleans of the same shape, true where a tag is allowed.
        sequence_lengths: `[batch]` lengths.
        transition_params: `[tags, tags]` scores.

    Returns:
        A `[batch]` tensor with the dtype of `inputs`.
    """
    filtered = _crf_scores.only_allowed(_crf_common.as_float_scores(inputs), tag_bitmap)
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
        The `[batch, tags]` state at each sequence's last step, with the dtype of `inputs`.
    """
    inputs = _crf_common.as_float_scores(inputs)
    state = _crf_common.as_operand(state, "state", inputs)
    transitions = _crf_common.as_transitions(transition_params, inputs)
    tags = _crf_common.count_tags(inputs, "inputs", transitions)
    _arguments.require_shape(state, "state", [dims(inputs)[0], tags])
    scores = tf.concat([state[:, None], checks.widen(inputs)], axis=1)
    lengths = _arguments.as_int64(sequence_lengths, "sequence_lengths", 1)
    mask = _crf_common.step_mask(lengths, "sequence_lengths", scores)
    alphas, offsets = _forward(scores, mask, transitions)
    return tf.cast(
        tf.where(lengths[:, None] > 1, tf.transpose(alphas + offsets), state), inputs.dtype
    )


def _new_transitions(inputs: tf.Tensor) -> tf.Variable:
    tags = inputs.shape[2]
    if not tags:
        raise ValueError(
            "Without `transition_params`, `inputs` must have a known, positive number of tags; "
            f"got shape {inputs.shape}."
        )
    dtype = tf.float64 if inputs.dtype == tf.float64 else tf.float32
    initializer = keras.initializers.GlorotUniform()
    return tf.Variable(lambda: initializer((tags, tags), dtype.name), name="transitions")


def _log_sum_exp(values: tf.Tensor) -> tf.Tensor:
    """Over the first axis. Where all are minus infinity the gradient is zero, not NaN."""
    largest = tf.reduce_max(tf.stop_gradient(values), axis=0)
    total = tf.reduce_sum(tf.exp(values - tf.maximum(largest, values.dtype.min)), axis=0)
    # The total is at least 1, unless it is 0.
    return tf.math.log(tf.maximum(total, 0.5)) + largest


def _forward(scores: tf.Tensor, mask: tf.Tensor, transitions: tf.Tensor) -> tuple[Any, Any]:
    """The last state, split into `[tags, batch]` and `[batch]` so that the first stays small."""
    steps, active = _crf_common.steps_first(scores, mask)
    transitions = transitions[:, :, None]

    def step(state: tuple, scores: tf.Tensor, active: tf.Tensor) -> tuple[Any, None]:
        alphas, offsets = state
        peak = _crf_common.peak(alphas)
        alphas -= peak
        following = _log_sum_exp(tf.expand_dims(alphas, 1) + transitions) + scores
        return (tf.where(active, following, alphas), offsets + peak), None

    start = _crf_common.first_step(steps)
    offsets = tf.zeros(dims(start)[1:], start.dtype)
    return _crf_common.scan(step, (start, offsets), [steps[1:], active[1:]])[0]


def _log_norm(scores: tf.Tensor, mask: tf.Tensor, transitions: tf.Tensor) -> tf.Tensor:
    alphas, offsets = _forward(scores, mask, transitions)
    return tf.where(tf.reduce_any(mask, axis=1), _log_sum_exp(alphas) + offsets, 0)


def _crf_log_norm_py(inputs: tf.Tensor, lengths: tf.Tensor, transitions: tf.Tensor) -> tf.Tensor:
    _crf_common.count_tags(inputs, "inputs", transitions)
    mask = _crf_common.step_mask(lengths, "sequence_lengths", inputs)
    return tf.cast(_log_norm(checks.widen(inputs), mask, transitions), inputs.dtype)


def _crf_log_likelihood_py(
    inputs: tf.Tensor, lengths: tf.Tensor, transitions: tf.Tensor, paths: tf.Tensor
) -> tf.Tensor:
    tags = _crf_common.count_tags(inputs, "inputs", transitions)
    mask = _crf_common.step_mask(lengths, "sequence_lengths", inputs)
    paths, flaw = _crf_scores.check_paths(paths, mask, tags)
    # Shifting a step's scores changes no probability, and keeps the difference below accurate.
    scores = checks.widen(inputs)
    scores -= _crf_common.peak(scores, axis=2)[:, :, None]
    norm = _log_norm(scores, mask, transitions)
    score = _crf_scores.path_score(scores, transitions, paths, mask) + tf.cast(flaw, scores.dtype)
    return tf.cast(
        score - tf.where(tf.equal(norm, -math.inf), tf.zeros_like(norm), norm), inputs.dtype
    )


def _define(name: str, op_type: str, python: Callable[..., tf.Tensor], arguments: int) -> Op:
    """Declares an op of scores, lengths, transitions and perhaps paths, with its derivatives."""

    def custom_op(inputs: tf.Tensor, *rest: tf.Tensor) -> tf.Tensor:
        kernel = getattr(_crf_common.LIBRARY.ops, f"addons_{name}")
        return tf.cast(kernel(checks.widen(inputs), *rest), inputs.dtype)

    @tf.RegisterGradient(op_type)
    def gradient(op: tf.Operation, upstream: tf.Tensor) -> list[Any]:
        kernel = getattr(_crf_common.LIBRARY.ops, f"addons_{name}_grad")
        d_inputs, d_transitions = kernel(*op.inputs, upstream)
        return [d_inputs, None, d_transitions, None][:arguments]

    def gradient_in_python(op: tf.Operation, *inputs: tf.Tensor) -> list[tf.Tensor]:
        found = gradients.pull_back(python, inputs[:-1], inputs[-1:])
        return [found[0], found[2]]

    gradients.differentiate_as(f"{op_type}Grad", gradient_in_python)
    return Op(
        name=f"text.{name}",
        op_type=op_type,
        library=_crf_common.LIBRARY,
        native=custom_op,
        python=python,
        dtypes=checks.FLOATS,
        example=lambda: _crf_common.example()[:arguments],
    )


_LOG_NORM = _define("crf_log_norm", "Addons>CrfLogNorm", _crf_log_norm_py, 3)
_LOG_LIKELIHOOD = _define(
    "crf_log_likelihood", "Addons>CrfLogLikelihood", _crf_log_likelihood_py, 4
)
