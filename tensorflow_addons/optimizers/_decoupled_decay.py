"""Weight decay that is a step of its own, for any optimizer class."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

import tensorflow as tf
from typing_extensions import Self

from tensorflow_addons._runtime.keras.annotations import CustomObjects, Gradient, Variable
from tensorflow_addons._runtime.keras.optimizer import WrapperBase, gradients, overrides, stock
from tensorflow_addons._runtime.keras.optimizer.configs import with_schedules
from tensorflow_addons._runtime.keras.optimizer.mixins import Hyperparameters, as_float64, is_legacy
from tensorflow_addons._runtime.keras.variables import key_of, variables_among
from tensorflow_addons.optimizers import _arguments
from tensorflow_addons.optimizers._arguments import Hyper
from tensorflow_addons.optimizers._exclusions import Excluding
from tensorflow_addons.optimizers._rule import Rule
from tensorflow_addons.optimizers._view import View, compute_dtype


class DecoupledWeightDecayExtension(Excluding, Hyperparameters):
    """A mixin that takes `weight_decay * variable` off each variable before its update.

    Unlike Keras's `weight_decay`, this is not multiplied by the learning rate: give both a
    schedule if they should fall together. A sparse gradient decays only its rows. List the mixin
    before the optimizer class. See Loshchilov and Hutter, "Decoupled Weight Decay Regularization".

    Args:
        weight_decay: A number, scalar, function of no arguments, or schedule.
        exclude_from_weight_decay: Regular expressions. A variable does not decay if one is found
            in its path, such as `dense/bias`.
        **kwargs: The arguments of the optimizer class.
    """

    _decay_only: frozenset[str] | None = None

    def __init__(
        self,
        weight_decay: Hyper,
        exclude_from_weight_decay: Iterable[str] | None = None,
        **kwargs: object,
    ) -> None:
        if isinstance(self, WrapperBase):
            raise TypeError("A wrapper cannot decay weights. Extend the optimizer inside it.")
        overrides.refuse_uncalled(self)
        if "lr" in kwargs:
            kwargs["learning_rate"] = kwargs.pop("lr")
        if kwargs.get("decay") and not (isinstance(self, Rule) or is_legacy(self)):
            raise TypeError("This optimizer class has no argument `decay`. Use a schedule.")
        super().__init__(**kwargs)
        self._add_hyper("weight_decay", _arguments.scalar(weight_decay, "weight_decay"))
        self._start_exclusions(exclude_from_weight_decay)

    def minimize(
        self,
        loss: tf.Tensor | Callable[[], tf.Tensor],
        var_list: gradients.Variables,
        grad_loss: tf.Tensor | None = None,
        name: str | None = None,
        decay_var_list: Iterable[Variable] | None = None,
        tape: tf.GradientTape | None = None,
    ) -> object:
        """Takes one step on `loss`: a function of no arguments, or a tensor that `tape` saw.

        `decay_var_list` is as in `apply_gradients`.
        """
        pairs = gradients.differentiate(self, loss, var_list, grad_loss, tape)
        # Only what was given goes on, so that a subclass's `apply_gradients` may supply the rest.
        options: dict[str, Any] = {"name": name, "decay_var_list": decay_var_list}
        return self.apply_gradients(pairs, **{k: v for k, v in options.items() if v is not None})

    @tf.autograph.experimental.do_not_convert
    def apply_gradients(
        self,
        grads_and_vars: Iterable[tuple[Gradient | None, Variable]],
        name: str | None = None,
        decay_var_list: Iterable[Variable] | None = None,
        **kwargs: object,
    ) -> object:
        """Decays the variables and takes one step.

        Args:
            grads_and_vars: Pairs of a gradient and its variable.
            name: A name for the ops, under tf_keras.
            decay_var_list: The variables to decay. If it is given, it takes the place of
                `exclude_from_weight_decay`.
            **kwargs: Passed to the optimizer class.
        """
        pairs = list(grads_and_vars)
        if isinstance(self, Rule):
            kwargs["name"] = name
        else:
            pairs, kwargs = stock.arguments_of_step(pairs, {**kwargs, "name": name})
        if decay_var_list is not None:
            self._decay_only = frozenset(map(key_of, variables_among(decay_var_list)))
        try:
            return super().apply_gradients(pairs, **kwargs)
        finally:
            self._decay_only = None

    def _do_use_weight_decay(self, variable: Variable) -> bool:
        if self._decay_only is not None:
            return key_of(variable) in self._decay_only
        return super()._do_use_weight_decay(variable)

    @tf.autograph.experimental.do_not_convert
    def _before_update(self, strategy: tf.distribute.Strategy, pairs: gradients.Pairs) -> None:
        super()._before_update(strategy, pairs)

        @functools.cache
        def rate(dtype: tf.DType) -> tf.Tensor:
            return tf.cast(as_float64(self._decayed_wd(dtype)), dtype)

        def decay(variable: Variable, gradient: Gradient, rate: tf.Tensor) -> None:
            if not isinstance(self, Rule):
                gradient = gradients.without_duplicates(gradient)
            view = View(variable, gradient)
            view.subtract(rate * view.weights)

        for gradient, variable in pairs:
            if self._do_use_weight_decay(self._model_variable(variable)):
                update = functools.partial(decay, rate=rate(compute_dtype(variable.dtype)))
                strategy.extended.update(variable, update, args=(gradient,), group=False)

    def get_config(self) -> dict[str, object]:
        """The optimizer class's config, with the decay's settings."""
        return {
            "exclude_from_weight_decay": None,
            **super().get_config(),
            "weight_decay": self._hyper_config("weight_decay"),
        }

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: CustomObjects = None) -> Self:
        """Rebuilds the optimizer, and a schedule for the decay if it had one."""
        return super().from_config(with_schedules(config, custom_objects), custom_objects)
