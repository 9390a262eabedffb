"""The maxout activation."""

import tensorflow as tf

from tensorflow_addons._runtime import checks, extremes
from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import layer_compat
from tensorflow_addons._runtime.keras.annotations import Shapes
from tensorflow_addons._runtime.keras.compat import keras, register


@register
class Maxout(keras.layers.Layer):
    """Keeps the largest feature of each group (arXiv:1302.4389).

    The groups are strided: output `i` is the largest of inputs `i`, `i + num_units`, and so on.

    >>> tfa.layers.Maxout(2)(tf.constant([[1.0, 4.0, 3.0, 2.0]])).numpy().tolist()
    [[3.0, 4.0]]

    Args:
        num_units: The number of outputs along `axis`. It must divide the size of that axis.
        axis: The axis of the features.
    """

    def __init__(self, num_units: int, axis: int = -1, **kwargs: object) -> None:
        super().__init__(**kwargs)
        self.num_units = layer_checks.integer(num_units, "num_units")
        self.axis = layer_checks.integer(axis, "axis", None)
        self.supports_masking = True

    def build(self, input_shape: Shapes) -> None:
        self._checked_axis(input_shape)
        super().build(input_shape)

    def _checked_axis(self, input_shape: Shapes) -> int:
        shape = layer_checks.shape(input_shape)
        (axis,) = layer_checks.resolve_axes([self.axis], shape)
        size = shape[axis]
        if size is not None and (size == 0 or size % self.num_units):
            raise ValueError(
                f"`num_units` is {self.num_units}, which must divide the size of axis "
                f"{self.axis} of the input shape {shape}."
            )
        return axis

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        axis, sizes = self._checked_axis(inputs.shape), checks.dims(inputs)
        sizes[axis : axis + 1] = [sizes[axis] // self.num_units, self.num_units]
        return extremes.reduce_max(tf.reshape(inputs, sizes), axis)

    def compute_mask(self, inputs: tf.Tensor, mask: tf.Tensor | None = None) -> tf.Tensor | None:
        # A mask covers the leading axes, and no longer fits if one of those has shrunk.
        fits = mask is not None and self._checked_axis(inputs.shape) >= len(mask.shape)
        return mask if fits else None

    def compute_output_shape(self, input_shape: Shapes) -> Shapes:
        sizes = list(layer_checks.shape(input_shape))
        sizes[self._checked_axis(input_shape)] = self.num_units
        return layer_compat.output_shape(sizes)

    def get_config(self) -> dict[str, object]:
        return {**super().get_config(), "num_units": self.num_units, "axis": self.axis}
