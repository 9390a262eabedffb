"""Chooses between the native kernels and their Python implementations.

`TF_ADDONS_PY_OPS` is True when the Python implementations are preferred. It may be assigned,
and starts from the environment variable of the same name. A `tf.function` keeps the
implementation that it was traced with.
"""

import contextlib
import os
import sys
import threading
import warnings
from collections.abc import Iterator

__all__ = [
    "TF_ADDONS_CUDA_OPS",
    "TF_ADDONS_PY_OPS",
    "disable_custom_kernel",
    "enable_custom_kernel",
    "is_custom_kernel_disabled",
    "python_ops",
    "warn_fallback",
]


def _from_environment(name: str, default: bool) -> bool:
    value = os.environ.get(name, "")
    spellings = {"0": False, "false": False, "1": True, "true": True, "": default}
    try:
        return spellings[value.strip().lower()]
    except KeyError:
        raise ValueError(
            f"The environment variable {name} must be 0, 1, true or false, got {value!r}."
        ) from None


TF_ADDONS_PY_OPS: bool = _from_environment("TF_ADDONS_PY_OPS", sys.platform != "linux")
"""Whether the Python implementations are preferred. It starts from the environment variable."""

_is_default = TF_ADDONS_PY_OPS and not _from_environment("TF_ADDONS_PY_OPS", False)

TF_ADDONS_CUDA_OPS: bool = _from_environment("TF_ADDONS_CUDA_OPS", True)
"""Whether a GPU runs the CUDA kernels rather than Python. It starts from the environment too."""


# The threads that are inside `python_ops`.
_asking: set[int] = set()


def _asked_for_this_replica() -> bool:
    from tensorflow_addons._runtime.ops import tf_private

    return tf_private.thread_behind_replica() in _asking


def enable_custom_kernel() -> None:
    """Prefers the native kernels, as `TF_ADDONS_PY_OPS=0` does."""
    global TF_ADDONS_PY_OPS
    TF_ADDONS_PY_OPS = False


def disable_custom_kernel() -> None:
    """Prefers the Python implementations, as `TF_ADDONS_PY_OPS=1` does."""
    global TF_ADDONS_PY_OPS, _is_default
    TF_ADDONS_PY_OPS, _is_default = True, False


def _python_is_only_the_default() -> bool:
    """Whether Python is preferred because this is not Linux, and not because someone asked."""
    return TF_ADDONS_PY_OPS and _is_default


def is_custom_kernel_disabled() -> bool:
    """Returns whether the Python implementations are preferred in this thread."""
    if TF_ADDONS_PY_OPS:
        return True
    return bool(_asking) and (threading.get_ident() in _asking or _asked_for_this_replica())


@contextlib.contextmanager
def python_ops() -> Iterator[None]:
    """Uses the Python implementations inside a `with` block, in this thread and its replicas.

    >>> with tfa.options.python_ops():
    ...     tfa.options.is_custom_kernel_disabled()
    True
    """
    thread = threading.get_ident()
    is_nested = thread in _asking
    _asking.add(thread)
    try:
        yield
    finally:
        if not is_nested:
            _asking.remove(thread)


def warn_fallback(op_name: str) -> None:
    """Warns that an op's library did not load, and prefers Python from now on.

    Args:
        op_name: The op to name. The warning also quotes the exception being handled, if any.
    """
    disable_custom_kernel()
    error = sys.exc_info()[1]
    warnings.warn(
        f"{op_name}: the native kernels could not be loaded, so TensorFlow Addons uses its "
        "slower Python implementations from now on.\n"
        + (f"The loader said: {error}\n" if error else "")
        + "To silence this, set TF_ADDONS_PY_OPS=1 or call tfa.options.disable_custom_kernel().\n"
        "To mend it, reinstall from the wheel for this system, or on Linux from source with a C++ "
        "compiler on PATH; `python -m tensorflow_addons` shows the state of every op.",
        RuntimeWarning,
        stacklevel=2,
    )
