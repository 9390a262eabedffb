"""Lists, and a loop over the steps of sequences, that XLA, TFLite and ONNX take."""

import functools
from collections.abc import Callable, Sequence
from typing import ParamSpec, TypeVar

import tensorflow as tf

from tensorflow_addons._runtime import tf_v1
from tensorflow_addons._runtime.checks import Size, dims
from tensorflow_addons._runtime.ops import tf_private, tracing

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_State = TypeVar("_State")


def with_v2_control_flow(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """A tape cannot follow TensorFlow 1's loops, and their lists take one write at each index."""

    @functools.wraps(function)
    def call(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        if tf_v1.control_flow_v2_enabled() or tf.executing_eagerly():
            return function(*args, **kwargs)
        return tf.function(lambda: function(*args, **kwargs), autograph=False)()

    return call


def may_be_converted() -> bool:
    """Whether the lists of this trace must come from `portable_list`."""
    return tracing.is_for_export() and not tf_private.in_xla()


def portable_list(count: Size, sizes: Sequence[Size], dtype: tf.DType) -> tf.TensorArray:
    """An empty list for `count` tensors of these sizes, which must be written from first to last.

    ONNX takes only an empty list, and appends to it. TFLite must be told every size of its items.
    """
    shape = tf.convert_to_tensor(sizes, tf.int32)
    flow = tf.raw_ops.TensorListReserve(
        element_shape=shape, num_elements=count, element_dtype=dtype
    )
    return tf.TensorArray(dtype, flow=flow)


def new_records(count: Size, like: tf.Tensor) -> tf.TensorArray:
    """Room for `count` steps. A write to a list, unlike one to a tensor, copies no other step.

    If it `may_be_converted`, write at least one, and in order. ONNX stacks only those written.
    """
    if may_be_converted():
        return portable_list(count, dims(like), like.dtype)
    array = tf.TensorArray(like.dtype, count, element_shape=like.shape)
    return array.unstack(tf.zeros([count, *dims(like)], like.dtype))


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
        x = tf.concat([x, tf.zeros([1, *dims(x)[1:]], x.dtype)], 0) if spare else x
        return tf.TensorArray(x.dtype, count + spare, element_shape=x.shape[1:]).unstack(x)

    def body(
        index: tf.Tensor, state: _State, arrays: list[tf.TensorArray]
    ) -> tuple[tf.Tensor, _State, list[tf.TensorArray]]:
        at = count - 1 - index if reverse else index
        new_state, outputs = step(state, *[source.read(at) for source in sources])
        new_state = tf.nest.map_structure(
            lambda a, b: tf.ensure_shape(a, b.shape), new_state, state
        )
        at = index if is_portable else at
        return index + 1, new_state, [a.write(at, y) for a, y in zip(arrays, outputs, strict=True)]

    sources, is_portable = [as_list(x) for x in sequences], may_be_converted()
    arrays = [new_records(count + spare, x) for x in outputs_like]
    _, state, arrays = tf.while_loop(
        lambda index, *_: index < count,
        body,
        (tf.constant(0), state, arrays),
        maximum_iterations=count + spare,
        # Steps that ran ahead would each hold their own pairs of tags.
        parallel_iterations=1,
    )
    stacks = [array.stack()[:count] for array in arrays]
    stacks = [tf.reverse(x, [0]) for x in stacks] if reverse and is_portable else stacks
    return state, [
        tf.ensure_shape(stack, sequences[0].shape[:1].concatenate(like.shape))
        for stack, like in zip(stacks, outputs_like, strict=True)
    ]
