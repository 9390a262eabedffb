"""Loads the op libraries without TensorFlow, and calls their kernels through host.cc."""

import collections
import ctypes
import dataclasses
import functools
from collections.abc import Mapping, Sequence
from ctypes import POINTER, byref, c_char_p, c_int, c_int64, c_void_p
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np

from tools.gpu import memory

_DTYPES = {
    number: np.dtype(dtype)
    for number, dtype in {
        1: "f4",
        2: "f8",
        3: "i4",
        4: "u1",
        5: "i2",
        6: "i1",
        9: "i8",
        10: "?",
        17: "u2",
        19: "f2",
        22: "u4",
        23: "u8",
        14: ml_dtypes.bfloat16,
    }.items()
}
_NUMBERS = {dtype: number for number, dtype in _DTYPES.items()}
_Allocate = ctypes.CFUNCTYPE(c_void_p, c_int, POINTER(c_int64), c_int, POINTER(c_int), c_int)


class _Tensor(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("shape", POINTER(c_int64)), ("rank", c_int), ("type", c_int))


class _Call(ctypes.Structure):
    _fields_ = (
        ("attributes", POINTER(c_char_p)),
        ("inputs", POINTER(_Tensor)),
        ("allocate", _Allocate),
        ("stream", c_void_p),
    )


class KernelError(Exception):
    """A kernel's failure: TensorFlow's code, and the message."""


@dataclasses.dataclass
class Kernel:
    """One op on one device, for one choice of dtypes."""

    path: Path
    library: c_void_p
    index: int
    op: str
    device: str
    inputs: dict[str, str]  # The name of each, and of its dtype or type attribute.
    outputs: dict[str, str]
    types: dict[str, int] = dataclasses.field(default_factory=dict)
    on_host: set[str] = dataclasses.field(default_factory=set)

    def __str__(self) -> str:
        return "-".join([self.op, *(self.dtype(name).name for name in self.types)])

    def dtype(self, name: str) -> np.dtype:
        """The dtype that a schema means by `name`."""
        if name in self.types:
            return _DTYPES[self.types[name]]
        return np.dtype("float32" if name == "float" else name)

    def place(self, values: Sequence[object]) -> list[memory.HostArray]:
        """Casts the inputs to their dtypes, and copies each to where the kernel wants it."""
        return [
            self._array_type(name).of(np.asarray(value).astype(self.dtype(dtype)))
            for value, (name, dtype) in zip(values, self.inputs.items(), strict=True)
        ]

    def __call__(
        self,
        inputs: Sequence[memory.HostArray],
        attributes: Mapping[str, object],
        in_place: bool = False,
        poison: bool = False,
    ) -> list[memory.HostArray]:
        """Runs it. `in_place` lets outputs take over inputs; `poison` fills fresh memory."""
        dtypes = [self.dtype(name) for name in self.outputs.values()]
        outputs: dict[int, memory.HostArray] = {}
        scratch = []

        def allocate(output: int, shape: Any, rank: int, reusable: Any, count: int) -> int | None:
            if in_place and count:
                outputs[output] = inputs[reusable[0]]
                return outputs[output].address.value
            array = self._array_type()(shape[:rank], "uint8" if output < 0 else dtypes[output])
            if poison:
                array.poison()
            if output < 0:
                scratch.append(array)
            else:
                outputs[output] = array
            return array.address.value

        tensors = [
            _Tensor(x.address, _c_array(c_int64, x.shape), len(x.shape), _NUMBERS[x.dtype])
            for x in inputs
        ]
        words = [_as_text(word).encode() for pair in attributes.items() for word in pair]
        call = _Call(
            _c_array(c_char_p, [*words, None]),
            _c_array(_Tensor, tensors),
            _Allocate(allocate),
            memory.stream() if self.device == "GPU" else None,
        )
        message = c_char_p()
        code = _host().TfaRun(self.library, self.index, byref(call), byref(message))
        results = [outputs.pop(i) for i in sorted(outputs)]
        # ctypes keeps the callback, and so these, in a cycle.
        scratch.clear()
        if code:
            raise KernelError(code, (message.value or b"").decode())
        return results

    def _array_type(self, name: str = "") -> type[memory.HostArray]:
        on_gpu = self.device == "GPU" and name not in self.on_host
        return memory.GpuArray if on_gpu else memory.HostArray


def _as_text(value: object) -> str:
    return " ".join(map(str, value)) if isinstance(value, tuple) else str(value)


def _c_array(item: Any, values: Sequence[object]) -> Any:
    return (item * len(values))(*values)


def _built() -> Path:
    """Bazel's outputs: beside the sources in a test's sandbox, and behind a link in a checkout."""
    return Path("bazel-bin") if Path("bazel-bin").exists() else Path()


@functools.cache
def _host() -> ctypes.CDLL:
    # The op libraries register themselves with this stub, which does nothing.
    ctypes.CDLL(str(_built().absolute() / "third_party/tensorflow/libtensorflow_framework.so.2"))
    host = ctypes.CDLL(str(_built().absolute() / "tools/gpu/host.so"))
    host.TfaDescribe.restype = c_char_p
    return host


@functools.cache
def all_kernels() -> list[Kernel]:
    """The kernels, on both devices, of every op folder that has a CUDA library."""
    arguments: dict[tuple[str, str], dict[str, str]] = collections.defaultdict(dict)
    return [
        kernel
        for cuda in sorted(_built().absolute().glob("custom_ops/*/*/*_cuda.so"))
        if cuda.name != "_probe_cuda.so"
        for path in (cuda.with_name(cuda.name.replace("_cuda", "_ops")), cuda)
        for kernel in _kernels_of(path, arguments)
    ]


def _kernels_of(path: Path, arguments: dict[tuple[str, str], dict[str, str]]) -> list[Kernel]:
    """Adds the inputs and outputs of its ops to `arguments`, which the CUDA half needs."""
    describe, get_library = _host().TfaDescribe, ctypes.CDLL(str(path)).TfaLibrary
    get_library.restype = c_void_p
    library = c_void_p(get_library())
    kernels: list[Kernel] = []
    for line in describe(library).decode().replace("Addons>", "").splitlines():
        match line.split():
            case ["kernel", op, device]:
                schema = arguments[op, "input"], arguments[op, "output"]
                kernels.append(Kernel(path, library, len(kernels), op, device, *schema))
            case ["type", attribute, number]:
                kernels[-1].types[attribute] = int(number)
            case ["host", name]:
                kernels[-1].on_host.add(name)
            case [side, op, name, dtype]:
                arguments[op, side][name.rstrip(":")] = dtype
    return kernels
