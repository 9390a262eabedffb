"""The sparsemax activation as a layer."""

import tensorflow as tf

from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras.annotations import Shapes
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons.activations.sparsemax import sparsemax
from tensorflow_addons.layers._same_shape import SameShapeLayer


@register
class Sparsemax(SameShapeLayer):
    """Applies `tfa.activations.sparsemax`.

    Args:
        axis: The axis along which the output sums to one.
    """

    def __init__(self, axis: int = -1, **kwargs: object) -> None:
        super().__init__(**kwargs)
        self.axis = layer_checks.integer(axis, "axis", None)

    def build(self, input_shape: Shapes) -> None:
        layer_checks.resolve_axes([self.axis], layer_checks.shape(input_shape))
        super().build(input_shape)

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        return sparsemax(inputs, self.axis)

    def get_config(self) -> dict[str, object]:
        return {**super().get_config(), "axis": self.axis}
