"""Greedy decoding of a transducer.

The outer loop runs over labels, and the inner one over the blanks before each. So the prediction
network, the costlier of the two, runs once for each label of the longest result.
"""

from typing import NamedTuple

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.annotations import Nest
from tensorflow_addons._runtime.ops import loops, selections
from tensorflow_addons.seq2seq import _states
from tensorflow_addons.seq2seq._transducer import (
    Context,
    JointFn,
    PredictFn,
    RNNTHypotheses,
    Transducer,
)
from tensorflow_addons.utils.types import TensorLike


@selections.exact_in_exports
@checks.guarded
def rnnt_greedy_search(
    encodings: TensorLike,
    lengths: TensorLike | None,
    predict_fn: PredictFn,
    joint_fn: JointFn,
    initial_state: Nest | None = None,
    *,
    blank: int = -1,
    start_token: int | None = None,
    max_symbols_per_frame: int = 10,
    max_length: int | None = None,
    name: str | None = None,
) -> RNNTHypotheses:
    """Decodes a transducer by taking the likeliest label, or the blank, at each step.

    This model says the word that it hears, unless it has just said that:

    >>> predict = lambda tokens, state: (tf.one_hot(tokens, 3), state)
    >>> joint = lambda heard, said: heard - said + [0, 0, 0.5]
    >>> encodings = tf.one_hot([[1, 1, 0]], 3)
    >>> found = tfa.seq2seq.rnnt_greedy_search(encodings, [3], predict, joint, max_length=3)
    >>> print(found.labels.numpy(), found.frames.numpy())
    [[ 1  0 -1]] [[ 0  2 -1]]

    Args:
        encodings: The encoder's `[batch, time, features]` output.
        lengths: `[batch]`, how many frames are not padding. None means all.
        predict_fn: One step of the prediction network. From `[n]` int32 tokens and a state, it
            returns an output and the next state.
        joint_fn: From `[n, features]` frames and such an output, the `[n, vocabulary]` logits.
        initial_state: The state before the start token, if there is any: a tensor or a nest of
            them, each with the batch as its first axis.
        blank: The word that moves on to the next frame. A negative one counts from the end.
        start_token: What `predict_fn` gets before any label. By default it is the blank.
        max_symbols_per_frame: After this many labels on one frame, the blank must follow.
        max_length: After this many labels in all, only blanks follow. By default it is
            `time * max_symbols_per_frame`, which cuts nothing short.
        name: A name scope for the ops.

    Returns:
        One hypothesis for each example. Its score is that of its one alignment.
    """
    with tf.name_scope(name or "rnnt_greedy_search"):
        options = blank, start_token, max_symbols_per_frame, max_length
        return _search(
            Transducer(encodings, lengths, predict_fn, joint_fn, initial_state, *options)
        )


class _Path(NamedTuple):
    """Each field is `[batch]`."""

    frame: tf.Tensor
    labels_on_frame: tf.Tensor
    token: tf.Tensor
    score: tf.Tensor


@loops.with_v2_control_flow
def _search(model: Transducer) -> RNNTHypotheses:
    def add_label(
        position: tf.Tensor,
        path: _Path,
        context: Context,
        lengths: tf.Tensor,
        labels: tf.TensorArray,
        frames: tf.TensorArray,
    ) -> tuple[tf.Tensor, _Path, Context, tf.Tensor, tf.TensorArray, tf.TensorArray]:
        path = _pass_blanks(model, path, context, has_room=position < model.capacity)
        return (
            position + 1,
            path,
            model.after(path.token, context),
            lengths + tf.cast(path.frame < model.lengths, tf.int32),
            labels.write(position, path.token),
            frames.write(position, path.frame),
        )

    zeros = tf.zeros_like(model.lengths)
    start = _Path(zeros, zeros, zeros, tf.cast(zeros, model.dtype))
    # The last round finds no label, but writes like the others.
    records = [loops.new_records(model.capacity + 1, zeros) for _ in range(2)]
    count, path, _, lengths, *records = tf.while_loop(
        lambda position, path, *_: (position < 1) | tf.reduce_any(path.frame < model.lengths),
        add_label,
        (tf.constant(0), start, model.first_context, zeros, *records),
        parallel_iterations=1,
    )
    written = tf.minimum(tf.range(model.capacity), count - 1)
    labels, frames = (tf.gather(each.stack(), written) for each in records)
    return model.finish(labels, lengths, path.score, frames)


def _pass_blanks(model: Transducer, path: _Path, context: Context, has_room: tf.Tensor) -> _Path:
    """Takes each example to its next label, or else to its end, where its token is the blank."""

    def is_seeking(path: _Path) -> tf.Tensor:
        return tf.equal(path.token, model.blank) & (path.frame < model.lengths)

    def step(path: _Path) -> list[_Path]:
        log_probs = model.log_probs(tf.expand_dims(path.frame, 1), context)[:, 0]
        may_speak = has_room & (path.labels_on_frame < model.max_symbols)
        # One NaN makes a whole row NaN, of which the argmax could be anything.
        may_speak &= ~tf.math.is_nan(log_probs[:, 0])
        token = tf.where(may_speak, tf.argmax(log_probs, 1, tf.int32), model.blank)
        is_blank = tf.equal(token, model.blank)
        moved = _Path(
            path.frame + tf.cast(is_blank, tf.int32),
            tf.where(is_blank, 0, path.labels_on_frame + 1),
            token,
            path.score + tf.gather(log_probs, token, batch_dims=1),
        )
        seeks = is_seeking(path)
        chosen = [tf.where(seeks, new, old) for new, old in zip(moved, path, strict=True)]
        return [_states.carried(chosen, path, "path")]

    start = path._replace(token=tf.zeros_like(path.token) + model.blank)
    return tf.while_loop(
        lambda path: tf.reduce_any(is_seeking(path)), step, [start], parallel_iterations=1
    )[0]
