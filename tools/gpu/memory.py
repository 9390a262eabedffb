"""Arrays on the host, or on the first GPU through the CUDA driver."""

import collections
import ctypes
import functools
import math
import weakref
from collections.abc import Sequence
from ctypes import byref, c_size_t, c_void_p

import numpy as np
from numpy.typing import DTypeLike

_NOT_BLOCKING = 1
_spare: dict[int, list[c_void_p]] = collections.defaultdict(list)


def _cuda(function: str, *arguments: object) -> None:
    code = getattr(ctypes.CDLL("libcuda.so.1"), function)(*arguments)
    if code:
        raise OSError(f"{function} failed with CUDA error {code}.")


def has_gpu() -> bool:
    """Whether there is a driver, and a GPU that it sees."""
    try:
        _cuda("cuInit", 0)
    except OSError:
        return False
    return True


@functools.cache
def stream() -> c_void_p:
    """Like TensorFlow's, it does not wait for the default stream, so work that goes there races."""
    context, created = c_void_p(), c_void_p()
    _cuda("cuInit", 0)
    _cuda("cuDevicePrimaryCtxRetain", byref(context), 0)
    _cuda("cuCtxSetCurrent", context)
    _cuda("cuStreamCreate", byref(created), _NOT_BLOCKING)
    return created


class HostArray:
    """Uninitialised memory with a shape and a dtype."""

    def __init__(self, shape: Sequence[int], dtype: DTypeLike) -> None:
        self.shape, self.dtype = tuple(shape), np.dtype(dtype)
        self.size = math.prod(shape) * self.dtype.itemsize
        self.address = self._allocate(max(1, self.size))

    @classmethod
    def of(cls, values: np.ndarray) -> "HostArray":
        """A copy of `values`."""
        array = cls(values.shape, values.dtype)
        array._copy(array.address, values.tobytes())
        return array

    def numpy(self) -> np.ndarray:
        """A copy, once all earlier work has ended."""
        values = np.empty(self.shape, self.dtype)
        self._copy(c_void_p(values.ctypes.data), self.address)
        return values

    def poison(self) -> None:
        """Sets every bit, which makes NaN of a float and -1 of an index."""
        self._copy(self.address, b"\xff" * self.size)

    def _allocate(self, size: int) -> c_void_p:
        self._bytes = np.empty(size + 63, np.uint8)
        return c_void_p((self._bytes.ctypes.data + 63) // 64 * 64)

    def _copy(self, to: c_void_p, source: c_void_p | bytes) -> None:
        ctypes.memmove(to, source, self.size)


class GpuArray(HostArray):
    """Each is an allocation of its exact size, so compute-sanitizer sees any overrun.

    Freed ones are used again, as by TensorFlow and PyTorch: fresh memory is slower to touch.
    """

    def _allocate(self, size: int) -> c_void_p:
        stream()
        address = _spare[size].pop() if _spare[size] else c_void_p()
        if not address:
            _cuda("cuMemAlloc_v2", byref(address), c_size_t(size))
        weakref.finalize(self, _spare[size].append, address)
        return address

    def _copy(self, to: c_void_p, source: c_void_p | bytes) -> None:
        _cuda("cuMemcpyAsync", to, source, c_size_t(self.size), stream())
        _cuda("cuStreamSynchronize", stream())
