"""What each library of this package is told as it loads."""

import ctypes

from tensorflow_addons._runtime.ops import trials

_pools: list[int] = []


def greet(path: str) -> None:
    """Gives a loaded library the process's one thread pool. Others' libraries are left alone."""
    library = ctypes.CDLL(path)
    if not hasattr(library, "TfaThreadPool"):
        return
    library.TfaThreadPool.restype = ctypes.c_void_p
    _pools.append(library.TfaThreadPool())
    library.TfaUseThreadPool(ctypes.c_void_p(_pools[0]))
    if trials.passes(trials.Trial.THREAD_COUNT):
        library.TfaTrustThreadCount()
