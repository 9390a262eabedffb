"""Pooling to a fixed output size."""

from collections.abc import Callable, Iterable
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks, tensors
from tensorflow_addons._runtime.keras import layer_compat
from tensorflow_addons._runtime.keras.annotations import Nest, Shapes
from tensorflow_addons._runtime.keras.compat import keras, register
from tensorflow_addons.layers import _pooling
from tensorflow_addons.utils.keras_utils import normalize_data_format

_EMPTY = "`inputs` must not be empty along a pooled axis, got size"


class _AdaptivePooling(keras.layers.Layer):
    """Pools `_RANK` spatial axes."""

    _RANK: int

    def __init__(
        self,
        reduce_function: Callable[..., tf.Tensor],
        output_size: int | Iterable[int],
        data_format: str | None = None,
        **kwargs: object,
    ) -> None:
        super().__init__(**kwargs)
        if not callable(reduce_function):
            raise TypeError(f"`reduce_function` must be callable, got {reduce_function!r}.")
        self.reduce_function = reduce_function
        self.output_size = layer_checks.sizes(output_size, self._RANK, "output_size")
        self.data_format = normalize_data_format(data_format)

    def _bins_by_axis(self) -> dict[int, int]:
        axes = _pooling.spatial_axes(self._RANK, self.data_format)
        return dict(zip(axes, self.output_size, strict=True))

    def build(self, input_shape: Shapes) -> None:
        self.compute_output_shape(input_shape)
        self.input_spec = keras.layers.InputSpec(ndim=self._RANK + 2)
        super().build(input_shape)

    def call(self, inputs: tf.Tensor, *args: object) -> tf.Tensor:
        return self._pool(inputs)

    @checks.guarded
    def _pool(self, inputs: tf.Tensor, mask: tf.Tensor | None = None) -> tf.Tensor:
        average = self.reduce_function is tf.reduce_mean
        if not average and self.reduce_function is not tf.reduce_max:
            return _pooling.pool_jointly(inputs, self._bins_by_axis(), self.reduce_function)
        values, dtype = inputs, inputs.dtype
        if average:
            values, dtype = _pooling.for_averaging(inputs, self.compute_dtype)
        sizes = checks.dims(inputs)
        for axis, bins in self._bins_by_axis().items():
            checks.require(sizes[axis] > 0, _EMPTY, sizes[axis])
            if mask is None:
                values = _pooling.pool_adaptively(values, axis, bins, average)
            else:
                tensors.require_shape(mask, "mask", sizes[:2])
                values = _pooling.pool_kept_steps(values, mask, bins, average)
        return tf.cast(values, dtype)

    def compute_output_shape(self, input_shape: Shapes) -> Shapes:
        shape, bins = layer_checks.shape(input_shape, rank=self._RANK + 2), self._bins_by_axis()
        return layer_compat.output_shape([bins.get(axis, size) for axis, size in enumerate(shape)])

    def get_config(self) -> dict[str, object]:
        config = {"output_size": self.output_size, "data_format": self.data_format}
        return {**super().get_config(), **config}


class AdaptivePooling1D(_AdaptivePooling):
    """Reduces a sequence to `output_size` bins with a function of your own.

    >>> layer = tfa.layers.adaptive_pooling.AdaptivePooling1D(tf.reduce_sum, 2)
    >>> layer(tf.constant([[[1.0], [2.0], [4.0], [8.0]]])).numpy().tolist()
    [[[3.0], [12.0]]]

    Args:
        reduce_function: Takes a tensor and `axis`, as `tf.reduce_sum` does. It is not part of the
            config: to save the layer, pass it from the constructor of a subclass.
        output_size: The number of bins: one for all spatial axes, or one for each. It must divide
            the input's size, unless the function is `tf.reduce_mean` or `tf.reduce_max`.
        data_format: "channels_last" or "channels_first". None means Keras's default.
    """

    _RANK = 1


