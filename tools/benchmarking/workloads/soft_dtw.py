"""Soft dynamic time warping, whose peer is our own Python implementation."""

import numpy as np

from tools.benchmarking.workload import Contender, Size, in_tensorflow, tfa, workload


@workload("soft_dtw_train")
def _soft_dtw(size: Size) -> dict[str, Contender]:
    batch, *steps, features = size.shape((16, 256, 256, 16), (15, 251, 263, 13), grow=1)
    rng = np.random.default_rng(0)
    series = [rng.standard_normal((batch, count, features), np.float32) for count in steps]
    return {"addons": in_tensorflow(lambda *a: tfa.losses.soft_dtw(*a), *series, trained=2)}
