"""What rules and wrappers share on Keras 3: slots, and how their state is stored."""

import contextlib
import functools
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import tensorflow as tf
from numpy.typing import ArrayLike

from tensorflow_addons._runtime.keras import stored_children
from tensorflow_addons._runtime.keras.annotations import AnyOptimizer, Store, Variable
from tensorflow_addons._runtime.keras.compat import BaseOptimizer
from tensorflow_addons._runtime.keras.optimizer import (
    gradients,
    keras3_saving,
    state,
    stock,
)
from tensorflow_addons._runtime.keras.optimizer.mixins import (
    require_tf2,
)
from tensorflow_addons._runtime.keras.optimizer.slots import Slots, Untracked
from tensorflow_addons._runtime.keras.variables import backing, key_of, name_apart

# The entry of a `.keras` file that says what each of the others is.
_LAYOUT = "layout"
# The options that only Keras 3 has, with their defaults.
KERAS_OPTIONS = {
    "use_ema": False,
    "ema_momentum": 0.99,
    "ema_overwrite_frequency": None,
    "loss_scale_factor": None,
    "gradient_accumulation_steps": None,
}


class Base(Slots, BaseOptimizer):
    """Adds named slots, variables that join later, and 0.23's order of weights."""

    def __init__(self, name: str, learning_rate: object, **options: object) -> None:
        require_tf2()
        # Keras 3 refuses `clipvalue` beside a norm, which the legacy optimizer allows.
        clipvalue = options.pop("clipvalue", None)
        super().__init__(learning_rate=learning_rate, name=name, **options)
        self.clipvalue = clipvalue
        self._untracked = Untracked()
        self._untracked.table = keras3_saving.SlotTable(self)

    @property
    def lr(self) -> Any:
        """Another name for `learning_rate`."""
        return self.learning_rate

    @lr.setter
    def lr(self, value: object) -> None:
        self.learning_rate = value

    def minimize(
        self,
        loss: tf.Tensor | Callable[[], tf.Tensor],
        var_list: gradients.Variables,
        grad_loss: tf.Tensor | None = None,
        name: str | None = None,
        tape: tf.GradientTape | None = None,
    ) -> object:
        """Takes one step on `loss`: a function of no arguments, or a tensor that `tape` saw."""
        return self.apply_gradients(gradients.differentiate(self, loss, var_list, grad_loss, tape))

    def add_variable(self, *args: object, **kwargs: object) -> Variable:
        # Keras 3.12 creates it inside the step's graph, which XLA and strategies may refuse.
        with tf.init_scope():
            return super().add_variable(*args, **kwargs)

    def _strategy_scope(self) -> contextlib.AbstractContextManager[object]:
        if tf.distribute.has_strategy():
            return contextlib.nullcontext()
        return self._distribution_strategy.scope()

    def add_slot(
        self,
        var: Variable,
        slot_name: str,
        initializer: object = "zeros",
        shape: Sequence[int] | tf.TensorShape | None = None,
    ) -> Variable:
        """Returns the named state for `var`, after creating it if need be."""
        slots, key = self._untracked.slots, key_of(var)
        if (key, slot_name) not in slots:
            with self._strategy_scope():
                if shape is None:
                    slot = self.add_variable_from_reference(var, slot_name, initializer)
                else:
                    slot = self.add_variable(shape, initializer, var.dtype, name=slot_name)
            if (key, slot_name) in self._untracked.table.waiting:
                self._untracked.table.waiting.pop((key, slot_name))[1].restore(slot)
            slots[key, slot_name] = slot
            self._untracked.variables.setdefault(key, var)
        return backing(slots[key, slot_name])

    def get_slot(self, var: Variable, slot_name: str) -> Variable:
        """The named state for `var`, as a `tf.Variable`."""
        return backing(self._untracked.slots[key_of(var), slot_name])

    def _trackable_children(
        self, save_type: str = "checkpoint", **kwargs: object
    ) -> dict[str, object]:
        children = super()._trackable_children(save_type, **kwargs)
        if save_type != "checkpoint":  # A SavedModel with slots could not be loaded.
            return children
        return {**self._untracked.table.without_lists(children), "slots": self._untracked.table}

    def _lookup_dependency(self, name: str, children: dict[str, object] | None = None) -> object:
        # Checkpoints of 0.23 have other names, and those before 1.1 have Keras's lists.
        if name == "iter":
            return self.iterations
        name = "_learning_rate" if name == "learning_rate" else name
        found = (children or {}).get(name)
        found = super()._lookup_dependency(name) if found is None else found
        if f"{name}_by_variable" in (children or ()):
            restore = functools.partial(self._untracked.table.restore_by_lists, found)
            stored_children.receive(self, name, restore)
            return None
        return found

    def _create_or_restore_slot_variable(
        self, slot_variable_position: Any, slot_name: str, variable: Variable, **_: object
    ) -> Any:
        key = key_of(variable), slot_name
        if key not in self._untracked.slots:
            self._untracked.table.waiting[key] = variable, slot_variable_position
        return self._untracked.slots.get(key)

    def _claim_stored_slots(self, variables: Sequence[Variable]) -> None:
        """Creates the slots whose stored values are waiting for the first step."""
        table = self._untracked.table
        self._create_slots([variable for variable, _ in table.waiting.values()])
        listed = self._variables._deferred_dependencies or table.by_position._deferred_dependencies
        if self._untracked.variables or not (listed or self._untracked.waiting_weights):
            return
        trainable = [variable for variable in variables if variable.trainable]
        if not trainable or (listed and len(listed) != len(trainable)):
            raise ValueError(
                "The stored state does not say which variables it belongs to. Call the optimizer's "
                "`build` with those that it trained, in the same order."
            )
        self.build(trainable)

    def build(self, variables: Sequence[Variable]) -> None:
        if not variables:
            # Keras's `.h5` loader passes no variables, and then the weights that belong to them.
            if not self.built and self._untracked.waiting_weights is None:
                self._untracked.waiting_weights = []
            return
        given = {key_of(variable): variable for variable in variables}
        new = [v for key, v in given.items() if key not in self._trainable_variables_indices]
        if not new:
            return
        if self.built and (self.use_ema or self.gradient_accumulation_steps):
            self._check_variables_are_known(new)
        super().build([*self._trainable_variables, *new])
        self._create_slots(new)
        # A loaded model passes its variables in its own order, whenever each began to train.
        known = self._untracked.variables
        known.update({key: known.pop(key) for key in given if key in known})
        with tf.init_scope():  # For the reason in `add_variable`.
            self._build_wrapped(list(given.values()))
            self._untracked.table.catch_up()
        name_apart(self.variables)
        waiting, self._untracked.waiting_weights = self._untracked.waiting_weights, None
        if waiting:
            self._restore(waiting)

    def _build_wrapped(self, variables: list[Variable]) -> None:
        pass

    def _own_slots(self) -> list[Variable]:
        slots = self._untracked.slots
        order = self._slot_order(self._untracked.variables)
        keys = [(key, slot.name) for key, slot in order]
        return [slots[key] for key in dict.fromkeys([*keys, *slots]) if key in slots]

    @property
    def weights(self) -> list[Variable]:
        """Another name for `variables`."""
        return self.variables

    def get_weights(self) -> list[np.ndarray]:
        """The values of `variables`."""
        state.settle(self)
        return [variable.numpy() for variable in self.variables]

    def set_weights(self, weights: Sequence[ArrayLike]) -> None:
        """Sets the state from `get_weights` of this class, or of the same class in 0.23."""
        if self._untracked.waiting_weights is not None:
            self._untracked.waiting_weights = [np.array(weight) for weight in weights]
            return
        shapes = [np.shape(weight) for weight in weights]
        for variables in self.variables, [self.iterations, *_slots_in_legacy_order(self)]:
            if shapes == [tuple(variable.shape) for variable in variables]:
                for variable, weight in zip(variables, weights, strict=True):
                    variable.assign(weight)
                return
        expected = [tuple(variable.shape) for variable in self.variables]
        raise ValueError(f"`weights` must have shapes {expected!s:.300}, got {shapes!s:.300}.")

    def _restore(self, weights: Sequence[ArrayLike]) -> None:
        try:
            with tf.init_scope():
                self.set_weights(weights)
        except ValueError as error:
            message = f"The stored state does not fit optimizer {self.name!r}, so it is skipped."
            warnings.warn(f"{message} {error}", stacklevel=2)

    def save_own_variables(self, store: Store) -> None:
        for position, weight in enumerate(self._untracked.waiting_weights or self.get_weights()):
            store[str(position)] = weight
        if not self._untracked.waiting_weights:
            store[_LAYOUT] = keras3_saving.layout_of(self)

    def load_own_variables(self, store: Store) -> None:
        names = set(store.keys())
        weights = [np.asarray(store[str(position)]) for position in range(len(names - {_LAYOUT}))]
        if _LAYOUT in names:
            weights = [*keras3_saving.rearranged(self, weights, np.asarray(store[_LAYOUT]))]
        if weights:
            self._restore(weights)
            state.settle(self, distrust=_LAYOUT not in names)

    def get_config(self) -> dict[str, object]:
        return {"name": self.name, **gradients.clipping_of(self)}


def _slots_in_legacy_order(optimizer: AnyOptimizer) -> list[Variable]:
    inner = [slot for each in stock.wrapped_by(optimizer) for slot in _slots_in_legacy_order(each)]
    if isinstance(optimizer, Base):
        return [*optimizer._own_slots(), *inner]
    if stock.is_loss_scaler(optimizer):
        return inner
    kinds: dict[str, list[Variable]] = {}
    for variable in optimizer.variables:
        if variable.name not in ("iteration", "learning_rate"):
            kinds.setdefault(variable.name.rpartition("_")[2], []).append(variable)
    return [variable for kind in kinds.values() for variable in kind]
