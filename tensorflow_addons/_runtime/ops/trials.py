"""Tries what the kernels read of TensorFlow's private layout, on a release that the tests lack.

A wrong guess may crash, so a trial runs in a process of its own. Its verdict is kept on disk.
"""

import contextlib
import enum
import functools
import hashlib
import os
import subprocess
import sys
import warnings
from pathlib import Path

import tensorflow as tf

from tensorflow_addons._runtime.ops import system
from tensorflow_addons.version import (
    EXCLUSIVE_MAX_TF_VERSION,
    INCLUSIVE_MIN_TF_VERSION,
    __version__,
)

_REFUTED = 3  # The exit status of a trial that read a wrong value.
_SECONDS = 300
# Set in the trial's own process, which trusts in order to try.
is_running = False


class Trial(enum.Enum):
    """What is tried, and what a user loses if it fails."""

    THREAD_COUNT = "its CPU kernels run on one thread"
    CUDA_STREAM = "a GPU runs its Python implementations"


def is_tested_version(version: str) -> bool:
    """Whether the tests cover this TensorFlow release. They cover no nightly build."""
    first, given, beyond = (
        tuple(map(int, each.split(".")[:2]))
        for each in (INCLUSIVE_MIN_TF_VERSION, version, EXCLUSIVE_MAX_TF_VERSION)
    )
    return first <= given < beyond and "dev" not in version


@functools.cache
def passes(trial: Trial) -> bool:
    """Whether the layout holds. If not, it warns once."""
    if is_running or is_tested_version(tf.__version__):
        return True
    problem = _verdict(trial)
    if problem:
        warnings.warn(
            f"TensorFlow Addons was not tested with TensorFlow {tf.__version__}, and a trial of it "
            f"failed ({problem}), so {trial.value}. Upgrade TensorFlow Addons for full speed.",
            RuntimeWarning,
            stacklevel=2,
        )
    return not problem


def _verdict(trial: Trial) -> str:
    """What went wrong, or nothing."""
    if getattr(sys, "frozen", False) or not sys.executable:
        return "this program cannot start a Python interpreter"
    with contextlib.suppress(OSError, RuntimeError):
        return _record_of(trial).read_text()
    problem, is_final = _run(trial)
    with contextlib.suppress(OSError, RuntimeError):
        if is_final:
            record = _record_of(trial)
            record.parent.mkdir(parents=True, exist_ok=True)
            # An empty record is a pass, so none may be seen half written.
            draft = record.with_suffix(f".{os.getpid()}")
            draft.write_text(problem)
            draft.replace(record)
    return problem


def _record_of(trial: Trial) -> Path:
    """Named after both packages' versions, and after this very build of TensorFlow."""
    files = system.tensorflow_libraries()
    build = tf.__version__, tf.version.GIT_VERSION, [path.stat().st_size for path in files]
    digest = hashlib.sha256(repr((__version__, build)).encode()).hexdigest()[:16]
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache / "tensorflow-addons" / "trials" / f"{trial.name.lower()}-{digest}"


def _run(trial: Trial) -> tuple[str, bool]:
    """The problem, and whether another run would have it too: a full GPU, say, may empty."""
    settings = {"TF_FORCE_GPU_ALLOW_GROWTH": "true"}
    if trial is Trial.THREAD_COUNT:
        settings["CUDA_VISIBLE_DEVICES"] = ""
    # The child finds this process's packages, and not whatever lies in the working folder.
    program = f"import sys; sys.path[:] = {list(map(str, sys.path))!r}; import {__name__} as trials"
    command = [sys.executable, "-c", f"{program}; trials.main({trial.name!r})"]
    try:
        status = subprocess.run(
            command,
            env={**os.environ, **settings},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SECONDS,
        ).returncode
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error), False
    final = {0: "", _REFUTED: "it read a wrong value", system.CRASHED: "it crashed"}
    return final.get(status, f"it ended with status {status}"), status in final


def main(name: str) -> None:
    """Runs one trial in this process, and exits."""
    global is_running
    is_running = True
    holds = _counts_threads() if Trial[name] is Trial.THREAD_COUNT else _finds_stream()
    sys.exit(0 if holds else _REFUTED)


def _counts_threads() -> bool:
    from tensorflow_addons._runtime.ops.library import cpu_info

    tf.config.threading.set_intra_op_parallelism_threads(11)
    return cpu_info()[1] == 11


def _finds_stream() -> bool:
    from tensorflow_addons._runtime.ops import self_check
    from tensorflow_addons._runtime.ops.dispatch import OPS

    op = OPS["activations.mish"]
    if not op.library.load_cuda():
        raise RuntimeError("The CUDA library did not load, so nothing was tried.")
    try:
        self_check.run(op, 0, under_xla=False)
    except AssertionError:
        return False
    return True
