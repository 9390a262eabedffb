"""Polyharmonic spline interpolation."""

import numbers
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.image import _geometry_arguments as arguments
from tensorflow_addons.utils.types import FloatTensorLike, TensorLike


@arguments.without_autograph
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
        train_points: Of shape `[batch, n, d]`. They must span all `d` dimensions and, without
            regularization, be distinct.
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
    with checks.checked_scope(name or "interpolate_spline"):
        wide = [train_points, train_values, query_points]
        values = _as_batch(train_values, "train_values", arguments.matrix_dtype(*wide))
        result_dtype = values.dtype if values.dtype.is_floating else arguments.matrix_dtype(*wide)
        centres = _as_batch(train_points, "train_points", tf.float64)
        queries = _as_batch(query_points, "query_points", tf.float64)
        batch, count, dimensions = checks.dims(centres)
        message = "`train_values` must have one row for each of `train_points`"
        arguments.require_size(values, 0, [batch], message)
        arguments.require_size(values, 1, [count], message)
        message = "`query_points` must have as many dimensions as `train_points`"
        arguments.require_size(queries, 2, [dimensions], message)
        arguments.require_batches_agree(centres, queries, "`train_points` and `query_points`")
        dtype = tf.float64 if result_dtype == tf.float64 else tf.float32
        power = as_order(order, "order")
        spline = fit_and_evaluate(
            centres, values, queries, power, regularization_weight, dtype, "train_points"
        )
        return tf.cast(spline, result_dtype)


def as_order(value: Any, name: str) -> float:
    """Checks the order of a spline."""
    order = tf.get_static_value(value) if tf.is_tensor(value) else value
    if not isinstance(order, numbers.Real) or not 0 < float(order) < float("inf"):
        raise ValueError(f"`{name}` must be a positive constant, got {value!r}.")
    return float(order)


def fit_and_evaluate(
    centres: tf.Tensor,
    values: tf.Tensor,
    queries: tf.Tensor,
    order: float,
    regularization_weight: Any,
    dtype: tf.DType,
    name: str,
) -> tf.Tensor:
    """`interpolate_spline` in `dtype`, for tensors whose shapes agree. `name` names `centres`."""
    _, count, dimensions = checks.dims(centres)
    checks.require(
        count > dimensions,
        f"`{name}` must hold more points than they have dimensions, got shape",
        arguments.rank_and_shape(centres)[1],
    )
    ridge = arguments.as_parameters(regularization_weight, "regularization_weight", tf.float64)
    ridge = checks.with_rank(ridge, 0, "regularization_weight")
    # The system is small but ill-conditioned, so it is always solved in float64.
    centres, values, queries = [tf.cast(item, tf.float64) for item in (centres, values, queries)]
    # The spline does not depend on the origin, and a nearby one saves digits.
    origin = tf.stop_gradient(centres[:1, :1])
    centres, queries = centres - origin, queries - origin
    try:
        weights = _solve(centres, values, order, ridge)
    except tf.errors.InvalidArgumentError as error:
        raise tf.errors.InvalidArgumentError(
            None,
            None,
            f"`{name}` determine no spline: they must be distinct, and not all on one line or "
            f"plane. Got {centres + origin!s:.300}",
        ) from error
    centres, queries, weights = [tf.cast(item, dtype) for item in (centres, queries, weights)]
    radial = _basis(queries, centres, order) @ weights[:, :count]
    return radial + queries @ weights[:, count:-1] + weights[:, -1:]


def _as_batch(value: TensorLike, name: str, hint: tf.DType) -> tf.Tensor:
    tensor = checks.as_real_tensor(value, name, hint, booleans=False)
    return checks.with_rank(tensor, 3, name)


def _solve(centres: tf.Tensor, values: tf.Tensor, order: float, ridge: tf.Tensor) -> tf.Tensor:
    """The weights `w`, `v` and `b`, stacked. `w` is orthogonal to every linear function."""
    _, count, dimensions = checks.dims(centres)
    radial = _basis(centres, centres, order) + ridge * tf.eye(count, dtype=centres.dtype)
    linear = tf.concat([centres, tf.ones_like(radial[:, :, :1])], 2)
    constraints = tf.pad(tf.transpose(linear, [0, 2, 1]), [[0, 0], [0, 0], [0, dimensions + 1]])
    system = tf.concat([tf.concat([radial, linear], 2), constraints], 1)
    targets = tf.pad(values, [[0, 0], [0, dimensions + 1], [0, 0]])
    return tf.linalg.solve(system, targets, name="points_must_be_distinct_and_not_in_line")


def _basis(points: tf.Tensor, centres: tf.Tensor, order: float) -> tf.Tensor:
    """`phi` of each point's distance from each centre: `[batch, points, centres]`."""
    # The floor keeps the logarithm and the derivatives finite where a point meets a centre.
    floor = 1e-60 if points.dtype == tf.float64 else 1e-20
    squared = tf.maximum(_squared_distances(points, centres), floor)
    if order == 2:
        return 0.5 * squared * tf.math.log(squared)
    if order in (1, 3):
        return tf.sqrt(squared) if order == 1 else squared * tf.sqrt(squared)
    power = squared ** (order / 2)
    return 0.5 * power * tf.math.log(squared) if order % 2 == 0 else power


def _squared_distances(points: tf.Tensor, centres: tf.Tensor) -> tf.Tensor:
    # Differences are exact where points are close; |a|**2 - 2 a.b + |b|**2 is not.
    if points.shape[2] in (1, 2, 3):
        return tf.add_n(
            [
                tf.math.squared_difference(points[:, :, None, axis], centres[:, None, :, axis])
                for axis in range(points.shape[2])
            ]
        )
    a, b = tf.cast(points, tf.float64), tf.cast(centres, tf.float64)
    lengths = tf.reduce_sum(a * a, 2)[:, :, None] + tf.reduce_sum(b * b, 2)[:, None]
    squared = lengths - 2 * tf.matmul(a, b, transpose_b=True)
    # Whatever is smaller than this is the rounding error of a zero.
    squared = tf.where(squared < 1e-14 * lengths, tf.zeros([], tf.float64), squared)
    return tf.cast(squared, points.dtype)
