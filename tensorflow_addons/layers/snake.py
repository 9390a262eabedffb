"""The Snake activation with a learned frequency."""

from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime import layer_compat, layer_config
from tensorflow_addons._runtime.keras_compat import register
from tensorflow_addons.activations.snake import snake
from tensorflow_addons.layers._same_shape import SameShapeLayer
from tensorflow_addons.utils.types import Initializer


@register
class Snake(SameShapeLayer):
    """Applies `tfa.activations.snake` with one trainable scalar, `frequency`.

    Args:
        frequency_initializer: For that scalar.
    """

    def __init__(self, frequency_initializer: Initializer = "ones", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        layer_config.set_options(self, frequency_initializer=frequency_initializer)
        self.frequency = self.add_weight(
            name="frequency", shape=(), initializer=self.frequency_initializer
        )

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        return snake(inputs, layer_compat.stored(self.frequency))

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), **layer_config.config_of(self, "frequency_initializer")}
