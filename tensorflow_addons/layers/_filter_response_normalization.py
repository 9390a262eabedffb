"""Filter response normalization."""

from collections.abc import Sequence
from typing import ClassVar

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import layer_compat, layer_config
from tensorflow_addons._runtime.keras.annotations import Shapes, Variable
from tensorflow_addons._runtime.keras.compat import keras, register
from tensorflow_addons._runtime.keras.subclasses import RefusesDeadHooks
from tensorflow_addons.layers._same_shape import SameShapeLayer
from tensorflow_addons.utils.types import Constraint, Initializer, Regularizer


@register
class FilterResponseNormalization(RefusesDeadHooks, SameShapeLayer):
    """Computes `gamma * x / sqrt(mean(x**2) + epsilon) + beta` per channel (arXiv:1911.09737).

    It is usually followed by `TLU`. Half precision is computed in float32. A mask is passed on,
    but does not affect the mean.

    >>> layer = tfa.layers.FilterResponseNormalization()
    >>> print(layer(tf.fill((1, 1, 2, 1), 5.0)).numpy().ravel().round(4))
    [1. 1.]

    Args:
        epsilon: Added to the mean square.
        axis: The spatial axes: all but the batch axis and the channel axis. Use `[2, 3]` for
            images with the channels first, and `[1]` for sequences.
        beta_initializer: For `beta`, as are `beta_regularizer` and `beta_constraint`.
        gamma_initializer: For `gamma`, as are `gamma_regularizer` and `gamma_constraint`.
        learned_epsilon: Whether to add the magnitude of a trainable scalar to `epsilon`.
        learned_epsilon_constraint: For that scalar.
        name: The name of the layer.
    """

    _DEAD_HOOKS: ClassVar = {"build": "_add_beta_weight _add_gamma_weight _create_input_spec"}

    def __init__(
        self,
        epsilon: float = 1e-6,
        axis: Sequence[int] = (1, 2),
        beta_initializer: Initializer = "zeros",
        gamma_initializer: Initializer = "ones",
        beta_regularizer: Regularizer = None,
        gamma_regularizer: Regularizer = None,
        beta_constraint: Constraint = None,
        gamma_constraint: Constraint = None,
        learned_epsilon: bool = False,
        learned_epsilon_constraint: Constraint = None,
        name: str | None = None,
        **kwargs: object,
    ) -> None:
        super().__init__(name=name, **kwargs)
        self.epsilon = layer_checks.number(epsilon, "epsilon")
        self.axis = layer_checks.axes(axis)
        self.use_eps_learned = layer_checks.flag(learned_epsilon, "learned_epsilon")
        layer_config.set_options(
            self,
            beta_initializer=beta_initializer,
            gamma_initializer=gamma_initializer,
            beta_regularizer=beta_regularizer,
            gamma_regularizer=gamma_regularizer,
            beta_constraint=beta_constraint,
            gamma_constraint=gamma_constraint,
            learned_epsilon_constraint=learned_epsilon_constraint,
        )
        if self.use_eps_learned:
            self.eps_learned = layer_config.add_weight(
                self, "learned_epsilon", (1,), initializer=keras.initializers.Constant(1e-4)
            )

    def build(self, input_shape: Shapes) -> None:
        shape = layer_checks.shape(input_shape, min_rank=3)
        spatial = layer_checks.resolve_axes(self.axis, shape)
        others = [axis for axis in range(1, len(shape)) if axis not in spatial]
        if 0 in spatial or len(others) != 1:
            raise ValueError(
                "`axis` must name all axes but the batch axis and the channel axis of the input "
                f"shape {shape}, got {list(self.axis)}."
            )
        channels = {others[0]: layer_checks.known_size(shape, others[0])}
        weight_shape = tuple(channels.get(axis, 1) for axis in range(len(shape)))
        self.gamma = layer_config.add_weight(self, "gamma", weight_shape)
        self.beta = layer_config.add_weight(self, "beta", weight_shape)
        self.input_spec = keras.layers.InputSpec(ndim=len(shape), axes=channels)
        super().build(input_shape)

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        inputs = checks.as_float_tensor(inputs, "inputs")
        wide = checks.widen(inputs)

        def read(weight: Variable) -> tf.Tensor:
            return tf.cast(layer_compat.stored(weight), wide.dtype)

        power = layer_compat.mean(tf.square(wide), self.axis) + self.epsilon
        if self.use_eps_learned:
            power += tf.abs(read(self.eps_learned))
        factor = tf.math.rsqrt(power) * read(self.gamma)
        return tf.cast(wide * factor + read(self.beta), inputs.dtype)

    def compute_output_shape(self, input_shape: Shapes) -> Shapes:
        layer_compat.build_for_output_shape(self, input_shape)
        return input_shape

    def get_config(self) -> dict[str, object]:
        names = layer_config.option_names("beta", "gamma")
        return {
            **super().get_config(),
            **layer_config.config_of(self, "epsilon", "learned_epsilon_constraint", *names),
            "axis": list(self.axis),
            "learned_epsilon": self.use_eps_learned,
        }
