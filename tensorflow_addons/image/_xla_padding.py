"""Lets arithmetic under XLA run on fixed sizes, with a constant where the data ends.

On a size that depends on the data, XLA cannot loop, and takes minutes to compile a long formula.
"""

import functools
from collections.abc import Callable, Sequence

import tensorflow as tf

from tensorflow_addons._runtime.checks import Size, dims, known_size
from tensorflow_addons._runtime.ops import padded_axes, tf_private

_WithGradient = tuple[tf.Tensor, Callable[[tf.Tensor], tf.Tensor]]


def bound(tensors: Sequence[tf.Tensor], axis: int) -> Size:
    """A size that XLA knows as it compiles, for an axis on which the tensors agree."""
    sizes = [dims(x)[axis] for x in tensors]
    known = [size for size in sizes if isinstance(size, int)]
    if known or not tf_private.in_xla():
        return [*known, *sizes][0]
    return functools.reduce(
        tf.minimum, [dims(padded_axes.with_padding(x, [axis]))[axis] for x in tensors]
    )


def filled(tensor: tf.Tensor, bounds: Sequence[Size]) -> tf.Tensor:
    """Extends the first axes to their `bounds`, with zeros."""
    if not tf_private.in_xla():
        return tensor
    axes = [axis for axis in range(len(bounds)) if known_size(tensor, axis) is None]

    @tf.custom_gradient
    def call(x: tf.Tensor) -> _WithGradient:
        sizes, whole = dims(x), padded_axes.with_padding(padded_axes.as_stated(x), axes)
        for axis in axes:
            places = tf.range(bounds[axis])
            margins = [[0, int(k == axis)] for k in range(len(sizes))]
            whole = tf.gather(
                tf.pad(whole, margins), tf.minimum(places, dims(whole)[axis]), axis=axis
            )
            whole = _replace_beyond(whole, axis, sizes[axis], 0)
        return whole, lambda upstream: trimmed(upstream, sizes[: len(bounds)])

    return call(tf.identity(tensor))


def trimmed(tensor: tf.Tensor, sizes: Sequence[Size]) -> tf.Tensor:
    """Cuts the first axes back to their `sizes`."""
    tensor = tf.convert_to_tensor(tensor)
    if not (tf_private.in_xla() and any(map(tf.is_tensor, sizes))):
        return tensor

    @tf.custom_gradient
    def call(x: tf.Tensor) -> _WithGradient:
        result, bounds = x[tuple(map(slice, sizes))], dims(x)[: len(sizes)]

        def gradient(upstream: tf.Tensor) -> tf.Tensor:
            upstream = tf.convert_to_tensor(upstream)
            upstream.set_shape(result.shape)
            return filled(upstream, bounds)

        return result, gradient

    return call(tf.identity(tensor))


def at_known_sizes(
    function: Callable[[tf.Tensor], tf.Tensor], images: tf.Tensor, neutral: int
) -> tf.Tensor:
    """`function(images)`, which keeps the shape and is not swayed by further `neutral` pixels.

    Along a padded axis XLA cannot make a list, and in a branch a cumulative sum aborts it.
    """
    sizes = dims(images)
    axes = [axis for axis, size in enumerate(sizes) if tf.is_tensor(size)]
    if not (axes and tf_private.in_xla()):
        return function(images)
    padded = padded_axes.with_padding(images, axes)
    for axis in axes:
        padded = _replace_beyond(padded, axis, sizes[axis], neutral)
    return tf.ensure_shape(function(padded)[tuple(map(slice, sizes))], images.shape)


def _replace_beyond(tensor: tf.Tensor, axis: int, size: Size, value: int) -> tf.Tensor:
    is_real = tf.range(dims(tensor)[axis]) < size
    spread = (slice(None), *[None] * (tensor.shape.rank - 1 - axis))
    return tf.where(is_real[spread], tensor, tf.cast(value, tensor.dtype))
