"""Batches of small matrices for the spline, also where XLA does not know how many there are."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import tf_private


def unspanned(points: tf.Tensor, precision: float) -> tf.Tensor:
    """Projects onto the directions in which `[batch, count, d]` points differ by rounding at most.

    It is zero for points that span all `d` dimensions, and has no gradient. `precision` is the
    relative error of a coordinate.
    """
    points = tf.stop_gradient(points)
    _, count, dimensions = checks.dims(points)
    noise = precision * tf.reduce_max(tf.abs(points), 1, keepdims=True)
    offsets = points - points[:, :1]

    def take_longest(rest: tf.Tensor, flat: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """One step of Gram and Schmidt. `rest` projects onto what it has yet to look at."""
        residues = offsets @ rest
        longest = tf.argmax(tf.reduce_sum(tf.square(residues), 2), 1)
        vector = tf.one_hot(longest, count, dtype=points.dtype)[:, None] @ residues @ rest
        length = tf.norm(vector, axis=2, keepdims=True)
        direction = tf.math.divide_no_nan(vector, length)
        along = tf.transpose(direction, [0, 2, 1]) * direction
        is_real = length > tf.reduce_sum(noise * tf.abs(direction), 2, keepdims=True)
        new = rest - along, flat - along * tf.cast(is_real, points.dtype)
        return tf.ensure_shape(new[0], rest.shape), tf.ensure_shape(new[1], flat.shape)

    identity = tf.eye(dimensions, dtype=points.dtype)
    start = identity + tf.zeros_like(noise)
    _, flat = tf.while_loop(
        lambda *_: True, take_longest, (start, start), maximum_iterations=dimensions
    )
    rank = tf.reduce_sum(flat * identity, [1, 2], keepdims=True)
    return tf.stop_gradient(flat * tf.cast(rank > 0.5, points.dtype))


def solve(system: tf.Tensor, targets: tf.Tensor, name: str) -> tf.Tensor:
    """`tf.linalg.solve`, which XLA cannot compile if the size of the batch depends on the data."""
    if checks.known_size(system, 0) is not None or not tf_private.in_xla():
        return tf.linalg.solve(system, targets, name=name)
    inverse = tf.stop_gradient(_invert(tf.stop_gradient(system)))
    solution = inverse @ targets
    # Each refinement makes one more derivative exact, and none of them goes through the loop.
    for _ in range(3):
        solution += inverse @ (targets - system @ solution)
    return solution


def _invert(matrices: tf.Tensor) -> tf.Tensor:
    """Gauss and Jordan's elimination, with partial pivoting."""
    size = checks.dims(matrices)[1]
    rows = tf.range(size)[:, None]
    start = tf.concat([matrices, tf.eye(size, dtype=matrices.dtype) + tf.zeros_like(matrices)], 2)

    def eliminate(index: tf.Tensor, table: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        def column(table: tf.Tensor) -> tf.Tensor:
            return tf.gather(table, [index], axis=2)

        sizes = tf.where(rows >= index, tf.abs(column(table)), -tf.ones([], table.dtype))
        is_pivot = tf.equal(rows, tf.argmax(sizes, 1, tf.int32)[:, None])
        pivot = tf.reduce_sum(table * tf.cast(is_pivot, table.dtype), 1, keepdims=True)
        pivot /= column(pivot)
        table = tf.where(is_pivot, tf.gather(table, [index], axis=1), table)
        table = tf.where(tf.equal(rows, index), pivot, table - column(table) * pivot)
        return index + 1, tf.ensure_shape(table, start.shape)

    return tf.while_loop(lambda index, _: index < size, eliminate, (0, start))[1][:, :, size:]
