"""Adam with a step size for each variable, for large batches."""

import warnings
from collections.abc import Iterable
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime.keras.annotations import Variable
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons.optimizers import _adam, _arguments, _pieces
from tensorflow_addons.optimizers._arguments import Hyper
from tensorflow_addons.optimizers._exclusions import Excluding
from tensorflow_addons.optimizers._rule import Scalars
from tensorflow_addons.optimizers._view import View


@register
class LAMB(Excluding, _adam.TwoMoments):
    """Adam's direction plus weight decay, scaled to `learning_rate` times the variable's norm.

    A sparse gradient acts as a dense one with rows of zeros. See You et al., "Large Batch
    Optimization for Deep Learning: Training BERT in 76 minutes".

    With weights `w`, gradient `g`, learning rate `lr` and step `t` from 1:

        m = beta_1 * m + (1 - beta_1) * g
        v = beta_2 * v + (1 - beta_2) * g**2
        d = m / (1 - beta_1**t) / (sqrt(v / (1 - beta_2**t)) + epsilon) + weight_decay * w
        w -= lr * norm(w) / norm(d) * d  # The ratio is 1 if either norm is 0.

    >>> weight = tf.Variable(8.0)
    >>> optimizer = tfa.optimizers.LAMB(learning_rate=0.25)
    >>> _ = optimizer.minimize(lambda: 2 * weight, [weight])
    >>> round(float(weight), 3)
    6.0

    Args:
        learning_rate: A number, scalar, function of no arguments, or schedule.
        beta_1: The decay rate of the first moment.
        beta_2: The decay rate of the second moment.
        epsilon: Added to the root of the corrected second moment.
        weight_decay: The multiple of the variable that is added to the direction.
        exclude_from_weight_decay: Regular expressions. A variable does not decay if one is found
            in its path, such as `dense/bias`.
        exclude_from_layer_adaptation: Likewise for variables whose direction is not scaled by
            their norm. If it is `None`, `exclude_from_weight_decay` serves.
        name: The optimizer's name.
        **kwargs: `clipnorm`, `clipvalue`, `global_clipnorm`, `lr` or `decay`.
    """

    def __init__(
        self,
        learning_rate: Hyper = 0.001,
        beta_1: Hyper = 0.9,
        beta_2: Hyper = 0.999,
        epsilon: float = 1e-6,
        weight_decay: Hyper = 0.0,
        exclude_from_weight_decay: Iterable[str] | None = None,
        exclude_from_layer_adaptation: Iterable[str] | None = None,
        name: str = "LAMB",
        **kwargs: Any,
    ) -> None:
        if "weight_decay_rate" in kwargs:
            message = "`weight_decay_rate` is an old name for `weight_decay`."
            warnings.warn(message, DeprecationWarning, stacklevel=2)
            weight_decay = kwargs.pop("weight_decay_rate")
        undecayed = _arguments.patterns(exclude_from_weight_decay, "exclude_from_weight_decay")
        unscaled = _arguments.patterns(
            exclude_from_layer_adaptation, "exclude_from_layer_adaptation"
        )
        hypers = {**_arguments.betas(beta_1, beta_2), "weight_decay": weight_decay}
        settings = {
            "epsilon": _arguments.epsilon(epsilon),
            "exclude_from_layer_adaptation": undecayed if unscaled is None else unscaled,
        }
        super().__init__(name, learning_rate, hypers, settings, **kwargs)
        self._start_exclusions(undecayed)

    def _do_layer_adaptation(self, variable: Variable) -> bool:
        variable = self._model_variable(variable)
        return not _arguments.matches(variable, self.exclude_from_layer_adaptation)

    def _derive(self, c: Scalars) -> dict[str, tf.Tensor]:
        # The direction is kept divided by the bias correction, which saves a pass over it.
        root = tf.sqrt(_pieces.bias(c.beta_2, c.step))
        correction = root / _pieces.bias(c.beta_1, c.step)
        return {
            "correction": correction,
            "epsilon": c.epsilon * root,
            "weight_decay": c.weight_decay / correction,
        }

    def _update(self, view: View, c: Scalars) -> None:
        view, variable = view.densified(), self._model_variable(view.variable)
        m, v = self._moments(view, c)
        direction = m / (tf.sqrt(v) + c.epsilon)
        if self._do_use_weight_decay(variable):
            direction += c.weight_decay * view.weights
        scale = c.correction
        if self._do_layer_adaptation(variable):
            scale = _pieces.trust_ratio(view.weights, direction, default=scale)
        view.subtract(c.lr * scale * direction)

    def get_config(self) -> dict[str, object]:
        return {"exclude_from_weight_decay": None, **super().get_config()}
