"""A loop over the steps of sequences that XLA and TFLite take."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import tensorflow as tf

from tensorflow_addons._runtime.checks import dims

_State = TypeVar("_State")


def scan(
    step: Callable[..., tuple[_State, list[tf.Tensor]]],
    state: _State,
    sequences: Sequence[tf.Tensor],
    outputs_like: Sequence[tf.Tensor] = (),
    reverse: bool = False,
) -> tuple[_State, list[tf.Tensor]]:
    """Runs `state, outputs = step(state, *slices)` along the first axis of `sequences`.

    Unlike `tf.scan` it takes no steps at all, and stacks only the outputs, whose shapes and dtypes
    are those of `outputs_like`. Returns the last state and those outputs.
    """
    count = dims(sequences[0])[0]
    # XLA cannot compile the body for empty sequences, nor can an empty list be stacked.
    spare = int(not (isinstance(count, int) and count > 0))

    def as_list(x: tf.Tensor) -> tf.TensorArray:
        return tf.TensorArray(x.dtype, count + spare, element_shape=x.shape[1:]).unstack(x)

    def padded(x: tf.Tensor) -> tf.Tensor:
        return tf.concat([x, tf.zeros([1, *dims(x)[1:]], x.dtype)], 0) if spare else x

    def body(
        index: tf.Tensor, state: _State, arrays: list[tf.TensorArray]
    ) -> tuple[tf.Tensor, _State, list[tf.TensorArray]]:
        at = count - 1 - index if reverse else index
        new_state, outputs = step(state, *[source.read(at) for source in sources])
        new_state = tf.nest.map_structure(
            lambda a, b: tf.ensure_shape(a, b.shape), new_state, state
        )
        return index + 1, new_state, [a.write(at, y) for a, y in zip(arrays, outputs, strict=True)]

    def blank_list(x: tf.Tensor) -> tf.TensorArray:
        # TFLite cannot make an empty list for a batch of unknown size, but it can start from zeros.
        if tf.compat.v1.control_flow_v2_enabled() or tf.inside_function():
            return as_list(tf.zeros([count + spare, *dims(x)], x.dtype))
        # TensorFlow 1's lists take one write at each index.
        blank = tf.TensorArray(x.dtype, count + spare, element_shape=x.shape)
        return blank.write(count, tf.zeros_like(x)) if spare else blank

    sources, arrays = [as_list(padded(x)) for x in sequences], list(map(blank_list, outputs_like))
    _, state, arrays = tf.while_loop(
        lambda index, *_: index < count,
        body,
        (tf.constant(0), state, arrays),
        maximum_iterations=count + spare,
        # Steps that ran ahead would each hold their own pairs of tags.
        parallel_iterations=1,
    )
    return state, [
        tf.ensure_shape(array.stack()[:count], sequences[0].shape[:1].concatenate(like.shape))
        for array, like in zip(arrays, outputs_like, strict=True)
    ]
