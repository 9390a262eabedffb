"""A loop over the steps of sequences that XLA and TFLite take."""

import functools
from collections.abc import Callable, Sequence
from typing import ParamSpec, TypeVar

import tensorflow as tf

from tensorflow_addons._runtime.checks import dims

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_State = TypeVar("_State")


def with_v2_control_flow(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """A tape cannot follow TensorFlow 1's loops, and their lists take one write at each index."""

    @functools.wraps(function)
    def call(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        if tf.compat.v1.control_flow_v2_enabled() or tf.executing_eagerly():
            return function(*args, **kwargs)
        return tf.function(lambda: function(*args, **kwargs), autograph=False)()

    return call


@with_v2_control_flow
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

    sources = [as_list(padded(x)) for x in sequences]
    # TFLite cannot make an empty list for a batch of unknown size, but it can start from zeros.
    arrays = [as_list(tf.zeros([count + spare, *dims(x)], x.dtype)) for x in outputs_like]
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
