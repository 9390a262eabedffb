"""The base of wrappers that keep an average of the weights."""

from collections.abc import Iterable
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime.keras.annotations import Variable
from tensorflow_addons._runtime.keras.variables import backing, key_of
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
        super().__init__(optimizer, name, **kwargs)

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

    def assign_average_vars(self, var_list: Iterable[Any]) -> None:
        """Sets variables to their averages. Those that have none stay as they are."""
        for variable in var_list:
            if key_of(variable) in self._untracked.variables:
                backing(variable).assign(self._average_of(variable))

    def _average_of(self, variable: Variable) -> tf.Tensor:
        # Before the first step the slot may be older than weights that were loaded.
        average = self.get_slot(variable, self._SLOT)
        return tf.where(self._steps_taken() > 0, average, backing(variable))
