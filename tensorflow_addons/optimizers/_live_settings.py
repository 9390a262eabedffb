"""Lets a change to a wrapper's settings reach a step that is already traced."""

import math
import numbers
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime.keras.optimizer import gradients
from tensorflow_addons._runtime.keras.optimizer.configs import Schedule
from tensorflow_addons._runtime.keras.optimizer.mixins import OptimizerMixin, as_float64
from tensorflow_addons._runtime.keras.variables import backing
from tensorflow_addons._runtime.ops import tf_private
from tensorflow_addons.optimizers import _arguments

# Counts the changes that no variable can carry.
_REVISION = "revision"
_UNSET = object()


class LiveSettings(OptimizerMixin):
    """A traced step reads each number from a variable, and fails after a change of another kind.

    The attributes stay as they were given. `None` is read as infinity, which is no limit.
    """

    # The wrapper's own arguments, each with a function that takes a value and a name to check it.
    _SETTINGS: Mapping[str, Callable[[Any, str], object]] = MappingProxyType({})
    _was_compiled = False

    def __setattr__(self, name: str, value: object) -> None:
        if name in self._SETTINGS:
            value = backing(self._SETTINGS[name](value, name))
        elif name in gradients.CLIPPING and "_untracked" in vars(self):
            _arguments.known_options({name: value}, gradients.CLIPPING, type(self).__name__)
        else:
            super().__setattr__(name, value)
            return
        current = vars(self).get(name, _UNSET) if name in self._SETTINGS else getattr(self, name)
        if isinstance(current, tf.Variable) and value is not None and _is_number(value):
            current.assign(tf.cast(as_float64(value), current.dtype))
            return
        is_switched = name in gradients.CLIPPING and (current is None) != (value is None)
        if current is not _UNSET and current is not value:
            if is_switched or not (_is_number(current) and _is_number(value)):
                self._outdate_traced_steps(name)
            if name in self._untracked.settings and _is_number(value):
                self._untracked.settings[name].assign(_as_number(value))
        super().__setattr__(name, value)

    def _setting(self, name: str) -> tf.Tensor:
        """The present value in float64."""
        value = getattr(self, name)
        if callable(value):
            return as_float64(value(self.iterations) if isinstance(value, Schedule) else value())
        if tf.executing_eagerly() or not _is_number(value):
            return _as_number(value)
        return tf.convert_to_tensor(self._untracked.settings[name])

    def _begin_traced_step(self) -> None:
        variables = self._untracked.settings
        values = {name: getattr(self, name) for name in self._SETTINGS}
        with tf.init_scope(), self._strategy_scope():
            for name, value in {_REVISION: 0, **values, **gradients.clipping_of(self)}.items():
                if name not in variables and _is_number(value):
                    variables[name] = tf.Variable(_as_number(value), trainable=False, name=name)
            revision = float(tf.identity(variables[_REVISION]))
        if tf_private.in_xla():  # It would drop the check.
            self._was_compiled = True
            return
        message = (
            f"A setting of {type(self).__name__} has changed in a way that this traced step cannot "
            "follow. Call `compile` again, or make a new `tf.function`."
        )
        tf.debugging.Assert(tf.equal(variables[_REVISION], revision), [message])

    def _outdate_traced_steps(self, name: str) -> None:
        if self._was_compiled:
            raise ValueError(
                f"This change of `{name}` cannot reach a step that XLA has compiled. Make it on "
                "the optimizer inside or on a new wrapper, and call `compile` again."
            )
        if _REVISION in self._untracked.settings:
            revision = self._untracked.settings[_REVISION]
            revision.assign(revision + 1)

    def _trackable_children(
        self, save_type: str = "checkpoint", **kwargs: object
    ) -> dict[str, object]:
        # Settings belong in the config, but an exported step must own the variables that it reads.
        variables = {} if save_type == "checkpoint" else self._untracked.settings
        settings = {f"_setting_{name}": variable for name, variable in variables.items()}
        return {**super()._trackable_children(save_type, **kwargs), **settings}


def _is_number(value: object) -> bool:
    is_constant = isinstance(value, tf.Tensor) and not tf.is_symbolic_tensor(value)
    return value is None or is_constant or isinstance(value, numbers.Real)


def _as_number(value: object) -> tf.Tensor:
    return as_float64(math.inf if value is None else value)
