"""How a wrapper shows the settings and methods of the optimizers inside."""

import functools
import inspect
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime.keras.annotations import AnyOptimizer
from tensorflow_addons._runtime.keras.optimizer import settings
from tensorflow_addons._runtime.keras.optimizer.mixins import OptimizerMixin

_EXCLUSIONS = "exclude_from_weight_decay"
# Names that mean a setting on any optimizer, so that they never become a plain attribute.
_SETTINGS = (
    "decay",
    "ema_momentum",
    "ema_overwrite_frequency",
    _EXCLUSIONS,
    "gradient_accumulation_steps",
    "use_ema",
    "weight_decay",
)
# Keras's callbacks would go round a wrapper that has one of these.
_NOT_SHOWN = ("inner_optimizer", "optimizers")


class Forwarding(OptimizerMixin):
    """Reads, sets and calls on the optimizers inside whatever public name the wrapper lacks.

    What a constructor sets is the wrapper's own, so a subclass may have its own `momentum`.
    """

    def __init_subclass__(cls, **kwargs: object) -> None:
        super().__init_subclass__(**kwargs)
        construct = cls.__init__
        if hasattr(construct, "marks_its_end") and "__init__" not in vars(cls):
            return

        @functools.wraps(construct)
        def __init__(self: Forwarding, *args: object, **kwargs: object) -> None:
            is_outermost = not vars(self).get("_constructing")
            self.__dict__["_constructing"] = True
            construct(self, *args, **kwargs)
            if is_outermost:
                self.__dict__.update(_constructing=False, _constructed=True)

        vars(__init__)["marks_its_end"] = True
        cls.__init__ = __init__  # type: ignore[assignment, method-assign]

    def _owns(self, name: str) -> bool:
        is_stored = name in vars(self) or name in vars(self).get("_hyper", ())
        return is_stored or (name != _EXCLUSIONS and hasattr(type(self), name))

    def _forwards(self, name: str) -> bool:
        is_shown = not name.startswith("_") and name not in _NOT_SHOWN
        return is_shown and "_constructed" in vars(self) and not self._owns(name)

    def __getattr__(self, name: str) -> Any:
        if hasattr(type(self), name):  # A property has failed: show why.
            return object.__getattribute__(self, name)
        if self._forwards(name):
            return self._get_inside(name)
        if name in self._INNER_SETTINGS:
            return self._INNER_SETTINGS[name]
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def __setattr__(self, name: str, value: object) -> None:
        if self._forwards(name) and (name in _SETTINGS or _holders_inside(self, name)):
            self._set_inside(name, value)
        else:
            super().__setattr__(name, value)

    @property
    def exclude_from_weight_decay(self) -> Any:
        """That of the optimizers inside."""
        return vars(self)[_EXCLUSIONS] if self._owns(_EXCLUSIONS) else self._get_inside(_EXCLUSIONS)

    @exclude_from_weight_decay.setter
    def exclude_from_weight_decay(self, value: object) -> None:
        self.__dict__[_EXCLUSIONS] = value

    def _get_inside(self, name: str) -> Any:
        holders = _holders_inside(self, name) if "_untracked" in vars(self) else []
        values = [getattr(holder, name) for holder in holders]
        if not values:
            if name in self._INNER_SETTINGS:
                return self._INNER_SETTINGS[name]
            raise self._lacking(name)
        if len(values) > 1 and (name == _EXCLUSIONS or all(map(inspect.ismethod, values))):
            return lambda *args, **kwargs: [method(*args, **kwargs) for method in values]
        if not all(_is_same(values[0], other) for other in values[1:]):
            raise AttributeError(
                f"Each optimizer inside {type(self).__name__} has its own `{name}`. Read it there."
            )
        return values[0]

    def _set_inside(self, name: str, value: object) -> None:
        holders = _holders_inside(self, name)
        if not holders and (tf.is_tensor(value) or value):
            raise self._lacking(name)
        if any(inspect.ismethod(getattr(holder, name)) for holder in holders):
            raise AttributeError(f"`{name}` is a method of an optimizer inside. Call it.")
        for holder in holders:
            # A wrapper inside looks after its own settings.
            follows = isinstance(holder, Forwarding) or settings.is_assignable(holder, name, value)
            if not (follows or _is_same(getattr(holder, name), value)):
                self._outdate_traced_steps(name)
        for holder in holders:
            settings.assign(holder, name, value)

    def _lacking(self, name: str) -> AttributeError:
        return AttributeError(
            f"Neither {type(self).__name__} nor any optimizer inside it has `{name}`."
        )


def _holders_inside(wrapper: AnyOptimizer, name: str) -> list[AnyOptimizer]:
    return [holder for inner in settings.inside(wrapper) for holder in _holders(inner, name)]


def _holders(optimizer: AnyOptimizer, name: str) -> list[AnyOptimizer]:
    """The optimizer, or those inside it, on which the name has an effect."""
    if isinstance(optimizer, Forwarding):
        return [optimizer] if optimizer._owns(name) else _holders_inside(optimizer, name)
    if not settings.inside(optimizer):
        return [optimizer] if settings.obeys(optimizer, name) else []
    # Keras's wrappers have every setting, and read none.
    is_own = name not in _SETTINGS and hasattr(optimizer, name)
    return _holders_inside(optimizer, name) or [optimizer] * is_own


def _is_same(first: object, second: object) -> bool:
    return first is second or (isinstance(first, (int, float, str)) and bool(first == second))
