"""Draws each workload's ratios to the best peer and to 0.23."""

import math
from collections.abc import Mapping

from tools.benchmarking import table


def save(results: Mapping[str, table.Timings], path: str) -> None:
    """Writes the chart in the format that the suffix of `path` names."""
    import matplotlib
    from matplotlib.figure import Figure

    peers = {name: table.ratio(row, table.best_peer(row)) for name, row in results.items()}
    old = {name: table.ratio(row, "0.23") for name, row in results.items()}
    names = sorted(results, key=lambda name: peers[name] or 0)
    figure = Figure(figsize=(8, 1.2 + 0.25 * len(names)), layout="constrained")
    axes = figure.subplots()
    for label, ratios, marker in (("the best peer", peers, "o"), ("0.23", old, "D")):
        points = [ratios[name] or math.nan for name in names]
        axes.plot(points, names, marker, label=f"against {label}")
    axes.axvline(1, color="black", linewidth=1)
    axes.set(xscale="log", xlabel="How many times as fast the native kernel is")
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.margins(y=0.03)
    axes.grid(color="0.9")
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "chart"}):
        figure.savefig(path, metadata={"Date": None})
