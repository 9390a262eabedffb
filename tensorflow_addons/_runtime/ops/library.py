"""An op library of this package together with its optional CUDA half."""

import ctypes
import functools
import os
import warnings

import tensorflow as tf

from tensorflow_addons._runtime.ops import tf_private
from tensorflow_addons.utils.resource_loader import LazySO, get_path_to_datafile

LIBRARIES: list["Library"] = []


def _is_in_process(path: str) -> bool:
    try:
        return bool(ctypes.CDLL(path, os.RTLD_NOLOAD))
    except (AttributeError, OSError):  # Windows has no such flag.
        return False


@functools.cache
def _warn_if_untested() -> None:
    if not tf_private.is_tested_version():
        newest = ".".join(map(str, tf_private.TESTED_VERSIONS[1]))
        warnings.warn(
            f"TensorFlow {tf.__version__} is newer than {newest}, the last that this TensorFlow "
            "Addons was tested with, so its CPU kernels run on one thread and its CUDA kernels not "
            "at all. Upgrade TensorFlow Addons for full speed.",
            RuntimeWarning,
            stacklevel=2,
        )


class Library(LazySO):
    """What `custom_op_library(name = name)` builds under `custom_ops/<area>/`."""

    def __init__(self, area: str, name: str) -> None:
        super().__init__(f"custom_ops/{area}/_{name}_ops.so")
        self.op_types: set[str] = set()
        self._cuda = LazySO(f"custom_ops/{area}/_{name}_cuda.so")
        self._cuda_loaded: bool | None = None
        LIBRARIES.append(self)

    def load(self) -> None:
        """Loads the CPU half, or raises `tf.errors.NotFoundError`."""
        path = get_path_to_datafile(self.relative_path)
        taken = sorted(filter(tf_private.is_op_registered, self.op_types))
        # Loading would register each kernel twice, and so break the other copy too.
        if taken and not _is_in_process(path):
            problem = f"another copy of TensorFlow Addons has registered {taken[0]} already"
        elif not (self.ops and all(map(tf_private.is_op_registered, self.op_types))):
            problem = "it is not the library that this version of the package was built with"
        else:
            return _warn_if_untested()
        raise tf.errors.NotFoundError(None, None, f"{path}: {problem}")

    def load_cuda(self) -> bool:
        """Loads the GPU kernels if they are there and can work, and says whether they did."""
        if self._cuda_loaded is None:
            self._cuda_loaded = self._try_cuda()
        return self._cuda_loaded

    def _try_cuda(self) -> bool:
        # The GPU kernels find their stream in a way that is only known to work on these versions.
        present = os.path.exists(get_path_to_datafile(self._cuda.relative_path))
        if not (present and tf_private.is_tested_version()):
            return False
        try:
            self.load()
            return self._cuda.ops is not None
        except tf.errors.NotFoundError as error:
            warnings.warn(f"CUDA kernels are not in use: {error}", RuntimeWarning, stacklevel=2)
            return False
