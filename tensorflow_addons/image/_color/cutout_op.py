"""`cutout` and `random_cutout` (arXiv:1708.04552): the functions, and the op that they share."""

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons._runtime.ops import constants, custom_calls, seeds, tf_private
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.image import _intensity, _ranks, _shapes
from tensorflow_addons.image._select import select
from tensorflow_addons.utils.types import TensorLike

_LIBRARY = Library("image", "cutout", {"Addons>Cutout": custom_calls.like(0)})


@accepts_keras_tensors
def cutout(
    images: TensorLike,
    mask_size: TensorLike,
    offset: TensorLike = (0, 0),
    constant_values: TensorLike = 0,
) -> tf.Tensor:
    """Paints over a rectangle of each image.

    >>> print(tfa.image.cutout(tf.ones([3, 4], tf.int32), 2, offset=(1, 2)).numpy())
    [[1 0 0 1]
     [1 0 0 1]
     [1 1 1 1]]

    Args:
        images: Of shape `[height, width]`, `[height, width, channels]` or
            `[batch, height, width, channels]`.
        mask_size: The rectangle's height and width, or one integer for both. They must be even.
        offset: The row and column of its centre, or `[batch, 2]` for a centre in each image. The
            rectangle may reach beyond the image.
        constant_values: The paint: one value, or one for each channel.

    Returns:
        A tensor with the shape and dtype of `images`.
    """
    with tf.name_scope("cutout"):
        pixels = _intensity.as_image(images, "images", complex_too=True)
        paint = _intensity.as_values(constant_values, "constant_values", pixels.dtype)
        return OP(pixels, _as_mask_size(mask_size), _as_integers(offset, "offset"), paint)


@accepts_keras_tensors
def random_cutout(
    images: TensorLike,
    mask_size: TensorLike,
    constant_values: TensorLike = 0,
    seed: seeds.Seed = None,
) -> tf.Tensor:
    """Paints over a rectangle at a random place in each image.

    Every place at which the rectangle fits is equally likely. Along an axis on which it does not
    fit, it covers the whole image.

    Args:
        images: Of shape `[height, width]`, `[height, width, channels]` or
            `[batch, height, width, channels]`.
        mask_size: The rectangle's height and width, or one integer for both. They must be even.
        constant_values: The paint: one value, or one for each channel.
        seed: An integer for a sequence of draws that repeats from run to run, or a pair of
            integers for the same draw on every call.

    Returns:
        A tensor with the shape and dtype of `images`.
    """
    with tf.name_scope("random_cutout"):
        pixels = _intensity.as_image(images, "images", complex_too=True)
        paint = _intensity.as_values(constant_values, "constant_values", pixels.dtype)
        draws = seeds.uniform(_pairs(_count(pixels)), seed=seed)
        return OP(pixels, _as_mask_size(mask_size), draws, paint)


def _count(images: tf.Tensor) -> checks.Size:
    if images.shape.rank is None:
        return tf.shape(_ranks.to_batch(images, "images"))[0]
    return _shapes.size(images, 0) if images.shape.rank == 4 else 1


@constants.remembered
def _pairs(count: checks.Size) -> tf.Tensor:
    return tf.convert_to_tensor([count, 2])


@constants.remembered
def _as_integers(value: object, name: str) -> tf.Tensor:
    return checks.as_integer_tensor(value, name, tf.int32, tf.int64)


@constants.remembered
def _as_mask_size(mask_size: object) -> tf.Tensor:
    sizes = _as_integers(mask_size, "mask_size")
    if not _intensity.holds_tensor(mask_size):
        _require_mask_size(sizes)
    return sizes


def _require_mask_size(mask_size: tf.Tensor) -> None:
    rank, count, sizes = map(_intensity.known, (tf.rank(mask_size), tf.size(mask_size), mask_size))
    checks.require(
        (rank <= 1) & (count >= 1) & (count <= 2), "`mask_size` must be one size or two, got", sizes
    )
    checks.require(
        (sizes >= 0) & (sizes % 2 < 1), "`mask_size` must be even and not negative, got", sizes
    )


