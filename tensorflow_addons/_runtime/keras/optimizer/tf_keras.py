"""The base classes over tf_keras's legacy optimizer."""

import contextlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime.keras.annotations import AnyOptimizer, Gradient, Variable
from tensorflow_addons._runtime.keras.compat import BaseOptimizer
from tensorflow_addons._runtime.keras.optimizer import gradients, stock, tf_keras_fit
from tensorflow_addons._runtime.keras.optimizer.configs import Link
from tensorflow_addons._runtime.keras.optimizer.mixins import (
    Hyperparameters,
    as_float64,
    is_legacy,
    require_tf2,
)
from tensorflow_addons._runtime.keras.optimizer.slots import Slots, StoredSlotName, Untracked
from tensorflow_addons._runtime.keras.variables import across_replicas, key_of, name_apart

_OPTIONS = (*gradients.CLIPPING, "gradient_aggregator", "gradient_transformers")


class _Base(Slots, BaseOptimizer):
    """Adds `build`, and remembers the variables that have slots."""

    # Set by `from_config`; see `tf_keras_saving`.
    _expects_stored_state = False

    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        self._untracked = Untracked()

    def add_slot(
        self,
        var: Variable,
        slot_name: str,
        initializer: object = "zeros",
        shape: Sequence[int] | tf.TensorShape | None = None,
    ) -> Variable:
        # A deep copy holds twins of the variables, under the same keys, until it meets them again.
        self._untracked.variables[key_of(var)] = var
        return super().add_slot(var, slot_name, initializer, shape)

    def build(self, variables: Sequence[Variable]) -> None:
        """Creates the state for `variables` now, rather than at their first step."""
        require_tf2()
        with tf.init_scope(), tf.name_scope(self._name):
            self._create_all_weights(list(variables))

    def _strategy_scope(self) -> contextlib.AbstractContextManager[object]:
        return self._distribution_strategy_scope()

    def get_slot_names(self) -> list[str]:
        return [*map(StoredSlotName, super().get_slot_names())]

    def _claim_stored_slots(self, variables: Sequence[Variable]) -> None:
        """Creates the slots whose stored values are waiting for the first step."""
        waiting = {key for keys in self._deferred_slot_restorations.values() for key in keys}
        self._create_slots([variable for variable in variables if key_of(variable) in waiting])

    def get_config(self) -> dict[str, object]:
        config = super().get_config()
        if self.gradient_transformers:
            problem = "its `gradient_transformers` are functions."
            config["gradient_transformers"] = Link(self.gradient_transformers, problem)
        return config


class RuleBase(Hyperparameters, _Base):
    """Calls a subclass's `_coefficients` once a step and its `_apply_rule` for each variable."""

    _OPTIONS = _OPTIONS

    def __init__(self, name: str, learning_rate: object, **options: Any) -> None:
        super().__init__(name, **options)
        if learning_rate is not None:
            self._add_hyper("learning_rate", learning_rate)

    @tf.autograph.experimental.do_not_convert
    def apply_gradients(
        self,
        grads_and_vars: Iterable[tuple[Gradient | None, Variable]],
        name: str | None = None,
        experimental_aggregate_gradients: bool = True,
        skip_gradients_aggregation: bool = False,
    ) -> object:
        """Takes one step, given pairs of a gradient and its variable."""
        require_tf2()
        aggregate = experimental_aggregate_gradients and not skip_gradients_aggregation
        return super().apply_gradients(grads_and_vars, name, aggregate)

    def _transform_gradients(
        self, grads_and_vars: Iterable[tuple[Gradient | None, Variable]]
    ) -> Iterable[tuple[Gradient | None, Variable]]:
        pairs = [(gradients.without_duplicates(g), variable) for g, variable in grads_and_vars]
        if self.gradient_transformers or not pairs:
            return super()._transform_gradients(pairs)
        given, variables = zip(*pairs, strict=True)
        clipped = gradients.clipped(given, gradients.clipping_of(self))
        return list(zip(clipped, variables, strict=True))

    def _prepare_local(
        self,
        var_device: str,
        var_dtype: tf.DType,
        apply_state: dict[tuple[str, tf.DType], dict[str, object]],
    ) -> None:
        rate = tf.zeros([], tf.float64)
        if "learning_rate" in self._hyper:
            rate = self._hyper_value("learning_rate", var_dtype)
        coefficients = self._coefficients(var_dtype, rate)
        apply_state[var_device, var_dtype].update(lr_t=coefficients.lr, coefficients=coefficients)

    def _resource_apply_dense(
        self,
        grad: Gradient,
        var: Variable,
        apply_state: Any = None,
    ) -> object:
        place = var.device, var.dtype.base_dtype
        state = (apply_state or {}).get(place) or self._fallback_apply_state(*place)
        self._apply_rule(grad, var, state["coefficients"])
        return tf.no_op()

    def _resource_apply_sparse(
        self,
        grad: Gradient,
        var: Variable,
        indices: tf.Tensor,
        apply_state: Any = None,
    ) -> object:
        return RuleBase._resource_apply_dense(
            self, tf.IndexedSlices(grad, indices), var, apply_state
        )

    def _resource_apply_sparse_duplicate_indices(
        self, grad: Gradient, handle: Variable, indices: tf.Tensor, **kwargs: object
    ) -> object:
        # `_transform_gradients` has summed the duplicates.
        return self._resource_apply_sparse(grad, handle, indices, **kwargs)

    def _learning_rate_config(self) -> object:
        return self._hyper_config("learning_rate")


