"""State that an optimizer keeps for each variable."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import tensorflow as tf

from tensorflow_addons._runtime.keras.annotations import Variable
from tensorflow_addons._runtime.keras.optimizer.mixins import OptimizerMixin
from tensorflow_addons._runtime.keras.variables import backing


class Slot(NamedTuple):
    """A slot's name and first value; `None` stands for the value of the variable."""

    name: str
    fill: float | None = 0.0
    scalar: bool = False


@dataclasses.dataclass
class Untracked:
    """References that Keras and checkpoints must not take for the optimizer's own state."""

    variables: dict[str, Any] = dataclasses.field(default_factory=dict)
    slots: dict[tuple[str, str], Any] = dataclasses.field(default_factory=dict)
    optimizers: list[Any] = dataclasses.field(default_factory=list)
    coefficients: dict[tf.DType, Any] | None = None
    # Whether Keras has called the hook in which gradients are summed over replicas.
    sums_gradients: bool = False
    # Stored state whose variables do not exist yet.
    waiting_weights: list[Any] | None = None
    waiting_slots: dict[tuple[str, str], Any] = dataclasses.field(default_factory=dict)


class Slots(OptimizerMixin):
    """Creates the slots that `_slot_layout` lists, in the order in which 0.23 stored them."""

    _SLOTS_GROUPED_BY_VARIABLE = False

    def _slot_layout(self) -> Sequence[Slot]:
        return ()

    def _slot_order(self, variables: Iterable[Any]) -> list[tuple[Any, Slot]]:
        variables, layout = list(variables), self._slot_layout()
        if self._SLOTS_GROUPED_BY_VARIABLE:
            return [(variable, slot) for variable in variables for slot in layout]
        return [(variable, slot) for slot in layout for variable in variables]

    def _create_slots(self, var_list: Iterable[Any]) -> None:
        for variable, slot in self._slot_order(var_list):
            shape = () if slot.scalar else None
            self.add_slot(variable, slot.name, _initializer(variable, slot), shape)


def _initializer(variable: Variable, slot: Slot) -> Any:
    def initialize(shape: Any, dtype: Any) -> tf.Tensor:
        if slot.fill is None:
            return tf.identity(backing(variable))
        return tf.fill(shape, tf.constant(slot.fill, dtype))

    return initialize
