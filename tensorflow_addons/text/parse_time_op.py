"""Strings to Unix times."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.dispatch import Op
from tensorflow_addons._runtime.library import Library
from tensorflow_addons._runtime.symbolic import accepts_keras_tensors
from tensorflow_addons.text import _time_fields, _time_format, _time_reader
from tensorflow_addons.utils.types import TensorLike

_LIBRARY = Library("text", "parse_time")
_PER_SECOND = {"SECOND": 1, "MILLISECOND": 10**3, "MICROSECOND": 10**6, "NANOSECOND": 10**9}


@accepts_keras_tensors
def parse_time(time_string: TensorLike, time_format: str, output_unit: str) -> tf.Tensor:
    """Converts strings to the time since 1970-01-01 00:00 UTC, rounded down.

    The format has the directives of `strftime`, in English whatever the locale. `%E*S` reads
    seconds with any fraction, `%E*f` a fraction's digits, `%Ez` an offset such as `+05:30` or
    `Z`, and `%E4Y` a year of exactly four characters. Missing fields are those of 1970-01-01
    00:00 UTC. A zone's name, `%Z`, is skipped: only an offset counts.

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
    if unit not in _PER_SECOND:
        raise ValueError(f"`output_unit` must be one of {list(_PER_SECOND)}, got {output_unit!r}.")
    _time_format.compile_format(pattern)
    return _OP(strings, pattern, unit)


def _as_bytes(value: str | bytes, name: str) -> bytes:
    if not isinstance(value, (str, bytes)):
        raise TypeError(f"`{name}` must be a Python string, got {value!r:.200}.")
    return tf.compat.as_bytes(value)


def _parse_time_custom_op(strings: tf.Tensor, time_format: bytes, unit: str) -> tf.Tensor:
    return _LIBRARY.ops.addons_parse_time(strings, time_format=time_format, output_unit=unit)


# Nothing here branches on a tensor, and AutoGraph would take seconds to convert it all.
@tf.autograph.experimental.do_not_convert
def _parse_time_py(strings: tf.Tensor, time_format: bytes, unit: str) -> tf.Tensor:
    flat = tf.reshape(strings, [-1])
    fields, matches = _time_reader.read(flat, _time_format.compile_format(time_format))
    times, exists = _time_fields.unix_time(fields, _PER_SECOND[unit], tf.zeros_like(flat, tf.int64))
    refused = tf.boolean_mask(flat, ~(matches & exists))[:1]
    # TensorFlow cannot hand Python a message that is not UTF-8.
    quoted = tf.strings.unicode_transcode(tf.strings.substr(refused, 0, 200), "UTF-8", "UTF-8")
    problem = f"which does not match the format {time_format.decode(errors='replace')}"
    message = '`time_string` holds "' + quoted + f'", {problem} or is out of range.'
    check = tf.debugging.Assert(tf.equal(tf.size(refused), 0), [message])
    with tf.control_dependencies([check]):
        return tf.ensure_shape(tf.reshape(times, tf.shape(strings)), strings.shape)


tf.no_gradient("Addons>ParseTime")

_OP = Op(
    name="text.parse_time",
    op_type="Addons>ParseTime",
    library=_LIBRARY,
    native=_parse_time_custom_op,
    python=_parse_time_py,
    dtypes=(tf.string,),
    example=lambda: (tf.constant(["2024-02-29 1.5 +01"]), b"%F %E*S %z", "MILLISECOND"),
    host_only=True,
    xla=False,
)
