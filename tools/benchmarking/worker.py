"""A process that times contenders on request, under whichever interpreter has their library."""

import contextlib
import functools
import json
import os
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from tools.benchmarking.table import COMPILED_PYTHON, OUR_PYTHON
from tools.benchmarking.workload import COMPILING, Contender, Size, Step, all_workloads, tfa

# Peers that run under the peers' interpreter; any other contender needs TensorFlow.
FOREIGN_PEERS = ("PyTorch", "torch.compile", "OpenCV", "cc3d", "edt", "lapx")
# Told to keep freed memory, glibc spares every contender the page faults of a fresh buffer.
_KEEP_MEMORY = {
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_TRIM_THRESHOLD_": str(1 << 32),
}
# Told to return it at once, it lets the resident size show what a step needs. With oneDNN,
# which is the default on some processors, TensorFlow would keep a pool of its own.
_RETURN_MEMORY = {"MALLOC_MMAP_THRESHOLD_": "65536", "TF_ENABLE_ONEDNN_OPTS": "0"}
_SECONDS_PER_TURN = 0.15


class Worker:
    """The parent's end."""

    def __init__(self, python: str, size: Size, threads: int, keep_memory: bool = True) -> None:
        pools = "OMP_NUM_THREADS", "TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS"
        env = {
            **os.environ,
            **dict.fromkeys(pools, str(threads)),
            **(_KEEP_MEMORY if keep_memory else _RETURN_MEMORY),
            "TF_CPP_MIN_LOG_LEVEL": "3",
        }
        # Last on the path, so that the checkout does not hide an installed 0.23.
        root = Path(__file__).resolve().parents[2]
        start = f"import sys; sys.path = [*sys.path[1:], {str(root)!r}]\n"
        start += f"from {__name__} import serve; serve()"
        env.pop("PYTHONPATH", None)
        self._process = subprocess.Popen(
            [python, "-W", "ignore", "-c", start],
            env=env,
            text=True,
            bufsize=1,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._size = size

    def ask(self, quantity: str, workload: str, contender: str) -> float | str:
        """Measures "milliseconds" or "megabytes", or returns why that failed."""
        assert self._process.stdin and self._process.stdout
        with contextlib.suppress(BrokenPipeError):
            print(
                json.dumps([quantity, workload, contender, vars(self._size)]),
                file=self._process.stdin,
            )
        return json.loads(self._process.stdout.readline() or '"the worker died"')

    def close(self) -> None:
        """Ends the process."""
        self._process.communicate()


@functools.lru_cache(maxsize=1)
def _contenders(workload: str, size: Size) -> tuple[dict[str, Contender], dict[str, Step]]:
    return all_workloads()[workload].contenders(size), {}


def _repeat(step: Step, seconds: float, most: int) -> list[float]:
    durations: list[float] = []
    while sum(durations) < seconds and len(durations) < most:
        started = time.perf_counter()
        step()
        durations.append(time.perf_counter() - started)
    return durations


def _resident_megabytes(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def _measure(quantity: str, workload: str, contender: str, size: dict[str, Any]) -> float:
    contenders, prepared = _contenders(workload, Size(**size))
    with tfa.options.python_ops() if contender in OUR_PYTHON else contextlib.nullcontext():
        if contender not in prepared:
            COMPILING.set(contender in ("compiled", COMPILED_PYTHON))
            name = "addons" if contender in ("compiled", *OUR_PYTHON) else contender
            prepared[contender] = contenders[name]()
            prepared[contender]()
            if quantity == "milliseconds":
                # The heap takes several calls to stop growing, however long they are.
                _repeat(prepared[contender], seconds=1.5 * size["scale"], most=25)
        if quantity == "milliseconds":
            return 1000 * statistics.median(_repeat(prepared[contender], _SECONDS_PER_TURN, 10**6))
        Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
        before = _resident_megabytes("VmRSS")
        prepared[contender]()
        return _resident_megabytes("VmHWM") - before


def serve() -> None:
    """The child's end: answers each line of standard input."""
    with os.fdopen(os.dup(sys.stdout.fileno()), "w") as answers:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        for request in sys.stdin:
            answer: float | str
            try:
                answer = _measure(*json.loads(request))
            except Exception as error:
                answer = f"{type(error).__name__}: {error!s:.200}"
            print(json.dumps(answer), file=answers, flush=True)
