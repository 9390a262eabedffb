"""Momentum on gradients normalised by one second moment for each variable."""

from collections.abc import Iterable, Sequence

import tensorflow as tf

from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons._runtime.keras.optimizer.gradients import with_nan_of
from tensorflow_addons._runtime.keras.optimizer.slots import Slot
from tensorflow_addons.optimizers import _adam, _arguments, _pieces
from tensorflow_addons.optimizers._arguments import Hyper
from tensorflow_addons.optimizers._exclusions import Excluding
from tensorflow_addons.optimizers._rule import Scalars
from tensorflow_addons.optimizers._view import View


@register
class NovoGrad(Excluding, _adam.TwoMoments):
    """Momentum on gradients that are normalised for each variable as a whole.

    `v` is a moving average of the gradient's squared norm, which starts at the first one. A sparse
    gradient touches only its rows. See Ginsburg et al., "Stochastic Gradient Methods with
    Layer-wise Adaptive Moments for Training of Deep Networks".

    With weights `w`, gradient `g` and learning rate `lr`:

        v = beta_2 * v + (1 - beta_2) * norm(g)**2
        m = beta_1 * m - lr * (g / (sqrt(v) + epsilon) + weight_decay * w)
        w += m

    >>> weight = tf.Variable(8.0)
    >>> optimizer = tfa.optimizers.NovoGrad(learning_rate=0.5, weight_decay=0.25)
    >>> _ = optimizer.minimize(lambda: 2 * weight, [weight])
    >>> round(float(weight), 3)
    6.5

    Args:
        learning_rate: A number, scalar, function of no arguments, or schedule.
        beta_1: The momentum.
        beta_2: The decay rate of `v`.
        epsilon: Added to the root of `v`.
        weight_decay: The multiple of the variable that is added to the normalised gradient.
        grad_averaging: Whether steps after the first are weighted by `1 - beta_1`.
        amsgrad: Whether to divide by the largest `v` so far.
        name: The optimizer's name.
        exclude_from_weight_decay: Regular expressions. A variable does not decay if one is found
            in its path, such as `dense/bias`.
        **kwargs: `clipnorm`, `clipvalue`, `global_clipnorm`, `lr` or `decay`.
    """

    def __init__(
        self,
        learning_rate: Hyper = 0.001,
        beta_1: Hyper = 0.9,
        beta_2: Hyper = 0.999,
        epsilon: float = 1e-7,
        weight_decay: Hyper = 0.0,
        grad_averaging: bool = False,
        amsgrad: bool = False,
        name: str = "NovoGrad",
        *,
        exclude_from_weight_decay: Iterable[str] | None = None,
        **kwargs: object,
    ) -> None:
        hypers = {
            "beta_1": _arguments.scalar(beta_1, "beta_1", 0, 1),
            "beta_2": _arguments.scalar(beta_2, "beta_2", 0, 1),
            "weight_decay": _arguments.scalar(weight_decay, "weight_decay", 0),
            "grad_averaging": bool(grad_averaging),
        }
        settings = {"epsilon": _arguments.epsilon(epsilon), "amsgrad": bool(amsgrad)}
        super().__init__(name, learning_rate, hypers, settings, **kwargs)
        self._start_exclusions(exclude_from_weight_decay)

    def _slot_layout(self) -> Sequence[Slot]:
        # `vhat` repeats one number in the variable's shape, which is how 0.23 stored it.
        return [Slot("m"), Slot("v", scalar=True), *[Slot("vhat")] * self.amsgrad]

    def _derive(self, c: Scalars) -> dict[str, tf.Tensor]:
        later = tf.cast(c.step > 1, c.step.dtype)
        weight = 1 - later * c.grad_averaging * c.beta_1
        return {"rate": c.lr * weight, "beta_2": later * c.beta_2}

    def _update(self, view: View, c: Scalars) -> None:
        v = _pieces.moment(view.all_rows(), "v", c.beta_2, _pieces.squared_norm(view.gradient))
        if self.amsgrad:
            peak = tf.reduce_max(_pieces.running_maximum(view.all_rows(), "vhat", v))
            v = with_nan_of(v, peak)
        direction = view.gradient / (tf.sqrt(v) + c.epsilon)
        if self._do_use_weight_decay(self._model_variable(view.variable)):
            direction += c.weight_decay * view.weights
        view.subtract(-view.write("m", c.beta_1 * view.read("m") - c.rate * direction))

    def get_config(self) -> dict[str, object]:
        config = super().get_config()
        return {**config, "grad_averaging": bool(config["grad_averaging"])}
