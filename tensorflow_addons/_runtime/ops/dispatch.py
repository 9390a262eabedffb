"""Decides, before each call, which implementation of an op runs."""

import dataclasses
import enum
import functools
import threading
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

import tensorflow as tf

from tensorflow_addons import options
from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import conditions
from tensorflow_addons._runtime.ops import (
    compiled_choice,
    custom_calls,
    devices,
    gradients,
    selections,
    self_check,
    tf_private,
    tracing,
)
from tensorflow_addons._runtime.ops.library import LIBRARIES, Library, has_kernels


class Choice(enum.Enum):
    """An implementation, and the reason for it."""

    CPU = ("C++", "the native kernel serves this call")
    CUDA = ("CUDA", "the native kernel serves this call")
    XLA_CPU = ("C++", "XLA calls the native kernel")
    XLA_CUDA = ("CUDA", "XLA calls the native kernel")
    REQUESTED = ("Python", "Python is preferred")
    EXPORT = ("Python", "an exported model must load without this package")
    REUSED = ("Python", "XLA may later compile this trace of a layer")
    DTYPE = ("Python", "there is no kernel for this dtype")
    NO_CUDA = ("Python", "no CUDA kernel is in use for this op")
    FUSED = ("Python", "XLA's own fusion is faster")
    NO_CUSTOM_CALL = ("Python", "XLA cannot call the kernel on this TensorFlow or device")
    RANK = ("Python", "XLA cannot call a kernel on a tensor of unknown rank")

    def __init__(self, implementation: str, reason: str) -> None:
        self.implementation = implementation
        self.reason = reason
        self.is_native = implementation != "Python"
        self.is_custom_call = self.is_native and reason.startswith("XLA")


class Xla(enum.Enum):
    """What an op does under XLA."""

    KERNEL = "kernel"
    FUSED = "Python, fused"
    REFUSED = "no"


class Situation(NamedTuple):
    """All that the choice depends on."""

    requested: bool = False
    has_dtype: bool = True
    on_gpu: bool = False
    has_cuda: bool = False
    export: bool = False
    reused: bool = False
    xla: Xla | None = None  # None outside XLA.
    has_custom_calls: bool = True
    has_ranks: bool = True


def choose(call: Situation) -> Choice:
    """The whole rule, as a pure function."""
    if call.requested:
        return Choice.REQUESTED
    if call.export:
        return Choice.EXPORT
    if not call.has_dtype:
        return Choice.DTYPE
    if call.xla is Xla.FUSED:
        return Choice.FUSED
    if call.on_gpu and not call.has_cuda:
        return Choice.NO_CUDA
    if call.xla is None:
        return Choice.REUSED if call.reused else Choice.CUDA if call.on_gpu else Choice.CPU
    if call.xla is Xla.REFUSED or not call.has_custom_calls:
        return Choice.NO_CUSTOM_CALL
    if not call.has_ranks:
        return Choice.RANK
    return Choice.XLA_CUDA if call.on_gpu else Choice.XLA_CPU


@functools.cache
def _choose_by_facts(facts: tuple) -> Choice:
    """Takes a plain tuple, since a small eager call would feel the making of a `Situation`."""
    return choose(Situation(*facts))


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
        xla: What runs under XLA. A kernel needs its library to have the output shapes.
        size_arguments: The arguments whose values decide the shape of an output.
        was_native: Whether 0.23 had a native op here. A layer's own `tf.function` then keeps the
            kernel, since XLA could never compile that trace.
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
    xla: Xla = Xla.KERNEL
    size_arguments: Sequence[int] = ()
    was_native: bool = False

    def __post_init__(self) -> None:
        self._dtype_numbers = {dtype.as_datatype_enum for dtype in self.dtypes}
        self._loaded = False
        self._settled: set[tf.DType] = set()
        self.library.op_types.add(self.op_type)
        OPS[self.name] = self

    def choice(self, *args: Any) -> Choice:
        """What a call here and now would run. This loads the library if that is needed."""
        requested = options.is_custom_kernel_disabled()
        has_dtype = args[self.dtype_argument].dtype.as_datatype_enum in self._dtype_numbers
        on_gpu = not self.host_only and devices.work_is_on_gpu()
        facts: tuple = requested, has_dtype, on_gpu, self.cuda
        if not (requested or tf_private.executing_eagerly()):
            facts = self._while_tracing(Situation(*facts), args)
        choice = _choose_by_facts(facts)
        if choice.is_native and not (self._loaded or self._load()):
            return Choice.REQUESTED
        is_cuda = choice.implementation == "CUDA"
        if is_cuda and not self.library.load_cuda():
            return Choice.NO_CUDA
        if choice.is_custom_call and not self._register_with_xla():
            return Choice.NO_CUSTOM_CALL
        if is_cuda and not self_check.passes(self, devices.requested_gpu(), choice.is_custom_call):
            return Choice.NO_CUDA
        return choice

    def __call__(self, *args: Any) -> Any:
        if not tf_private.executing_eagerly():
            return gradients.call_in_graph(self._trace, *args)
        # Without a GPU only the switches can change a choice, and a small call feels the rest.
        dtype = args[self.dtype_argument].dtype
        if dtype in self._settled and not options.is_custom_kernel_disabled():
            return self.native(*args)
        if not self.choice(*args).is_native:
            return self.python(*args)
        if self.host_only or not devices.gpu_is_visible():
            self._settled.add(dtype)
        return self.native(*args)

    def _trace(self, *args: object) -> object:
        choice = self.choice(*args)
        if not choice.is_native:
            return selections.exact_in_onnx(checks.guarded(self.python))(*args)
        tracing.warn_on_reuse(self.name, choice.is_custom_call)
        if not choice.is_custom_call:
            conditions.note_that_assertions_run()
        elif not custom_calls.is_hosting():
            return compiled_choice.call(self.native, self.python, args, self.size_arguments)
        return self.native(*args)

    @tf.autograph.experimental.do_not_convert
    def _while_tracing(self, call: Situation, args: Sequence[Any]) -> Situation:
        in_xla = tf_private.in_xla()
        if tracing.is_for_export():
            return call._replace(export=True)
        if not in_xla:
            return call._replace(reused=not self.was_native and tracing.is_inside_layer())
        tensors = [x for x in tf.nest.flatten(args) if tf.is_symbolic_tensor(x)]
        return call._replace(
            # XLA compiles a trace for whichever device later calls it, whatever the scope is now.
            on_gpu=devices.gpu_is_visible(),
            xla=self.xla,
            has_custom_calls=tf_private.in_jit_compiled_function()
            and all(x.dtype != tf.string for x in tensors)
            and not devices.xla_may_compile_elsewhere(),
            has_ranks=all(x.shape.rank is not None for x in tensors),
        )

    def _register_with_xla(self) -> bool:
        with _first_use:
            return self.library.register_with_xla()

    def _load(self) -> bool:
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
            is_surprise = options._python_is_only_the_default() and has_kernels()
            if is_surprise or not options.is_custom_kernel_disabled():
                options.warn_fallback("register_all")
    # Trying a GPU would set it up, after which the caller could no longer configure it.
    if devices.gpu_is_visible():
        tf_private.once_devices_are_set_up(_load_all_cuda)


def _load_all_cuda() -> None:
    if devices.gpu_is_visible():
        for op in OPS.values():
            if op.cuda and op.library.load_cuda():
                self_check.passes(op, 0, under_xla=False)
