"""Decides, before each call, which implementation of an op runs."""

import dataclasses
import enum
import functools
import threading
from collections.abc import Callable, Collection, Sequence
from typing import Any

import tensorflow as tf

from tensorflow_addons import options
from tensorflow_addons._runtime.ops import tf_private
from tensorflow_addons._runtime.ops.library import LIBRARIES, Library


class Choice(enum.Enum):
    """An implementation, and the reason for it."""

    CPU = ("C++", "the native kernel serves this call")
    CUDA = ("CUDA", "the native kernel serves this call")
    REQUESTED = ("Python", "TF_ADDONS_PY_OPS is set")
    XLA = ("Python", "XLA cannot compile a native op")
    EXPORT = ("Python", "an exported model must load without this package")
    DTYPE = ("Python", "there is no kernel for this dtype")
    NO_CUDA = ("Python", "no CUDA kernel is loaded for this op")

    def __init__(self, implementation: str, reason: str) -> None:
        self.implementation = implementation
        self.reason = reason
        self.is_native = implementation != "Python"


@functools.cache
def choose(
    requested: bool, xla: bool, export: bool, has_dtype: bool, on_gpu: bool, has_cuda: bool
) -> Choice:
    """The whole rule, as a pure function."""
    if requested:
        return Choice.REQUESTED
    if xla:
        return Choice.XLA
    if export:
        return Choice.EXPORT
    if not has_dtype:
        return Choice.DTYPE
    if on_gpu:
        return Choice.CUDA if has_cuda else Choice.NO_CUDA
    return Choice.CPU


@functools.cache
def gpu_is_visible() -> bool:
    """Cached, since TensorFlow fixes its devices when the first op runs."""
    return bool(tf.config.get_visible_devices("GPU"))


def any_cpu_op_serves() -> bool:
    """Whether Python code may use an op that only TensorFlow's own CPU runtime does well."""
    return choose(
        requested=options.is_custom_kernel_disabled(),
        xla=tf_private.in_xla(),
        export=tf_private.in_export(),
        has_dtype=True,
        on_gpu=gpu_is_visible(),
        has_cuda=False,
    ).is_native


def _work_is_on_gpu() -> bool:
    return (
        gpu_is_visible()
        and tf_private.requested_device_type() != "CPU"
        and not tf_private.in_dataset_function()
    )


OPS: dict[str, "Op"] = {}
_first_use = threading.RLock()


@dataclasses.dataclass(eq=False, kw_only=True)
class Op:
    """One operation with two implementations; calling it runs the right one.

    Attributes:
        name: The public name, such as `activations.mish`.
        op_type: The forward op that `native` runs, such as `Addons>Mish`.
        library: Holds the kernels.
        native: Calls `library.ops`.
        python: The same function in public TensorFlow ops.
        dtypes: Those of argument `dtype_argument` that have a kernel.
        example: Makes small arguments for `python -m tensorflow_addons --check`.
        cuda: Whether the library's CUDA half has a kernel for each of `dtypes`.
        host_only: Whether the op belongs on the CPU even where there is a GPU.
        xla: Whether `python` compiles under XLA.
    """

    name: str
    op_type: str
    library: Library
    native: Callable[..., Any]
    python: Callable[..., Any]
    dtypes: Collection[tf.DType]
    example: Callable[[], Sequence[Any]]
    dtype_argument: int = 0
    cuda: bool = False
    host_only: bool = False
    xla: bool = True

    def __post_init__(self) -> None:
        self._dtype_numbers = {dtype.as_datatype_enum for dtype in self.dtypes}
        self._loaded = False
        self.library.op_types.add(self.op_type)
        OPS[self.name] = self

    def choice(self, dtype: tf.DType) -> Choice:
        """What a call here and now would run, provided that the library loads."""
        requested = options.is_custom_kernel_disabled()
        tracing = not tf_private.executing_eagerly()
        xla, export = tracing and tf_private.in_xla(), tracing and tf_private.in_export()
        has_dtype = dtype.as_datatype_enum in self._dtype_numbers
        on_gpu = not self.host_only and _work_is_on_gpu()
        has_cuda = on_gpu and self.cuda and not requested and self.library.load_cuda()
        return choose(requested, xla, export, has_dtype, on_gpu, has_cuda)

    def __call__(self, *args: Any) -> Any:
        if self.choice(args[self.dtype_argument].dtype).is_native and self._load():
            return self.native(*args)
        return self.python(*args)

    def _load(self) -> bool:
        if self._loaded:
            return True
        with _first_use:
            # Another thread may have failed, and warned, while this one waited.
            if not options.is_custom_kernel_disabled():
                try:
                    self.library.load()
                    self._loaded = True
                except tf.errors.NotFoundError:
                    options.warn_fallback(self.name)
        return self._loaded


def load_all_libraries() -> None:
    """Registers every op, for a stored graph that may hold any of them."""
    for library in LIBRARIES:
        try:
            library.load()
        except tf.errors.NotFoundError:
            if not options.is_custom_kernel_disabled():
                options.warn_fallback("register_all")
        else:
            if gpu_is_visible():
                library.load_cuda()
