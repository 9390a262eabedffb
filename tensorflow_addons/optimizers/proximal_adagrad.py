"""Adagrad with L1 and L2 penalties."""

from collections.abc import Sequence

import tensorflow as tf

from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons._runtime.keras.optimizer.slots import Slot
from tensorflow_addons.optimizers import _arguments, _pieces
from tensorflow_addons.optimizers._arguments import Hyper
from tensorflow_addons.optimizers._rule import Rule, Scalars
from tensorflow_addons.optimizers._view import View


@register
class ProximalAdagrad(Rule):
    """An Adagrad step and then a proximal one, which can make weights exactly zero.

    A sparse gradient touches only its rows. See Duchi and Singer, "Efficient Learning using
    Forward-Backward Splitting".

    With weights `w`, gradient `g` and learning rate `lr`:

        accumulator += g**2
        rate = lr / sqrt(accumulator)
        w -= rate * g
        w = sign(w) * max(abs(w) - rate * l1, 0) / (1 + rate * l2)

    >>> weight = tf.Variable(2.5)
    >>> optimizer = tfa.optimizers.ProximalAdagrad(1.0, 0.0, l1_regularization_strength=4.0)
    >>> _ = optimizer.minimize(lambda: 2 * weight, [weight])
    >>> round(float(weight), 3)
    0.0

    Args:
        learning_rate: A number, scalar, function of no arguments, or schedule.
        initial_accumulator_value: The sum of squared gradients at the start.
        l1_regularization_strength: The weight of an L1 penalty.
        l2_regularization_strength: The weight of an L2 penalty.
        name: The optimizer's name.
        **kwargs: `clipnorm`, `clipvalue`, `global_clipnorm`, `lr` or `decay`.
    """

    _DECAY_IS_HYPER = False

    def __init__(
        self,
        learning_rate: Hyper = 0.001,
        initial_accumulator_value: float = 0.1,
        l1_regularization_strength: Hyper = 0.0,
        l2_regularization_strength: Hyper = 0.0,
        name: str = "ProximalAdagrad",
        **kwargs: object,
    ) -> None:
        hypers = _arguments.penalties(l1_regularization_strength, l2_regularization_strength)
        start = _arguments.scalar(initial_accumulator_value, "initial_accumulator_value", 0)
        super().__init__(
            name, learning_rate, hypers, {"initial_accumulator_value": start}, **kwargs
        )

    def _slot_layout(self) -> Sequence[Slot]:
        return [Slot("accumulator", float(self.initial_accumulator_value))]

    def _update(self, view: View, c: Scalars) -> None:
        total = view.write("accumulator", view.read("accumulator") + tf.square(view.gradient))
        rate = tf.math.divide_no_nan(c.lr, tf.sqrt(total))
        l1, l2 = c.l1_regularization_strength, c.l2_regularization_strength
        view.assign(_pieces.proximal(view.weights - rate * view.gradient, rate, l1, l2))
