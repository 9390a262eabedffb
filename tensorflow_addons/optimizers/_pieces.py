"""The arithmetic that update rules are made of."""

import tensorflow as tf

from tensorflow_addons._runtime import extremes
from tensorflow_addons._runtime.checks import widen
from tensorflow_addons.optimizers._view import View


def moment(
    view: View,
    name: str,
    beta: tf.Tensor,
    sample: tf.Tensor,
    decay_all_rows: bool = False,
    plus: tf.Tensor | None = None,
) -> tf.Tensor:
    """Updates and returns the moving average `beta * old + (1 - beta) * sample + plus`."""
    new = beta * view.read(name) + (1 - beta) * sample
    if decay_all_rows and view.rows is not None:
        whole = view.all_rows()
        whole.write(name, beta * whole.read(name))
    return view.write(name, new if plus is None else new + plus)


def running_maximum(view: View, name: str, values: tf.Tensor) -> tf.Tensor:
    """Updates and returns the largest values so far."""
    return view.write(name, extremes.maximum(view.read(name), values))


def bias(beta: tf.Tensor, step: tf.Tensor) -> tf.Tensor:
    """The share of its samples' size that a moment has reached, `step` steps from zero."""
    return 1 - beta**step


def corrected_rate(
    lr: tf.Tensor, beta_1: tf.Tensor, beta_2: tf.Tensor, step: tf.Tensor
) -> tf.Tensor:
    """The learning rate with the bias corrections of both moments folded in."""
    return lr * tf.sqrt(bias(beta_2, step)) / bias(beta_1, step)


def squared_norm(values: tf.Tensor) -> tf.Tensor:
    """The sum of squares, in one pass."""
    return 2 * tf.nn.l2_loss(values)


def trust_ratio(weights: tf.Tensor, direction: tf.Tensor, default: tf.Tensor) -> tf.Tensor:
    """The norm of `weights` over that of `direction`, or `default` if either is zero."""
    top, bottom = tf.nn.l2_loss(weights), tf.nn.l2_loss(direction)
    return tf.where((top > 0) & (bottom > 0), tf.sqrt(top) * tf.math.rsqrt(bottom), default)


def proximal(weights: tf.Tensor, rate: tf.Tensor, l1: tf.Tensor, l2: tf.Tensor) -> tf.Tensor:
    """The proximal step of the penalty `l1 * |w| + l2 * w**2 / 2`."""
    return tf.sign(weights) * extremes.at_least(tf.abs(weights) - rate * l1, 0) / (1 + rate * l2)


def towards(start: tf.Variable, end: tf.Variable, share: tf.Tensor) -> tf.Tensor:
    """`start + share * (end - start)`, which is exact where `share` or the distance is zero."""
    origin, goal = widen(tf.convert_to_tensor(start)), widen(tf.convert_to_tensor(end))
    return tf.cast(origin + tf.cast(share, origin.dtype) * (goal - origin), start.dtype)
