"""Strings to Unix times, in both implementations."""

import tensorflow as tf

from tensorflow_addons._runtime.ops.dispatch import Op, Xla
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.text._time import time_fields, time_reader
from tensorflow_addons.text._time.time_format import compile_format

_LIBRARY = Library("text", "parse_time")
PER_SECOND = {"SECOND": 1, "MILLISECOND": 10**3, "MICROSECOND": 10**6, "NANOSECOND": 10**9}


def _parse_time_custom_op(strings: tf.Tensor, time_format: bytes, unit: str) -> tf.Tensor:
    return _LIBRARY.ops.addons_parse_time(strings, time_format=time_format, output_unit=unit)


# Nothing here branches on a tensor, and AutoGraph would take seconds to convert it all.
@tf.autograph.experimental.do_not_convert
def _parse_time_py(strings: tf.Tensor, time_format: bytes, unit: str) -> tf.Tensor:
    flat = tf.reshape(strings, [-1])
    fields, matches = time_reader.read(flat, compile_format(time_format))
    times, exists = time_fields.unix_time(fields, PER_SECOND[unit], tf.zeros_like(flat, tf.int64))
    shown = time_format.decode(errors="replace")
    problem = f"which does not match the format {shown} or is out of range."
    check = _require(flat, matches & exists, problem)
    if "other_zones" in fields and not {"utc_offset", "unix_seconds"} & fields.keys():
        problem = "whose zone is not UTC. %Z cannot tell its offset: give one, and read it with %z."
        with tf.control_dependencies([check]):
            check = _require(flat, tf.equal(fields["other_zones"], 0), problem)
    with tf.control_dependencies([check]):
        return tf.ensure_shape(tf.reshape(times, tf.shape(strings)), strings.shape)


def _require(strings: tf.Tensor, valid: tf.Tensor, problem: str) -> tf.Operation | None:
    refused = tf.boolean_mask(strings, ~valid)[:1]
    # TensorFlow cannot hand Python a message that is not UTF-8.
    quoted = tf.strings.unicode_transcode(tf.strings.substr(refused, 0, 200), "UTF-8", "UTF-8")
    message = tf.strings.join(['`time_string` holds "', quoted, f'", {problem}'])
    return tf.debugging.Assert(tf.equal(tf.size(refused), 0), [message])


tf.no_gradient("Addons>ParseTime")

OP = Op(
    name="text.parse_time",
    op_type="Addons>ParseTime",
    library=_LIBRARY,
    native=_parse_time_custom_op,
    python=_parse_time_py,
    dtypes=(tf.string,),
    example=lambda: (tf.constant(["2024-02-29 1.5 +01"]), b"%F %E*S %z", "MILLISECOND"),
    host_only=True,
    xla=Xla.REFUSED,
    was_native=True,
)
