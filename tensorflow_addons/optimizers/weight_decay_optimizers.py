"""Adam and SGD with decoupled weight decay."""

from collections.abc import Sequence
from typing import Any

from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons._runtime.keras.optimizer.slots import Slot
from tensorflow_addons.optimizers import _arguments
from tensorflow_addons.optimizers._adam import Adam
from tensorflow_addons.optimizers._arguments import Hyper
from tensorflow_addons.optimizers._decoupled_decay import DecoupledWeightDecayExtension
from tensorflow_addons.optimizers._extended import extend_with_decoupled_weight_decay
from tensorflow_addons.optimizers._rule import Rule, Scalars
from tensorflow_addons.optimizers._view import View

__all__ = ["SGDW", "AdamW", "DecoupledWeightDecayExtension", "extend_with_decoupled_weight_decay"]


@register
class AdamW(DecoupledWeightDecayExtension, Adam):
    """Adam, after taking `weight_decay * variable` off each variable.

    This is not Keras's `AdamW`, which multiplies the decay by the learning rate. With a sparse
    gradient only its rows decay, while Adam's step covers all rows.

    With weights `w`, gradient `g`, learning rate `lr` and step `t` from 1:

        w -= weight_decay * w
        m = beta_1 * m + (1 - beta_1) * g
        v = beta_2 * v + (1 - beta_2) * g**2
        w -= lr * sqrt(1 - beta_2**t) / (1 - beta_1**t) * m / (sqrt(v) + epsilon)

    >>> weight = tf.Variable(8.0)
    >>> optimizer = tfa.optimizers.AdamW(weight_decay=0.25, learning_rate=0.5)
    >>> _ = optimizer.minimize(lambda: 2 * weight, [weight])
    >>> round(float(weight), 3)
    5.5

    Args:
        weight_decay: A number, scalar, function of no arguments, or schedule.
        learning_rate: Likewise.
        beta_1: The decay rate of the first moment.
        beta_2: The decay rate of the second moment.
        epsilon: Added to the root of the second moment.
        amsgrad: Whether to divide by the largest second moment so far.
        name: The optimizer's name.
        **kwargs: `exclude_from_weight_decay` (see `DecoupledWeightDecayExtension`), `clipnorm`,
            `clipvalue`, `global_clipnorm`, `lr` or `decay`.
    """

    def __init__(
        self,
        weight_decay: Hyper,
        learning_rate: Hyper = 0.001,
        beta_1: Hyper = 0.9,
        beta_2: Hyper = 0.999,
        epsilon: float = 1e-7,
        amsgrad: bool = False,
        name: str = "AdamW",
        **kwargs: Any,
    ) -> None:
        super().__init__(
            weight_decay,
            learning_rate=learning_rate,
            beta_1=beta_1,
            beta_2=beta_2,
            epsilon=epsilon,
            amsgrad=amsgrad,
            name=name,
            **kwargs,
        )


class _SGD(Rule):
    _MOMENTUM = "momentum"

    def __init__(
        self, learning_rate: Hyper, momentum: Hyper, nesterov: bool, name: str, **kwargs: Any
    ) -> None:
        hypers = {"momentum": _arguments.scalar(momentum, "momentum", 0, 1)}
        super().__init__(name, learning_rate, hypers, {"nesterov": bool(nesterov)}, **kwargs)
        self._has_momentum = not _arguments.is_zero(momentum)

    def _slot_layout(self) -> Sequence[Slot]:
        return [Slot("momentum")] * self._has_momentum

    def _update(self, view: View, c: Scalars) -> None:
        change = c.lr * view.gradient
        if self._has_momentum:
            velocity = view.write("momentum", c.momentum * view.read("momentum") - change)
            change = change - c.momentum * velocity if self.nesterov else -velocity
        view.subtract(change)


@register
class SGDW(DecoupledWeightDecayExtension, _SGD):
    """Gradient descent, after taking `weight_decay * variable` off each variable.

    The decay is not multiplied by the learning rate. A sparse gradient touches only its rows.

    With weights `w`, gradient `g` and learning rate `lr`:

        w -= weight_decay * w
        velocity = momentum * velocity - lr * g
        w += (momentum * velocity - lr * g) if nesterov else velocity

    >>> weight = tf.Variable(8.0)
    >>> optimizer = tfa.optimizers.SGDW(weight_decay=0.25, learning_rate=0.5)
    >>> _ = optimizer.minimize(lambda: 2 * weight, [weight])
    >>> float(weight)
    5.0

    Args:
        weight_decay: A number, scalar, function of no arguments, or schedule.
        learning_rate: Likewise.
        momentum: The share of the last step that carries over, from 0 to 1.
        nesterov: Whether to use Nesterov's momentum.
        name: The optimizer's name.
        **kwargs: `exclude_from_weight_decay` (see `DecoupledWeightDecayExtension`), `clipnorm`,
            `clipvalue`, `global_clipnorm`, `lr` or `decay`.
    """

    def __init__(
        self,
        weight_decay: Hyper,
        learning_rate: Hyper = 0.001,
        momentum: Hyper = 0.0,
        nesterov: bool = False,
        name: str = "SGDW",
        **kwargs: Any,
    ) -> None:
        super().__init__(
            weight_decay,
            learning_rate=learning_rate,
            momentum=momentum,
            nesterov=nesterov,
            name=name,
            **kwargs,
        )
