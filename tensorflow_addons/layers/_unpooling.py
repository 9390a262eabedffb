"""What the two unpooling layers share."""

from typing import Any, TypeAlias

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks, tensors
from tensorflow_addons._runtime.keras import layer_compat
from tensorflow_addons._runtime.keras.annotations import Nest, Shapes
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons._runtime.ops import padded_axes

# A size as a static shape has it, or as the graph computes it.
Side: TypeAlias = checks.Size | None

# From these on, a float may be the rounded value of another integer.
_INEXACT = {tf.bfloat16: 2**8, tf.float16: 2**11, tf.float32: 2**24, tf.float64: 2**53}


class Unpooling(keras.layers.Layer):
    """Scatters pooled values back to the positions that `tf.nn.max_pool_with_argmax` gave."""

    def __init__(self, **kwargs: object) -> None:
        # Positions that arrive as floats would not survive a cast to half precision.
        self._casts_updates = kwargs.pop("autocast", True)
        super().__init__(autocast=False, **kwargs)

    def _image_shape(self, height: Side, width: Side, channels: Side) -> list[Side]:
        """The shape of one output image, given that of one pooled image. None stays None."""
        raise NotImplementedError

    def _check_positions(self, positions: tf.Tensor) -> None:
        """Checks what the layer knows beyond the size of the output."""
        return None

    def build(self, input_shape: Shapes) -> None:
        self.compute_output_shape(input_shape)
        super().build(input_shape)

    def call(self, updates: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
        if mask is None:
            raise ValueError("`mask` must hold the positions of the maxima, got None.")
        updates, mask = checks.as_tensor(updates, "updates"), checks.as_tensor(mask, "mask")
        static_shape = self.compute_output_shape(updates.shape)
        if mask.dtype == tf.bool or not updates.shape.is_compatible_with(mask.shape):
            raise ValueError(
                f"`mask` must hold positions in the shape of `updates`, {updates.shape}, "
                f"got {mask.dtype.name} of shape {mask.shape}."
            )
        if self._casts_updates and updates.dtype.is_floating:
            updates = tf.cast(updates, self.compute_dtype)
        return tf.ensure_shape(self._scatter(updates, mask), static_shape)

    @checks.guarded
    def _scatter(self, updates: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
        batch, *pooled = checks.dims(updates)
        for size in (batch, *pooled):
            padded_axes.refuse(size, "an_unpooled_tensor")
        image = [tf.cast(size, tf.int64) for size in self._image_shape(*pooled)]
        batch, image_size = tf.cast(batch, tf.int64), image[0] * image[1] * image[2]
        given = _as_positions(mask)
        tensors.require_shape(given, "mask", checks.dims(updates))
        positions = tf.maximum(tf.minimum(given, image_size - 1), 0)
        self._check_positions(given)
        checks.require(
            tf.equal(given, positions),
            "`mask` must hold positions within one output image, whose number of elements is",
            image_size,
        )
        positions += tf.reshape(tf.range(batch) * image_size, (-1, 1, 1, 1))
        flat = tf.scatter_nd(
            tf.reshape(positions, (-1, 1)), tf.reshape(updates, (-1,)), [batch * image_size]
        )
        return tf.reshape(flat, [batch, *image])

    def compute_mask(self, inputs: Nest, mask: Nest | None = None) -> None:
        # Keras takes the argument called `mask` for a padding mask, which it is not.
        return None

    def compute_output_shape(self, input_shapes: Any) -> Shapes:
        if isinstance(input_shapes, (list, tuple)) and len(input_shapes) == 2:
            both = isinstance(input_shapes[0], (list, tuple, tf.TensorShape))
            input_shapes = input_shapes[0] if both else input_shapes
        batch, *pooled = layer_checks.shape(input_shapes, "updates", rank=4)
        sides = tf.TensorShape(self._image_shape(*pooled)).as_list()
        return layer_compat.output_shape([batch, *sides])


def _as_positions(mask: tf.Tensor) -> tf.Tensor:
    positions = tensors.as_int64(mask, "mask", 4)
    limit = _INEXACT.get(mask.dtype)
    if limit is not None:
        message = f"`mask` must be integers, since {mask.dtype.name} merges positions from"
        checks.require(positions < limit, message, limit)
    return positions
