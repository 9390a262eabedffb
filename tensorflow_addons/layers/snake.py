"""The Snake activation with a learned frequency."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras import layer_compat, layer_config
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons.layers._same_shape import SameShapeLayer
from tensorflow_addons.utils.types import Initializer


@register
class Snake(SameShapeLayer):
    """Computes `x + sin(frequency * x)**2 / frequency` with a trainable scalar (arXiv:2006.08195).

    Args:
        frequency_initializer: For that scalar.
    """

    def __init__(self, frequency_initializer: Initializer = "ones", **kwargs: object) -> None:
        super().__init__(**kwargs)
        layer_config.set_options(self, frequency_initializer=frequency_initializer)
        self.frequency = self.add_weight(
            name="frequency", shape=(), initializer=self.frequency_initializer
        )

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        inputs = checks.as_float_tensor(inputs, "inputs")
        wide = checks.widen(inputs)
        frequency = tf.cast(layer_compat.stored(self.frequency), wide.dtype)
        # A tiny stand-in for zero gives the limit, and lets training move on from there.
        frequency = tf.where(tf.equal(frequency, 0), frequency + 1e-12, frequency)
        # Unlike `activations.snake`, this does not clip infinities, which is slow to differentiate.
        ripple = tf.square(tf.sin(frequency * wide)) * tf.math.reciprocal(frequency)
        return tf.cast(wide + ripple, inputs.dtype)

    def get_config(self) -> dict[str, object]:
        return {**super().get_config(), **layer_config.config_of(self, "frequency_initializer")}
