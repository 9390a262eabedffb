"""An LSTM cell whose gates see the carry."""

from typing import ClassVar

import tensorflow as tf

from tensorflow_addons._runtime.keras import layer_compat, layer_config
from tensorflow_addons._runtime.keras.annotations import Nest, Shapes, Training, Variable
from tensorflow_addons._runtime.keras.compat import register_cell
from tensorflow_addons._runtime.keras.subclasses import RefusesDeadHooks
from tensorflow_addons.rnn import _steps
from tensorflow_addons.rnn._lstm import CheckedLSTMCell


@register_cell
class PeepholeLSTMCell(RefusesDeadHooks, CheckedLSTMCell):
    """An LSTM cell with peephole connections (Gers, Schraudolph and Schmidhuber, 2002).

    The input and forget gates add a weighted copy of the previous carry, and the output gate one
    of the new carry. The arguments are those of `keras.layers.LSTMCell`; `kernel_initializer`
    also fills the three vectors of peephole weights.

    >>> tf.keras.layers.RNN(tfa.rnn.PeepholeLSTMCell(4))(tf.ones((2, 5, 3))).shape
    TensorShape([2, 4])
    """

    _DEAD_HOOKS: ClassVar = {"call": "_compute_carry_and_output _compute_carry_and_output_fused"}

    def build(self, input_shape: Shapes) -> None:
        def add(gate: str) -> Variable:
            return self.add_weight(
                name=f"{gate}_gate_peephole_weights",
                shape=(self.units,),
                initializer=layer_config.redraw(self.kernel_initializer),
            )

        super().build(input_shape)
        self.input_gate_peephole_weights = add("input")
        self.forget_gate_peephole_weights = add("forget")
        self.output_gate_peephole_weights = add("output")

    def call(
        self, inputs: tf.Tensor, states: Nest, training: Training = None
    ) -> tuple[tf.Tensor, list[tf.Tensor]]:
        previous, carry = _steps.unpack(states, 2, inputs)
        inputs, previous = layer_compat.cell_dropout(self, inputs, previous, training)
        total = tf.matmul(inputs, self.kernel) + tf.matmul(previous, self.recurrent_kernel)
        if self.use_bias:
            total = tf.nn.bias_add(total, self.bias)
        admit, keep, candidate, emit = tf.split(total, 4, axis=-1)

        gate = self.recurrent_activation
        admit = gate(admit + carry * self.input_gate_peephole_weights)
        keep = gate(keep + carry * self.forget_gate_peephole_weights)
        carry = keep * carry + admit * self.activation(candidate)
        output = gate(emit + carry * self.output_gate_peephole_weights) * self.activation(carry)
        return output, [output, carry]
