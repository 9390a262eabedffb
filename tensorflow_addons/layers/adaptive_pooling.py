"""Pooling to a fixed output size."""

from collections.abc import Iterable
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras import layer_compat
from tensorflow_addons._runtime.keras.annotations import Shapes
from tensorflow_addons._runtime.keras.compat import keras, register
from tensorflow_addons.layers import _pooling
from tensorflow_addons.utils.keras_utils import normalize_data_format

_EMPTY = "`inputs` must not be empty along a pooled axis, got size"


class _AdaptivePooling(keras.layers.Layer):
    """Pools `_RANK` spatial axes, one after the other."""

    _RANK: int
    _AVERAGE: bool

    def __init__(
        self, output_size: int | Iterable[int], data_format: str | None = None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.output_size = layer_checks.sizes(output_size, self._RANK, "output_size")
        self.data_format = normalize_data_format(data_format)

    def _bins_by_axis(self) -> dict[int, int]:
        axes = _pooling.spatial_axes(self._RANK, self.data_format)
        return dict(zip(axes, self.output_size, strict=True))

    def build(self, input_shape: Shapes) -> None:
        self.compute_output_shape(input_shape)
        self.input_spec = keras.layers.InputSpec(ndim=self._RANK + 2)
        super().build(input_shape)

    def call(self, inputs: tf.Tensor, *args: Any) -> tf.Tensor:
        values, dtype = inputs, inputs.dtype
        if self._AVERAGE:
            values, dtype = _pooling.for_averaging(inputs, self.compute_dtype)
        sizes = checks.dims(inputs)
        for axis, bins in self._bins_by_axis().items():
            checks.require(sizes[axis] > 0, _EMPTY, sizes[axis])
            values = _pooling.pool_adaptively(values, axis, bins, self._AVERAGE)
        return tf.cast(values, dtype)

    def compute_output_shape(self, input_shape: Shapes) -> Shapes:
        shape, bins = layer_checks.shape(input_shape, rank=self._RANK + 2), self._bins_by_axis()
        return layer_compat.output_shape([bins.get(axis, size) for axis, size in enumerate(shape)])

    def get_config(self) -> dict[str, Any]:
        config = {"output_size": self.output_size, "data_format": self.data_format}
        return {**super().get_config(), **config}


@register
class AdaptiveAveragePooling1D(_AdaptivePooling):
    """Averages a sequence of any length into `output_size` bins.

    Bin `i` of `n` covers `floor(i * size / n)` up to `ceil((i + 1) * size / n)`, so bins overlap
    where `n` does not divide the size.

    >>> layer = tfa.layers.AdaptiveAveragePooling1D(2)
    >>> layer(tf.constant([[[1.0], [2.0], [4.0]]])).numpy().tolist()
    [[[1.5], [3.0]]]

    Args:
        output_size: The number of bins: one for all spatial axes, or one for each.
        data_format: "channels_last" or "channels_first". None means Keras's default.
    """

    _RANK, _AVERAGE = 1, True


@register
class AdaptiveAveragePooling2D(_AdaptivePooling):
    """Averages an image into `output_size` bins. See `AdaptiveAveragePooling1D`."""

    _RANK, _AVERAGE = 2, True


@register
class AdaptiveAveragePooling3D(_AdaptivePooling):
    """Averages a volume into `output_size` bins. See `AdaptiveAveragePooling1D`."""

    _RANK, _AVERAGE = 3, True


@register
class AdaptiveMaxPooling1D(_AdaptivePooling):
    """Max-pools a sequence into `output_size` bins. See `AdaptiveAveragePooling1D`."""

    _RANK, _AVERAGE = 1, False


@register
class AdaptiveMaxPooling2D(_AdaptivePooling):
    """Max-pools an image into `output_size` bins. See `AdaptiveAveragePooling1D`."""

    _RANK, _AVERAGE = 2, False


@register
class AdaptiveMaxPooling3D(_AdaptivePooling):
    """Max-pools a volume into `output_size` bins. See `AdaptiveAveragePooling1D`."""

    _RANK, _AVERAGE = 3, False
