"""Strings to Unix times."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.text._time import parse_time_op
from tensorflow_addons.text._time.time_format import compile_format
from tensorflow_addons.utils.types import TensorLike


@accepts_keras_tensors
def parse_time(time_string: TensorLike, time_format: str, output_unit: str) -> tf.Tensor:
    """Converts strings to the time since 1970-01-01 00:00 UTC, rounded down.

    The format has the directives of `strftime`, in English whatever the locale. `%E*S` reads
    seconds with any fraction, `%E*f` a fraction's digits, `%Ez` an offset such as `+05:30` or
    `Z`, and `%E4Y` a year of exactly four characters. Missing fields are those of 1970-01-01
    00:00 UTC. A zone's name, `%Z`, must be that of UTC, unless there is an offset too.

    >>> text = "1970-01-02T01:00:00.25+01:00"
    >>> int(tfa.text.parse_time(text, "%Y-%m-%dT%H:%M:%E*S%Ez", "MILLISECOND"))
    86400250

    Args:
        time_string: Strings of any shape.
        time_format: Their format.
        output_unit: "SECOND", "MILLISECOND", "MICROSECOND" or "NANOSECOND".

    Returns:
        An int64 tensor with the shape of `time_string`.

    Raises:
        ValueError: If the format has an unknown directive or the unit is unknown.
        tf.errors.InvalidArgumentError: If a string does not match, names no real time, or gives
            a result beyond int64. The message quotes it.
    """
    strings = checks.as_tensor(time_string, "time_string", tf.string)
    pattern = _as_bytes(time_format, "time_format")
    unit = _as_bytes(output_unit, "output_unit").decode(errors="replace")
    if unit not in parse_time_op.PER_SECOND:
        raise ValueError(
            f"`output_unit` must be one of {list(parse_time_op.PER_SECOND)}, got {output_unit!r}."
        )
    compile_format(pattern)
    return parse_time_op.OP(strings, pattern, unit)


def _as_bytes(value: str | bytes, name: str) -> bytes:
    if not isinstance(value, (str, bytes)):
        raise TypeError(f"`{name}` must be a Python string, got {value!r:.200}.")
    return tf.compat.as_bytes(value)
