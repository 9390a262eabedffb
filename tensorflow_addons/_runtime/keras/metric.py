"""The base of the metrics, and their one variable, over either Keras."""

import contextlib
import functools
import re
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import tf_v1
from tensorflow_addons._runtime.keras import (
    metric_hdf5,
    metric_weights,
    monitors,
    private,
    stored_children,
)
from tensorflow_addons._runtime.keras.annotations import Store, Variable
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons._runtime.ops import tf_private


class _StatefulMetric(keras.metrics.Metric):
    """A metric with a float64 `_state`, which `_merge` adds a stored one to."""

    # Whether `_merge` takes stored states of other shapes than that of `_state`.
    _converts_states = False
    # The variables that 0.23 had in place of `_state`, in its order.
    _SUMS_OF_0_23: tuple[str, ...] = ()

    def __init__(self, **kwargs: object) -> None:
        super().__init__(**kwargs)
        self._state: Variable = None
        metric_hdf5.adapt_loaders(_StatefulMetric)
        metric_weights.keep_fractions_for(self)

    def _merge(self, state: tf.Tensor) -> None:
        raise NotImplementedError

    def _restore(self, state: np.ndarray | tf.Tensor) -> None:
        if self._state is not None:
            clear(self._state)
        self._merge(tf.cast(state, tf.float64))

    def _restore_sum(self, name: str, value: tf.Tensor) -> None:
        """Sets one of `_SUMS_OF_0_23`, unless it follows from the others."""
        part = getattr(self, name)
        if not tf.is_tensor(part):
            part.assign(value)

    def _restore_sums(self, sums: Iterable[tuple[str, np.ndarray | tf.Tensor]]) -> None:
        try:
            for name, value in sums:
                self._restore_sum(name, tf.cast(value, tf.float64))
        except (ValueError, tf.errors.InvalidArgumentError):
            self.reset_state()
            self._warn_of_lost_sums()

    def _warn_of_lost_sums(self) -> None:
        message = f"The stored sums do not fit metric {self.name!r}, so it starts empty."
        warnings.warn(message, stacklevel=2)

    def _convert_other_states(self) -> None:
        """Lets a checkpoint, also one of the bare `variables`, hold a state of another shape."""
        self._converts_states = True
        restore = self._state._restore_from_tensors

        def convert(tensors: dict[str, tf.Tensor]) -> object:
            stored = tensors["VARIABLE_VALUE"]
            if stored.shape.is_compatible_with(self._state.shape):
                return restore(tensors)
            self._restore(stored)
            return None

        self._state._restore_from_tensors = convert

    def _create_state(self, shape: tuple[int, ...]) -> None:
        """Each replica updates the variable alone, and it reads as their sum."""
        # An .h5 file cannot hold two variables of one name.
        scope = contextlib.nullcontext() if KERAS_3 else tf.name_scope(_scope_name(self.name))
        with tf.init_scope(), scope:
            state = self.add_weight(name="state", shape=shape, initializer="zeros", dtype="float64")
        if KERAS_3:
            # Or a metric that is updated inside a mixed-precision layer would count in float16.
            state._autocast = False
        self._state = state

    def _set_direction(self, higher_is_better: bool) -> None:
        """Tells Keras's callbacks which way the metric improves."""
        self._direction = "up" if higher_is_better else "down"


def _scope_name(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]", "_", name).lstrip("_") or "metric"


