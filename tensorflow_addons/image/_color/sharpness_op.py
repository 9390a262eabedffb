"""`sharpness`: the function, both implementations, and the gradients."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons._runtime.ops import custom_calls, gradients, tf_private
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.image import _intensity, _ranks
from tensorflow_addons.image._select import select
from tensorflow_addons.utils.types import TensorLike

_LIBRARY = Library(
    "image",
    "sharpness",
    {"Addons>Sharpness": custom_calls.like(0), "Addons>SharpnessGrad": custom_calls.like(0)},
)


@accepts_keras_tensors
def sharpness(image: TensorLike, factor: TensorLike, name: str | None = None) -> tf.Tensor:
    """Blends a smoothed image with the original, as Pillow's `ImageEnhance.Sharpness` does.

    The smoothing weighs a pixel by 5 and its eight neighbours by 1, and spares the outermost
    pixels. Integers are rounded and saturate. Floats may have any range, and are not clipped.

    >>> spot = tf.constant([[100, 100, 100], [100, 113, 100], [100, 100, 100]], tf.uint8)
    >>> [int(tfa.image.sharpness(spot, factor)[1, 1]) for factor in (0, 1, 2)]
    [105, 113, 121]

    Args:
        image: Of shape `[height, width]`, `[height, width, channels]` or
            `[batch, height, width, channels]`.
        factor: A scalar: 0 gives the smoothed image, 1 the original, and more sharpens.
        name: A name scope for the ops.

    Returns:
        A tensor with the shape and dtype of `image`.
    """
    with tf.name_scope(name or "sharpness"):
        pixels = _intensity.as_image(image, "image")
        dtype = _factor_dtype(factor, _intensity.float_dtype(pixels.dtype))
        return OP(pixels, _intensity.as_finite_scalar(factor, "factor", dtype))


def _factor_dtype(factor: object, otherwise: tf.DType) -> tf.DType:
    """A float32 or float64 tensor keeps its dtype, since the kernel reads either."""
    dtype = getattr(factor, "dtype", None)
    return dtype if isinstance(dtype, tf.DType) and dtype in (tf.float32, tf.float64) else otherwise


@checks.guarded
def _sharpness_py(image: tf.Tensor, factor: tf.Tensor, *, transposed: bool = False) -> tf.Tensor:
    """sharpness_math.h derives the sum."""
    values = _intensity.to_float(_ranks.to_batch(image, "image"))
    gain = (tf.cast(_intensity.require_finite(factor, "factor"), values.dtype) - 1) / 13
    detail = _detail(_inner(values)) if transposed else _inner(_detail(values))
    sharpened = _intensity.narrow(values + gain * detail, image.dtype)
    return _ranks.from_batch(sharpened, _ranks.rank_of(image))


def _detail(values: tf.Tensor) -> tf.Tensor:
    """Nine times each pixel, less the sum of its window."""
    padded = tf.pad(values, [[0, 0], [1, 1], [1, 1], [0, 0]])
    columns = padded[:, :-2] + padded[:, 1:-1] + padded[:, 2:]
    return 9 * values - (columns[:, :, :-2] + columns[:, :, 1:-1] + columns[:, :, 2:])


def _inner(values: tf.Tensor) -> tf.Tensor:
    """Zeros the outermost pixels."""
    rows, columns = (
        (tf.range(size) > 0) & (tf.range(size) < size - 1) for size in checks.dims(values)[1:3]
    )
    inside = tf.expand_dims(tf.expand_dims(rows, 1) & columns, 2)
    return select(inside, values, tf.zeros([], values.dtype))


@tf.RegisterGradient("Addons>Sharpness")
def _gradient(op: tf.Operation, upstream: tf.Tensor) -> list[tf.Tensor | None]:
    (image, factor), for_factor = op.inputs, None
    if tf_private.wants_gradient(op, 1):
        values, weights = (checks.widen(_ranks.to_batch(x, "image")) for x in (image, upstream))
        for_factor = _intensity.sum_to_shape(weights * _inner(_detail(values)), factor) / 13
    return [_LIBRARY.ops.addons_sharpness_grad(upstream, factor), for_factor]


gradients.differentiate_as(
    "Addons>SharpnessGrad", lambda op, *inputs: _sharpness_py(*inputs, transposed=True)
)

OP = Op(
    name="image.sharpness",
    op_type="Addons>Sharpness",
    library=_LIBRARY,
    native=lambda *args: _LIBRARY.ops.addons_sharpness(*args),
    python=_sharpness_py,
    dtypes=(*checks.FLOATS, tf.uint8, tf.uint16),
    example=lambda: (tf.random.stateless_uniform([2, 9, 11, 3], [0, 0]), tf.constant(1.7)),
    cuda=True,
)
