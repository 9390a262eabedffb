"""What a `train_step` of our own needs under either Keras."""

import tensorflow as tf

from tensorflow_addons._runtime.keras.annotations import AnyOptimizer, Variable
from tensorflow_addons._runtime.keras.compat import KERAS_3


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
