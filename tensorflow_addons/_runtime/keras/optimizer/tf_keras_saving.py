"""Puts the state of our optimizers into tf_keras's `.keras` and `.weights.h5` files.

tf_keras leaves legacy optimizers out of them. It does save every layer, metric and loss that it
finds among a model's attributes, so `keras.Model` gets one more: a stand-in for the optimizer,
which is `None` unless the optimizer is ours.
"""

import warnings
import weakref
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tensorflow_addons._runtime.keras.annotations import AnyOptimizer
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons._runtime.keras.optimizer import stock
from tensorflow_addons._runtime.keras.optimizer.mixins import is_legacy
from tensorflow_addons._runtime.keras.optimizer.slots import Slots

_STAND_INS: weakref.WeakKeyDictionary[Any, Any] = weakref.WeakKeyDictionary()


def install() -> None:
    """Adds the attribute, whose name is also that of the group in the file."""
    keras.Model._addons_optimizer = property(_stand_in)


def _stand_in(model: keras.Model) -> Any:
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

    def contents(self) -> tuple[Any, list[Any]]:
        model: Any = self.model()
        return model.optimizer, model.trainable_variables

    def save_own_variables(self, store: Any) -> None:
        optimizer, variables = self.contents()
        for prefix, each in _nested(optimizer):
            if hasattr(each, "_membership"):
                store[f"{prefix}.members"] = each._membership(variables)
        if len(optimizer.variables()) > 0:
            for name, variable in _state(optimizer, variables).items():
                store[name] = variable.numpy()

    def load_own_variables(self, store: Any) -> None:
        optimizer, variables = self.contents()
        ours = stock.without_scaler(optimizer)
        # As with Keras's own optimizers, `load_weights` leaves one that has not started alone.
        if not (ours._expects_stored_state or ours._untracked.variables):
            return
        stored = {name: np.asarray(store[name]) for name in list(store.keys())}
        for prefix, each in _nested(optimizer):
            members = stored.pop(f"{prefix}.members", None)
            if members is not None and hasattr(each, "_adopt_membership"):
                each._adopt_membership(variables, members)
        if not stored:
            return
        ours.build(variables)
        state = _state(optimizer, variables)
        # `compile` adds a loss scaler or not by the global policy, which is not in the file.
        stored = {n: value for n, value in stored.items() if n in state or ".scaler." not in n}
        if all(n in state and state[n].shape == value.shape for n, value in stored.items()):
            for name, value in stored.items():
                state[name].assign(value)
        else:
            warnings.warn(
                "The stored state does not fit the optimizer, so it is skipped.", stacklevel=2
            )


def _nested(optimizer: AnyOptimizer, prefix: str = "0") -> Iterator[tuple[str, Any]]:
    yield prefix, optimizer
    for position, inner in enumerate(stock.wrapped_by(optimizer)):
        yield from _nested(
            inner, prefix if stock.is_loss_scaler(optimizer) else f"{prefix}.{position}"
        )


def _state(optimizer: AnyOptimizer, variables: Sequence[Any]) -> dict[str, Any]:
    """Every variable of an optimizer, under a name that does not depend on when it was made."""
    state = {}
    for prefix, each in _nested(optimizer):
        if stock.is_loss_scaler(each):
            if each.dynamic:
                state[f"{prefix}.scaler.scale"] = each._loss_scale.current_loss_scale
                state[f"{prefix}.scaler.counter"] = each.dynamic_counter
        elif is_legacy(each):
            state[f"{prefix}.iterations"] = each.iterations
            state.update({f"{prefix}.{name}": slot for name, slot in _slots(each, variables)})
        else:
            state.update({f"{prefix}.variable.{i}": v for i, v in enumerate(each.variables)})
    return state


def _slots(optimizer: AnyOptimizer, variables: Sequence[Any]) -> Iterator[tuple[str, Any]]:
    for name in optimizer.get_slot_names():
        for position, variable in enumerate(variables):
            try:
                yield f"{name}.{position}", optimizer.get_slot(variable, name)
            except KeyError:
                continue
