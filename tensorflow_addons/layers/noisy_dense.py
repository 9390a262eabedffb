"""A dense layer with learned noise on its weights."""

import math
import random
from collections.abc import Callable
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import layer_compat, layer_config
from tensorflow_addons._runtime.keras.annotations import Shapes, Variable
from tensorflow_addons._runtime.keras.compat import KerasTensor, keras, register
from tensorflow_addons._runtime.ops import seeds
from tensorflow_addons.utils.types import Activation, Constraint, Regularizer

# From section 3.2 of the paper.
_INDEPENDENT_SIGMA = 0.017


@register
class NoisyDense(keras.layers.Layer):
    """A dense layer whose weights are `mu + sigma * eps`, for exploration (arXiv:1706.10295).

    `mu` and `sigma` are trained. The noise `eps` is drawn when the layer is built, and then
    changes only through `reset_noise` and `remove_noise`.

    >>> layer = tfa.layers.NoisyDense(3)
    >>> layer(tf.ones((2, 4))).shape
    TensorShape([2, 3])
    >>> layer.reset_noise()

    Args:
        units: The number of outputs.
        sigma: With factorised noise, every `sigma` starts at this over the square root of the
            number of inputs. With independent noise it starts at 0.017.
        use_factorised: Whether the kernel's noise is the outer product of one vector for the
            inputs and one for the outputs, instead of a draw for each weight.
        activation: Applied to the output.
        use_bias: Whether to add a bias.
        kernel_regularizer: For the kernel's `mu` and `sigma`, as is `kernel_constraint`.
        bias_regularizer: For the bias's `mu` and `sigma`, as is `bias_constraint`.
        activity_regularizer: For the output.
    """

    def __init__(
        self,
        units: int,
        sigma: float = 0.5,
        use_factorised: bool = True,
        activation: Activation = None,
        use_bias: bool = True,
        kernel_regularizer: Regularizer = None,
        bias_regularizer: Regularizer = None,
        activity_regularizer: Regularizer = None,
        kernel_constraint: Constraint = None,
        bias_constraint: Constraint = None,
        **kwargs: object,
    ) -> None:
        super().__init__(
            **layer_config.resolve(activity_regularizer=activity_regularizer), **kwargs
        )
        self.units = layer_checks.integer(units, "units")
        self.sigma = layer_checks.number(sigma, "sigma")
        self.use_factorised = layer_checks.flag(use_factorised, "use_factorised")
        self.use_bias = layer_checks.flag(use_bias, "use_bias")
        layer_config.set_options(
            self,
            activation=activation,
            kernel_regularizer=kernel_regularizer,
            bias_regularizer=bias_regularizer,
            kernel_constraint=kernel_constraint,
            bias_constraint=bias_constraint,
        )
        self.supports_masking = True
        self._is_from_config = False

    def build(self, input_shape: Shapes) -> None:
        features = layer_checks.known_size(layer_checks.shape(input_shape, min_rank=2))
        if self.use_factorised:
            limit, sigma = 1 / math.sqrt(features), self.sigma / math.sqrt(features)
        else:
            limit, sigma = math.sqrt(3 / features), _INDEPENDENT_SIGMA
        seed = [random.getrandbits(31), 0]

        def add(
            kind: str, shape: tuple[int, ...], noise: Callable[[seeds.Seed], tf.Tensor]
        ) -> list[Variable]:
            spread = keras.initializers.Constant(sigma)
            mean = keras.initializers.RandomUniform(-limit, limit)
            return [
                layer_config.add_weight(self, f"sigma_{kind}", shape, kind, initializer=spread),
                layer_config.add_weight(self, f"mu_{kind}", shape, kind, initializer=mean),
                self.add_weight(
                    name=f"eps_{kind}",
                    shape=shape,
                    initializer=lambda shape, dtype=None, **_: tf.cast(noise(seed), dtype),
                    trainable=False,
                ),
            ]

        self.last_dim = features
        self.sigma_kernel, self.mu_kernel, self.eps_kernel = add(
            "kernel", (features, self.units), self._kernel_noise
        )
        bias: Any = add("bias", (self.units,), self._output_noise) if self.use_bias else [None] * 3
        self.sigma_bias, self.mu_bias, self.eps_bias = bias
        self.input_spec = keras.layers.InputSpec(min_ndim=2, axes={-1: features})
        super().build(input_shape)

    def _noise(self, shape: tuple[int, ...], seed: seeds.Seed, stream: int) -> tf.Tensor:
        noise = tf.random.stateless_normal(shape, tf.add(seed, [0, stream]))
        return tf.sign(noise) * tf.sqrt(tf.abs(noise)) if self.use_factorised else noise

    def _output_noise(self, seed: seeds.Seed) -> tf.Tensor:
        return self._noise((self.units,), seed, 0)

    def _kernel_noise(self, seed: seeds.Seed) -> tf.Tensor:
        if self.use_factorised:
            return self._noise((self.last_dim, 1), seed, 1) * self._output_noise(seed)
        return self._noise((self.last_dim, self.units), seed, 1)

    @property
    def kernel(self) -> tf.Tensor:
        """The kernel with its present noise."""
        return _with_noise(self.mu_kernel, self.sigma_kernel, self.eps_kernel)

    @property
    def bias(self) -> tf.Tensor | None:
        """The bias with its present noise, or None without `use_bias`."""
        return _with_noise(self.mu_bias, self.sigma_bias, self.eps_bias) if self.use_bias else None

    def reset_noise(self) -> None:
        """Draws new noise."""
        seed = seeds.uniform([2], 0, 2**30, tf.int32)
        self._set_noise(lambda draw, _: draw(seed))

    def remove_noise(self) -> None:
        """Sets the noise to zero, until the next `reset_noise`."""
        self._set_noise(lambda _, shape: tf.zeros(shape))

    def _set_noise(self, make: Callable[..., tf.Tensor]) -> None:
        if not self.built:
            raise ValueError(f"Layer {self.name} has no noise yet: build or call it first.")
        with layer_compat.without_autocast():
            for eps, draw in (
                (self.eps_kernel, self._kernel_noise),
                (self.eps_bias, self._output_noise),
            ):
                if eps is not None:
                    eps.assign(tf.cast(make(draw, eps.shape), self.dtype))

    def __call__(self, *args: object, **kwargs: object) -> tf.Tensor:
        named = [name for name in ("reset_noise", "remove_noise") if name in kwargs]
        if named and not (self._is_from_config and args and isinstance(args[0], KerasTensor)):
            raise TypeError(f"A call takes no `{named[0]}`: use the layer's `{named[0]}()`.")
        # A stored functional model is being rebuilt, and its calls go on doing what they did.
        for name in named:
            if kwargs.pop(name):
                kwargs["_stored_step"] = name
        return super().__call__(*args, **kwargs)

    def call(self, inputs: tf.Tensor, *, _stored_step: str | None = None) -> tf.Tensor:
        if _stored_step == "remove_noise":
            self.remove_noise()
        elif _stored_step == "reset_noise":
            self.reset_noise()
        kernel = self.kernel
        inputs = tf.cast(inputs, kernel.dtype)
        if isinstance(inputs, tf.SparseTensor):
            outputs = tf.sparse.sparse_dense_matmul(inputs, kernel)
        else:
            outputs = tf.matmul(inputs, kernel)
        return self.activation(tf.nn.bias_add(outputs, self.bias) if self.use_bias else outputs)

    def compute_output_shape(self, input_shape: Shapes) -> Shapes:
        shape = layer_checks.shape(input_shape, min_rank=2)
        return layer_compat.output_shape([*shape[:-1], self.units])

    def get_config(self) -> dict[str, object]:
        config = layer_config.config_of(
            self,
            "units",
            "sigma",
            "use_factorised",
            "activation",
            "use_bias",
            "kernel_regularizer",
            "bias_regularizer",
            "activity_regularizer",
            "kernel_constraint",
            "bias_constraint",
        )
        return {**super().get_config(), **config}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "NoisyDense":
        layer = super().from_config(config)
        layer._is_from_config = True
        return layer


def _with_noise(mu: Variable, sigma: Variable, eps: Variable) -> tf.Tensor:
    return tf.add(mu, tf.multiply(sigma, eps))
