"""Conversions and checks that the geometric functions share."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import Size
from tensorflow_addons.image import _shapes
from tensorflow_addons.utils.types import TensorLike

# Up to here float32 tells neighbouring pixels apart. The kernels have the same limit.
LONGEST_SIDE = 1 << 24


def coordinate_dtype(image: tf.Tensor) -> tf.DType:
    """Never half precision, which cannot tell the pixels of a large image apart."""
    return tf.float64 if image.dtype == tf.float64 else tf.float32


def one_of(value: object, name: str, options: Sequence[str]) -> str:
    """An option in lower case, given in any case or as bytes."""
    value = value.decode(errors="replace") if isinstance(value, bytes) else value
    if not isinstance(value, str) or value.lower() not in options:
        raise ValueError(f"`{name}` must be one of {', '.join(options)}; got {value!r}.")
    return value.lower()


def as_coordinates(value: object, name: str, dtype: tf.DType) -> tf.Tensor:
    """Converts real numbers to `dtype`, never by way of a narrower type."""
    return tf.cast(checks.as_real_tensor(value, name, dtype, booleans=False), dtype)


def as_parameters(value: object, name: str, dtype: tf.DType) -> tf.Tensor:
    """Converts the finite numbers that define a transform."""
    tensor = as_coordinates(value, name, dtype)
    known = tf.get_static_value(tensor)
    finite = tf.abs(tensor) <= dtype.max if known is None else np.isfinite(known)
    checks.require(finite, f"`{name}` must be finite, got", tensor)
    return tensor


def matrix_dtype(*values: TensorLike) -> tf.DType:
    """The dtype of transforms made from `values`: float64 only for a float64 tensor."""
    wide = any(tf.is_tensor(value) and value.dtype == tf.float64 for value in values)
    return tf.float64 if wide else tf.float32


def require_colour(colour: _shapes.Shaped, channels: Size, name: str) -> None:
    """Checks for one value, or one for each channel."""
    fits = _shapes.among(_shapes.count(colour), 1, channels)
    message = f"`{name}` must hold one value or one for each channel, got shape"
    checks.require(fits, message, _shapes.shown(colour))


def require_rows(rows: _shapes.Shaped, length: int, name: str) -> None:
    """Checks for shape `[length]` or `[count, length]`."""
    message = f"`{name}` must have shape [{length}] or [count, {length}]"
    _shapes.require_rank(rows, 1, 2, message)
    _shapes.require_size(rows, -1, [length], message)


def as_rows(tensor: tf.Tensor, length: int, name: str) -> tf.Tensor:
    """Turns shape `[length]` or `[count, length]` into the second."""
    require_rows(tensor, length, name)
    rows = _shapes.cut_to(tensor, -1, length)
    return rows if rows.shape.rank == 2 else tf.reshape(rows, [-1, length])


def require_pixels(images: _shapes.Shaped, points: Size, name: str) -> None:
    """Checks that `points` points can be sampled from each of a batch of images of known rank."""
    batch, *sides, channels = [
        _shapes.size(images, axis) for axis in range(_shapes.shape_of(images).rank)
    ]
    checks.require(
        _shapes.every([side <= LONGEST_SIDE for side in sides]),
        f"`{name}` must have sides of at most {LONGEST_SIDE}, got shape",
        _shapes.shown(images),
    )
    has_pixels = _shapes.every([side > 0 if tf.is_tensor(side) else side != 0 for side in sides])
    if has_pixels is not True and _shapes.same(points, 0) is not True:
        checks.require(
            _shapes.either(has_pixels, _shapes.among(0, batch, points, channels)),
            f"`{name}` must have a pixel to sample, got shape",
            _shapes.shown(images),
        )
