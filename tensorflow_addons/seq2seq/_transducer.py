"""What the searches of a transducer share: its two networks, its limits and their result."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import dims, layer_checks, tensors
from tensorflow_addons._runtime.keras.annotations import Nest
from tensorflow_addons._runtime.keras.nested_layer import is_symbolic
from tensorflow_addons._runtime.ops import memory, padded_axes, tf_private
from tensorflow_addons.seq2seq import _arguments, _beams, _states
from tensorflow_addons.utils.types import TensorLike

PredictFn: TypeAlias = Callable[[tf.Tensor, Nest], tuple[Nest, Nest]]
JointFn: TypeAlias = Callable[[tf.Tensor, Nest], tf.Tensor]
# The prediction network's output and state after a hypothesis's last label.
Context: TypeAlias = tuple[Nest, Nest]


class RNNTHypotheses(NamedTuple):
    """What a transducer's search found. A beam search adds the axis of beams after the batch.

    Attributes:
        labels: `[batch, max_length]` int32 labels, without blanks, and then -1.
        lengths: `[batch]`, how many labels each has.
        scores: `[batch]` log-probabilities, at least float32. If one is NaN or minus infinity,
            there are no labels.
        frames: Like `labels`: the frame at which each label came.
    """

    labels: tf.Tensor
    lengths: tf.Tensor
    scores: tf.Tensor
    frames: tf.Tensor


class Transducer:
    """The checked arguments of a search, which has `width` hypotheses for each example.

    Attributes:
        first_context: That of each example's empty hypothesis.
        capacity: The most labels in a hypothesis.
    """

    def __init__(
        self,
        encodings: TensorLike,
        lengths: TensorLike | None,
        predict_fn: PredictFn,
        joint_fn: JointFn,
        initial_state: Nest | None,
        blank: int,
        start_token: int | None,
        max_symbols_per_frame: int,
        max_length: int | None,
        width: int = 1,
    ) -> None:
        if is_symbolic(encodings, lengths, initial_state):
            raise TypeError(
                "`encodings`, `lengths` and `initial_state` must not be symbolic. Search in the "
                "`call` of a layer that holds the prediction and joint networks."
            )
        self._predict_fn = _arguments.function(predict_fn, "predict_fn", optional=False)
        self._joint_fn = _arguments.function(joint_fn, "joint_fn", optional=False)
        encodings = checks.with_rank(checks.as_tensor(encodings, "encodings"), 3, "encodings")
        self.batch, time, _ = dims(encodings)
        padded_axes.refuse(self.batch, "the_batch_of_encodings")
        self.lengths = self._checked_lengths(lengths, time)
        if tf.is_tensor(time):  # XLA's padding is like any other, and its lists need a fixed size.
            encodings = padded_axes.with_padding(encodings, [1])
        self.time = dims(encodings)[1]
        # One more frame gives sequences without any something to look up.
        self._encodings = tf.pad(encodings, [[0, 0], [0, 1], [0, 0]])
        self.max_symbols = layer_checks.integer(max_symbols_per_frame, "max_symbols_per_frame")
        self.capacity = self._checked_capacity(max_length, width)
        self._start(initial_state, blank, start_token)

    def _checked_lengths(self, given: TensorLike | None, time: checks.Size) -> tf.Tensor:
        if given is None:
            return tf.fill([self.batch], time)
        lengths = _arguments.lengths(given, "lengths")
        tensors.require_shape(lengths, "lengths", [self.batch])
        # The loops must end even where the check is dropped.
        return tf.where(tensors.in_range(lengths, "lengths", time), lengths, 0)

    def _checked_capacity(self, max_length: int | None, width: int) -> checks.Size:
        if max_length is None:
            sizes, cause = [self.time, self.max_symbols], "`max_symbols_per_frame`"
        else:
            sizes, cause = [layer_checks.integer(max_length, "max_length")], "`max_length`"
        memory.require_fits([self.batch, width, *sizes], tf.int32, cause)
        # Records of every step are indexed by int32.
        count = math.prod(tf.cast(x, tf.float32) if tf.is_tensor(x) else x for x in sizes)
        checks.require(count * width < 2**30, f"{cause} allows too many labels:", count)
        return math.prod(sizes)

    def _start(self, state: Nest | None, blank: int, start_token: int | None) -> None:
        """Runs both networks once, which tells the vocabulary and builds any layers."""
        blank = layer_checks.integer(blank, "blank", None)
        counts_from_end = start_token is None and blank < 0
        start = max(blank, 0) if start_token is None else start_token
        self._start_token: checks.Size = layer_checks.integer(start, "start_token", None)
        state = self._with_batch(() if state is None else state, "`initial_state`")
        context = self._first_context(state)
        trial = self.log_probs(tf.zeros([self.batch, 1], tf.int32), context)
        self.dtype, self.vocabulary = trial.dtype, dims(trial)[2]
        checks.require(
            (blank >= -self.vocabulary) & (blank < self.vocabulary),
            f"`blank` must be one of the logits of `joint_fn`, got {blank} for a vocabulary of",
            self.vocabulary,
        )
        self.blank = blank % self.vocabulary
        if counts_from_end:
            self._start_token = self.blank
            context = self._first_context(state)
        self.first_context = context

    def _first_context(self, state: Nest) -> Context:
        prediction, state = self._predict(tf.fill([self.batch], self._start_token), state)
        return (
            self._with_batch(prediction, "the output of `predict_fn`"),
            self._with_batch(state, "the state that `predict_fn` returns"),
        )

    def _with_batch(self, nest: Nest, what: str) -> Nest:
        def convert(leaf: TensorLike) -> tf.Tensor:
            tensor = checks.as_tensor(leaf, "initial_state")
            message = f"Each tensor in {what} must begin with the batch axis;"
            if not tensor.shape.rank:
                raise ValueError(f"{message} got shape {tensor.shape}.")
            _arguments.require_sizes(dims(tensor)[:1], [self.batch], f"{message} got sizes")
            return tensor

        return tf.nest.map_structure(convert, _states.plain(nest))

    def _predict(self, tokens: tf.Tensor, state: Nest) -> Context:
        result = tf_private.with_autograph(self._predict_fn)(tokens, state)
        if not isinstance(result, (tuple, list)) or len(result) != 2:
            raise TypeError(f"`predict_fn` must return an output and a state, got {result!r:.200}.")
        new_state = () if result[1] is None else result[1]
        return result[0], _states.repack(new_state, state, "initial_state")

    def log_probs(self, frames: tf.Tensor, context: Context) -> tf.Tensor:
        """`[batch, width, vocabulary]` for hypotheses at the `[batch, width]` frames."""
        frames = tf.maximum(tf.minimum(frames, tf.expand_dims(self.lengths, 1) - 1), 0)
        heard = _beams.merge_beams(tf.gather(self._encodings, frames, batch_dims=1))
        logits = tf_private.with_autograph(self._joint_fn)(heard, context[0])
        name = "joint_fn(...)"
        logits = checks.with_rank(checks.as_float_tensor(logits, name), 2, name)
        rows = checks.known_size(heard, 0)
        if rows is not None and checks.known_size(logits, 0) not in (None, rows):
            raise ValueError(f"`{name}` must have {rows} rows, got shape {logits.shape}.")
        return _beams.split_beams(
            tf.nn.log_softmax(checks.widen(logits)), self.batch, dims(frames)[1]
        )

    def after(self, tokens: tf.Tensor, context: Context) -> Context:
        """The contexts that follow a vector of labels and blanks. A blank changes nothing."""
        is_label = tf.not_equal(tokens, self.blank)
        # The prediction network may have no embedding for the blank.
        following = self._predict(tf.where(is_label, tokens, self._start_token), context[1])
        following = _states.carried(following, context, "predict_fn(...)")
        chosen = tf.nest.map_structure(
            lambda new, old: _arguments.rows_where(is_label, new, old), following, context
        )
        return _states.carried(chosen, context, "predict_fn(...)")

    def finish(
        self, labels: tf.Tensor, lengths: tf.Tensor, scores: tf.Tensor, frames: tf.Tensor
    ) -> RNNTHypotheses:
        """The result, from `[capacity, batch, ...]` labels and frames."""
        lengths = tf.where(scores > -math.inf, lengths, 0)
        is_label = tf.range(self.capacity) < tf.expand_dims(lengths, -1)
        order = [*range(1, labels.shape.rank), 0]
        labels, frames = (
            tf.where(is_label, tf.transpose(records, order), -1) for records in (labels, frames)
        )
        return RNNTHypotheses(labels, lengths, tf.stop_gradient(scores), frames)
