"""The functions on regions of equal pixels, and their ops."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons._runtime.ops import constants, custom_calls
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.image import _single_op
from tensorflow_addons.image._masks import connected_components_py
from tensorflow_addons.utils.types import TensorLike

_OP_TYPES = (
    "Addons>ConnectedComponents",
    "Addons>RemoveSmallComponents",
    "Addons>LargestComponent",
)
_LIBRARY = Library("image", "connected_components", dict.fromkeys(_OP_TYPES, custom_calls.like(0)))
MASK_DTYPES = (*checks.FLOATS, tf.uint8, tf.int8, tf.uint16, tf.int16, tf.int32, tf.int64, tf.bool)


@accepts_keras_tensors
def connected_components(
    images: TensorLike, name: str | None = None, connectivity: int = 1
) -> tf.Tensor:
    """Labels the regions of equal non-zero pixels that touch, in images or volumes.

    Regions count from 1 in the row-major order of their first pixels, on through the whole batch.
    For one binary image this is `scipy.ndimage.label`. Each NaN is a region of its own.

    >>> print(tfa.image.connected_components([[1, 1, 0], [0, 7, 1]]).numpy())
    [[1 1 0]
     [0 2 3]]
    >>> print(tfa.image.connected_components([[1, 1, 0], [0, 7, 1]], connectivity=2).numpy())
    [[1 1 0]
     [0 2 1]]

    Args:
        images: Numbers, booleans or strings, of shape `[height, width]`, `[batch, height, width]`
            or `[batch, depth, height, width]`. Each may be followed by a channel axis of size one,
            so `[height, width, 1]` is one image. The empty string counts as zero.
        name: A name scope for the ops.
        connectivity: How many axes a step to a neighbour may cross. An image has 4 neighbours at 1
            and 8 at 2; a volume has 6, 18 or, at 3, 26.

    Returns:
        int32 labels of the same shape, 0 where `images` is zero.
    """
    with _single_op.scope(name or "connected_components"):
        pixels = checks.as_tensor(images, "images")
        if pixels.dtype != tf.string:
            pixels = checks.as_real_tensor(pixels, "images")
        return OP(pixels, _as_connectivity(connectivity, pixels))


@accepts_keras_tensors
def remove_small_components(
    images: TensorLike, min_size: TensorLike, connectivity: int = 1, name: str | None = None
) -> tf.Tensor:
    """Sets to zero each region of fewer than `min_size` pixels.

    >>> print(tfa.image.remove_small_components([[5, 5, 0, 5], [0, 2, 2, 0]], 2).numpy())
    [[5 5 0 0]
     [0 2 2 0]]

    Args:
        images: Numbers or booleans, in the shapes and with the regions of `connected_components`.
        min_size: The number of pixels of the smallest region that stays. It may be a tensor.
        connectivity: As in `connected_components`.
        name: A name scope for the ops.

    Returns:
        A tensor with the shape and dtype of `images`. It has no gradient.
    """
    with _single_op.scope(name or "remove_small_components"):
        pixels = checks.as_real_tensor(images, "images")
        arguments = pixels, _as_min_size(min_size), _as_connectivity(connectivity, pixels)
        return _single_op.run(REMOVE_SMALL, _check_known_min_size, *arguments)


@accepts_keras_tensors
def largest_component(
    images: TensorLike, connectivity: int = 1, name: str | None = None
) -> tf.Tensor:
    """Sets to zero all but the largest region of each example. Of equals, the first stays.

    >>> print(tfa.image.largest_component([[5, 5, 0, 5], [0, 2, 2, 0]]).numpy())
    [[5 5 0 0]
     [0 0 0 0]]

    Args:
        images: Numbers or booleans, in the shapes and with the regions of `connected_components`.
        connectivity: As in `connected_components`.
        name: A name scope for the ops.

    Returns:
        A tensor with the shape and dtype of `images`. It has no gradient.
    """
    with _single_op.scope(name or "largest_component"):
        pixels = checks.as_real_tensor(images, "images")
        return LARGEST(pixels, _as_connectivity(connectivity, pixels))


def _as_connectivity(value: object, images: tf.Tensor) -> int:
    connectivity = layer_checks.integer(value, "connectivity")
    connected_components_py.check_known(images.shape, connectivity)
    return connectivity


@constants.remembered
def _as_min_size(value: object) -> tf.Tensor:
    if not tf.is_tensor(value):
        return tf.constant(min(layer_checks.integer(value, "min_size", 0), tf.int64.max), tf.int64)
    return checks.as_integer_tensor(value, "min_size", tf.int64, whole_floats=True)


def _check_known_min_size(_images: tf.Tensor, min_size: tf.Tensor, _connectivity: int) -> None:
    if min_size.shape.rank is not None:
        checks.with_rank(min_size, 0, "min_size")


def _connected_components_custom_op(images: tf.Tensor, connectivity: int) -> tf.Tensor:
    return _LIBRARY.ops.addons_connected_components(images, connectivity, channel_axis=True)


def _remove_small_custom_op(images: tf.Tensor, min_size: tf.Tensor, connectivity: int) -> tf.Tensor:
    return _LIBRARY.ops.addons_remove_small_components(images, min_size, connectivity)


def _largest_custom_op(images: tf.Tensor, connectivity: int) -> tf.Tensor:
    return _LIBRARY.ops.addons_largest_component(images, connectivity)


def _example() -> tf.Tensor:
    return tf.random.stateless_uniform([2, 9, 11], [0, 0], 0, 3, tf.int32)


OP = Op(
    name="image.connected_components",
    op_type="Addons>ConnectedComponents",
    library=_LIBRARY,
    native=_connected_components_custom_op,
    python=connected_components_py.connected_components,
    dtypes=(*MASK_DTYPES, tf.string),
    example=lambda: (_example(), 1),
    host_only=True,
    was_native=True,
)
REMOVE_SMALL = Op(
    name="image.remove_small_components",
    op_type="Addons>RemoveSmallComponents",
    library=_LIBRARY,
    native=_remove_small_custom_op,
    python=connected_components_py.remove_small_components,
    dtypes=MASK_DTYPES,
    example=lambda: (_example(), tf.constant(3, tf.int64), 1),
    host_only=True,
)
LARGEST = Op(
    name="image.largest_component",
    op_type="Addons>LargestComponent",
    library=_LIBRARY,
    native=_largest_custom_op,
    python=connected_components_py.largest_component,
    dtypes=MASK_DTYPES,
    example=lambda: (_example(), 2),
    host_only=True,
)
_LIBRARY.op_types.add("Addons>ImageConnectedComponents")  # In SavedModels of 0.23.
for _op_type in _LIBRARY.op_types:
    tf.no_gradient(_op_type)
