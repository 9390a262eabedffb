"""The cost volume of optical-flow networks."""

from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import layer_compat, layer_config
from tensorflow_addons._runtime.keras.annotations import Shapes
from tensorflow_addons._runtime.keras.compat import keras, register
from tensorflow_addons.layers import _correlation_cost_geometry as geometry
from tensorflow_addons.layers import _correlation_cost_op
from tensorflow_addons.utils.keras_utils import normalize_data_format

_NUMBERS = ("kernel_size", "max_displacement", "stride_1", "stride_2", "pad")


@register
class CorrelationCost(keras.layers.Layer):
    """Compares each patch of one feature map with nearby patches of another (arXiv:1504.06852).

    The input is a list of two maps of the same shape. The output has one channel for each
    displacement, row by row: the mean of the products of the two patches over their pixels and
    channels. Along an axis there are `2 * (max_displacement // stride_2) + 1` displacements and
    `(size + 2 * (pad - max_displacement) - kernel_size) // stride_1 + 1` outputs.

    >>> layer = tfa.layers.CorrelationCost(1, 4, 1, 2, 4, "channels_last")
    >>> layer([tf.ones((2, 6, 8, 3)), tf.ones((2, 6, 8, 3))]).shape
    TensorShape([2, 6, 8, 25])

    Args:
        kernel_size: The odd height and width of a patch.
        max_displacement: How far, in pixels, the patch of the second map moves each way.
        stride_1: The step between the patches of the first map.
        stride_2: The step between displacements.
        pad: The zeros on each side of both maps. The first patch starts at pixel
            `max_displacement - pad`.
        data_format: "channels_last" or "channels_first", for the inputs and the output.
        pad_by_strides: Whether it starts at `max_displacement - pad * stride_1` instead, as in
            0.23's CPU kernel. It is for weights that were trained so.
        **kwargs: Those of a Keras layer.
    """

    def __init__(
        self,
        kernel_size: int,
        max_displacement: int,
        stride_1: int,
        stride_2: int,
        pad: int,
        data_format: str,
        *,
        pad_by_strides: bool = False,
        **kwargs: object,
    ) -> None:
        super().__init__(**kwargs)
        numbers = kernel_size, max_displacement, stride_1, stride_2, pad
        checked = geometry.check_settings(geometry.Settings(*numbers, "", pad_by_strides))
        self.kernel_size, self.max_displacement = checked.kernel_size, checked.max_displacement
        self.stride_1, self.stride_2 = checked.stride_1, checked.stride_2
        self.pad, self.pad_by_strides = checked.pad, checked.pad_by_strides
        self.data_format = normalize_data_format(data_format)

    def _settings(self) -> geometry.Settings:
        layout = "NCHW" if self.data_format == "channels_first" else "NHWC"
        numbers = [getattr(self, name) for name in _NUMBERS]
        return geometry.Settings._make([*numbers, layout, self.pad_by_strides])

    def build(self, input_shape: Shapes) -> None:
        self.compute_output_shape(input_shape)
        self.built = True

    def call(self, inputs: list[tf.Tensor]) -> tf.Tensor:
        if not (isinstance(inputs, (list, tuple)) and len(inputs) == 2):
            raise ValueError(f"`inputs` must be a list of 2 tensors, got {inputs!r:.200}.")
        return _correlation_cost_op.correlation_cost(inputs[0], inputs[1], self._settings())

    def compute_output_shape(self, input_shape: Shapes) -> Shapes:
        a, b = layer_checks.shapes(input_shape, "inputs", (2,))
        return layer_compat.output_shape(geometry.costs_shape(self._settings(), a, b))

    def get_config(self) -> dict[str, object]:
        config = layer_config.config_of(self, *_NUMBERS, "data_format", "pad_by_strides")
        return {**super().get_config(), **config}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "CorrelationCost":
        # A config without the option was stored when every layer padded by strides.
        return super().from_config({"pad_by_strides": config.get("stride_1") != 1, **config})
