"""Spatial pyramid pooling."""

from collections.abc import Iterable, Sequence
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import layer_compat
from tensorflow_addons._runtime.keras.annotations import Shapes
from tensorflow_addons._runtime.keras.compat import keras, register
from tensorflow_addons.layers import _pooling
from tensorflow_addons.utils.keras_utils import normalize_data_format


@register
class SpatialPyramidPooling2D(keras.layers.Layer):
    """Averages an image of any size over several grids, and lists the cells (arXiv:1406.4729).

    The output has shape `(batch, cells, channels)`, or `(batch, channels, cells)` with the
    channels first. Each grid's cells are the bins of `AdaptiveAveragePooling2D`.

    >>> tfa.layers.SpatialPyramidPooling2D([1, 2, (1, 3)])(tf.ones((2, 6, 6, 5))).shape
    TensorShape([2, 8, 5])

    Args:
        bins: The grids, each `(rows, columns)` or one integer for both. None may be finer than
            the image.
        data_format: "channels_last" or "channels_first". None means Keras's default.
        adaptive: If False, the last rows and columns are dropped where a grid does not divide the
            image, as in 0.23. That is for weights that were trained so.
    """

    def __init__(
        self,
        bins: Iterable[int | Iterable[int]],
        data_format: str | None = None,
        *args: object,
        adaptive: bool = True,
        **kwargs: object,
    ) -> None:
        super().__init__(*args, **kwargs)
        grids = list(bins) if isinstance(bins, Iterable) else []
        if not grids:
            raise ValueError(f"`bins` must be a list of one or more grids, got {bins!r}.")
        self.bins = tuple(layer_checks.sizes(grid, 2, "bins") for grid in grids)
        self.data_format = normalize_data_format(data_format)
        self.adaptive = layer_checks.flag(adaptive, "adaptive")

    def build(self, input_shape: Shapes) -> None:
        self._check_image_size(layer_checks.shape(input_shape, rank=4))
        self.input_spec = keras.layers.InputSpec(ndim=4)
        super().build(input_shape)

    def _check_image_size(self, sizes: Sequence[checks.Size | None]) -> None:
        for index, axis in enumerate(_pooling.spatial_axes(2, self.data_format)):
            finest = max(grid[index] for grid in self.bins)
            size = sizes[axis]
            if size is not None:
                message = f"`bins` asks for {finest} cells along axis {axis}, whose size is"
                checks.require(size >= finest, message, size)

    def call(self, inputs: tf.Tensor, **kwargs: object) -> tf.Tensor:
        unknown = sorted(kwargs.keys() - {"mask", "training"})
        if unknown:
            raise TypeError(f"A call takes no argument `{unknown[0]}`.")
        return self._pool(inputs)

    @checks.guarded
    def _pool(self, inputs: tf.Tensor) -> tf.Tensor:
        sizes = checks.dims(inputs)
        self._check_image_size(sizes)
        values, dtype = _pooling.for_averaging(inputs, self.compute_dtype)
        axes = _pooling.spatial_axes(2, self.data_format)
        levels = []
        for grid in self.bins:
            level = values
            for axis, count in zip(axes, grid, strict=True):
                if count > 1 and not self.adaptive:
                    filled = slice(sizes[axis] // count * count)
                    level = level[(*[slice(None)] * axis, filled)]
                level = _pooling.pool_adaptively(level, axis, count, average=True)
            cells = [*sizes[: axes.start], grid[0] * grid[1], *sizes[axes.stop :]]
            levels.append(tf.reshape(level, cells))
        return tf.cast(tf.concat(levels, axes.start), dtype)

    def compute_output_shape(self, input_shape: Shapes) -> Shapes:
        shape = layer_checks.shape(input_shape, rank=4)
        axes = _pooling.spatial_axes(2, self.data_format)
        cells = sum(rows * columns for rows, columns in self.bins)
        return layer_compat.output_shape([*shape[: axes.start], cells, *shape[axes.stop :]])

    def get_config(self) -> dict[str, object]:
        config = {"bins": list(self.bins), "data_format": self.data_format}
        return {**super().get_config(), **config, "adaptive": self.adaptive}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "SpatialPyramidPooling2D":
        # A config without the option was stored when every layer dropped the remainder.
        return super().from_config({"adaptive": False, **config})
