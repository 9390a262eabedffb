"""The settings of a cost volume, and the sizes that follow from them."""

from collections.abc import Iterable
from typing import NamedTuple, TypeVar

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks

_Side = TypeVar("_Side", int, tf.Tensor, checks.Size)

# The same limits are in correlation_cost_geometry.h.
_LARGEST, _LARGEST_RADIUS = 32767, 127
TO_FIRST, TO_LAST = (0, 3, 1, 2), (0, 2, 3, 1)


class Settings(NamedTuple):
    """The attributes of the native ops, in their order. `data_format` is NHWC or NCHW."""

    kernel_size: int
    max_displacement: int
    stride_1: int
    stride_2: int
    pad: int
    data_format: str
    pad_by_strides: bool = False

    @property
    def shifts(self) -> range:
        """The displacements along either axis."""
        reach = self.max_displacement // self.stride_2 * self.stride_2
        return range(-reach, reach + 1, self.stride_2)

    @property
    def origin(self) -> int:
        """The pixel at which the first patch starts."""
        return self.max_displacement - self.pad * (self.stride_1 if self.pad_by_strides else 1)

    def outputs(self, pixels: _Side) -> _Side:
        """The number of costs along an axis."""
        spare = 2 * (self.pad - self.max_displacement) - self.kernel_size
        return (pixels + spare) // self.stride_1 + 1


def check_settings(settings: Settings) -> Settings:
    """Returns the settings with Python ints."""
    numbers = {}
    for name, least in zip(Settings._fields, (1, 0, 1, 1, 0), strict=False):
        numbers[name] = layer_checks.integer(getattr(settings, name), name, least)
        if numbers[name] > _LARGEST:
            raise ValueError(f"`{name}` must be at most {_LARGEST}, got {numbers[name]}.")
    if settings.kernel_size % 2 == 0:
        raise ValueError(f"`kernel_size` must be odd, got {settings.kernel_size}.")
    if settings.max_displacement // settings.stride_2 > _LARGEST_RADIUS:
        raise ValueError(
            f"`max_displacement` must be at most {_LARGEST_RADIUS} steps of `stride_2`, "
            f"got {settings.max_displacement}."
        )
    by_strides = layer_checks.flag(settings.pad_by_strides, "pad_by_strides")
    return Settings(**numbers, data_format=settings.data_format, pad_by_strides=by_strides)


def check_sizes(
    settings: Settings,
    height: checks.Size | None,
    width: checks.Size | None,
    channels: checks.Size | None,
) -> None:
    """Takes ints, scalar tensors or None."""
    for size in (height, width, channels):
        if size is not None:
            checks.require(
                size > 0, "`inputs` must have a positive height, width and depth, got", size
            )
    for size in (height, width):
        if size is not None:
            checks.require(
                settings.outputs(size) > 0,
                f"`inputs` are too small for `kernel_size` {settings.kernel_size} and "
                f"`max_displacement` {settings.max_displacement} with `pad` {settings.pad}: "
                "one side is",
                size,
            )


def costs_shape(
    settings: Settings,
    a: tf.TensorShape | Iterable[int | None],
    b: tf.TensorShape | Iterable[int | None],
) -> list[int | None]:
    """Checks the static shapes of both inputs, and returns that of their costs."""
    a, b = tf.TensorShape(a), tf.TensorShape(b)
    if not (a.is_compatible_with(b) and {a.rank, b.rank} <= {4, None}):
        raise ValueError(f"`inputs` must have rank 4 and the same shape, got {a} and {b}.")
    shape, first = a.merge_with(b).with_rank(4).as_list(), settings.data_format == "NCHW"
    batch, height, width, channels = [shape[axis] for axis in TO_LAST] if first else shape
    check_sizes(settings, height, width, channels)
    sides = [None if size is None else settings.outputs(size) for size in (height, width)]
    depth = len(settings.shifts) ** 2
    return [batch, depth, *sides] if first else [batch, *sides, depth]
