"""Refuses an override that would never be called, and so would silently do nothing."""

from collections.abc import Iterable

from tensorflow_addons._runtime.keras.optimizer.overrides import is_overridden


def refuse_uncalled(instance: object, methods: Iterable[str], instead: str) -> None:
    """Raises if a user's class defines one of `methods`, but not `instead`, which may call it."""
    for method in methods:
        if is_overridden(instance, method) and not is_overridden(instance, instead):
            raise TypeError(
                f"{type(instance).__name__} overrides `{method}`, which would never be called. "
                f"Override `{instead}` instead."
            )
