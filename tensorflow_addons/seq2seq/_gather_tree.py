"""Rebuilds whole beams from the tokens and parents of each step."""

import tensorflow as tf

from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.seq2seq import _arguments, _gather_tree_op
from tensorflow_addons.utils.types import Number, TensorLike


@accepts_keras_tensors
def gather_tree(
    step_ids: TensorLike,
    parent_ids: TensorLike,
    max_sequence_lengths: TensorLike,
    end_token: Number | tf.Tensor,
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
    return _gather_tree_op.OP(ids, parents, lengths, end)
