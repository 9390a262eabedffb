"""Resizing of volumes."""

import functools
from collections.abc import Sequence

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import Size
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons._runtime.ops import memory
from tensorflow_addons.image import _geometry_arguments as arguments
from tensorflow_addons.image import _intensity, _output_sides, _shapes, _single_op
from tensorflow_addons.image._geometry.resampler_op import TRANSFORM
from tensorflow_addons.image._geometry.transform import transform
from tensorflow_addons.utils.types import TensorLike


@accepts_keras_tensors
def resize_volumes(
    volumes: TensorLike, size: TensorLike, method: str = "trilinear", name: str | None = None
) -> tf.Tensor:
    """Resizes volumes so that their outer faces stay in place; differentiable in `volumes`.

    Voxels have their centres at the halves, as in `tf.image.resize`. Nothing is smoothed first.

    >>> column = tf.reshape([0.0, 4.0], [1, 2, 1, 1, 1])
    >>> print(tfa.image.resize_volumes(column, (4, 1, 1)).numpy().ravel())
    [0. 1. 3. 4.]

    Args:
        volumes: Of shape `[batch, depth, height, width, channels]`.
        size: The result's `(depth, height, width)`. It may be a tensor.
        method: "trilinear", or "nearest", which keeps labels and booleans exactly.
        name: A name scope for the ops.

    Returns:
        A tensor of shape `[batch, *size, channels]` and the dtype of `volumes`. Integers are
        rounded, once.
    """
    is_nearest = arguments.one_of(method, "method", ("trilinear", "nearest")) == "nearest"
    with _single_op.scope(name or "resize_volumes"):
        given = checks.as_real_tensor(volumes, "volumes", booleans=is_nearest)
        given = checks.with_rank(given, 5, "volumes")
        batch, *_, channels = checks.dims(given)
        vector = _output_sides.as_size(size, "size", [batch, channels], given.dtype, least=1)
        sides = _output_sides.as_sides(vector, 3, "size", least=1)
        memory.require_fits([batch, *sides, channels], given.dtype, "`size`")
        arguments.require_pixels(given, 1, "volumes")
        resized = (_nearest if is_nearest else _trilinear)(given, sides)
        resized.set_shape(_shapes.known_sizes([batch, *sides, channels]))
        return resized


def _in_order(old: Sequence[Size], new: Sequence[Size]) -> list[int]:
    """The axes, with those that are known to shrink first, so that no step holds the most."""
    shrinks = [
        not (tf.is_tensor(a) or tf.is_tensor(b)) and b < a for a, b in zip(old, new, strict=True)
    ]
    return sorted(range(len(old)), key=lambda axis: not shrinks[axis])


def _nearest(volumes: tf.Tensor, sides: Sequence[Size]) -> tf.Tensor:
    """In integers, so that a centre that lies on a face always takes the later voxel."""
    old = checks.dims(volumes)[1:4]
    for axis in _in_order(old, sides):
        places, before, after = (
            tf.cast(x, tf.int64) for x in (tf.range(sides[axis]), old[axis], sides[axis])
        )
        volumes = tf.gather(volumes, (2 * places + 1) * before // (2 * after), axis=axis + 1)
    return volumes


def _trilinear(volumes: tf.Tensor, sides: Sequence[Size]) -> tf.Tensor:
    x = _intensity.to_float(volumes)
    # The Python `transform` keeps an index for each tap of each voxel, at twice the memory.
    resize = _by_transforms if TRANSFORM.choice(x).is_native else _by_gathers
    return _intensity.narrow(resize(x, sides), volumes.dtype)


def _by_gathers(x: tf.Tensor, sides: Sequence[Size]) -> tf.Tensor:
    old = checks.dims(x)[1:4]
    for axis in _in_order(old, sides):
        places, before, after = (
            tf.cast(n, x.dtype) for n in (tf.range(sides[axis]), old[axis], sides[axis])
        )
        places = tf.maximum(tf.minimum((places + 0.5) * before / after - 0.5, before - 1), 0)
        low = tf.floor(places)
        share = tf.reshape(places - low, [sides[axis], *[1] * (3 - axis)])
        first, second = (tf.cast(i, tf.int32) for i in (low, tf.minimum(low + 1, before - 1)))
        read = functools.partial(tf.gather, axis=axis + 1)
        x = (1 - share) * read(x, first) + share * read(x, second)
    return x


def _by_transforms(x: tf.Tensor, sides: Sequence[Size]) -> tf.Tensor:
    batch, depth, height, width, channels = checks.dims(x)
    for axis in _in_order([height * width, depth], [sides[1] * sides[2], sides[0]]):
        if axis == 0:
            x = _bilinear(tf.reshape(x, [batch * depth, height, width, channels]), sides[1:])
            height, width = sides[1:]
        else:
            # Each slice is the channels of one pixel.
            x = _bilinear(
                tf.reshape(x, [batch, depth, 1, height * width * channels]), [sides[0], 1]
            )
            depth = sides[0]
    return tf.reshape(x, [batch, *sides, channels])


def _bilinear(images: tf.Tensor, sides: Sequence[Size]) -> tf.Tensor:
    down, across = (
        tf.cast(old, images.dtype) / tf.cast(new, images.dtype)
        if tf.is_tensor(old) or tf.is_tensor(new)
        else old / new
        for old, new in zip(checks.dims(images)[1:3], sides, strict=True)
    )
    matrix = [across, 0.0, (across - 1) / 2, 0.0, down, (down - 1) / 2, 0.0, 0.0]
    return transform(images, matrix, "bilinear", "nearest", list(sides))
