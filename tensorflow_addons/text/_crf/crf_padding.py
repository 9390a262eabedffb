"""Padding on the left, for functions that know only where a sequence ends."""

import math

import tensorflow as tf

from tensorflow_addons._runtime import checks

_SIZES = "_addons_left_padding"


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

    def neutralize(self, potentials: tf.Tensor, transitions: tf.Tensor) -> tf.Tensor:
        """Potentials under which a path goes through the padding on tag 0, at no cost."""

        def where(steps: tf.Tensor, chosen: tf.Tensor, other: tf.Tensor) -> tf.Tensor:
            return tf.where(tf.expand_dims(steps, 2), chosen, other)

        dtype = potentials.dtype
        zero = tf.zeros((), dtype)
        only_0 = tf.one_hot(0, checks.dims(potentials)[2], zero, tf.constant(-math.inf, dtype))
        sizes = self.sizes[:, None]
        potentials = where(self._steps < sizes, only_0, potentials)
        # Each step that follows one of padding takes back the transition that led to it.
        follows = (self._steps > 0) & (self._steps <= sizes)
        return potentials - where(follows, tf.cast(transitions[0], dtype), zero)


def mark(sizes: tf.Tensor, *outputs: tf.Tensor) -> None:
    """Notes on the layer's outputs how many steps of each sequence are padding on the left."""
    for output in outputs:
        setattr(output, _SIZES, sizes)


def without_padded_labels(paths: tf.Tensor, *outputs: object) -> tf.Tensor:
    """Puts the tag 0, which alone is allowed there, into the padding of any marked output."""
    for output in outputs:
        sizes = getattr(output, _SIZES, None)
        if sizes is not None:
            steps = tf.range(checks.dims(paths)[1], dtype=tf.int64)
            return tf.where(steps < sizes[:, None], tf.zeros((), paths.dtype), paths)
    return paths
