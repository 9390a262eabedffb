"""Keeps a stored config from naming code that the program has not offered.

tf_keras and early Keras 3 import whichever module a config names, even in safe mode, and hand back
any function in it.
"""

import contextlib
import functools
import inspect
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime.keras import private

_KERAS_PACKAGES = ("keras", "tf_keras")
# The parts of Keras whose functions only compute.
_MATHS = {"activations", "constraints", "initializers", "losses", "metrics", "ops", "regularizers"}


def is_on() -> bool:
    """True unless the user has turned it off."""
    setting = private.get("in_safe_mode")()
    return _argument_of_load_model() if setting is None else setting is not False


def _argument_of_load_model() -> bool:
    """For an `.h5` file, tf_keras takes `safe_mode` and passes it on to nothing."""
    code, frame = inspect.unwrap(tf.keras.models.load_model).__code__, inspect.currentframe()
    while frame is not None and frame.f_code is not code:
        frame = frame.f_back
    return frame is None or frame.f_locals.get("safe_mode") is not False


def scope(on: bool) -> contextlib.AbstractContextManager[None]:
    """Sets the mode for all that is loaded inside."""
    return private.get("SafeModeScope")(on)


def refusal(deed: str, remedy: str = "") -> ValueError:
    """The error for a config that does `deed`."""
    return ValueError(
        f"The stored model {deed}, which is unsafe. {remedy}If you trust the file, pass "
        "`safe_mode=False` to `tfa.migrate.load_model`"
    )


def dicts_in(value: object) -> Iterator[Mapping[str, Any]]:
    """Every dict in a nested config."""
    if isinstance(value, Mapping):
        yield value
        value = list(value.values())
    for item in value if isinstance(value, (list, tuple)) else ():
        yield from dicts_in(item)


def screen(config: object, custom_objects: dict[str, object] | None = None) -> None:
    """In safe mode, raises if rebuilding `config` could import a module or reach foreign code."""
    for stored in dicts_in(config) if is_on() else ():
        if "class_name" in stored and stored.get("module"):
            _screen_object(stored, custom_objects)


def screen_configs_of(cls: type) -> None:
    """Makes the `from_config` of a class, its own or inherited, screen what it is given."""
    own = vars(cls).get("from_config")
    function = cls.from_config.__func__  # type: ignore[attr-defined]

    @functools.wraps(function)
    def from_config(actual: type, config: object, *args: Any, **kwargs: Any) -> object:
        screen(config, args[0] if args else kwargs.get("custom_objects"))
        rebuild = own.__get__(None, actual) if own else super(cls, actual).from_config  # type: ignore[arg-type]
        return rebuild(config, *args, **kwargs)

    # Keras looks for `custom_objects` among the parameters, and not through `__wrapped__`.
    vars(from_config)["__signature__"] = inspect.signature(function)
    cls.from_config = classmethod(from_config)  # type: ignore[attr-defined]


def _screen_object(stored: Mapping[str, Any], custom_objects: dict[str, object] | None) -> None:
    module, name = str(stored["module"]), stored["class_name"]
    key = stored.get("registered_name", name)
    if name == "function":
        key = name = stored.get("config")
    elif name == "__typespec__":
        name = stored.get("spec_name")
    if isinstance(key, str) and tf.keras.utils.get_registered_object(key, custom_objects):
        return
    homes = _homes(module)
    if not homes:
        raise refusal(f"would import the module {module!r}", "Import it yourself first. ")
    for path in {str(name), str(stored.get("registered_name"))}:
        for found in (_member(home, path) for home in homes):
            if not (found is None or _is_harmless(found, stored["class_name"] == "function")):
                raise refusal(f"names `{module}.{path}`", "Pass it in `custom_objects`. ")


def _homes(module: str) -> list[object]:
    """What is already loaded under that name. Either Keras reads `keras` as its own."""
    package, _, inside = module.partition(".")
    homes: list[object] = [sys.modules.get(module)]
    if package in _KERAS_PACKAGES:
        own = f"{private.PACKAGE}.{inside}".rstrip(".")
        homes = [sys.modules.get(own), _member(tf.keras, inside)]
    return [home for home in homes if inspect.ismodule(home)]


def _member(home: object, path: str) -> object:
    for name in filter(None, path.split(".")):
        home = getattr(home, name, None) if home is not None else None
    return home


def _is_harmless(found: object, as_function: bool) -> bool:
    if inspect.isclass(found):
        # As a function, a class would be constructed past its `from_config`.
        return not as_function
    package, *inside = str(getattr(found, "__module__", "")).split(".")
    return package in _KERAS_PACKAGES and not _MATHS.isdisjoint(inside[:2])
