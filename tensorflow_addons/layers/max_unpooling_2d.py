"""The inverse of max pooling, sized by the pooling's own arguments."""

from collections.abc import Iterable
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import layer_compat, layer_config
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons.layers._unpooling import Side, Unpooling


@register
class MaxUnpooling2D(Unpooling):
    """Puts pooled values back where they came from, with zeros elsewhere.

    Call it as `layer(updates, mask)` on the two results of `tf.nn.max_pool_with_argmax`, taken
    with the channels last and without `include_batch_in_index`. Values that share a position are
    summed. The output is as large as the windows together. Positions that come from an image of
    another width are refused: give its size to `MaxUnpooling2DV2`.

    >>> image = tf.reshape([1.0, 4.0, 3.0, 2.0], (1, 2, 2, 1))
    >>> pooled, positions = tf.nn.max_pool_with_argmax(image, 2, 2, "SAME")
    >>> tfa.layers.MaxUnpooling2D()(pooled, positions).numpy().ravel().tolist()
    [0.0, 4.0, 0.0, 0.0]

    Args:
        pool_size: The window of the pooling.
        strides: Its strides.
        padding: Its padding, "SAME" or "VALID".
        check_width: If False, such positions land on other pixels, as in 0.23. That is for weights
            that were trained so.
    """

    def __init__(
        self,
        pool_size: int | Iterable[int] = (2, 2),
        strides: int | Iterable[int] = (2, 2),
        padding: str = "SAME",
        *,
        check_width: bool = True,
        **kwargs: object,
    ) -> None:
        super().__init__(**kwargs)
        self.pool_size = layer_checks.sizes(pool_size, 2, "pool_size")
        self.strides = layer_checks.sizes(strides, 2, "strides")
        if not isinstance(padding, str) or padding.upper() not in ("SAME", "VALID"):
            raise ValueError(f'`padding` must be "SAME" or "VALID", got {padding!r}.')
        self.padding = padding.upper()
        self.check_width = layer_checks.flag(check_width, "check_width")

    def _image_shape(self, height: Side, width: Side, channels: Side) -> list[Side]:
        last_window = self.strides if self.padding == "SAME" else self.pool_size
        sizes = [
            None if size is None else (size - 1) * self.strides[axis] + last_window[axis]
            for axis, size in enumerate([height, width])
        ]
        return [*sizes, channels]

    def _check_positions(self, positions: tf.Tensor) -> None:
        stride = self.strides[1]
        if not self.check_width or stride == 1:
            return
        _, rows, columns, channels = (tf.cast(size, tf.int64) for size in checks.dims(positions))
        pixels = positions // channels
        width = tf.convert_to_tensor(self._image_shape(rows, columns, channels)[1])
        miss = self._miss(pixels, width)

        def has_no_better_width() -> tf.Tensor:
            # These are pooled to as many columns. One that misses by less than a stride explains
            # the positions, also if the window was larger than `pool_size`.
            sign = -1 if self.padding == "SAME" else 1
            others = [self._miss(pixels, width + sign * step) for step in range(1, stride)]
            return tf.reduce_min(others) >= tf.minimum(miss, stride)

        checks.require(
            layer_compat.branch(miss > 0, has_no_better_width, lambda: tf.constant(True)),
            "`mask` comes from an image that the windows do not tile: give its size to "
            "MaxUnpooling2DV2. This layer would take its width to be",
            width,
        )

    def _miss(self, pixels: tf.Tensor, width: tf.Tensor) -> tf.Tensor:
        """How far the farthest pixel lies outside its window, in an image of this width."""
        row = pixels // tf.maximum(width, 1)
        farthest = tf.constant(0, tf.int64)
        for axis, place in enumerate([row, pixels - row * width]):
            size, stride = self.pool_size[axis], self.strides[axis]
            starts = tf.range(tf.shape(pixels, tf.int64)[axis + 1]) * stride
            offsets = place - tf.reshape(starts, [-1, *[1] * (2 - axis)])
            # The padding before the first window depends on the size of the image.
            least, most = max(size - stride, 0) // 2, (size - 1) // 2
            if self.padding == "VALID":
                least = most = 0
            outside = tf.maximum(-most - offsets, offsets - (size - 1 - least))
            farthest = tf.maximum(farthest, tf.reduce_max(outside))
        return farthest

    def get_config(self) -> dict[str, object]:
        config = layer_config.config_of(self, "pool_size", "strides", "padding", "check_width")
        return {**super().get_config(), **config}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "MaxUnpooling2D":
        # A config without the option was stored when no layer checked.
        return super().from_config({"check_width": False, **config})
