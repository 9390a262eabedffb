"""Training without a learning rate, by betting on the gradient's sign."""

from collections.abc import Sequence

import tensorflow as tf

from tensorflow_addons._runtime import extremes
from tensorflow_addons._runtime.keras.compat import register
from tensorflow_addons._runtime.keras.optimizer.slots import Slot
from tensorflow_addons.optimizers import _arguments, _pieces
from tensorflow_addons.optimizers._rule import Rule, Scalars
from tensorflow_addons.optimizers._view import View


@register
class COCOB(Rule):
    """COCOB-Backprop: each weight bets a share of its winnings on the sum of its gradients.

    A gradient of zero changes nothing, so a sparse one touches only its rows. See Orabona and
    Tommasi, "Training Deep Networks without Learning Rates Through Coin Betting".

    With weights `w` and gradient `g`:

        largest = max(largest, abs(g))
        sizes += abs(g)
        total += g
        reward = max(reward - g * bet, 0)
        bet = -total / max(sizes + largest, alpha * largest) * (1 + reward / largest)
        w = first_w + bet

    >>> weight = tf.Variable(8.0)
    >>> optimizer = tfa.optimizers.COCOB(alpha=100)
    >>> _ = optimizer.minimize(lambda: 2 * weight, [weight])
    >>> round(float(weight), 3)
    7.99

    Args:
        alpha: At least 1. The first step moves each weight by at most `1 / alpha`.
        use_locking: Has no effect.
        name: The optimizer's name.
        **kwargs: `clipnorm`, `clipvalue` or `global_clipnorm`. `lr` and `decay` have no effect.
    """

    _HAS_LEARNING_RATE = False
    _DECAY_IS_HYPER = False
    _SLOTS_GROUPED_BY_VARIABLE = True

    def __init__(
        self, alpha: float = 100, use_locking: bool = False, name: str = "COCOB", **kwargs: object
    ) -> None:
        super().__init__(name, None, {"alpha": _arguments.scalar(alpha, "alpha", 1)}, {}, **kwargs)

    def _slot_layout(self) -> Sequence[Slot]:
        # "lr" is the largest gradient so far, and "tilde_w" the bet: the distance from the start.
        sums = ["grad_norm_sum", "gradients_sum", "tilde_w", "reward"]
        return [Slot("lr", 1e-8), *map(Slot, sums)]

    def _update(self, view: View, c: Scalars) -> None:
        gradient, old_bet = view.gradient, view.read("tilde_w")
        largest = _pieces.running_maximum(view, "lr", tf.abs(gradient))
        sizes = view.write("grad_norm_sum", view.read("grad_norm_sum") + tf.abs(gradient))
        total = view.write("gradients_sum", view.read("gradients_sum") + gradient)
        reward = view.write(
            "reward", extremes.at_least(view.read("reward") - gradient * old_bet, 0)
        )
        share = tf.math.divide_no_nan(total, tf.maximum(sizes + largest, c.alpha * largest))
        bet = view.write("tilde_w", -share * (1 + tf.math.divide_no_nan(reward, largest)))
        view.subtract(old_bet - bet)
