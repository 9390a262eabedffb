"""The inverse of max pooling, with an explicit output size."""

from collections.abc import Iterable

from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons.layers._unpooling import Side, Unpooling


@register
class MaxUnpooling2DV2(Unpooling):
    """Like `MaxUnpooling2D`, for images of any size, which it is told.

    >>> image = tf.reshape([1.0, 4.0, 3.0], (1, 1, 3, 1))
    >>> pooled, positions = tf.nn.max_pool_with_argmax(image, 2, 2, "SAME")
    >>> tfa.layers.MaxUnpooling2DV2(image.shape)(pooled, positions).numpy().ravel().tolist()
    [0.0, 4.0, 3.0]

    Args:
        output_size: The shape `(batch, height, width, channels)` before pooling. The batch size
            may be None, since it is always taken from the input.
    """

    def __init__(self, output_size: Iterable[int | None], **kwargs: object) -> None:
        super().__init__(**kwargs)
        sizes = tuple(output_size) if isinstance(output_size, Iterable) else (output_size,) * 4
        if len(sizes) != 4:
            raise ValueError(f"`output_size` must be 4 integers, got {output_size!r}.")
        batch = None if sizes[0] is None else layer_checks.integer(sizes[0], "output_size", 0)
        self.output_size = (batch, *layer_checks.sizes(sizes[1:], 3, "output_size"))

    def _image_shape(self, height: Side, width: Side, channels: Side) -> list[Side]:
        if isinstance(channels, int) and channels != self.output_size[3]:
            raise ValueError(
                f"`output_size` is {self.output_size}, but `updates` has {channels} channels."
            )
        return list(self.output_size[1:])

    def get_config(self) -> dict[str, object]:
        return {**super().get_config(), "output_size": self.output_size}
