"""What losses and metrics need from Keras that it keeps private or that its versions do apart."""

from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime.keras_compat import KERAS_3, keras

if KERAS_3:
    from keras.src.losses import loss as _keras_loss

    Metric = keras.metrics.Metric
else:
    from tensorflow.python.distribute.load_context import in_load_context

    class Metric(keras.metrics.Metric):  # type: ignore[no-redef]
        """A metric that loads from a SavedModel that holds other variables for it, as 0.23's do."""

        def _trackable_children(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
            # The loader insists on a stored value for every variable that it finds.
            return {} if in_load_context() else super()._trackable_children(*args, **kwargs)


def mask_of(tensor: Any) -> tf.Tensor | None:
    """The mask that a layer attached to its output."""
    return getattr(tensor, "_keras_mask", None)


def copy_mask(source: Any, target: tf.Tensor) -> tf.Tensor:
    """Attaches the mask of `source` to `target`, and returns that."""
    if mask_of(source) is not None:
        target._keras_mask = mask_of(source)
    return target


def share_of_replica(mean_loss: tf.Tensor) -> tf.Tensor:
    """Divides by the number of replicas, in the Keras 3 releases that leave this to the loss."""
    scale = getattr(_keras_loss, "scale_loss_for_distribution", None)
    return scale(mean_loss) if scale else mean_loss


def add_metric_state(metric: Any, shape: tuple[int, ...]) -> Any:
    """A float64 variable of zeros that each replica updates alone, and that reads as their sum."""
    with tf.init_scope():
        state = metric.add_weight(name="state", shape=shape, initializer="zeros", dtype="float64")
    if KERAS_3:
        # Or a metric that is updated inside a mixed-precision layer would count in float16.
        state._autocast = False
    return state


def accumulate(state: Any, increment: tf.Tensor) -> None:
    """Adds to a variable that `add_metric_state` made."""
    if KERAS_3:
        state.assign(tf.add(state.value, increment))
    else:
        state.assign_add(increment)


def plain_config(options: dict[str, Any]) -> dict[str, Any]:
    """Turns arrays, tensors and variables into numbers, which every Keras format can store."""

    def plain(value: Any) -> Any:
        if isinstance(value, (list, tuple)):
            return [plain(item) for item in value]
        is_array = isinstance(value, (np.ndarray, np.generic)) or tf.is_tensor(value)
        return np.asarray(value).tolist() if is_array else value

    return {key: plain(value) for key, value in options.items()}


def revive_callables(config: dict[str, Any], *keys: str) -> dict[str, Any]:
    """Restores the objects in a config. HDF5 files hold just a name under each of `keys`."""

    def revive(key: str, value: Any) -> Any:
        if isinstance(value, dict) and "class_name" in value:
            return keras.utils.deserialize_keras_object(value)
        if key in keys and isinstance(value, str):
            registered = keras.utils.get_registered_object
            return registered(value) or registered(f"Addons>{value}") or value
        return value

    return {key: revive(key, value) for key, value in config.items()}
