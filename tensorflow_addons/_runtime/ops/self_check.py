"""Tries a CUDA library on a GPU, through the host that will call it, before its first use there."""

import contextlib
import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime.ops import custom_calls, devices, gradients, tf_private
from tensorflow_addons._runtime.ops.library import Library

if TYPE_CHECKING:
    from tensorflow_addons._runtime.ops.dispatch import Op

_passed: set[tuple[Library, int, bool]] = set()
_one_at_a_time = threading.Lock()


class _State(threading.local):
    is_testing = False


_state = _State()


def passes(op: "Op", gpu: int, under_xla: bool) -> bool:
    """Whether its library works there. A failure warns, and turns off all CUDA kernels."""
    case = op.library, gpu, under_xla
    if case in _passed or _state.is_testing:
        return True
    with _one_at_a_time:
        if case not in _passed and devices.cuda_can_run():
            try:
                devices.on_own_thread(lambda: run(op, gpu, under_xla))
                _passed.add(case)
            except Exception as error:
                host = "XLA" if under_xla else "TensorFlow"
                problem = f"{op.name} failed its self-test on GPU {gpu} under {host}"
                devices.give_up_cuda(f"{problem}: {in_one_line(error)}")
    return case in _passed


def run(op: "Op", gpu: int, under_xla: bool) -> None:
    """Raises `AssertionError` for a wrong result, or whatever the host raised."""
    _state.is_testing = True
    with tf_private.eager_mode():
        with tf.device("CPU"):
            first, *rest = op.example()
            expected = results(op.native, [first, *rest])
        on_gpu = _on_gpu(lambda x: results(op.native, [x, *rest]), gpu, under_xla)
        assert_agree(on_gpu(first), expected)

        steps = _on_gpu(op.library.self_test_op, gpu, under_xla)
        x = np.arange(300, dtype=np.float32)
        np.testing.assert_array_equal(steps(tf.constant(x)), 6 * x)
        try:
            # Where XLA loses the error, the handler's NaN must arrive.
            was_noticed = bool(np.isnan(steps(tf.constant(-x))).all())
        except tf.errors.OpError as error:
            was_noticed = "deliberate" in error.message
        if not was_noticed:
            raise AssertionError("A kernel's error did not reach the caller.")


def _on_gpu(
    function: Callable[[tf.Tensor], object], gpu: int, under_xla: bool
) -> Callable[[tf.Tensor], list[np.ndarray]]:
    # A `tf.function` that is called would warn of retracing, once enough libraries had been tried.
    trace = tf.function(function, jit_compile=True, autograph=False).get_concrete_function

    def call(x: tf.Tensor) -> list[np.ndarray]:
        hosting = custom_calls.hosting() if under_xla else contextlib.nullcontext()
        with tf.device(f"GPU:{gpu}"), hosting:
            hosted = trace(x) if under_xla else function
            return tf.nest.map_structure(np.asarray, hosted(tf.identity(x)))

    return call


def results(function: Callable[..., object], arguments: Sequence[tf.Tensor]) -> list[tf.Tensor]:
    """The outputs, then the gradient for the first argument if there is one."""
    first, *rest = arguments
    found = tf.nest.flatten(function(first, *rest))
    if first.dtype.is_floating and any(y.dtype.is_floating for y in found):
        found += gradients.pull_back(lambda x: function(x, *rest), [first], found)
    return found


def assert_agree(found: Sequence[tf.Tensor | np.ndarray], expected: Sequence[tf.Tensor]) -> None:
    """Floats may differ by rounding."""
    for got, wanted in zip(found, expected, strict=True):
        if wanted.dtype.is_floating:
            np.testing.assert_allclose(got, wanted, rtol=1e-4, atol=1e-4)
        else:
            np.testing.assert_array_equal(got, wanted)


def in_one_line(error: Exception) -> str:
    """The start of its text."""
    return " ".join(str(error).split())[:200]
