"""Fits and evaluates a polyharmonic spline.

All of it is in float64: the terms are huge and cancel, and a GPU would round float32's to TF32.
"""

import numbers

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import padded_axes
from tensorflow_addons.image import _bands, _shapes
from tensorflow_addons.image import _geometry_arguments as arguments
from tensorflow_addons.image._geometry import linear_algebra
from tensorflow_addons.utils.types import FloatTensorLike

# Keeps the logarithm and the derivatives finite where a point meets a centre.
_LEAST_SQUARE = 1e-60


def as_order(value: object, name: str) -> float:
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
    regularization_weight: FloatTensorLike,
    dtype: tf.DType,
    name: str,
) -> tf.Tensor:
    """`interpolate_spline` as `dtype`, for tensors whose shapes agree. `name` names `centres`."""
    weights = _fit(centres, values, order, regularization_weight, name)
    return _evaluate(queries, centres, weights, order, dtype)


def _fit(
    centres: tf.Tensor,
    values: tf.Tensor,
    order: float,
    regularization_weight: FloatTensorLike,
    name: str,
) -> tf.Tensor:
    """The weights `w`, `v` and `b`, stacked, with the first centre as the origin."""
    _, count, dimensions = checks.dims(centres)
    # XLA would solve the system with its padding.
    padded_axes.refuse(count, f"axis_1_of_{name}")
    padded_axes.refuse(dimensions, f"axis_2_of_{name}")
    values = _shapes.cut_to(values, 1, count)
    shape = _shapes.shown(centres)
    checks.require(count > 0, f"`{name}` must hold at least one point, got shape", shape)
    ridge = arguments.as_parameters(regularization_weight, "regularization_weight", tf.float64)
    ridge = tf.squeeze(ridge) if ridge.shape.num_elements() == 1 else ridge
    ridge = checks.with_rank(ridge, 0, "regularization_weight")
    precision = 2.0**-48 if centres.dtype == tf.float64 else 2.0**-22
    centres, values = tf.cast(centres, tf.float64), tf.cast(values, tf.float64)
    across = linear_algebra.unspanned(centres, precision)
    try:
        return _solve(centres - _origin_of(centres), values, across, order, ridge)
    except tf.errors.InvalidArgumentError as error:
        message = f"`{name}` determine no spline: they must be distinct. Got {centres!s:.300}"
        raise tf.errors.InvalidArgumentError(None, None, message) from error


def _origin_of(centres: tf.Tensor) -> tf.Tensor:
    """The spline does not depend on the origin, and a nearby one saves digits."""
    return tf.stop_gradient(tf.cast(centres[:, :1], tf.float64))


def _evaluate(
    queries: tf.Tensor, centres: tf.Tensor, weights: tf.Tensor, order: float, dtype: tf.DType
) -> tf.Tensor:
    """The spline that `_fit` gave, at a band of the queries at a time."""
    batch, count, dimensions = checks.dims(centres)
    queries = _shapes.cut_to(queries, 2, dimensions)
    origin = _origin_of(centres)
    # A root would magnify the quick way's error near a centre.
    measure = _quick_squared_distances if order >= 2 and dtype == tf.float32 else _squared_distances

    def on_band(points: tf.Tensor, centres: tf.Tensor, weights: tf.Tensor) -> tf.Tensor:
        points = tf.cast(points, tf.float64) - origin
        basis = _phi(measure(centres, points), order)
        radial = tf.transpose(tf.matmul(weights[:, :count], basis, transpose_a=True), [0, 2, 1])
        return tf.cast(radial + points @ weights[:, count:-1] + weights[:, -1:], dtype)

    query_batch, size, _ = checks.dims(queries)
    batch = query_batch if _shapes.same(batch, 1) is True else batch
    step = _bands.thickness(size, [count, 32], batch)
    queries = queries if queries.dtype.is_floating else tf.cast(queries, tf.float64)
    shared = tf.cast(centres, tf.float64) - origin, weights
    spec = _bands.Spec([batch, size, checks.dims(weights)[2]], dtype)
    return _bands.map_differentiably(on_band, [queries], shared, spec, step)


def _solve(
    centres: tf.Tensor, values: tf.Tensor, across: tf.Tensor, order: float, ridge: tf.Tensor
) -> tf.Tensor:
    """Solves for the weights, of which `w` is orthogonal to every linear function.

    The points say nothing of the slope in the directions that `across` projects onto, so there
    the system asks for none.
    """
    _, count, dimensions = checks.dims(centres)
    radial = _phi(_squared_distances(centres, centres), order)
    radial += ridge * tf.eye(count, dtype=centres.dtype)
    linear = tf.concat([centres - centres @ across, tf.ones_like(radial[:, :, :1])], 2)
    level = tf.pad(across, [[0, 0], [0, 1], [0, 1]])
    constraints = tf.concat([tf.transpose(linear, [0, 2, 1]), level], 2)
    system = tf.concat([tf.concat([radial, linear], 2), constraints], 1)
    targets = tf.pad(values, [[0, 0], [0, dimensions + 1], [0, 0]])
    return linear_algebra.solve(system, targets, name="points_must_be_distinct")


def _phi(squared: tf.Tensor, order: float) -> tf.Tensor:
    """The basis function, of squared distances."""
    if order == 2:
        return 0.5 * squared * tf.math.log(squared)
    if order in (1, 3):
        return tf.sqrt(squared) if order == 1 else squared * tf.sqrt(squared)
    power = squared ** (order / 2)
    return 0.5 * power * tf.math.log(squared) if order % 2 == 0 else power


def _squared_distances(a: tf.Tensor, b: tf.Tensor) -> tf.Tensor:
    """Of shape `[batch, points of a, points of b]`, and right for points that are close too."""
    if checks.known_size(a, 2) in (1, 2, 3):
        pairs = zip(tf.unstack(a, axis=2), tf.unstack(b, axis=2), strict=True)
        terms = [tf.math.squared_difference(x[:, :, None], y[:, None]) for x, y in pairs]
        squared = tf.add_n(terms)
    else:
        lengths = tf.reduce_sum(a * a, 2)[:, :, None] + tf.reduce_sum(b * b, 2)[:, None]
        squared = lengths - 2 * tf.matmul(a, b, transpose_b=True)
        # Whatever is smaller than this is the rounding error of a zero.
        squared = tf.where(squared < 1e-14 * lengths, tf.zeros([], tf.float64), squared)
    return tf.maximum(squared, tf.constant(_LEAST_SQUARE, tf.float64))


def _quick_squared_distances(a: tf.Tensor, b: tf.Tensor) -> tf.Tensor:
    """`|a|**2 - 2 a.b + |b|**2` as one product, raised by its rounding error to stay positive."""
    margin = 1 + tf.cast(checks.dims(a)[2] + 2, tf.float64) * 2.0**-51
    first, second = (tf.reduce_sum(x * x, 2, keepdims=True) * margin for x in (a, b))
    left = tf.concat([-2 * a, first + _LEAST_SQUARE, tf.ones_like(first)], 2)
    return tf.matmul(left, tf.concat([b, tf.ones_like(second), second], 2), transpose_b=True)
