"""An LSTM cell with layer normalization."""

from typing import ClassVar

import tensorflow as tf

from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import layer_compat, layer_config
from tensorflow_addons._runtime.keras.annotations import Nest, Shapes, Training
from tensorflow_addons._runtime.keras.compat import keras, register_cell
from tensorflow_addons._runtime.keras.subclasses import RefusesDeadHooks
from tensorflow_addons.rnn import _steps
from tensorflow_addons.rnn._lstm import CheckedLSTMCell
from tensorflow_addons.utils.types import Activation, Constraint, Initializer, Regularizer


@register_cell
class LayerNormLSTMCell(RefusesDeadHooks, CheckedLSTMCell):
    """An LSTM cell that normalizes its input term, recurrent term and carry (arXiv:1607.06450).

    The state is `[output, carry]`, and holds the carry as normalized. The arguments up to
    `recurrent_dropout` are those of `keras.layers.LSTMCell`.

    >>> tf.keras.layers.RNN(tfa.rnn.LayerNormLSTMCell(4))(tf.ones((2, 5, 3))).shape
    TensorShape([2, 4])

    Args:
        norm_gamma_initializer: For the scale of each normalization.
        norm_beta_initializer: For the offset of each normalization.
        norm_epsilon: Added to each variance.
    """

    _DEAD_HOOKS: ClassVar = {"__init__": "_create_norm_layer"}

    def __init__(
        self,
        units: int,
        activation: Activation = "tanh",
        recurrent_activation: Activation = "sigmoid",
        use_bias: bool = True,
        kernel_initializer: Initializer = "glorot_uniform",
        recurrent_initializer: Initializer = "orthogonal",
        bias_initializer: Initializer = "zeros",
        unit_forget_bias: bool = True,
        kernel_regularizer: Regularizer = None,
        recurrent_regularizer: Regularizer = None,
        bias_regularizer: Regularizer = None,
        kernel_constraint: Constraint = None,
        recurrent_constraint: Constraint = None,
        bias_constraint: Constraint = None,
        dropout: float = 0.0,
        recurrent_dropout: float = 0.0,
        norm_gamma_initializer: Initializer = "ones",
        norm_beta_initializer: Initializer = "zeros",
        norm_epsilon: float = 1e-3,
        **kwargs: object,
    ) -> None:
        super().__init__(
            units,
            activation,
            recurrent_activation,
            use_bias,
            kernel_initializer,
            recurrent_initializer,
            bias_initializer,
            unit_forget_bias,
            kernel_regularizer,
            recurrent_regularizer,
            bias_regularizer,
            kernel_constraint,
            recurrent_constraint,
            bias_constraint,
            dropout,
            recurrent_dropout,
            **kwargs,
        )
        layer_config.set_options(
            self,
            norm_gamma_initializer=norm_gamma_initializer,
            norm_beta_initializer=norm_beta_initializer,
        )
        self.norm_epsilon = layer_checks.number(norm_epsilon, "norm_epsilon")
        self.kernel_norm = self._make_norm("kernel_norm")
        self.recurrent_norm = self._make_norm("recurrent_norm")
        self.state_norm = self._make_norm("state_norm")
        layer_compat.freeze_children(self)

    def _make_norm(self, name: str) -> keras.layers.LayerNormalization:
        return keras.layers.LayerNormalization(
            epsilon=self.norm_epsilon,
            gamma_initializer=layer_config.redraw(self.norm_gamma_initializer),
            beta_initializer=layer_config.redraw(self.norm_beta_initializer),
            dtype=self.dtype_policy,
            name=name,
        )

    def build(self, input_shape: Shapes) -> None:
        super().build(input_shape)
        layer_compat.build_child(self.kernel_norm, (None, 4 * self.units))
        layer_compat.build_child(self.recurrent_norm, (None, 4 * self.units))
        layer_compat.build_child(self.state_norm, (None, self.units))

    def call(
        self, inputs: tf.Tensor, states: Nest, training: Training = None
    ) -> tuple[tf.Tensor, list[tf.Tensor]]:
        previous, carry = _steps.unpack(states, 2, inputs)
        inputs, previous = layer_compat.cell_dropout(self, inputs, previous, training)
        total = self.kernel_norm(tf.matmul(inputs, self.kernel))
        total += self.recurrent_norm(tf.matmul(previous, self.recurrent_kernel))
        if self.use_bias:
            total = tf.nn.bias_add(total, self.bias)
        admit, keep, candidate, emit = tf.split(total, 4, axis=-1)

        gate = self.recurrent_activation
        carry = self.state_norm(gate(keep) * carry + gate(admit) * self.activation(candidate))
        output = gate(emit) * self.activation(carry)
        return output, [output, carry]

    def get_config(self) -> dict[str, object]:
        names = "norm_gamma_initializer", "norm_beta_initializer", "norm_epsilon"
        return {**super().get_config(), **layer_config.config_of(self, *names)}
