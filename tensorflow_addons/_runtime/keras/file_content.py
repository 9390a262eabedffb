"""A file that a model keeps whole, so that opening the model reads nothing outside it."""

import dataclasses
import os

import tensorflow as tf


@dataclasses.dataclass(frozen=True)
class FileContent:
    """The bytes of a file, and its name for messages."""

    name: str
    content: bytes = dataclasses.field(repr=False)

    @classmethod
    def of(cls, path: object, argument: str) -> "FileContent":
        """Reads a path that `tf.io.gfile` opens. Content that is already read passes through."""
        if isinstance(path, cls):
            return path
        if not isinstance(path, (str, bytes, os.PathLike)):
            raise TypeError(f"`{argument}` must be a path, got {path!r:.200}.")
        with tf.io.gfile.GFile(os.fspath(path), "rb") as file:
            return cls(os.fsdecode(path), file.read())
