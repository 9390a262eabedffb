"""The base of layers that merge two tensors element by element."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import layer_compat
from tensorflow_addons._runtime.keras.annotations import Nest, Shapes
from tensorflow_addons._runtime.keras.compat import keras


class PairLayer(keras.layers.Layer):
    """Takes a list of two tensors that broadcast, and passes on the first mask among them."""

    # The name of the argument of `call`, for errors.
    _INPUTS: str

    def __init__(self, **kwargs: object) -> None:
        super().__init__(**kwargs)
        self.supports_masking = True

    def build(self, input_shape: Shapes) -> None:
        self.compute_output_shape(input_shape)
        super().build(input_shape)

    def _unpack(self, inputs: Nest) -> list[tf.Tensor]:
        if not isinstance(inputs, (list, tuple)) or len(inputs) != 2:
            raise ValueError(f"`{self._INPUTS}` must be a list of 2 tensors, got {inputs!r:.200}.")
        return [checks.as_float_tensor(tensor, self._INPUTS) for tensor in inputs]

    def compute_mask(self, inputs: Nest, mask: Nest | None = None) -> Nest | None:
        masks = [item for item in tf.nest.flatten(mask) if item is not None]
        return masks[0] if masks else None

    def compute_output_shape(self, input_shape: Shapes) -> Shapes:
        first, second = layer_checks.shapes(input_shape, self._INPUTS, (2,))
        return layer_compat.output_shape(layer_checks.broadcast(first, second, self._INPUTS))
