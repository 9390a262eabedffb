"""What RectifiedAdam and AdaBelief share: all but the second moment."""

from collections.abc import Iterable

import tensorflow as tf

from tensorflow_addons.optimizers import _adam, _arguments, _pieces
from tensorflow_addons.optimizers._arguments import Hyper
from tensorflow_addons.optimizers._exclusions import Excluding
from tensorflow_addons.optimizers._rule import Scalars
from tensorflow_addons.optimizers._view import View


class Rectified(Excluding, _adam.TwoMoments):
    """Momentum until the second moment can be trusted, and then a damped adaptive step."""

    rectify = True

    def __init__(
        self,
        name: str,
        learning_rate: Hyper,
        settings: dict[str, object],
        *,
        beta_1: Hyper,
        beta_2: Hyper,
        epsilon: float,
        weight_decay: Hyper,
        sma_threshold: Hyper,
        total_steps: int,
        warmup_proportion: Hyper,
        min_lr: Hyper,
        exclude_from_weight_decay: Iterable[str] | None,
        **kwargs: object,
    ) -> None:
        hypers = {
            **_arguments.betas(beta_1, beta_2),
            "weight_decay": weight_decay,
            "sma_threshold": sma_threshold,
            "total_steps": total_steps,
            "warmup_proportion": warmup_proportion,
            "min_lr": min_lr,
        }
        settings = {**settings, "epsilon": _arguments.epsilon(epsilon)}
        super().__init__(name, learning_rate, hypers, settings, **kwargs)
        self._start_exclusions(exclude_from_weight_decay)

    def _second_moment(self, view: View, c: Scalars, m: tf.Tensor) -> tf.Tensor:
        raise NotImplementedError

    def _derive(self, c: Scalars) -> dict[str, tf.Tensor]:
        lr = tf.where(c.total_steps > 0, _warmup_and_decline(c), c.lr)
        adaptive, damping = tf.constant(True), tf.ones_like(lr)
        if self.rectify:
            adaptive, damping = _rectification(c.beta_2, c.step, c.sma_threshold)
        # Until the step is adaptive, these make its denominator 1.
        root_scale = tf.where(adaptive, tf.math.rsqrt(_pieces.bias(c.beta_2, c.step)), 0)
        return {
            "lr": lr,
            "rate": lr * damping / _pieces.bias(c.beta_1, c.step),
            "root_scale": root_scale,
            "root_offset": tf.where(adaptive, c.epsilon, 1),
            "shrink": lr * c.weight_decay,
        }

    def _update(self, view: View, c: Scalars) -> None:
        m = _pieces.moment(view, "m", c.beta_1, view.gradient, decay_all_rows=True)
        v = self._peak(view, self._second_moment(view, c, m))
        change = c.rate * m / (tf.math.multiply_no_nan(tf.sqrt(v), c.root_scale) + c.root_offset)
        if self._do_use_weight_decay(self._model_variable(view.variable)):
            change += c.shrink * view.weights
        view.subtract(change)

    def get_config(self) -> dict[str, object]:
        config = super().get_config()
        steps = config["total_steps"]
        return {**config, "total_steps": int(steps) if isinstance(steps, float) else steps}


def _rectification(
    beta_2: tf.Tensor, step: tf.Tensor, threshold: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    """Whether the second moment can be trusted yet, and RAdam's factor on the step if so."""
    limit = 2 / (1 - beta_2) - 1
    length = limit - 2 * step * beta_2**step / _pieces.bias(beta_2, step)
    # The variance that the factor makes up for is finite only beyond 4.
    trusted = (length >= threshold) & (length > 4)
    ratio = (length - 4) * (length - 2) * limit / ((limit - 4) * (limit - 2) * length)
    return trusted, tf.sqrt(tf.where(trusted, ratio, tf.ones_like(ratio)))


def _warmup_and_decline(c: Scalars) -> tf.Tensor:
    warmup = c.total_steps * c.warmup_proportion
    declined = tf.minimum((c.step - warmup) / tf.maximum(c.total_steps - warmup, 1), 1)
    rising = c.lr * tf.math.divide_no_nan(c.step, warmup)
    return tf.where(c.step <= warmup, rising, c.lr + (c.min_lr - c.lr) * declined)
