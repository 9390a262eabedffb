"""What the CRF functions share: their arguments and a loop over steps."""

from collections.abc import Callable, Sequence
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import dims
from tensorflow_addons._runtime.keras.annotations import Nest
from tensorflow_addons.text import _arguments


def as_float_scores(value: Any, name: str = "inputs") -> tf.Tensor:
    """Converts `[batch, steps, tags]` scores that must be floats."""
    return checks.with_rank(checks.as_float_tensor(value, name), 3, name)


def as_operand(value: Any, name: str, scores: tf.Tensor) -> tf.Tensor:
    """Converts a matrix to the dtype in which `scores` are computed."""
    dtype = tf.float32 if scores.dtype in checks.HALVES else scores.dtype
    matrix = _arguments.as_real(value, name, 2, hint=dtype)
    if matrix.dtype.is_floating and dtype.is_integer:
        raise TypeError(f"`{name}` must be integers if the scores are, got {matrix.dtype.name}.")
    return tf.cast(matrix, dtype)


def as_transitions(value: Any, scores: tf.Tensor) -> tf.Tensor:
    """Converts `transition_params` to the dtype in which `scores` are computed."""
    return as_operand(value, "transition_params", scores)


def count_tags(scores: tf.Tensor, name: str, transitions: tf.Tensor | None = None) -> Any:
    """The size of the last axis, which must be positive and suit the transitions."""
    tags = dims(scores)[-1]
    checks.require(tags > 0, f"`{name}` must have at least one tag, got", tags)
    if transitions is not None:
        _arguments.require_shape(transitions, "transition_params", [tags, tags])
    return tags


def step_mask(lengths: tf.Tensor, name: str, sequences: tf.Tensor) -> tf.Tensor:
    """Checks the lengths of `[batch, steps, ...]`, and returns which steps are not padding."""
    batch, steps = dims(sequences)[:2]
    _arguments.require_shape(lengths, name, [batch])
    _arguments.in_range(lengths, name, steps)
    return tf.sequence_mask(lengths, steps)


def steps_first(scores: tf.Tensor, mask: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Gives `[steps, tags, batch]` scores with zeros for padding, and a `[steps, batch]` mask.

    In this layout a step sums or maximises over its outermost axis, which is the fastest.
    """
    mask = tf.transpose(mask)
    return tf.where(mask[:, None], tf.transpose(scores, [1, 2, 0]), 0), mask


def first_step(steps: tf.Tensor) -> tf.Tensor:
    """`steps[0]`, or zeros if there are no steps."""
    return tf.reduce_sum(steps[:1], axis=0)


def peak(values: tf.Tensor, axis: int = 0) -> tf.Tensor:
    """The largest value, without a gradient. Subtracting it keeps minus infinity as it is."""
    return tf.maximum(tf.reduce_max(tf.stop_gradient(values), axis), values.dtype.min)


def scan(
    step: Callable[..., tuple[Any, Any]],
    state: Nest,
    sequences: Sequence[tf.Tensor],
    output_like: tf.Tensor | None = None,
    reverse: bool = False,
) -> tuple[Any, Any]:
    """Runs `state, output = step(state, *slices)` along the first axis of `sequences`.

    Unlike `tf.scan` it takes no steps at all, and stacks only the outputs, if `output_like` gives
    their shape and dtype. Returns the last state and those outputs.
    """
    count = dims(sequences[0])[0]
    # XLA cannot compile the body for empty sequences, nor can an empty list be stacked.
    spare = int(not (isinstance(count, int) and count > 0))

    def as_list(like: tf.Tensor, shape: tf.TensorShape) -> tf.TensorArray:
        return tf.TensorArray(like.dtype, count + spare, element_shape=shape)

    def padded(x: tf.Tensor) -> tf.Tensor:
        return tf.concat([x, tf.zeros([1, *dims(x)[1:]], x.dtype)], 0) if spare else x

    def body(index: tf.Tensor, state: Nest, outputs: list) -> tuple[Any, ...]:
        at = count - 1 - index if reverse else index
        new_state, output = step(state, *[source.read(at) for source in sources])
        new_state = tf.nest.map_structure(
            lambda a, b: tf.ensure_shape(a, b.shape), new_state, state
        )
        return index + 1, new_state, [array.write(at, output) for array in outputs]

    sources = [as_list(x, x.shape[1:]).unstack(padded(x)) for x in sequences]
    outputs = []
    if output_like is not None:
        outputs = [as_list(output_like, output_like.shape).write(count + spare - 1, output_like)]
    _, state, outputs = tf.while_loop(
        lambda index, *_: index < count,
        body,
        (tf.constant(0), state, outputs),
        maximum_iterations=count + spare,
    )
    if output_like is None:
        return state, None
    stacked = outputs[0].stack()[:count]
    return state, tf.ensure_shape(stacked, sequences[0].shape[:1].concatenate(output_like.shape))
