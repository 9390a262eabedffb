"""The loop of a parallel prefix scan."""

from collections.abc import Callable

import tensorflow as tf

from tensorflow_addons._runtime import checks

_MOST_ROUNDS = 31


def scan_by_doubling(
    combine: Callable[..., tuple], length: checks.Size, *parts: tf.Tensor
) -> tuple:
    """Applies `parts = combine(distance, *parts)` at distances 1, 2, 4, ... below `length`."""
    if not tf.is_tensor(length):
        for power in range(max(length - 1, 0).bit_length()):
            parts = combine(2**power, *parts)
        return parts

    def advance(distance: tf.Tensor, current: tuple) -> tuple:
        pairs = zip(combine(distance, *current), parts, strict=True)
        return distance * 2, tuple([tf.ensure_shape(new, old.shape) for new, old in pairs])

    return tf.while_loop(
        lambda distance, _: distance < length,
        advance,
        (tf.constant(1), parts),
        maximum_iterations=_MOST_ROUNDS,
    )[1]
