"""Plain NumPy versions of what seq2seq computes."""

import numpy as np


def gather_tree(ids, parents, lengths, end):
    """Grows whole sequences forwards, where the op traces them back."""
    steps, batch, width = ids.shape
    out = np.full(ids.shape, end, ids.dtype)
    for b in range(batch):
        beams = [[]] * width
        for t in range(min(steps, lengths[b])):
            beams = [[*beams[parents[t, b, k] if t else 0], ids[t, b, k]] for k in range(width)]
        for k, beam in enumerate(beams):
            kept = beam[: beam.index(end)] if end in beam else beam
            out[: len(kept), b, k] = kept
    return out


def monotonic(stop, previous):
    """Sums over every place where the scan may have started."""
    out = np.zeros_like(stop)
    for i in range(stop.shape[1]):
        for start in range(i + 1):
            out[:, i] += previous[:, start] * np.prod(1 - stop[:, start:i], 1) * stop[:, i]
    return out
