"""Names that layers had before 0.23."""

import warnings
from collections.abc import Callable


def lookup(module: str, **renamed: type) -> Callable[[str], type]:
    """A module's `__getattr__` that gives each class under its old name, with a warning."""

    def find(name: str) -> type:
        if name not in renamed:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        message = f"`{name}` is now called `{renamed[name].__name__}`."
        warnings.warn(message, DeprecationWarning, stacklevel=2)
        return renamed[name]

    return find
