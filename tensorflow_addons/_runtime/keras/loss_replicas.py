"""Keeps the step and the log of a compiled loss from growing with the number of replicas.

Both Kerases sum the replicas' gradients. tf_keras divides a loss whose `reduction` is a mean by
their number, and logs it undivided. Keras 3 leaves that division to the loss, and multiplies
whatever it gets by their number for the log. A direct call is left to its caller.
"""

import functools
from collections.abc import Callable
from typing import ParamSpec

import tensorflow as tf

from tensorflow_addons._runtime.keras import private
from tensorflow_addons._runtime.keras.compat import KERAS_3

_Arguments = ParamSpec("_Arguments")
_TRAINER = "compile_loss"  # The name scope in which Keras 3 calls the losses of a model.


def in_trainer(loss: object) -> bool:
    """Whether a compiled model is calling the loss, on one of several replicas."""
    if _replicas() == 1:
        return False
    return _in_scope(_TRAINER) if KERAS_3 else is_compiled_by_tf_keras(loss)


def is_compiled_by_tf_keras(loss: object) -> bool:
    """Whether a tf_keras model has taken the loss as its own."""
    return getattr(loss, "_allow_sum_over_batch_size", False)


def share(mean: tf.Tensor) -> tf.Tensor:
    """What the trainer must get of a mean over one replica's part of the batch."""
    return private.get("scale_loss_for_distribution")(mean) if KERAS_3 else mean


def logged_as_mean(losses: tf.Tensor) -> tf.Tensor:
    """What the trainer must get of unreduced losses, whose gradients rightly add up."""
    return tf.grad_pass_through(share)(losses) if KERAS_3 else losses


def weighted_over_replicas(mean: tf.Tensor, weight: tf.Tensor) -> tf.Tensor:
    """The weighted mean of all replicas' means, whose gradient is right once they are averaged."""
    weight = tf.stop_gradient(tf.cast(weight, mean.dtype))
    own = tf.stack([tf.stop_gradient(mean) * weight, weight])
    total, weights = tf.unstack(tf.distribute.get_replica_context().all_reduce("SUM", own), 2)
    part = mean * tf.math.divide_no_nan(weight * _replicas(), weights)
    return tf.grad_pass_through(lambda _: tf.math.divide_no_nan(total, weights))(part)


def of_whole_batch(function: Callable[_Arguments, tf.Tensor]) -> Callable[_Arguments, tf.Tensor]:
    """Decorates a function that gives one mean, which Keras 3's own wrapper would not divide."""

    @functools.wraps(function)
    def call(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> tf.Tensor:
        loss = function(*args, **kwargs)
        is_compiled = KERAS_3 and _replicas() > 1 and _in_scope(f"{_TRAINER}/{function.__name__}")
        return share(loss) if is_compiled else loss

    return call


def _replicas() -> int:
    context = tf.distribute.get_replica_context()
    return 1 if context is None else context.num_replicas_in_sync


def _in_scope(innermost: str) -> bool:
    return f"/{private.get('current_path')()}".endswith(f"/{innermost}")
