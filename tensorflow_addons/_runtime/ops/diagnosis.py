"""What `python -m tensorflow_addons` prints."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime.ops import gradients
from tensorflow_addons._runtime.ops.dispatch import OPS, Op
from tensorflow_addons.utils.resource_loader import LazySO
from tensorflow_addons.version import __version__

_CPU_INFO = LazySO("custom_ops/runtime/_cpu_info_ops.so")


def cpu_info() -> tuple[str, int]:
    """The instruction set and the number of threads that the kernels use."""
    isa, threads = _CPU_INFO.ops.addons_internal_cpu_info()
    return isa.numpy().decode(), int(threads)


def report(keras: str) -> None:
    """Prints the versions, the CPU and one line for each op."""
    print(f"TensorFlow Addons {__version__} on TensorFlow {tf.__version__} with {keras}")
    try:
        print("Instruction set: {}; threads: {}".format(*cpu_info()))
    except tf.errors.OpError as error:
        print(f"Instruction set and threads unknown: {error.message}")
    print()
    for name, op in sorted(OPS.items()):
        choice = op.choice(op.example()[op.dtype_argument].dtype)
        problem = _load_problem(op) if choice.is_native else None
        implementation, reason = ("Python", problem) if problem else choice.value
        print(f"{name:{_width()}}  {implementation:6}  {reason}")


def check() -> bool:
    """Compares values and gradients of both implementations. A CPU kernel that is missing fails."""
    print()
    passed = failed = 0
    for device in tf.config.list_logical_devices():
        for name, op in sorted(OPS.items()):
            on_cpu = device.device_type == "CPU"
            if not (on_cpu or (device.device_type == "GPU" and op.cuda and op.library.load_cuda())):
                continue
            with tf.device(device.name):
                problem = _load_problem(op) or _disagreement(op)
            print(f"{name:{_width()}}  {device.name}  {'FAILED: ' + problem if problem else 'ok'}")
            passed, failed = passed + (not problem), failed + bool(problem)
    print(f"{passed} passed, {failed} failed")
    return not failed


def _width() -> int:
    return max(map(len, OPS))


def _load_problem(op: Op) -> str | None:
    try:
        op.library.load()
    except tf.errors.NotFoundError as error:
        return f"the library did not load: {error.message}"
    return None


def _disagreement(op: Op) -> str | None:
    arguments = op.example()
    try:
        pairs = zip(_results(op.native, arguments), _results(op.python, arguments), strict=True)
        for native, python in pairs:
            if python.dtype.kind == "f":
                np.testing.assert_allclose(native, python, rtol=1e-4, atol=1e-4)
            else:
                np.testing.assert_array_equal(native, python)
    except (AssertionError, ValueError, tf.errors.OpError) as error:
        return " ".join(str(error).split())[:200]
    return None


def _results(function: Callable[..., Any], arguments: Sequence[Any]) -> list[np.ndarray]:
    """The outputs, then the gradient for the first argument if there is one."""
    first, *rest = arguments
    results = tf.nest.flatten(function(first, *rest))
    if first.dtype.is_floating and any(y.dtype.is_floating for y in results):
        results += gradients.pull_back(lambda x: function(x, *rest), [first], results)
    return [np.asarray(result) for result in results]
