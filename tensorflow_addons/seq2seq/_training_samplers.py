"""Samplers that feed the decoder the true sequence, always or at times."""

from collections.abc import Callable

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import dims, layer_checks
from tensorflow_addons._runtime.keras.annotations import Nest
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons._runtime.ops import seeds
from tensorflow_addons.seq2seq import _arguments, _config, _sampler
from tensorflow_addons.seq2seq._dynamic_decode import swap_time_and_batch
from tensorflow_addons.utils.types import TensorLike


@register
class TrainingSampler(_sampler.StockSampler):
    """Feeds in the given inputs step by step (teacher forcing). It samples the largest output.

    Args:
        time_major: Whether inputs and masks are `[time, batch, ...]` or `[batch, time, ...]`.
    """

    def __init__(self, time_major: bool = False) -> None:
        self.time_major = layer_checks.flag(time_major, "time_major")

    @checks.guarded
    def initialize(  # type: ignore[override]
        self,
        inputs: Nest,
        sequence_length: TensorLike | None = None,
        mask: TensorLike | None = None,
    ) -> tuple[tf.Tensor, Nest]:
        """Starts on a batch, and returns `(finished, first_inputs)`.

        Args:
            inputs: A tensor of sequences, or a nest of them.
            sequence_length: The length of each sequence, `[batch]`. By default all are full.
            mask: Instead of lengths: False for padding, which must come last.
        """
        self.inputs = _arguments.tensors(inputs, "inputs")
        sequences = tf.nest.map_structure(self._time_first, self.inputs)
        first, *others = [dims(leaf)[:2] for leaf in tf.nest.flatten(sequences)]
        for sizes in others:
            message = "All of `inputs` must have the same time and batch sizes; got"
            _arguments.require_sizes(sizes, first, message)
        self._steps, batch_size = first
        self._batch_size = tf.convert_to_tensor(batch_size)
        self.sequence_length = self._lengths(sequence_length, mask, batch_size)
        self.zero_inputs = tf.nest.map_structure(
            lambda leaf: tf.zeros(dims(leaf)[1:], leaf.dtype), sequences
        )
        self.input_tas = tf.nest.map_structure(_unstack_with, sequences, self.zero_inputs)
        return self._read(0)

    def sample(self, time: int | tf.Tensor, outputs: Nest, state: Nest) -> tf.Tensor:
        """Returns the index of the largest output."""
        return _sampler.most_likely(outputs)

    def next_inputs(
        self, time: int | tf.Tensor, outputs: Nest, state: Nest, sample_ids: Nest
    ) -> tuple[tf.Tensor, Nest, Nest]:
        """Returns `(finished, next_inputs, state)`. The inputs are zeros once all have finished."""
        return *self._read(time + 1), state

    def get_config(self) -> dict[str, object]:
        """Returns the arguments of the constructor."""
        return {"time_major": self.time_major}

    def _time_first(self, tensor: tf.Tensor, name: str = "inputs") -> tf.Tensor:
        tensor = _arguments.with_min_rank(tensor, 2, name)
        return tensor if self.time_major else swap_time_and_batch(tensor)

    def _lengths(
        self, lengths: TensorLike | None, mask: TensorLike | None, batch_size: checks.Size
    ) -> tf.Tensor:
        if lengths is not None and mask is not None:
            raise ValueError("Give `sequence_length` or `mask`, not both.")
        if mask is not None:
            return self._lengths_of_mask(mask, batch_size)
        if lengths is None:
            return tf.fill([batch_size], self._steps)
        lengths = _arguments.integers(lengths, "sequence_length", 1)
        message = "`sequence_length` must match the batch of `inputs`; got sizes"
        checks.require(lengths >= 0, "`sequence_length` must not be negative, got", lengths)
        return _arguments.for_batch(lengths, batch_size, message)

    def _lengths_of_mask(self, mask: TensorLike, batch_size: checks.Size) -> tf.Tensor:
        mask = checks.with_rank(checks.as_tensor(mask, "mask"), 2, "mask")
        mask = tf.cast(self._time_first(mask), tf.bool)
        message = "`mask` must have the time and batch sizes of `inputs`; got"
        _arguments.require_sizes(dims(mask), [self._steps, batch_size], message)
        lengths = tf.reduce_sum(tf.cast(mask, tf.int32), 0)
        is_first = tf.range(self._steps)[:, None] < lengths
        checks.require(tf.equal(mask, is_first), "`mask` must have padding on the right only.")
        return lengths

    @checks.guarded
    def _read(self, time: int | tf.Tensor) -> tuple[tf.Tensor, Nest]:
        time = tf.cast(time, tf.int32)
        finished = time >= self.sequence_length
        # Too high a length is harmless if `maximum_iterations` ends the loop in time.
        message = "`sequence_length` must be at most the number of steps in `inputs`; got"
        all_finished = tf.reduce_all(finished)
        check = checks.require(
            (time <= self._steps) | (time > tf.reduce_max(self.sequence_length)),
            message,
            self.sequence_length,
            "and",
            self._steps,
        )
        index = checks.after(check, tf.where(all_finished, self._steps, time))
        return finished, tf.nest.map_structure(lambda array: array.read(index), self.input_tas)


