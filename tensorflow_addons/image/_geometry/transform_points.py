"""Moves points as `transform` moves the pixels of an image."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.image import _geometry_arguments as arguments
from tensorflow_addons.image import _shapes
from tensorflow_addons.utils.types import TensorLike


@accepts_keras_tensors
def transform_points(
    points: TensorLike, transforms: TensorLike, name: str | None = None
) -> tf.Tensor:
    """Where points of an image are in the result of `transform(image, transforms)`.

    A transform takes the output's pixels to the input's, so this applies its inverse. It is
    differentiable in both arguments.

    >>> shift = tfa.image.translations_to_projective_transforms([3, 1])
    >>> print(tfa.image.transform_points([[10, 20]], shift).numpy())
    [[13. 21.]]

    Args:
        points: `[..., 2]`, each `(x, y)`, where `(0, 0)` is the centre of the top left pixel.
            A point that is NaN stays so.
        transforms: Finite and invertible, of shape `[8]`, `[1, 8]` or `[batch, 8]`. With the last,
            the first axis of `points` is the batch.
        name: A name scope for the ops.

    Returns:
        A tensor like `points`, in float64 if that is, and otherwise in float32.
    """
    with tf.name_scope(name or "transform_points"):
        points = checks.as_real_tensor(points, "points", tf.float32, booleans=False)
        dtype = arguments.coordinate_dtype(points)
        message = "`points` must have shape [..., 2]"
        _shapes.require_rank(points, 1, tf.int32.max, message)
        _shapes.require_size(points, -1, [2], message)
        rows = arguments.as_rows(
            arguments.as_parameters(transforms, "transforms", dtype), 8, "transforms"
        )
        count = _shapes.size(rows, 0)
        x, y = _shapes.unstack(tf.cast(points, dtype), 2)
        if _shapes.same(count, 1) is not True:
            batch = tf.concat([tf.shape(x), [1]], 0)[0] if not x.shape.rank else _shapes.size(x, 0)
            fits = _shapes.among(count, 1, batch)
            checks.require(fits, "`transforms` must number 1 or", batch, "as `points`, got", count)
        a, b, c, d, e, f, g, h = (_along_first_axis(v, x) for v in _shapes.unstack(rows, 8))
        # The adjugate is the inverse but for a factor, which the division cancels.
        last_row = d * h - e * g, b * g - a * h, a * e - b * d
        determinant = c * last_row[0] + f * last_row[1] + last_row[2]
        checks.require(tf.abs(determinant) > 0, "`transforms` must be invertible, got", rows)
        # From where the output's origin lies in the input, which keeps the digits of a long shift.
        x, y = x - c, y - f
        scale = last_row[0] * x + last_row[1] * y + determinant
        moved = (e - f * h) * x + (c * h - b) * y, (f * g - d) * x + (a - c * g) * y
        result = tf.stack([part / scale for part in moved], -1)
        result.set_shape(points.shape)
        return result


def _along_first_axis(values: tf.Tensor, like: tf.Tensor) -> tf.Tensor:
    """Shapes a vector so that it broadcasts over the other axes of `like`."""
    rank = like.shape.rank
    if rank is not None:
        return values[(slice(None), *[None] * (rank - 1))] if rank else values[0]
    return tf.reshape(values, tf.where(tf.range(tf.rank(like)) > 0, 1, -1))
