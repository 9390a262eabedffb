"""Turns timings into ratios and Markdown."""

import statistics
from collections.abc import Mapping

Timings = Mapping[str, float]  # Milliseconds by contender.

# Any user could write what our Python implementation does, so it is a peer too.
COMPILED_PYTHON = "compiled Python"
OUR_PYTHON = ("Python", COMPILED_PYTHON)
_NOT_PEERS = ("native", "compiled", "floor")
_RATIOS = ("floor", "0.23", *OUR_PYTHON, "compiled")
_COLUMNS = ("workload", "native ms", "best peer", *_RATIOS, "rule")
HEADER = f"| {' | '.join(_COLUMNS)} |\n{'|---' * len(_COLUMNS)}|"
_PHOTO_COLUMNS = (
    "one photo at a time",
    "native ms",
    "OpenCV ms",
    "floor ms",
    "OpenCV",
    "0.23",
    "rule",
)
PHOTO_HEADER = f"| {' | '.join(_PHOTO_COLUMNS)} |\n{'|---' * len(_PHOTO_COLUMNS)}|"
_VERDICTS = {True: "met", False: "MISSED", None: "-"}


def best_peer(timings: Timings) -> str | None:
    """The fastest of the contenders that a user could pick instead."""
    peers = [name for name in timings if name not in _NOT_PEERS]
    return min(peers, key=timings.__getitem__, default=None)


def ratio(timings: Timings, contender: str | None) -> float | None:
    """How many times longer than the native kernel the contender takes."""
    if contender and contender in timings and "native" in timings:
        return timings[contender] / timings["native"]
    return None


def meets_rule(timings: Timings) -> bool | None:
    """Level with the best peer, or within 1.15 times the floor. None without a peer."""
    peer = ratio(timings, best_peer(timings))
    return None if peer is None else peer >= 1 or (ratio(timings, "floor") or 0) * 1.15 >= 1


def meets_photo_rule(name: str, timings: Timings) -> bool | None:
    """Within OpenCV's time plus the floor in a stream, and plus twice the floor eagerly.

    The chain of all is 1.5 times as fast in a stream, and eagerly takes at most twice the time.
    """
    if not {"native", "OpenCV", "floor"} <= timings.keys():
        return None
    *_, augmentation, manner = name.split("_")
    if augmentation == "all":
        return timings["native"] <= timings["OpenCV"] * (2 if manner == "eager" else 1 / 1.5)
    return timings["native"] <= timings["OpenCV"] + timings["floor"] * (
        2 if manner == "eager" else 1
    )


def _cell(timings: Timings, contender: str | None) -> str:
    value = ratio(timings, contender)
    return "-" if value is None else f"{value:.2f}x"


def line(name: str, timings: Timings) -> str:
    """One row of the table."""
    peer = best_peer(timings)
    cells = [
        name,
        f"{timings['native']:.2f}" if "native" in timings else "-",
        f"{_cell(timings, peer)} {peer or ''}".strip(),
        *(_cell(timings, contender) for contender in _RATIOS),
        _VERDICTS[meets_rule(timings)],
    ]
    return f"| {' | '.join(cells)} |"


def photo_line(name: str, timings: Timings) -> str:
    """One row of the table of single photos."""
    cells = [
        name,
        *(f"{timings[x]:.3g}" if x in timings else "-" for x in ("native", "OpenCV", "floor")),
        *(_cell(timings, contender) for contender in ("OpenCV", "0.23")),
        _VERDICTS[meets_photo_rule(name, timings)],
    ]
    return f"| {' | '.join(cells)} |"


def summary(rows: Mapping[str, Timings]) -> str:
    """The averages over the rows that have each contender, and the rows behind their best peer."""
    columns = {
        "the best peer": {name: ratio(row, best_peer(row)) for name, row in rows.items()},
        "0.23": {name: ratio(row, "0.23") for name, row in rows.items()},
    }
    lines = [averages(peer, ratios) for peer, ratios in columns.items() if any(ratios.values())]
    if compiled := [*filter(None, (ratio(row, "compiled") for row in rows.values()))]:
        mean = statistics.geometric_mean(compiled)
        lines.append(
            f"Compiled, a call takes {mean:.2f}x the time, and at most {max(compiled):.2f}x."
        )
    return "\n".join(lines)


def averages(peer: str, ratios: Mapping[str, float | None]) -> str:
    """One line on the ratios of a peer's time to ours, by workload."""
    known = {name: value for name, value in ratios.items() if value}
    behind = ", ".join(f"{name} {value:.2f}x" for name, value in known.items() if value < 1)
    return (
        f"Against {peer}, over {len(known)} rows: "
        f"geometric mean {statistics.geometric_mean(known.values()):.2f}x, "
        f"median {statistics.median(known.values()):.2f}x. Behind on: {behind or 'none'}."
    )
