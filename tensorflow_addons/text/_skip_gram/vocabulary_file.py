"""Reads a file of tokens and their counts, as editors and spreadsheets save it."""

import csv
import dataclasses
import decimal
import json
import math
import os
import re

import tensorflow as tf

from tensorflow_addons._runtime.keras.file_content import FileContent

# Not `splitlines`, which also breaks at characters that can be part of a token.
_LINE_END = re.compile(r"\r*\n|\r")
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")


@dataclasses.dataclass(frozen=True)
class Layout:
    """Where a row has its token and its count. Errors name the public function's arguments."""

    token_index: int
    token_dtype: tf.DType
    count_index: int
    count_dtype: tf.DType
    delimiter: str

    def __post_init__(self) -> None:
        if self.token_index == self.count_index:
            raise ValueError(
                f"`vocab_token_index` and `vocab_freq_index` must differ, got {self.token_index}."
            )
        if not (self.token_dtype == tf.string or self.token_dtype.is_integer):
            raise TypeError(
                f"`vocab_token_dtype` must be a string or an integer, got {self.token_dtype.name}."
            )
        if not (self.count_dtype.is_floating or self.count_dtype.is_integer):
            raise TypeError(
                f"`vocab_freq_dtype` must be an integer or a float, got {self.count_dtype.name}."
            )
        delimiter = self.delimiter
        if not isinstance(delimiter, str) or len(delimiter) != 1 or delimiter in '"\r\n':
            raise ValueError(
                "`vocab_delimiter` must be one character, and no quote or line break, "
                f"got {delimiter!r}."
            )


@tf.autograph.experimental.do_not_convert
def load(
    path: str | bytes | os.PathLike[str], layout: Layout
) -> tuple[tf.lookup.StaticHashTable, float]:
    """Returns a table of counts that gives -1 for other tokens, and the counts' total."""
    file = FileContent.of(path, "vocab_freq_file")
    try:
        counts = _parse(_decode(file.content), layout)
    except ValueError as error:
        raise ValueError(f"`vocab_freq_file` {file.name}, {error}") from None
    with tf.init_scope():
        key_dtype = tf.string if layout.token_dtype == tf.string else tf.int64
        pairs = tf.lookup.KeyValueTensorInitializer(
            tf.constant(list(counts), key_dtype), tf.constant(list(counts.values()), tf.float64)
        )
        # An anonymous table is freed with its last user, but lasts for only one run of a session.
        anonymous = tf.executing_eagerly()
        table = tf.lookup.StaticHashTable(pairs, -1, experimental_is_anonymous=anonymous)
    return table, math.fsum(counts.values())


def _decode(content: bytes) -> list[str]:
    try:
        # JSON's encodings are ours: UTF-8, UTF-16 and UTF-32.
        return _LINE_END.split(content.decode(json.detect_encoding(content)))
    except UnicodeDecodeError as error:
        line = len(_LINE_END.split(error.object[: error.start].decode(error.encoding, "replace")))
        raise ValueError(f"line {line}: unreadable text. Save the file as UTF-8.") from None


def _split(line: str, delimiter: str) -> list[str]:
    if '"' in line:
        try:
            return next(csv.reader([line], delimiter=delimiter, strict=True))
        except csv.Error:
            pass  # A quote that does not enclose its cell is part of the token, as in `",12`.
    return line.split(delimiter)


def _parse(lines: list[str], layout: Layout) -> dict[str | float, float]:
    # Joining files leaves a byte-order mark at the start of any line.
    cells = (_split(line.removeprefix("\ufeff"), layout.delimiter) for line in lines)
    rows = {number: row for number, row in enumerate(cells, 1) if "".join(row).strip()}
    if not rows:
        raise ValueError("line 1: the file has no rows.")
    needed = max(layout.token_index, layout.count_index) + 1
    usual = min((len(row) for row in rows.values() if len(row) >= needed), default=needed)
    counts: dict[str | float, float] = {}
    for number, row in rows.items():
        try:
            token, count = _read_row(row, layout, needed, usual)
            if counts.setdefault(token, count) != count:
                raise ValueError("an earlier line gives this token another count")
        except ValueError as error:
            raise ValueError(f"line {number}: {error}: {lines[number - 1]!r:.200}") from None
    return counts


def _read_row(row: list[str], layout: Layout, needed: int, usual: int) -> tuple[str | float, float]:
    if len(row) < needed:
        raise ValueError(
            f"`vocab_token_index` and `vocab_freq_index` need {needed} columns, but "
            f"`vocab_delimiter` {layout.delimiter!r} gives {len(row)}"
        )
    if len(row) > usual and _NUMBER.fullmatch(row[usual].strip()):
        raise ValueError(
            "there are more numbers than in other rows. Quote a token that holds the delimiter, "
            "and write counts without separators"
        )
    token: str | float = row[layout.token_index]
    if layout.token_dtype != tf.string:
        token = _number(row[layout.token_index], layout.token_dtype, "token")
    count = _number(row[layout.count_index], layout.count_dtype, "count")
    if count < 0:
        raise ValueError("the count is negative")
    return token, float(count)


def _number(cell: str, dtype: tf.DType, role: str) -> int | float:
    text = cell.strip()
    if not _NUMBER.fullmatch(text):
        raise ValueError(f"the {role} {cell!r:.50} is not a plain number (there must be no header)")
    if math.isfinite(float(text)):
        if not dtype.is_integer:
            return float(text)
        # A float would merge large ids.
        value = decimal.Decimal(text) if float(text) else 0
        if int(dtype.min) <= value <= int(min(dtype.max, tf.int64.max)) and value == int(value):
            return int(value)
    raise ValueError(f"the {role} {cell!r:.50} does not fit in {dtype.name}")
