"""Tells the copies that are as they were made from those that a value was put into."""

import zlib
from collections.abc import Callable

import tensorflow as tf

from tensorflow_addons._runtime.keras.annotations import Variable
from tensorflow_addons._runtime.keras.optimizer.slots import has_value
from tensorflow_addons._runtime.keras.variables import backing, key_of


class FirstValues:
    """Keeps a checksum of the value that each copy started from. Call it outside any graph.

    Weights may be loaded after a copy is made, so one that is untouched starts again from them.
    """

    def __init__(self) -> None:
        self._noted: dict[str, tuple[Variable, int | None]] = {}

    def __bool__(self) -> bool:
        return bool(self._noted)

    def note(self, variable: Variable) -> None:
        """Records that the variable's copy starts from its present value, if it has one."""
        self._noted[key_of(variable)] = variable, _sum(variable) if has_value(variable) else None

    def clear(self) -> None:
        """From now on every copy counts."""
        self._noted.clear()

    def all(self) -> list[Variable]:
        """The variables whose copies have not been found to hold a value of their own."""
        return [variable for variable, _ in self._noted.values()]

    def untouched(self, copy_of: Callable[[Variable], tf.Variable]) -> list[Variable]:
        """Those of `all` whose copies still hold none."""
        for key, (variable, first) in list(self._noted.items()):
            if first is not None and (now := _sum(copy_of(variable))) != first:
                if now == _sum(variable):
                    self._noted[key] = variable, now
                else:
                    del self._noted[key]
        return self.all()


def _sum(variable: Variable) -> int:
    return zlib.crc32(tf.identity(backing(variable)).numpy().tobytes())
