"""Times the native kernels beside their peers, among which are 0.23 and our own Python.

Usage: tools/benchmark [flags] [part of a workload's name ...]
"""

import dataclasses
import json
import math
import os
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

from absl import app, flags

from tools.benchmarking import chart, environments, table
from tools.benchmarking.worker import FOREIGN_PEERS, Worker
from tools.benchmarking.workload import PHOTO, Size, Workload, all_workloads

_ODD = flags.DEFINE_bool("odd", False, "Use sizes that are no multiple of a vector.")
_SCALE = flags.DEFINE_integer("scale", 1, "Make the inputs this many times larger.", 1)
_SINGLE = flags.DEFINE_bool("single", False, "Use a batch of one.")
_THREADS = flags.DEFINE_integer("threads", os.cpu_count() or 1, "Threads for every contender.", 1)
_ROUNDS = flags.DEFINE_integer("rounds", 5, "Turns that each contender gets.", 1)
_ALL = flags.DEFINE_bool("all", False, "Also run the workloads outside the two main tables.")
_SCALING = flags.DEFINE_bool("scaling", False, "Show how our kernels scale, without peers.")
_SKIP = flags.DEFINE_list("skip", [], "Leave out any of: compiled, Python, 0.23, peers.")
_OLD = flags.DEFINE_string(
    "old_python", None, "An interpreter with 0.23, instead of installing one."
)
_PEERS = flags.DEFINE_string("peers_python", None, "Likewise for the peers.")
_JSON = flags.DEFINE_string("json", None, "Also write the milliseconds to this file.")
_CHART = flags.DEFINE_string("chart", None, "Also draw the ratios in this SVG or PNG file.")
_OPTIONAL = {"compiled", "Python", "0.23", "peers"}
flags.register_validator("skip", lambda names: set(names) <= _OPTIONAL, "unknown name")

# For each column of the table: who measures it, and as which contender.
Columns = dict[str, tuple[Worker, str]]
Results = dict[str, dict[str, float]]


def _start_workers(size: Size) -> dict[str, Worker]:
    pythons: dict[str, str | None] = {"ours": sys.executable}
    if "0.23" not in _SKIP.value:
        pythons["old"] = _OLD.value or environments.install("old", environments.OLD)
    if "peers" not in _SKIP.value:
        pythons["peers"] = _PEERS.value or environments.install("peers", environments.PEERS)
    return {
        name: Worker(python, size, _THREADS.value) for name, python in pythons.items() if python
    }


def _columns(name: str, workload: Workload, size: Size, workers: dict[str, Worker]) -> Columns:
    plan = {"native": ("ours", "addons"), "0.23": ("old", "addons")}
    if workload.headline:  # Each of these is one `tf.function`, which XLA can compile.
        plan["compiled"] = ("ours", "compiled")
    if workload.has_kernel and not name.startswith(PHOTO) and "Python" not in _SKIP.value:
        plan |= {column: ("ours", column) for column in table.OUR_PYTHON}
    for other in workload.contenders(size):
        if other == "floor" or (other != "addons" and "peers" not in _SKIP.value):
            plan[other] = ("peers" if other in FOREIGN_PEERS else "ours", other)
    return {
        column: (workers[where], contender)
        for column, (where, contender) in plan.items()
        if where in workers and column not in _SKIP.value
    }


def _measure(workload: str, columns: Columns, quantity: str, rounds: int) -> dict[str, float]:
    """Contenders take turns, so that a drift in the machine's speed is the same for all."""
    turns: dict[str, list[float]] = {column: [] for column in columns}
    for _ in range(rounds):
        for column in list(turns):
            worker, contender = columns[column]
            answer = worker.ask(quantity, workload, contender)
            if isinstance(answer, str):
                print(f"Skipped {column} on {workload}: {answer}", file=sys.stderr)
                del turns[column]
            else:
                turns[column].append(answer)
            time.sleep(0.03)  # Idle pool threads spin for a while.
    return {column: statistics.median(values) for column, values in turns.items()}


def _print_scaling(names: list[str], size: Size) -> None:
    """Ten times the size against the usual one, and all threads against one."""
    tenfold, single = dataclasses.replace(size, scale=10), dataclasses.replace(size, single=True)
    large_single, threads = dataclasses.replace(single, scale=10), _THREADS.value
    # For each column: the quantity, then the size and threads above and below the fraction bar.
    columns = {
        "time at 10x": ("milliseconds", (tenfold, threads), (size, threads)),
        "peak memory at 10x": ("megabytes", (tenfold, threads), (size, threads)),
        f"speed-up on {threads} threads": ("milliseconds", (size, 1), (size, threads)),
        "for a batch of one": ("milliseconds", (single, 1), (single, threads)),
        "for one of 10x the size": ("milliseconds", (large_single, 1), (large_single, threads)),
    }

    def compare(quantity: str, *setups: tuple[Size, int]) -> list[float]:
        timed = quantity == "milliseconds"
        workers = [Worker(sys.executable, *setup, keep_memory=timed) for setup in setups]
        pair = {"above": (workers[0], "addons"), "below": (workers[1], "addons")}
        rows = [_measure(name, pair, quantity, _ROUNDS.value if timed else 1) for name in names]
        for worker in workers:
            worker.close()
        return [row.get("above", math.nan) / (row.get("below") or math.nan) for row in rows]

    ratios = [compare(*column) for column in columns.values()]
    print(f"| workload | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for name, *row in zip(names, *ratios, strict=True):
        print(f"| {name} | {' | '.join(f'{value:.1f}x' for value in row)} |")


def main(argv: list[str]) -> int:
    workloads = all_workloads()
    if parts := argv[1:]:
        names = [name for name in workloads if any(part in name for part in parts)]
    else:
        names = [
            name
            for name, workload in workloads.items()
            if workload.headline or name.startswith(PHOTO) or _ALL.value
        ]
    if not names:
        raise app.UsageError(f"No workload matches. There are: {', '.join(workloads)}")
    size = Size(_ODD.value, _SCALE.value, _SINGLE.value)
    if _SCALING.value:
        _print_scaling(names, size)
        return 0
    workers = _start_workers(size)
    print("Each ratio is that contender's time over the native kernel's.")

    def run(names: list[str], header: str, line: Callable[[str, table.Timings], str]) -> Results:
        results = {}
        if names:
            print(f"\n{header}")
        for name in names:
            columns = _columns(name, workloads[name], size, workers)
            results[name] = _measure(name, columns, "milliseconds", _ROUNDS.value)
            print(line(name, results[name]), flush=True)
        return results

    batches = run([name for name in names if not name.startswith(PHOTO)], table.HEADER, table.line)
    if headlines := {name: row for name, row in batches.items() if workloads[name].headline}:
        print(f"\n{table.summary(headlines)}")
    photos = [name for name in names if name.startswith(PHOTO)]
    results = batches | run(photos, table.PHOTO_HEADER, table.photo_line)
    for worker in workers.values():
        worker.close()
    if _JSON.value:
        Path(_JSON.value).write_text(json.dumps(results, indent=1))
    if _CHART.value:
        chart.save(batches, _CHART.value)
    return int(any("native" not in timings for timings in results.values()))


if __name__ == "__main__":
    app.run(main)
