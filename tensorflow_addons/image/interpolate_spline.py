"""Polyharmonic spline interpolation."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import tensors
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.image import _geometry_arguments as arguments
from tensorflow_addons.image import _shapes
from tensorflow_addons.image._geometry import spline
from tensorflow_addons.utils.types import FloatTensorLike, TensorLike


@accepts_keras_tensors
def interpolate_spline(
    train_points: TensorLike,
    train_values: TensorLike,
    query_points: TensorLike,
    order: int,
    regularization_weight: FloatTensorLike = 0.0,
    name: str = "interpolate_spline",
) -> tf.Tensor:
    """Interpolates scattered values with a polyharmonic spline; differentiable in all but `order`.

    The spline is `f(x) = sum(w[i] * phi(|x - train_points[i]|)) + v . x + b`, where `phi(r)` is
    `r**order`, times `log(r)` if `order` is even. It takes `O(n**3 + m * n)` time.

    >>> points, values = [[[0.0], [1.0], [3.0]]], [[[0.0], [2.0], [0.0]]]
    >>> spline = tfa.image.interpolate_spline(points, values, [[[0.5], [2.5]]], order=1)
    >>> print(spline.numpy().round(4).ravel())
    [1.  0.5]

    Args:
        train_points: Of shape `[batch, n, d]`. Without regularization they must be distinct. If
            they lie on one line or plane, `v` has no part across it.
        train_values: The values at those points, of shape `[batch, n, k]`.
        query_points: Of shape `[batch, m, d]`. Either these or the training points and values may
            have a batch size of 1.
        order: 1 is linear in one dimension, 2 is the thin-plate spline and 3 is cubic.
        regularization_weight: Added to the diagonal of the spline's linear system, which trades
            the exact fit for smoothness.
        name: A name scope for the ops.

    Returns:
        A tensor of shape `[batch, m, k]`, with the dtype of `train_values` if that is a float.
    """
    with tf.name_scope(name or "interpolate_spline"):
        default = arguments.matrix_dtype(train_points, train_values, query_points)
        values = tensors.as_real(train_values, "train_values", 3, default)
        result_dtype = values.dtype if values.dtype.is_floating else default
        centres = tensors.as_real(train_points, "train_points", 3, tf.float64)
        queries = tensors.as_real(query_points, "query_points", 3, tf.float64)
        batch, count, dimensions = checks.dims(centres)
        message = "`train_values` must have one row for each of `train_points`"
        _shapes.require_size(values, 0, [batch], message)
        _shapes.require_size(values, 1, [count], message)
        message = "`query_points` must have as many dimensions as `train_points`"
        _shapes.require_size(queries, 2, [dimensions], message)
        _shapes.require_batches_agree(centres, queries, "`train_points` and `query_points`")
        dtype = tf.float64 if result_dtype == tf.float64 else tf.float32
        power = spline.as_order(order, "order")
        values = spline.fit_and_evaluate(
            centres, values, queries, power, regularization_weight, dtype, "train_points"
        )
        return tf.cast(values, result_dtype)