class AdaptivePooling2D(_AdaptivePooling):
    """Reduces an image to `output_size` bins. See `AdaptivePooling1D`."""

    _RANK = 2


class AdaptivePooling3D(_AdaptivePooling):
    """Reduces a volume to `output_size` bins. See `AdaptivePooling1D`."""

    _RANK = 3


class _Average(_AdaptivePooling):
    def __init__(
        self, output_size: int | Iterable[int], data_format: str | None = None, **kwargs: object
    ) -> None:
        super().__init__(tf.reduce_mean, output_size, data_format, **kwargs)


class _Max(_AdaptivePooling):
    def __init__(
        self, output_size: int | Iterable[int], data_format: str | None = None, **kwargs: object
    ) -> None:
        super().__init__(tf.reduce_max, output_size, data_format, **kwargs)


class _SkipsPadding(_AdaptivePooling):
    """Leaves out the steps that a Keras mask does, and ends that mask."""

    def __init__(
        self,
        output_size: int | Iterable[int],
        data_format: str | None = None,
        *,
        keep_masks: bool = True,
        **kwargs: object,
    ) -> None:
        super().__init__(output_size, data_format, **kwargs)  # type: ignore[arg-type]
        self.keep_masks = layer_checks.flag(keep_masks, "keep_masks")
        self.supports_masking = True

    def call(self, inputs: tf.Tensor, *args: object, mask: tf.Tensor | None = None) -> tf.Tensor:
        # With the channels first, a Keras mask covers the channels and not the steps.
        if mask is None or not self.keep_masks or self.data_format == "channels_first":
            return self._pool(inputs)
        return self._pool(inputs, checks.with_rank(tf.cast(mask, tf.bool), 2, "mask"))

    def compute_mask(self, inputs: Nest, mask: Nest | None = None) -> None:
        return None

    def get_config(self) -> dict[str, object]:
        return {**super().get_config(), "keep_masks": self.keep_masks}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "_SkipsPadding":
        # A config without the option was stored when padding was pooled too.
        layer = super().from_config({k: v for k, v in config.items() if k != "keep_masks"})
        layer.keep_masks = layer_checks.flag(config.get("keep_masks", False), "keep_masks")
        return layer


@register
class AdaptiveAveragePooling1D(_SkipsPadding, _Average, AdaptivePooling1D):
    """Averages a sequence of any length into `output_size` bins.

    Bin `i` of `n` covers `floor(i * size / n)` up to `ceil((i + 1) * size / n)`, so bins overlap
    where `n` does not divide the size.

    >>> layer = tfa.layers.AdaptiveAveragePooling1D(2)
    >>> layer(tf.constant([[[1.0], [2.0], [4.0]]])).numpy().tolist()
    [[[1.5], [3.0]]]

    Args:
        output_size: The number of bins: one for all spatial axes, or one for each.
        data_format: "channels_last" or "channels_first". None means Keras's default.
        keep_masks: Whether a sequence with its channels last is pooled without the steps that
            Keras masks. One that has no others gives zeros. Only the 1D layers have this option.
    """


@register
class AdaptiveAveragePooling2D(_Average, AdaptivePooling2D):
    """Averages an image into `output_size` bins. See `AdaptiveAveragePooling1D`."""


@register
class AdaptiveAveragePooling3D(_Average, AdaptivePooling3D):
    """Averages a volume into `output_size` bins. See `AdaptiveAveragePooling1D`."""


@register
class AdaptiveMaxPooling1D(_SkipsPadding, _Max, AdaptivePooling1D):
    """Max-pools a sequence into `output_size` bins. See `AdaptiveAveragePooling1D`."""


@register
class AdaptiveMaxPooling2D(_Max, AdaptivePooling2D):
    """Max-pools an image into `output_size` bins. See `AdaptiveAveragePooling1D`."""


@register
class AdaptiveMaxPooling3D(_Max, AdaptivePooling3D):
    """Max-pools a volume into `output_size` bins. See `AdaptiveAveragePooling1D`."""
