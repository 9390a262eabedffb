"""Adam, and what its relatives share."""

from collections.abc import Sequence

import tensorflow as tf
from numpy.typing import ArrayLike

from tensorflow_addons._runtime.keras.optimizer.slots import Slot
from tensorflow_addons.optimizers import _arguments, _pieces
from tensorflow_addons.optimizers._arguments import Hyper
from tensorflow_addons.optimizers._rule import Rule, Scalars
from tensorflow_addons.optimizers._view import View


class TwoMoments(Rule):
    """A rule with the slots `m` and `v`, and with `vhat`, the peak of `v`, if `amsgrad` is set."""

    amsgrad = False

    def _slot_layout(self) -> Sequence[Slot]:
        return [Slot("m"), Slot("v"), *[Slot("vhat")] * self.amsgrad]

    def _peak(self, view: View, v: tf.Tensor) -> tf.Tensor:
        return _pieces.running_maximum(view, "vhat", v) if self.amsgrad else v

    def _moments(self, view: View, c: Scalars) -> tuple[tf.Tensor, tf.Tensor]:
        """Updates and returns Adam's moments."""
        if self._can_fuse(view):
            self._fused_adam(view, c, c.zero)
            return view.read("m"), view.read("v")
        m = _pieces.moment(view, "m", c.beta_1, view.gradient)
        return m, self._peak(view, _pieces.moment(view, "v", c.beta_2, tf.square(view.gradient)))

    def _can_fuse(self, view: View) -> bool:
        return view.rows is None and not self.amsgrad and view.gradient.dtype == view.variable.dtype

    def _fused_adam(self, view: View, c: Scalars, rate: tf.Tensor) -> None:
        """Adam's step in TensorFlow's one kernel; zero powers turn its own correction off."""
        tf.raw_ops.ResourceApplyAdam(
            var=view.variable.handle,
            m=view.slot("m").handle,
            v=view.slot("v").handle,
            beta1_power=c.zero,
            beta2_power=c.zero,
            lr=rate,
            beta1=c.beta_1,
            beta2=c.beta_2,
            epsilon=c.epsilon,
            grad=view.gradient,
            use_locking=True,
        )

    def set_weights(self, weights: Sequence[ArrayLike]) -> None:
        """Sets the state from `get_weights`. Stored `vhat` slots are dropped without `amsgrad`."""
        try:
            super().set_weights(weights)
        except ValueError:
            count = len(self._untracked.variables)
            if self.amsgrad or len(weights) != 1 + 3 * count:
                raise
            super().set_weights(weights[: 1 + 2 * count])


class Adam(TwoMoments):
    """Adam with epsilon added before the bias correction, as in Keras."""

    _LAZY = False

    def __init__(
        self,
        learning_rate: Hyper,
        beta_1: Hyper,
        beta_2: Hyper,
        epsilon: float,
        amsgrad: bool,
        name: str,
        **kwargs: object,
    ) -> None:
        settings = {"epsilon": _arguments.epsilon(epsilon), "amsgrad": bool(amsgrad)}
        super().__init__(name, learning_rate, _arguments.betas(beta_1, beta_2), settings, **kwargs)

    def _derive(self, c: Scalars) -> dict[str, tf.Tensor]:
        return {"rate": _pieces.corrected_rate(c.lr, c.beta_1, c.beta_2, c.step)}

    def _update(self, view: View, c: Scalars) -> None:
        view = view if self._LAZY else view.densified()
        if self._can_fuse(view):
            self._fused_adam(view, c, c.rate)
            return
        m, v = self._moments(view, c)
        view.subtract(c.rate * m / (tf.sqrt(v) + c.epsilon))
