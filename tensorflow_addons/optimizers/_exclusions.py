"""Which variables an optimizer's weight decay leaves alone."""

import re
from collections.abc import Iterable
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime.keras.annotations import CustomObjects, Variable
from tensorflow_addons._runtime.keras.optimizer.mixins import OptimizerMixin
from tensorflow_addons._runtime.keras.variables import key_of, variables_among
from tensorflow_addons.optimizers import _arguments

_ARGUMENT = "exclude_from_weight_decay"
# The config's key for the `var_names` of a call.
_NAMES = "excluded_var_names"


class Exclusions(list[str]):
    """The constructor's regular expressions as a list, and Keras's method of the same name."""

    keys: frozenset[str] = frozenset()
    names: tuple[str, ...] = ()
    in_use = False

    def __call__(
        self, var_list: Iterable[Variable] | None = None, var_names: Iterable[str] | None = None
    ) -> None:
        """Excludes more variables, in place of those of an earlier call.

        Args:
            var_list: Variables that do not decay.
            var_names: Regular expressions. A variable does not decay if one is found in its name
                or its path.
        """
        if self.in_use:
            raise ValueError(f"Call `{_ARGUMENT}` before the optimizer's first step.")
        names = _arguments.patterns(var_names, "var_names") or ()
        variables = variables_among(() if var_list is None else var_list)
        self.keys, self.names = frozenset(map(key_of, variables)), tuple(names)

    def covers(self, variable: Variable) -> bool:
        """Whether the variable is excluded in either way."""
        self.in_use = True
        return (
            key_of(variable) in self.keys
            or _arguments.matches(variable, [*self, *self.names])
            or any(re.search(name, variable.name) for name in self.names)
        )


class Excluding(OptimizerMixin):
    """For an optimizer with the hyperparameter `weight_decay`."""

    def _start_exclusions(self, expressions: Iterable[str] | None) -> None:
        # Either Keras would put a list of its own in the place of an attribute.
        self.__dict__["_exclusions"] = Exclusions(_arguments.patterns(expressions, _ARGUMENT) or ())

    @property
    def exclude_from_weight_decay(self) -> Exclusions:
        """The list of regular expressions, which can also be called as Keras's method."""
        return self._exclusions

    @exclude_from_weight_decay.setter
    def exclude_from_weight_decay(self, expressions: Iterable[str] | None) -> None:
        if "_exclusions" in vars(self):
            self._exclusions[:] = _arguments.patterns(expressions, _ARGUMENT) or ()
        else:
            self._start_exclusions(expressions)

    def _do_use_weight_decay(self, variable: Variable) -> bool:
        return not self._exclusions.covers(variable)

    def _decayed_wd(self, var_dtype: tf.DType) -> tf.Tensor:
        return tf.cast(self._hyper_value("weight_decay", var_dtype), var_dtype)

    def get_config(self) -> dict[str, Any]:
        """The optimizer's config, with the exclusions that are regular expressions."""
        excluded = {_ARGUMENT: list(self._exclusions), _NAMES: list(self._exclusions.names)}
        return {**super().get_config(), **{key: each for key, each in excluded.items() if each}}

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: CustomObjects = None) -> Any:
        """Rebuilds the optimizer."""
        config = dict(config)
        names = config.pop(_NAMES, None)
        optimizer = super().from_config(config, custom_objects)
        optimizer._exclusions(var_names=names)
        return optimizer
