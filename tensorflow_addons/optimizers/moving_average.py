"""An exponential moving average of the weights."""

import functools
import math
from collections.abc import Iterable
from types import MappingProxyType
from typing import Any

import tensorflow as tf
from typing_extensions import Self

from tensorflow_addons._runtime.keras.annotations import CustomObjects, Variable
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons._runtime.keras.optimizer.configs import Link
from tensorflow_addons._runtime.keras.optimizer.mixins import as_float64
from tensorflow_addons._runtime.keras.variables import backing, key_of, variables_among
from tensorflow_addons.optimizers import _arguments, _pieces
from tensorflow_addons.optimizers.average_wrapper import AveragedOptimizerWrapper
from tensorflow_addons.utils import types

# What a config holds for a `num_updates` that is the step count.
_ITERATIONS = "iterations"


@register
class MovingAverage(AveragedOptimizerWrapper):
    """After each step, `average = decay * average + (1 - decay) * variable`.

    >>> weight = tf.Variable(0.0)
    >>> optimizer = tfa.optimizers.MovingAverage(tf.keras.optimizers.SGD(1.0), average_decay=0.75)
    >>> _ = optimizer.minimize(lambda: -weight, [weight])
    >>> optimizer.swap_weights()
    >>> float(weight)
    0.25

    Args:
        optimizer: Any Keras or Addons optimizer, or a name.
        average_decay: The decay, from 0 to 1.
        num_updates: A count `n` that limits the decay to `(1 + n) / (10 + n)`. A variable is read
            at each step. A saved model can hold only the inner optimizer's `iterations`.
        start_step: Before this step, the average is the variable itself.
        dynamic_decay: Whether the number of steps since `start_step` limits the decay likewise.
        name: The wrapper's name.
        **kwargs: `clipnorm`, `clipvalue`, `global_clipnorm` or `lr`.
    """

    _SETTINGS = MappingProxyType(
        {
            "average_decay": functools.partial(_arguments.scalar, low=0, high=1),
            "num_updates": lambda n, name: n if n is None else _arguments.count(n, name, 0),
            "start_step": _arguments.count,
            "dynamic_decay": lambda flag, _: bool(flag),
        }
    )

    def __init__(
        self,
        optimizer: types.Optimizer,
        average_decay: types.FloatTensorLike = 0.99,
        num_updates: int | tf.Variable | None = None,
        start_step: int = 0,
        dynamic_decay: bool = False,
        name: str = "MovingAverage",
        **kwargs: object,
    ) -> None:
        super().__init__(optimizer, name, **kwargs)
        self.average_decay = average_decay
        self.num_updates = num_updates
        self.start_step = start_step
        self.dynamic_decay = dynamic_decay

    def _average_state(self, step: tf.Tensor) -> dict[str, tf.Tensor]:
        elapsed = as_float64(step) - self._setting("start_step")
        dynamic = tf.where(self._setting("dynamic_decay") > 0, tf.nn.relu(elapsed), math.inf)
        count = tf.minimum(self._setting("num_updates"), dynamic)
        decay = tf.minimum(self._setting("average_decay"), 1 - 9 / (10 + count))
        return {"step": step, "decay": tf.where(elapsed < 0, tf.zeros_like(decay), decay)}

    def average_op(
        self, var: Variable, average_var: Variable, local_apply_state: dict[str, tf.Tensor]
    ) -> object:
        """Moves the average towards the variable."""
        average = _pieces.towards(var, average_var, local_apply_state["decay"])
        return average_var.assign(average, read_value=False)

    def shadow_copy(self, model_weights: Iterable[Variable]) -> None:
        """Creates the averages now, rather than at their first step.

        A weight that is not trainable gets a slot too, but no step changes it. It counts as the
        weight's average only once something has been assigned to it.
        """
        variables = {key_of(variable): variable for variable in variables_among(model_weights)}
        with tf.init_scope():
            self._create_slots([variable for variable in variables.values() if variable.trainable])
            for key, variable in variables.items():
                if key not in self._untracked.variables:
                    self._spares.add(variable)

    @property
    def has_shadow_copy(self) -> bool:
        """Whether any averages exist."""
        return bool(self._untracked.variables or self._spares.all())

    def swap_weights(self) -> None:
        """Exchanges variables and averages. Swap back before training goes on."""
        untouched = self._prepare_averages([])
        if not self.has_shadow_copy:
            raise ValueError("There are no averages yet: take a step or call `shadow_copy` first.")
        for variable in self._untracked.variables.values():
            if self._is_averaged(variable):
                weights = tf.identity(backing(variable))
                backing(variable).assign(self._average_of(variable, untouched))
                self.get_slot(variable, self._SLOT).assign(weights)
        for spare in self._spares.all():
            if not self._is_averaged(spare.variable):
                spare.swap()

    def get_config(self) -> dict[str, object]:
        config = super().get_config()
        if isinstance(self.num_updates, tf.Variable):
            is_counter = self.num_updates is backing(self.iterations)
            problem = "its `num_updates` is a variable, and not the optimizer's `iterations`."
            config["num_updates"] = _ITERATIONS if is_counter else Link(self.num_updates, problem)
        return config

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: CustomObjects = None) -> Self:
        if str(config.get("num_updates")) != _ITERATIONS:
            return super().from_config(config, custom_objects)
        wrapper = super().from_config({**config, "num_updates": None}, custom_objects)
        wrapper.num_updates = wrapper.iterations
        return wrapper
