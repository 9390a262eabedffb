"""A simple recurrent cell with layer normalization."""

import tensorflow as tf

from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import layer_compat, layer_config
from tensorflow_addons._runtime.keras.annotations import Nest, Shapes, Training
from tensorflow_addons._runtime.keras.compat import keras, register_cell
from tensorflow_addons.rnn import _steps
from tensorflow_addons.utils.types import Activation, Constraint, Initializer, Regularizer


@register_cell
class LayerNormSimpleRNNCell(_steps.ZeroInitialState, keras.layers.SimpleRNNCell):
    """Computes `activation(normalize(x @ kernel + h @ recurrent_kernel) * gamma + bias)`.

    See arXiv:1607.06450. Arguments that are not listed are those of `keras.layers.SimpleRNNCell`.

    >>> tf.keras.layers.RNN(tfa.rnn.LayerNormSimpleRNNCell(4))(tf.ones((2, 5, 3))).shape
    TensorShape([2, 4])

    Args:
        layernorm_epsilon: Added to the variance.
        gamma_initializer: For the scale of the normalization.
        gamma_regularizer: For the same.
        gamma_constraint: For the same.
    """

    def __init__(
        self,
        units: int,
        activation: Activation = "tanh",
        use_bias: bool = True,
        layernorm_epsilon: float = 1e-5,
        kernel_initializer: Initializer = "glorot_uniform",
        recurrent_initializer: Initializer = "orthogonal",
        bias_initializer: Initializer = "zeros",
        gamma_initializer: Initializer = "ones",
        kernel_regularizer: Regularizer = None,
        recurrent_regularizer: Regularizer = None,
        bias_regularizer: Regularizer = None,
        gamma_regularizer: Regularizer = None,
        kernel_constraint: Constraint = None,
        recurrent_constraint: Constraint = None,
        bias_constraint: Constraint = None,
        gamma_constraint: Constraint = None,
        dropout: float = 0.0,
        recurrent_dropout: float = 0.0,
        **kwargs: object,
    ) -> None:
        super().__init__(
            layer_checks.integer(units, "units"),
            use_bias=layer_checks.flag(use_bias, "use_bias"),
            **_steps.dropout_rates(dropout=dropout, recurrent_dropout=recurrent_dropout),
            **layer_config.resolve(
                activation=activation,
                kernel_initializer=kernel_initializer,
                recurrent_initializer=recurrent_initializer,
                bias_initializer=bias_initializer,
                kernel_regularizer=kernel_regularizer,
                recurrent_regularizer=recurrent_regularizer,
                bias_regularizer=bias_regularizer,
                kernel_constraint=kernel_constraint,
                recurrent_constraint=recurrent_constraint,
                bias_constraint=bias_constraint,
            ),
            **kwargs,
        )
        self.layernorm = keras.layers.LayerNormalization(
            epsilon=layer_checks.number(layernorm_epsilon, "layernorm_epsilon"),
            center=False,
            dtype=self.dtype_policy,
            **layer_config.resolve(
                gamma_initializer=gamma_initializer,
                gamma_regularizer=gamma_regularizer,
                gamma_constraint=gamma_constraint,
            ),
        )
        layer_compat.freeze_children(self)

    def build(self, input_shape: Shapes) -> None:
        _steps.input_size(input_shape)
        super().build(input_shape)
        layer_compat.build_child(self.layernorm, (None, self.units))

    def call(
        self, inputs: tf.Tensor, states: Nest, training: Training = None
    ) -> tuple[tf.Tensor, Nest]:
        (previous,) = _steps.unpack(states, 1, inputs)
        inputs, previous = layer_compat.cell_dropout(self, inputs, previous, training)
        total = tf.matmul(inputs, self.kernel) + tf.matmul(previous, self.recurrent_kernel)
        total = self.layernorm(total)
        if self.use_bias:
            total = tf.nn.bias_add(total, self.bias)
        output = self.activation(total)
        return output, [output] if tf.nest.is_nested(states) else output

    def get_config(self) -> dict[str, object]:
        return {
            **super().get_config(),
            **layer_config.config_of(self.layernorm, *layer_config.option_names("gamma")),
            "layernorm_epsilon": self.layernorm.epsilon,
        }
