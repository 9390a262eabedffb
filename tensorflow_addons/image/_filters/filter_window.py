"""The window and the padding that the filters share."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons.image import _ranks, _shapes
from tensorflow_addons.image._select import select

# The same limit is in custom_ops/image/separable_filter/separable_filter_geometry.h.
_MOST_TAPS = 1 << 16


def as_filter_shape(value: object, axes: int = 2) -> tuple[int, ...]:
    """The window's side along each axis, given those or one for all."""
    if type(value) is int and 1 <= value <= _MOST_TAPS:
        return (value,) * axes
    known = tf.get_static_value(value) if tf.is_tensor(value) else value
    known = known.tolist() if isinstance(known, np.ndarray) else known
    items = list(known) if isinstance(known, Iterable) else [known]
    sizes = [n if type(n) is int else layer_checks.integer(n, "filter_shape") for n in items]
    if len(sizes) in (1, axes) and min(sizes) >= 1 and max(sizes) <= _MOST_TAPS:
        return tuple(sizes * (axes // len(sizes)))
    raise ValueError(
        f"`filter_shape` must be 1 or {axes} constant integers from 1 to {_MOST_TAPS}, "
        f"got {value!r:.200}."
    )


def as_padding(value: object) -> str:
    """The mode in capitals."""
    if isinstance(value, str) and value.upper() in ("REFLECT", "CONSTANT", "SYMMETRIC"):
        return value.upper()
    raise ValueError(f'`padding` must be "REFLECT", "CONSTANT" or "SYMMETRIC", got {value!r:.200}.')


def check_known(images: tf.Tensor, constant: tf.Tensor) -> None:
    """Checks the ranks that are known."""
    _ranks.check_known(images.shape, "image")
    if constant.shape.rank is not None:
        checks.with_rank(constant, 0, "constant_values")


def pad(
    images: tf.Tensor,
    filter_shape: Sequence[checks.Size],
    padding: str,
    constant: tf.Tensor,
) -> tf.Tensor:
    """Adds the margin that the window needs. Unlike in `tf.pad`, it may exceed the image."""
    margins = [((taps - 1) // 2, taps // 2) for taps in filter_shape]
    if padding == "CONSTANT":
        # Under `vectorized_map`, TensorFlow 2.16 would ignore `constant_values`.
        constant = checks.with_rank(constant, 0, "constant_values")
        inside = tf.pad(tf.ones(tf.shape(images)[1:3]), margins)[..., None] > 0
        padded = tf.pad(images, [(0, 0), *margins, (0, 0)])
        return select(inside, padded, tf.stop_gradient(constant))
    repeated_edge = int(padding == "SYMMETRIC")
    shape, known = tf.shape(images), images.shape.as_list()
    for axis, (before, after) in enumerate(margins, start=1):
        if known[axis] == 0:
            continue  # The gradient of this gather would fail if another axis is empty too.
        if known[axis] is not None:
            known[axis] += before + after
        size = shape[axis]
        any_pixels = tf.minimum(size, 1)
        period = tf.maximum(2 * (size - 1 + repeated_edge), 1)
        # XLA would ignore a start that depends on the data.
        phase = (tf.range(size + (before + after) * any_pixels) - before) % period
        images = tf.gather(images, tf.minimum(phase, period - repeated_edge - phase), axis=axis)
        images.set_shape(known)
    return images


def count(padded_size: checks.Size, taps: int) -> checks.Size:
    """How many windows fit along a padded axis. An empty axis may have been left so."""
    return _shapes.greater(padded_size - taps + 1, 0)


def slices(padded: tf.Tensor, axis: int, taps: int) -> Iterator[tf.Tensor]:
    """What each tap reads along axis 1 or 2."""
    size = count(checks.dims(padded)[axis], taps)
    return (shifted(padded, axis, tap, size) for tap in range(taps))


def shifted(padded: tf.Tensor, axis: int, tap: int, size: checks.Size) -> tf.Tensor:
    """What one tap reads for each of the `size` outputs along axis 1 or 2."""
    return padded[:, tap : tap + size] if axis == 1 else padded[:, :, tap : tap + size]
