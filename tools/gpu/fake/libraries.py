"""Has the package load the fake GPU's libraries in place of its CUDA ones."""

import ctypes
import os
from pathlib import Path

from tensorflow_addons._runtime.ops import devices, library
from tensorflow_addons.utils.resource_loader import LazySO


def use_built(suffix: str) -> None:
    """Takes each CUDA half from Bazel's `_<op>_<suffix>.so`."""
    for each in library.LIBRARIES:
        name = Path(each.relative_path).name.replace("_ops.so", f"_{suffix}.so")
        for path in Path("bazel-bin").absolute().glob(f"custom_ops/*/*/{name}"):
            each._cuda = LazySO(str(path))
    devices._PROBE = str(Path("bazel-bin/custom_ops/runtime/cuda/_probe_cuda.so").absolute())


def use_fake() -> None:
    """Uses the GPU kernels that were built for the host, which need no probe and have no XLA."""
    use_built("fake")
    devices._Known.cuda_can_run = True
    vars(devices).update(xla_may_compile_elsewhere=lambda: True)


def take_waits() -> int:
    """How often a kernel has waited for the fake GPU since the last call."""
    return ctypes.CDLL(os.environ["TF_PLUGGABLE_DEVICE_LIBRARY_PATH"]).TakeWaitsOfFakeGpu()
