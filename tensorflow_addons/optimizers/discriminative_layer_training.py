"""A different optimizer for each part of a model."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
import tensorflow as tf
from typing_extensions import Self

from tensorflow_addons._runtime.keras.annotations import AnyOptimizer, CustomObjects, Variable
from tensorflow_addons._runtime.keras.compat import keras, register
from tensorflow_addons._runtime.keras.optimizer import settings, stock
from tensorflow_addons._runtime.keras.optimizer.configs import serialized, with_schedules
from tensorflow_addons._runtime.keras.optimizer.gradients import Pairs
from tensorflow_addons._runtime.keras.variables import key_of, path_of
from tensorflow_addons.optimizers._routing import Routing, weights_of
from tensorflow_addons.optimizers._wrapper import Delegate, Wrapper

_Item = TypeVar("_Item")


@register
class MultiOptimizer(Wrapper):
    """Updates each layer with the optimizer that it is paired with, and others not at all.

    `learning_rate` is that of the first optimizer whose rate is not zero or a schedule. Setting it,
    as `ReduceLROnPlateau` and `LearningRateScheduler` do, changes all such rates in proportion.

    >>> body, head = tf.keras.layers.Dense(4), tf.keras.layers.Dense(1)
    >>> slow, fast = tf.keras.optimizers.SGD(0.25), tf.keras.optimizers.Adam(1.0)
    >>> optimizer = tfa.optimizers.MultiOptimizer([(slow, body), (fast, head)])
    >>> optimizer.learning_rate = 0.125
    >>> float(fast.learning_rate.numpy())
    0.5

    Args:
        optimizers_and_layers: Pairs of an optimizer and a layer, a model or a list of layers.
            No variable may belong to two optimizers.
        optimizer_specs: In place of those, a list of results of `create_optimizer_spec`.
        name: The wrapper's name.
        **kwargs: `clipnorm`, `clipvalue`, `global_clipnorm` or `lr`.
    """

    def __init__(
        self,
        optimizers_and_layers: Sequence[
            tuple[AnyOptimizer, keras.layers.Layer | Sequence[keras.layers.Layer]]
        ]
        | None = None,
        optimizer_specs: Sequence[dict[str, Any]] | None = None,
        name: str = "MultiOptimizer",
        **kwargs: object,
    ) -> None:
        if (optimizers_and_layers is None) == (optimizer_specs is None):
            raise ValueError("Pass exactly one of `optimizers_and_layers` and `optimizer_specs`.")
        specs = [self.create_optimizer_spec(*pair) for pair in optimizers_and_layers or ()]
        specs += [self.maybe_initialize_optimizer_spec(spec) for spec in optimizer_specs or ()]
        if not specs:
            raise ValueError("`optimizers_and_layers` or `optimizer_specs` must not be empty.")
        optimizers = list({id(spec["optimizer"]): spec["optimizer"] for spec in specs}.values())
        if len(set(map(stock.holds_loss_scaler, optimizers))) > 1:
            raise ValueError(
                "All of `optimizers_and_layers` or none must have a `LossScaleOptimizer`, since "
                "they share one loss. It can also go around the `MultiOptimizer`."
            )
        learning_rate = kwargs.pop("lr", None)
        super().__init__(name, {f"optimizer_{i}": o for i, o in enumerate(optimizers)}, **kwargs)
        self._routing = Routing(_merged(specs))
        layers = [spec.get("layers", ()) for spec in self.optimizer_specs]
        _refuse_overlap(
            [[w for x in own if x.built for w in x.trainable_weights] for own in layers]
        )
        if learning_rate is not None:
            self.learning_rate = learning_rate

    @classmethod
    def create_optimizer_spec(
        cls,
        optimizer: AnyOptimizer,
        layers_or_model: keras.layers.Layer | Sequence[keras.layers.Layer],
    ) -> dict[str, Any]:
        """Returns a dict of the "optimizer", its "layers" and the paths of their "weights"."""
        is_list = isinstance(layers_or_model, (list, tuple))
        layers: list[keras.layers.Layer] = list(layers_or_model) if is_list else [layers_or_model]
        if not all(isinstance(layer, keras.layers.Layer) for layer in layers):
            raise TypeError(
                "`layers_or_model` must be a layer, a model or a list of layers, "
                f"got {layers_or_model!r:.200}."
            )
        paths = [path_of(weight) for weight in weights_of([x for x in layers if x.built])]
        return {"optimizer": stock.get(optimizer), "layers": layers, "weights": paths}

    @classmethod
    def maybe_initialize_optimizer_spec(cls, optimizer_spec: dict[str, Any]) -> dict[str, Any]:
        """Returns the spec with an optimizer in place of a serialized one."""
        if not (
            isinstance(optimizer_spec, dict) and {"optimizer", "weights"} <= set(optimizer_spec)
        ):
            raise ValueError(
                f'`optimizer_spec` needs "optimizer" and "weights", got {optimizer_spec!r:.200}.'
            )
        optimizer = stock.get(stock.deserialize(optimizer_spec["optimizer"], None))
        return {**optimizer_spec, "optimizer": optimizer}

    @property
    def optimizer_specs(self) -> list[dict[str, Any]]:
        """A spec for each optimizer."""
        return self._routing.specs

    @property
    def learning_rate(self) -> Any:
        """The leading rate. Setting it, or calling its `assign`, changes all in proportion."""
        with tf.init_scope():
            specs, rates = self._settable_rates()
        if not specs:
            return settings.shown_rate(self.optimizer_specs[0]["optimizer"])
        if not tf.executing_eagerly():
            return specs[0]["optimizer"].learning_rate
        return _LeadingRate(rates[0], lambda value: setattr(self, "learning_rate", value))

    @learning_rate.setter
    def learning_rate(self, value: object) -> None:
        specs, rates = self._settable_rates()
        if not specs or callable(value):
            raise TypeError(
                "`learning_rate` can only be set to a number, and only if an optimizer inside has "
                f"a rate that is not zero or a schedule. Got {value!r:.200}."
            )
        for spec, rate in zip(specs, rates, strict=True):
            # The proportions are remembered, so that they outlast a rate of zero.
            if rates[0] != 0:
                spec["rate_ratio"] = rate / rates[0]
            spec["optimizer"].learning_rate = serialized(value) * spec.get("rate_ratio", 0.0)

    def _decayed_lr(self, var_dtype: tf.DType) -> tf.Tensor:
        with tf.init_scope():
            specs = self._settable_rates()[0] or self.optimizer_specs
        return stock.decayed_rate(specs[0]["optimizer"], var_dtype)

    def _settable_rates(self) -> tuple[list[dict[str, Any]], list[float]]:
        specs = [
            spec for spec in self.optimizer_specs if stock.has_settable_rate(spec["optimizer"])
        ]
        rates = [serialized(spec["optimizer"].learning_rate) for spec in specs]
        live = [i for i, spec in enumerate(specs) if rates[i] or spec.get("rate_ratio")]
        return [specs[i] for i in live], [rates[i] for i in live]

    def _counting_optimizer(self) -> None:
        return None

    def _assignments(self, variables: list[Variable]) -> list[tuple[AnyOptimizer, list[Variable]]]:
        return self._split(variables, variables)

    def _split(
        self, items: list[_Item], variables: list[Variable]
    ) -> list[tuple[AnyOptimizer, list[_Item]]]:
        members = self._routing.members(variables)
        return [
            (spec["optimizer"], list(itertools.compress(items, row)))
            for spec, row in zip(self.optimizer_specs, members, strict=True)
        ]

    def _membership(self, variables: list[Variable]) -> np.ndarray:
        return np.array(self._routing.members(variables), bool)

    def _adopt_membership(self, variables: list[Variable], members: np.ndarray) -> None:
        from_config = not any("layers" in spec for spec in self.optimizer_specs)
        if from_config and members.shape == (len(self.optimizer_specs), len(variables)):
            self._routing.adopt(variables, members)

    def _step(self, pairs: Pairs, delegate: Delegate) -> None:
        shares = self._split(pairs, [variable for _, variable in pairs])
        _refuse_overlap([[v for gradient, v in own if gradient is not None] for _, own in shares])
        for optimizer, own in shares:
            if any(gradient is not None for gradient, _ in own):
                delegate(optimizer, own)
        self.iterations.assign_add(1)

    def get_config(self) -> dict[str, object]:
        specs = [
            {
                "optimizer": stock.serialize(spec["optimizer"]),
                **self._routing.stored_form(i),
            }
            for i, spec in enumerate(self.optimizer_specs)
        ]
        return {**super().get_config(), "optimizer_specs": specs}

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: CustomObjects = None) -> Self:
        specs = [
            {**spec, "optimizer": stock.deserialize(spec["optimizer"], custom_objects)}
            for spec in config["optimizer_specs"]
        ]
        optimizer = cls(**{**with_schedules(config, custom_objects), "optimizer_specs": specs})
        optimizer._expects_stored_state = True
        return optimizer


def _refuse_overlap(shares: list[list[Variable]]) -> None:
    owners: dict[str, int] = {}
    for index, variables in enumerate(shares):
        for variable in variables:
            if owners.setdefault(key_of(variable), index) != index:
                raise ValueError(
                    f"`optimizers_and_layers` pairs {path_of(variable)!r} with two optimizers, and "
                    "each would take a step. List its layer once."
                )


def _merged(specs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """One spec for each optimizer, so that one that is listed twice still steps once."""
    merged: dict[int, dict[str, Any]] = {}
    for spec in specs:
        first = merged.setdefault(id(spec["optimizer"]), spec)
        if first is not spec:
            first["weights"] = [*first["weights"], *spec["weights"]]
            if "layers" in first and "layers" in spec:
                first["layers"] = [*first["layers"], *spec["layers"]]
            else:
                first.pop("layers", None)
    return list(merged.values())


class _LeadingRate(float):
    """A number with the methods through which tf_keras's callbacks set a learning rate."""

    dtype = np.dtype("float64")
    assign: Callable[[object], None]

    def __new__(cls, value: float, assign: Callable[[object], None]) -> "_LeadingRate":
        rate = super().__new__(cls, value)
        rate.assign = assign
        return rate

    def numpy(self) -> np.float32:
        return np.float32(float(self))

    def __reduce__(self) -> tuple[type, tuple[float]]:
        return float, (float(self),)
