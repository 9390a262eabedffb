"""Reads the fields of many time strings at once, by taking one step after another off the front."""

from collections.abc import Sequence

import tensorflow as tf

from tensorflow_addons.text._time.time_format import NUMBERS

_SPACE = r"[\t-\r ]*"
_MONTHS = "january february march april may june july august september october november december"
# For each directive that reads a name: its field, its names and the value of the first.
_NAMES = {
    "a": ("weekday", "sunday monday tuesday wednesday thursday friday saturday", 0),
    "b": ("month", _MONTHS, 1),
    "p": ("afternoon", "am pm", 0),
}
# Only these tell an offset: "CST" and "IST" each stand for several.
_NAMES_OF_UTC = ("utc", "gmt", "ut", "z")
_YEARS = {"Y": "year", "G": "iso_year"}


def read(
    strings: tf.Tensor, steps: Sequence[str | bytes]
) -> tuple[dict[str, tf.Tensor], tf.Tensor]:
    """Returns the int64 fields of a vector of strings, and which of the strings match."""
    reader = _Reader(strings)
    for step in steps:
        if isinstance(step, bytes):
            reader.literal(step)
        else:
            reader.directive(step)
    return reader.fields, reader.matches & tf.equal(reader.rest, "")


def _in_any_case(word: str) -> str:
    # The flag (?i) would also admit letters beyond ASCII, such as the long s.
    return "".join(f"[{letter}{letter.upper()}]" for letter in word)


def _to_int(text: tf.Tensor) -> tf.Tensor:
    """The value of at most 18 digits, or 0 for none."""
    return tf.strings.to_number(tf.strings.join(["0", text]), tf.int64)


def _to_int_padded(digits: tf.Tensor, count: int) -> tf.Tensor:
    """The value of the first `count` digits, with zeros for those that are missing."""
    # With NumPy behaviour switched on, `+` refuses strings.
    return _to_int(tf.strings.substr(tf.strings.join([digits, "0" * count]), 0, count))


class _Reader:
    """A string that has stopped matching is read on, to fields that nobody uses."""

    def __init__(self, strings: tf.Tensor) -> None:
        self.rest = strings
        self.matches = tf.ones_like(strings, tf.bool)
        self.fields: dict[str, tf.Tensor] = {}

    def literal(self, text: bytes) -> None:
        front = tf.strings.substr(self.rest, 0, len(text))
        self.matches &= tf.equal(front, text)
        self.rest = tf.strings.substr(
            self.rest, tf.strings.length(front), tf.fill(tf.shape(front), -1)
        )

    def directive(self, name: str) -> None:
        if name in NUMBERS:
            self._bounded(*NUMBERS[name])
        elif name in _NAMES:
            self._name(*_NAMES[name])
        elif name in _YEARS:
            self._signed(_YEARS[name], r"-?\d+", 11)
        elif name in ("Y4", "G4"):
            self._signed(_YEARS[name[0]], r"[-\d]\d{3}", 4)
        elif name == "s":
            negative = self._signed("unix_seconds", r"-?\d+", 18)
            self.fields["unix_negative"] = tf.cast(negative, tf.int64)
        elif name == "seconds":
            self.directive("S")
            point = self._take(r"\.", required=False)
            digits = self._fraction(tf.not_equal(point, ""))
            self.matches &= tf.equal(point, "") | tf.not_equal(digits, "")
        elif name == "fraction":
            self._fraction(True)
        elif name == "z":
            self._offset()
        elif name == "space":
            self._skip(_SPACE)
        elif name == "Z":
            self._zone()
        else:
            self._take("[tT]")

    def _skip(self, pattern: str) -> None:
        self.rest = tf.strings.regex_replace(self.rest, f"^(?:{pattern})", "", replace_global=False)

    def _take(self, pattern: str, required: bool = True) -> tf.Tensor:
        before = self.rest
        self._skip(pattern)
        size = tf.strings.length(before) - tf.strings.length(self.rest)
        if required:
            self.matches &= size > 0
        return tf.strings.substr(before, tf.zeros_like(size), size)

    def _bounded(self, field: str, pattern: str, low: int, high: int) -> None:
        self._skip(_SPACE)
        value = self.fields[field] = _to_int(self._take(pattern))
        self.matches &= (low <= value) & (value <= high)

    def _signed(self, field: str, pattern: str, most_digits: int) -> tf.Tensor:
        self._skip(_SPACE)
        text = self._take(pattern)
        digits = tf.strings.regex_replace(text, "-", "")
        self.matches &= tf.strings.length(digits) <= most_digits
        value = _to_int(tf.strings.substr(digits, 0, most_digits))
        negative = tf.not_equal(text, digits)
        self.fields[field] = tf.where(negative, -value, value)
        return negative

    def _name(self, field: str, names: str, first: int) -> None:
        words = names.split()
        text = self._take("|".join(f"{_in_any_case(w[:3])}({_in_any_case(w[3:])})?" for w in words))
        found = tf.equal(
            tf.strings.lower(tf.strings.substr(text, 0, 3))[:, None], [w[:3] for w in words]
        )
        self.fields[field] = tf.argmax(tf.cast(found, tf.int32), axis=1) + first

    def _fraction(self, present: tf.Tensor | bool) -> tf.Tensor:
        before = self.rest
        digits = tf.where(present, self._take(r"\d+", required=False), "")
        self.rest = tf.where(present, self.rest, before)
        self.fields["nanosecond"] = _to_int_padded(digits, 9)
        return digits

    def _zone(self) -> None:
        name = tf.strings.lower(self._take("[!-~]+"))
        is_other = tf.reduce_all(tf.not_equal(name[:, None], _NAMES_OF_UTC), axis=1)
        earlier = self.fields.get("other_zones", 0)
        self.fields["other_zones"] = earlier + tf.cast(is_other, tf.int64)

    def _offset(self) -> None:
        text = self._take(r"[zZ]|[-+]\d\d(:?\d\d){0,2}")
        clock = _to_int_padded(tf.strings.regex_replace(text, r"\D", ""), 6)
        hours, minutes, seconds = clock // 10000, clock // 100 % 100, clock % 100
        self.matches &= (hours < 24) & (minutes < 60) & (seconds < 60)
        offset = hours * 3600 + minutes * 60 + seconds
        west = tf.equal(tf.strings.substr(text, 0, 1), "-")
        self.fields["utc_offset"] = tf.where(west, -offset, offset)
