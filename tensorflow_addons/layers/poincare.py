"""Projection into the Poincaré ball."""

from collections.abc import Sequence

import tensorflow as tf

from tensorflow_addons._runtime import checks, extremes
from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras.annotations import Shapes
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons.layers._same_shape import SameShapeLayer

# With a narrower margin, rounding the output could put it on the sphere or outside.
_LEAST_EPSILON = {tf.float16: 2.0**-10, tf.bfloat16: 2.0**-7}


@register
class PoincareNormalize(SameShapeLayer):
    """Shortens each vector that is longer than `1 - epsilon` to that length (arXiv:1705.08039).

    >>> layer = tfa.layers.PoincareNormalize(epsilon=0.5)
    >>> print(layer(tf.constant([[3.0, 4.0], [0.1, 0.2]])).numpy().round(4))
    [[0.3 0.4]
     [0.1 0.2]]

    Args:
        axis: The axis or axes that make up one vector. None means all.
        epsilon: The margin to the unit sphere. In half precision, at least the dtype's resolution
            is kept.
    """

    def __init__(
        self, axis: int | Sequence[int] | None = 1, epsilon: float = 1e-5, **kwargs: object
    ) -> None:
        super().__init__(**kwargs)
        axes = None if axis is None else layer_checks.axes(axis)
        self._axes = axes
        self.axis = axis if isinstance(axis, int) else axes
        self.epsilon = layer_checks.number(epsilon, "epsilon", 0, 1, below=True)

    def build(self, input_shape: Shapes) -> None:
        layer_checks.resolve_axes(self._axes or (), layer_checks.shape(input_shape))
        super().build(input_shape)

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        inputs = checks.as_float_tensor(inputs, "inputs")
        radius = 1 - max(self.epsilon, _LEAST_EPSILON.get(inputs.dtype, 0))
        wide = checks.widen(inputs)
        excess = tf.reduce_sum(tf.square(wide), self.axis, keepdims=True) / radius**2
        # Clamping before the root keeps the gradient finite at the origin.
        clamped = extremes.maximum(excess, tf.ones_like(excess))
        return tf.cast(wide * tf.math.rsqrt(clamped), inputs.dtype)

    def get_config(self) -> dict[str, object]:
        return {**super().get_config(), "axis": self.axis, "epsilon": self.epsilon}
