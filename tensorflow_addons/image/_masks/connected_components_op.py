"""`connected_components`: the function and both implementations."""

import functools
from collections.abc import Callable

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons._runtime.ops import custom_calls
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.image import _intensity
from tensorflow_addons.image._masks import padding
from tensorflow_addons.utils.types import TensorLike

_LIBRARY = Library(
    "image", "connected_components", {"Addons>ConnectedComponents": custom_calls.like(0)}
)
_BAD_RANK = "`images` must have rank 2 or 3, got shape"


class _RankError(TypeError, ValueError):
    """0.23 documents a `TypeError` here, and every other image function raises `ValueError`."""


@accepts_keras_tensors
def connected_components(images: TensorLike, name: str | None = None) -> tf.Tensor:
    """Labels the regions of equal non-zero pixels that touch at an edge.

    Regions count from 1 in the row-major order of their first pixels, on through the whole batch.
    For one binary image this is `scipy.ndimage.label`. Each NaN is a region of its own.

    >>> print(tfa.image.connected_components([[1, 1, 0], [0, 7, 1]]).numpy())
    [[1 1 0]
     [0 2 3]]

    Args:
        images: Numbers, booleans or strings, of shape `[height, width]` or
            `[batch, height, width]`. The empty string counts as zero.
        name: A name scope for the ops.

    Returns:
        int32 labels of the same shape, 0 where `images` is zero.
    """
    with tf.name_scope(name or "connected_components"):
        pixels = checks.as_tensor(images, "images")
        if pixels.dtype != tf.string:
            pixels = checks.as_real_tensor(pixels, "images")
        if pixels.shape.rank not in (2, 3, None):
            raise _RankError(f"{_BAD_RANK} {pixels.shape}.")
        return OP(pixels)


def _connected_components_custom_op(images: tf.Tensor) -> tf.Tensor:
    return _LIBRARY.ops.addons_connected_components(images)


@checks.guarded
def _connected_components_py(images: tf.Tensor) -> tf.Tensor:
    label = functools.partial(padding.at_known_sizes, _label, neutral=0)
    if images.shape.rank == 3:
        return label(images)
    if images.shape.rank == 2:
        return tf.squeeze(label(tf.expand_dims(images, 0)), 0)
    shape = tf.shape(images)
    checks.require((tf.size(shape) >= 2) & (tf.size(shape) <= 3), _BAD_RANK, shape)
    batch = tf.reshape(images, tf.concat([[1, 1, 1], shape], 0)[-3:])
    return tf.reshape(label(tf.ensure_shape(batch, [None] * 3)), shape)


def _label(images: tf.Tensor) -> tf.Tensor:
    """Union-find over runs, with all joins of a round made at once.

    The number of unfinished sets at least halves in two rounds, whatever their shape. No size
    depends on the data, so this compiles under XLA.
    """
    size = tf.size(images, tf.int64)
    checks.require(
        _intensity.known(size) < tf.int32.max,
        "`images` must have fewer than 2^31 - 1 pixels, got",
        size,
    )
    keys = images if images.dtype == tf.string else _intensity.to_keys(images)
    nonzero = tf.not_equal(keys, tf.zeros([], keys.dtype))
    joinable = nonzero & tf.equal(images, images) if images.dtype.is_floating else nonzero
    shape = tf.shape(images)
    y, x = tf.range(shape[1]), tf.range(shape[2])
    up, left = tf.maximum(y - 1, 0), tf.maximum(x - 1, 0)
    like_left = joinable & tf.equal(keys, tf.gather(keys, left, axis=2)) & (x > 0)
    like_above = joinable & tf.equal(keys, tf.gather(keys, up, axis=1))

    # Runs count from 1; all zeros together are run 0.
    starts = tf.cast(tf.reshape(nonzero & ~like_left, [-1]), tf.int32)
    runs = tf.where(nonzero, tf.reshape(tf.cumsum(starts), shape), 0)
    partners = tf.where(like_above, tf.gather(runs, up, axis=1), runs)
    everyone = tf.range(tf.size(images) + 1)

    def join(roots: tf.Tensor) -> tf.Tensor:
        a, b = tf.gather(roots, runs), tf.gather(roots, partners)
        least = tf.math.unsorted_segment_min(tf.minimum(a, b), tf.maximum(a, b), tf.size(everyone))
        # Each step halves the depth of the trees.
        return _until_settled(lambda parents: tf.gather(parents, parents), tf.minimum(roots, least))

    roots = _until_settled(join, everyone)
    numbers = tf.cumsum(tf.cast(tf.equal(roots, everyone), tf.int32), exclusive=True)
    return tf.ensure_shape(tf.gather(numbers, tf.gather(roots, runs)), images.shape)


def _until_settled(step: Callable[[tf.Tensor], tf.Tensor], start: tf.Tensor) -> tf.Tensor:
    def body(old: tf.Tensor, _: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        new = tf.ensure_shape(step(old), start.shape)
        return new, tf.reduce_any(tf.not_equal(new, old))

    return tf.while_loop(lambda _, changed: changed, body, (start, tf.constant(True)))[0]


OP = Op(
    name="image.connected_components",
    op_type="Addons>ConnectedComponents",
    library=_LIBRARY,
    native=_connected_components_custom_op,
    python=_connected_components_py,
    dtypes=(
        *checks.FLOATS,
        *(tf.uint8, tf.int8, tf.uint16, tf.int16, tf.int32, tf.int64, tf.bool, tf.string),
    ),
    example=lambda: (tf.random.stateless_uniform([2, 9, 11], [0, 0], 0, 3, tf.int32),),
    host_only=True,
    was_native=True,
)
_LIBRARY.op_types.add("Addons>ImageConnectedComponents")
tf.no_gradient("Addons>ConnectedComponents")
tf.no_gradient("Addons>ImageConnectedComponents")
