"""Where TensorFlow may run an op, and whether our CUDA kernels can run there."""

import ctypes
import functools
import os
import warnings

import tensorflow as tf

from tensorflow_addons._runtime.ops import elf, tf_private
from tensorflow_addons.utils.resource_loader import get_path_to_datafile

_PROBE = "custom_ops/runtime/_probe_cuda.so"


@functools.cache
def gpu_is_visible() -> bool:
    """Cached, since TensorFlow fixes its devices when the first op runs."""
    return bool(tf.config.get_visible_devices("GPU"))


def work_is_on_gpu() -> bool:
    """Whether an op that is made here and now would run on a GPU, if it could."""
    return (
        gpu_is_visible()
        and tf_private.requested_device_type() != "CPU"
        and not tf_private.in_dataset_function()
    )


def xla_may_compile_elsewhere() -> bool:
    """Whether there is a TPU, another kind of device or another process: none has our handlers."""
    specs = [tf.DeviceSpec.from_string(device.name) for device in tf.config.list_logical_devices()]
    kinds = {spec.device_type.removeprefix("XLA_") for spec in specs}
    return not kinds <= {"CPU", "GPU"} or len({(spec.job, spec.task) for spec in specs}) > 1


@functools.cache
def cuda_can_run() -> bool:
    """Whether this package's CUDA kernels run on every visible GPU. If not, it warns of the cause.

    This comes before any of them is loaded, since TensorFlow would then place ops on them.
    """
    problem = _cuda_problem()
    if problem:
        warnings.warn(
            f"The CUDA kernels of TensorFlow Addons cannot run here: {problem}. On a GPU its ops "
            "use their Python implementations, and on the CPU their C++ kernels.",
            RuntimeWarning,
            stacklevel=2,
        )
    return not problem


def _cuda_problem() -> str | None:
    ordinals = []
    for gpu in tf.config.get_visible_devices("GPU"):
        details = tf.config.experimental.get_device_details(gpu)
        if not (tf.test.is_built_with_cuda() and "compute_capability" in details):
            return f"{gpu.name} is not one of TensorFlow's own CUDA devices"
        ordinals.append(tf.config.list_physical_devices("GPU").index(gpu))
    path = os.path.realpath(get_path_to_datafile(_PROBE))
    if damage := elf.describe_damage(path):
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
