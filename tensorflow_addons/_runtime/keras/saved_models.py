"""Loads SavedModels and looks into them, and says which stored models Keras would open."""

import sys
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime.keras.compat import KERAS_3, keras

# The layers that `keras.applications` defines and does not export, and a model that has each.
_APPLICATION_LAYERS = {
    "CustomScaleLayer": "InceptionResNetV2",
    "LayerScale": "ConvNeXtTiny",
    "StochasticDepth": "ConvNeXtTiny",
}


def reads_old_h5_files() -> bool:
    """Whether this Keras has the layers of Keras 2, and its way to read `.h5` files."""
    return not KERAS_3


def needs_conversion(keras_version: str) -> bool:
    """Whether a model that this version of Keras wrote is foreign to the Keras in use."""
    return KERAS_3 and keras_version.startswith("2.")


def application_layer(name: str) -> type | None:
    """The layer of that name from `keras.applications`, if there is one."""
    if name not in _APPLICATION_LAYERS:
        return None
    module = getattr(keras.applications, _APPLICATION_LAYERS[name]).__module__
    return getattr(sys.modules[module], name, None)


class _DiscardedOptimizer(tf.Module):
    """Takes the place of a Keras 2 optimizer, whose slots cannot be loaded without one."""

    def add_slot(self, var: tf.Variable, slot_name: str) -> tf.Variable:
        return tf.Variable(0.0, trainable=False, name=slot_name)

    def _create_or_restore_slot_variable(self, **_: object) -> None:
        return None


def accept_keras_2_optimizers() -> None:
    """Lets `tf.saved_model.load` open a Keras 2 model with optimizer slots under Keras 3."""
    loading = tf.__internal__.saved_model.load
    if "optimizer" not in loading.registered_identifiers():
        stand_in = loading.VersionedTypeRegistration(
            lambda proto: _DiscardedOptimizer(), 2, min_producer_version=1, min_consumer_version=1
        )
        # If tf_keras is imported later, its own registration replaces this one.
        loading.register_revived_type("optimizer", lambda obj: False, [stand_in])


def load(path: str) -> Any:
    """`tf.saved_model.load`, also for a Keras 2 model with optimizer slots."""
    accept_keras_2_optimizers()
    return tf.saved_model.load(path)


def is_trackable(value: object) -> bool:
    """Whether checkpoints can follow the object's attributes."""
    return isinstance(value, tf.__internal__.tracking.Trackable)
