"""Puts the state of our optimizers into tf_keras's `.keras` and `.weights.h5` files.

tf_keras leaves legacy optimizers out of them. It does save every layer, metric and loss that it
finds among a model's attributes, so `keras.Model` gets one more: a stand-in for the optimizer,
which is `None` unless the optimizer is ours.
"""

import warnings
import weakref
from collections.abc import Iterator, Sequence

import numpy as np

from tensorflow_addons._runtime.keras.annotations import AnyOptimizer, Store, Variable
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons._runtime.keras.optimizer import state, stock
from tensorflow_addons._runtime.keras.optimizer.mixins import is_legacy
from tensorflow_addons._runtime.keras.optimizer.slots import Slots
from tensorflow_addons._runtime.keras.variables import key_of

_STAND_INS: weakref.WeakKeyDictionary[keras.Model, "_OptimizerState"] = weakref.WeakKeyDictionary()


def install() -> None:
    """Adds the attribute, whose name is also that of the group in the file."""
    keras.Model._addons_optimizer = property(_stand_in)


def _stand_in(model: keras.Model) -> "_OptimizerState | None":
    if not isinstance(stock.without_scaler(getattr(model, "optimizer", None)), Slots):
        return None
    # Keras tells what it has visited by `id`, so the stand-in must outlive the visit.
    stand_in = _STAND_INS.get(model)
    if stand_in is None:
        stand_in = _STAND_INS[model] = _OptimizerState(model)
    return stand_in


class _OptimizerState(keras.losses.Loss):
    """A `Loss` only because that is the lightest of the classes that Keras saves."""

    def __init__(self, model: keras.Model) -> None:
        super().__init__()
        self.model = weakref.ref(model)

    def contents(self) -> tuple[AnyOptimizer, list[Variable]]:
        model: keras.Model = self.model()
        return model.optimizer, model.trainable_variables

    def save_own_variables(self, store: Store) -> None:
        optimizer, variables = self.contents()
        state.settle(optimizer)
        for prefix, each in state.nested(optimizer):
            if hasattr(each, "_membership"):
                store[f"{prefix}.members"] = each._membership(variables)
        if len(optimizer.variables()) > 0:
            for name, variable in _state(optimizer, variables).items():
                store[name] = variable.numpy()

    def load_own_variables(self, store: Store) -> None:
        optimizer, variables = self.contents()
        ours = stock.without_scaler(optimizer)
        # As with Keras's own optimizers, `load_weights` leaves one that has not started alone.
        if not (ours._expects_stored_state or ours._untracked.variables):
            return
        stored = {name: np.asarray(store[name]) for name in list(store.keys())}
        for prefix, each in state.nested(optimizer):
            members = stored.pop(f"{prefix}.members", None)
            if members is not None and hasattr(each, "_adopt_membership"):
                each._adopt_membership(variables, members)
        if not stored:
            return
        ours.build(variables)
        own = {**_state(optimizer, variables), **_by_position(optimizer)}
        # `compile` adds a loss scaler or not by the global policy, which is not in the file.
        stored = {n: value for n, value in stored.items() if n in own or ".scaler." not in n}
        if all(n in own and own[n].shape == value.shape for n, value in stored.items()):
            for name, value in stored.items():
                own[name].assign(value)
            state.settle(optimizer)
        else:
            warnings.warn(
                "The stored state does not fit the optimizer, so it is skipped.", stacklevel=2
            )


def _state(optimizer: AnyOptimizer, variables: Sequence[Variable]) -> dict[str, Variable]:
    """Every variable of an optimizer, under a name that does not depend on when it was made."""
    found, positions = {}, {key_of(variable): i for i, variable in enumerate(variables)}
    for prefix, each in state.nested(optimizer):
        if stock.is_loss_scaler(each):
            if each.dynamic:
                found[f"{prefix}.scaler.scale"] = each._loss_scale.current_loss_scale
                found[f"{prefix}.scaler.counter"] = each.dynamic_counter
        elif is_legacy(each):
            found[f"{prefix}.iterations"] = each.iterations
            found.update({f"{prefix}.{name}": slot for name, slot in _slots(each, variables)})
        else:
            slots = state.slots_of(each)
            for (key, name), slot in slots.items():
                if key in positions:
                    found[f"{prefix}.{name}.{positions[key]}"] = slot
            slot_ids = set(map(id, slots.values()))
            others = [variable for variable in each.variables if id(variable) not in slot_ids]
            found.update({f"{prefix}.other.{i}": v for i, v in enumerate(others)})
    return found


def _by_position(optimizer: AnyOptimizer) -> dict[str, Variable]:
    """The names under which releases before 1.1 stored the state of a current optimizer."""
    return {
        f"{prefix}.variable.{position}": variable
        for prefix, each in state.nested(optimizer)
        if not (stock.is_loss_scaler(each) or is_legacy(each))
        for position, variable in enumerate(each.variables)
    }


def _slots(
    optimizer: AnyOptimizer, variables: Sequence[Variable]
) -> Iterator[tuple[str, Variable]]:
    for name in optimizer.get_slot_names():
        for position, variable in enumerate(variables):
            try:
                yield f"{name}.{position}", optimizer.get_slot(variable, name)
            except KeyError:
                continue
