"""The base classes over Keras 3's optimizer."""

import contextlib
import functools
import warnings
from collections.abc import Callable, Iterable, Sequence
from types import MappingProxyType
from typing import Any

import numpy as np
import tensorflow as tf
from numpy.typing import ArrayLike

from tensorflow_addons._runtime.keras import private, stored_children
from tensorflow_addons._runtime.keras.annotations import AnyOptimizer, Gradient, Store, Variable
from tensorflow_addons._runtime.keras.compat import BaseOptimizer
from tensorflow_addons._runtime.keras.optimizer import (
    gradients,
    keras3_saving,
    settings,
    state,
    stock,
)
from tensorflow_addons._runtime.keras.optimizer.mixins import (
    Hyperparameters,
    as_float64,
    require_tf2,
    serialized,
    stored,
)
from tensorflow_addons._runtime.keras.optimizer.slots import Slots, Untracked
from tensorflow_addons._runtime.keras.variables import across_replicas, backing, key_of, name_apart

# The entry of a `.keras` file that says what each of the others is.
_LAYOUT = "layout"
_KERAS_OPTIONS = {
    "use_ema": False,
    "ema_momentum": 0.99,
    "ema_overwrite_frequency": None,
    "loss_scale_factor": None,
    "gradient_accumulation_steps": None,
}


class _Base(Slots, BaseOptimizer):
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
        # Early Keras 3 creates it inside the step's graph, which XLA and strategies may refuse.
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
    if isinstance(optimizer, _Base):
        return [*optimizer._own_slots(), *inner]
    if stock.is_loss_scaler(optimizer):
        return inner
    kinds: dict[str, list[Variable]] = {}
    for variable in optimizer.variables:
        if variable.name not in ("iteration", "learning_rate"):
            kinds.setdefault(variable.name.rpartition("_")[2], []).append(variable)
    return [variable for kind in kinds.values() for variable in kind]


def _keras_averages(optimizer: AnyOptimizer) -> dict[str, Variable]:
    """The averages that `use_ema=True` keeps in an optimizer or inside it, by variable."""
    inside = settings.inside(optimizer)
    if inside:
        return {key: each for inner in inside for key, each in _keras_averages(inner).items()}
    averages = getattr(optimizer, "_model_variables_moving_average", ())
    pairs = zip(optimizer._trainable_variables, averages, strict=False)
    return {key_of(variable): average for variable, average in pairs if average is not None}


class _StaysSparse(tf.IndexedSlices):
    """Survives Keras's division by `loss_scale_factor`, which would otherwise fail."""

    @classmethod
    def wrap(cls, gradient: Gradient | None) -> Any:
        if isinstance(gradient, tf.IndexedSlices):
            return cls(gradient.values, gradient.indices, gradient.dense_shape)
        return gradient

    def __truediv__(self, scale: float) -> tf.IndexedSlices:
        return gradients.multiplied(self, 1 / scale)


