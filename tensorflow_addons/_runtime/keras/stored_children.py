"""Reads what an earlier layout of a checkpoint holds under a name that has no object now."""

from collections.abc import Callable
from typing import Any


def receive(owner: Any, name: str, restore: Callable[[Any], None]) -> None:
    """Has `restore` called with the child's place, if `_lookup_dependency` then returns None."""
    owner._deferred_dependencies[name] = _Receiver(restore)


class _Receiver(list[object]):
    """A list of deferred restores that handles each one at once."""

    def __init__(self, restore: Callable[[object], None]) -> None:
        self._restore = restore

    def append(self, position: object) -> None:
        self._restore(position)

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return list, ()  # A copy of the owner has no restore under way.
