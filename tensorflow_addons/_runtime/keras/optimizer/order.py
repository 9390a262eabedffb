"""Finds stored variables again by their paths, in whatever order they now come."""

import collections
from collections.abc import Sequence


def alike(first: str, second: str) -> bool:
    """Whether two paths differ at most in the enclosing models that one of them names."""
    short, long = sorted([first, second], key=len)
    return short == long or ("/" in short and long.endswith(f"/{short}"))


def stored_positions(stored: Sequence[str], paths: Sequence[str]) -> list[int]:
    """Where each of `paths` is in `stored`. Unless all are found, the order is taken to be kept."""
    unchanged = list(range(len(paths)))
    if len(stored) != len(paths) or all(map(alike, stored, paths)):
        return unchanged
    free = collections.defaultdict(list)
    for position, path in enumerate(stored):
        free[_ending(path)].append(position)
    found = []
    for path in paths:
        candidates = [each for each in free[_ending(path)] if alike(stored[each], path)]
        if not candidates:
            return unchanged
        found.append(candidates[0])
        free[_ending(path)].remove(candidates[0])
    return found


def _ending(path: str) -> tuple[str, ...]:
    return tuple(path.split("/")[-2:])