class RuleBase(Hyperparameters, _Base):
    """Calls a subclass's `_coefficients` once a step and its `_apply_rule` for each variable."""

    _OPTIONS = (*gradients.CLIPPING, *_KERAS_OPTIONS)

    def __init__(self, name: str, learning_rate: object, **options: object) -> None:
        rate = backing(learning_rate)
        super().__init__(name, rate if callable(rate) else float(serialized(rate) or 0), **options)
        private.require_hooks(
            self, "_clip_gradients", "_backend_update_step", "_apply_weight_decay"
        )
        if isinstance(rate, tf.Variable):
            self._learning_rate._value, self._learning_rate._dtype = rate, rate.dtype.name

    @property
    def variables(self) -> list[Variable]:
        slots = self._own_slots()
        slot_ids = set(map(id, slots))
        others = [variable for variable in self._variables if id(variable) not in slot_ids]
        return [*others, *slots]

    @tf.autograph.experimental.do_not_convert
    def apply_gradients(
        self,
        grads_and_vars: Iterable[tuple[Gradient | None, Variable]],
        name: str | None = None,
        **kwargs: object,
    ) -> object:
        """Takes one step, given pairs of a gradient and its variable."""
        pairs = list(grads_and_vars)
        if gradients.pop_aggregated(kwargs):
            pairs = gradients.as_replica_shares(pairs)
        self.apply([pair[0] for pair in pairs], [pair[1] for pair in pairs], **kwargs)
        return self._iterations

    @tf.autograph.experimental.do_not_convert
    def apply(
        self,
        grads: Sequence[Gradient | None],
        trainable_variables: Sequence[Variable] | None = None,
    ) -> None:
        require_tf2()
        if self.built and trainable_variables is not None:
            self.build(trainable_variables)
        if self.loss_scale_factor is not None:
            grads = [_StaysSparse.wrap(gradient) for gradient in grads]
        super().apply(grads, trainable_variables)

    def _clip_gradients(self, grads: Sequence[Gradient]) -> list[Gradient]:
        # Keras clips each replica's share, so that its result depends on their number.
        self._untracked.sums_gradients = True
        grads = [gradients.without_duplicates(g) for g in gradients.summed_over_replicas(grads)]
        limits = gradients.clipping_of(self)
        return gradients.clipped(grads, limits) if limits else grads

    def _backend_update_step(
        self,
        grads: Sequence[Gradient],
        trainable_variables: Sequence[Variable],
        learning_rate: tf.Tensor,
    ) -> None:
        if not self._untracked.sums_gradients:
            need = "a call of `_clip_gradients` before each update"
            raise private.UnsupportedKerasError(type(self).__name__, need)
        pairs = list(zip(grads, map(backing, trainable_variables), strict=True))
        across_replicas(self._distributed_tf_update_step, pairs, backing(learning_rate))

    @tf.autograph.experimental.do_not_convert
    def _distributed_tf_update_step(
        self, strategy: tf.distribute.Strategy, pairs: gradients.Pairs, learning_rate: tf.Tensor
    ) -> None:
        rate = strategy.experimental_local_results(learning_rate)[0]
        dtypes = dict.fromkeys(variable.dtype for _, variable in pairs)
        self._untracked.coefficients = {
            dtype: self._coefficients(dtype, as_float64(rate)) for dtype in dtypes
        }

        def update(variable: Variable, gradient: Gradient) -> None:
            self.update_step(gradient, variable, rate)

        try:
            for gradient, variable in pairs:
                strategy.extended.update(variable, update, args=(gradient,), group=False)
        finally:
            self._untracked.coefficients = None

    def update_step(self, gradient: Gradient, variable: Variable, learning_rate: tf.Tensor) -> None:
        variable = backing(variable)
        if self._untracked.coefficients is None:  # Called from outside `apply`.
            coefficients = self._coefficients(variable.dtype, as_float64(learning_rate))
            self._apply_rule(gradients.without_duplicates(gradient), variable, coefficients)
        else:
            self._apply_rule(gradient, variable, self._untracked.coefficients[variable.dtype])

    def _learning_rate_config(self) -> object:
        return stored(self._learning_rate, "learning_rate")

    def get_config(self) -> dict[str, object]:
        # Defaults are left out, so that tf_keras can read the config too.
        options = {name: getattr(self, name) for name in _KERAS_OPTIONS}
        changed = {name: value for name, value in options.items() if value != _KERAS_OPTIONS[name]}
        return {**super().get_config(), **changed}


