"""An op library of this package together with its optional CUDA half."""

import ctypes
import inspect
import os
import types
from collections.abc import Callable, Mapping
from typing import Any

import tensorflow as tf

from tensorflow_addons import options
from tensorflow_addons._runtime.ops import custom_calls, devices, system, tf_private
from tensorflow_addons.utils.resource_loader import LazySO, get_path_to_datafile

LIBRARIES: list["Library"] = []
_CPU_INFO = LazySO("custom_ops/runtime/_cpu_info_ops.so")


def has_kernels() -> bool:
    """False for the Python-only wheel."""
    return os.path.isdir(get_path_to_datafile("custom_ops"))


def cpu_info() -> tuple[str, int]:
    """The instruction set and the number of threads that the kernels use."""
    with tf.init_scope():
        isa, threads = _CPU_INFO.ops.addons_internal_cpu_info()
    return isa.numpy().decode(), int(threads)


class Library(LazySO):
    """What `custom_op_library(name = name)` builds under `custom_ops/<area>/`.

    Args:
        area: The subpackage.
        name: The op's folder.
        output_shapes: For each op that is to run under XLA, forward or gradient.
    """

    def __init__(
        self, area: str, name: str, output_shapes: Mapping[str, custom_calls.OutputShapes] = {}
    ) -> None:
        super().__init__(f"custom_ops/{area}/_{name}_ops.so")
        self.op_types: set[str] = set()
        # What needs private names of TensorFlow waits here for the first use.
        self.on_load: list[Callable[[], None]] = []
        self._cuda = LazySO(f"custom_ops/{area}/_{name}_cuda.so")
        self._cuda_loaded: bool | None = None
        self._bare_ops: types.SimpleNamespace | None = None
        self.output_shapes = output_shapes
        self._with_xla: dict[str, bool] = {}
        LIBRARIES.append(self)

    @property
    def ops(self) -> Any:
        """The ops' wrappers, or for XLA their likes that make custom calls."""
        if custom_calls.is_hosting():
            return custom_calls.CustomCalls(super().ops, self.output_shapes)
        if self._bare_ops is None:
            # TensorFlow's decorators on them would double the time of a small eager call.
            wrappers = inspect.getmembers(super().ops, inspect.isfunction)
            self._bare_ops = types.SimpleNamespace(**{k: inspect.unwrap(v) for k, v in wrappers})
        return self._bare_ops

    def register_with_xla(self) -> bool:
        """Gives XLA the handlers of the halves that are loaded, and says whether it took them."""
        halves = [self, self._cuda] if self._cuda_loaded else [self]
        paths = [os.path.realpath(get_path_to_datafile(half.relative_path)) for half in halves]
        for path in set(paths) - set(self._with_xla):
            register, interface = ctypes.CDLL(path).TfaRegisterWithXla, tf_private.xla_interface()
            register.restype = ctypes.c_bool
            self._with_xla[path] = interface is not None and register(interface, cpu_info()[1])
        return all(self._with_xla[path] for path in paths)

    def load(self) -> None:
        """Loads the CPU half, or raises `tf.errors.NotFoundError`."""
        path = get_path_to_datafile(self.relative_path)
        taken = sorted(filter(tf_private.is_op_registered, self.op_types))
        # Loading would register each kernel twice, and so break the other copy too.
        if taken and self._ops is None and not system.is_in_process(path):
            problem = f"another copy of TensorFlow Addons has registered {taken[0]} already"
        elif not (self.ops and all(map(tf_private.is_op_registered, self.op_types))):
            problem = "it is not the library that this version of the package was built with"
        else:
            while self.on_load:
                self.on_load.pop()()
            return
        raise tf.errors.NotFoundError(None, None, f"{path}: {problem}")

    def load_cuda(self) -> bool:
        """Loads the GPU kernels if they are wanted and can work, and says whether they did."""
        if not (options.TF_ADDONS_CUDA_OPS and devices.cuda_can_run()):
            return False
        if self._cuda_loaded is None:
            self._cuda_loaded = self._try_cuda()
        return self._cuda_loaded

    def _try_cuda(self) -> bool:
        if not os.path.exists(get_path_to_datafile(self._cuda.relative_path)):
            return False
        try:
            self.load()
            return self._cuda.ops is not None
        except tf.errors.NotFoundError as error:
            devices.give_up_cuda(error.message)
            return False

    def self_test_op(self, x: tf.Tensor) -> tf.Tensor:
        """Calls the op of custom_ops/runtime/cuda/self_check.cu in the CUDA half."""
        (name,) = [name for name in dir(self._cuda.ops) if name.startswith("Addons_SelfTest")]
        if not custom_calls.is_hosting():
            return getattr(self._cuda.ops, name)(x=x)
        op_type = name.replace("_", ">", 1)
        return custom_calls.emit(op_type, custom_calls.Call([x], {}), [x.shape.as_list()])[0]
