"""A footprint as the op takes it, and the neighbours that it names."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime.checks import layer_checks

# The same limit is in custom_ops/image/morphology/morphology_geometry.h.
_LONGEST_SIDE = 1 << 16


def as_footprint(value: object) -> tuple[tuple[int, ...], str]:
    """Its sides, or one for all axes, and a "0" or a "1" for each cell unless it is a box."""
    if type(value) is int and 1 <= value <= _LONGEST_SIDE:
        return (value,), ""
    known = tf.get_static_value(value) if tf.is_tensor(value) else value
    try:
        array = np.asarray(known)
    except (TypeError, ValueError, NotImplementedError):
        array = np.asarray(None)
    if array.dtype.kind not in "biuf" or array.ndim > 3:
        raise TypeError(
            "`footprint` must be a constant: a side, a side for each axis, or a boolean array of "
            f"two or three axes, got {value!r:.200}."
        )
    is_cells = array.ndim > 1
    given = array.shape if is_cells else array.ravel().tolist()
    sides = tuple(layer_checks.integer(side, "footprint", None) for side in given)
    has_axes = array.ndim == 0 or len(sides) in (2, 3)
    if not (has_axes and all(1 <= side <= _LONGEST_SIDE for side in sides)):
        raise ValueError(
            f"`footprint` must have two or three sides from 1 to {_LONGEST_SIDE}, got {sides}."
        )
    if not is_cells:
        return sides, ""
    cells = array != 0
    if not cells.any() or (cells != array).any():
        raise ValueError(
            f"`footprint` must hold booleans, or 0 and 1, and not only zeros, got {value!r:.200}."
        )
    return sides, "" if cells.all() else (cells.astype("uint8") + ord("0")).tobytes().decode()


class Run(NamedTuple):
    """Neighbours along a row."""

    length: int
    start: tuple[int, ...]  # Along each axis, from the corner of the window.


class Window(NamedTuple):
    """The neighbours of one dilation or erosion."""

    margins: list[tuple[int, int]]  # How far it reaches along each axis, before and after.
    runs: list[Run]  # The shortest first. A box has none.

    @classmethod
    def of(
        cls, sides: Sequence[int], mask: str, erodes: bool, sizes: Sequence[int | None]
    ) -> "Window":
        """A dilation takes the footprint mirrored. A box ends where it could meet no pixel."""
        margins = [(side // 2, (side - 1) // 2) for side in sides]
        margins = margins if erodes else [(after, before) for before, after in margins]
        if not mask:
            most = [size - 1 if size else _LONGEST_SIDE for size in sizes]
            pairs = zip(margins, most, strict=True)
            return cls([(min(before, n), min(after, n)) for (before, after), n in pairs], [])
        cells = np.frombuffer(mask.encode(), "uint8").reshape(sides) == ord("1")
        changes = np.diff(cells if erodes else np.flip(cells), prepend=False, append=False)
        edges = np.argwhere(changes).tolist()
        ends = zip(edges[::2], edges[1::2], strict=True)
        return cls(margins, sorted(Run(end[-1] - start[-1], tuple(start)) for start, end in ends))
