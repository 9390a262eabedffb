"""Adam with a second moment that changes additively."""

from collections.abc import Sequence

import tensorflow as tf

from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons._runtime.keras.optimizer.slots import Slot
from tensorflow_addons.optimizers import _arguments, _pieces
from tensorflow_addons.optimizers._arguments import Hyper
from tensorflow_addons.optimizers._rule import Rule, Scalars
from tensorflow_addons.optimizers._view import View


@register
class Yogi(Rule):
    """Adam whose second moment moves by a bounded amount at each step, with L1 and L2 penalties.

    With a sparse gradient the first moment decays in all rows; the second moment and the variable
    change only in the given ones. See Zaheer et al., "Adaptive Methods for Nonconvex Optimization".

    With weights `w`, gradient `g`, learning rate `lr` and step `t` from 1:

        m = beta1 * m + (1 - beta1) * g
        v += (1 - beta2) * sign(g**2 - v) * g**2
        rate = lr * sqrt(1 - beta2**t) / (1 - beta1**t) / (sqrt(v) + epsilon)
        w -= rate * m
        w = sign(w) * max(abs(w) - rate * l1, 0) / (1 + rate * l2)

    >>> weight = tf.Variable(8.0)
    >>> optimizer = tfa.optimizers.Yogi(learning_rate=0.5, epsilon=0.0)
    >>> _ = optimizer.minimize(lambda: 2 * weight, [weight])
    >>> round(float(weight), 3)
    7.5

    Args:
        learning_rate: A number, scalar, function of no arguments, or schedule.
        beta1: The decay rate of the first moment. At 0, none is kept.
        beta2: Sets how fast the second moment changes.
        epsilon: Added to the root of the second moment.
        l1_regularization_strength: The weight of an L1 penalty.
        l2_regularization_strength: The weight of an L2 penalty.
        initial_accumulator_value: The second moment at the start.
        activation: "sign", or "tanh" for `tanh(10 * x)` in place of `sign(x)`.
        name: The optimizer's name.
        **kwargs: `clipnorm`, `clipvalue`, `global_clipnorm`, `lr` or `decay`.
    """

    _SLOTS_GROUPED_BY_VARIABLE = True
    _MOMENTUM = "beta_1"

    def __init__(
        self,
        learning_rate: Hyper = 0.01,
        beta1: Hyper = 0.9,
        beta2: Hyper = 0.999,
        epsilon: Hyper = 1e-3,
        l1_regularization_strength: Hyper = 0.0,
        l2_regularization_strength: Hyper = 0.0,
        initial_accumulator_value: float = 1e-6,
        activation: str = "sign",
        name: str = "Yogi",
        **kwargs: object,
    ) -> None:
        hypers = {
            "beta_1": _arguments.decay_rate(beta1, "beta1"),
            "beta_2": _arguments.decay_rate(beta2, "beta2"),
            "epsilon": _arguments.scalar(epsilon, "epsilon", 0),
            **_arguments.penalties(l1_regularization_strength, l2_regularization_strength),
        }
        settings = {
            "initial_accumulator_value": _arguments.scalar(
                initial_accumulator_value, "initial_accumulator_value", 0
            ),
            "activation": layer_checks.choice(activation, "activation", ["sign", "tanh"]),
        }
        super().__init__(name, learning_rate, hypers, settings, **kwargs)
        self._has_momentum = not _arguments.is_zero(beta1)

    def _slot_layout(self) -> Sequence[Slot]:
        return [Slot("v", float(self.initial_accumulator_value)), *[Slot("m")] * self._has_momentum]

    def _derive(self, c: Scalars) -> dict[str, tf.Tensor]:
        return {"rate": _pieces.corrected_rate(c.lr, c.beta_1, c.beta_2, c.step)}

    def _update(self, view: View, c: Scalars) -> None:
        m = view.gradient
        if self._has_momentum:
            m = _pieces.moment(view, "m", c.beta_1, m, decay_all_rows=True)
        square, v = tf.square(view.gradient), view.read("v")
        sign = tf.sign(square - v) if self.activation == "sign" else tf.tanh(10 * (square - v))
        v = view.write("v", v + (1 - c.beta_2) * sign * square)
        rate = tf.math.divide_no_nan(c.rate, tf.sqrt(v) + c.epsilon)
        l1, l2 = c.l1_regularization_strength, c.l2_regularization_strength
        view.assign(_pieces.proximal(view.weights - rate * m, rate, l1, l2))

    def get_config(self) -> dict[str, object]:
        config = super().get_config()
        config["beta1"], config["beta2"] = config.pop("beta_1"), config.pop("beta_2")
        return config
