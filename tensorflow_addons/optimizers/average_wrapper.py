"""The base of wrappers that keep an average of the weights."""

from collections.abc import Iterable
from typing import Any

import tensorflow as tf
from typing_extensions import Self

from tensorflow_addons._runtime.keras.annotations import CustomObjects, Variable
from tensorflow_addons._runtime.keras.optimizer.configs import Link
from tensorflow_addons._runtime.keras.optimizer.slots import StoredSlotName
from tensorflow_addons._runtime.keras.variables import backing, key_of, variables_among
from tensorflow_addons.optimizers._follower import Follower
from tensorflow_addons.optimizers._spare_slots import SpareSlots
from tensorflow_addons.utils import types

_SPARES = "spare_averages"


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
        self, optimizer: types.Optimizer, name: str = "AverageOptimizer", **kwargs: object
    ) -> None:
        super().__init__(optimizer, name, **kwargs)
        self._spares = SpareSlots()

    def get_slot(self, var: Variable, slot_name: str) -> tf.Variable:
        """The named state for `var`."""
        # A checkpoint finds the spares by itself, and asks about objects of every kind.
        spare = None if isinstance(slot_name, StoredSlotName) else self._spares.get(var)
        if spare and slot_name == self._SLOT and key_of(var) not in self._untracked.variables:
            return spare.slot
        return super().get_slot(var, slot_name)

    def average_op(
        self, var: Variable, average_var: Variable, local_apply_state: dict[str, tf.Tensor]
    ) -> object:
        """Updates one average, after the wrapped optimizer's step.

        Args:
            var: The `tf.Variable`, with its new value.
            average_var: Its average, which starts at the variable's first value.
            local_apply_state: Holds "step", the int64 number of this step, counted from 0.
        """
        raise NotImplementedError(f"{type(self).__name__} must define `average_op`.")

    def _average_state(self, step: tf.Tensor) -> dict[str, tf.Tensor]:
        return {"step": step}

    def _follow(
        self, strategy: tf.distribute.Strategy, variables: list[Variable], step: tf.Tensor
    ) -> None:
        state = self._average_state(step)

        def update(variable: Variable, average: Variable) -> None:
            self.average_op(variable, average, state)

        self._update_each(strategy, variables, update)

    def assign_average_vars(self, var_list: Iterable[Variable]) -> None:
        """Sets variables to their averages. Those that have none stay as they are."""
        variables = variables_among(var_list)
        untouched = self._prepare_averages(variables)
        for variable in variables:
            if self._is_averaged(variable):
                backing(variable).assign(self._average_of(variable, untouched))
            elif spare := self._spares.get(variable):
                backing(variable).assign(spare.average())

    def _is_averaged(self, variable: Variable) -> bool:
        # Keras lists an integer among the trainable variables unless it is told not to.
        if key_of(variable) not in self._untracked.variables:
            return False
        return backing(variable).dtype.is_floating or backing(variable).dtype.is_complex

    def _prepare_averages(self, variables: list[Variable]) -> set[str]:
        """Takes up restored averages, and returns the keys of the variables that have none yet."""
        with tf.init_scope():
            self._claim_stored_slots(variables)
        self._settle()
        return set(map(key_of, self._untouched()))

    def _average_of(self, variable: Variable, untouched: set[str]) -> tf.Tensor:
        average = tf.identity(self.get_slot(variable, self._SLOT))
        if key_of(variable) not in untouched:
            return average
        return tf.where(self._steps_taken() > 0, average, backing(variable))

    def _trackable_children(
        self, save_type: str = "checkpoint", **kwargs: object
    ) -> dict[str, object]:
        children = super()._trackable_children(save_type, **kwargs)
        children.pop("_spares", None)  # Keras 3 tracks it unasked, also for a SavedModel.
        return {**children, "_spares": self._spares} if save_type == "checkpoint" else children

    def get_config(self) -> dict[str, object]:
        config = super().get_config()
        if self._spares.differ_from_weights():
            problem = (
                "it has averages of weights that are not trainable, which only a checkpoint holds. "
                "Call `assign_average_vars` first."
            )
            config[_SPARES] = Link(self._spares, problem)
        return config

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: CustomObjects = None) -> Self:
        # `sequential_update` is from before 0.23, and had no effect there.
        config = {k: v for k, v in config.items() if k not in ("sequential_update", _SPARES)}
        return super().from_config(config, custom_objects)
