"""The decoding loop."""

from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.annotations import Nest, Training
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons._runtime.ops import tf_private
from tensorflow_addons.seq2seq import _arguments, _recording, _states
from tensorflow_addons.seq2seq._decoder_protocol import AnyDecoder
from tensorflow_addons.utils.types import TensorLike


def dynamic_decode(
    decoder: AnyDecoder,
    output_time_major: bool = False,
    impute_finished: bool = False,
    maximum_iterations: TensorLike | None = None,
    parallel_iterations: int = 32,
    swap_memory: bool = False,
    training: Training = None,
    scope: str | None = None,
    enable_tflite_convertible: bool = False,
    **kwargs: object,
) -> tuple[Any, Any, tf.Tensor]:
    """Calls `decoder.initialize` once, then `decoder.step` until every sequence has finished.

    Args:
        decoder: A `Decoder` or a `BaseDecoder`.
        output_time_major: Whether the outputs are `[time, batch, ...]` or `[batch, time, ...]`.
        impute_finished: Whether a finished sequence outputs zeros and keeps its last state.
        maximum_iterations: A positive limit on the number of steps. Under XLA the outputs have
            exactly that many, with zeros after the last step; only a decoder that reads its
            inputs with a `TrainingSampler` can do without it there.
        parallel_iterations: Passed to `tf.while_loop`.
        swap_memory: Passed to `tf.while_loop`.
        training: Passed to `step`.
        scope: A name scope for the ops.
        enable_tflite_convertible: Whether to fix the number of steps as under XLA, so that TFLite
            can convert the loop. Outputs of one number a step then end in an axis of size 1.
        **kwargs: For a `BaseDecoder`, the arguments of `initialize`: the first as
            `decoder_init_input`, and a dict of the others as `decoder_init_kwargs`.

    Returns:
        The outputs, the final state, and how many steps each sequence ran for.
    """
    if not all(hasattr(decoder, name) for name in ("initialize", "step", "tracks_own_finished")):
        raise TypeError(f"`decoder` must be a Decoder or a BaseDecoder, got {decoder!r:.200}.")
    with tf.name_scope(scope or "decoder"):
        is_fixed = enable_tflite_convertible or tf_private.in_xla()
        start, limit, passed = _start(decoder, maximum_iterations, is_fixed, kwargs)
        capacity = limit if is_fixed else None
        loop = _Loop(decoder, capacity, impute_finished, training)
        outputs, state, lengths = loop.run(
            *start,
            maximum_iterations=limit,
            parallel_iterations=parallel_iterations,
            swap_memory=swap_memory,
        )
        if enable_tflite_convertible:
            outputs = tf.nest.map_structure(_at_least_rank_3, outputs)
        try:  # noqa: SIM105 (AutoGraph cannot follow an assignment that `suppress` may skip)
            outputs, state = decoder.finalize(outputs, state, lengths)
        except NotImplementedError:
            pass
        if not output_time_major:
            outputs = tf.nest.map_structure(swap_time_and_batch, outputs)
        results = outputs, state, lengths
        return results if tf.get_static_value(passed) else checks.spoilt_unless(passed, results)


def _start(
    decoder: AnyDecoder,
    maximum_iterations: TensorLike | None,
    is_fixed: bool,
    arguments: dict[str, Any],
) -> tuple[Nest, checks.Size | None, tf.Tensor]:
    """The first loop variables, the limit on the steps, and whether all checks passed.

    Only the verdict is spoilt, since XLA must still know the limit when it compiles.
    """
    starts: list[Nest] = []
    limits: list[checks.Size | None] = []

    @checks.guarded
    def verdict() -> tf.Tensor:
        limit = _checked_limit(maximum_iterations)
        starts.append(_initialize(decoder, arguments))
        limits.append(_fixed_capacity(decoder, limit) if is_fixed else limit)
        return tf.constant(True)

    passed = verdict()
    return starts[0], limits[0], passed


def swap_time_and_batch(tensor: tf.Tensor) -> tf.Tensor:
    """Exchanges the first two axes, if there are two."""
    rank = tensor.shape.rank
    if rank is None:
        return tf.transpose(tensor, tf.concat([[1, 0], tf.range(2, tf.rank(tensor))], 0))
    return tensor if rank < 2 else tf.transpose(tensor, [1, 0, *range(2, rank)])


def _at_least_rank_3(tensor: tf.Tensor) -> tf.Tensor:
    return tensor[..., None] if tensor.shape.rank == 2 else tensor


def _checked_limit(value: object) -> tf.Tensor | None:
    if value is None:
        return None
    limit = _arguments.integers(value, "maximum_iterations", 0)
    checks.require(limit > 0, "`maximum_iterations` must be positive, got", limit)
    return limit


