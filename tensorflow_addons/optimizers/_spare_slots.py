"""Slots for weights that no step averages, such as the statistics of batch normalization."""

import contextlib

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime.keras.annotations import Variable
from tensorflow_addons._runtime.keras.optimizer.slots import SlotHolder
from tensorflow_addons._runtime.keras.variables import backing, key_of


class Spare:
    """A copy of a weight. It goes stale, so it counts only once the user has assigned to it."""

    def __init__(self, variable: Variable) -> None:
        self.variable = variable
        self._first_value = tf.identity(backing(variable))
        self.slot = tf.Variable(self._first_value, trainable=False, name="average")
        self._assigned = tf.Variable(False, trainable=False, name="assigned")

    def is_assigned(self) -> tf.Tensor:
        changed = tf.reduce_any(tf.not_equal(self.slot, self._first_value))
        # It is remembered, since a swap may put the first value back.
        self._assigned.assign(tf.logical_or(self._assigned, changed))
        return tf.identity(self._assigned)

    def mark_assigned(self) -> None:
        """Makes the slot count, whatever it holds."""
        self._assigned.assign(True)

    def average(self) -> tf.Tensor:
        """What was assigned, or else the weight as it is now."""
        return tf.where(self.is_assigned(), self.slot, backing(self.variable))

    def swap(self) -> None:
        """Exchanges the weight with what was assigned, if anything was."""
        weights, average = tf.identity(backing(self.variable)), self.average()
        backing(self.variable).assign(average)
        self.slot.assign(tf.where(self._assigned, weights, self.slot))


class SpareSlots(SlotHolder):
    """Holds them apart from the optimizer's weights. Checkpoints get those that count."""

    def __init__(self) -> None:
        self._spares: dict[str, Spare] = {}

    def add(self, variable: Variable) -> None:
        """Gives the variable a slot, unless it has one."""
        if key_of(variable) not in self._spares:
            strategy = getattr(backing(variable), "distribute_strategy", None)
            is_ready = strategy is None or tf.distribute.has_strategy()
            with contextlib.nullcontext() if is_ready else strategy.scope():  # type: ignore[union-attr]
                self._spares[key_of(variable)] = Spare(variable)

    def get(self, variable: Variable) -> Spare | None:
        """The variable's slot, if it has one."""
        return self._spares.get(key_of(variable)) if self._spares else None

    def all(self) -> list[Spare]:
        """Every slot."""
        return list(self._spares.values())

    def differ_from_weights(self) -> bool:
        """Whether the weights alone would not tell all of these averages."""
        with tf.init_scope():
            return not all(
                np.array_equal(spare.average(), tf.identity(backing(spare.variable)))
                for spare in self.all()
            )

    def get_slot_names(self) -> list[str]:
        """For TensorFlow."""
        return ["average"] if self._spares else []

    def get_slot(self, variable: object, name: str) -> tf.Variable | None:
        """For TensorFlow, which asks about every object in the checkpoint."""
        spare = self.get(variable) if isinstance(backing(variable), tf.Variable) else None
        with tf.init_scope():
            return spare.slot if spare and spare.is_assigned() else None

    def _create_or_restore_slot_variable(self, variable: Variable, **_: object) -> tf.Variable:
        with tf.init_scope():
            self.add(variable)
            spare = self._spares[key_of(variable)]
            spare.mark_assigned()
        return spare.slot
