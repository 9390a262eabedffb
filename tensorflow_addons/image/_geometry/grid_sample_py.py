"""The checks and the taps of `grid_sample`, and of the bicubic transforms."""

import dataclasses
import functools
import operator

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons.image import _geometry_arguments as arguments
from tensorflow_addons.image import _shapes
from tensorflow_addons.image._geometry import sampling
from tensorflow_addons.image._select import rounded, select, zero_nans
from tensorflow_addons.image._shapes import SameKind

_TAPS = {"nearest": 1, "bilinear": 2, "bicubic": 4}
_BORDERS = {"zeros": "constant", "border": "nearest", "reflection": "reflect"}
# Of Keys's cubic convolution, as in PyTorch and OpenCV.
_A = -0.75


@dataclasses.dataclass(frozen=True)
class _Method:
    """`border` is a `fill_mode`. The coordinates of a transform are in pixels, not from -1 to 1."""

    taps: int
    border: str
    align_corners: bool = False
    is_transform: bool = False


@checks.guarded
def grid_sample(
    images: tf.Tensor, grid: tf.Tensor, mode: str, padding_mode: str, align_corners: bool
) -> tf.Tensor:
    """`image.grid_sample`, for two tensors of one float dtype."""
    images, grid = check_shapes(images, grid)
    method = _Method(_TAPS[mode], _BORDERS[padding_mode], align_corners)
    fill = tf.zeros([1], images.dtype) if padding_mode == "zeros" else None
    return _sample(images, _shapes.unstack(grid, images.shape.rank - 2), fill, method)


def check_shapes(images: SameKind, grid: SameKind) -> tuple[SameKind, SameKind]:
    """Returns both, of known rank."""
    rank, points = _shapes.shape_of(images).rank, _shapes.shape_of(grid)
    if rank is None:
        rank = 5 if points.rank and points.as_list()[-1] == 3 else 4
    elif rank not in (4, 5):
        raise ValueError(f"`images` must have rank 4 or 5, got shape {_shapes.shape_of(images)}.")
    images = _shapes.of_rank(images, rank, "images")
    grid = _shapes.of_rank(grid, rank, "grid") if points.rank is None else grid
    message = f"`grid` must have shape [batch, ..., {rank - 2}]"
    _shapes.require_rank(grid, 2, 254, message)
    _shapes.require_size(grid, -1, [rank - 2], message)
    batch = _shapes.size(images, 0)
    _shapes.require_size(grid, 0, [batch, 1], "`grid` must have the batch size of `images`, or 1")
    arguments.require_pixels(images, _shapes.count(grid), "images")
    return images, grid


def bicubic(
    images: tf.Tensor, x: tf.Tensor, y: tf.Tensor, fill_mode: str, fill: tf.Tensor
) -> tf.Tensor:
    """Reads the points of a transform."""
    return _sample(images, [x, y], fill, _Method(4, fill_mode, is_transform=True))


def _sample(
    images: tf.Tensor, coordinates: list[tf.Tensor], fill: tf.Tensor | None, method: _Method
) -> tf.Tensor:
    def rule(coordinate: tf.Tensor, size: checks.Size) -> sampling.Axis:
        found = _taps(coordinate, sampling.as_number(size, coordinate.dtype), method)
        taps = [
            sampling.Tap(tf.cast(pixel, tf.int64), weight, None if fill is None else pixel >= 0)
            for pixel, weight in found
        ]
        if fill is None:
            return sampling.Axis(taps)
        return sampling.Axis(taps, functools.reduce(operator.or_, [tap.exists for tap in taps]))

    return sampling.sample(images, coordinates[::-1], rule, fill)


def _place_near_image(x: tf.Tensor, size: tf.Tensor, method: _Method) -> tf.Tensor:
    """Moves a coordinate to a place with the same value, at most three pixels from the image."""
    last, margin = size - 1, 0.0 if method.align_corners else 0.5
    span = last + 2 * margin
    if not method.is_transform:
        if method.border == "reflect":
            # From here on every number is a whole number of periods, and would overflow in pixels.
            magnitude, periods = tf.abs(x), 4 / float(np.finfo(x.dtype.as_numpy_dtype).eps)
            is_huge = (magnitude >= periods) & (magnitude <= x.dtype.max)
            x -= tf.stop_gradient(select(is_huge, x, tf.zeros([], x.dtype)))
        # Rounded as in PyTorch, which decides where a point between two pixels goes.
        x = rounded(rounded(x + 1) * (span / 2)) - margin
    if method.border == "reflect":
        along = rounded(x) + margin
        along = select(along < 0, -along, along)
        along -= rounded(2 * span * tf.floor(along / (2 * tf.maximum(span, 1))))
        x = select(along > span, 2 * span - along, along) - margin
    elif method.border == "wrap":
        x -= size * tf.floor(x / size)
    reach = tf.constant(3 if method.border == "constant" else int(method.taps == 4), x.dtype)
    # Unlike a minimum and a maximum, this keeps NaN on every device.
    return tf.where(x <= -reach, -reach, tf.where(x >= last + reach, last + reach, x))


def _pixel_near_image(i: tf.Tensor, size: tf.Tensor, method: _Method) -> tf.Tensor:
    """The pixel that stands at a whole coordinate, or -1 for the fill."""
    last, gap = size - 1, 0 if method.align_corners else 1
    if method.border == "constant":
        return tf.where((i >= 0) & (i <= last), i, tf.constant(-1, i.dtype))
    if method.border == "reflect":
        i = tf.where(i < 0, -gap - i, tf.where(i > last, 2 * last + gap - i, i))
    elif method.border == "wrap":
        i = tf.where(i < 0, i + size, tf.where(i > last, i - size, i))
    return tf.maximum(tf.minimum(i, last), 0)


def _cubic_side(t: tf.Tensor) -> list[tf.Tensor]:
    """The weights of a tap at distance `t`, and of the one behind it."""
    return [((_A + 2) * t - (_A + 3)) * t * t + 1, _A * t * (1 - t) * (1 - t)]


def _taps(
    coordinate: tf.Tensor, size: tf.Tensor, method: _Method
) -> list[tuple[tf.Tensor, tf.Tensor]]:
    """The pixels along one axis that each point reads, and their weights."""
    if method.is_transform:
        # A transform's horizon has no place in any copy of the image.
        is_finite = tf.abs(coordinate) <= coordinate.dtype.max
        coordinate = select(is_finite, coordinate, tf.zeros([], coordinate.dtype))
    x = _place_near_image(coordinate, size, method)
    whole = (tf.round if method.taps == 1 else tf.floor)(zero_nans(tf.stop_gradient(x)))
    t = x - whole
    if method.taps == 4:
        weights = [*_cubic_side(t)[::-1], *_cubic_side(1 - t)]
    else:
        # A nearest pixel's weight is 1 but for NaN, and gives the grid a gradient of zero.
        # TFLite would fold `0 * t` into a constant of the wrong shape.
        weights = (
            [1 - t, t]
            if method.taps == 2
            else [select(tf.not_equal(t, t), t, tf.ones([], t.dtype))]
        )
    shifts = range(-1, 3) if method.taps == 4 else range(method.taps)
    pixels = [_pixel_near_image(whole + shift, size, method) for shift in shifts]
    if method.is_transform:
        pixels = [select(is_finite, pixel, tf.constant(-1, x.dtype)) for pixel in pixels]
    return list(zip(pixels, weights, strict=True))
