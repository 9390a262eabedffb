"""Initializers, regularizers, constraints and activations, into a layer and back to a config.

An option's kind is the last word of its name, as in `kernel_initializer`.
"""

from typing import Any, TypeVar

from tensorflow_addons._runtime.keras.annotations import Variable
from tensorflow_addons._runtime.keras.compat import keras

_Initializer = TypeVar("_Initializer")

_KINDS = {
    "activation": keras.activations,
    "constraint": keras.constraints,
    "initializer": keras.initializers,
    "regularizer": keras.regularizers,
}


def resolve(**options: object) -> dict[str, Any]:
    """Turns names and configs into Keras objects."""
    resolved = {}
    for name, value in options.items():
        kind = name.rpartition("_")[2]
        try:
            resolved[name] = _KINDS[kind].get(value)
        except (TypeError, ValueError) as error:
            raise ValueError(f"`{name}` is not a Keras {kind}: {error}") from None
        # tf_keras hands back a name that it does not know.
        if not (resolved[name] is None or callable(resolved[name])):
            raise ValueError(f"`{name}` is not a Keras {kind}, got {value!r}.")
    return resolved


def set_options(layer: keras.layers.Layer, **options: object) -> None:
    """Resolves each option and stores it in the attribute of the same name."""
    for name, value in resolve(**options).items():
        setattr(layer, name, value)


def config_of(layer: keras.layers.Layer, *names: str) -> dict[str, object]:
    """Serializes the attributes called `names`."""
    config = {}
    for name in names:
        value, kind = getattr(layer, name), _KINDS.get(name.rpartition("_")[2])
        config[name] = value if kind is None or value is None else kind.serialize(value)
    return config


def option_names(*weights: str) -> list[str]:
    """The names of the initializer, regularizer and constraint of each weight."""
    kinds = ("initializer", "regularizer", "constraint")
    return [f"{weight}_{kind}" for weight in weights for kind in kinds]


def add_weight(
    layer: keras.layers.Layer, name: str, shape: tuple[int, ...], like: str = "", **kwargs: object
) -> Variable:
    """Adds a weight with the layer's `<like>_initializer` and so on; `like` defaults to `name`."""
    options = {
        option.rpartition("_")[2]: getattr(layer, option, None)
        for option in option_names(like or name)
    }
    options["initializer"] = redraw(options["initializer"])
    return layer.add_weight(name=name, shape=shape, **{**options, **kwargs})


def redraw(initializer: _Initializer) -> _Initializer:
    """Copies an unseeded initializer, which would otherwise repeat its first values."""
    if isinstance(initializer, keras.initializers.Initializer) and hasattr(initializer, "seed"):
        config = initializer.get_config()
        if "seed" in config and config["seed"] is None:
            return type(initializer).from_config(config)
    return initializer
