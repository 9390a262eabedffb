"""`equalize`: the function and both implementations."""

import math
from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons._runtime.ops import constants, custom_calls
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.image import _intensity, _ranks
from tensorflow_addons.image._select import select, zero_nans
from tensorflow_addons.utils.types import TensorLike

_LIBRARY = Library("image", "equalize", {"Addons>Equalize": custom_calls.like(0)})
# The same limit is in custom_ops/image/equalize/equalize_geometry.h.
_MOST_BINS = 1 << 24


@accepts_keras_tensors
def equalize(
    image: TensorLike,
    bins: int = 256,
    name: str | None = None,
    *,
    value_range: Sequence[float] | None = None,
) -> tf.Tensor:
    """Spreads the values of each channel of each image evenly, as Pillow's `equalize` does.

    A channel stays as it is if fewer than `bins - 1` of its pixels are below its highest level.
    A float counts at the nearest level, and its result is interpolated between the levels'.

    >>> print(tfa.image.equalize([[0, 0, 1, 1, 2, 2, 2, 2]], bins=5).numpy())
    [[0 0 2 2 4 4 4 4]]
    >>> print(tfa.image.equalize([[-1.0, -1, -0.5, -0.5, 0]], bins=5, value_range=(-1, 1)).numpy())
    [[-1. -1.  0.  0.  1.]]

    Args:
        image: Of shape `[height, width]`, `[height, width, channels]` or
            `[batch, height, width, channels]`.
        bins: The number of levels.
        name: A name scope for the ops.
        value_range: The values of black and white, such as `(0, 1)`, which the result spans too.
            By default they are 0 and `bins - 1`, and an image of fractions that all lie
            below 2 is refused.

    Returns:
        A tensor with the shape and dtype of `image`.
    """
    with tf.name_scope(name or "equalize"):
        return OP(_intensity.as_image(image, "image"), _as_bins(bins), _as_range(value_range))


@constants.remembered
def _as_bins(bins: object) -> tf.Tensor:
    if tf.is_tensor(bins):
        return checks.as_integer_tensor(bins, "bins", tf.int32, tf.int64)
    count = layer_checks.integer(bins, "bins", None)
    _require_bins(count)
    return tf.constant(count)


def _require_bins(bins: int | np.ndarray | tf.Tensor) -> None:
    message = f"`bins` must be from 2 to {_MOST_BINS}, got"
    checks.require((bins >= 2) & (bins <= _MOST_BINS), message, bins)


def _as_range(value_range: Sequence[float] | None) -> tuple[float, ...]:
    if value_range is None:
        return ()
    ends = tf.get_static_value(value_range) if tf.is_tensor(value_range) else value_range
    message = f"`value_range` must be two finite numbers in rising order, got {value_range!r:.200}."
    try:
        low, high = map(float, ends)
    except (TypeError, ValueError):
        raise TypeError(message) from None
    if not 0 < high - low < math.inf:
        raise ValueError(message)
    return low, high


def _equalize_custom_op(
    image: tf.Tensor, bins: tf.Tensor, value_range: tuple[float, ...]
) -> tf.Tensor:
    ends = _intensity.as_values(value_range, "value_range", tf.float64)
    return _LIBRARY.ops.addons_equalize(image, bins, ends)


@checks.guarded
def _equalize_py(image: tf.Tensor, bins: tf.Tensor, value_range: tuple[float, ...]) -> tf.Tensor:
    values = _intensity.to_float(_ranks.to_batch(tf.stop_gradient(image), "image"))
    highest = 1 if image.dtype.is_bool else int(min(float(image.dtype.max), _MOST_BINS))
    top = _top_level(bins, _MOST_BINS if value_range else highest)
    last = tf.cast(top, values.dtype)
    low, high = (
        (tf.constant(end, values.dtype) for end in value_range) if value_range else (0, last)
    )
    scale = last / (high - low)
    places = (values - low) * scale if value_range else values
    inside = (places > -1) & (places < last + 1)
    checks.require(
        inside,
        "`image` needs a `value_range`, or more `bins`: it must hold values from",
        *(low, "to", high, "but goes from", tf.reduce_min(values), "to", tf.reduce_max(values)),
    )
    if image.dtype.is_floating and not value_range:
        _require_levels(values)

    # Where the checks are dropped, no index may leave its table.
    within = tf.clip_by_value(zero_nans(places), 0, last)
    batch, _, _, channels = checks.dims(values)
    planes = tf.range(batch)[:, None, None, None] * channels + tf.range(channels)
    starts = tf.cast(planes, tf.int64) * tf.cast(top + 1, tf.int64)
    nearest = starts + tf.cast(tf.round(within), tf.int64)
    table, changes = _spread_levels(nearest, batch * channels, top)
    table = tf.cast(table, values.dtype)
    if image.dtype.is_floating or value_range:
        # Between levels the table is interpolated, and beyond its ends values keep their distance.
        level = tf.minimum(tf.floor(within), last - 1)
        slots = starts + tf.cast(level, tf.int64)
        below, above = tf.gather(table, slots), tf.gather(table, slots + 1)
        moved = low + (below + (within - level) * (above - below) + (places - within)) / scale
    else:
        moved = tf.gather(table, nearest)
    equalized = _intensity.narrow(select(tf.gather(changes, planes), moved, values), image.dtype)
    return _ranks.from_batch(tf.ensure_shape(equalized, values.shape), _ranks.rank_of(image))


def _top_level(bins: tf.Tensor, most: int) -> tf.Tensor:
    count = _intensity.known(checks.with_rank(bins, 0, "bins"))
    _require_bins(count)
    if tf.is_tensor(count):
        return tf.minimum(tf.cast(count, tf.int32) - 1, most)
    return tf.constant(min(int(count) - 1, most))


def _require_levels(values: tf.Tensor) -> None:
    """Fractions that are all below 2 are on some scale of their own."""
    is_whole = tf.reduce_all(tf.equal(values, tf.floor(values)), [1, 2, 3])
    checks.require(
        is_whole | tf.reduce_any(tf.abs(values) >= 2, [1, 2, 3]),
        "`image` holds only fractions of the first two levels. Give its `value_range`, such as "
        "(0, 1).",
    )


def _spread_levels(
    slots: tf.Tensor, planes: checks.Size, top: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    """The table of new levels of each image and channel, end to end, and which of them apply."""
    counts = tf.reshape(_intensity.histogram(slots, planes * (top + 1)), [planes, top + 1])
    below = tf.cumsum(counts, 1, exclusive=True)
    # The pixels below the highest level in use share the new levels equally.
    per_level = tf.reduce_max(below * tf.minimum(counts, 1), 1, keepdims=True) // top
    table = tf.minimum((below + per_level // 2) // tf.maximum(per_level, 1), top)
    return tf.reshape(table, [-1]), per_level[:, 0] > 0


OP = Op(
    name="image.equalize",
    op_type="Addons>Equalize",
    library=_LIBRARY,
    native=_equalize_custom_op,
    python=_equalize_py,
    dtypes=(*checks.FLOATS, tf.uint8, tf.uint16, tf.int32),
    example=lambda: (
        tf.cast(tf.reshape(tf.range(256) * 7 % 11, [1, 16, 16, 1]), tf.uint8),
        tf.constant(16),
        (),
    ),
)
tf.no_gradient("Addons>Equalize")
