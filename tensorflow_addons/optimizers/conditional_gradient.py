"""The Frank-Wolfe method, which keeps each variable in a norm ball."""

from collections.abc import Sequence

import tensorflow as tf

from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons._runtime.keras.optimizer.slots import Slot
from tensorflow_addons.optimizers import _arguments, _pieces
from tensorflow_addons.optimizers._arguments import Hyper
from tensorflow_addons.optimizers._rule import Rule, Scalars
from tensorflow_addons.optimizers._view import View


@register
class ConditionalGradient(Rule):
    """The Frank-Wolfe method: moves each variable towards the edge of a norm ball.

    The direction is the point of norm 1 that best agrees with the gradient. A sparse gradient
    touches only its rows. See Ravi et al., "Constrained Deep Learning using Conditional Gradient
    and Applications in Computer Vision".

    With weights `w`, gradient `g` and learning rate `lr`:

        direction = g / (norm(g) + epsilon)  # For "nuclear", the top singular vectors' product.
        w = lr * w - (1 - lr) * lambda_ * direction

    >>> weight = tf.Variable(8.0)
    >>> optimizer = tfa.optimizers.ConditionalGradient(learning_rate=0.5, lambda_=2.0)
    >>> _ = optimizer.minimize(lambda: 2 * weight, [weight])
    >>> round(float(weight), 3)
    3.0

    Args:
        learning_rate: The share of the variable that is kept, so that 1 means no change. A number,
            scalar, function of no arguments, or schedule.
        lambda_: The radius of the ball.
        epsilon: Added to the gradient's Frobenius norm.
        ord: "fro" or "nuclear". The nuclear norm is that of the matrix whose columns are the
            variable's last axis.
        name: The optimizer's name.
        **kwargs: `clipnorm`, `clipvalue`, `global_clipnorm`, `lr` or `decay`.
    """

    _DECAY_IS_HYPER = False

    def __init__(
        self,
        learning_rate: Hyper,
        lambda_: Hyper = 0.01,
        epsilon: float = 1e-7,
        ord: str = "fro",
        name: str = "ConditionalGradient",
        **kwargs: object,
    ) -> None:
        settings = {
            "epsilon": _arguments.epsilon(epsilon),
            "ord": layer_checks.choice(ord, "ord", ["fro", "nuclear"]),
        }
        super().__init__(name, learning_rate, {"lambda_": lambda_}, settings, **kwargs)

    def _slot_layout(self) -> Sequence[Slot]:
        # Unused, but part of the state that 0.23 stored.
        return [Slot("conditional_gradient")]

    def _update(self, view: View, c: Scalars) -> None:
        if self.ord == "fro":
            direction = view.gradient / (tf.sqrt(_pieces.squared_norm(view.gradient)) + c.epsilon)
        else:
            direction = _top_singular_pair(view.gradient)
        view.assign(c.lr * view.weights - (1 - c.lr) * c.lambda_ * direction)


def _top_singular_pair(gradient: tf.Tensor) -> tf.Tensor:
    """The outer product of the first singular vectors, or zeros for a gradient of zero."""
    matrix = tf.reshape(gradient, [-1, gradient.shape[-1] if len(gradient.shape) > 1 else 1])
    values, left, right = tf.linalg.svd(matrix)
    # Not a `matmul`, whose inputs a GPU may round to TF32.
    pair = tf.reduce_sum(left[:, None, :1] * tf.sign(values[:1]) * right[:, :1], axis=-1)
    return tf.reshape(pair, tf.shape(gradient))
