"""State that an optimizer keeps for each variable."""

import dataclasses
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import tensorflow as tf
from numpy.typing import ArrayLike

from tensorflow_addons._runtime.keras.annotations import AnyOptimizer, Variable
from tensorflow_addons._runtime.keras.optimizer.mixins import OptimizerMixin
from tensorflow_addons._runtime.keras.variables import backing

_Key = TypeVar("_Key")

# The base of an object that checkpoints follow, but not into its attributes.
SlotHolder: Any = tf.__internal__.tracking.Trackable


class Slot(NamedTuple):
    """A slot's name and first value.

    `None` stands for the value of the variable, or for NaN if that has none yet.
    """

    name: str
    fill: float | None = 0.0
    scalar: bool = False


class StoredSlotName(str):
    """A name from `get_slot_names`, by which `get_slot` knows that a checkpoint is asking."""


@dataclasses.dataclass
class Untracked:
    """References that Keras and checkpoints must not take for the optimizer's own state."""

    variables: dict[str, Variable] = dataclasses.field(default_factory=dict)
    slots: dict[tuple[str, str], Variable] = dataclasses.field(default_factory=dict)
    optimizers: list[AnyOptimizer] = dataclasses.field(default_factory=list)
    coefficients: dict[tf.DType, Any] | None = None
    # Whether Keras has called the hook in which gradients are summed over replicas.
    sums_gradients: bool = False
    # Variables whose slots were made before they had a value, and after the first step.
    unstarted: dict[str, Variable] = dataclasses.field(default_factory=dict)
    # Stored state whose variables do not exist yet.
    waiting_weights: list[ArrayLike] | None = None
    table: Any = None
    # Variables that hold a wrapper's settings for its traced steps.
    settings: dict[str, tf.Variable] = dataclasses.field(default_factory=dict)


class Slots(OptimizerMixin):
    """Creates the slots that `_slot_layout` lists, in the order in which 0.23 stored them."""

    _SLOTS_GROUPED_BY_VARIABLE = False

    def _slot_layout(self) -> Sequence[Slot]:
        return ()

    def _settle(self, distrust: bool = False) -> None:
        """Brings up to date, for saving, any state that is left stale until the first step.

        Args:
            distrust: Whether state that was just loaded may be stale itself.
        """

    def _slot_order(self, variables: Iterable[_Key]) -> list[tuple[_Key, Slot]]:
        variables, layout = list(variables), self._slot_layout()
        if self._SLOTS_GROUPED_BY_VARIABLE:
            return [(variable, slot) for variable in variables for slot in layout]
        return [(variable, slot) for slot in layout for variable in variables]

    def _create_slots(self, var_list: Iterable[Variable]) -> None:
        for variable, slot in self._slot_order(var_list):
            shape = () if slot.scalar else None
            self.add_slot(variable, slot.name, _initializer(variable, slot), shape)


def _initializer(variable: Variable, slot: Slot) -> Callable[..., tf.Tensor]:
    def initialize(
        shape: Sequence[int] | tf.TensorShape, dtype: tf.DType | str | None
    ) -> tf.Tensor:
        if slot.fill is not None:
            return tf.fill(shape, tf.constant(slot.fill, dtype))
        if has_value(variable):
            return tf.identity(backing(variable))
        is_float = tf.as_dtype(dtype).is_floating
        return tf.fill(shape, tf.constant(math.nan, dtype)) if is_float else tf.zeros(shape, dtype)

    return initialize


def has_value(variable: Variable) -> bool:
    """False for a variable that the `tf.function` being traced has just created."""
    with tf.init_scope():
        return bool(backing(variable).is_initialized())
