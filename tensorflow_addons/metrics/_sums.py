"""The parts of a metric's state that have names, such as `true_positives`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons.utils.types import TensorLike

if TYPE_CHECKING:
    from tensorflow_addons.metrics._base import SummingMetric


class Sum:
    """One row of a metric's state, or all of it, which reads and assigns as a variable does."""

    __array_priority__ = 100  # NumPy leaves an operator to the operand with the higher one.

    def __init__(self, metric: "SummingMetric", row: int | None = None) -> None:
        self._metric = metric
        self._row = row

    def value(self) -> tf.Tensor:
        """The sum, in the dtype of the metric."""
        state = self._metric._read()
        return tf.cast(state if self._row is None else state[self._row], self._metric.dtype)

    read_value = value

    def assign(self, value: TensorLike) -> "Sum":
        """Replaces the sum."""
        self._metric._state.assign(self._placed(value, "value", self._metric._read()))
        return self

    def assign_add(self, delta: TensorLike) -> "Sum":
        """Adds to the sum."""
        self._metric._add(self._placed(delta, "delta", tf.zeros((), tf.float64)))
        return self

    def assign_sub(self, delta: TensorLike) -> "Sum":
        """Subtracts from the sum."""
        self._metric._add(-self._placed(delta, "delta", tf.zeros((), tf.float64)))
        return self

    def _placed(self, value: TensorLike, name: str, elsewhere: tf.Tensor) -> tf.Tensor:
        """A whole state that holds `value` in this part."""
        whole = tuple(self._metric._state.shape)
        shape = whole if self._row is None else whole[1:]
        value = tf.cast(checks.as_real_tensor(value, name, tf.float64), tf.float64)
        if not value.shape.is_compatible_with(shape):
            raise ValueError(f"`{name}` must have shape {shape}, got {value.shape}.")
        value = tf.ensure_shape(value, shape)
        if self._row is None:
            return value
        is_own = np.reshape(np.arange(whole[0]) == self._row, (-1, *[1] * len(shape)))
        return tf.where(is_own, value, elsewhere)

    def __tf_tensor__(self, dtype: tf.DType | None = None, name: str | None = None) -> tf.Tensor:
        return tf.convert_to_tensor(self.value(), dtype, name=name)

    def __array__(self, dtype: np.dtype | None = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self.value(), dtype)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.value(), name)


def _forwarded(name: str) -> Callable[..., object]:
    return lambda self, *args: getattr(self.value(), name)(*args)


_CONVERSIONS = ("__bool__", "__float__", "__int__", "__iter__", "__len__", "__repr__")
for _name in (*tf.Tensor.OVERLOADABLE_OPERATORS, *_CONVERSIONS):
    setattr(Sum, _name, _forwarded(_name))
