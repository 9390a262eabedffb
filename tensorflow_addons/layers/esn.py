"""The echo state network layer."""

from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime.keras import layer_compat, layer_config
from tensorflow_addons._runtime.keras.annotations import Nest, Shapes, Training
from tensorflow_addons._runtime.keras.compat import keras, register
from tensorflow_addons.rnn import esn_cell
from tensorflow_addons.utils.types import Activation, Initializer


def _of_cell(name: str) -> property:
    def read(self: keras.layers.Layer) -> object:
        return getattr(self.cell, name)

    read.__doc__ = f"The cell's `{name}`."
    return property(read)


@register
class ESN(keras.layers.RNN):
    """Runs a `tfa.rnn.ESNCell`, a fixed random reservoir, over a sequence.

    The arguments up to `bias_initializer` are those of the cell, and the rest those of
    `keras.layers.RNN`. The layer has no trainable weights; train a readout after it.

    >>> tfa.layers.ESN(4, return_sequences=True)(tf.ones((2, 5, 3))).shape
    TensorShape([2, 5, 4])
    """

    units = _of_cell("units")
    connectivity = _of_cell("connectivity")
    leaky = _of_cell("leaky")
    spectral_radius = _of_cell("spectral_radius")
    use_norm2 = _of_cell("use_norm2")
    use_bias = _of_cell("use_bias")
    activation = _of_cell("activation")
    kernel_initializer = _of_cell("kernel_initializer")
    recurrent_initializer = _of_cell("recurrent_initializer")
    bias_initializer = _of_cell("bias_initializer")

    def __init__(
        self,
        units: int,
        connectivity: float = 0.1,
        leaky: float = 1,
        spectral_radius: float = 0.9,
        use_norm2: bool = False,
        use_bias: bool = True,
        activation: Activation = "tanh",
        kernel_initializer: Initializer = "glorot_uniform",
        recurrent_initializer: Initializer = "glorot_uniform",
        bias_initializer: Initializer = "zeros",
        return_sequences: bool = False,
        go_backwards: bool = False,
        unroll: bool = False,
        **kwargs: object,
    ) -> None:
        cell = esn_cell.ESNCell(
            units,
            connectivity,
            leaky,
            spectral_radius,
            use_norm2,
            use_bias,
            activation,
            kernel_initializer,
            recurrent_initializer,
            bias_initializer,
            dtype=kwargs.get("dtype"),
        )
        super().__init__(
            cell,
            return_sequences=return_sequences,
            go_backwards=go_backwards,
            unroll=unroll,
            **layer_compat.rnn_options(kwargs),
        )
        self.supports_masking = True

    # Keras 3 matches the arguments of these two against those of `call`, by name.

    def build(self, input_shape: Shapes) -> None:
        super().build(input_shape)

    def compute_output_shape(self, input_shape: Shapes) -> Shapes:
        return super().compute_output_shape(input_shape)

    def call(
        self,
        inputs: tf.Tensor,
        mask: Nest | None = None,
        training: Training = None,
        initial_state: Nest | None = None,
    ) -> Nest:
        mask = layer_compat.mask_argument(mask, inputs)
        return super().call(inputs, mask=mask, training=training, initial_state=initial_state)

    def get_config(self) -> dict[str, object]:
        config = {**super().get_config(), **layer_config.config_of(self, *esn_cell.ARGUMENTS)}
        config.pop("cell", None)
        return config

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "ESN":
        return cls(**config)
