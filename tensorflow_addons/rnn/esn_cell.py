"""The cell of an echo state network."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import layer_config
from tensorflow_addons._runtime.keras.annotations import Nest, Shapes, Variable
from tensorflow_addons._runtime.keras.compat import register_cell
from tensorflow_addons.rnn import _steps
from tensorflow_addons.rnn.abstract_rnn_cell import AbstractRNNCell
from tensorflow_addons.utils.types import AcceptableDTypes, Activation, Initializer

ARGUMENTS = (
    "units",
    "connectivity",
    "leaky",
    "spectral_radius",
    "use_norm2",
    "use_bias",
    "activation",
    "kernel_initializer",
    "recurrent_initializer",
    "bias_initializer",
)


@register_cell
class ESNCell(AbstractRNNCell):
    """A fixed random reservoir, as in Jaeger's echo state networks (GMD Report 148, 2001).

    The next state, which is also the output, is
    `(1 - leaky) * h + leaky * activation(x @ kernel + h @ recurrent_kernel + bias)`.
    No weight is trainable.

    >>> tf.keras.layers.RNN(tfa.rnn.ESNCell(4))(tf.ones((2, 5, 3))).shape
    TensorShape([2, 4])

    Args:
        units: The size of the reservoir.
        connectivity: The probability that one unit feeds another.
        leaky: The share of the state that each step replaces.
        spectral_radius: The largest magnitude among the eigenvalues of `recurrent_kernel`.
            A reservoir without any cycle has only zero eigenvalues, and is left unscaled.
        use_norm2: Whether to scale the Frobenius norm to `spectral_radius` instead. That bounds
            the radius without computing eigenvalues.
        use_bias: Whether to add a bias.
        activation: Applied to the sum.
        kernel_initializer: For the input weights.
        recurrent_initializer: For the reservoir, before it is thinned and scaled.
        bias_initializer: For the bias.
    """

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
        **kwargs: object,
    ) -> None:
        super().__init__(**kwargs)
        self.units = layer_checks.integer(units, "units")
        self.connectivity = layer_checks.number(connectivity, "connectivity", 0, 1)
        self.leaky = layer_checks.number(leaky, "leaky", 0, 1)
        self.spectral_radius = layer_checks.number(spectral_radius, "spectral_radius")
        self.use_norm2 = layer_checks.flag(use_norm2, "use_norm2")
        self.use_bias = layer_checks.flag(use_bias, "use_bias")
        layer_config.set_options(
            self,
            activation=activation,
            kernel_initializer=kernel_initializer,
            recurrent_initializer=recurrent_initializer,
            bias_initializer=bias_initializer,
        )

    @property
    def state_size(self) -> int:
        return self.units

    @property
    def output_size(self) -> int:
        return self.units

    def build(self, inputs_shape: Shapes) -> None:
        def add(name: str, shape: tuple[int, ...], initializer: Initializer) -> Variable:
            initializer = layer_config.redraw(initializer)
            return self.add_weight(name=name, shape=shape, initializer=initializer, trainable=False)

        features, units = _steps.input_size(inputs_shape), self.units
        self.recurrent_kernel = add("recurrent_kernel", (units, units), self._draw_reservoir)
        self.kernel = add("kernel", (features, units), self.kernel_initializer)
        self.bias = add("bias", (units,), self.bias_initializer) if self.use_bias else None
        super().build(inputs_shape)

    def _draw_reservoir(
        self, shape: Sequence[int], dtype: AcceptableDTypes = None, **_: object
    ) -> tf.Tensor:
        weights = tf.cast(self.recurrent_initializer(shape, dtype=dtype), tf.float64)
        weights *= tf.cast(tf.random.uniform(shape) < self.connectivity, tf.float64)
        if self.use_norm2:
            size = tf.norm(weights)
        else:
            size = tf.reshape(tf.numpy_function(_spectral_radius, [weights], tf.float64), [])
        return tf.cast(tf.where(size > 0, weights * self.spectral_radius / size, weights), dtype)

    def call(  # type: ignore[override]
        self, inputs: tf.Tensor, state: Nest
    ) -> tuple[tf.Tensor, tf.Tensor]:
        (previous,) = _steps.unpack(state, 1, inputs)
        total = tf.matmul(inputs, self.kernel) + tf.matmul(previous, self.recurrent_kernel)
        if self.use_bias:
            total = tf.nn.bias_add(total, self.bias)
        output = self.activation(total)
        if self.leaky != 1:
            output = (1 - self.leaky) * previous + self.leaky * output
        return output, output

    def get_config(self) -> dict[str, object]:
        return {**super().get_config(), **layer_config.config_of(self, *ARGUMENTS)}


def _spectral_radius(matrix: np.ndarray) -> np.ndarray:
    # LAPACK permutes first, so an acyclic reservoir gets exact zeros. Rounding noise in their
    # place would blow it up by many orders of magnitude.
    return np.abs(np.linalg.eigvals(matrix)).max()
