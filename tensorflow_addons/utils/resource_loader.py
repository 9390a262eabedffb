"""Finds the package's files, and loads its op libraries on first use."""

import os
import threading
from types import ModuleType

import tensorflow as tf

from tensorflow_addons._runtime.ops import handshake, system

__all__ = ["LazySO", "get_path_to_datafile", "get_project_root"]

# TensorFlow returns a library's wrappers to the first path that loads it, so all share them.
_loaded: dict[str, ModuleType] = {}
_loading = threading.Lock()


def get_project_root() -> str:
    """Returns the folder of the `tensorflow_addons` package."""
    return os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def get_path_to_datafile(path: str, is_so: bool = False) -> str:
    """Returns the absolute path of a file of the package.

    Args:
        path: Relative to the package's folder, with forward slashes.
        is_so: Ignored; libraries lie in the package like any other file.
    """
    return os.path.join(get_project_root(), os.path.normpath(path))


def abi_is_compatible() -> bool:
    """True, since the libraries use only TensorFlow's stable C interface."""
    return True


class LazySO:
    """A library of TensorFlow ops that is loaded when `ops` is first read.

    Args:
        relative_path: The library's path, absolute or from the package's folder.
    """

    def __init__(self, relative_path: str) -> None:
        self.relative_path = relative_path
        self._ops: ModuleType | None = None

    @property
    def ops(self) -> ModuleType:
        """The ops' Python wrappers. Raises `tf.errors.NotFoundError` if they do not load."""
        if self._ops is None:
            path = os.path.realpath(get_path_to_datafile(self.relative_path))
            with _loading:
                if path not in _loaded:
                    _loaded[path] = _load(path)
                self._ops = _loaded[path]
        return self._ops

    def display_warning_if_incompatible(self) -> None:
        """Does nothing: see `abi_is_compatible`."""


def _load(path: str) -> ModuleType:
    damage = system.describe_damage(path)
    if damage:
        raise tf.errors.NotFoundError(None, None, f"{path}: {damage}")
    try:
        wrappers = tf.load_op_library(path)
    except tf.errors.AlreadyExistsError as error:
        raise tf.errors.NotFoundError(None, None, f"{path}: {error.message}") from error
    handshake.greet(path)
    return wrappers
