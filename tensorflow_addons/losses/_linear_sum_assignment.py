"""The Hungarian matching of predictions to targets."""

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
        message = "`cost` must have rank 2 or more, got shape"
        if costs.shape.rank is None:
            checks.require(tf.rank(costs) >= 2, message, tf.shape(costs))
        else:
            checks.require(costs.shape.rank >= 2, message, costs.shape)
        counts = (
            _as_counts(num_rows, "num_rows", costs, -2),
            _as_counts(num_columns, "num_columns", costs, -1),
        )
        if costs.shape.rank == 3:
            return _linear_sum_assignment_op.OP(costs, *counts, maximize)
        shape = tf.shape(costs)
        problems = tf.reshape(costs, [tf.reduce_prod(shape[:-2]), shape[-2], shape[-1]])
        assignment = _linear_sum_assignment_op.OP(problems, *counts, maximize)
        return tf.ensure_shape(tf.reshape(assignment, shape[:-1]), costs.shape[:-1])


def _as_counts(value: TensorLike | None, name: str, cost: tf.Tensor, axis: int) -> tf.Tensor:
    """One int32 for each problem, or one for all."""
    if value is None:
        size = checks.known_size(cost, axis)
        return tf.shape(cost)[axis] if size is None else tf.constant(size)
    counts = checks.as_integer_tensor(value, name, tf.int32)
    if counts.shape.rank == 0 or (counts.shape.rank, cost.shape.rank) == (1, 3):
        return counts  # Each implementation checks its size.
    given, wanted = tf.shape(counts), tf.shape(cost)[:-2]
    message = f"`{name}` must broadcast to the leading sizes of `cost`; these and its shape are"
    checks.require(tf.size(given) <= tf.size(wanted), message, wanted, given)
    aligned = wanted[tf.size(wanted) - tf.size(given) :]
    checks.require(tf.equal(given, aligned) | tf.equal(given, 1), message, wanted, given)
    return tf.reshape(tf.broadcast_to(counts, wanted), [-1])
