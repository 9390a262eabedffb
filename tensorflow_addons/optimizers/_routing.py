"""Which optimizer of a `MultiOptimizer` each variable belongs to."""

import collections
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tensorflow_addons._runtime.keras.annotations import Variable
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons._runtime.keras.optimizer import order
from tensorflow_addons._runtime.keras.variables import key_of, path_of, variables_among


class Routing:
    """Finds the specs that a variable belongs to, by the best evidence that they hold.

    That is identity, where a spec has "layers". A spec from a config has none. It has "positions"
    among the "paths" that the optimizer first met, if it had met any, and the paths in
    "weights", which may be ambiguous, or change when a model is loaded.
    """

    def __init__(self, specs: list[dict[str, Any]]) -> None:
        self.specs = specs
        self._routes: dict[str, list[int]] = {}
        self._first_met: dict[str, str] = {}

    def members(self, variables: Sequence[Variable]) -> list[list[bool]]:
        """For each spec, whether each of `variables` belongs to it."""
        keys = [key_of(variable) for variable in variables]
        if any(key not in self._routes for key in keys):
            members = [self._find(spec, variables) for spec in self.specs]
            if not self._routes and not any(map(any, members)):
                paths = [path_of(variable) for variable in variables]
                raise ValueError(f"None of the optimizers is paired with any of {paths!s:.300}.")
            self.adopt(variables, members)
        return [[index in self._routes[key] for key in keys] for index in range(len(self.specs))]

    def adopt(
        self, variables: Sequence[Variable], members: Sequence[Sequence[bool]] | np.ndarray
    ) -> None:
        """Takes a result of `members` as settled, for the variables that are new."""
        keys = [key_of(variable) for variable in variables]
        self._first_met = self._first_met or dict(zip(keys, map(path_of, variables), strict=True))
        for position, key in enumerate(keys):
            self._routes.setdefault(key, [i for i, row in enumerate(members) if row[position]])

    def stored_form(self, index: int) -> dict[str, object]:
        """A spec's part of the config, without its optimizer."""
        spec = self.specs[index]
        stored = {
            name: value for name, value in spec.items() if name not in ("layers", "optimizer")
        }
        if "layers" in spec:
            stored["weights"] = [path_of(weight) for weight in weights_of(spec["layers"])]
        if self._first_met:
            stored["count"] = len(self._first_met)
            stored["paths"] = list(self._first_met.values())
            stored["positions"] = [
                position
                for position, key in enumerate(self._first_met)
                if index in self._routes[key]
            ]
        return stored

    def _find(self, spec: dict[str, Any], variables: Sequence[Variable]) -> list[bool]:
        if "layers" in spec:
            own = {key_of(weight) for weight in weights_of(spec["layers"])}
            return [key_of(variable) in own for variable in variables]
        return find_stored(spec, [*map(path_of, variables)], is_first=not self._routes)


def find_stored(spec: Mapping[str, Any], paths: Sequence[str], is_first: bool) -> list[bool]:
    """Which of `paths` a spec from a config names. Its positions are those of the first step."""
    if is_first and spec.get("count") == len(paths):
        positions = set(spec["positions"])
        return [each in positions for each in order.stored_positions(spec.get("paths", ()), paths)]
    return _find_by_path(spec["weights"], paths)


def weights_of(layers: Sequence[keras.layers.Layer]) -> list[Variable]:
    """The weights of all the layers."""
    return variables_among(weight for layer in layers for weight in layer.weights)


def _find_by_path(stored: Sequence[str], paths: Sequence[str]) -> list[bool]:
    found: set[str] = set()
    present = collections.Counter(paths)
    for name, count in collections.Counter(name.removesuffix(":0") for name in stored).items():
        matches = (
            [name] if name in present else [path for path in present if order.alike(name, path)]
        )
        if sum(present[path] for path in matches) > count:
            raise ValueError(
                f"`optimizer_specs` or a stored exclusion names the weight {name!r}, which several "
                "variables match. Give the layers distinct names, or set up the optimizer anew."
            )
        found.update(matches)
    return [path in found for path in paths]
