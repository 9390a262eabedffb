"""Which variables an optimizer's weight decay leaves alone."""

import itertools
import re
from collections.abc import Iterable, Sequence
from typing import Any

import tensorflow as tf
from typing_extensions import Self

from tensorflow_addons._runtime.keras.annotations import CustomObjects, Variable
from tensorflow_addons._runtime.keras.optimizer import order
from tensorflow_addons._runtime.keras.optimizer.gradients import Pairs
from tensorflow_addons._runtime.keras.optimizer.mixins import BeforeUpdate
from tensorflow_addons._runtime.keras.variables import key_of, path_of, variables_among
from tensorflow_addons.optimizers import _arguments, _routing

_ARGUMENT = "exclude_from_weight_decay"
# The config's keys for the `var_names` and the `var_list` of a call.
_NAMES = "excluded_var_names"
_VARIABLES = "excluded_var_list"


class Exclusions(list[str]):
    """The constructor's regular expressions as a list, and Keras's method of the same name."""

    def __init__(self, expressions: Iterable[str] = ()) -> None:
        super().__init__(expressions)
        self.names: tuple[str, ...] = ()
        # What a config says of a `var_list`, in the form of a spec of `_routing`.
        self.stored: dict[str, Any] = {}
        # Paths by keys: of the excluded variables, of those in the first step, and in any step.
        self._listed: dict[str, str] = {}
        self._first_met: dict[str, str] = {}
        self._met: dict[str, str] = {}

    def __call__(
        self, var_list: Iterable[Variable] | None = None, var_names: Iterable[str] | None = None
    ) -> None:
        """Excludes more variables, in place of those of an earlier call.

        Args:
            var_list: Variables that do not decay.
            var_names: Regular expressions. A variable does not decay if one is found in its name
                or its path.
        """
        if self._met:
            raise ValueError(f"Call `{_ARGUMENT}` before the optimizer's first step.")
        names = _arguments.patterns(var_names, "var_names") or ()
        variables = variables_among(() if var_list is None else var_list)
        self._listed = {key_of(variable): path_of(variable) for variable in variables}
        self.names, self.stored = tuple(names), {}

    def meet(self, variables: Sequence[Variable]) -> None:
        """Takes note of the variables of a step, and finds the stored ones among them."""
        if all(key_of(variable) in self._met for variable in variables):
            return
        given = {key_of(variable): path_of(variable) for variable in variables}
        if self.stored:
            paths = list(given.values())
            found = _routing.find_stored(self.stored, paths, is_first=not self._met)
            known = self.stored.get("paths", ())
            if not (self._met or any(found) or any(_has(known, path) for path in paths)):
                raise ValueError(
                    f"No variable is one of {self.stored['weights']!s:.300}, which the stored "
                    f"optimizer excluded from decay. Call `{_ARGUMENT}` again."
                )
            self._listed.update(itertools.compress(given.items(), found))
        self._first_met = self._first_met or given
        self._met.update(given)

    def stored_form(self) -> dict[str, object]:
        """The `var_list` for a config."""
        if not self._listed:
            return dict(self.stored)
        unmet = [x for x in self.stored.get("weights", ()) if not _has(self._met.values(), x)]
        form: dict[str, Any] = {"weights": [*self._listed.values(), *unmet]}
        if self._first_met:
            positions = [i for i, key in enumerate(self._first_met) if key in self._listed]
            paths = list(self._first_met.values())
            form.update(count=len(paths), paths=paths, positions=positions)
        return form

    def covers(self, variable: Variable) -> bool:
        """Whether the variable is excluded in either way."""
        return (
            key_of(variable) in self._listed
            or _arguments.matches(variable, [*self, *self.names])
            or any(re.search(name, variable.name) for name in self.names)
        )


def _has(paths: Iterable[str], path: str) -> bool:
    return any(order.alike(each, path) for each in paths)


class Excluding(BeforeUpdate):
    """For an optimizer with the hyperparameter `weight_decay`."""

    def _start_exclusions(self, expressions: Iterable[str] | None) -> None:
        self._require_hook()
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

    def _before_update(self, strategy: tf.distribute.Strategy, pairs: Pairs) -> None:
        self._exclusions.meet([self._model_variable(variable) for _, variable in pairs])

    def _do_use_weight_decay(self, variable: Variable) -> bool:
        return not self._exclusions.covers(variable)

    def _decayed_wd(self, var_dtype: tf.DType) -> tf.Tensor:
        return tf.cast(self._hyper_value("weight_decay", var_dtype), var_dtype)

    def get_config(self) -> dict[str, object]:
        """The optimizer's config, with its exclusions."""
        excluded = {
            _ARGUMENT: list(self._exclusions),
            _NAMES: list(self._exclusions.names),
            _VARIABLES: self._exclusions.stored_form(),
        }
        return {**super().get_config(), **{key: each for key, each in excluded.items() if each}}

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: CustomObjects = None) -> Self:
        """Rebuilds the optimizer."""
        config = dict(config)
        names, variables = config.pop(_NAMES, None), config.pop(_VARIABLES, {})
        optimizer = super().from_config(config, custom_objects)
        optimizer._exclusions(var_names=names)
        optimizer._exclusions.stored = dict(variables)
        return optimizer
