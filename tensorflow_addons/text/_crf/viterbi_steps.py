"""The pieces of Viterbi decoding, with explicit backpointers. `crf_decode` does not use them."""

import functools
import math

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import dims, tensors
from tensorflow_addons._runtime.keras.annotations import Nest, Shapes
from tensorflow_addons._runtime.keras.compat import BaseCell, register_cell
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons._runtime.ops import loops
from tensorflow_addons.text._crf import crf_common
from tensorflow_addons.utils.types import TensorLike


def _advance(
    state: tf.Tensor, scores: tf.Tensor, transitions: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    """The best predecessor of each tag, and the score of the path through it."""
    reaching = tf.transpose(transitions)
    candidates = tf.stop_gradient(state)[:, None, :] + tf.stop_gradient(reaching)
    if candidates.dtype.is_floating:  # NaN must win, or it would vanish.
        infinity = tf.constant(math.inf, candidates.dtype)
        candidates = tf.where(tf.math.is_nan(candidates), infinity, candidates)
    backpointers = tf.argmax(candidates, axis=2, output_type=tf.int32)
    # The gradient of these look-ups, unlike that of a maximum, need not keep the candidates.
    taken = tf.transpose(tf.gather(reaching, tf.transpose(backpointers), batch_dims=1))
    return backpointers, tf.gather(state, backpointers, batch_dims=1) + taken + scores


@register_cell
class CrfDecodeForwardRnnCell(BaseCell):
    """One forward step of Viterbi decoding, as a recurrent cell.

    Its input and its state are `[batch, tags]` scores, and its output is each tag's best
    predecessor, as int32.

    Args:
        transition_params: `[tags, tags]` scores. A variable is read at each call, but does not
            become a weight of the cell.
        **kwargs: Arguments of a Keras layer.
    """

    def __init__(self, transition_params: TensorLike, **kwargs: object) -> None:
        super().__init__(**kwargs)
        name = "transition_params"
        hint = tf.float64 if self.dtype == "float64" else None
        # Behind a partial, so that Keras does not adopt a variable.
        self._transitions = functools.partial(tensors.as_real, transition_params, name, 2, hint)
        transitions = self._transitions()
        self._tags = crf_common.count_tags(transitions, name, transitions)

    @property
    def state_size(self) -> checks.Size:
        """The number of tags."""
        return self._tags

    @property
    def output_size(self) -> checks.Size:
        """The number of tags."""
        return self._tags

    def build(self, input_shape: Shapes) -> None:
        self.built = True

    @checks.guarded
    def call(self, inputs: tf.Tensor, state: Nest) -> tuple[tf.Tensor, tf.Tensor]:
        inputs = tensors.as_real(inputs, "inputs", 2)
        transitions = crf_common.as_transitions(self._transitions(), inputs)
        crf_common.count_tags(inputs, "inputs", transitions)
        state = crf_common.as_operand(tf.nest.flatten(state)[0], "state", inputs)
        tensors.require_shape(state, "state", dims(inputs))
        backpointers, state = _advance(state, checks.widen(inputs), transitions)
        return backpointers, tf.cast(state, inputs.dtype)

    def get_config(self) -> dict[str, object]:
        return {**super().get_config(), "transition_params": self._transitions().numpy().tolist()}


@accepts_keras_tensors
def crf_decode_forward(
    inputs: TensorLike,
    state: TensorLike,
    transition_params: TensorLike,
    sequence_lengths: TensorLike,
) -> tuple[tf.Tensor, tf.Tensor]:
    """Runs the forward pass of Viterbi decoding from a given state.

    Args:
        inputs: `[batch, steps, tags]` scores, for the steps after `state`.
        state: `[batch, tags]`, the score of the best path to each tag so far.
        transition_params: `[tags, tags]` scores.
        sequence_lengths: `[batch]`, how many steps of `inputs` to take. Here a negative number,
            which is an empty sequence's length less one, means none, and too high a one all.

    Returns:
        The `[batch, steps, tags]` int32 backpointers, with 0 for padding, and the `[batch, tags]`
        state at each sequence's last step, which is float32 for half precision.
    """
    inputs = tensors.as_real(inputs, "inputs", 3)
    state = crf_common.as_operand(state, "state", inputs)
    transitions = crf_common.as_transitions(transition_params, inputs)
    lengths = tensors.as_int64(sequence_lengths, "sequence_lengths", 1)
    batch, steps, _ = dims(inputs)
    tags = crf_common.count_tags(inputs, "inputs", transitions)
    tensors.require_shape(state, "state", [batch, tags])
    tensors.require_shape(lengths, "sequence_lengths", [batch])

    def step(
        state: tf.Tensor, scores: tf.Tensor, active: tf.Tensor
    ) -> tuple[tf.Tensor, list[tf.Tensor]]:
        backpointers, following = _advance(state, scores, transitions)
        return tf.where(active, following, state), [tf.where(active, backpointers, 0)]

    active = tf.transpose(tf.sequence_mask(lengths, steps))[:, :, None]
    sequences = [tf.transpose(checks.widen(inputs), [1, 0, 2]), active]
    like = [tf.zeros_like(state, tf.int32)]
    state, (backpointers,) = loops.scan(step, state, sequences, like)
    return tf.transpose(backpointers, [1, 0, 2]), state


@accepts_keras_tensors
def crf_decode_backward(inputs: TensorLike, state: TensorLike) -> tf.Tensor:
    """Follows backpointers.

    Args:
        inputs: `[batch, steps, tags]` backpointers, the latest step first.
        state: `[batch, 1]`, the tag to start from.

    Returns:
        The `[batch, steps, 1]` int32 tags that are visited after `state`.
    """
    backpointers = tensors.as_int64(inputs, "inputs", 3)
    start = tensors.as_int64(state, "state", 2)
    highest = crf_common.count_tags(backpointers, "inputs") - 1
    tensors.require_shape(start, "state", [dims(backpointers)[0], 1])
    tensors.in_range(backpointers, "inputs", highest)
    tensors.in_range(start, "state", highest)

    def step(tags: tf.Tensor, pointers: tf.Tensor) -> tuple[tf.Tensor, list[tf.Tensor]]:
        tags = tf.gather(pointers, tags, batch_dims=1)
        return tags, [tags]

    _, (visited,) = loops.scan(step, start, [tf.transpose(backpointers, [1, 0, 2])], [start])
    return tf.cast(tf.transpose(visited, [1, 0, 2]), tf.int32)


def viterbi_decode(
    score: TensorLike, transition_params: TensorLike
) -> tuple[list[int], np.floating]:
    """Finds the best path of one sequence, in NumPy.

    >>> path, score = tfa.text.viterbi_decode([[1.0, 2.0], [3.0, 4.0]], [[0, 10], [20, 0]])
    >>> path, float(score)
    ([1, 0], 25.0)

    Args:
        score: `[steps, tags]` scores.
        transition_params: `[tags, tags]` scores.

    Returns:
        The list of tags, and its score as a NumPy scalar, with the dtype of `score` if that is a
        float.
    """
    given = _as_matrix(score, "score")
    scores = given.astype(np.float64)
    transitions = _as_matrix(transition_params, "transition_params").astype(np.float64)
    steps, tags = scores.shape
    if tags == 0 or transitions.shape != (tags, tags):
        raise ValueError(
            "`score` must have at least one tag, and `transition_params` a row and a column for "
            f"each; got shapes {scores.shape} and {transitions.shape}."
        )
    best = scores[0] if steps else np.zeros(1)
    backpointers = []
    for row in scores[1:]:
        candidates = best[:, None] + transitions
        backpointers.append(candidates.argmax(axis=0))
        best = candidates.max(axis=0) + row
    path = [int(best.argmax())] if steps else []
    for pointers in reversed(backpointers):
        path.append(int(pointers[path[-1]]))
    return path[::-1], best.max().astype(given.dtype if given.dtype.kind == "f" else np.float64)


def _as_matrix(value: object, name: str) -> np.ndarray:
    array = np.asarray(value)
    if array.ndim != 2 or not np.can_cast(array.dtype, np.float64, "same_kind"):
        raise ValueError(f"`{name}` must be a matrix of real numbers, got {value!r:.200}.")
    return array