def _unstack_with(sequence: tf.Tensor, last: tf.Tensor) -> tf.TensorArray:
    """The steps of a sequence and one more, so that reading past the end needs no branch."""
    steps = tf.concat([sequence, last[None]], 0)
    array = tf.TensorArray(
        steps.dtype, dims(steps)[0], clear_after_read=False, element_shape=steps.shape[1:]
    )
    return array.unstack(steps)


class _ScheduledSampler(TrainingSampler):
    def __init__(
        self, sampling_probability: TensorLike, time_major: bool, seed: seeds.Seed
    ) -> None:
        super().__init__(time_major)
        self.sampling_probability = sampling_probability
        seeds.check(seed)
        self.seed = seed
        self._checked_probability()

    def _checked_probability(self) -> tf.Tensor:
        """Reads the probability anew, since a schedule may keep it in a variable."""
        name = "sampling_probability"
        chance = checks.cast_like(self.sampling_probability, name, tf.constant(0.0))
        if chance.shape.rank not in (0, 1):
            raise ValueError(f"`{name}` must be a scalar or a vector, got shape {chance.shape}.")
        checks.require((chance >= 0) & (chance <= 1), f"`{name}` must be in [0, 1], got", chance)
        return chance

    def _draw_rows(self, seed: seeds.Seed, time: int | tf.Tensor) -> tf.Tensor:
        chance = self._checked_probability()
        if chance.shape.rank == 1 and checks.known_size(chance, 0) != 1:
            message = "`sampling_probability` must match the batch of `inputs`; got sizes"
            _arguments.require_sizes(dims(chance), dims(self.sequence_length), message)
        seed = seeds.fold(seed, 2 * time + 1)  # Apart from the tokens, even with their seed.
        return seeds.uniform(tf.shape(self.sequence_length), seed=seed) < chance

    @staticmethod
    def _mix(use_own: tf.Tensor, finished: tf.Tensor, own: Nest, true: Nest) -> Nest:
        use_own &= ~tf.reduce_all(finished)

        def choose(mine: tf.Tensor, given: tf.Tensor) -> tf.Tensor:
            if not mine.shape.is_compatible_with(given.shape):
                raise ValueError(
                    f"A sampled input must have the shape of a step of `inputs`, {given.shape}; "
                    f"got {mine.shape}."
                )
            return _arguments.rows_where(use_own, tf.cast(mine, given.dtype), given)

        return tf.nest.map_structure(choose, own, true)

    def get_config(self) -> dict[str, object]:
        """Returns the arguments of the constructor."""
        probability = _config.store_value(self.sampling_probability)
        return {
            **super().get_config(),
            "sampling_probability": probability,
            "seed": seeds.check(self.seed),
        }


@register
class ScheduledEmbeddingTrainingSampler(_ScheduledSampler):
    """Scheduled sampling (arXiv:1506.03099): at times feeds in a token drawn from the logits.

    `sample_ids` holds the drawn tokens, and -1 where the true input was used.

    Args:
        sampling_probability: How often to draw: a scalar or `[batch]`, or a variable of either.
        embedding_fn: Embeds a vector of ids. Without it, pass `embedding=matrix` to the decoder.
        time_major: As for `TrainingSampler`.
        seed: Seeds the draw of tokens: an integer, or a stateless pair.
        scheduling_seed: Seeds the choice between a drawn and a true input.
    """

    def __init__(
        self,
        sampling_probability: TensorLike,
        embedding_fn: Callable[..., Nest] | None = None,
        time_major: bool = False,
        seed: seeds.Seed = None,
        scheduling_seed: seeds.Seed = None,
    ) -> None:
        super().__init__(sampling_probability, time_major, seed)
        self.embedding_fn = _arguments.function(embedding_fn, "embedding_fn")
        seeds.check(scheduling_seed, "scheduling_seed")
        self.scheduling_seed = scheduling_seed

    @checks.guarded
    def initialize(  # type: ignore[override]
        self,
        inputs: Nest,
        sequence_length: TensorLike | None = None,
        mask: TensorLike | None = None,
        embedding: TensorLike | None = None,
    ) -> tuple[tf.Tensor, Nest]:
        """As for `TrainingSampler`. `embedding` is used if there is no `embedding_fn`."""
        self.embedding_fn = _sampler.choose_embedding(self.embedding_fn, embedding)
        return super().initialize(inputs, sequence_length, mask)

    @checks.guarded
    def sample(self, time: int | tf.Tensor, outputs: Nest, state: Nest) -> tf.Tensor:
        """Returns a drawn token or -1 for each sequence."""
        drawn = _sampler.categorical_sample(outputs, seed=seeds.fold(self.seed, 2 * time))
        return tf.where(self._draw_rows(self.scheduling_seed, time), drawn, -1)

    def next_inputs(
        self, time: int | tf.Tensor, outputs: Nest, state: Nest, sample_ids: Nest
    ) -> tuple[tf.Tensor, Nest, Nest]:
        """Returns `(finished, next_inputs, state)`."""
        finished, true, state = super().next_inputs(time, outputs, state, sample_ids)
        ids = tf.convert_to_tensor(sample_ids)
        own = self.embedding_fn(tf.maximum(ids, 0))
        return finished, self._mix(ids >= 0, finished, own, true), state

    def get_config(self) -> dict[str, object]:
        """Returns the arguments of the constructor."""
        return {
            **super().get_config(),
            "embedding_fn": _sampler.store_embedding_fn(self.embedding_fn),
            "scheduling_seed": seeds.check(self.scheduling_seed),
        }


