"""The thresholded linear unit."""

import tensorflow as tf

from tensorflow_addons._runtime import checks, extremes
from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import layer_config
from tensorflow_addons._runtime.keras.annotations import Shapes
from tensorflow_addons._runtime.keras.compat import keras, register
from tensorflow_addons.layers._same_shape import SameShapeLayer
from tensorflow_addons.utils.types import Constraint, Initializer, Regularizer


@register
class TLU(SameShapeLayer):
    """Computes `max(x, tau)`, the partner of `FilterResponseNormalization` (arXiv:1911.09737).

    The weights have the shape of one example. Along an axis whose size is unknown when the
    layer is built, they have size 1 and are shared.

    >>> tfa.layers.TLU()(tf.constant([[-1.0, 2.0]])).numpy().tolist()
    [[0.0, 2.0]]

    Args:
        affine: Whether to compute `max(x, alpha * x + tau)` instead.
        tau_initializer: For the threshold, as are `tau_regularizer` and `tau_constraint`.
        alpha_initializer: For the slope, as are `alpha_regularizer` and `alpha_constraint`.
    """

    def __init__(
        self,
        affine: bool = False,
        tau_initializer: Initializer = "zeros",
        tau_regularizer: Regularizer = None,
        tau_constraint: Constraint = None,
        alpha_initializer: Initializer = "zeros",
        alpha_regularizer: Regularizer = None,
        alpha_constraint: Constraint = None,
        **kwargs: object,
    ) -> None:
        super().__init__(**kwargs)
        self.affine = layer_checks.flag(affine, "affine")
        layer_config.set_options(
            self,
            tau_initializer=tau_initializer,
            tau_regularizer=tau_regularizer,
            tau_constraint=tau_constraint,
            alpha_initializer=alpha_initializer,
            alpha_regularizer=alpha_regularizer,
            alpha_constraint=alpha_constraint,
        )

    def build(self, input_shape: Shapes) -> None:
        example = layer_checks.shape(input_shape, min_rank=1)[1:]
        shape = tuple(1 if size is None else size for size in example)
        self.tau = layer_config.add_weight(self, "tau", shape)
        if self.affine:
            self.alpha = layer_config.add_weight(self, "alpha", shape)
        fixed = {axis: size for axis, size in enumerate(shape, 1) if size != 1}
        self.input_spec = keras.layers.InputSpec(ndim=len(shape) + 1, axes=fixed)
        super().build(input_shape)

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        inputs = checks.as_float_tensor(inputs, "inputs")
        tau = tf.convert_to_tensor(self.tau)
        return extremes.maximum(inputs, inputs * self.alpha + tau if self.affine else tau)

    def get_config(self) -> dict[str, object]:
        names = layer_config.option_names("tau", "alpha")
        return {**super().get_config(), **layer_config.config_of(self, "affine", *names)}
