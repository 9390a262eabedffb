"""Adam with steps scaled by how predictable the gradient is."""

from collections.abc import Iterable

import tensorflow as tf

from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons.optimizers import _pieces
from tensorflow_addons.optimizers._arguments import Hyper
from tensorflow_addons.optimizers._rectified import Rectified
from tensorflow_addons.optimizers._rule import Scalars
from tensorflow_addons.optimizers._view import View


@register
class AdaBelief(Rectified):
    """`RectifiedAdam` whose second moment is that of the gradient minus the first moment.

    It has the arguments of `RectifiedAdam`, and treats sparse gradients as that does. See Zhuang
    et al., "AdaBelief Optimizer: Adapting Stepsizes by the Belief in Observed Gradients".

    With weights `w`, gradient `g`, learning rate `lr` and step `t` from 1:

        m = beta_1 * m + (1 - beta_1) * g
        v = beta_2 * v + (1 - beta_2) * (g - m)**2 + epsilon
        d = m / (1 - beta_1**t) / (sqrt(v / (1 - beta_2**t)) + epsilon)
        w -= lr * (d + weight_decay * w)  # With `rectify`, d is damped as in RectifiedAdam.

    >>> weight = tf.Variable(8.0)
    >>> optimizer = tfa.optimizers.AdaBelief(learning_rate=0.9, rectify=False)
    >>> _ = optimizer.minimize(lambda: 2 * weight, [weight])
    >>> round(float(weight), 3)
    7.0

    Args:
        epsilon: Added to the stored second moment at each step, and again to its root.
        rectify: Whether to damp the early steps. If not, every step is adaptive.
    """

    def __init__(
        self,
        learning_rate: Hyper = 0.001,
        beta_1: Hyper = 0.9,
        beta_2: Hyper = 0.999,
        epsilon: float = 1e-14,
        weight_decay: Hyper = 0.0,
        amsgrad: bool = False,
        rectify: bool = True,
        sma_threshold: Hyper = 5.0,
        total_steps: int = 0,
        warmup_proportion: Hyper = 0.1,
        min_lr: Hyper = 0.0,
        name: str = "AdaBelief",
        *,
        exclude_from_weight_decay: Iterable[str] | None = None,
        **kwargs: object,
    ) -> None:
        super().__init__(
            name,
            learning_rate,
            {"amsgrad": bool(amsgrad), "rectify": bool(rectify)},
            beta_1=beta_1,
            beta_2=beta_2,
            epsilon=epsilon,
            weight_decay=weight_decay,
            sma_threshold=sma_threshold,
            total_steps=total_steps,
            warmup_proportion=warmup_proportion,
            min_lr=min_lr,
            exclude_from_weight_decay=exclude_from_weight_decay,
            **kwargs,
        )

    def _second_moment(self, view: View, c: Scalars, m: tf.Tensor) -> tf.Tensor:
        surprise = tf.math.squared_difference(view.gradient, m)
        return _pieces.moment(view, "v", c.beta_2, surprise, decay_all_rows=True, plus=c.epsilon)
