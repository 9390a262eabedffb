"""Stores each slot with its variable. Keras 3 would go by its position in a list."""

import json
import weakref
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime.keras.annotations import AnyOptimizer, Variable
from tensorflow_addons._runtime.keras.compat import BaseOptimizer
from tensorflow_addons._runtime.keras.optimizer import order, state
from tensorflow_addons._runtime.keras.optimizer.slots import SlotHolder, Slots
from tensorflow_addons._runtime.keras.variables import backing, key_of, path_of

_Children = dict[str, object]
# Deeper than any model's weights. A checkpoint finds each variable by its shortest path.
_LAST_RESORT_DEPTH = 48


def layout_of(optimizer: AnyOptimizer) -> np.ndarray:
    """For a `.keras` file: what each of `optimizer.variables` is, as the bytes of JSON."""
    paths, labels = _layout(optimizer)
    return np.frombuffer(json.dumps({"paths": paths, "labels": labels}).encode(), np.uint8)


def rearranged(
    optimizer: AnyOptimizer, weights: Sequence[np.ndarray], layout: np.ndarray
) -> Sequence[np.ndarray]:
    """Stored `weights` in the order of `optimizer.variables`, if `layout` has the same parts."""
    stored, (paths, labels) = json.loads(layout.tobytes()), _layout(optimizer)
    positions = order.stored_positions(stored["paths"], paths)
    wanted = [(name, owner if owner is None else positions[owner]) for name, owner in labels]
    found = dict(zip(map(tuple, stored["labels"]), weights, strict=True))
    return [found[label] for label in wanted] if found.keys() == set(wanted) else weights


def _layout(optimizer: AnyOptimizer) -> tuple[list[str], list[tuple[str, int | None]]]:
    owners = _owners(optimizer)
    positions = {key_of(owner): position for position, owner in enumerate(owners)}
    labels: dict[int, tuple[str, int | None]] = {
        id(slot): (f"{prefix}.{name}", positions[key])
        for prefix, each in state.nested(optimizer)
        for (key, name), slot in state.slots_of(each).items()
        if key in positions
    }
    others = [variable for variable in optimizer.variables if id(variable) not in labels]
    labels.update({id(variable): (str(i), None) for i, variable in enumerate(others)})
    return [*map(path_of, owners)], [labels[id(variable)] for variable in optimizer.variables]


def _owners(optimizer: AnyOptimizer) -> list[Variable]:
    owners = {key_of(variable): variable for variable in optimizer._trainable_variables}
    shadowed = optimizer._untracked.variables if isinstance(optimizer, Slots) else {}
    return list({**owners, **shadowed}.values())


class SlotTable(SlotHolder):
    """Shows an optimizer to a checkpoint as TensorFlow's slots, and without its lists."""

    def __init__(self, optimizer: AnyOptimizer) -> None:
        self._optimizer = optimizer
        # Stored slots that do not exist yet: their variables, and their places in a checkpoint.
        self.waiting: dict[tuple[str, str], tuple[Variable, Any]] = {}
        self._slots: dict[tuple[str, str], object] = {}
        self._inner: dict[str, SlotTable] = {}
        # The last restore that filled a stock optimizer inside through Keras's lists.
        self._last_restore: Callable[[], Any] = lambda: None
        # Without the model, a checkpoint still holds the variables and their slots, by position.
        self._last_resort = self.by_position = SlotHolder()
        for _ in range(_LAST_RESORT_DEPTH):
            link, self._last_resort = self._last_resort, SlotHolder()
            self._last_resort._track_trackable(link, "_")

    def without_lists(self, children: _Children) -> _Children:
        """The optimizer's `children`, with a table in place of each stock optimizer."""
        lists = {*state.GENERAL_LISTS, *state.slot_lists(self._optimizer)}
        shown: _Children = {}
        for name, child in children.items():
            if isinstance(child, BaseOptimizer) and not isinstance(child, Slots):
                if name not in self._inner:
                    self._inner[name] = SlotTable(child)
                self._inner[name]._last_restore = self._last_restore
                shown[f"{name}_by_variable"] = self._inner[name]
            elif name not in lists:
                shown[name] = child
        return shown

    def restore_by_lists(self, inner: AnyOptimizer, position: Any) -> None:
        """Restores a stock optimizer inside from a checkpoint that holds it as Keras would."""
        self._last_restore = weakref.ref(position.checkpoint)
        position.restore(inner)

    def _match_aliases(self, slots: dict[tuple[str, str], Variable]) -> None:
        """Tells a restore's assertions that an alias was restored if its variable was."""
        restore = self._last_restore()
        if restore is not None:
            matched = restore.object_by_proto_id
            restored = set(map(id, matched.values()))
            for key, slot in slots.items():
                if id(slot) in restored:
                    matched[-id(slot)] = self._slots[key]  # No stored object has this number.

    def catch_up(self) -> None:
        """Restores what was stored for the state that the optimizer has made since."""
        for name, child in self._trackable_children().items():
            self._handle_deferred_dependencies(name, child)
        for key in self.waiting.keys() & self._slots.keys():
            self.waiting.pop(key)[1].restore(self._slots[key])
        for table in self._inner.values():
            table.catch_up()

    def _trackable_children(self, save_type: str = "checkpoint", **kwargs: object) -> _Children:
        optimizer, slots = self._optimizer, state.slots_of(self._optimizer)
        own = optimizer._untracked.slots if isinstance(optimizer, Slots) else {}
        for key in slots.keys() - self._slots.keys():
            self._slots[key] = own[key] if key in own else _Alias(slots[key])
        self._match_aliases(slots)
        for position, variable in enumerate(_owners(optimizer)):
            self.by_position._track_trackable(variable, str(position), overwrite=True)
        slot_ids = set(map(id, slots.values()))
        others = [variable for variable in optimizer._variables if id(variable) not in slot_ids]
        children = {f"variable_{i}": variable for i, variable in enumerate(others)}
        if not isinstance(optimizer, Slots):
            children.update(self.without_lists(optimizer._trackable_children()))
        return {**children, "_": self._last_resort}

    def _lookup_dependency(self, name: str, children: _Children | None = None) -> object:
        return (children or self._trackable_children()).get(name)

    def get_slot_names(self) -> list[str]:
        """For TensorFlow."""
        return sorted({name for _, name in self._slots})

    def get_slot(self, variable: object, name: str) -> object:
        """For TensorFlow, which asks about every object in the checkpoint."""
        is_owner = isinstance(backing(variable), tf.Variable)
        return self._slots.get((key_of(variable), name)) if is_owner else None

    def _create_or_restore_slot_variable(
        self, slot_variable_position: object, slot_name: str, variable: Variable, **_: object
    ) -> object:
        key = key_of(variable), slot_name
        if key not in self._slots:
            self.waiting[key] = variable, slot_variable_position
        return self._slots.get(key)


class _Alias(SlotHolder):
    """TensorFlow refuses a slot that it also reaches otherwise, as through the inner optimizer."""

    def __init__(self, variable: Variable) -> None:
        self._variable = backing(variable)

    def _serialize_to_tensors(self) -> dict[str, tf.Tensor]:
        return {"VARIABLE_VALUE": self._variable.read_value()}

    def _restore_from_tensors(self, restored: dict[str, tf.Tensor]) -> None:
        copies = getattr(self._variable, "values", [self._variable])
        for copy in copies:
            copy.assign(restored["VARIABLE_VALUE"])
