"""Loads SavedModels and looks into them."""

from typing import Any

import tensorflow as tf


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
