"""The cost volume behind `CorrelationCost`: its geometry and both implementations."""

from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks, gradients, layer_checks, memory
from tensorflow_addons._runtime.dispatch import Op
from tensorflow_addons._runtime.layer_compat import dims
from tensorflow_addons._runtime.library import Library

_LIBRARY = Library("layers", "correlation_cost")
# The same limits are in correlation_geometry.h.
_LARGEST, _LARGEST_RADIUS = 32767, 127
_TO_FIRST, _TO_LAST = (0, 3, 1, 2), (0, 2, 3, 1)


class Settings(NamedTuple):
    """The attributes of the native ops, in their order. `data_format` is NHWC or NCHW."""

    kernel_size: int
    max_displacement: int
    stride_1: int
    stride_2: int
    pad: int
    data_format: str

    @property
    def shifts(self) -> range:
        """The displacements along either axis."""
        reach = self.max_displacement // self.stride_2 * self.stride_2
        return range(-reach, reach + 1, self.stride_2)

    def outputs(self, pixels: Any) -> Any:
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
    return Settings(**numbers, data_format=settings.data_format)


def _check_sizes(settings: Settings, height: Any, width: Any, channels: Any) -> None:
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


def costs_shape(settings: Settings, a: Any, b: Any) -> list[int | None]:
    """Checks the static shapes of both inputs, and returns that of their costs."""
    a, b = tf.TensorShape(a), tf.TensorShape(b)
    if not (a.is_compatible_with(b) and {a.rank, b.rank} <= {4, None}):
        raise ValueError(f"`inputs` must have rank 4 and the same shape, got {a} and {b}.")
    shape, first = a.merge_with(b).with_rank(4), settings.data_format == "NCHW"
    batch, height, width, channels = [shape[axis] for axis in _TO_LAST] if first else shape
    _check_sizes(settings, height, width, channels)
    sides = [None if size is None else settings.outputs(size) for size in (height, width)]
    depth = len(settings.shifts) ** 2
    return [batch, depth, *sides] if first else [batch, *sides, depth]


def correlation_cost(a: Any, b: Any, settings: Settings) -> tf.Tensor:
    """The costs of `a` against `b`, in the layout of both. The settings must have been checked."""
    a, b = checks.as_float_tensor(a, "inputs"), checks.as_float_tensor(b, "inputs")
    if a.dtype != b.dtype:
        raise TypeError(f"`inputs` must share a dtype, got {a.dtype.name} and {b.dtype.name}.")
    shape = costs_shape(settings, a.shape, b.shape)
    memory.require_fits([size or 1 for size in shape], a.dtype, "`max_displacement` or `pad`")
    costs = _OP(a, b, settings)
    costs.set_shape(shape)
    return costs


def _correlation_cost_custom_op(a: tf.Tensor, b: tf.Tensor, settings: Settings) -> tf.Tensor:
    # The op puts the displacements first whatever the layout of its inputs.
    costs = _LIBRARY.ops.addons_correlation_cost(a, b, *settings)
    return costs if settings.data_format == "NCHW" else tf.transpose(costs, _TO_LAST)


