"""The base of the wrappers that keep a copy of each variable."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import tensorflow as tf
from typing_extensions import Self

from tensorflow_addons._runtime.keras.annotations import (
    AnyOptimizer,
    CustomObjects,
    Variable,
)
from tensorflow_addons._runtime.keras.optimizer import (
    settings,
    stock,
)
from tensorflow_addons._runtime.keras.optimizer.configs import stored, with_schedules
from tensorflow_addons._runtime.keras.optimizer.gradients import Pairs
from tensorflow_addons._runtime.keras.optimizer.slots import Slot, has_value
from tensorflow_addons._runtime.keras.variables import (
    across_replicas,
    backing,
    key_of,
)
from tensorflow_addons.optimizers._first_values import FirstValues
from tensorflow_addons.optimizers._wrapper import Delegate, Wrapper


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