def _fixed_capacity(decoder: AnyDecoder, limit: tf.Tensor | None) -> checks.Size:
    if limit is not None:
        return limit
    sampler = getattr(decoder, "sampler", None)
    steps = getattr(sampler, "_steps", None)
    if sampler is None or steps is None:
        raise ValueError("`maximum_iterations` must be given under XLA and for TFLite.")
    lengths = sampler.sequence_length
    message = "`sequence_length` must be at most the number of steps in `inputs`; got"
    checks.require(lengths <= steps, message, lengths, "and", steps)
    return steps


def _initialize(decoder: AnyDecoder, arguments: dict[str, Any]) -> tuple[tf.Tensor, Nest, Nest]:
    first, others = (
        arguments.pop("decoder_init_input", None),
        arguments.pop("decoder_init_kwargs", {}),
    )
    if arguments:
        raise TypeError(f"`dynamic_decode` has no argument `{next(iter(arguments))}`.")
    initialize = tf_private.with_autograph(decoder.initialize)
    return initialize(first, **others) if isinstance(decoder, keras.layers.Layer) else initialize()


class _Loop:
    """One run of a decoder."""

    def __init__(
        self,
        decoder: AnyDecoder,
        capacity: checks.Size | None,
        impute_finished: bool,
        training: Training,
    ) -> None:
        self._decoder = decoder
        self._capacity = capacity
        self._impute_finished = impute_finished
        self._training = training
        self._recorder = _recording.OutputRecorder(decoder, capacity)

    def run(
        self, finished: tf.Tensor, inputs: Nest, state: Nest, **options: object
    ) -> tuple[Nest, Nest, tf.Tensor]:
        finished = checks.as_tensor(finished, "finished", tf.bool)
        inputs, state = tf.nest.map_structure(_as_loop_variable, _states.plain((inputs, state)))
        if self._capacity is not None:
            state = _recording.with_fixed_histories(state, self._capacity)
        has_batch = bool(finished.shape.rank)
        batch_size = checks.dims(finished)[0] if has_batch else self._decoder.batch_size
        lengths = tf.zeros_like(finished, tf.int32)
        steps, _, _, state, lengths, arrays = tf.while_loop(
            lambda time, finished, *_: ~tf.reduce_all(finished),
            self._advance,
            (tf.constant(0), finished, inputs, state, lengths, self._recorder.start(batch_size)),
            **options,
        )
        if self._decoder.tracks_own_finished and hasattr(state, "lengths"):
            # Such a decoder may move its sequences about, and only it can follow them.
            lengths = tf.cast(state.lengths, tf.int32)
        return self._recorder.stack(arrays, steps), state, lengths

    def _advance(
        self,
        time: tf.Tensor,
        finished: tf.Tensor,
        inputs: Nest,
        state: Nest,
        lengths: TensorLike,
        arrays: list[tf.TensorArray],
    ) -> tuple:
        outputs, next_state, next_inputs, ended = self._step(time, inputs, state)
        next_inputs = _states.carried(next_inputs, inputs, "inputs")
        next_state = _states.carried(next_state, state, "state")
        if not self._decoder.tracks_own_finished:
            ended = tf.logical_or(finished, ended)
        if self._impute_finished:
            outputs = tf.nest.map_structure(
                lambda new: _unless(finished, new, tf.zeros_like(new)), outputs
            )
            next_state = tf.nest.map_structure(
                lambda new, old: _unless(finished, new, old), next_state, state
            )
        return (
            time + 1,
            _states.carried(ended, finished, "finished"),
            next_inputs,
            next_state,
            _states.carried(tf.where(finished, lengths, time + 1), lengths, "lengths"),
            self._recorder.write(arrays, time, outputs),
        )

    @checks.guarded
    def _step(
        self, time: tf.Tensor, inputs: Nest, state: Nest
    ) -> tuple[Nest, Nest, Nest, tf.Tensor]:
        step = tf_private.with_autograph(self._decoder.step)
        if self._capacity is None:
            return step(time, inputs, state, self._training)
        state = _states.map_histories(lambda array: _recording.FixedHistory(array, time), state)
        outputs, state, inputs, ended = step(time, inputs, state, self._training)
        return outputs, _states.map_histories(lambda history: history.array, state), inputs, ended


def _as_loop_variable(leaf: object) -> object:
    if leaf is None:
        raise ValueError("The first inputs and the `initial_state` of a decoder must not be None.")
    is_composite = isinstance(leaf, (tf.TensorArray, tf.RaggedTensor, tf.SparseTensor))
    return leaf if is_composite else tf.convert_to_tensor(leaf)


def _unless(finished: tf.Tensor, new: tf.Tensor, old: tf.Tensor) -> tf.Tensor:
    """`old` for finished sequences and `new` for others. What has no batch axis is `new`."""
    if not isinstance(new, tf.Tensor) or (new.shape.rank or 0) < max(finished.shape.rank, 1):
        return new
    return _arguments.rows_where(~finished, new, old)
