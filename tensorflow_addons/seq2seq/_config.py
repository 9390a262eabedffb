"""The parts of a config that are not plain values."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime.keras.annotations import CustomObjects
from tensorflow_addons._runtime.keras.compat import keras


def store_layer(layer: keras.layers.Layer, name: str) -> object:
    """The config of a layer, or the name of a function."""
    if isinstance(layer, keras.layers.Layer):
        return keras.utils.serialize_keras_object(layer)
    return store_function(layer, name)


def store_function(function: Callable[..., object] | None, name: str) -> str | None:
    """The name under which a function is registered with Keras."""
    if function is None:
        return None
    if hasattr(function, "__name__"):
        key = keras.utils.get_registered_name(function)
        if keras.utils.get_registered_object(key) is function:
            return key
    # Keras takes this error to mean that there is no config, and still exports the model.
    raise NotImplementedError(
        f"Cannot store `{name}`={function!r:.200} in a config. Use a function that is registered "
        "with `keras.utils.register_keras_serializable`, or save the weights alone."
    )


def store_value(value: object) -> object:
    """A tensor's or variable's present value as Python numbers."""
    return tf.convert_to_tensor(value).numpy().tolist() if tf.is_tensor(value) else value


def with_class_of(config: dict[str, Any], custom_objects: CustomObjects) -> dict[str, Any]:
    """Adds the class that a config names, which tf_keras's HDF5 loader seeks by its bare name."""
    cls = keras.utils.get_registered_object(config.get("registered_name") or "")
    return {**({config["class_name"]: cls} if cls else {}), **(custom_objects or {})}


def revive(
    config: dict[str, Any], *names: str, custom_objects: CustomObjects = None
) -> dict[str, Any]:
    """A copy of `config` with the layers and functions under `names` restored."""

    def restore(name: str, value: Any) -> Any:
        if isinstance(value, (list, tuple)):
            return [restore(name, item) for item in value]
        if isinstance(value, dict):
            known = with_class_of(value, custom_objects)
            return keras.layers.deserialize(value, custom_objects=known)
        if not isinstance(value, str):
            return value
        function = keras.utils.get_registered_object(value, custom_objects)
        if function is None:
            raise ValueError(f"`{name}` is {value!r}, which is not registered with Keras.")
        return function

    return {key: restore(key, value) if key in names else value for key, value in config.items()}
