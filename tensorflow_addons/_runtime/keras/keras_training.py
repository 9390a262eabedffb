"""What metrics and training steps need in order to behave alike under both Kerases."""

from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime.keras import private
from tensorflow_addons._runtime.keras.annotations import AnyOptimizer, Variable
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons._runtime.ops import tf_private

if KERAS_3:
    Metric = keras.metrics.Metric
else:

    class Metric(keras.metrics.Metric):  # type: ignore[no-redef]
        """A metric that loads from a SavedModel that holds other variables for it, as 0.23's do."""

        def _trackable_children(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
            # The loader insists on a stored value for every variable that it finds.
            return {} if tf_private.in_load() else super()._trackable_children(*args, **kwargs)

        def load_own_variables(self, store: Any) -> None:
            # tf_keras stores metrics beside the weights. Where 0.23 stored several sums, the
            # metric starts empty, as it does in every epoch and evaluation.
            self.reset_state()
            if len(store.keys()) == 1:
                self._merge(tf.constant(np.asarray(store["0"]), tf.float64))


def _in_session_graph() -> bool:
    return not (tf.inside_function() or tf.compat.v1.executing_eagerly_outside_functions())


def refuse_session_graph(method: str) -> None:
    """In a TensorFlow 1 graph an assignment runs only if it is fetched, so it would be lost."""
    if _in_session_graph():
        raise RuntimeError(
            f"A metric's `{method}` would have no effect in TensorFlow 1's graph mode. Call it "
            "inside a `tf.function`, or with eager execution on."
        )


def add_metric_state(metric: keras.metrics.Metric, shape: tuple[int, ...]) -> Variable:
    """A float64 variable of zeros that each replica updates alone, and that reads as their sum."""
    with tf.init_scope():
        state = metric.add_weight(name="state", shape=shape, initializer="zeros", dtype="float64")
    if KERAS_3:
        # Or a metric that is updated inside a mixed-precision layer would count in float16.
        state._autocast = False
    return state


def accumulate(state: Variable, increment: tf.Tensor) -> None:
    """Adds to a variable that `add_metric_state` made."""
    if not KERAS_3:
        state.assign_add(increment)
    elif private.get("in_stateless_scope")() or isinstance(
        state.value, tf.distribute.DistributedValues
    ):
        state.assign(tf.add(state.value, increment))
    else:
        state.value.assign_add(increment)  # In place, which saves a copy of a large table.


def clear(state: Variable) -> None:
    """Zeroes a variable that `add_metric_state` made."""
    if not KERAS_3 and _in_session_graph():
        keras.backend.set_value(state, np.zeros(state.shape))  # Runs in Keras's session.
    else:
        refuse_session_graph("reset_state")
        state.assign(tf.zeros(state.shape, tf.float64))


def set_direction(metric: keras.metrics.Metric, higher_is_better: bool) -> None:
    """Tells Keras 3's callbacks which way a metric improves. tf_keras goes by its name alone."""
    metric._direction = "up" if higher_is_better else "down"


def scale_for(optimizer: AnyOptimizer, loss: tf.Tensor) -> tf.Tensor:
    """The loss to give to `minimize`. Call it while the tape is recording."""
    return optimizer.scale_loss(loss) if KERAS_3 else loss


def minimize(
    optimizer: AnyOptimizer, loss: tf.Tensor, weights: list[Any], tape: tf.GradientTape
) -> None:
    """Takes the step of a `train_step`."""
    if not KERAS_3:
        optimizer.minimize(loss, weights, tape=tape)
    elif weights:
        optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights, strict=True))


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