@register
class ScheduledOutputTrainingSampler(_ScheduledSampler):
    """Scheduled sampling for real-valued sequences: at times feeds in the previous output.

    `sample_ids` is 1 where the output was used and 0 where the true input was.

    Args:
        sampling_probability: How often to use the output: a scalar or `[batch]`, or a variable.
        time_major: As for `TrainingSampler`.
        seed: Seeds the choice: an integer, or a stateless pair.
        next_inputs_fn: Turns a batch of outputs into inputs.
    """

    def __init__(
        self,
        sampling_probability: TensorLike,
        time_major: bool = False,
        seed: seeds.Seed = None,
        next_inputs_fn: Callable[..., Nest] | None = None,
    ) -> None:
        super().__init__(sampling_probability, time_major, seed)
        self.next_inputs_fn = _arguments.function(next_inputs_fn, "next_inputs_fn")

    @checks.guarded
    def initialize(  # type: ignore[override]
        self,
        inputs: Nest,
        sequence_length: TensorLike | None = None,
        mask: TensorLike | None = None,
        auxiliary_inputs: Nest | None = None,
    ) -> tuple[tf.Tensor, Nest]:
        """As for `TrainingSampler`. `auxiliary_inputs` are appended to every step's input."""
        self._input_depths = None
        if auxiliary_inputs is not None:
            inputs = _arguments.tensors(inputs, "inputs")
            extra = _arguments.tensors(auxiliary_inputs, "auxiliary_inputs")
            self._input_depths = tf.nest.map_structure(lambda leaf: dims(leaf)[-1], inputs)
            inputs = tf.nest.map_structure(_append, inputs, extra)
        return super().initialize(inputs, sequence_length, mask)

    @checks.guarded
    def sample(self, time: int | tf.Tensor, outputs: Nest, state: Nest) -> tf.Tensor:
        """Returns 1 for each sequence whose output is to be fed in, and otherwise 0."""
        return tf.cast(self._draw_rows(self.seed, time), tf.int32)

    def next_inputs(
        self, time: int | tf.Tensor, outputs: Nest, state: Nest, sample_ids: Nest
    ) -> tuple[tf.Tensor, Nest, Nest]:
        """Returns `(finished, next_inputs, state)`."""
        finished, true, state = super().next_inputs(time, outputs, state, sample_ids)
        own = outputs if self.next_inputs_fn is None else self.next_inputs_fn(outputs)
        if self._input_depths is not None:
            own = tf.nest.map_structure(
                lambda mine, given, depth: _append(mine, given[..., depth:]),
                own,
                true,
                self._input_depths,
            )
        return finished, self._mix(tf.cast(sample_ids, tf.bool), finished, own, true), state

    def get_config(self) -> dict[str, object]:
        """Returns the arguments of the constructor."""
        function = _config.store_function(self.next_inputs_fn, "next_inputs_fn")
        return {**super().get_config(), "next_inputs_fn": function}


def _append(values: tf.Tensor, extra: tf.Tensor) -> tf.Tensor:
    if not values.shape[:-1].is_compatible_with(extra.shape[:-1]):
        raise ValueError(
            "`auxiliary_inputs` must match `inputs` in all axes but the last; got shapes "
            f"{extra.shape} and {values.shape}."
        )
    return tf.concat([values, tf.cast(extra, values.dtype)], -1)
