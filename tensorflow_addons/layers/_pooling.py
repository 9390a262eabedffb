"""Pooling of one axis into a given number of bins."""

from collections.abc import Callable

import tensorflow as tf

from tensorflow_addons._runtime import checks, extremes
from tensorflow_addons._runtime.ops import padded_axes


def spatial_axes(rank: int, data_format: str) -> range:
    """The positions of `rank` spatial axes."""
    first = 2 if data_format == "channels_first" else 1
    return range(first, first + rank)


def for_averaging(inputs: tf.Tensor, dtype: tf.DType | str) -> tuple[tf.Tensor, tf.DType]:
    """The input in a dtype that sums do not overflow, and the dtype of the result.

    That is `dtype` for an integer input.
    """
    result = inputs.dtype if inputs.dtype.is_floating else tf.as_dtype(dtype)
    return tf.cast(inputs, tf.float32 if result in checks.HALVES else result), result


def pool_evenly(
    values: tf.Tensor, axis: int, bins: int, reduce: Callable[..., tf.Tensor]
) -> tf.Tensor:
    """Reduces `bins` equal parts of an axis whose size they divide."""
    sizes = checks.dims(values)
    sizes[axis : axis + 1] = [bins, sizes[axis] // bins]
    return reduce(tf.reshape(values, sizes), axis + 1)


def pool_jointly(
    values: tf.Tensor, bins: dict[int, int], reduce: Callable[..., tf.Tensor]
) -> tf.Tensor:
    """Calls `reduce` once, on all axes of each bin. `bins` must divide the sizes of those axes."""
    sizes: list[checks.Size] = []
    reduced = []
    for axis, size in enumerate(checks.dims(values)):
        if axis in bins:
            message = (
                f"With this `reduce_function`, `output_size` {bins[axis]} must divide the size"
            )
            checks.require(size % bins[axis] < 1, message, size)
            sizes += [bins[axis], size // bins[axis]]
            reduced.append(len(sizes) - 1)
        else:
            sizes.append(size)
    return reduce(tf.reshape(values, sizes), axis=reduced if len(reduced) > 1 else reduced[0])


def pool_adaptively(values: tf.Tensor, axis: int, bins: int, average: bool) -> tf.Tensor:
    """Reduces bin `i` of an axis, from `floor(i * size / bins)` to `ceil((i+1) * size / bins)`."""
    reduce = tf.reduce_mean if average else extremes.reduce_max
    size = checks.dims(values)[axis]
    if bins == 1:
        return reduce(values, axis, keepdims=True)
    if isinstance(size, int) and size % bins == 0:
        return pool_evenly(values, axis, bins, reduce)

    padded_axes.refuse(size, "a_pooled_axis")
    edges = tf.range(bins + 1, dtype=tf.int64)[:, None] * tf.cast(size, tf.int64)
    starts, ends = edges[:-1] // bins, (edges[1:] + (bins - 1)) // bins
    positions = starts + tf.range(tf.reduce_max(ends - starts))
    # A short bin repeats its last element, which leaves its maximum as it is.
    windows = tf.gather(values, tf.minimum(positions, ends - 1), axis=axis)
    if average:
        trailing = [1] * (values.shape.rank - axis - 1)
        inside = tf.reshape(positions < ends, [bins, -1, *trailing])
        totals = tf.reduce_sum(tf.where(inside, windows, tf.zeros((), values.dtype)), axis + 1)
        pooled = totals / tf.reshape(tf.cast(ends - starts, values.dtype), [bins, *trailing])
    else:
        pooled = extremes.reduce_max(windows, axis + 1)
    return tf.ensure_shape(pooled, [*values.shape[:axis], bins, *values.shape[axis + 1 :]])


def pool_kept_steps(values: tf.Tensor, mask: tf.Tensor, bins: int, average: bool) -> tf.Tensor:
    """Pools each sequence of `[batch, steps, features]` as if it had only the steps of `mask`."""
    steps = checks.dims(values)[1]
    padded_axes.refuse(steps, "a_pooled_axis")
    kept_first = tf.argsort(tf.cast(~mask, tf.int32), stable=True)
    lengths = tf.reduce_sum(tf.cast(mask, tf.int64), 1)[:, None, None]
    edges = tf.range(bins + 1, dtype=tf.int64)[:, None] * lengths
    starts, ends = edges[:, :-1] // bins, (edges[:, 1:] + (bins - 1)) // bins
    positions = starts + tf.cast(tf.range((steps - 1) // bins + 2), tf.int64)
    last = tf.maximum(ends - 1, 0)
    chosen = tf.gather(kept_first, tf.minimum(positions, last), batch_dims=1)
    windows, zero = tf.gather(values, chosen, batch_dims=1), tf.zeros((), values.dtype)
    if not average:
        return tf.where(lengths > 0, extremes.reduce_max(windows, 2), zero)
    totals = tf.reduce_sum(tf.where((positions < ends)[..., None], windows, zero), 2)
    return totals / tf.cast(tf.maximum(ends - starts, 1), values.dtype)
