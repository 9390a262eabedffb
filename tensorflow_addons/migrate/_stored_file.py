"""Reads the parts of a `.keras` or HDF5 model, which it tells apart by content and not by name."""

import contextlib
import dataclasses
import json
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from tensorflow_addons._runtime.keras import hdf5_names

if TYPE_CHECKING:
    import h5py


WEIGHTS = "model.weights.h5"
_CONFIG = "config.json"


@dataclasses.dataclass
class StoredFile:
    """A model's file and the configs in it."""

    path: str
    is_archive: bool
    model: dict[str, Any]
    training: dict[str, Any] | None
    keras_version: str
    has_assets: bool = False

    @contextlib.contextmanager
    def copy(self, model: dict[str, Any]) -> Iterator[str]:
        """A temporary copy with another config, and the suffix by which Keras chooses a reader."""
        import h5py

        with tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "model.keras" if self.is_archive else "model.h5")
            if self.is_archive:
                _copy_archive(self.path, path, {**model, "compile_config": self.training})
            else:
                with h5py.File(shutil.copyfile(self.path, path), "r+") as stored:
                    stored.attrs["model_config"] = json.dumps(model)
            yield path

    @contextlib.contextmanager
    def weights(self) -> Iterator[str]:
        """The HDF5 file with the weights. An archive's is a temporary copy."""
        if not self.is_archive:
            yield self.path
            return
        with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(self.path) as archive:
            yield archive.extract(WEIGHTS, folder)


def _copy_archive(source: str, target: str, config: dict[str, Any]) -> None:
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        new.writestr(_CONFIG, json.dumps(config))
        for name in set(old.namelist()) - {_CONFIG}:
            with old.open(name) as reader, new.open(name, "w", force_zip64=True) as writer:
                shutil.copyfileobj(reader, writer)


def read(path: str) -> StoredFile:
    """Raises `ValueError` unless the file is a model, whole as far as its format can tell."""
    with open(path, "rb") as file:
        is_archive = file.read(2) == b"PK"
    try:
        stored = _read_archive(path) if is_archive else _read_hdf5(path)
        if not (isinstance(stored.model["class_name"], str) and stored.keras_version[0].isdigit()):
            raise ValueError("its config or its version of Keras is unreadable")
    except Exception as error:  # zipfile, zlib and h5py raise every kind for a damaged file.
        raise ValueError(
            f"`path` {path!r} is not a whole .keras or .h5 model ({error}). For a file of weights "
            "alone, build the model and call `model.load_weights` or `tfa.migrate.load_weights`."
        ) from error
    return stored


def _read_archive(path: str) -> StoredFile:
    with zipfile.ZipFile(path) as archive:
        # Keras reads the weights in pieces, which skips their checksum.
        if damaged := archive.testzip():
            raise ValueError(f"{damaged} is damaged")
        model = json.loads(archive.read(_CONFIG))
        version = json.loads(archive.read("metadata.json"))["keras_version"]
        has_assets = any(n.startswith("assets/") and n[-1] != "/" for n in archive.namelist())
    stored = StoredFile(path, True, model, model.pop("compile_config", None), version, has_assets)
    with stored.weights() as weights:
        _refuse_outside_data(weights)
    return stored


def _refuse_outside_data(path: str) -> None:
    """HDF5 can link to other files, and take an array's bytes from one. Keras writes neither."""
    import h5py

    def check(name: str, item: "h5py.HLObject") -> None:
        if isinstance(item, h5py.Group):
            outside = any(isinstance(item.get(x, getlink=True), h5py.ExternalLink) for x in item)
        else:
            outside = isinstance(item, h5py.Dataset) and (item.external or item.is_virtual)
        if outside:
            raise ValueError(f"{name!r} refers to another file")

    with h5py.File(path, "r") as file:
        check("/", file)
        file.visititems(check)  # It follows no link out of the file.


def _read_hdf5(path: str) -> StoredFile:
    import h5py

    _refuse_outside_data(path)
    with h5py.File(path, "r") as stored:
        model = json.loads(stored.attrs["model_config"])
        training = json.loads(stored.attrs.get("training_config", "null"))
        version = (
            stored.attrs.get("keras_version") or stored["model_weights"].attrs["keras_version"]
        )
    return StoredFile(path, False, model, training, hdf5_names.text(version))


def datasets(file: "h5py.Group") -> dict[str, Any]:
    """The arrays of an open HDF5 file by their paths."""
    import h5py

    found = {}

    def note(name: str, item: "h5py.Group | h5py.Dataset") -> None:
        if isinstance(item, h5py.Dataset):
            found[name] = item

    file.visititems(note)
    return found
