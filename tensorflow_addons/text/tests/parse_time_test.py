import datetime
import re

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st

from tensorflow_addons.tests import support
from tensorflow_addons.text import parse_time

pytestmark = pytest.mark.keras_independent

EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.timezone.utc)
ISO = "%Y-%m-%dT%H:%M:%E*S%Ez"


@pytest.mark.parametrize(
    "written",
    [
        "%Y-%m-%dT%H:%M:%S.%f%z",
        "%Y%m%d%H%M%S.%f %z %Z",
        "%c %f %z",
        "%A, %B %e, %C%y %r %f %z",
        "%Y %j %X %f %z",
        "%G-W%V-%u %R:%S %f %z",
        "%Y %U %w %k %M %S %f %z",
        "%EY %W %a %l %OM %S %P %f %z",
    ],
)
def test_reads_back_what_datetime_writes(written, implementation):
    rng = np.random.default_rng(0)
    micros = rng.integers(-(3 * 10**16), 2 * 10**17, 200).tolist()
    zones = [datetime.timezone(datetime.timedelta(0, s)) for s in (0, 19800, -28800, -3661)] * 50
    times = [EPOCH + datetime.timedelta(microseconds=m) for m in micros]
    strings = [t.astimezone(zone).strftime(written) for t, zone in zip(times, zones, strict=True)]
    parsed = parse_time(strings, written.replace("%f", "%E*f"), "MICROSECOND")
    assert parsed.numpy().tolist() == micros


@pytest.mark.parametrize(
    ("string", "time_format", "milliseconds"),
    [
        ("", "", 0),
        (" 15:45\n", "%H:%M", 56700_000),
        ("1969-12-31T23:59:59.9995Z", ISO, -1),
        ("1970-01-01T05:30:60.5+05:30", ISO, 60_000),
        ("1." + "2" * 40, "%E3S", 1222),
        ("1.", "%S.%E*f", 1000),
        ("-1.5", "%s.%E*f", -1500),
        ("-0.25 +01", "%s.%E*f %:::z", -250),
        ("-001", "%E4Y", -62198755200_000),
        ("1/2/69", "%D", -364 * 86400_000),
        ("68", "%y", 3092601600_000),
        ("20", "%C", 946684800_000),
        ("70 1 1", "%g %V %u", -3 * 86400_000),
        ("12 am", "%I %p", 0),
        ("PM 930", "%p %I%M", 77400_000),
        ("FEBRUARY tue", "%b %A", 31 * 86400_000),
        ("1970年t5% gmt", "%Y年%ET%H%%%t%Z", 5 * 3600_000),
        ("PST -08", "%Z %z", 8 * 3600_000),
        ("7 PST", "%s %Z", 7000),
    ],
)
def test_known_values(string, time_format, milliseconds, implementation):
    assert int(parse_time(string, time_format, "MILLISECOND")) == milliseconds


def test_both_ends_of_int64(implementation):
    ends = ["1677-09-21T00:12:43.145224192Z", "2262-04-11T23:47:16.854775807Z"]
    assert parse_time(ends, ISO, "NANOSECOND").numpy().tolist() == [-(2**63), 2**63 - 1]


@pytest.mark.parametrize(
    ("string", "time_format"),
    [
        ("1677-09-21T00:12:43.145224191Z", ISO),
        ("2262-04-11T23:47:16.854775808Z", ISO),
        ("1900-02-29", "%F"),
        ("Oct 32, 2013", "%b %d, %Y"),
        ("2023 366", "%Y %j"),
        ("2023 53", "%G %V"),
        ("9" * 30, "%Y"),
        ("9" * 19, "%s"),
        ("020", "%E4Y"),
        ("61", "%S"),
        ("1.", "%E*S"),
        ("+24", "%z"),
        ("+01:", "%Ez"),
        ("Sept", "%b"),
        ("5 x", "%H"),
        ("", "%H"),
    ],
)
def test_errors_quote_the_string(string, time_format, implementation):
    with pytest.raises(tf.errors.InvalidArgumentError, match=re.escape(f'"{string}"')):
        parse_time([string], time_format, "NANOSECOND")


@pytest.mark.parametrize("zones", ["PST UTC", "UTC UTC+1", "Z +03"])
def test_a_zone_whose_offset_is_unknown_is_refused(zones, implementation):
    with pytest.raises(tf.errors.InvalidArgumentError, match=re.escape(f'"{zones}", whose zone')):
        parse_time(["UTC UT", zones], "%Z %Z", "SECOND")


def test_a_graph_reports_bytes_that_are_not_utf8_and_takes_empty_input(implementation):
    spec = [tf.TensorSpec(None, tf.string)]
    traced = tf.function(lambda x: parse_time(x, "%b", "SECOND"), spec, autograph=False)
    assert traced(tf.zeros((0, 2), tf.string)).shape == (0, 2)
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"holds.*may"):
        traced([b"jan", b"may\xff\0"])


PIECES = {
    **dict.fromkeys(["%Y", "%G", "%E4Y", "%s"], ("2024", "-001", "0", "99999999999")),
    **dict.fromkeys([f"%{c}" for c in "CygmdjUWVuwHIMS"], ("1", "06", " 5", "12", "53", "0")),
    **dict.fromkeys(["%E*S", "%E2f"], ("1", "60.5", "7.123456789012", "")),
    "%a": ("Mon", "sunday", "\u017fun"),
    "%b": ("feb", "May", "DECEMBER"),
    "%p": ("am", "PM"),
    "%z": ("z", "-01", "+0130", "+01:30:15", "+0:1"),
    "%Z": ("UTC", "z", "PST", "\xe9"),
    **{literal: (literal,) for literal in (" ", "-", ":", "\xe9", "%", "%E")},
}
PAIRS = st.sampled_from([(key, text) for key, texts in PIECES.items() for text in texts])


def check_that_implementations_agree(pairs, separator, unit):
    time_format, string = (separator.join(part) for part in zip(*pairs, strict=True))
    results = []
    for kind in "native", "python":
        try:
            with support.preferring(kind):
                results.append(int(parse_time(string, time_format, unit)))
        except support.CLEAR_ERROR as error:
            results.append(type(error))
    assert results[0] == results[1]


@pytest.mark.parametrize("examples", [40, pytest.param(1000, marks=pytest.mark.exhaustive)])
def test_implementations_agree_on_any_format(examples):
    cases = given(
        st.lists(PAIRS, min_size=1, max_size=4),
        st.sampled_from(["/", ""]),
        st.sampled_from(["SECOND", "NANOSECOND"]),
    )
    seeded = settings(max_examples=examples, derandomize=True, database=None, deadline=None)
    seeded(cases(check_that_implementations_agree))()


@pytest.mark.exhaustive
def test_fields_are_read_with_numpy_behaviour():
    support.run_python("""
        import tensorflow as tf
        from tensorflow_addons.text._time import time_reader
        tf.experimental.numpy.experimental_enable_numpy_behavior()
        fields, _ = time_reader.read(tf.constant(["07.5+01"]), ["seconds", "z"])
        found = {name: int(value[0]) for name, value in fields.items()}
        assert found == {"second": 7, "nanosecond": 5 * 10**8, "utc_offset": 3600}, found
    """)