class WrapperBase(_Base):
    """Lists, builds and scales for the optimizers inside."""

    _OPTIONS = gradients.CLIPPING
    # Keras's settings that only the optimizers inside have, with the values that turn them off.
    _INNER_SETTINGS = MappingProxyType(
        {"weight_decay": None}
        | {name: off for name, off in _KERAS_OPTIONS.items() if name != "loss_scale_factor"}
    )
    _outer_loss_scaler = False

    def __init__(self, name: str, optimizers: dict[str, AnyOptimizer], **options: object) -> None:
        super().__init__(name, 0.0, **options)
        self._untracked.optimizers = list(optimizers.values())
        for checkpoint_name, optimizer in optimizers.items():
            self._track_trackable(optimizer, checkpoint_name)
        name_apart(self.variables)
        for setting in self._INNER_SETTINGS:
            self.__dict__.pop(setting, None)

    def build(self, variables: Sequence[Variable]) -> None:
        # Keras would give the wrapper its own averages and accumulators for the settings inside.
        hidden = {name: off for name, off in self._INNER_SETTINGS.items() if name not in vars(self)}
        self.__dict__.update(hidden)
        try:
            super().build(variables)
        finally:
            for name in hidden:
                del self.__dict__[name]

    @property
    def _model_variables_moving_average(self) -> list[Variable]:
        """What `SwapEMAWeights` exchanges with `_trainable_variables`."""
        averages = _keras_averages(self)
        if not averages:
            raise AttributeError("No optimizer inside has `use_ema=True`, or none is built.")
        with self._strategy_scope():
            # It takes one for every variable, so one that has none is exchanged with its copy.
            return [
                averages[key_of(v)] if key_of(v) in averages else tf.Variable(backing(v), False)
                for v in self._trainable_variables
            ]

    def __setattr__(self, name: str, value: object) -> None:
        if name == "loss_scale_factor" and "_untracked" in vars(self):
            if value is not None:
                raise ValueError("Set `loss_scale_factor` on the wrapped optimizer.")
            # A `LossScaleOptimizer` does this to what it wraps, and then unscales by itself.
            self._outer_loss_scaler = True
        super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        # Keras saves every optimizer that `dir` leads to; `variables` has their state already.
        hidden = ("_optimizer", "optimizer_specs", "_model_variables_moving_average")
        return [name for name in super().__dir__() if name not in hidden]

    @property
    def variables(self) -> list[Variable]:
        inner = [variable for each in self._untracked.optimizers for variable in each.variables]
        counter = [] if self._counting_optimizer() else [self._iterations]
        distinct = {id(variable): variable for variable in [*counter, *self._own_slots(), *inner]}
        return list(distinct.values())

    @property
    def iterations(self) -> Variable:
        inner = self._counting_optimizer()
        return inner.iterations if inner else self._iterations

    def _build_wrapped(self, variables: list[Variable]) -> None:
        for optimizer, own in self._assignments(variables):
            if own:
                stock.build(optimizer, own)

    def _prepare_step(self, pairs: gradients.Pairs) -> None:
        require_tf2()
        self.build([variable for _, variable in pairs])

    def _treats_gradients(self) -> bool:
        """Whether the wrapper has its own way to sum or change gradients."""
        return bool(gradients.clipping_of(self))

    def _summed(self, pairs: gradients.Pairs) -> gradients.Pairs:
        summed = gradients.summed_over_replicas([gradient for gradient, _ in pairs])
        return list(zip(summed, [variable for _, variable in pairs], strict=True))

    def _transformed(self, pairs: gradients.Pairs) -> gradients.Pairs:
        return pairs

    def _finish_step(self) -> object:
        return self.iterations

    def apply(
        self,
        grads: Sequence[Gradient | None],
        trainable_variables: Sequence[Variable] | None = None,
    ) -> None:
        if trainable_variables is None:
            if not self.built:
                raise ValueError("`trainable_variables` is required until the optimizer is built.")
            trainable_variables = self._trainable_variables
        self.apply_gradients(zip(grads, trainable_variables, strict=True))

    def scale_loss(self, loss: tf.Tensor) -> tf.Tensor:
        return gradients.multiplied(loss, self._incoming_scale())

    def _incoming_scale(self) -> float | tf.Tensor:
        """The loss scale that gradients carry when they reach `apply_gradients`."""
        if self._outer_loss_scaler:
            return 1.0
        scales = [optimizer.scale_loss(1.0) for optimizer in self._untracked.optimizers]
        return tf.reduce_min(scales) if any(map(tf.is_tensor, scales)) else min(scales)

    def _rescaled(
        self, optimizer: AnyOptimizer, pairs: gradients.Pairs, scale: float | tf.Tensor
    ) -> gradients.Pairs:
        """Takes gradients from the loss scale `scale` to the one that `optimizer` expects."""
        if len(self._untracked.optimizers) == 1 and not self._outer_loss_scaler:
            return pairs
        factor = optimizer.scale_loss(1.0) / scale
        return [(gradients.multiplied(gradient, factor), variable) for gradient, variable in pairs]
