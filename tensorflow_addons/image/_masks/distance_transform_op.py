"""`euclidean_dist_transform`: the function and its op."""

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons._runtime.ops import custom_calls
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.image import _intensity, _single_op
from tensorflow_addons.image._masks import distance_transform_py
from tensorflow_addons.image._masks.connected_components_op import MASK_DTYPES
from tensorflow_addons.utils.types import AcceptableDTypes, TensorLike

_LIBRARY = Library(
    "image", "distance_transform", {"Addons>EuclideanDistanceTransformV2": custom_calls.like(0)}
)


@accepts_keras_tensors
def euclidean_dist_transform(
    images: TensorLike,
    dtype: AcceptableDTypes = tf.float32,
    name: str | None = None,
    spacing: TensorLike | None = None,
) -> tf.Tensor:
    """Gives each pixel of an image or a volume its exact distance to the nearest zero.

    Each channel is taken alone. In one without a zero, every distance is the length of the
    diagonal, which is above any true distance and safe to sum in a loss.

    >>> print(tfa.image.euclidean_dist_transform([[1, 0, 1, 1, 1]]).numpy())
    [[1. 0. 1. 2. 3.]]
    >>> print(tfa.image.euclidean_dist_transform([[0, 1], [1, 1]], spacing=(3, 4)).numpy())
    [[0. 4.]
     [3. 5.]]

    Args:
        images: Numbers or booleans, of shape `[height, width]`, `[height, width, channels]`,
            `[batch, height, width, channels]` or `[batch, depth, height, width, channels]`.
        dtype: The floating-point dtype of the result.
        name: A name scope for the ops.
        spacing: The size of a pixel, from 1e-12 to 1e9: one number, one for each spatial axis in
            their order, or a row of those for each example. By default it is 1.

    Returns:
        Distances of the same shape, in the units of `spacing`. They have no gradient.
    """
    dtype = _as_float_dtype(dtype)
    with _single_op.scope(name or "euclidean_dist_transform"):
        masks, wide = checks.as_real_tensor(images, "images"), _intensity.float_dtype(dtype)
        sizes = _single_op.as_numbers(1.0 if spacing is None else spacing, "spacing", wide)
        return _single_op.run(OP, distance_transform_py.check_known, masks, sizes, dtype)


def _as_float_dtype(dtype: AcceptableDTypes) -> tf.DType:
    try:
        if tf.as_dtype(dtype) in checks.FLOATS:
            return tf.as_dtype(dtype)
    except TypeError:
        pass
    raise TypeError(f"`dtype` must be float16, bfloat16, float32 or float64, got {dtype!r}.")


def _euclidean_dist_transform_custom_op(
    images: tf.Tensor, spacing: tf.Tensor, dtype: tf.DType
) -> tf.Tensor:
    return _LIBRARY.ops.addons_euclidean_distance_transform_v2(images, spacing, dtype)


OP = Op(
    name="image.euclidean_dist_transform",
    op_type="Addons>EuclideanDistanceTransformV2",
    library=_LIBRARY,
    native=_euclidean_dist_transform_custom_op,
    python=distance_transform_py.distance_transform,
    dtypes=MASK_DTYPES,
    example=lambda: (
        tf.constant(np.arange(594).reshape(2, 3, 9, 11, 1) % 47, tf.float32),
        tf.constant([[2.5, 0.8, 0.7], [1.0, 1.5, 2.0]]),
        tf.float32,
    ),
    cuda=True,
    was_native=True,
)
_LIBRARY.op_types.add("Addons>EuclideanDistanceTransform")  # In SavedModels of 0.23.
for _op_type in _LIBRARY.op_types:
    tf.no_gradient(_op_type)
