"""Rebuilds whole beams from the tokens and parents of each step."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.dispatch import Op
from tensorflow_addons._runtime.layer_compat import dims
from tensorflow_addons._runtime.library import Library
from tensorflow_addons._runtime.symbolic import accepts_keras_tensors
from tensorflow_addons.seq2seq import _arguments
from tensorflow_addons.seq2seq._doubling import scan_by_doubling
from tensorflow_addons.utils.types import Number, TensorLike

_LIBRARY = Library("seq2seq", "gather_tree")


@accepts_keras_tensors
def gather_tree(
    step_ids: TensorLike,
    parent_ids: TensorLike,
    max_sequence_lengths: TensorLike,
    end_token: Number,
) -> tf.Tensor:
    """Follows each beam from its last step back to its first, collecting its tokens.

    >>> ids = [[[1, 2]], [[3, 4]], [[5, 6]]]
    >>> parents = [[[0, 0]], [[1, 0]], [[1, 1]]]
    >>> tfa.seq2seq.gather_tree(ids, parents, [3], end_token=0)[:, 0].numpy().T.tolist()
    [[1, 4, 5], [1, 4, 6]]

    Args:
        step_ids: The token that each beam took at each step, `[time, batch, beam_width]`.
        parent_ids: The beam of the step before that each one extends, in the same shape.
        max_sequence_lengths: How many steps count for each batch entry, `[batch]`.
        end_token: Fills each beam after its first end token and after the steps that count.

    Returns:
        A tensor with the shape and dtype of `step_ids`.

    Raises:
        ValueError, InvalidArgumentError: If a beam passes through a parent outside
            `[0, beam_width)`. The parents of the first step are never followed.
    """
    ids = _arguments.integers(step_ids, "step_ids", 3, None)
    parents = _arguments.integers(parent_ids, "parent_ids", 3)
    lengths = _arguments.integers(max_sequence_lengths, "max_sequence_lengths", 1)
    end = _arguments.integers(end_token, "end_token", 0, ids.dtype)
    shape = dims(ids)
    _arguments.require_sizes(dims(parents), shape, "`parent_ids` must match `step_ids`; got shapes")
    _arguments.require_sizes(
        dims(lengths), shape[1:2], "`max_sequence_lengths` must match the batch; got sizes"
    )
    return _OP(ids, parents, lengths, end)


def _gather_tree_custom_op(
    ids: tf.Tensor, parents: tf.Tensor, lengths: tf.Tensor, end: tf.Tensor
) -> tf.Tensor:
    return _LIBRARY.ops.addons_gather_tree(ids, parents, lengths, end)


def _gather_tree_py(
    ids: tf.Tensor, parents: tf.Tensor, lengths: tf.Tensor, end: tf.Tensor
) -> tf.Tensor:
    if ids.shape.num_elements() == 0:
        return ids
    steps, batch, width = dims(ids)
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
    ended = tf.cumsum(tf.cast(tf.equal(tokens, end), tf.int32)) > 0
    return tf.ensure_shape(tf.where(ended, end, tokens), ids.shape)


def _example() -> tuple[tf.Tensor, ...]:
    ids = tf.reshape(tf.range(24), [4, 2, 3])
    return ids, ids * ids % 3, tf.constant([4, 3]), tf.constant(7)


_OP = Op(
    name="seq2seq.gather_tree",
    op_type="Addons>GatherTree",
    library=_LIBRARY,
    native=_gather_tree_custom_op,
    python=_gather_tree_py,
    dtypes=(tf.int32,),
    example=_example,
    cuda=True,
)
