"""Conversion and checks of tensor arguments. Errors name the argument."""

from collections.abc import Sequence

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import dims


def as_real(value: object, name: str, rank: int, hint: tf.DType | None = None) -> tf.Tensor:
    """Converts integers or floats of a given rank."""
    return checks.with_rank(checks.as_real_tensor(value, name, hint, booleans=False), rank, name)


def as_int64(value: object, name: str, rank: int) -> tf.Tensor:
    """Converts whole numbers. They may be floats, as Keras's labels often are."""
    tensor = as_real(value, name, rank, hint=tf.int64)
    if tensor.dtype.is_floating:
        # Padding may hold anything. Elsewhere -1 fails the check of the range.
        tensor = checks.widen(tensor)
        tensor = tf.where(tf.abs(tensor) < 2.0**62, tensor, -1)
    return checks.as_integer_tensor(tensor, name, tf.int64, whole_floats=True)


def require_shape(tensor: tf.Tensor, name: str, expected: Sequence[checks.Size]) -> None:
    """Checks the sizes of a tensor of the right rank. Some of `expected` may be tensors."""
    pairs = list(zip(dims(tensor), expected, strict=True))
    known = [(a, b) for a, b in pairs if not (tf.is_tensor(a) or tf.is_tensor(b))]
    if any(a != b for a, b in known):
        wanted = [None if tf.is_tensor(size) else size for size in expected]
        raise ValueError(f"`{name}` must have shape {wanted}, got {tensor.shape.as_list()}.")
    if len(known) < len(pairs):
        actual, sizes = tf.shape(tensor), tf.stack(list(expected))
        checks.require(tf.equal(actual, sizes), f"`{name}` must have shape", sizes, "got", actual)


def in_range(values: tf.Tensor, name: str, highest: checks.Size) -> tf.Tensor:
    """Checks that integers are from 0 to `highest`, and returns where they are."""
    valid = (values >= 0) & (values <= tf.cast(highest, values.dtype))
    # The bad value that is shown is the lowest.
    example = tf.reduce_min(tf.where(valid, values.dtype.max, values))
    checks.require(valid, f"`{name}` must be from 0 to", highest, "but holds", example)
    return valid
