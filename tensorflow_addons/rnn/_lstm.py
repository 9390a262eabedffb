"""What the variants of the LSTM cell share."""

from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import layer_config
from tensorflow_addons._runtime.keras.annotations import Shapes
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.rnn import _steps
from tensorflow_addons.utils.types import Activation, Constraint, Initializer, Regularizer


class CheckedLSTMCell(_steps.ZeroInitialState, keras.layers.LSTMCell):
    """Keras's cell, refusing the bad arguments that it would clamp or trip over later."""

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
        **kwargs: object,
    ) -> None:
        super().__init__(
            layer_checks.integer(units, "units"),
            use_bias=layer_checks.flag(use_bias, "use_bias"),
            unit_forget_bias=layer_checks.flag(unit_forget_bias, "unit_forget_bias"),
            **_steps.dropout_rates(dropout=dropout, recurrent_dropout=recurrent_dropout),
            **layer_config.resolve(
                activation=activation,
                recurrent_activation=recurrent_activation,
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

    def build(self, input_shape: Shapes) -> None:
        _steps.input_size(input_shape)
        super().build(input_shape)
