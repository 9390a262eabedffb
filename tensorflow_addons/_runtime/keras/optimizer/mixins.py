"""Mixins for any optimizer class: Keras 3's, and tf_keras's legacy and current ones."""

import numbers
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import tensorflow as tf

from tensorflow_addons._runtime import tf_v1
from tensorflow_addons._runtime.checks import as_real_tensor
from tensorflow_addons._runtime.keras import private
from tensorflow_addons._runtime.keras.annotations import AnyOptimizer, Variable
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons._runtime.keras.optimizer.configs import Schedule, stored
from tensorflow_addons._runtime.keras.optimizer.gradients import Pairs
from tensorflow_addons._runtime.keras.variables import backing, container

if TYPE_CHECKING:
    OptimizerMixin: Any
else:
    OptimizerMixin = object

# 0.23's checkpoints hold these as an integer and a bool.
_STORED_AS_GIVEN = ("alpha", "grad_averaging")


def is_legacy(optimizer: AnyOptimizer) -> bool:
    """Whether this is an instance of tf_keras's legacy optimizer."""
    return not KERAS_3 and isinstance(optimizer, keras.optimizers.legacy.Optimizer)


def as_float64(value: object) -> tf.Tensor:
    """Converts numbers, never by way of float32."""
    value = backing(value)
    if isinstance(value, numbers.Real):
        return tf.constant(float(value), tf.float64)
    return tf.cast(as_real_tensor(value, "value", tf.float64), tf.float64)


def require_tf2() -> None:
    """Refuses TensorFlow 1's graph mode, where nothing orders the ops of a step."""
    if not tf_v1.executing_eagerly_outside_functions():
        raise RuntimeError("Addons optimizers need eager execution or `tf.function`.")


def present_rate(optimizer: AnyOptimizer, dtype: tf.DType) -> tf.Tensor:
    """The learning rate of the optimizer's next step, before any `decay`."""
    if is_legacy(optimizer):
        rate = optimizer.learning_rate
    else:
        rate = backing(optimizer.learning_rate if KERAS_3 else optimizer._learning_rate)
    if isinstance(rate, Schedule):
        steps = optimizer.iterations
        rate = rate(tf.cast(steps, dtype) if is_legacy(optimizer) else steps)
    return tf.cast(as_float64(rate), dtype)


def _scalar_variable(name: str, value: object, dtype: str | None) -> tf.Variable:
    with tf.init_scope():
        aggregation = tf.VariableAggregation.ONLY_FIRST_REPLICA
        return tf.Variable(value, trainable=False, name=name, dtype=dtype, aggregation=aggregation)


class Hyperparameters(OptimizerMixin):
    """Keeps numbers in variables, so that a callback's change reaches a traced training step."""

    _hyper_names: frozenset[str] = frozenset()

    def _add_hyper(self, name: str, value: object) -> None:
        self._hyper_names |= {name}
        if isinstance(value, numbers.Real):
            if name in _STORED_AS_GIVEN:
                value = _scalar_variable(name, value, None)
            elif is_legacy(self):  # It makes the variable itself, at the first step.
                value = float(value)
            else:
                value = _scalar_variable(name, float(value), keras.backend.floatx())
        if is_legacy(self):
            self._set_hyper(name, value)
        else:
            setattr(self, name, backing(value))

    def __setattr__(self, name: str, value: object) -> None:
        current = vars(self).get(name) if name in self._hyper_names else None
        if isinstance(current, tf.Variable) and not (
            callable(value) or isinstance(value, tf.Variable)
        ):
            current.assign(tf.cast(as_float64(value), current.dtype))
        else:
            super().__setattr__(name, value)

    def _hyper_value(self, name: str, dtype: tf.DType) -> tf.Tensor:
        """The present value in float64, for the update of a variable of `dtype`."""
        value = getattr(self, name)
        if isinstance(value, Schedule):
            # Each Keras's schedules get the kind of step that it gives them itself.
            value = value(tf.cast(self.iterations, dtype) if is_legacy(self) else self._iterations)
        elif callable(value):
            value = value()
        return as_float64(value)

    def _hyper_config(self, name: str) -> object:
        return stored(self._hyper[name] if is_legacy(self) else getattr(self, name), name)

    def _decayed_lr(self, var_dtype: tf.DType) -> tf.Tensor:
        """The learning rate of the next step."""
        if is_legacy(self):
            return super()._decayed_lr(var_dtype)
        return present_rate(self, var_dtype)

    def _model_variable(self, variable: Variable) -> Variable:
        """The variable as its layer knows it, given the copy that is being updated."""
        if KERAS_3 and self._var_key(variable) in self._trainable_variables_indices:
            return self._trainable_variables[self._get_variable_index(variable)]
        return variable if hasattr(variable, "path") else container(variable)

    def _apply_weight_decay(self, variables: Sequence[Variable]) -> None:
        """Turns off Keras's own decay, which would read our `weight_decay` attribute."""


class BeforeUpdate(OptimizerMixin):
    """Calls `_before_update` once gradients are summed and clipped, across replicas."""

    def _require_hook(self) -> None:
        hook = "_distributed_apply" if is_legacy(self) else "_distributed_apply_gradients_fn"
        private.require_hooks(self, "_distributed_tf_update_step" if KERAS_3 else hook)

    def _before_update(self, strategy: tf.distribute.Strategy, pairs: Pairs) -> None:
        raise NotImplementedError

    # Keras 3
    def _distributed_tf_update_step(
        self, strategy: tf.distribute.Strategy, pairs: Pairs, *args: object
    ) -> object:
        self._before_update(strategy, pairs)
        return super()._distributed_tf_update_step(strategy, pairs, *args)

    # tf_keras
    def _distributed_apply_gradients_fn(
        self, strategy: tf.distribute.Strategy, pairs: Pairs, **kwargs: object
    ) -> object:
        self._before_update(strategy, pairs)
        return super()._distributed_apply_gradients_fn(strategy, pairs, **kwargs)

    # tf_keras, legacy
    def _distributed_apply(
        self, strategy: tf.distribute.Strategy, pairs: Pairs, *args: object, **kwargs: object
    ) -> object:
        self._before_update(strategy, pairs)
        return super()._distributed_apply(strategy, pairs, *args, **kwargs)
