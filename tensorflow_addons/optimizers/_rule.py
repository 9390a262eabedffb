"""The base of every optimizer that is a formula."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any, TypeAlias

import tensorflow as tf
from typing_extensions import Self

from tensorflow_addons._runtime.keras import subclasses
from tensorflow_addons._runtime.keras.annotations import CustomObjects, Gradient, Variable
from tensorflow_addons._runtime.keras.optimizer import RuleBase, overrides
from tensorflow_addons._runtime.keras.optimizer.configs import stored, with_schedules
from tensorflow_addons._runtime.keras.optimizer.mixins import as_float64, present_rate
from tensorflow_addons.optimizers import _arguments
from tensorflow_addons.optimizers._arguments import Hyper
from tensorflow_addons.optimizers._view import View, compute_dtype

# The scalars of one step: `lr`, `step` (from 1), `zero`, `epsilon`, each hyperparameter, and what
# `_derive` adds.
Scalars: TypeAlias = SimpleNamespace
# About the root of the least float32. With it, a gradient of 0 moves nothing even at `epsilon=0`.
_LEAST_EPSILON = 1e-19


class Rule(RuleBase):
    """A subclass lists its slots in `_slot_layout` and states its formula in `_update`.

    Args:
        name: The optimizer's name.
        learning_rate: Ignored if the class has `_HAS_LEARNING_RATE = False`.
        hypers: Values that may change in training, under the names of 0.23's checkpoints.
        settings: Values that may not. Both kinds become attributes and go into the config.
        **kwargs: `lr`, `decay`, clipping, and the other options of Keras's base class.
    """

    _HAS_LEARNING_RATE = True
    # Whether 0.23's checkpoints hold `decay` as a variable.
    _DECAY_IS_HYPER = True
    # The hyperparameter, if any, at whose first value of 0 the rule keeps no slot for momentum.
    _MOMENTUM: str | None = None
    _has_momentum = True

    def __init__(
        self,
        name: str,
        learning_rate: Hyper | None,
        hypers: Mapping[str, Hyper],
        settings: Mapping[str, object],
        **kwargs: Any,
    ) -> None:
        overrides.refuse_uncalled(self)
        learning_rate = kwargs.pop("lr", learning_rate)
        if self._HAS_LEARNING_RATE:
            learning_rate = _arguments.scalar(learning_rate, "learning_rate")
        decay = _arguments.scalar(kwargs.pop("decay", None) or 0.0, "decay", 0)
        options = _arguments.known_options(kwargs, self._OPTIONS, type(self).__name__)
        super().__init__(name, learning_rate if self._HAS_LEARNING_RATE else None, **options)
        if self._DECAY_IS_HYPER:
            hypers = {**hypers, "decay": decay}
        else:
            settings = {**settings, "decay": decay}
        for key, value in hypers.items():
            check = _arguments.limit if key == "sma_threshold" else _arguments.scalar
            self._add_hyper(key, check(value, key))
        for key, setting in settings.items():
            setattr(self, key, setting)
        self._rule_hypers = frozenset(hypers)
        self._rule_settings = frozenset(settings)

    def __setattr__(self, name: str, value: object) -> None:
        if name == self._MOMENTUM and not self._has_momentum and not _arguments.is_zero(value):
            raise ValueError(f"`{name}` was 0 at the start, so this optimizer keeps no momentum.")
        super().__setattr__(name, value)

    def _derive(self, c: Scalars) -> dict[str, tf.Tensor]:
        """More scalars, or replacements, computed once a step from the others in float64."""
        return {}

    def _update(self, view: View, c: Scalars) -> None:
        raise NotImplementedError

    def _coefficients(self, dtype: tf.DType, learning_rate: tf.Tensor) -> Scalars:
        dtype = compute_dtype(dtype)
        names = self._rule_hypers | (self._rule_settings & {"epsilon", "decay"})
        values = {name: self._hyper_value(name, dtype) for name in sorted(names)}
        if "epsilon" in self._rule_settings:
            values["epsilon"] = tf.maximum(values["epsilon"], _LEAST_EPSILON)
        done = as_float64(self.iterations)
        values.update(
            zero=tf.zeros_like(done),
            step=done + 1,
            lr=learning_rate / (1 + values.pop("decay") * done),
        )
        for key, hook in ("lr", "_decayed_lr"), ("weight_decay", "_decayed_wd"):
            if key in values and subclasses.is_overridden(self, hook):
                values[key] = as_float64(getattr(self, hook)(dtype))
        values.update(self._derive(Scalars(**values)))
        return Scalars(**{name: tf.cast(value, dtype) for name, value in values.items()})

    def _decayed_lr(self, var_dtype: tf.DType) -> tf.Tensor:
        """The learning rate of the next step, before any warm-up of the rule's own."""
        slowing = 1 + self._hyper_value("decay", var_dtype) * as_float64(self.iterations)
        return present_rate(self, var_dtype) / tf.cast(slowing, var_dtype)

    def _apply_rule(self, gradient: Gradient, variable: Variable, coefficients: Scalars) -> None:
        self._update(View(variable, gradient, self.get_slot), coefficients)

    def get_config(self) -> dict[str, object]:
        config = super().get_config()
        if self._HAS_LEARNING_RATE:
            config["learning_rate"] = self._learning_rate_config()
        config.update({name: self._hyper_config(name) for name in sorted(self._rule_hypers)})
        config.update(
            {name: stored(getattr(self, name), name) for name in sorted(self._rule_settings)}
        )
        return config

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: CustomObjects = None) -> Self:
        optimizer = cls(**with_schedules(config, custom_objects))
        optimizer._expects_stored_state = True
        return optimizer
