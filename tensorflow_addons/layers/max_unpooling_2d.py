"""The inverse of max pooling, sized by the pooling's own arguments."""

from collections.abc import Iterable
from typing import Any

from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import layer_config
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons.layers._unpooling import Unpooling


@register
class MaxUnpooling2D(Unpooling):
    """Puts pooled values back where they came from, with zeros elsewhere.

    Call it as `layer(updates, mask)` on the two results of `tf.nn.max_pool_with_argmax`, taken
    with the channels last and without `include_batch_in_index`. Values that share a position are
    summed. The windows must have tiled the image exactly; if not, use `MaxUnpooling2DV2`.

    >>> image = tf.reshape([1.0, 4.0, 3.0, 2.0], (1, 2, 2, 1))
    >>> pooled, positions = tf.nn.max_pool_with_argmax(image, 2, 2, "SAME")
    >>> tfa.layers.MaxUnpooling2D()(pooled, positions).numpy().ravel().tolist()
    [0.0, 4.0, 0.0, 0.0]

    Args:
        pool_size: The window of the pooling.
        strides: Its strides.
        padding: Its padding, "SAME" or "VALID".
    """

    def __init__(
        self,
        pool_size: int | Iterable[int] = (2, 2),
        strides: int | Iterable[int] = (2, 2),
        padding: str = "SAME",
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.pool_size = layer_checks.sizes(pool_size, 2, "pool_size")
        self.strides = layer_checks.sizes(strides, 2, "strides")
        if not isinstance(padding, str) or padding.upper() not in ("SAME", "VALID"):
            raise ValueError(f'`padding` must be "SAME" or "VALID", got {padding!r}.')
        self.padding = padding.upper()

    def _image_shape(self, height: Any, width: Any, channels: Any) -> list[Any]:
        last_window = self.strides if self.padding == "SAME" else self.pool_size
        sizes = [
            None if size is None else (size - 1) * self.strides[axis] + last_window[axis]
            for axis, size in enumerate([height, width])
        ]
        return [*sizes, channels]

    def get_config(self) -> dict[str, Any]:
        config = layer_config.config_of(self, "pool_size", "strides", "padding")
        return {**super().get_config(), **config}
