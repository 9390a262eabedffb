"""The base of wrappers that keep an average of the weights."""

import inspect
import warnings
from collections.abc import Iterable
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime.keras.annotations import Variable
from tensorflow_addons._runtime.keras.variables import backing, key_of, variables_among
from tensorflow_addons.optimizers._spare_slots import SpareSlots
from tensorflow_addons.optimizers._wrapper import Follower
from tensorflow_addons.utils import types


class AveragedOptimizerWrapper(Follower):
    """Keeps an average of each variable in the slot "average". Subclasses define `average_op`.

    Args:
        optimizer: Any Keras or Addons optimizer, or a name.
        name: The wrapper's name.
        **kwargs: `clipnorm`, `clipvalue`, `global_clipnorm` or `lr`.
    """

    _SLOT = "average"
    _CHECKPOINT_NAME = "awg_optimizer"

    def __init__(
        self, optimizer: types.Optimizer, name: str = "AverageOptimizer", **kwargs: Any
    ) -> None:
        if "sequential_update" in kwargs:
            del kwargs["sequential_update"]
            message = "`sequential_update` has no effect: averages are always taken after the step."
            warnings.warn(message, DeprecationWarning, stacklevel=_level_of_caller())
        super().__init__(optimizer, name, **kwargs)
        self._spares = SpareSlots()

    def get_slot(self, var: Variable, slot_name: str) -> tf.Variable:
        """The named state for `var`."""
        spare = self._spares.get(var)
        if spare and slot_name == self._SLOT and key_of(var) not in self._untracked.variables:
            return spare.slot
        return super().get_slot(var, slot_name)

    def average_op(
        self, var: Variable, average_var: Variable, local_apply_state: dict[str, Any]
    ) -> Any:
        """Updates one average, after the wrapped optimizer's step.

        Args:
            var: The `tf.Variable`, with its new value.
            average_var: Its average, which starts at the variable's first value.
            local_apply_state: Holds "step", the int64 number of this step, counted from 0.
        """
        raise NotImplementedError(f"{type(self).__name__} must define `average_op`.")

    def _average_state(self, step: tf.Tensor) -> dict[str, Any]:
        return {"step": step}

    def _follow(
        self, strategy: tf.distribute.Strategy, variables: list[Any], step: tf.Tensor
    ) -> None:
        state = self._average_state(step)

        def update(variable: Variable, average: Any) -> None:
            self.average_op(variable, average, state)

        self._update_each(strategy, variables, update)

    def assign_average_vars(self, var_list: Iterable[Variable]) -> None:
        """Sets variables to their averages. Those that have none stay as they are."""
        for variable in variables_among(var_list):
            if self._is_averaged(variable):
                backing(variable).assign(self._average_of(variable))
            elif spare := self._spares.get(variable):
                backing(variable).assign(spare.average())

    def _is_averaged(self, variable: Variable) -> bool:
        # Keras lists an integer among the trainable variables unless it is told not to.
        if key_of(variable) not in self._untracked.variables:
            return False
        return backing(variable).dtype.is_floating or backing(variable).dtype.is_complex

    def _average_of(self, variable: Variable) -> tf.Tensor:
        # Before the first step the slot may be older than weights that were loaded.
        average = self.get_slot(variable, self._SLOT)
        return tf.where(self._steps_taken() > 0, average, backing(variable))


def _level_of_caller() -> int:
    """The `stacklevel` of the code that makes an optimizer, above however many constructors."""
    frame, level = inspect.currentframe(), 0
    while frame and (level == 0 or frame.f_code.co_name == "__init__"):
        frame, level = frame.f_back, level + 1
    return level
