"""Learning rates that rise and fall in triangles."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf
from typing_extensions import Self

from tensorflow_addons._runtime.checks import as_real_tensor, cast_like, layer_checks
from tensorflow_addons._runtime.keras.compat import keras, register
from tensorflow_addons._runtime.keras.optimizer.configs import serialized
from tensorflow_addons._runtime.keras.optimizer.mixins import as_float64
from tensorflow_addons._runtime.keras.variables import backing
from tensorflow_addons.optimizers import _arguments
from tensorflow_addons.utils.types import FloatTensorLike, TensorLike


@register
class CyclicalLearningRate(keras.optimizers.schedules.LearningRateSchedule):
    """Rises from the initial rate for `step_size` steps, falls back for as many, and repeats.

    See Smith, "Cyclical Learning Rates for Training Neural Networks".

    >>> schedule = tfa.optimizers.CyclicalLearningRate(1.0, 5.0, 2, lambda cycle: 1 / cycle)
    >>> [float(schedule(step)) for step in range(8)]
    [1.0, 3.0, 5.0, 3.0, 1.0, 2.0, 3.0, 2.0]

    Args:
        initial_learning_rate: The lowest rate.
        maximal_learning_rate: The peak, before `scale_fn` is applied.
        step_size: The number of steps in half a cycle.
        scale_fn: Returns the factor on the height above the initial rate. To load a saved model,
            register it with Keras or pass it in `custom_objects`.
        scale_mode: What `scale_fn` gets, as a float: "cycle", counted from 1, or "iterations".
        name: The name of the ops.
    """

    def __init__(
        self,
        initial_learning_rate: FloatTensorLike,
        maximal_learning_rate: FloatTensorLike,
        step_size: FloatTensorLike,
        scale_fn: Callable[[tf.Tensor], float | tf.Tensor],
        scale_mode: str = "cycle",
        name: str = "CyclicalLearningRate",
    ) -> None:
        super().__init__()
        if not callable(scale_fn):
            raise TypeError(f"`scale_fn` must be callable, got {scale_fn!r:.200}.")
        if not tf.is_tensor(_arguments.scalar(step_size, "step_size")) and step_size <= 0:
            raise ValueError(f"`step_size` must be positive, got {step_size}.")
        self.initial_learning_rate = _checked_rates(initial_learning_rate, "initial_learning_rate")
        self.maximal_learning_rate = _checked_rates(maximal_learning_rate, "maximal_learning_rate")
        self.step_size = step_size
        self.scale_fn = scale_fn
        self.scale_mode = _checked_mode(scale_mode)
        self.name = name

    def __call__(self, step: TensorLike) -> tf.Tensor:
        """The rate at each `step`, in float32 unless the initial rate is of another float type."""
        with tf.name_scope(self.name or "CyclicalLearningRate"):
            low = tf.convert_to_tensor(backing(self.initial_learning_rate), dtype_hint=tf.float32)
            low = low if low.dtype.is_floating else tf.cast(low, tf.float32)
            # float32 would lose the place in the cycle after some millions of steps.
            step = as_float64(as_real_tensor(backing(step), "step", tf.float64))
            halves = step / as_float64(self.step_size)
            height = tf.cast(1 - tf.abs(halves % 2 - 1), low.dtype)
            count = halves // 2 + 1 if self.scale_mode == "cycle" else step
            scale = cast_like(self.scale_fn(tf.cast(count, low.dtype)), "scale_fn", low)
            high = cast_like(backing(self.maximal_learning_rate), "maximal_learning_rate", low)
            return low + (high - low) * height * scale

    def _shared_config(self) -> dict[str, object]:
        names = [
            "initial_learning_rate",
            "maximal_learning_rate",
            "step_size",
            "scale_mode",
            "name",
        ]
        return {name: serialized(getattr(self, name)) for name in names}

    def get_config(self) -> dict[str, object]:
        return {**self._shared_config(), "scale_fn": self.scale_fn}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        if config.get("scale_mode", "cycle") != "cycle":
            # Before 1.1, any other word meant this.
            config = {**config, "scale_mode": "iterations"}
        if not callable(config.get("scale_fn", abs)):
            config = {
                **config,
                "scale_fn": keras.utils.deserialize_keras_object(config["scale_fn"]),
            }
        return cls(**config)


@register
class TriangularCyclicalLearningRate(CyclicalLearningRate):
    """A `CyclicalLearningRate` whose peaks are all the same."""

    def __init__(
        self,
        initial_learning_rate: FloatTensorLike,
        maximal_learning_rate: FloatTensorLike,
        step_size: FloatTensorLike,
        scale_mode: str = "cycle",
        name: str = "TriangularCyclicalLearningRate",
    ) -> None:
        super().__init__(
            initial_learning_rate, maximal_learning_rate, step_size, tf.ones_like, scale_mode, name
        )

    def get_config(self) -> dict[str, object]:
        return self._shared_config()


@register
class Triangular2CyclicalLearningRate(CyclicalLearningRate):
    """A `CyclicalLearningRate` whose height halves with each cycle."""

    def __init__(
        self,
        initial_learning_rate: FloatTensorLike,
        maximal_learning_rate: FloatTensorLike,
        step_size: FloatTensorLike,
        scale_mode: str = "cycle",
        name: str = "Triangular2CyclicalLearningRate",
    ) -> None:
        super().__init__(
            initial_learning_rate, maximal_learning_rate, step_size, _halving, scale_mode, name
        )

    def get_config(self) -> dict[str, object]:
        return self._shared_config()


@register
class ExponentialCyclicalLearningRate(CyclicalLearningRate):
    """A `CyclicalLearningRate` whose height shrinks by the factor `gamma` with each step."""

    def __init__(
        self,
        initial_learning_rate: FloatTensorLike,
        maximal_learning_rate: FloatTensorLike,
        step_size: FloatTensorLike,
        scale_mode: str = "iterations",
        gamma: FloatTensorLike = 1.0,
        name: str = "ExponentialCyclicalLearningRate",
    ) -> None:
        self.gamma = _arguments.scalar(gamma, "gamma", 0)
        super().__init__(
            initial_learning_rate, maximal_learning_rate, step_size, self._power, scale_mode, name
        )

    def _power(self, count: tf.Tensor) -> tf.Tensor:
        return as_float64(self.gamma) ** as_float64(count)

    def get_config(self) -> dict[str, object]:
        return {**self._shared_config(), "gamma": serialized(self.gamma)}


def _checked_rates(value: FloatTensorLike, name: str) -> FloatTensorLike:
    """Returns a learning rate, or an array of them."""
    if not (isinstance(value, (list, tuple)) or len(getattr(value, "shape", ()))):
        return _arguments.scalar(value, name)
    as_real_tensor(backing(value), name, booleans=False)
    return value


def _checked_mode(scale_mode: str) -> str:
    if not isinstance(scale_mode, str):
        raise TypeError(f"`scale_mode` must be a string, got {scale_mode!r:.200}.")
    return layer_checks.choice(scale_mode, "scale_mode", ["cycle", "iterations"])


def _halving(count: tf.Tensor) -> tf.Tensor:
    return 0.5 ** (count - 1)
