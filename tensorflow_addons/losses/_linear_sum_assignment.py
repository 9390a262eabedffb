"""The Hungarian matching of predictions to targets."""

import math

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.losses import _linear_sum_assignment_op
from tensorflow_addons.utils.types import TensorLike


@accepts_keras_tensors
def linear_sum_assignment(
    cost: TensorLike,
    num_rows: TensorLike | None = None,
    num_columns: TensorLike | None = None,
    maximize: bool = False,
    name: str | None = None,
) -> tf.Tensor:
    """Pairs rows with columns at the least total cost, as SciPy's function of this name does.

    Every row or every column gets a partner, whichever are fewer. Sums are made in float64, and
    equally good assignments are chosen between in the same way on every device.

    >>> cost = [[4.0, 1.0], [2.0, 0.0], [9.0, 5.0]]
    >>> print(tfa.losses.linear_sum_assignment(cost).numpy())
    [ 1  0 -1]
    >>> print(tfa.losses.linear_sum_assignment([cost, cost], num_columns=[1, 0]).numpy())
    [[-1  0 -1]
     [-1 -1 -1]]

    Args:
        cost: Real numbers of shape `[..., rows, columns]`. Infinity forbids a pair, or minus
            infinity with `maximize`.
        num_rows: Integers that broadcast to `[...]`: how many of each problem's rows are real.
            The rest are padding, which may hold anything. By default all are real.
        num_columns: The same for the columns.
        maximize: Whether to find the greatest total instead.
        name: A name scope for the ops.

    Returns:
        int32 of shape `[..., rows]`: each row's column, or -1 if it has none. It has no gradient.

    Raises:
        InvalidArgumentError: Or `ValueError`, if a problem holds NaN or the other infinity, has
            too many forbidden pairs to be solved, or has a count out of range. Where XLA cannot
            raise these, every row gets -1.
    """
    maximize = layer_checks.flag(maximize, "maximize")
    with tf.name_scope(name or "linear_sum_assignment"):
        costs = checks.as_real_tensor(cost, "cost", tf.float64)
        costs = checks.widen(costs) if costs.dtype.is_floating else tf.cast(costs, tf.float64)
        leading, batch, rows, columns = _sizes(costs)
        counts = (
            _as_counts(num_rows, "num_rows", rows, leading, batch),
            _as_counts(num_columns, "num_columns", columns, leading, batch),
        )
        if costs.shape.rank == 3:
            return _linear_sum_assignment_op.OP(costs, *counts, maximize)
        problems = tf.reshape(costs, [batch, rows, columns])
        assignment = _linear_sum_assignment_op.OP(problems, *counts, maximize)
        assignment = tf.reshape(assignment, tf.shape(costs)[:-1])
        return tf.ensure_shape(assignment, costs.shape[:-1])


def _sizes(
    cost: tf.Tensor,
) -> tuple[list[checks.Size] | tf.Tensor, checks.Size, checks.Size, checks.Size]:
    """The leading sizes, their product, the rows and the columns."""
    message = "`cost` must have rank 2 or more, got shape"
    if cost.shape.rank is None:
        checks.require(tf.rank(cost) >= 2, message, tf.shape(cost))
        shape = tf.shape(cost)
        return shape[:-2], tf.reduce_prod(shape[:-2]), shape[-2], shape[-1]
    checks.require(cost.shape.rank >= 2, message, cost.shape)
    *leading, rows, columns = checks.dims(cost)
    return leading, math.prod(leading), rows, columns


def _as_counts(
    value: TensorLike | None,
    name: str,
    default: checks.Size,
    leading: list[checks.Size] | tf.Tensor,
    batch: checks.Size,
) -> tf.Tensor:
    """One int32 for each problem."""
    if value is None:
        return tf.fill([batch], default)
    counts = checks.as_integer_tensor(value, name, tf.int32)
    is_vector = isinstance(leading, list) and len(leading) == 1 == counts.shape.rank
    if is_vector and checks.known_size(counts, 0) not in (None, 1):
        return counts  # Each implementation checks its size.
    given, wanted = tf.shape(counts), tf.convert_to_tensor(leading, tf.int32)
    if counts.shape.rank != 0 and not _is_known_to_be(counts.shape, leading):
        message = f"`{name}` must broadcast to the leading sizes of `cost`; these and its shape are"
        checks.require(tf.size(given) <= tf.size(wanted), message, wanted, given)
        aligned = wanted[tf.size(wanted) - tf.size(given) :]
        checks.require(tf.equal(given, aligned) | tf.equal(given, 1), message, wanted, given)
    return tf.reshape(tf.broadcast_to(counts, wanted), [batch])


def _is_known_to_be(shape: tf.TensorShape, sizes: list[checks.Size] | tf.Tensor) -> bool:
    known = isinstance(sizes, list) and not any(map(tf.is_tensor, sizes))
    return known and shape.is_fully_defined() and shape.as_list() == sizes
