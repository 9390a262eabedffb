"""Arguments that give the sides of an output, such as `output_shape`."""

import math
from collections.abc import Sequence

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import Size
from tensorflow_addons._runtime.ops import memory, tf_private
from tensorflow_addons.image._geometry_arguments import LONGEST_SIDE
from tensorflow_addons.image._shapes import Shaped, every, require_size


def as_size(
    value: object, name: str, others: Sequence[Size | None], dtype: tf.DType, least: int = 0
) -> tf.Tensor:
    """Converts the sides of an output to int32, and checks those that are known without an op.

    Args:
        value: A vector of integers.
        name: What the caller calls it.
        others: The output's other sizes, of which the known ones count towards its memory.
        dtype: The output's.
        least: The shortest side that is allowed.
    """
    # A cast after the stacking would hide the sides that are known.
    is_mixed = isinstance(value, (list, tuple)) and any(map(tf.is_tensor, value))
    vector = checks.as_integer_tensor(value, name, *[tf.int32] * is_mixed)
    if vector.shape.rank not in (1, None):
        raise ValueError(f"`{name}` must have rank 1, got shape {vector.shape}.")
    sides = known_sides(vector)
    factors = [n for n in [*others, *sides] if isinstance(n, int)]
    memory.require_fits(factors, dtype, f"`{name}`")
    _require_sides([n for n in sides if n is not None], least, name, str(sides))
    if sides and None not in sides:
        return tf.constant(sides, tf.int32)
    vector = checks.as_integer_tensor(vector, name, tf.int32)
    if not tf_private.in_xla():
        return vector
    # XLA drops the checks, and would abort as it plans the output.
    lengths = tf.cast(vector, tf.float32)
    room = (
        memory.machine_bytes()
        / dtype.size
        / math.prod(max(n, 1) for n in others if isinstance(n, int))
    )
    fits = tf.reduce_all((lengths >= least) & (lengths <= LONGEST_SIDE))
    fits &= tf.reduce_prod(tf.maximum(lengths, 1)) <= room
    # This is empty only if the compiler knows that they do not fit.
    probe = tf_private.at_padded_size(tf.zeros([1])[: tf.where(fits, 1, 0)], 0)
    with tf.control_dependencies([tf.ensure_shape(probe, [1], name=f"{name}_is_out_of_range")]):
        return tf.identity(vector)


def known_sides(vector: tf.Tensor) -> list[int | None]:
    """What is known of the values of a vector. It is empty if not even their number is."""
    known = tf.get_static_value(vector, partial=True)
    if known is None:
        return [None] * (vector.shape.num_elements() or 0)
    return [None if n is None else int(n) for n in known]


def as_sides(vector: tf.Tensor, count: int, name: str, least: int = 0) -> list[Size]:
    """Checks the result of `as_size` in full, and gives each of its `count` sides."""
    vector = checks.with_rank(vector, 1, name)
    require_side_count(vector, count, name)
    known = known_sides(vector) or [None] * count
    sides = [vector[i] if n is None else n for i, n in enumerate(known)]
    _require_sides(sides, least, name, vector)
    return sides


def require_side_count(vector: Shaped, count: int, name: str) -> None:
    """Checks the length of the result of `as_size`."""
    meaning = "[depth, height, width]" if count == 3 else "[height, width]"
    require_size(vector, 0, [count], f"`{name}` must be {meaning}")


def _require_sides(sides: Sequence[Size], least: int, name: str, shown: object) -> None:
    valid = every([(n >= least) & (n <= LONGEST_SIDE) for n in sides])
    checks.require(valid, f"`{name}` must hold sizes from {least} to {LONGEST_SIDE}, got", shown)
