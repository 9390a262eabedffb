"""What training steps, and the configs of losses and metrics, need under either Keras."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime.keras.annotations import AnyOptimizer, Variable
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras


def scale_for(optimizer: AnyOptimizer, loss: tf.Tensor) -> tf.Tensor:
    """The loss to give to `minimize`. Call it while the tape is recording."""
    return optimizer.scale_loss(loss) if KERAS_3 else loss


def minimize(
    optimizer: AnyOptimizer, loss: tf.Tensor, weights: list[Variable], tape: tf.GradientTape
) -> None:
    """Takes the step of a `train_step`."""
    if not KERAS_3:
        optimizer.minimize(loss, weights, tape=tape)
    elif weights:
        optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights, strict=True))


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
