"""A residual connection whose branch is dropped at random."""

from collections.abc import Sequence

import tensorflow as tf

from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import layer_compat
from tensorflow_addons._runtime.keras.annotations import Training
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons._runtime.ops import seeds
from tensorflow_addons.layers._pair import PairLayer


@register
class StochasticDepth(PairLayer):
    """Adds `[shortcut, residual]`, leaving the residual out at random (arXiv:1603.09382).

    In training, one draw decides for the whole batch. In inference, the residual is scaled by
    `survival_probability`.

    >>> tfa.layers.StochasticDepth(0.75)([tf.ones((1, 1)), tf.ones((1, 1))]).numpy().tolist()
    [[1.75]]

    Args:
        survival_probability: The probability that the residual is kept.
    """

    _INPUTS = "x"

    def __init__(self, survival_probability: float = 0.5, **kwargs: object) -> None:
        super().__init__(**kwargs)
        self.survival_probability = layer_checks.number(
            survival_probability, "survival_probability", 0, 1
        )

    def call(self, x: Sequence[tf.Tensor], training: Training = None) -> tf.Tensor:
        shortcut, residual = self._unpack(x)
        weight = layer_compat.branch(
            training,
            lambda: tf.cast(seeds.uniform(()) < self.survival_probability, residual.dtype),
            lambda: tf.constant(self.survival_probability, residual.dtype),
        )
        return shortcut + weight * residual

    def get_config(self) -> dict[str, object]:
        return {**super().get_config(), "survival_probability": self.survival_probability}