def _broadcasts(tensor: tf.Tensor, sizes: list[checks.Size]) -> bool | tf.Tensor:
    """Whether `tensor` broadcasts to a shape."""
    if tensor.shape.rank is None:
        given = tf.concat([[1] * len(sizes), tf.shape(tensor)], 0)[-len(sizes) :]
        return (tf.rank(tensor) <= len(sizes)) & (tf.equal(given, 1) | tf.equal(given, sizes))
    fits = tensor.shape.rank <= len(sizes)
    for own, size in zip(checks.dims(tensor)[::-1], sizes[::-1], strict=False):
        if tf.is_tensor(own) or (own != 1 and tf.is_tensor(size)):
            fits = fits & (tf.equal(own, 1) | tf.equal(own, size))
        elif own != 1 and own != size:
            return False
    return fits


def _mask(batch: tf.Tensor, mask_size: tf.Tensor, offset: tf.Tensor) -> tf.Tensor:
    """Where the paint goes, of shape `[batch or 1, height, width, 1]`. See cutout_math.h."""
    sizes = tf.unstack(tf.broadcast_to(tf.cast(mask_size, tf.int64), [2]))
    places = [tf.gather(offset, [axis], axis=-1) for axis in range(2)]

    def covered(side: checks.Size, size: tf.Tensor, place: tf.Tensor) -> tf.Tensor:
        index = tf.cast(tf.range(side), tf.int64)
        if place.dtype.is_integer:
            half, centre = size // 2, tf.cast(place, tf.int64)
            return (index + half >= centre) & (index - half < centre)
        last = tf.maximum(tf.cast(side, tf.int64) - size, 0)
        steps = index - tf.minimum(tf.cast(place * tf.cast(last + 1, tf.float32), tf.int64), last)
        return (steps >= 0) & (steps < size)

    rows, columns = map(covered, checks.dims(batch)[1:3], sizes, places)
    return tf.expand_dims(tf.expand_dims(rows, -1) & tf.expand_dims(columns, -2), -1)


@checks.guarded
def _cutout_py(
    images: tf.Tensor, mask_size: tf.Tensor, offset: tf.Tensor, paint: tf.Tensor
) -> tf.Tensor:
    batch = _ranks.to_batch(images, "images")
    shape = checks.dims(batch)
    _require_mask_size(mask_size)
    message = "`offset` must have shape [2] or [batch, 2], got shape"
    checks.require(_broadcasts(offset, [shape[0], 2]), message, tf.shape(offset))
    checks.require(_holds_pairs(offset), message, tf.shape(offset))
    checks.require(
        _broadcasts(paint, shape),
        "`constant_values` must broadcast to the shape of `images`, got shape",
        tf.shape(paint),
    )
    painted = select(~_mask(batch, mask_size, offset), batch, paint)
    return _ranks.from_batch(painted, _ranks.rank_of(images))


def _holds_pairs(offset: tf.Tensor) -> bool | tf.Tensor:
    if offset.shape.rank == 0 or (offset.shape.rank and checks.known_size(offset, -1) is not None):
        return offset.shape[-1:].as_list() == [2]
    return tf.equal(tf.reduce_sum(tf.shape(offset)[-1:]), 2)


@tf.RegisterGradient("Addons>Cutout")
def _gradient(op: tf.Operation, upstream: tf.Tensor) -> list[tf.Tensor | None]:
    _, mask_size, offset, paint = op.inputs
    zero, for_paint = tf.constant(np.zeros([]), paint.dtype), None
    if tf_private.wants_gradient(op, 3):
        batch = _ranks.to_batch(tf.convert_to_tensor(upstream), "images")
        covered = select(_mask(batch, mask_size, offset), batch, zero)
        for_paint = _intensity.sum_to_shape(covered, paint)
    if custom_calls.is_hosting() and tf.get_static_value(mask_size) is None:
        # On a GPU the kernel would wait for the size.
        batch = _ranks.to_batch(tf.convert_to_tensor(upstream), "images")
        kept = select(~_mask(batch, mask_size, offset), batch, zero)
        return [tf.reshape(kept, tf.shape(upstream)), None, None, for_paint]
    return [_LIBRARY.ops.addons_cutout(upstream, mask_size, offset, zero), None, None, for_paint]


OP = Op(
    name="image.cutout",
    op_type="Addons>Cutout",
    library=_LIBRARY,
    native=lambda *args: _LIBRARY.ops.addons_cutout(*args),
    python=_cutout_py,
    dtypes=(*checks.FLOATS, tf.uint8, tf.uint16),
    example=lambda: (
        tf.random.stateless_uniform([2, 9, 11, 3], [0, 0]),
        *(tf.constant(x, tf.int64) for x in ([4, 6], [[1, 2], [5, 7]])),
        tf.constant(0.5),
    ),
    cuda=True,
)
