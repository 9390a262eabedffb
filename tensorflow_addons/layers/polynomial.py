"""The cross layer of a Deep & Cross network."""

from collections.abc import Sequence

import tensorflow as tf

from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import layer_config
from tensorflow_addons._runtime.keras.annotations import Shapes
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons.layers._pair import PairLayer
from tensorflow_addons.utils.types import Initializer, Regularizer


@register
class PolynomialCrossing(PairLayer):
    """Computes `x0 * (x @ W + diag_scale * x) + bias + x` from `[x0, x]` (arXiv:1708.05123).

    In a stack of these layers, `x0` is the input of the first and `x` the output of the last.

    >>> x0 = tf.ones((2, 4))
    >>> x1 = tfa.layers.PolynomialCrossing()([x0, x0])
    >>> tfa.layers.PolynomialCrossing(projection_dim=2)([x0, x1]).shape
    TensorShape([2, 4])

    Args:
        projection_dim: If given, `W` is the product of two matrices of this rank, which saves
            work while it is less than half the number of features.
        diag_scale: Added to the diagonal of `W`.
        use_bias: Whether to add a bias.
        kernel_initializer: For `W` or its factors, as is `kernel_regularizer`.
        bias_initializer: For the bias, as is `bias_regularizer`.
    """

    _INPUTS = "inputs"

    def __init__(
        self,
        projection_dim: int | None = None,
        diag_scale: float = 0.0,
        use_bias: bool = True,
        kernel_initializer: Initializer = "truncated_normal",
        bias_initializer: Initializer = "zeros",
        kernel_regularizer: Regularizer = None,
        bias_regularizer: Regularizer = None,
        **kwargs: object,
    ) -> None:
        super().__init__(**kwargs)
        if projection_dim is not None:
            projection_dim = layer_checks.integer(projection_dim, "projection_dim")
        self.projection_dim = projection_dim
        self.diag_scale = layer_checks.number(diag_scale, "diag_scale", -float("inf"))
        self.use_bias = layer_checks.flag(use_bias, "use_bias")
        layer_config.set_options(
            self,
            kernel_initializer=kernel_initializer,
            bias_initializer=bias_initializer,
            kernel_regularizer=kernel_regularizer,
            bias_regularizer=bias_regularizer,
        )

    def build(self, input_shape: Shapes) -> None:
        _, shape = layer_checks.shapes(input_shape, "inputs", (2,), min_rank=2)
        size, rank = layer_checks.known_size(shape), self.projection_dim
        if rank is None:
            self.kernel = layer_config.add_weight(self, "kernel", (size, size))
        else:
            self.kernel_u = layer_config.add_weight(self, "kernel_u", (size, rank), like="kernel")
            self.kernel_v = layer_config.add_weight(self, "kernel_v", (rank, size), like="kernel")
        if self.use_bias:
            self.bias = layer_config.add_weight(self, "bias", (size,))
        super().build(input_shape)

    def call(self, inputs: Sequence[tf.Tensor]) -> tf.Tensor:
        first, latest = self._unpack(inputs)
        if self.projection_dim is None:
            mixed = tf.matmul(latest, self.kernel)
        else:
            mixed = tf.matmul(tf.matmul(latest, self.kernel_u), self.kernel_v)
        if self.diag_scale:
            mixed += self.diag_scale * latest
        outputs = first * mixed + latest
        return tf.nn.bias_add(outputs, self.bias) if self.use_bias else outputs

    def get_config(self) -> dict[str, object]:
        config = layer_config.config_of(
            self,
            "projection_dim",
            "diag_scale",
            "use_bias",
            "kernel_initializer",
            "bias_initializer",
            "kernel_regularizer",
            "bias_regularizer",
        )
        return {**super().get_config(), **config}
