"""Reads and sets what a stock optimizer of any kind would otherwise hide or ignore."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime.keras.annotations import AnyOptimizer
from tensorflow_addons._runtime.keras.compat import KERAS_3
from tensorflow_addons._runtime.keras.optimizer import stock
from tensorflow_addons._runtime.keras.optimizer.configs import Schedule
from tensorflow_addons._runtime.keras.optimizer.mixins import is_legacy
from tensorflow_addons._runtime.keras.optimizer.slots import Slots
from tensorflow_addons._runtime.keras.variables import backing


def inside(optimizer: AnyOptimizer) -> Sequence[AnyOptimizer]:
    """The optimizers directly inside any wrapper, Keras's own `MultiOptimizer` included."""
    return stock.wrapped_by(optimizer) or list(getattr(optimizer, "optimizers", ()))


def obeys(optimizer: AnyOptimizer, name: str) -> bool:
    """Whether an optimizer that wraps none has the attribute, and its steps read it."""
    if name == "weight_decay" and isinstance(optimizer, Slots):
        # Keras 3 gives the attribute to every optimizer.
        return name in optimizer._hyper_names
    return hasattr(optimizer, name)


def assign(optimizer: AnyOptimizer, name: str, value: object) -> None:
    """Sets an attribute, so that the optimizer's steps obey it."""
    setattr(optimizer, name, value)
    if name == "decay" and is_legacy(optimizer) and not isinstance(optimizer, Slots):
        optimizer._initial_decay = value


def is_assignable(optimizer: AnyOptimizer, name: str, value: object) -> bool:
    """Whether a step that is already traced would obey `assign`."""
    if callable(value) or isinstance(backing(value), tf.Variable):
        return False
    if name == "learning_rate":
        return stock.has_settable_rate(optimizer)
    if name == "decay" and not isinstance(optimizer, Slots):
        return bool(getattr(optimizer, "_initial_decay", False))
    return name in getattr(optimizer, "_hyper", getattr(optimizer, "_hyper_names", ())) and (
        isinstance(getattr(optimizer, name), tf.Variable)
    )


def shown_rate(optimizer: AnyOptimizer) -> Any:
    """The `learning_rate` of a wrapper, which under tf_keras is the schedule if there is one."""
    inner = stock.without_scaler(optimizer)
    if not (KERAS_3 or is_legacy(inner)) and isinstance(inner._learning_rate, Schedule):
        return _ScheduledRate(inner)
    return optimizer.learning_rate


def plain_rate(value: object) -> object:
    """Undoes `shown_rate`."""
    return value.schedule if isinstance(value, _ScheduledRate) else value


def _on_the_rate(function: Callable[..., tf.Tensor], reverse: bool = False) -> Callable[..., Any]:
    def method(self: "_ScheduledRate", other: object) -> tf.Tensor:
        return function(other, self.variable) if reverse else function(self.variable, other)

    return method


class _ScheduledRate(Schedule):
    """Both the schedule, which a legacy optimizer shows, and the variable of a current one."""

    def __init__(self, optimizer: AnyOptimizer) -> None:
        self.schedule = optimizer._learning_rate
        with tf.init_scope():
            if not hasattr(optimizer, "_current_learning_rate"):
                optimizer._compute_current_learning_rate()
        self.variable = optimizer.learning_rate

    def __call__(self, step: tf.Tensor) -> tf.Tensor:
        return self.schedule(step)

    def get_config(self) -> dict[str, object]:
        return self.schedule.get_config()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name in ("schedule", "variable"):
            raise AttributeError(name)
        return getattr(self.schedule if hasattr(self.schedule, name) else self.variable, name)

    def __tf_tensor__(self, dtype: tf.DType | None = None, name: str | None = None) -> tf.Tensor:
        return tf.convert_to_tensor(self.variable, dtype, name=name)

    def __array__(self, dtype: np.dtype | None = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self.variable.numpy(), dtype)

    def __float__(self) -> float:
        return float(self.variable)

    def __format__(self, spec: str) -> str:
        return format(float(self), spec) if spec else repr(self)

    __add__, __radd__ = _on_the_rate(operator.add), _on_the_rate(operator.add, True)
    __sub__, __rsub__ = _on_the_rate(operator.sub), _on_the_rate(operator.sub, True)
    __mul__, __rmul__ = _on_the_rate(operator.mul), _on_the_rate(operator.mul, True)
    __truediv__, __rtruediv__ = _on_the_rate(operator.truediv), _on_the_rate(operator.truediv, True)
    __lt__, __le__ = _on_the_rate(operator.lt), _on_the_rate(operator.le)
    __gt__, __ge__ = _on_the_rate(operator.gt), _on_the_rate(operator.ge)
