"""The bases of optimizers that leave the update to others."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import tensorflow as tf
from typing_extensions import Self

from tensorflow_addons._runtime.keras.annotations import (
    AnyOptimizer,
    CustomObjects,
    Gradient,
    Variable,
)
from tensorflow_addons._runtime.keras.optimizer import (
    WrapperBase,
    gradients,
    overrides,
    settings,
    stock,
)
from tensorflow_addons._runtime.keras.optimizer.configs import stored, with_schedules
from tensorflow_addons._runtime.keras.optimizer.gradients import Pairs
from tensorflow_addons._runtime.keras.optimizer.mixins import is_legacy
from tensorflow_addons._runtime.keras.optimizer.slots import Slot, Slots, has_value
from tensorflow_addons._runtime.keras.variables import (
    across_replicas,
    backing,
    key_of,
    variables_among,
)
from tensorflow_addons.optimizers import _arguments
from tensorflow_addons.optimizers._first_values import FirstValues
from tensorflow_addons.optimizers._forwarding import Forwarding
from tensorflow_addons.optimizers._live_settings import LiveSettings

# Passes pairs of a gradient and a variable to one of the wrapped optimizers.
Delegate: TypeAlias = Callable[[Any, Pairs], Any]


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


class Follower(Wrapper):
    """Wraps one optimizer, and keeps a copy of each variable that follows its steps."""

    # The slot that holds the copy, and the wrapped optimizer's name in a checkpoint.
    _SLOT: str
    _CHECKPOINT_NAME: str

    def __init__(self, optimizer: AnyOptimizer, name: str, **kwargs: object) -> None:
        super().__init__(name, {self._CHECKPOINT_NAME: stock.get(optimizer)}, **kwargs)
        self._first_values = FirstValues()

    def _is_due(self, step: tf.Tensor) -> bool | tf.Tensor:
        """Whether `_follow` runs after the step of this number, counted from 0."""
        return True

    def _follow(
        self, strategy: tf.distribute.Strategy, variables: list[Variable], step: tf.Tensor
    ) -> None:
        """The wrapper's own step, across replicas."""
        raise NotImplementedError

    @property
    def _optimizer(self) -> AnyOptimizer:
        return self._untracked.optimizers[0]

    @property
    def learning_rate(self) -> Any:
        """The learning rate of the wrapped optimizer."""
        return settings.shown_rate(self._optimizer)

    @learning_rate.setter
    def learning_rate(self, value: object) -> None:
        value, current = settings.plain_rate(value), settings.plain_rate(self.learning_rate)
        if not (
            value is current or settings.is_assignable(self._optimizer, "learning_rate", value)
        ):
            self._outdate_traced_steps("learning_rate")
        self._optimizer.learning_rate = value

    def _decayed_lr(self, var_dtype: tf.DType) -> tf.Tensor:
        return stock.decayed_rate(self._optimizer, var_dtype)

    def _counting_optimizer(self) -> AnyOptimizer:
        return self._optimizer

    def _assignments(self, variables: list[Variable]) -> list[tuple[AnyOptimizer, list[Variable]]]:
        return [(self._optimizer, variables)]

    def _slot_layout(self) -> Sequence[Slot]:
        return [Slot(self._SLOT, fill=None)]

    def _create_slots(self, var_list: Iterable[Variable]) -> None:
        variables, known = list(var_list), self._untracked.variables
        new = [variable for variable in variables if key_of(variable) not in known]
        super()._create_slots(variables)
        with tf.init_scope():
            if not new or self._steps_taken() == 0:
                for variable in new:
                    self._first_values.note(variable)
                return
        # The first step starts all copies, but it has already been taken.
        blank = [v for v in new if backing(v).dtype.is_floating and not has_value(v)]
        self._untracked.unstarted.update({key_of(v): v for v in blank})

    def _untouched(self) -> list[Variable]:
        """Before the first step, the variables into whose copies nothing has been put."""
        if not self._first_values:
            return []
        with tf.init_scope():
            if self._steps_taken() > 0:
                self._first_values.clear()
            return self._first_values.untouched(lambda v: self.get_slot(v, self._SLOT))

    def _settle(self, distrust: bool = False) -> None:
        if not (self._first_values and tf.executing_eagerly()):
            return
        is_stale = distrust and self._steps_taken() == 0
        for variable in self._first_values.all() if is_stale else self._untouched():
            self.get_slot(variable, self._SLOT).assign(backing(variable))
            self._first_values.note(variable)

    def _trackable_children(
        self, save_type: str = "checkpoint", **kwargs: object
    ) -> dict[str, object]:
        self._settle()
        return super()._trackable_children(save_type, **kwargs)

    def _steps_taken(self) -> tf.Tensor:
        return tf.identity(tf.cast(tf.convert_to_tensor(self.iterations), tf.int64))

    def _update_each(
        self,
        strategy: tf.distribute.Strategy,
        variables: Iterable[Variable],
        update: Callable[..., object],
    ) -> None:
        """Calls `update(variable, copy)` on each device that holds the variable."""
        for variable in variables:
            copy = self.get_slot(variable, self._SLOT)
            strategy.extended.update(backing(variable), update, args=(copy,), group=False)

    def _step(self, pairs: Pairs, delegate: Delegate) -> None:
        def before(strategy: tf.distribute.Strategy) -> tf.Tensor:
            # Weights may have been loaded or set since the copies were made.
            step, fresh = self._steps_taken(), self._untouched()
            if fresh:
                _when(tf.equal(step, 0), lambda: self._update_each(strategy, fresh, _start_copy))
            self._update_each(strategy, self._untracked.unstarted.values(), _start_blank_copy)
            return step

        def after(strategy: tf.distribute.Strategy) -> None:
            # The count stands still while gradients accumulate, or Keras 3 skips an overflow.
            due = (self._steps_taken() > step) & self._is_due(step)
            variables = [variable for gradient, variable in pairs if gradient is not None]
            _when(due, lambda: self._follow(strategy, variables, step))

        step = across_replicas(before)
        delegate(self._optimizer, pairs)
        across_replicas(after)

    def get_config(self) -> dict[str, object]:
        self._settle()  # An `.h5` file takes the slots as they are.
        return {
            **super().get_config(),
            "optimizer": stock.serialize(self._optimizer),
            **{name: stored(getattr(self, name), name) for name in self._SETTINGS},
        }

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: CustomObjects = None) -> Self:
        config = dict(config)
        inner = stock.deserialize(config.pop("optimizer"), custom_objects)
        wrapper = cls(inner, **with_schedules(config, custom_objects))
        wrapper._expects_stored_state = True
        return wrapper


def _start_copy(variable: Variable, copy: Variable) -> None:
    copy.assign(variable, read_value=False)


def _start_blank_copy(variable: tf.Variable, copy: tf.Variable) -> None:
    copy.assign(tf.where(tf.math.is_nan(copy), variable, copy), read_value=False)


def _when(condition: tf.Tensor, action: Callable[[], None]) -> None:
    tf.cond(condition, action, lambda: None)
