"""How a correlation reads the values of one side: as they are, or in the bins of a range."""

from typing import NamedTuple

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons.metrics._base import check_number

_BINS_OF_A_RANGE = 99
_BINS_THAT_FOLLOW = 256


class Scale(NamedTuple):
    """The options of one side, each of which may be unset."""

    low: float | None
    high: float | None
    cutpoints: int | None

    @classmethod
    def checked(
        cls, side: str, low: float | None, high: float | None, cutpoints: int | None
    ) -> "Scale":
        """Checks the arguments whose names begin with `side`."""
        low = None if low is None else check_number(low, f"{side}_min")
        high = None if high is None else check_number(high, f"{side}_max")
        if low is not None and high is not None and low >= high:
            raise ValueError(f"`{side}_min` must be below `{side}_max`, got {low} and {high}.")
        if cutpoints is not None:
            cutpoints = layer_checks.integer(cutpoints, f"{side}_cutpoints", 3)
        return cls(low, high, cutpoints)

    @property
    def has_range(self) -> bool:
        """Whether the bins are fixed."""
        return self.low is not None and self.high is not None

    @property
    def size(self) -> int:
        """The number of bins."""
        if self.cutpoints is not None:
            return self.cutpoints - 1
        return _BINS_OF_A_RANGE if self.has_range else _BINS_THAT_FOLLOW

    def read(self, values: tf.Tensor) -> tf.Tensor:
        """Flat float64 values: with a range, the index of each one's bin. NaN stays NaN."""
        values = tf.reshape(values, [-1])
        wide = tf.cast(values, tf.float64)
        if self.low is not None and self.high is not None:
            return tf.where(
                tf.math.is_nan(wide), wide, _bin(values, self.low, self.high, self.size)
            )
        if self.low is not None:
            wide = tf.where(wide < self.low, tf.constant(self.low, tf.float64), wide)
        if self.high is not None:
            wide = tf.where(wide > self.high, tf.constant(self.high, tf.float64), wide)
        return wide

    def stored_centres(self, size: int) -> np.ndarray:
        """What the bins of a stored table stand for. Its range ended at 0 and 1 unless given."""
        low, high = 0 if self.low is None else self.low, 1 if self.high is None else self.high
        return low + (high - low) * (np.arange(size) + 0.5) / size


def _bin(values: tf.Tensor, low: float, high: float, size: int) -> tf.Tensor:
    edges = low + (high - low) * np.arange(1, size) / size
    # Edges round as the values did, so that 0.7 is not below the edge at 0.7.
    dtype = values.dtype if values.dtype == tf.float32 else tf.float64
    values = tf.cast(values, dtype)
    # Only the nearest edge is compared. XLA's `searchsorted` would compare all at once.
    place = (tf.cast(values, tf.float64) - low) * (size / (high - low))
    place = tf.where(tf.math.is_nan(place), tf.zeros((), tf.float64), tf.round(place))
    nearest = tf.clip_by_value(place - 1, 0, len(edges) - 1)
    reached = values >= tf.gather(tf.constant(edges, dtype), tf.cast(nearest, tf.int64))
    return nearest + tf.cast(reached, tf.float64)
