"""The base of layers that keep the shape of their input."""

from tensorflow_addons._runtime.keras.annotations import Shapes
from tensorflow_addons._runtime.keras.compat import keras


class SameShapeLayer(keras.layers.Layer):
    """A layer whose output has the shape and the mask of its input."""

    def __init__(self, **kwargs: object) -> None:
        super().__init__(**kwargs)
        self.supports_masking = True

    def compute_output_shape(self, input_shape: Shapes) -> Shapes:
        return input_shape
