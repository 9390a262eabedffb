"""Where sequences lie in their padding, for functions that know only where each one ends."""

import math

import tensorflow as tf

from tensorflow_addons._runtime import checks

_MARK = "_addons_left_padding"


def boundaries(potentials: tf.Tensor, mask: tf.Tensor | None) -> list[tf.Tensor]:
    """Which steps are the first of a sequence, and which the last, to broadcast to `potentials`."""
    if mask is None:
        mask = tf.ones([1, checks.dims(potentials)[1]], tf.bool)
    # A slice that counts from the end is wrong under XLA if the steps depend on the data.
    around, steps = tf.pad(mask, [[0, 0], [1, 1]]), tf.range(checks.dims(mask)[1])
    return [tf.expand_dims(mask & ~tf.gather(around, at, axis=1), 2) for at in (steps, steps + 2)]


class LeftPadding:
    """The steps of a `[batch, steps]` mask that come before each sequence.

    Attributes:
        sizes: How many there are, `[batch]`. An empty sequence has none.
    """

    def __init__(self, mask: tf.Tensor) -> None:
        self._steps = tf.range(checks.dims(mask)[1], dtype=tf.int64)
        positions = tf.where(mask, self._steps, tf.size(self._steps, tf.int64))
        lengths = tf.reduce_sum(tf.cast(mask, tf.int64), 1)
        self.sizes = tf.where(lengths > 0, tf.reduce_min(positions, 1), tf.zeros_like(lengths))
        is_whole = ~mask | (self._steps < (self.sizes + lengths)[:, None])
        try:
            checks.require(is_whole, "`mask` must have no gap inside a sequence, got", mask)
        except ValueError as error:
            raise NotImplementedError(str(error)) from None

    def to_right(self, values: tf.Tensor) -> tf.Tensor:
        """Moves each sequence of `[batch, steps, ...]` to the start."""
        return self._rotate(values, self.sizes)

    def to_left(self, values: tf.Tensor) -> tf.Tensor:
        """Undoes `to_right`."""
        return self._rotate(values, -self.sizes)

    def _rotate(self, values: tf.Tensor, by: tf.Tensor) -> tf.Tensor:
        count = tf.maximum(tf.size(self._steps, tf.int64), 1)
        rotated = tf.gather(values, (self._steps + by[:, None]) % count, batch_dims=1)
        return tf.ensure_shape(rotated, values.shape)

    def neutralize(self, potentials: tf.Tensor, transitions: tf.Tensor, tag: int) -> tf.Tensor:
        """Potentials under which a path goes through the padding on `tag`, at no cost."""

        def where(steps: tf.Tensor, chosen: tf.Tensor, other: tf.Tensor) -> tf.Tensor:
            return tf.where(tf.expand_dims(steps, 2), chosen, other)

        dtype = potentials.dtype
        zero = tf.zeros((), dtype)
        only = tf.one_hot(tag, checks.dims(potentials)[2], zero, tf.constant(-math.inf, dtype))
        sizes = self.sizes[:, None]
        potentials = where(self._steps < sizes, only, potentials)
        # Each step that follows one of padding takes back the transition that led to it.
        follows = (self._steps > 0) & (self._steps <= sizes)
        return potentials - where(follows, tf.cast(transitions[tag], dtype), zero)


def mark(sizes: tf.Tensor, tag: int, *outputs: tf.Tensor) -> None:
    """Notes on the layer's outputs how many steps are padding on the left, and their tag."""
    for output in outputs:
        setattr(output, _MARK, (sizes, tag))


def without_padded_labels(paths: tf.Tensor, *outputs: object) -> tf.Tensor:
    """Puts the only tag that is allowed there into the padding of any marked output."""
    for output in outputs:
        if hasattr(output, _MARK):
            sizes, tag = getattr(output, _MARK)
            steps = tf.range(checks.dims(paths)[1], dtype=tf.int64)
            return tf.where(steps < sizes[:, None], tf.constant(tag, paths.dtype), paths)
    return paths
