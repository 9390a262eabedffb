"""The cell found by neural architecture search."""

import tensorflow as tf

from tensorflow_addons._runtime import extremes
from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import layer_config
from tensorflow_addons._runtime.keras.annotations import Nest, Shapes, Variable
from tensorflow_addons._runtime.keras.compat import register_cell
from tensorflow_addons.rnn import _steps
from tensorflow_addons.rnn.abstract_rnn_cell import AbstractRNNCell
from tensorflow_addons.utils.types import Initializer

_BRANCHES = 8


@register_cell
class NASCell(AbstractRNNCell):
    """The recurrent cell of Zoph and Le (arXiv:1611.01578). Its state is `[carry, output]`.

    >>> tf.keras.layers.RNN(tfa.rnn.NASCell(4, projection=2))(tf.ones((3, 5, 6))).shape
    TensorShape([3, 2])

    Args:
        units: The size of the carry.
        projection: The size to project the output to. None leaves it at `units`.
        use_bias: Whether to add a bias to the recurrent term.
        kernel_initializer: For the input weights.
        recurrent_initializer: For the recurrent weights.
        projection_initializer: For the projection.
        bias_initializer: For the bias.
    """

    def __init__(
        self,
        units: int,
        projection: int | None = None,
        use_bias: bool = False,
        kernel_initializer: Initializer = "glorot_uniform",
        recurrent_initializer: Initializer = "glorot_uniform",
        projection_initializer: Initializer = "glorot_uniform",
        bias_initializer: Initializer = "zeros",
        **kwargs: object,
    ) -> None:
        super().__init__(**kwargs)
        self.units = layer_checks.integer(units, "units")
        self.projection = (
            None if projection is None else layer_checks.integer(projection, "projection")
        )
        self.use_bias = layer_checks.flag(use_bias, "use_bias")
        layer_config.set_options(
            self,
            kernel_initializer=kernel_initializer,
            recurrent_initializer=recurrent_initializer,
            projection_initializer=projection_initializer,
            bias_initializer=bias_initializer,
        )

    @property
    def state_size(self) -> list[int]:
        return [self.units, self.output_size]

    @property
    def output_size(self) -> int:
        return self.projection or self.units

    def build(self, inputs_shape: Shapes) -> None:
        def add(name: str, option: str, *shape: int) -> Variable:
            return layer_config.add_weight(self, name, shape, like=option)

        features, width = _steps.input_size(inputs_shape), _BRANCHES * self.units
        self.recurrent_kernel = add("recurrent_kernel", "recurrent", self.output_size, width)
        self.kernel = add("kernel", "kernel", features, width)
        if self.use_bias:
            self.bias = add("bias", "bias", width)
        if self.projection:
            self.projection_weights = add(
                "projection_weights", "projection", self.units, self.projection
            )
        super().build(inputs_shape)

    def call(  # type: ignore[override]
        self, inputs: tf.Tensor, state: Nest
    ) -> tuple[tf.Tensor, list[tf.Tensor]]:
        carry, previous = _steps.unpack(state, 2, inputs)
        recurrent = tf.matmul(previous, self.recurrent_kernel)
        if self.use_bias:
            recurrent = tf.nn.bias_add(recurrent, self.bias)
        from_input = tf.split(tf.matmul(inputs, self.kernel), _BRANCHES, axis=-1)
        from_state = tf.split(recurrent, _BRANCHES, axis=-1)
        z = [
            from_input[i] * from_state[i] if i == 3 else from_input[i] + from_state[i]
            for i in range(_BRANCHES)
        ]

        tanh, sigmoid = tf.tanh, tf.sigmoid
        update = tanh(sigmoid(z[0]) * extremes.at_least(z[1], 0))
        carry = tanh(update + carry) * tanh(sigmoid(z[2]) + extremes.at_least(z[3], 0))
        gate = tanh(tanh(tanh(z[4]) * sigmoid(z[5])) + sigmoid(tanh(z[6]) + sigmoid(z[7])))
        output = tanh(carry * gate)
        if self.projection:
            output = tf.matmul(output, self.projection_weights)
        return output, [carry, output]

    def get_config(self) -> dict[str, object]:
        config = layer_config.config_of(
            self,
            "units",
            "projection",
            "use_bias",
            "kernel_initializer",
            "recurrent_initializer",
            "projection_initializer",
            "bias_initializer",
        )
        return {**super().get_config(), **config}
