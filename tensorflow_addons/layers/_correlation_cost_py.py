"""The cost volume in TensorFlow ops."""

from collections.abc import Callable

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import dims
from tensorflow_addons._runtime.ops import memory, padded_axes
from tensorflow_addons.layers._correlation_cost_geometry import (
    TO_FIRST,
    TO_LAST,
    Settings,
    check_sizes,
)

_Gradient = Callable[[tf.Tensor], list[tf.Tensor]]


class _Axis:
    """The pixels along the height or width that any cost reads, some of them padding."""

    def __init__(self, axis: int, pixels: checks.Size, settings: Settings) -> None:
        self._axis, self._pixels, self._settings = axis, pixels, settings
        self._origin = settings.origin
        self._span = (settings.outputs(pixels) - 1) * settings.stride_1 + 1
        self._length = self._span + settings.kernel_size - 1
        self._step = settings.stride_1 if settings.kernel_size == 1 else 1
        self._positions = self._origin + tf.range(0, self._length, self._step)
        self.shifts, self._reach = settings.shifts, settings.shifts[-1]

    def _take(self, x: tf.Tensor, positions: tf.Tensor) -> tf.Tensor:
        nearest = tf.maximum(tf.minimum(positions, self._pixels - 1), 0)
        return tf.gather(x, nearest, axis=self._axis)

    def _slice(self, x: tf.Tensor, start: int, length: checks.Size, step: int) -> tf.Tensor:
        return x[(slice(None),) * self._axis + (slice(start, start + length, step),)]

    def unshifted(self, x: tf.Tensor) -> tf.Tensor:
        return self._take(x, self._positions)

    def shifted(self, x: tf.Tensor) -> tf.Tensor:
        """What all shifts read."""
        return self._take(x, self._origin + tf.range(-self._reach, self._length + self._reach))

    def window(self, x: tf.Tensor, index: tf.Tensor) -> tf.Tensor:
        """The part of `shifted` that the shift of this index pairs with `unshifted`."""
        places = index * self.shifts.step + tf.range(0, self._length, self._step)
        return tf.gather(x, places, axis=self._axis)

    def with_zero(self, x: tf.Tensor) -> tf.Tensor:
        return tf.pad(x, [[0, int(axis == self._axis)] for axis in range(4)])

    def put_back(self, x: tf.Tensor, index: tf.Tensor) -> tf.Tensor:
        """The transpose of `window`. `x` comes `with_zero` appended, which fills the gaps."""
        places = tf.range(self._length + 2 * self._reach) - index * self.shifts.step
        read = (places >= 0) & (places < self._length) & tf.equal(places % self._step, 0)
        zero = (self._length - 1) // self._step + 1
        return tf.gather(x, tf.where(read, places // self._step, zero), axis=self._axis)

    def unpadded(self) -> tf.Tensor:
        """`[positions, shifts]`: whether both pixels of a pair exist."""
        first = self._positions[:, None]
        second = first + tf.constant(list(self.shifts))
        return (tf.minimum(first, second) >= 0) & (tf.maximum(first, second) < self._pixels)

    def patch_means(self, x: tf.Tensor) -> tf.Tensor:
        size, stride = self._settings.kernel_size, self._settings.stride_1
        if size == 1:
            return x
        return tf.add_n([self._slice(x, i, self._span, stride) for i in range(size)]) / size


def _fold(count: int, step: Callable[..., list[tf.Tensor]], *start: tf.Tensor) -> list[tf.Tensor]:
    """Runs `carried = step(index, *carried)`. Unrolled, XLA would hold every step's copy."""

    def body(index: tf.Tensor, *carried: tf.Tensor) -> list[tf.Tensor]:
        results = zip(step(index, *carried), start, strict=True)
        return [index + 1, *(tf.ensure_shape(x, like.shape) for x, like in results)]

    return tf.while_loop(
        lambda index, *_: index < count,
        body,
        [tf.constant(0), *start],
        parallel_iterations=1,
        maximum_iterations=count,
    )[1:]


def _stack(count: int, make: Callable[[tf.Tensor], tf.Tensor], zeros: tf.Tensor) -> tf.Tensor:
    """`make(index)` along a new first axis. TFLite takes a `TensorArray` only for known sizes."""
    places = tf.reshape(tf.range(count), [-1] + [1] * zeros.shape.rank)

    def fill(index: tf.Tensor, stacked: tf.Tensor) -> list[tf.Tensor]:
        return [tf.where(tf.equal(places, index), make(index), stacked)]

    return _fold(count, fill, tf.stack([zeros] * count))[0]


def _mean_products(a: tf.Tensor, b: tf.Tensor, rows: _Axis, columns: _Axis) -> tf.Tensor:
    """`[row shifts, column shifts, batch, height, width]`: the mean of `a` times each window."""
    side = len(rows.shifts)

    # TensorFlow's own gradient would keep a copy of the inputs for every displacement.
    @tf.custom_gradient
    def products(a: tf.Tensor, b: tf.Tensor) -> tuple[tf.Tensor, _Gradient]:
        # An eager tape would record these steps as well.
        first, second = map(tf.stop_gradient, (a, b)) if tf.executing_eagerly() else (a, b)
        plane = tf.zeros_like(first[..., 0])

        def of_row(row: tf.Tensor) -> tf.Tensor:
            band = rows.window(second, row)
            return _stack(side, lambda i: tf.reduce_mean(first * columns.window(band, i), 3), plane)

        means = _stack(side, of_row, tf.stack([plane] * side))
        return means, lambda upstream: _gradients(a, b, upstream, rows, columns)

    return products(a, b)


def _gradients(
    a: tf.Tensor, b: tf.Tensor, upstream: tf.Tensor, rows: _Axis, columns: _Axis
) -> list[tf.Tensor]:
    """The gradients of `_mean_products`."""
    side = len(rows.shifts)
    weights = upstream[..., None] / tf.cast(dims(a)[3], a.dtype)
    bordered = columns.with_zero(a)

    def add_row(row: tf.Tensor, of_a: tf.Tensor, of_b: tf.Tensor) -> list[tf.Tensor]:
        band, planes = rows.window(b, row), tf.gather(weights, row)

        def add(column: tf.Tensor, of_a: tf.Tensor, of_band: tf.Tensor) -> list[tf.Tensor]:
            plane = tf.gather(planes, column)
            to_band = columns.put_back(columns.with_zero(plane) * bordered, column)
            return [of_a + plane * columns.window(band, column), of_band + to_band]

        of_a, of_band = _fold(side, add, of_a, tf.zeros_like(band))
        return [of_a, of_b + rows.put_back(rows.with_zero(of_band), row)]

    return _fold(side, add_row, tf.zeros_like(a), tf.zeros_like(b))


def correlation_cost(a: tf.Tensor, b: tf.Tensor, settings: Settings) -> tf.Tensor:
    with tf.name_scope("correlation_cost"):
        return _checked_costs(a, b, settings)


@checks.guarded
def _checked_costs(a: tf.Tensor, b: tf.Tensor, settings: Settings) -> tf.Tensor:
    dtype, first = a.dtype, settings.data_format == "NCHW"
    a, b = (checks.widen(checks.with_rank(x, 4, "inputs")) for x in (a, b))
    if first:
        a, b = tf.transpose(a, TO_LAST), tf.transpose(b, TO_LAST)
    for own, other in zip(dims(a), dims(b), strict=True):
        same = tf.equal(own, other) if tf.is_tensor(own) or tf.is_tensor(other) else own == other
        checks.require(same, "`inputs` must have the same shape, got sizes", own, other)
    batch, height, width, channels = dims(a)
    padded_axes.refuse(height, "the_height_of_CorrelationCost")
    padded_axes.refuse(width, "the_width_of_CorrelationCost")
    check_sizes(settings, height, width, channels)
    side, border = len(settings.shifts), 2 * settings.pad
    memory.require_fits([batch, height + border, width + border, channels], a.dtype, "`pad`")

    rows, columns = _Axis(1, height, settings), _Axis(2, width, settings)
    a, b = columns.unshifted(rows.unshifted(a)), columns.shifted(rows.shifted(b))
    unpadded = tf.repeat(rows.unpadded(), side, 1)[:, None] & tf.tile(columns.unpadded(), [1, side])
    means = tf.concat(tf.unstack(_mean_products(a, b, rows, columns), side), 0)
    costs = tf.where(unpadded, tf.transpose(means, (1, 2, 3, 0)), tf.zeros((), a.dtype))
    costs = tf.cast(columns.patch_means(rows.patch_means(costs)), dtype)
    return tf.transpose(costs, TO_FIRST) if first else costs
