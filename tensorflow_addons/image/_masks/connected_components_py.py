"""The functions on regions of equal pixels in TensorFlow ops."""

from collections.abc import Callable

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons.image import _intensity, _shapes, _xla_padding
from tensorflow_addons.image._masks import regions
from tensorflow_addons.image._masks.regions import Regions

_BAD_RANK = "`images` must have rank 2, 3 or 4, or rank 5 and one channel"


class _RankError(TypeError, ValueError):
    """0.23 documents a `TypeError` here, and every other image function raises `ValueError`."""


def check_known(shape: tf.TensorShape, connectivity: int) -> None:
    """Checks what a static shape tells."""
    rank = shape.rank
    if rank not in (2, 3, 4, None) and not (rank == 5 and shape[4:].is_compatible_with([1])):
        raise _RankError(f"{_BAD_RANK}, got shape {shape}.")
    axes = 2 if rank in (2, 3) else 3
    if connectivity > axes:
        raise ValueError(
            f"`connectivity` must be from 1 to {axes} for `images` of shape {shape}, "
            f"got {connectivity}."
        )


@checks.guarded
def connected_components(images: tf.Tensor, connectivity: int) -> tf.Tensor:
    def number(found: Regions) -> tf.Tensor:
        is_root = tf.equal(found.roots, tf.range(found.count))
        return tf.cumsum(tf.cast(is_root, tf.int32), exclusive=True)

    return _paint(number, images, connectivity)


@checks.guarded
def remove_small_components(images: tf.Tensor, min_size: tf.Tensor, connectivity: int) -> tf.Tensor:
    min_size = checks.with_rank(min_size, 0, "min_size")
    message = "`min_size` must be zero or more, got"
    checks.require(_intensity.known(min_size) >= 0, message, min_size)

    def is_large(found: Regions) -> tf.Tensor:
        return tf.cast(found.sizes(), tf.int64) >= tf.maximum(min_size, 1)

    return _keep(images, _paint(is_large, images, connectivity))


@checks.guarded
def largest_component(images: tf.Tensor, connectivity: int) -> tf.Tensor:
    def is_largest(found: Regions) -> tf.Tensor:
        sizes, everyone = found.sizes(), tf.range(found.count)
        example, examples = found.examples()
        most = tf.gather(tf.math.unsorted_segment_max(sizes, example, examples), example)
        candidates = tf.where(tf.equal(sizes, most), everyone, found.count)
        first = tf.gather(tf.math.unsorted_segment_min(candidates, example, examples), example)
        return tf.equal(everyone, first) & (sizes > 0)

    return _keep(images, _paint(is_largest, images, connectivity))


def _keep(images: tf.Tensor, stays: tf.Tensor) -> tf.Tensor:
    return tf.where(stays, tf.stop_gradient(images), tf.zeros([], images.dtype))


def _paint(
    value_of_root: Callable[[Regions], tf.Tensor], images: tf.Tensor, connectivity: int
) -> tf.Tensor:
    """Gives each pixel its region's value. The background has the first of the values."""
    rank = images.shape.rank
    if rank is None:
        shape = tf.shape(images)
        volumes = _as_volumes(images, connectivity)
        return tf.reshape(_paint(value_of_root, volumes, connectivity), shape)
    last = checks.dims(images)[-1]
    if rank == 5:
        _shapes.require_size(images, 4, [1], _BAD_RANK)
    if rank == 5 or (rank > 2 and _shapes.same(last, 1) is True):
        return _paint_batch(value_of_root, images[..., 0], connectivity)[..., None]
    is_one_image = _shapes.same(last, 1) if rank == 3 else False
    return _paint_batch(value_of_root, images, connectivity, is_one_image)


def _paint_batch(
    value_of_root: Callable[[Regions], tf.Tensor],
    images: tf.Tensor,
    connectivity: int,
    is_one_image: bool | tf.Tensor = False,
) -> tf.Tensor:
    """With `is_one_image`, which only the data may tell, the first of three axes is no batch."""

    def paint(pixels: tf.Tensor) -> tf.Tensor:
        *others, height, width = shape = checks.dims(pixels)
        depth = others[1] if len(others) == 2 else 1
        if tf.is_tensor(is_one_image):
            depth = tf.where(is_one_image, others[0], 1)
        batch = others[0] if others else 1
        found = regions.find(pixels, batch, (depth, height, width), connectivity)
        values = tf.gather(tf.gather(value_of_root(found), found.roots), found.runs)
        return tf.ensure_shape(tf.reshape(values, shape), pixels.shape)

    return _xla_padding.at_known_sizes(paint, tf.stop_gradient(images), neutral=0)


def _as_volumes(images: tf.Tensor, connectivity: int) -> tf.Tensor:
    """Images of unknown rank as `[batch, depth, height, width]`."""
    shape, rank = tf.shape(images), tf.rank(images)
    sizes = tf.concat([shape, [1] * 5], 0)
    is_valid = (rank >= 2) & (rank <= 5) & tf.equal(sizes[4], 1)
    checks.require(is_valid, f"{_BAD_RANK}, got shape", shape)
    if connectivity > 2:
        message = f"`connectivity` cannot be {connectivity} for `images` of shape"
        checks.require(rank > 3, message, shape)
    # The axes of size one that follow the given ones change no region.
    has_batch = (rank > 3) | tf.not_equal(sizes[2], 1)
    sizes = tf.where(has_batch, sizes[:4], tf.concat([[1], sizes[:3]], 0))
    return tf.ensure_shape(tf.reshape(images, sizes), [None] * 4)
