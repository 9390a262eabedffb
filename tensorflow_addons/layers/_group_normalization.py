"""Group normalization, and instance normalization as its special case."""

import warnings
from typing import Any, ClassVar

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
class GroupNormalization(RefusesDeadHooks, SameShapeLayer):
    """Standardizes each group of adjacent channels within each example (arXiv:1803.08494).

    Half precision is computed in float32. A mask is passed on, but does not affect the statistics.

    >>> layer = tfa.layers.GroupNormalization(groups=2, epsilon=0.0)
    >>> print(layer(tf.constant([[1.0, 3.0, 10.0, 20.0]])).numpy().round(4))
    [[-1.  1. -1.  1.]]

    Args:
        groups: The number of groups, which must divide the number of channels. -1 gives each
            channel its own.
        axis: The axis of the channels.
        epsilon: Added to the variance.
        center: Whether to add a learned offset, `beta`, to each channel.
        scale: Whether to multiply each channel by a learned `gamma`.
        beta_initializer: For `beta`, as are `beta_regularizer` and `beta_constraint`.
        gamma_initializer: For `gamma`, as are `gamma_regularizer` and `gamma_constraint`.
    """

    _DEAD_HOOKS: ClassVar = {
        "build": "_add_beta_weight _add_gamma_weight _check_size_of_dimensions _create_input_spec",
        "call": "_apply_normalization _get_reshaped_weights _reshape_into_groups",
    }

    def __init__(
        self,
        groups: int = 32,
        axis: int = -1,
        epsilon: float = 1e-3,
        center: bool = True,
        scale: bool = True,
        beta_initializer: Initializer = "zeros",
        gamma_initializer: Initializer = "ones",
        beta_regularizer: Regularizer = None,
        gamma_regularizer: Regularizer = None,
        beta_constraint: Constraint = None,
        gamma_constraint: Constraint = None,
        **kwargs: object,
    ) -> None:
        super().__init__(**kwargs)
        self.groups = layer_checks.integer(groups, "groups", -1 if groups == -1 else 1)
        self.axis = layer_checks.integer(axis, "axis", None)
        if self.axis == 0:
            raise ValueError("`axis` must not be the batch axis, got 0.")
        self.epsilon = layer_checks.number(epsilon, "epsilon")
        self.center = layer_checks.flag(center, "center")
        self.scale = layer_checks.flag(scale, "scale")
        layer_config.set_options(
            self,
            beta_initializer=beta_initializer,
            gamma_initializer=gamma_initializer,
            beta_regularizer=beta_regularizer,
            gamma_regularizer=gamma_regularizer,
            beta_constraint=beta_constraint,
            gamma_constraint=gamma_constraint,
        )

    def build(self, input_shape: Shapes) -> None:
        shape = layer_checks.shape(input_shape, min_rank=2)
        (axis,) = layer_checks.resolve_axes([self.axis], shape)
        if axis == 0:
            raise ValueError(f"`axis` is {self.axis}, the batch axis of the shape {shape}.")
        channels = layer_checks.known_size(shape, axis)
        if self.groups == -1:
            self.groups = channels
        if channels == 0 or channels % self.groups:
            raise ValueError(
                f"`groups` is {self.groups}, which must divide the {channels} channels on axis "
                f"{self.axis} of the input shape {shape}."
            )
        self.gamma = layer_config.add_weight(self, "gamma", (channels,)) if self.scale else None
        self.beta = layer_config.add_weight(self, "beta", (channels,)) if self.center else None
        self.input_spec = keras.layers.InputSpec(ndim=len(shape), axes={axis: channels})
        self._channel_shape = tuple(channels if i == axis else 1 for i in range(1, len(shape)))
        self._spatial_axes = tuple(i for i in range(1, len(shape)) if i != axis)
        self._group_size = channels // self.groups
        super().build(input_shape)

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        inputs = checks.as_float_tensor(inputs, "inputs")
        wide = checks.widen(inputs)
        # The gradient of a subtraction would negate a tensor of full size.
        centered = wide + tf.negative(self._group_mean(wide))
        factor = tf.math.rsqrt(self._group_mean(tf.square(centered)) + self.epsilon)
        if self.scale:
            factor *= self._per_channel(self.gamma, wide.dtype)
        outputs = centered * factor
        if self.center:
            outputs += self._per_channel(self.beta, wide.dtype)
        return tf.cast(outputs, inputs.dtype)

    def _group_mean(self, values: tf.Tensor) -> tf.Tensor:
        # Space first, then channels: one reduction over both would transpose the whole input.
        means = layer_compat.mean(values, self._spatial_axes)
        if self._group_size == 1:
            return means
        means = tf.reduce_mean(tf.reshape(means, (-1, self._group_size)), 1, keepdims=True)
        means = tf.reshape(tf.tile(means, (1, self._group_size)), (-1, *self._channel_shape))
        return tf.ensure_shape(means, (checks.known_size(values, 0), *self._channel_shape))

    def _per_channel(self, weight: Variable, dtype: tf.DType) -> tf.Tensor:
        return tf.reshape(tf.cast(layer_compat.stored(weight), dtype), self._channel_shape)

    def compute_output_shape(self, input_shape: Shapes) -> Shapes:
        layer_compat.build_for_output_shape(self, input_shape)
        return input_shape

    def get_config(self) -> dict[str, object]:
        names = ["groups", "axis", "epsilon", "center", "scale"]
        names += layer_config.option_names("beta", "gamma")
        return {**super().get_config(), **layer_config.config_of(self, *names)}


@register
class InstanceNormalization(GroupNormalization):
    """Standardizes each channel within each example (arXiv:1607.08022).

    It takes the keyword arguments of `GroupNormalization`, and ignores `groups`.
    """

    def __init__(self, **kwargs: Any) -> None:
        if kwargs.pop("groups", -1) != -1:
            warnings.warn("InstanceNormalization ignores `groups`.", stacklevel=2)
        super().__init__(groups=-1, **kwargs)

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "InstanceNormalization":
        return super().from_config({**config, "groups": -1})
