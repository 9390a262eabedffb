"""The randomized leaky ReLU activation."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.compat import enclosing_training_flag, register_activation
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons._runtime.ops import seeds
from tensorflow_addons.utils.types import Number, TensorLike


@register_activation
@accepts_keras_tensors
def rrelu(
    x: TensorLike,
    lower: Number = 0.125,
    upper: Number = 0.3333333333333333,
    training: bool | tf.Tensor | None = None,
    seed: seeds.Seed = None,
    rng: tf.random.Generator | None = None,
) -> tf.Tensor:
    """A leaky ReLU whose negative slope is random in training (arXiv:1505.00853).

    >>> tfa.activations.rrelu([-1.0, 2.0], 0.25, 0.75, training=False).numpy().tolist()
    [-0.5, 2.0]

    Args:
        x: A floating-point tensor.
        lower: The least slope.
        upper: The greatest slope.
        training: Whether to draw a slope for each element, or to use the mean slope. None
            follows the Keras layer that is being called, and is False outside one.
        seed: An integer for a repeatable sequence of draws, or a pair of integers for one fixed
            draw. It serves when there is no `rng`.
        rng: A generator to draw from.

    Returns:
        A tensor with the shape and dtype of `x`.
    """
    x = checks.as_float_tensor(x, "x")
    seed = seeds.check(seed)
    wide = checks.widen(x)
    low, high = checks.cast_like(lower, "lower", wide), checks.cast_like(upper, "upper", wide)
    checks.require(low <= high, "`lower` must not exceed `upper`; got", low, high)

    def random_slope() -> tf.Tensor:
        if rng is None:
            return seeds.uniform(tf.shape(x), low, high, wide.dtype, seed)
        return rng.uniform(tf.shape(x), low, high, wide.dtype)

    def mean_slope() -> tf.Tensor:
        return (low + high) / 2

    if training is None:
        training = enclosing_training_flag()
    if tf.is_tensor(training):
        slope = tf.cond(
            tf.cast(training, tf.bool), random_slope, lambda: mean_slope() + tf.zeros_like(wide)
        )
    else:
        slope = random_slope() if training else mean_slope()
    return tf.cast(wide * tf.where(wide >= 0, tf.ones((), wide.dtype), slope), x.dtype)
