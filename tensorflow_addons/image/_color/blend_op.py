"""`blend`: the function, both implementations, and the gradient."""

import functools
import itertools
import numbers

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons._runtime.ops import custom_calls, tf_private
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.image import _intensity
from tensorflow_addons.image._select import select
from tensorflow_addons.utils.types import TensorLike


@accepts_keras_tensors
def blend(image1: TensorLike, image2: TensorLike, factor: TensorLike) -> tf.Tensor:
    """Computes `image1 + factor * (image2 - image1)`. A factor outside [0, 1] extrapolates.

    Two integer images give whole numbers, and two unsigned ones stay in the range of their dtype.
    Floats are neither rounded nor clipped.

    >>> print(tfa.image.blend(np.uint8([[0, 100]]), np.uint8([[9, 240]]), 1.25).numpy())
    [[ 11. 255.]]
    >>> print(tfa.image.blend([[0.0, 0.5]], [[-0.25, 1.0]], 2.0).numpy())
    [[-0.5  1.5]]

    Args:
        image1: What a factor of 0 gives.
        image2: What a factor of 1 gives. The shapes of all three arguments must broadcast.
        factor: A number or a tensor.

    Returns:
        A float32 tensor. If `factor` is the number 0 or 1, that image in its own dtype.
    """
    with tf.name_scope("blend"):
        first = checks.as_real_tensor(image1, "image1")
        second = checks.as_real_tensor(image2, "image2")
        weight = _intensity.as_values(factor, "factor", tf.float32)
        if weight.shape.rank != 0 or first.shape != second.shape:
            _require_broadcast(first.shape, second.shape, weight.shape)
        if isinstance(factor, numbers.Real) and factor in (0, 1):
            return second if factor else first
        if first.dtype != second.dtype or first.dtype.is_bool:
            common = _common_dtype(first.dtype, second.dtype)
            first, second = tf.cast(first, common), tf.cast(second, common)
        return OP(first, second, weight)


def _require_broadcast(*shapes: tf.TensorShape) -> None:
    try:
        functools.reduce(tf.broadcast_static_shape, shapes)
    except ValueError:
        raise ValueError(
            "The shapes of `image1`, `image2` and `factor` must broadcast, "
            "got {}, {} and {}.".format(*shapes)
        ) from None


def _common_dtype(*dtypes: tf.DType) -> tf.DType:
    """Booleans count as bytes."""
    if any(dtype.is_floating for dtype in dtypes):
        return tf.float32
    return tf.as_dtype(np.result_type(np.uint8, *(dtype.as_numpy_dtype for dtype in dtypes)))


def _blend_py(image1: tf.Tensor, image2: tf.Tensor, factor: tf.Tensor) -> tf.Tensor:
    start, end = tf.cast(image1, tf.float32), tf.cast(image2, tf.float32)
    # From the nearer end, so that both ends and equal pixels come out exactly.
    early = factor < 0.5
    step = tf.where(early, factor, factor - 1) * (end - start)
    mixed = select(early, start + step, end + step)
    if image1.dtype.is_unsigned:
        clipped = tf.clip_by_value(mixed, 0, float(image1.dtype.max))
        mixed = select(tf.equal(factor, factor), clipped, mixed)  # Under XLA, clipping loses NaN.
    return tf.round(mixed) if image1.dtype.is_integer else mixed


def _output_shapes(call: custom_calls.Call) -> list[list[checks.Size]]:
    def broadcast(a: checks.Size, b: checks.Size) -> checks.Size:
        if tf.is_tensor(a) and tf.is_tensor(b):
            return tf.where(tf.equal(a, 1), b, a)
        known, other = (b, a) if tf.is_tensor(a) else (a, b)
        return other if known == 1 else known

    axes = itertools.zip_longest(*(checks.dims(x)[::-1] for x in call.inputs), fillvalue=1)
    return [[functools.reduce(broadcast, sizes) for sizes in axes][::-1]]


_LIBRARY = Library("image", "blend", {"Addons>Blend": _output_shapes})


@tf.RegisterGradient("Addons>Blend")
def _gradient(op: tf.Operation, upstream: tf.Tensor) -> list[tf.Tensor | None]:
    first, second, factor = op.inputs
    found: list[tf.Tensor | None] = [None] * 3
    if first.dtype.is_integer:
        return found
    for index, (image, weight) in enumerate([(first, 1 - factor), (second, factor)]):
        if tf_private.wants_gradient(op, index):
            axes, _ = tf.raw_ops.BroadcastGradientArgs(s0=tf.shape(image), s1=tf.shape(upstream))
            sums = tf.reduce_sum(upstream * weight, axes)
            found[index] = tf.cast(tf.reshape(sums, tf.shape(image)), image.dtype)
    if tf_private.wants_gradient(op, 2):
        slopes = tf.cast(second, tf.float32) - tf.cast(first, tf.float32)
        found[2] = _intensity.sum_to_shape(upstream * slopes, factor)
    return found


OP = Op(
    name="image.blend",
    op_type="Addons>Blend",
    library=_LIBRARY,
    native=lambda *args: _LIBRARY.ops.addons_blend(*args),
    python=_blend_py,
    dtypes=(*checks.FLOATS, tf.uint8, tf.uint16),
    example=lambda: (
        *(tf.random.stateless_uniform([2, 9, 11, 3], [0, i]) for i in range(2)),
        tf.constant(0.3),
    ),
    cuda=True,
)
