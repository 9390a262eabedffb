"""CLAHE in NumPy, tile by tile. Its results are not rounded."""

import numpy as np
from scipy import ndimage


def _table(tile, clip_limit, levels):
    counts = np.bincount(tile.ravel(), minlength=levels)
    if clip_limit > 0:
        counts = np.minimum(counts, max(1, int(min(clip_limit * tile.size / levels, tile.size))))
        each, rest = divmod(tile.size - counts.sum(), levels)
        counts += each
        counts[np.arange(rest) * (levels // max(rest, 1))] += 1
    return np.rint(counts.cumsum() * (levels - 1) / tile.size)


def _plane(plane, clip_limit, grid):
    remainders = np.array(plane.shape) % grid
    padded = np.pad(plane, [(0, n) for n in (grid - remainders) * remainders.any()], "reflect")
    levels = np.iinfo(plane.dtype).max + 1
    rows = [np.split(row, grid[1], axis=1) for row in np.split(padded, grid[0])]
    tables = np.array([[_table(tile, clip_limit, levels) for tile in row] for row in rows])
    y, x = np.indices(plane.shape) / np.reshape(rows[0][0].shape, (2, 1, 1)) - 0.5
    return ndimage.map_coordinates(tables, [y, x, plane], order=1, mode="nearest")


def clahe(images, clip_limit, grid):
    planes = [[_plane(p, clip_limit, grid) for p in np.moveaxis(x, -1, 0)] for x in images]
    return np.moveaxis(np.array(planes), 1, -1)
