"""The losses that have kernels."""

import os

import numpy as np
from scipy import optimize

from tools.benchmarking.workload import (
    Contender,
    Deferred,
    Size,
    gaussian_noise,
    in_tensorflow,
    in_torch,
    item_by_item,
    tfa,
    workload,
)

audio, lap = Deferred("torchaudio.functional"), Deferred("lap")


@workload("linear_sum_assignment")
def _assignment(size: Size) -> dict[str, Contender]:
    cost = np.random.default_rng(0).random(size.shape((96, 50, 300), (93, 47, 307)), np.float32)

    def in_lapx() -> object:
        threads = int(os.environ["OMP_NUM_THREADS"])
        return lap.lapjvx_batch(cost, extend_cost=True, n_threads=threads)

    return {
        "addons": in_tensorflow(lambda x: tfa.losses.linear_sum_assignment(x), cost),
        "SciPy": item_by_item(optimize.linear_sum_assignment, cost),
        "lapx": lambda: in_lapx,
    }


@workload("rnnt_loss_train")
def _transducer(size: Size) -> dict[str, Contender]:
    shape = batch, frames, columns, words = size.shape((8, 150, 41, 256), (7, 141, 38, 263), grow=1)
    labels = np.random.default_rng(1).integers(words - 1, size=(batch, columns - 1), dtype=np.int32)
    lengths = [np.linspace(n, n // 2, batch, dtype=np.int32) for n in (frames, columns - 1)]
    inputs = gaussian_noise(shape), labels, *lengths
    return {
        "addons": in_tensorflow(lambda *a: tfa.losses.rnnt_loss(*a), *inputs, trained=1),
        "PyTorch": in_torch(lambda *a: audio.rnnt_loss(*a, reduction="none"), *inputs, trained=1),
    }
