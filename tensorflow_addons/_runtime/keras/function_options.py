"""The function and options of a loss or metric that wraps one, into a config and back."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime.keras.compat import keras


def plain_config(options: Mapping[str, object]) -> dict[str, object]:
    """Turns arrays, tensors and variables into numbers, which every Keras format can store."""

    def plain(value: object) -> object:
        if isinstance(value, (list, tuple)):
            return [plain(item) for item in value]
        is_array = isinstance(value, (np.ndarray, np.generic)) or tf.is_tensor(value)
        return np.asarray(value).tolist() if is_array else value

    return {key: plain(value) for key, value in options.items()}


def revive_callables(config: dict[str, Any], *keys: str) -> dict[str, Any]:
    """Restores the objects in a config. HDF5 files hold just a name under each of `keys`."""

    def revive(key: str, value: object) -> object:
        if isinstance(value, dict) and "class_name" in value:
            return keras.utils.deserialize_keras_object(value)
        if key in keys and isinstance(value, str):
            registered = keras.utils.get_registered_object
            return registered(value) or registered(f"Addons>{value}") or value
        return value

    return {key: revive(key, value) for key, value in config.items()}
