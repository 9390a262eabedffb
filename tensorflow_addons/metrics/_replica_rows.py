"""States that do not add up over replicas, so that each replica writes a row of its own.

A state has shape `(replicas, ...)`, and a replica leaves the other rows zero. A restore or a merge
gives each replica an equal share of every row, so an update pools all the rows that it finds.
"""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons.metrics._base import SummingMetric


def count() -> int:
    """The number of rows for a state that is made now."""
    return tf.distribute.get_strategy().num_replicas_in_sync


def own(metric: SummingMetric) -> int | tf.Tensor:
    """The row of the replica that is running."""
    context = tf.distribute.get_replica_context()
    if context is None or context.num_replicas_in_sync == 1:
        return 0
    if context.num_replicas_in_sync != checks.known_size(metric._state, 0):
        raise ValueError(f"Create the metric `{metric.name}` in the scope of its strategy.")
    return context.replica_id_in_sync_group


def only(row: int | tf.Tensor, pooled: tf.Tensor, state: tf.Tensor) -> tf.Tensor:
    """A state like `state` that holds `pooled` in one row."""
    if checks.known_size(state, 0) == 1:
        return pooled[None]
    mine = tf.equal(tf.range(tf.shape(state)[0]), row)
    mine = tf.reshape(mine, [-1] + [1] * (state.shape.rank - 1))
    return tf.where(mine, pooled, tf.zeros((), tf.float64))