class _Keras2Metric(_StatefulMetric):
    def __init__(self, **kwargs: object) -> None:
        super().__init__(**kwargs)
        self.__dict__["update_state"] = _without_op(self.update_state)

    def _trackable_children(
        self, save_type: str = "checkpoint", **kwargs: object
    ) -> dict[str, object]:
        # A SavedModel's loader insists on a stored value for every variable that it finds, and
        # 0.23 stored other ones.
        if tf_private.in_load():
            return {}
        children = super()._trackable_children(save_type, **kwargs)
        if save_type != "checkpoint" or not self._converts_states:
            return children
        entry = self.__dict__.setdefault("_checkpoint_entry", _CheckpointEntry(self))
        return {name: entry if child is self._state else child for name, child in children.items()}

    def _lookup_dependency(self, name: str, *args: object) -> object:
        def restore(position: Any) -> None:
            value = position.value_tensors()["VARIABLE_VALUE"]
            position.restore(tf.Variable(value))  # Or TensorFlow would report it as unused.
            self._restore_sums([(name, value)])

        found = super()._lookup_dependency(name, *args)
        is_old_sum = found is None and name in self._SUMS_OF_0_23
        if is_old_sum and tf.executing_eagerly() and not tf_private.in_load():
            stored_children.receive(self, name, restore)
        return found

    def load_own_variables(self, store: Store) -> None:
        # tf_keras stores metrics beside the weights.
        self.reset_state()
        arrays = [np.asarray(store[str(index)]) for index in range(len(store.keys()))]
        if len(arrays) == 1:
            self._restore(arrays[0])
        elif [x.dtype for x in arrays] == [v.dtype.as_numpy_dtype for v in self.weights]:
            for variable, array in zip(self.weights, arrays, strict=True):  # Of a subclass.
                (self._restore if variable is self._state else variable.assign)(array)
        elif len(arrays) == len(self._SUMS_OF_0_23):
            self._restore_sums(zip(self._SUMS_OF_0_23, arrays, strict=True))
        elif any(map(np.any, arrays)):
            self._warn_of_lost_sums()


class _CheckpointEntry(tf.__internal__.tracking.Trackable):
    """Is stored as a metric's variable would be, but restores from a state of any shape."""

    def __init__(self, metric: _StatefulMetric) -> None:
        self._metric = metric

    def _serialize_to_tensors(self) -> dict[str, tf.Tensor]:
        return {"VARIABLE_VALUE": tf.convert_to_tensor(self._metric._state)}

    def _restore_from_tensors(self, restored_tensors: dict[str, tf.Tensor]) -> tf.Operation | None:
        state = restored_tensors["VARIABLE_VALUE"]
        if not tf.executing_eagerly():  # A graph does not know the stored shape.
            return tf.group(self._metric._state.assign(state))
        self._metric._restore(state)
        return None


def _without_op(update_state: Callable[..., object]) -> Callable[..., object]:
    """tf_keras returns the graph's last op, for a session. A `tf.function` cannot return one."""

    @functools.wraps(update_state)
    def update(*args: object, **kwargs: object) -> object:
        op = update_state(*args, **kwargs)
        return None if tf.inside_function() else op

    return update


Metric: Any = _StatefulMetric if KERAS_3 else _Keras2Metric
if not KERAS_3:
    monitors.heed_directions(Metric)


def _in_session_graph() -> bool:
    return not (tf.inside_function() or tf_v1.executing_eagerly_outside_functions())


def refuse_session_graph(method: str) -> None:
    """In a TensorFlow 1 graph an assignment runs only if it is fetched, so it would be lost."""
    if _in_session_graph():
        raise RuntimeError(
            f"A metric's `{method}` would have no effect in TensorFlow 1's graph mode. Call it "
            "inside a `tf.function`, or with eager execution on."
        )


def accumulate(state: Variable, increment: tf.Tensor) -> None:
    """Adds to a metric's variable."""
    if not KERAS_3:
        state.assign_add(increment)
    elif private.get("in_stateless_scope")() or isinstance(
        state.value, tf.distribute.DistributedValues
    ):
        state.assign(tf.add(state.value, increment))
    else:
        state.value.assign_add(increment)  # In place, which saves a copy of a large table.


def clear(variable: Variable) -> None:
    """Zeroes a metric's variable."""
    if not KERAS_3 and _in_session_graph():
        # This runs in Keras's session.
        keras.backend.set_value(variable, np.zeros(tuple(variable.shape)))
    else:
        refuse_session_graph("reset_state")
        variable.assign(tf.zeros(variable.shape, variable.dtype))
