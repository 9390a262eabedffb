import pytest

from tools.benchmarking import chart, table
from tools.benchmarking.workload import PHOTO, Size, all_workloads


@pytest.mark.parametrize(
    "timings, met",
    [
        ({"native": 2, "PyTorch": 2, "XLA": 9}, True),
        ({"native": 2, "PyTorch": 1.9, "XLA": 9, "0.23": 50}, False),
        ({"native": 2.29, "PyTorch": 1, "floor": 2}, True),
        ({"native": 2.31, "PyTorch": 1, "floor": 2}, False),
        ({"native": 2, "PyTorch": 9, "Python": 1}, False),
        ({"native": 2, "PyTorch": 9, "Python": 3, "compiled Python": 1}, False),
        ({"native": 2, "compiled": 1}, None),
    ],
)
def test_the_rule(timings, met):
    assert table.meets_rule(timings) is met


@pytest.mark.parametrize(
    "name, limit",
    [("hsv_eager", 8), ("hsv_stream", 7), ("all_eager", 12), ("all_stream", 4)],
)
def test_the_rule_for_single_photos(name, limit):
    for native, verdict in (limit - 0.01, "met"), (limit + 0.01, "MISSED"):
        line = table.photo_line(f"photo_{name}", {"native": native, "OpenCV": 6, "floor": 1})
        assert line.endswith(f"| {verdict} |")


def test_single_photos_stay_out_of_the_overall_mean():
    photos = [workload for name, workload in all_workloads().items() if name.startswith(PHOTO)]
    assert len(photos) == 18
    assert not any(workload.headline for workload in photos)


def test_the_summary_has_both_averages_and_the_rows_behind():
    rows = {
        "a": {"native": 1, "OpenCV": 2, "0.23": 5},
        "b": {"native": 2, "OpenCV": 16, "0.23": 1},
        "c": {"native": 1, "XLA": 27},
    }
    assert table.summary(rows).splitlines()[0] == (
        "Against the best peer, over 3 rows: geometric mean 3.00x, median 2.00x. "
        "Behind on: b 0.50x."
    )


def test_the_chart_lists_workloads_from_the_smallest_lead_up(tmp_path):
    rows = {"far": {"native": 1, "OpenCV": 9}, "near": {"native": 1, "OpenCV": 2, "0.23": 50}}
    chart.save(rows, str(tmp_path / "chart.svg"))
    text = (tmp_path / "chart.svg").read_text()
    assert text.index(">near<") < text.index(">far<")


def test_sizes():
    assert Size(odd=True, scale=10, single=True).shape((8, 4), (7, 5), grow=1) == (1, 50)
