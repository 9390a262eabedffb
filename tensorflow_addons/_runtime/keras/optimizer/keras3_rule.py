"""The base of the update rules on Keras 3."""

from collections.abc import Iterable, Sequence
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime.keras import private
from tensorflow_addons._runtime.keras.annotations import Gradient, Variable
from tensorflow_addons._runtime.keras.optimizer import (
    gradients,
)
from tensorflow_addons._runtime.keras.optimizer.configs import serialized, stored
from tensorflow_addons._runtime.keras.optimizer.keras3 import KERAS_OPTIONS, Base
from tensorflow_addons._runtime.keras.optimizer.mixins import (
    Hyperparameters,
    as_float64,
    require_tf2,
)
from tensorflow_addons._runtime.keras.variables import across_replicas, backing


class RuleBase(Hyperparameters, Base):
    """Calls a subclass's `_coefficients` once a step and its `_apply_rule` for each variable."""

    _OPTIONS = (*gradients.CLIPPING, *KERAS_OPTIONS)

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
        options = {name: getattr(self, name) for name in KERAS_OPTIONS}
        changed = {name: value for name, value in options.items() if value != KERAS_OPTIONS[name]}
        return {**super().get_config(), **changed}


class _StaysSparse(tf.IndexedSlices):
    """Survives Keras's division by `loss_scale_factor`, which would otherwise fail."""

    @classmethod
    def wrap(cls, gradient: Gradient | None) -> Any:
        if isinstance(gradient, tf.IndexedSlices):
            return cls(gradient.values, gradient.indices, gradient.dense_shape)
        return gradient

    def __truediv__(self, scale: float) -> tf.IndexedSlices:
        return gradients.multiplied(self, 1 / scale)
