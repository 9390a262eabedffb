"""Refuses a subclass that overrides a private method of 0.23 which nothing here calls."""

from typing import ClassVar

_NOT_THE_USERS = ("builtins", "keras.", "tensorflow.", "tensorflow_addons.", "tf_keras.")


class RefusesDeadHooks:
    """A base for classes that list such methods under the public one that used to call them."""

    _DEAD_HOOKS: ClassVar[dict[str, str]] = {}

    def __init_subclass__(cls, **kwargs: object) -> None:
        super().__init_subclass__(**kwargs)
        theirs = [c for c in cls.__mro__ if not c.__module__.startswith(_NOT_THE_USERS)]
        defined = {name for base in theirs for name in vars(base)}
        for caller, hooks in cls._DEAD_HOOKS.items():
            # With a caller of its own, the subclass may well use the method itself.
            if caller not in defined and (dead := defined.intersection(hooks.split())):
                raise TypeError(
                    f"{cls.__name__} overrides `{min(dead)}`, which would never be called. "
                    f"Override `{caller}` instead."
                )
