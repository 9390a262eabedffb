"""Distances between the rows of a float32 or float64 matrix."""

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import extremes, products


def squared_euclidean(points: tf.Tensor) -> tf.Tensor:
    """Squared distances, from dot products."""
    points -= _central_point(tf.stop_gradient(points))
    gram = products.gram(points)
    norms = tf.linalg.diag_part(gram)
    sums = tf.expand_dims(norms, 1) + norms
    squares = tf.add_n([sums, -2 * gram])  # Of `-`, a tape would keep both sides.
    # Equal points leave a rounding error, which the square root would magnify.
    noise = 2 * float(np.finfo(points.dtype.as_numpy_dtype).eps)
    return _zero_where(squares < noise * tf.stop_gradient(sums), squares)


def euclidean(points: tf.Tensor) -> tf.Tensor:
    """Distances, with a zero gradient where two points coincide."""
    return root(squared_euclidean(points))


def root(squares: tf.Tensor) -> tf.Tensor:
    """The square root, with a slope of zero at zero."""
    together = squares <= 0
    return _zero_where(together, tf.sqrt(tf.where(together, tf.ones((), squares.dtype), squares)))


def _zero_where(condition: tf.Tensor, values: tf.Tensor) -> tf.Tensor:
    """A tape keeps one byte for each entry of `condition`, and would keep four for a factor."""
    return tf.where(condition, tf.zeros((), values.dtype), values)


def angular(points: tf.Tensor) -> tf.Tensor:
    """One minus the cosine similarity. A zero vector is at distance 1 from every vector."""
    return extremes.at_least(1 - products.gram(tf.math.l2_normalize(points, 1)), 0)


BY_NAME = {"L2": euclidean, "squared-L2": squared_euclidean, "angular": angular}


def _central_point(points: tf.Tensor) -> tf.Tensor:
    """An origin near the points, since their products cancel if they lie far from it.

    Subtracting a point, unlike the mean, is exact on a grid, and so keeps ties.
    """
    points = _zero_where(~tf.math.is_finite(points), points)
    spread = tf.reduce_sum(tf.abs(points - tf.reduce_mean(points, 0)), 1, keepdims=True)
    nearest = spread <= tf.reduce_min(spread)
    return tf.reduce_max(tf.where(nearest, points, tf.constant(-np.inf, points.dtype)), 0)
