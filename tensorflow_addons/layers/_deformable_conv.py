"""A convolution that learns where to sample."""

from collections.abc import Sequence
from typing import overload

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import layer_compat, layer_config
from tensorflow_addons._runtime.keras.annotations import Shapes
from tensorflow_addons._runtime.keras.compat import keras, register
from tensorflow_addons._runtime.ops import padded_axes
from tensorflow_addons.image import deform_conv2d
from tensorflow_addons.utils.types import (
    Activation,
    Constraint,
    Initializer,
    Regularizer,
    TensorLike,
)

_OPTIONS = (
    *("filters", "kernel_size", "strides", "padding", "dilation_rate", "groups", "offset_groups"),
    *("use_mask", "activation", "use_bias", "activity_regularizer", "offset_regularizer"),
    *layer_config.option_names("kernel", "bias"),
)


@register
class DeformableConv2D(keras.layers.Layer):
    """`Conv2D` for channels last, with taps that a second convolution moves and weighs.

    That one starts at zero, so at first the layer computes what `Conv2D` does with its `kernel`
    and `bias`. Arguments that are not listed are those of `Conv2D`.

    >>> print(tfa.layers.DeformableConv2D(8, 3, padding="same")(tf.ones((2, 5, 6, 4))).shape)
    (2, 5, 6, 8)

    Args:
        offset_groups: How many equal shares of the channels get offsets of their own.
        use_mask: Whether each tap also gets a factor, `2 * sigmoid(...)`. Version 2 of the method
            has it (arXiv:1811.11168), and version 1 does not (arXiv:1703.06211).
        offset_regularizer: For the kernel of the second convolution.
    """

    def __init__(
        self,
        filters: int,
        kernel_size: int | Sequence[int],
        strides: int | Sequence[int] = 1,
        padding: str = "valid",
        *,
        dilation_rate: int | Sequence[int] = 1,
        groups: int = 1,
        offset_groups: int = 1,
        use_mask: bool = True,
        activation: Activation = None,
        use_bias: bool = True,
        kernel_initializer: Initializer = "glorot_uniform",
        bias_initializer: Initializer = "zeros",
        kernel_regularizer: Regularizer = None,
        bias_regularizer: Regularizer = None,
        offset_regularizer: Regularizer = None,
        activity_regularizer: Regularizer = None,
        kernel_constraint: Constraint = None,
        bias_constraint: Constraint = None,
        **kwargs: object,
    ) -> None:
        super().__init__(**kwargs)
        self.filters = layer_checks.integer(filters, "filters")
        self.kernel_size = layer_checks.sizes(kernel_size, 2, "kernel_size")
        self.strides = layer_checks.sizes(strides, 2, "strides")
        self.padding = str(padding).lower()
        self.dilation_rate = layer_checks.sizes(dilation_rate, 2, "dilation_rate")
        self.groups = layer_checks.integer(groups, "groups")
        self.offset_groups = layer_checks.integer(offset_groups, "offset_groups")
        self.use_mask = layer_checks.flag(use_mask, "use_mask")
        self.use_bias = layer_checks.flag(use_bias, "use_bias")
        if self.padding not in ("valid", "same"):
            raise ValueError(f"`padding` must be 'valid' or 'same', got {padding!r}.")
        if max(self.strides) > 1 and max(self.dilation_rate) > 1:
            raise ValueError("Only one of `strides` and `dilation_rate` may be above 1.")
        if self.filters % self.groups:
            raise ValueError(f"`groups` must divide the {filters} filters, got {groups}.")
        layer_config.set_options(
            self,
            activation=activation,
            kernel_initializer=kernel_initializer,
            bias_initializer=bias_initializer,
            kernel_regularizer=kernel_regularizer,
            bias_regularizer=bias_regularizer,
            offset_regularizer=offset_regularizer,
            activity_regularizer=activity_regularizer,
            kernel_constraint=kernel_constraint,
            bias_constraint=bias_constraint,
        )

    def build(self, input_shape: Shapes) -> None:
        channels = layer_checks.known_size(layer_checks.shape(input_shape, rank=4))
        for name, count in (("groups", self.groups), ("offset_groups", self.offset_groups)):
            if channels % count:
                raise ValueError(f"`{name}` must divide the {channels} channels, got {count}.")
        shape = (*self.kernel_size, channels // self.groups, self.filters)
        self.kernel = layer_config.add_weight(self, "kernel", shape)
        if self.use_bias:
            self.bias = layer_config.add_weight(self, "bias", (self.filters,))
        # Its filters are the offsets, and then the mask.
        shape = (*self.kernel_size, channels, (2 + self.use_mask) * self._taps())
        self.offset_kernel = layer_config.add_weight(
            self, "offset_kernel", shape, "offset", initializer="zeros"
        )
        self.offset_bias = self.add_weight(name="offset_bias", shape=shape[3:], initializer="zeros")
        self.built = True

    def _taps(self) -> int:
        return self.offset_groups * self.kernel_size[0] * self.kernel_size[1]

    @overload
    def _places(self, side: int, axis: int) -> int: ...
    @overload
    def _places(self, side: tf.Tensor, axis: int) -> tf.Tensor: ...
    def _places(self, side: checks.Size, axis: int) -> checks.Size:
        """The size of the output along the rows (0) or the columns (1)."""
        reach = (self.kernel_size[axis] - 1) * self.dilation_rate[axis]
        places = side if self.padding == "same" else side - reach
        if not tf.is_tensor(side) and places <= 0 < side:
            raise ValueError(f"`inputs` must span `kernel_size`, got a side of {side}.")
        return (places + self.strides[axis] - 1) // self.strides[axis]

    @checks.guarded
    def offsets_and_mask(self, inputs: TensorLike) -> tuple[tf.Tensor, tf.Tensor | None]:
        """What the layer passes to `tfa.image.deform_conv2d` for a batch of images."""
        images = checks.with_rank(checks.as_real_tensor(inputs, "inputs"), 4, "inputs")
        layer_compat.build_child(self, images.shape)
        batch, *sides, _ = checks.dims(images)
        for side in sides:
            padded_axes.refuse(side, "a_side_of_DeformableConv2D")
        shape = [batch, self._places(sides[0], 0), self._places(sides[1], 1)]
        images, kernel, bias = (
            tf.cast(tf.convert_to_tensor(x), self.compute_dtype)
            for x in (images, self.offset_kernel, self.offset_bias)
        )
        sums = tf.nn.convolution(
            images, kernel, self.strides, self.padding.upper(), dilations=self.dilation_rate
        )
        # With oneDNN, the convolution of an empty batch has the shape of its input.
        predicted = tf.reshape(sums, [*shape, checks.dims(bias)[0]]) + bias
        if not self.use_mask:
            return predicted, None
        offsets, scores = tf.split(predicted, [2 * self._taps(), self._taps()], axis=3)
        return offsets, 2 * tf.sigmoid(scores)

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        images = tf.cast(inputs, self.compute_dtype)
        offsets, mask = self.offsets_and_mask(images)
        window = self.strides, self.padding, self.dilation_rate
        outputs = deform_conv2d(images, offsets, self.kernel, mask, *window)
        if self.use_bias:
            outputs += tf.cast(self.bias, outputs.dtype)
        return outputs if self.activation is None else self.activation(outputs)

    def compute_output_shape(self, input_shape: Shapes) -> Shapes:
        batch, *sides, _ = layer_checks.shape(input_shape, rank=4)
        places = [None if n is None else self._places(n, axis) for axis, n in enumerate(sides)]
        return layer_compat.output_shape([batch, *places, self.filters])

    def get_config(self) -> dict[str, object]:
        return {**super().get_config(), **layer_config.config_of(self, *_OPTIONS)}
