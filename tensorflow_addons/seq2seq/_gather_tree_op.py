"""Follows beams back through their parents, in both implementations."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import dims, tensors
from tensorflow_addons._runtime.ops import custom_calls
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.seq2seq._doubling import scan_by_doubling

_LIBRARY = Library("seq2seq", "gather_tree", {"Addons>GatherTree": custom_calls.like(0)})


def _gather_tree_custom_op(
    ids: tf.Tensor, parents: tf.Tensor, lengths: tf.Tensor, end: tf.Tensor
) -> tf.Tensor:
    return _LIBRARY.ops.addons_gather_tree(ids, parents, lengths, end)


def _gather_tree_py(
    ids: tf.Tensor, parents: tf.Tensor, lengths: tf.Tensor, end: tf.Tensor
) -> tf.Tensor:
    steps, batch, width = dims(ids)
    tensors.require_shape(parents, "parent_ids", [steps, batch, width])
    tensors.require_shape(lengths, "max_sequence_lengths", [batch])
    if ids.shape.num_elements() == 0:
        return ids
    time = tf.range(steps)
    counts = time[:, None, None] < lengths[:, None]
    followed = counts & (time[:, None, None] > 0)
    is_beam = (parents >= 0) & (parents < width)
    # The flat index of each step's and batch entry's first beam.
    first = tf.reshape(tf.range(steps * batch) * width, [steps, batch, 1])

    def pick(values: tf.Tensor, beams: tf.Tensor) -> tf.Tensor:
        return tf.gather(tf.reshape(values, [-1]), first + beams)

    def reach_further(distance: tf.Tensor, ancestors: tf.Tensor) -> tuple:
        return (pick(ancestors, tf.gather(ancestors, tf.minimum(time + distance, steps - 1))),)

    # Row t maps each beam of step t + 1 to its parent. The last row maps each beam to itself.
    links = tf.where(followed & is_beam, parents, tf.range(width))
    links = tf.gather(links, (time + 1) % tf.maximum(steps, 1))
    (ancestors,) = scan_by_doubling(reach_further, steps, links)
    met = tf.where(followed, pick(parents, ancestors), 0)
    checks.require(
        (met >= 0) & (met < width),
        "`parent_ids` must be in [0, beam_width), got values from",
        tf.reduce_min(met),
        "to",
        tf.reduce_max(met),
    )
    tokens = tf.where(counts, pick(ids, ancestors), end)
    # A `cumsum` here aborts XLA if the number of steps depends on the data.
    first_end = tf.reduce_min(tf.where(tf.equal(tokens, end), time[:, None, None], steps), 0)
    return tf.ensure_shape(tf.where(time[:, None, None] >= first_end, end, tokens), ids.shape)


def _example() -> tuple[tf.Tensor, ...]:
    ids = tf.reshape(tf.range(24), [4, 2, 3])
    return ids, ids * ids % 3, tf.constant([4, 3]), tf.constant(7)


OP = Op(
    name="seq2seq.gather_tree",
    op_type="Addons>GatherTree",
    library=_LIBRARY,
    native=_gather_tree_custom_op,
    python=_gather_tree_py,
    dtypes=(tf.int32,),
    example=_example,
    cuda=True,
    was_native=True,
)
