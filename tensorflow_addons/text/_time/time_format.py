"""Splits a time format into steps, as custom_ops/text/parse_time/parse_time_cpu_format.cc does."""

import functools
import re

import tensorflow as tf

# For each directive that reads a number: its field, its digits, its lowest and its highest value.
NUMBERS = {
    "C": ("century", r"\d\d?", 0, 99),
    "y": ("short_year", r"\d\d?", 0, 99),
    "g": ("short_iso_year", r"\d\d?", 0, 99),
    "m": ("month", r"\d\d?", 1, 12),
    "d": ("day", r"\d\d?", 1, 31),
    "j": ("day_of_year", r"\d{1,3}", 1, 366),
    "U": ("sunday_week", r"\d\d?", 0, 53),
    "W": ("monday_week", r"\d\d?", 0, 53),
    "V": ("iso_week", r"\d\d?", 1, 53),
    "u": ("weekday", r"\d", 1, 7),
    "w": ("weekday", r"\d", 0, 6),
    "H": ("hour", r"\d\d?", 0, 23),
    "I": ("hour12", r"[01]?\d", 1, 12),  # "930" can only be 9:30.
    "M": ("minute", r"\d\d?", 0, 59),
    "S": ("second", r"\d\d?", 0, 60),
}

_SYNONYMS = {
    "c": b"%a %b %d %T %Y",
    "D": b"%m/%d/%y",
    "F": b"%Y-%m-%d",
    "r": b"%I:%M:%S %p",
    "R": b"%H:%M",
    "T": b"%H:%M:%S",
    "x": b"%D",
    "X": b"%T",
    "A": b"%a",
    "B": b"%b",
    "h": b"%b",
    "e": b"%d",
    "k": b"%H",
    "l": b"%I",
    "P": b"%p",
    "n": b" ",
    "t": b" ",
}

_TOKEN = re.compile(
    rb"""(?P<space>\s+) | (?P<literal>[^%\s]+) | %(?P<percent>%)
    | (?P<seconds>%E(?:\*|\d+)S) | (?P<fraction>%E(?:\*|\d+)f) | (?P<z>%(?:E\*|:{1,3})z)
    | (?P<Y4>%E4Y) | (?P<letter_t>%ET) | %[EO]?(?P<letter>.?)""",
    re.VERBOSE | re.DOTALL,
)


@tf.autograph.experimental.do_not_convert
@functools.lru_cache(maxsize=256)
def compile_format(time_format: bytes) -> tuple[str | bytes, ...]:
    """Returns bytes to match, and directives by their letter or their group in `_TOKEN`."""
    steps = _split(b" " + time_format + b" ", time_format)
    # A year that took all the digits there are would leave none for a number right after it.
    for i, following in enumerate(steps[1:]):
        if steps[i] in ("Y", "G") and following in NUMBERS:
            steps[i] = f"{steps[i]!s}4"
    return tuple(steps)


def _split(text: bytes, time_format: bytes) -> list[str | bytes]:
    steps: list[str | bytes] = []
    for token in _TOKEN.finditer(text):
        kind = str(token.lastgroup)
        if kind in ("literal", "percent"):
            steps.append(token[kind])
        elif kind != "letter":
            steps.append(kind)
        elif (letter := token[kind].decode("latin-1")) in _SYNONYMS:
            steps += _split(_SYNONYMS[letter], time_format)
        elif letter in (*NUMBERS, *"YGsabpzZ"):
            steps.append(letter)
        else:
            shown = time_format.decode(errors="replace")
            raise ValueError(f"`time_format` has an unknown directive: {shown!r}.")
    return steps
