"""Slots for weights that no step averages, such as the statistics of batch normalization."""

import tensorflow as tf

from tensorflow_addons._runtime.keras.annotations import Variable
from tensorflow_addons._runtime.keras.variables import backing, key_of


class Spare:
    """A copy of a weight. It goes stale, so it counts only once the user has assigned to it."""

    def __init__(self, variable: Variable) -> None:
        self.variable = variable
        self._first_value = tf.identity(backing(variable))
        self.slot = tf.Variable(self._first_value, trainable=False, name="average")
        self._assigned = tf.Variable(False, trainable=False, name="assigned")

    def _is_assigned(self) -> tf.Tensor:
        changed = tf.reduce_any(tf.not_equal(self.slot, self._first_value))
        # It is remembered, since a swap may put the first value back.
        self._assigned.assign(tf.logical_or(self._assigned, changed))
        return tf.identity(self._assigned)

    def average(self) -> tf.Tensor:
        """What was assigned, or else the weight as it is now."""
        return tf.where(self._is_assigned(), self.slot, backing(self.variable))

    def swap(self) -> None:
        """Exchanges the weight with what was assigned, if anything was."""
        weights, average = tf.identity(backing(self.variable)), self.average()
        backing(self.variable).assign(average)
        self.slot.assign(tf.where(self._assigned, weights, self.slot))


class SpareSlots:
    """Holds them where Keras and checkpoints do not look."""

    def __init__(self) -> None:
        self._spares: dict[str, Spare] = {}

    def add(self, variable: Variable) -> None:
        """Gives the variable a slot, unless it has one."""
        if key_of(variable) not in self._spares:
            self._spares[key_of(variable)] = Spare(variable)

    def get(self, variable: Variable) -> Spare | None:
        """The variable's slot, if it has one."""
        return self._spares.get(key_of(variable)) if self._spares else None

    def all(self) -> list[Spare]:
        """Every slot."""
        return list(self._spares.values())
