"""A plain average of snapshots of the weights."""

import functools
from types import MappingProxyType

import tensorflow as tf

from tensorflow_addons._runtime.keras.annotations import Variable
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons._runtime.keras.optimizer.mixins import as_float64
from tensorflow_addons.optimizers import _arguments, _pieces
from tensorflow_addons.optimizers.average_wrapper import AveragedOptimizerWrapper
from tensorflow_addons.utils import types


@register
class SWA(AveragedOptimizerWrapper):
    """Stochastic weight averaging: the mean of the weights after every `average_period`-th step.

    After `assign_average_vars`, renew batch normalization with `tfa.optimizers.utils.fit_bn`. See
    Izmailov et al., "Averaging Weights Leads to Wider Optima and Better Generalization".

    With weights `w`, after step `t` of the optimizer inside, counted from 1:

        snapshots, rest = divmod(t - 1 - start_averaging, average_period)
        if snapshots >= 0 and rest == 0:
            average += (w - average) / (snapshots + 1)

    >>> weight = tf.Variable(0.0)
    >>> optimizer = tfa.optimizers.SWA(tf.keras.optimizers.SGD(1.0), average_period=2)
    >>> for _ in range(4):
    ...     _ = optimizer.minimize(lambda: -weight, [weight])
    >>> _ = optimizer.assign_average_vars([weight])
    >>> float(weight)  # The mean of 1 and 3.
    2.0

    Args:
        optimizer: Any Keras or Addons optimizer, or a name.
        start_averaging: The step, counted from 0, after which the first snapshot is taken. Until
            then the average is the variable itself.
        average_period: The number of steps between snapshots.
        name: The wrapper's name.
        **kwargs: `clipnorm`, `clipvalue`, `global_clipnorm` or `lr`.
    """

    _SETTINGS = MappingProxyType(
        {
            "start_averaging": functools.partial(_arguments.count, low=0),
            "average_period": functools.partial(_arguments.count, low=1),
        }
    )

    def __init__(
        self,
        optimizer: types.Optimizer,
        start_averaging: int = 0,
        average_period: int = 10,
        name: str = "SWA",
        **kwargs: object,
    ) -> None:
        super().__init__(optimizer, name, **kwargs)
        self.start_averaging = start_averaging
        self.average_period = average_period

    def _snapshots_and_offset(self, step: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        elapsed = tf.maximum(step - tf.cast(self._setting("start_averaging"), step.dtype), 0)
        period = tf.cast(self._setting("average_period"), step.dtype)
        return elapsed // period, elapsed % period

    def _is_due(self, step: tf.Tensor) -> tf.Tensor:
        return tf.equal(self._snapshots_and_offset(step)[1], 0)

    def _average_state(self, step: tf.Tensor) -> dict[str, tf.Tensor]:
        earlier = as_float64(self._snapshots_and_offset(step)[0])
        return {"step": step, "earlier_share": earlier / (earlier + 1)}

    def average_op(
        self, var: Variable, average_var: Variable, local_apply_state: dict[str, tf.Tensor]
    ) -> object:
        """Adds a snapshot of the variable to the mean."""
        average = _pieces.towards(var, average_var, local_apply_state["earlier_share"])
        return average_var.assign(average, read_value=False)
