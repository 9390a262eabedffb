"""Finds damaged shared objects, which would kill the process if they were loaded."""

import os
import struct

_HEADER = struct.Struct("<6s34xQ10xHHH")
_MAGIC = b"\x7fELF\x02\x01"  # 64 bits, little-endian.
_STRING_TABLE = 3


def describe_damage(path: str) -> str | None:
    """Says what is wrong with the file, or returns None if it is whole."""
    try:
        with open(path, "rb") as file:
            header = file.read(_HEADER.size)
            if len(header) < _HEADER.size or not header.startswith(_MAGIC):
                return "not a shared library for this platform"
            # Linkers write the section table last, so a file that lost its end lost that.
            _, table, entry_size, entries, names_index = _HEADER.unpack(header)
            if table + entry_size * entries > os.fstat(file.fileno()).st_size:
                return "the file is cut short"
            file.seek(table + entry_size * names_index + 4)
            if entries and int.from_bytes(file.read(4), "little") != _STRING_TABLE:
                return "the end of the file is damaged"
    except OSError as error:
        return error.strerror
    return None
