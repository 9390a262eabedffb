"""Keeps a CRF to its allowed transitions.

Minus infinity goes into the scores of each call and never into a weight, where an optimizer's
decay or average would turn it into NaN.
"""

import math
from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import tf_private
from tensorflow_addons.text._crf import crf_common, crf_padding
from tensorflow_addons.text._crf.tagging_schemes import AllowedTransitions
from tensorflow_addons.utils.types import TensorLike

# Each row of booleans is a string of 0 and 1, which keeps the config of many tags small.
Stored: TypeAlias = Mapping[str, str | Sequence[str]]
Given: TypeAlias = AllowedTransitions | Sequence[TensorLike] | Stored


class Constraints:
    """A layer's checked copy of its `allowed_transitions`.

    Attributes:
        padding_tag: The first tag that can lead through padding on the left, if there is one. It
            may follow itself, and come before every start.
    """

    def __init__(self, given: Given, tags: int) -> None:
        fields, shapes = AllowedTransitions._fields, [(tags,), (tags, tags), (tags,)]
        parts = [given.get(name) for name in fields] if isinstance(given, Mapping) else given
        if not isinstance(parts, Sequence) or isinstance(parts, str) or len(parts) != len(fields):
            raise TypeError(
                "`allowed_transitions` must be the starts, steps and ends that "
                f"`tfa.text.allowed_transitions` returns, got {given!r:.200}."
            )
        self._starts, self._steps, self._ends = map(_as_booleans, parts, fields, shapes)
        reached = self._starts
        for _ in range(tags):
            reached = reached | self._steps[reached].any(0)
            if (reached & self._ends).any():
                break
        else:
            raise ValueError("`allowed_transitions` must allow a path from a start to an end.")
        leads_on = self._steps.diagonal() & self._steps[:, self._starts].all(1)
        self.padding_tag = int(leads_on.argmax()) if leads_on.any() else None

    def to_config(self) -> Stored:
        def digits(row: np.ndarray) -> str:
            return "".join(np.where(row, "1", "0"))

        steps = [digits(row) for row in self._steps]
        return {"starts": digits(self._starts), "steps": steps, "ends": digits(self._ends)}

    def on_transitions(self, transitions: tf.Tensor) -> tf.Tensor:
        return tf.where(self._steps, transitions, tf.constant(-math.inf, transitions.dtype))

    def on_potentials(self, potentials: tf.Tensor, mask: tf.Tensor | None) -> tf.Tensor:
        first, last = crf_padding.boundaries(potentials, mask)
        forbidden = (first & ~self._starts) | (last & ~self._ends)
        return tf.where(forbidden, tf.constant(-math.inf, potentials.dtype), potentials)

    def check_padding(self, padding: crf_padding.LeftPadding) -> None:
        if self.padding_tag is None:
            checks.require(
                tf.equal(padding.sizes, 0),
                "`mask` must have its padding on the right, unless `allowed_transitions` has a tag "
                'like "O", which may follow itself and come before every start. On the left it has',
                padding.sizes,
            )


def _as_booleans(value: object, field: str, shape: tuple[int, ...]) -> np.ndarray:
    def is_stored(item: object) -> bool:
        return isinstance(item, str) and set(item) <= {"0", "1"}

    def read(item: object) -> object:
        return [digit == "1" for digit in str(item)] if is_stored(item) else item

    try:
        array = np.array([*map(read, value)] if isinstance(value, list) else read(value))
    except ValueError:  # Rows of different lengths.
        array = np.array(None)
    if array.shape != shape or not np.isin(array, (0, 1)).all():
        raise ValueError(
            f"With `units`={shape[0]}, the {field} of `allowed_transitions` must be booleans of "
            f"shape {shape}, got shape {array.shape}: {value!r:.200}."
        )
    return array.astype(bool)


def mark_impossible(paths: tf.Tensor, scores: tf.Tensor) -> tf.Tensor:
    """Gives -1 to the `[..., steps]` paths that do not exist. Their zeros would pass for tags."""
    # TFLite makes the constant the lowest finite number, and a sum of two such may overflow.
    return tf.where(tf.expand_dims(scores <= -math.inf, -1), -1, paths)


def refuse_forbidden_labels(
    losses: tf.Tensor,
    potentials: tf.Tensor,
    lengths: TensorLike,
    transitions: TensorLike,
    y: TensorLike,
) -> tf.Tensor:
    """Checks that no loss is infinite. XLA cannot, so there such a loss only loses its gradient."""
    is_forbidden = tf.equal(losses, math.inf)
    if not tf_private.in_xla():
        paths = crf_padding.without_padded_labels(crf_common.as_paths(y), potentials, lengths)
        paths = tf.clip_by_value(paths, 0, tf.cast(checks.dims(potentials)[2] - 1, tf.int64))
        pairs = tf.stack([tf.roll(paths, 1, 1), paths], 2)
        arrivals = tf.gather_nd(crf_common.as_transitions(transitions, potentials), pairs)
        is_wrong = tf.equal(arrivals, -math.inf) & (tf.range(checks.dims(paths)[1]) > 0)
        is_wrong |= tf.equal(tf.gather(potentials, paths, batch_dims=2), -math.inf)
        first = tf.where(is_wrong & is_forbidden[:, None])[:1]
        checks.require(
            ~is_forbidden,
            "`y` must keep to `allowed_transitions`, but has the tag",
            tf.reduce_sum(tf.gather_nd(paths, first)),
            "where it is forbidden, at this sequence of the batch and step:",
            tf.reshape(first, [-1]),
        )
    return tf.where(is_forbidden, tf.stop_gradient(losses), losses)
