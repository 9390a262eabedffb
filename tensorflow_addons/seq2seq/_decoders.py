"""The two interfaces that `dynamic_decode` drives."""

import abc
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras.annotations import DTypes, Nest, Shapes, Training
from tensorflow_addons._runtime.keras.masks import mask_of
from tensorflow_addons.seq2seq import _config, _memory, _states
from tensorflow_addons.seq2seq._dynamic_decode import dynamic_decode
from tensorflow_addons.utils.types import TensorLike

_LOOP_OPTIONS = (
    "output_time_major",
    "impute_finished",
    "maximum_iterations",
    "parallel_iterations",
    "swap_memory",
)


class _Decoding:
    """What both interfaces have."""

    @property
    def batch_size(self) -> int | tf.Tensor:
        """The number of sequences being decoded."""
        raise NotImplementedError(f"{type(self).__name__} must define `batch_size`.")

    @property
    def output_size(self) -> Shapes:
        """The shapes of a step's outputs without the batch axis, in their structure."""
        raise NotImplementedError(f"{type(self).__name__} must define `output_size`.")

    @property
    def output_dtype(self) -> DTypes:
        """The dtypes of a step's outputs, in their structure."""
        raise NotImplementedError(f"{type(self).__name__} must define `output_dtype`.")

    @property
    def tracks_own_finished(self) -> bool:
        """Whether `step` has the last word on `finished`. Otherwise, once set it stays set."""
        return False

    def finalize(
        self, outputs: Nest, final_state: Nest, sequence_lengths: tf.Tensor
    ) -> tuple[Nest, Nest]:
        """Returns the final outputs and state, given the time-major outputs of all steps."""
        return outputs, final_state


class Decoder(_Decoding, abc.ABC):
    """A decoder that is no Keras layer and holds its own inputs; run it with `dynamic_decode`.

    A subclass defines `initialize`, `step`, `batch_size`, `output_size` and `output_dtype`.
    """

    @abc.abstractmethod
    def initialize(self, name: str | None = None) -> tuple[tf.Tensor, Nest, Nest]:
        """Returns `(finished, first_inputs, initial_state)`."""

    @abc.abstractmethod
    def step(
        self,
        time: int | tf.Tensor,
        inputs: Nest,
        state: Nest,
        training: Training = None,
        name: str | None = None,
    ) -> tuple[Nest, Nest, Nest, tf.Tensor]:
        """Returns `(outputs, next_state, next_inputs, finished)` for the step numbered `time`."""


class BaseDecoder(_Decoding, _memory.MemoryReader):
    """A decoder that is a Keras layer: calling it runs `dynamic_decode`.

    A subclass defines `initialize`, `step`, `batch_size`, `output_size` and `output_dtype`.
    The arguments are those of `dynamic_decode`, and `kwargs` those of `keras.layers.Layer`.
    """

    def __init__(
        self,
        output_time_major: bool = False,
        impute_finished: bool = False,
        maximum_iterations: TensorLike | None = None,
        parallel_iterations: int = 32,
        swap_memory: bool = False,
        **kwargs: object,
    ) -> None:
        super().__init__(**kwargs)
        self.output_time_major = layer_checks.flag(output_time_major, "output_time_major")
        self.impute_finished = layer_checks.flag(impute_finished, "impute_finished")
        self.maximum_iterations = maximum_iterations
        self.parallel_iterations = layer_checks.integer(parallel_iterations, "parallel_iterations")
        self.swap_memory = layer_checks.flag(swap_memory, "swap_memory")

    def call(
        self,
        inputs: Nest,
        initial_state: Nest | None = None,
        training: Training = None,
        **kwargs: object,
    ) -> tuple[Nest, Nest, tf.Tensor]:
        """Decodes, and returns `(outputs, final_state, sequence_lengths)`.

        All arguments but `training` go to `initialize`. So does the Keras mask of `inputs`, as
        `mask`, unless there is a `sequence_length`.
        """
        attached = mask_of(tf.nest.flatten(inputs)[0])
        given = kwargs.pop("mask", None)
        mask = attached if given is None else tf.nest.flatten(given)[0]
        if isinstance(given, (list, tuple)) and not tf.nest.is_nested(inputs):
            mask = given
        has_lengths = kwargs.get("sequence_length") is not None
        if mask is not None and not (has_lengths and mask is attached):
            kwargs["mask"] = mask
        return self._decode(inputs, initial_state, training, kwargs)

    def _decode(
        self, inputs: object, initial_state: Nest | None, training: Training, kwargs: dict[str, Any]
    ) -> tuple[Nest, Nest, tf.Tensor]:
        with _memory.Rebound(self, kwargs.pop(_memory.ARGUMENT, None)) as is_functional:
            kwargs["initial_state"] = initial_state
            outputs, state, lengths = dynamic_decode(
                self,
                training=training,
                decoder_init_input=inputs,
                decoder_init_kwargs=kwargs,
                **{name: getattr(self, name) for name in _LOOP_OPTIONS},
            )
        if is_functional:  # Its graph carries nothing but tensors.
            state = _states.map_histories(_states.stack_history, state)
        return outputs, state, lengths

    def initialize(
        self, inputs: Nest, initial_state: Nest | None = None, **kwargs: object
    ) -> tuple[tf.Tensor, Nest, Nest]:
        """Takes the arguments of the call; returns `(finished, first_inputs, initial_state)`."""
        raise NotImplementedError(f"{type(self).__name__} must define `initialize`.")

    def step(
        self, time: int | tf.Tensor, inputs: Nest, state: Nest, training: Training
    ) -> tuple[Nest, Nest, Nest, tf.Tensor]:
        """Returns `(outputs, next_state, next_inputs, finished)` for the step numbered `time`."""
        raise NotImplementedError(f"{type(self).__name__} must define `step`.")

    def get_config(self) -> dict[str, object]:
        own = {name: _config.store_value(getattr(self, name)) for name in _LOOP_OPTIONS}
        return {**super().get_config(), **own}
