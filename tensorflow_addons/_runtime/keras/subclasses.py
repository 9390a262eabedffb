"""Refuses an override that would never be called, and so would silently do nothing."""

from collections.abc import Iterable
from typing import ClassVar

_LIBRARIES = ("keras", "tf_keras", "tensorflow", "tensorflow_addons")


def is_overridden(instance: object, method: str) -> bool:
    """Whether a class of the user's defines the method."""
    return _user_defines(type(instance), method)


def refuse_uncalled(instance: object, methods: Iterable[str], instead: str) -> None:
    """Raises if a user's class defines one of `methods`, but not `instead`, which may call it."""
    _refuse(type(instance), methods, instead)


class RefusesDeadHooks:
    """Raises as `refuse_uncalled` does, as soon as a subclass is defined.

    `_DEAD_HOOKS` lists private methods of 0.23 under the public one that called them.
    """

    _DEAD_HOOKS: ClassVar[dict[str, str]] = {}

    def __init_subclass__(cls, **kwargs: object) -> None:
        super().__init_subclass__(**kwargs)
        for caller, hooks in cls._DEAD_HOOKS.items():
            _refuse(cls, hooks.split(), caller)


def _refuse(cls: type, methods: Iterable[str], instead: str) -> None:
    for method in methods:
        if _user_defines(cls, method) and not _user_defines(cls, instead):
            raise TypeError(
                f"{cls.__name__} overrides `{method}`, which would never be called. "
                f"Override `{instead}` instead."
            )


def _user_defines(cls: type, method: str) -> bool:
    return any(method in vars(base) and _is_users(base) for base in cls.__mro__)


def _is_users(cls: type) -> bool:
    packages = cls.__module__.split(".")
    return cls is not object and (packages[0] not in _LIBRARIES or "tests" in packages)
