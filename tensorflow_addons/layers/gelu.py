"""The GELU activation as a layer."""

import tensorflow as tf

from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras.compat import register, register_former_name
from tensorflow_addons.activations.gelu import gelu
from tensorflow_addons.layers._same_shape import SameShapeLayer


@register
class GELU(SameShapeLayer):
    """Applies `tfa.activations.gelu`.

    Args:
        approximate: Whether to use the tanh approximation.
    """

    def __init__(self, approximate: bool = True, **kwargs: object) -> None:
        super().__init__(**kwargs)
        self.approximate = layer_checks.flag(approximate, "approximate")

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        return gelu(inputs, self.approximate)

    def get_config(self) -> dict[str, object]:
        return {**super().get_config(), "approximate": self.approximate}


# Files from before 0.23 name it so.
register_former_name("GeLU", GELU)