class WrapperBase(_Base):
    """Lists, builds and scales for the optimizers inside."""

    _OPTIONS = _OPTIONS
    _INNER_SETTINGS: Mapping[str, object] = MappingProxyType({})
    gradient_aggregator: Callable[[gradients.Pairs], gradients.Pairs]

    def __init__(self, name: str, optimizers: dict[str, AnyOptimizer], **options: Any) -> None:
        aggregator = options.pop("gradient_aggregator", None)
        super().__init__(name, **options)
        self._stock_aggregator = self.gradient_aggregator
        self.gradient_aggregator = aggregator or self._stock_aggregator
        self._untracked.optimizers = list(optimizers.values())
        for checkpoint_name, optimizer in optimizers.items():
            self._track_trackable(optimizer, checkpoint_name)
        name_apart(self.weights)

    def _get_hyper(self, name: str, dtype: tf.DType | None = None) -> object:
        if name in self._hyper:
            return super()._get_hyper(name, dtype)
        value = getattr(self, name)
        return value if dtype is None or callable(value) else tf.cast(as_float64(value), dtype)

    def _set_hyper(self, name: str, value: object) -> None:
        if name not in self._hyper and "_constructed" in vars(self) and hasattr(self, name):
            setattr(self, name, value)
        else:
            super()._set_hyper(name, value)

    @property
    def iterations(self) -> Variable:
        """The number of steps taken."""
        inner = self._counting_optimizer()
        if inner is None:
            return super().iterations
        # 0.23's checkpoints hold the counter here alone.
        return self._track_trackable(inner.iterations, "iter", overwrite=True)

    @iterations.setter
    def iterations(self, variable: Variable) -> None:
        inner = self._counting_optimizer()
        if inner is None:
            BaseOptimizer.iterations.fset(self, variable)
        else:
            inner.iterations = variable

    @property
    def weights(self) -> list[Variable]:
        """The step counter, the wrapper's slots, and then the state of what it wraps."""
        inner = [variable for each in self._untracked.optimizers for variable in each.variables()]
        weights = [self.iterations, *self._weights, *inner] if self._weights or inner else []
        return list({id(weight): weight for weight in weights}.values())

    def variables(self) -> list[Variable]:
        return self.weights

    def _create_all_weights(self, var_list: Sequence[Variable]) -> None:
        for optimizer, own in self._assignments(list(var_list)):
            if own:
                stock.build(optimizer, own)
        super()._create_all_weights(var_list)
        name_apart(self.weights)

    def _prepare_step(self, pairs: gradients.Pairs) -> None:
        require_tf2()
        with tf.init_scope(), tf.name_scope(self._name):
            super()._create_all_weights([v for gradient, v in pairs if gradient is not None])
        if self._has_outer_loss_scaler():
            # A scaler inside has nothing left to do, and warns unless it has been consulted.
            self._consult_loss_scalers()
            self._report_unscaling()

    def _finish_step(self) -> object:
        # The optimizers inside make their state in their first step.
        name_apart(self.weights)
        tf_keras_fit.prepare_for(self)
        # A `LossScaleOptimizer` outside needs an op, to match the other branch of its `cond`:
        # the same one in every replica.
        return self.iterations if tf.executing_eagerly() else across_replicas(lambda _: tf.no_op())

    def _has_outer_loss_scaler(self) -> bool:
        return getattr(self, "_is_wrapped_by_loss_scale_optimizer", False)

    def _scaling_optimizers(self) -> list[AnyOptimizer]:
        return list(filter(stock.holds_loss_scaler, self._untracked.optimizers))

    def _consult_loss_scalers(self) -> Any:
        scales = [each.get_scaled_loss(tf.ones([])) for each in self._scaling_optimizers()]
        return tf.reduce_min(scales) if scales and not self._has_outer_loss_scaler() else 1.0

    def _report_unscaling(self) -> None:
        for optimizer in self._scaling_optimizers():
            optimizer.get_unscaled_gradients([])

    def get_scaled_loss(self, loss: Any) -> Any:
        """Multiplies a loss by the scale of a `LossScaleOptimizer` inside, if there is one."""
        if callable(loss):
            return lambda: self.get_scaled_loss(loss())
        scale = self._consult_loss_scalers()
        return tf.nest.map_structure(lambda part: gradients.multiplied(part, scale), loss)

    def get_unscaled_gradients(self, grads: Sequence[Gradient | None]) -> list[Gradient | None]:
        """Undoes `get_scaled_loss`, which must be done before `apply_gradients`."""
        self._report_unscaling()
        factor = 1 / self._consult_loss_scalers()
        return [gradients.multiplied(gradient, factor) for gradient in grads]

    def _transform_loss(self, loss: tf.Tensor) -> tf.Tensor:
        return self.get_scaled_loss(loss)

    def _get_gradients(
        self,
        tape: tf.GradientTape,
        loss: tf.Tensor,
        var_list: Sequence[Variable],
        grad_loss: tf.Tensor | None = None,
    ) -> Iterable[tuple[Gradient | None, Variable]]:
        unscaled = self.get_unscaled_gradients(tape.gradient(loss, var_list, grad_loss))
        return list(zip(unscaled, var_list, strict=True))

    def _aggregate_gradients(
        self, grads_and_vars: Iterable[tuple[Gradient | None, Variable]]
    ) -> Iterable[tuple[Gradient | None, Variable]]:
        # A `LossScaleOptimizer` outside sums gradients this way, in place of the one inside.
        inner = self._counting_optimizer()
        is_stock = self.gradient_aggregator is self._stock_aggregator
        owner: Any = inner if is_stock and is_legacy(inner) else super()
        return owner._aggregate_gradients(grads_and_vars)

    def _treats_gradients(self) -> bool:
        """Whether the wrapper has its own way to sum or change gradients."""
        is_stock = self.gradient_aggregator is self._stock_aggregator
        return bool(gradients.clipping_of(self) or self.gradient_transformers or not is_stock)

    def _summed(self, pairs: gradients.Pairs) -> gradients.Pairs:
        return list(self._aggregate_gradients(pairs))

    def _transformed(self, pairs: gradients.Pairs) -> gradients.Pairs:
        for transformer in self.gradient_transformers:
            pairs = transformer(pairs)
        return list(pairs)

    def _incoming_scale(self) -> float:
        """The loss scale that gradients carry when they reach `apply_gradients`."""
        return 1.0

    def _rescaled(
        self, optimizer: AnyOptimizer, pairs: gradients.Pairs, scale: float | tf.Tensor
    ) -> gradients.Pairs:
        return pairs
