"""The base of optimizers that leave the update to others."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import tensorflow as tf

from tensorflow_addons._runtime.keras.annotations import (
    AnyOptimizer,
    Gradient,
    Variable,
)
from tensorflow_addons._runtime.keras.optimizer import (
    WrapperBase,
    gradients,
    overrides,
    stock,
)
from tensorflow_addons._runtime.keras.optimizer.gradients import Pairs
from tensorflow_addons._runtime.keras.optimizer.mixins import is_legacy
from tensorflow_addons._runtime.keras.optimizer.slots import Slots
from tensorflow_addons._runtime.keras.variables import (
    key_of,
    variables_among,
)
from tensorflow_addons.optimizers import _arguments
from tensorflow_addons.optimizers._forwarding import Forwarding
from tensorflow_addons.optimizers._live_settings import LiveSettings

# Passes pairs of a gradient and a variable to one of the wrapped optimizers.
Delegate: TypeAlias = Callable[[AnyOptimizer, Pairs], None]


class Wrapper(Forwarding, LiveSettings, WrapperBase):
    """Clips if asked to, and hands gradients on with the loss scale that each optimizer expects.

    Args:
        name: The wrapper's name.
        optimizers: What it wraps, by their names in a checkpoint.
        **kwargs: Clipping, which comes before that of the wrapped optimizers, and `lr` and `decay`,
            which are set on them.
    """

    def __init__(self, name: str, optimizers: dict[str, AnyOptimizer], **kwargs: object) -> None:
        overrides.refuse_uncalled(self, is_wrapper=True)
        learning_rate, decay = kwargs.pop("lr", None), kwargs.pop("decay", None)
        options = _arguments.known_options(kwargs, self._OPTIONS, type(self).__name__)
        super().__init__(name, optimizers, **options)
        if decay is not None:
            self._set_inside("decay", _arguments.scalar(decay, "decay", 0))
        if learning_rate is not None:
            self.learning_rate = _arguments.scalar(learning_rate, "lr")

    def _counting_optimizer(self) -> AnyOptimizer:
        """The wrapped optimizer whose `iterations` are the wrapper's, or `None`."""
        raise NotImplementedError

    def _assignments(self, variables: list[Variable]) -> list[tuple[AnyOptimizer, list[Variable]]]:
        """Each wrapped optimizer, and those of `variables` that it updates."""
        raise NotImplementedError

    def _step(self, pairs: Pairs, delegate: Delegate) -> None:
        raise NotImplementedError

    @property
    def lr(self) -> Any:
        """Another name for `learning_rate`."""
        return self.learning_rate

    @lr.setter
    def lr(self, value: object) -> None:
        self.learning_rate = value

    @tf.autograph.experimental.do_not_convert
    def apply_gradients(
        self,
        grads_and_vars: Iterable[tuple[Gradient | None, Variable]],
        name: str | None = None,
        **kwargs: object,
    ) -> object:
        """Takes one step, given pairs of a gradient and its variable.

        Keyword arguments, such as `decay_var_list`, go on to the wrapped optimizer.
        """
        pairs = list(grads_and_vars)
        if not pairs:
            return self._finish_step()
        if all(gradient is None for gradient, _ in pairs):
            raise ValueError("No gradients provided for any variable in `grads_and_vars`.")
        if tf.distribute.in_cross_replica_context():
            raise RuntimeError("Under a strategy, call `apply_gradients` inside `strategy.run`.")
        self._prepare_step(pairs)
        if not tf.executing_eagerly():
            self._begin_traced_step()
        aggregated, scale = gradients.pop_aggregated(kwargs), self._incoming_scale()
        if self._treats_gradients():
            pairs, aggregated = self._summed_and_clipped(pairs, aggregated, scale), True

        def delegate(optimizer: AnyOptimizer, own: Pairs) -> None:
            stock.apply(optimizer, self._rescaled(optimizer, own, scale), aggregated, **kwargs)

        self._step(pairs, delegate)
        return self._finish_step()

    def _summed_and_clipped(
        self, pairs: Pairs, aggregated: bool, scale: float | tf.Tensor
    ) -> Pairs:
        present = [(gradient, variable) for gradient, variable in pairs if gradient is not None]
        present = present if aggregated else self._summed(present)
        given = [gradients.without_duplicates(gradient) for gradient, _ in present]
        if stock.holds_loss_scaler(self):
            # Clipping by value would hide an overflow from the scaler, but it keeps a NaN.
            given = [gradients.map_values(_nan_for_infinity, gradient) for gradient in given]
        limits = {name: self._setting(name) for name in gradients.clipping_of(self)}
        keys = _unclipped_at_zero(self, [variable for _, variable in present])
        spared = {i for i, (_, variable) in enumerate(present) if key_of(variable) in keys}
        clipped = iter(gradients.clipped(given, limits, scale, spared))
        return self._transformed([(g if g is None else next(clipped), v) for g, v in pairs])

    def finalize_variable_values(self, var_list: Sequence[Variable]) -> None:
        """Lets wrapped optimizers with `use_ema=True` write their averages to the variables."""
        for optimizer, own in self._assignments(variables_among(var_list)):
            if own and hasattr(optimizer, "finalize_variable_values"):
                optimizer.finalize_variable_values(own)


def _unclipped_at_zero(optimizer: AnyOptimizer, variables: list[Variable]) -> set[str]:
    """The keys of the variables whose update rule reads a clipping limit of 0 as none."""
    optimizer = stock.without_scaler(optimizer)
    if isinstance(optimizer, Wrapper):
        parts = optimizer._assignments(variables)
        return {key for inner, own in parts for key in _unclipped_at_zero(inner, own)}
    obeys_zero = isinstance(optimizer, Slots) or is_legacy(optimizer)
    return set() if obeys_zero else set(map(key_of, variables))


def _nan_for_infinity(values: tf.Tensor) -> tf.Tensor:
    return tf.where(tf.math.is_inf(values), tf.constant(float("nan"), values.dtype), values)
