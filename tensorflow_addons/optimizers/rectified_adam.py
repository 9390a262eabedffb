"""Adam without the need for a warm-up."""

from collections.abc import Iterable

import tensorflow as tf

from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons.optimizers import _pieces
from tensorflow_addons.optimizers._arguments import Hyper
from tensorflow_addons.optimizers._rectified import Rectified
from tensorflow_addons.optimizers._rule import Scalars
from tensorflow_addons.optimizers._view import View


@register
class RectifiedAdam(Rectified):
    """RAdam: Adam with its early steps damped by the uncertainty of the second moment.

    With a sparse gradient all moments decay, but only the given rows move. See Liu et al., "On the
    Variance of the Adaptive Learning Rate and Beyond".

    With weights `w`, gradient `g`, learning rate `lr` and step `t` from 1:

        m = beta_1 * m + (1 - beta_1) * g
        v = beta_2 * v + (1 - beta_2) * g**2
        limit = 2 / (1 - beta_2) - 1
        n = limit - 2 * t * beta_2**t / (1 - beta_2**t)
        d = m / (1 - beta_1**t)
        if n >= sma_threshold and n > 4:
            r = sqrt((n - 4) * (n - 2) * limit / ((limit - 4) * (limit - 2) * n))
            d *= r / (sqrt(v / (1 - beta_2**t)) + epsilon)
        w -= lr * (d + weight_decay * w)

    >>> weight = tf.Variable(8.0)
    >>> optimizer = tfa.optimizers.RectifiedAdam(learning_rate=0.5)
    >>> _ = optimizer.minimize(lambda: 2 * weight, [weight])
    >>> round(float(weight), 3)
    7.0

    Args:
        learning_rate: A number, scalar, function of no arguments, or schedule.
        beta_1: The decay rate of the first moment.
        beta_2: The decay rate of the second moment.
        epsilon: Added to the root of the corrected second moment.
        weight_decay: Each step takes off `learning_rate * weight_decay * variable`. It may be a
            schedule.
        amsgrad: Whether to divide by the largest second moment so far.
        sma_threshold: Steps use momentum alone until the second moment is worth a plain average
            of this many samples, and of more than 4.
        total_steps: If positive, the learning rate rises linearly from zero, and then falls
            linearly to reach `min_lr` at this step.
        warmup_proportion: The share of `total_steps` in which the rate rises.
        min_lr: The learning rate from `total_steps` on.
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
        amsgrad: bool = False,
        sma_threshold: Hyper = 5.0,
        total_steps: int = 0,
        warmup_proportion: Hyper = 0.1,
        min_lr: Hyper = 0.0,
        name: str = "RectifiedAdam",
        *,
        exclude_from_weight_decay: Iterable[str] | None = None,
        **kwargs: object,
    ) -> None:
        super().__init__(
            name,
            learning_rate,
            {"amsgrad": bool(amsgrad)},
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
        return _pieces.moment(view, "v", c.beta_2, tf.square(view.gradient), decay_all_rows=True)
