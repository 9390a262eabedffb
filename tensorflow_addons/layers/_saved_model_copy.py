"""A private copy of a SavedModel, which a layer loads from and stores in its config."""

import base64
import io
import os
import shutil
import tempfile
import weakref
import zipfile
from pathlib import Path

import tensorflow as tf

_PARTS = ("saved_model.pb", "saved_model.pbtxt", "fingerprint.pb", "variables", "assets")


class SavedModelCopy:
    """A temporary folder that lasts as long as this object."""

    def __init__(self) -> None:
        self.path = tempfile.mkdtemp(prefix="addons_saved_model_")
        weakref.finalize(self, _remove, self.path, os.getpid())

    @classmethod
    def of_folder(cls, folder: str | os.PathLike) -> "SavedModelCopy":
        """Copies the SavedModel in a folder, on any file system that TensorFlow reads."""
        folder = os.fspath(folder)
        if not tf.saved_model.contains_saved_model(folder):
            raise ValueError(
                f"`func` must be the directory of a SavedModel, but {folder!r} holds none."
            )
        copy = cls()
        for part in _PARTS:
            _copy(tf.io.gfile.join(folder, part), os.path.join(copy.path, part))
        return copy

    @classmethod
    def of_text(cls, text: str) -> "SavedModelCopy":
        """Undoes `as_text`."""
        copy = cls()
        try:
            with zipfile.ZipFile(io.BytesIO(base64.b64decode(text))) as archive:
                archive.extractall(copy.path)
        except (ValueError, zipfile.BadZipFile) as error:
            raise ValueError(f"The stored SavedModel of `func` is damaged: {error}") from None
        return copy

    def as_text(self) -> str:
        """The files as a zip archive in base64, since every Keras format can store text."""
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for file in sorted(Path(self.path).rglob("*")):
                archive.write(file, file.relative_to(self.path))
            if not archive.namelist():
                raise FileNotFoundError(f"The layer's copy of `func` is gone from {self.path}.")
        return base64.b64encode(buffer.getbuffer()).decode("ascii")


def _copy(source: str, target: str) -> None:
    if tf.io.gfile.isdir(source):
        os.mkdir(target)
        for name in tf.io.gfile.listdir(source):
            _copy(tf.io.gfile.join(source, name), os.path.join(target, name))
    elif tf.io.gfile.exists(source):
        tf.io.gfile.copy(source, target)


def _remove(path: str, owner: int) -> None:
    if os.getpid() == owner:  # A forked worker must leave it.
        shutil.rmtree(path, ignore_errors=True)
