"""Slow weights that follow an optimizer's fast ones."""

import functools
from collections.abc import Callable
from types import MappingProxyType

import tensorflow as tf

from tensorflow_addons._runtime.keras.annotations import Variable
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons.optimizers import _arguments, _pieces
from tensorflow_addons.optimizers._follower import Follower
from tensorflow_addons.utils import types


@register
class Lookahead(Follower):
    """Every `sync_period` steps, goes back to a point between here and the last such point.

    Ranger is `Lookahead(RectifiedAdam())`. See Zhang et al., "Lookahead Optimizer: k steps
    forward, 1 step back".

    With weights `w`, after step `t` of the optimizer inside, counted from 1:

        if t % sync_period == 0:
            slow += slow_step_size * (w - slow)
            w = slow

    >>> weight = tf.Variable(0.0)
    >>> optimizer = tfa.optimizers.Lookahead(tf.keras.optimizers.SGD(1.0), sync_period=3)
    >>> for _ in range(3):
    ...     _ = optimizer.minimize(lambda: -weight, [weight])
    ...     print(float(weight))
    1.0
    2.0
    1.5

    Args:
        optimizer: Any Keras or Addons optimizer, or a name.
        sync_period: The number of steps between two such points.
        slow_step_size: The share of their progress that is kept.
        name: The wrapper's name.
        **kwargs: `clipnorm`, `clipvalue`, `global_clipnorm` or `lr`.
    """

    _SLOT = "slow"
    _CHECKPOINT_NAME = "lh_base_optimizer"
    _SETTINGS = MappingProxyType(
        {
            "sync_period": functools.partial(_arguments.count, low=1),
            "slow_step_size": functools.partial(_arguments.scalar, low=0),
        }
    )

    def __init__(
        self,
        optimizer: types.Optimizer,
        sync_period: int = 6,
        slow_step_size: types.FloatTensorLike = 0.5,
        name: str = "Lookahead",
        **kwargs: object,
    ) -> None:
        super().__init__(optimizer, name, **kwargs)
        self.sync_period = sync_period
        self.slow_step_size = slow_step_size

    def _is_due(self, step: tf.Tensor) -> tf.Tensor:
        return tf.equal((step + 1) % tf.cast(self._setting("sync_period"), step.dtype), 0)

    def _follow(
        self, strategy: tf.distribute.Strategy, variables: list[Variable], step: tf.Tensor
    ) -> None:
        retreat = 1 - self._setting("slow_step_size")

        def synchronize(fast: tf.Variable, slow: Variable) -> None:
            point = _pieces.towards(fast, slow, retreat)
            slow.assign(point, read_value=False)
            fast.assign(point, read_value=False)

        self._update_each(strategy, variables, synchronize)
        for variable in variables:
            # A point between two that meet a constraint need not meet it.
            if variable.constraint is not None:
                self._update_each(strategy, [variable], _projection(variable.constraint))


def _projection(constraint: Callable[[tf.Tensor], tf.Tensor]) -> Callable[..., object]:
    def project(fast: tf.Variable, slow: Variable) -> None:
        fast.assign(constraint(fast), read_value=False)

    return project
