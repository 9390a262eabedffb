"""Where TensorFlow may run an op, and whether our CUDA kernels can run there."""

import contextlib
import ctypes
import os
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import tensorflow as tf

from tensorflow_addons._runtime.ops import system, tf_private, trials
from tensorflow_addons.utils.resource_loader import get_path_to_datafile

_PROBE = "custom_ops/runtime/_probe_cuda.so"
_probing = threading.Lock()
_Result = TypeVar("_Result")
# Written by a build from source that left the CUDA kernels out unasked.
WHY_NO_CUDA = "custom_ops/runtime/why_no_cuda.txt"


class _Known:
    """What holds for the rest of the process, once it is found."""

    gpu_is_visible: bool | None = None
    cuda_can_run: bool | None = None


def gpu_is_visible() -> bool:
    """Remembered once TensorFlow has fixed its devices, which it does when the first op runs."""
    if _Known.gpu_is_visible is not None:
        return _Known.gpu_is_visible
    is_visible = bool(tf.config.get_visible_devices("GPU"))
    if tf_private.has_set_up_devices():
        _Known.gpu_is_visible = is_visible
    return is_visible


def requested_gpu() -> int:
    """The index of the GPU that an op would run on, if it ran on one."""
    device = tf_private.requested_device()
    index = (device.device_index or 0) if device.device_type == "GPU" else 0
    # TensorFlow moves work for a GPU that does not exist to the first.
    return index if index == 0 or index < len(tf.config.list_logical_devices("GPU")) else 0


def work_is_on_gpu() -> bool:
    """Whether an op that is made here and now would run on a GPU, if it could."""
    return (
        gpu_is_visible()
        and tf_private.requested_device().device_type != "CPU"
        and not tf_private.in_dataset_function()
    )


def xla_may_compile_elsewhere() -> bool:
    """Whether there is a TPU, another kind of device or another process: none has our handlers."""
    specs = [tf.DeviceSpec.from_string(device.name) for device in tf.config.list_logical_devices()]
    kinds = {spec.device_type.removeprefix("XLA_") for spec in specs}
    return not kinds <= {"CPU", "GPU"} or len({(spec.job, spec.task) for spec in specs}) > 1


def on_own_thread(action: Callable[[], _Result]) -> _Result:
    """Keeps `action` apart from the caller's trace, tapes, strategy and current CUDA device."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(action).result()


def cuda_can_run() -> bool:
    """Whether this package's CUDA kernels run on every visible GPU. If not, it warns of the cause.

    This comes before any of them is loaded, since TensorFlow would then place ops on them.
    """
    if _Known.cuda_can_run is None:
        with _probing:
            if _Known.cuda_can_run is None:
                _decide()
    return bool(_Known.cuda_can_run)


def _decide() -> None:
    if not os.path.exists(get_path_to_datafile(_PROBE)):
        _Known.cuda_can_run = False
        with contextlib.suppress(FileNotFoundError):
            give_up_cuda(Path(get_path_to_datafile(WHY_NO_CUDA)).read_text().strip())
    elif problem := on_own_thread(_cuda_problem):
        give_up_cuda(problem)
    else:
        _Known.cuda_can_run = trials.passes(trials.Trial.CUDA_STREAM)


def give_up_cuda(problem: str) -> None:
    """Leaves every GPU to the Python implementations from now on."""
    _Known.cuda_can_run = False
    warnings.warn(
        f"The CUDA kernels of TensorFlow Addons cannot run here: {problem}. On a GPU its ops use "
        "their Python implementations, and on the CPU their C++ kernels. To silence this, set "
        "TF_ADDONS_CUDA_OPS=0.",
        RuntimeWarning,
        stacklevel=2,
    )


def _cuda_problem() -> str | None:
    ordinals = []
    for gpu in tf.config.get_visible_devices("GPU"):
        details = tf.config.experimental.get_device_details(gpu)
        if not (tf.test.is_built_with_cuda() and "compute_capability" in details):
            return f"{gpu.name} is not one of TensorFlow's own CUDA devices"
        ordinals.append(tf.config.list_physical_devices("GPU").index(gpu))
    path = os.path.realpath(get_path_to_datafile(_PROBE))
    if damage := system.describe_damage(path):
        return f"{path}: {damage}"
    try:
        probe = ctypes.CDLL(path).TfaProbeCuda
    except (OSError, AttributeError) as error:
        return str(error)
    probe.restype = ctypes.c_char_p
    tf.config.list_logical_devices()  # TensorFlow must be the first to set the GPUs up.
    for ordinal in ordinals or [0]:
        if problem := probe(ordinal):
            return f"GPU {ordinal}: {problem.decode()}"
    return None
