"""All that loading and running the kernels asks of Linux, macOS and Windows."""

import ctypes
import os
import signal
import sys
from pathlib import Path

import tensorflow as tf

from tensorflow_addons._runtime.ops import elf

# The exit status of a process that touched memory that it does not have.
CRASHED = 0xC0000005 if sys.platform == "win32" else -signal.SIGSEGV

_TENSORFLOW_LIBRARIES = {
    "linux": ["libtensorflow_framework.so.2", "libtensorflow_cc.so.2"],
    "darwin": ["libtensorflow_framework.2.dylib", "libtensorflow_cc.2.dylib"],
    "win32": ["python/_pywrap_tensorflow_common.dll", "python/_pywrap_tensorflow_internal.pyd"],
}


def tensorflow_libraries() -> list[Path]:
    """The files that hold TensorFlow's C++."""
    names = _TENSORFLOW_LIBRARIES.get(sys.platform, [])
    return [path for name in names if (path := Path(tf.sysconfig.get_lib(), name)).exists()]


def physical_memory() -> int:
    """In bytes."""
    if sys.platform == "win32":
        # MEMORYSTATUSEX has eight words: its own size in the first, and the total in the second.
        status = (ctypes.c_uint64 * 8)(64)
        if not ctypes.WinDLL("kernel32").GlobalMemoryStatusEx(status):
            raise ctypes.WinError()
        return status[1]
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def is_in_process(library: str) -> bool:
    """Whether anyone has loaded that very file."""
    if sys.platform == "win32":
        find = ctypes.WinDLL("kernel32").GetModuleHandleW
        find.restype = ctypes.c_void_p
        return bool(find(os.path.realpath(library)))
    try:
        return bool(ctypes.CDLL(library, os.RTLD_NOLOAD))
    except OSError:
        return False


def describe_damage(library: str) -> str | None:
    """What is wrong with a file that must not be loaded. Only Linux would load one cut short."""
    return elf.describe_damage(library) if sys.platform == "linux" else None
