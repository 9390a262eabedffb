"""The base of the wrappers on Keras 3."""

from collections.abc import Sequence
from types import MappingProxyType

import tensorflow as tf

from tensorflow_addons._runtime.keras.annotations import AnyOptimizer, Gradient, Variable
from tensorflow_addons._runtime.keras.optimizer import (
    gradients,
    settings,
    stock,
)
from tensorflow_addons._runtime.keras.optimizer.keras3 import KERAS_OPTIONS, Base
from tensorflow_addons._runtime.keras.optimizer.mixins import (
    require_tf2,
)
from tensorflow_addons._runtime.keras.variables import backing, key_of, name_apart


class WrapperBase(Base):
    """Lists, builds and scales for the optimizers inside."""

    _OPTIONS = gradients.CLIPPING
    # Keras's settings that only the optimizers inside have, with the values that turn them off.
    _INNER_SETTINGS = MappingProxyType(
        {"weight_decay": None}
        | {name: off for name, off in KERAS_OPTIONS.items() if name != "loss_scale_factor"}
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


def _keras_averages(optimizer: AnyOptimizer) -> dict[str, Variable]:
    """The averages that `use_ema=True` keeps in an optimizer or inside it, by variable."""
    inside = settings.inside(optimizer)
    if inside:
        return {key: each for inner in inside for key, each in _keras_averages(inner).items()}
    averages = getattr(optimizer, "_model_variables_moving_average", ())
    pairs = zip(optimizer._trainable_variables, averages, strict=False)
    return {key_of(variable): average for variable, average in pairs if average is not None}