class _Axis:
    """The pixels along the height or width that any cost reads, some of them padding."""

    def __init__(self, axis: int, pixels: Any, settings: Settings) -> None:
        self._axis, self._pixels, self._settings = axis, pixels, settings
        # As in 0.23, `pad` moves the origin by whole strides.
        self._origin = settings.max_displacement - settings.pad * settings.stride_1
        self._span = (settings.outputs(pixels) - 1) * settings.stride_1 + 1
        self._length = self._span + settings.kernel_size - 1
        self._step = settings.stride_1 if settings.kernel_size == 1 else 1
        self._positions = self._origin + tf.range(0, self._length, self._step)

    def _take(self, x: tf.Tensor, positions: tf.Tensor) -> tf.Tensor:
        nearest = tf.maximum(tf.minimum(positions, self._pixels - 1), 0)
        return tf.gather(x, nearest, axis=self._axis)

    def _slice(self, x: tf.Tensor, start: int, length: Any, step: int) -> tf.Tensor:
        return x[(slice(None),) * self._axis + (slice(start, start + length, step),)]

    def unshifted(self, x: tf.Tensor) -> tf.Tensor:
        return self._take(x, self._positions)

    def shifted(self, x: tf.Tensor) -> tf.Tensor:
        """What all shifts read; `shifts` cuts it up."""
        reach = self._settings.shifts[-1]
        return self._take(x, self._origin + tf.range(-reach, self._length + reach))

    def shifts(self, x: tf.Tensor) -> list[tf.Tensor]:
        shifts = self._settings.shifts
        return [self._slice(x, shift - shifts[0], self._length, self._step) for shift in shifts]

    def unpadded(self) -> tf.Tensor:
        """`[positions, shifts]`: whether both pixels of a pair exist."""
        first = self._positions[:, None]
        second = first + list(self._settings.shifts)
        return (tf.minimum(first, second) >= 0) & (tf.maximum(first, second) < self._pixels)

    def patch_means(self, x: tf.Tensor) -> tf.Tensor:
        size, stride = self._settings.kernel_size, self._settings.stride_1
        if size == 1:
            return x
        return tf.add_n([self._slice(x, i, self._span, stride) for i in range(size)]) / size


def _correlation_cost_py(a: tf.Tensor, b: tf.Tensor, settings: Settings) -> tf.Tensor:
    dtype, first = a.dtype, settings.data_format == "NCHW"
    a, b = (checks.widen(tf.ensure_shape(x, [None] * 4, name="inputs")) for x in (a, b))
    if first:
        a, b = tf.transpose(a, _TO_LAST), tf.transpose(b, _TO_LAST)
    for own, other in zip(dims(a), dims(b), strict=True):
        checks.require(own == other, "`inputs` must have the same shape, got sizes", own, other)
    batch, height, width, channels = dims(a)
    _check_sizes(settings, height, width, channels)
    side, border = len(settings.shifts), 2 * settings.pad
    memory.require_fits([batch, height + border, width + border, channels], a.dtype, "`pad`")

    rows, columns = _Axis(1, height, settings), _Axis(2, width, settings)
    a, b = columns.unshifted(rows.unshifted(a)), columns.shifted(rows.shifted(b))
    products = [
        tf.reduce_mean(a * partner, axis=3)
        for band in rows.shifts(b)
        for partner in columns.shifts(band)
    ]
    unpadded = tf.repeat(rows.unpadded(), side, 1)[:, None] & tf.tile(columns.unpadded(), [1, side])
    costs = tf.where(unpadded, tf.stack(products, axis=3), 0)
    costs = tf.cast(columns.patch_means(rows.patch_means(costs)), dtype)
    return tf.transpose(costs, _TO_FIRST) if first else costs


def _settings_of(op: tf.Operation) -> Settings:
    settings = Settings(*map(op.get_attr, Settings._fields))
    return settings._replace(data_format=tf.compat.as_str(settings.data_format))


@tf.RegisterGradient("Addons>CorrelationCost")
def _gradient(op: tf.Operation, upstream: tf.Tensor) -> list[tf.Tensor]:
    return list(_LIBRARY.ops.addons_correlation_cost_grad(*op.inputs, upstream, *_settings_of(op)))


def _gradient_in_python(op: tf.Operation, a: tf.Tensor, b: tf.Tensor, upstream: tf.Tensor) -> Any:
    settings = _settings_of(op)
    if settings.data_format == "NHWC":
        upstream = tf.transpose(upstream, _TO_LAST)
    return gradients.pull_back(
        lambda a, b: _correlation_cost_py(a, b, settings), [a, b], [upstream]
    )


gradients.differentiate_as("Addons>CorrelationCostGrad", _gradient_in_python)


def _example() -> tuple[Any, ...]:
    a, b = np.sin(np.arange(540, dtype="float32") ** 2).reshape(2, 1, 5, 6, 9)
    return tf.constant(a), tf.constant(b), Settings(3, 1, 1, 1, 2, "NHWC")


_OP = Op(
    name="layers.CorrelationCost",
    op_type="Addons>CorrelationCost",
    library=_LIBRARY,
    native=_correlation_cost_custom_op,
    python=_correlation_cost_py,
    dtypes=checks.FLOATS,
    example=_example,
    cuda=True,
)
