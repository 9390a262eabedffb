"""One way to handle any optimizer of either Keras, its loss scale optimizers included."""

from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime.keras import safe_mode
from tensorflow_addons._runtime.keras.annotations import AnyOptimizer, CustomObjects, Variable
from tensorflow_addons._runtime.keras.compat import KERAS_3, BaseOptimizer, keras
from tensorflow_addons._runtime.keras.optimizer import gradients
from tensorflow_addons._runtime.keras.optimizer.configs import Link, registered_class
from tensorflow_addons._runtime.keras.optimizer.mixins import is_legacy, present_rate
from tensorflow_addons._runtime.keras.optimizer.slots import Slots
from tensorflow_addons._runtime.keras.variables import backing

_EXCLUDED = "excluded_var_names"
_STEP_OPTIONS = {"name", "skip_gradients_aggregation", "experimental_aggregate_gradients"}
# The stock optimizers that derive from the same class as ours.
NAMESPACE = keras.optimizers if KERAS_3 else keras.optimizers.legacy


def classes() -> dict[str, type[AnyOptimizer]]:
    """Keras's update rules, by name. The name of a legacy one starts with "Legacy"."""
    found = {}
    for prefix, namespace in ("", keras.optimizers), ("Legacy", NAMESPACE):
        for name, cls in vars(namespace).items():
            is_rule = is_optimizer_class(cls) and not name.endswith("Optimizer")
            if is_rule and cls.__name__ == name:
                found[prefix + name] = cls
    return found


def is_optimizer_class(cls: object) -> bool:
    """Whether this is a class of optimizers, of any kind that this Keras has."""
    return isinstance(cls, type) and issubclass(cls, (BaseOptimizer, keras.optimizers.Optimizer))


def get(optimizer: AnyOptimizer, argument: str = "optimizer") -> AnyOptimizer:
    """The optimizer for an instance or a name. Under tf_keras a name gives a legacy one."""
    if isinstance(optimizer, str):
        options = {} if KERAS_3 else {"use_legacy_optimizer": True}
        return keras.optimizers.get(optimizer, **options)
    if not isinstance(optimizer, (BaseOptimizer, keras.optimizers.Optimizer)):
        raise TypeError(
            f"`{argument}` must be a Keras optimizer or a name, got {optimizer!r:.200}."
        )
    return optimizer


def serialize(optimizer: AnyOptimizer) -> dict[str, Any]:
    """As Keras does, but with the exclusions from decay that it would forget."""
    config, own = keras.optimizers.serialize(optimizer), vars(without_scaler(optimizer))
    if own.get("_exclude_from_weight_decay"):
        problem = "Keras's optimizers cannot store an excluded `var_list`. Use `var_names`."
        config[_EXCLUDED] = Link(without_scaler(optimizer), problem)
    elif pattern := own.get("_exclude_from_weight_decay_pattern"):
        config[_EXCLUDED] = [pattern.pattern]
    elif names := own.get("_exclude_from_weight_decay_names"):
        config[_EXCLUDED] = list(names)
    return config


def deserialize(config: Any, custom_objects: CustomObjects) -> AnyOptimizer:
    """Rebuilds an optimizer; on Keras 3, a stock legacy one becomes its namesake."""
    if not isinstance(config, dict):
        return config
    safe_mode.screen(config, custom_objects)
    optimizer = _rebuilt({k: v for k, v in config.items() if k != _EXCLUDED}, custom_objects)
    excluded, own = config.get(_EXCLUDED), without_scaler(optimizer)
    if isinstance(excluded, Link):
        kept = {k: v for k, v in vars(excluded.source).items() if k.startswith("_exclude_from")}
        vars(own).update(kept)
    elif excluded:
        own.exclude_from_weight_decay(var_names=list(excluded))
    return optimizer


def _rebuilt(config: dict[str, Any], custom_objects: CustomObjects) -> AnyOptimizer:
    config = tf.nest.map_structure(lambda leaf: leaf, config)  # Keras edits what it is given.
    if cls := registered_class(config, custom_objects):
        with keras.utils.custom_object_scope(custom_objects or {}):
            return cls.from_config(config["config"])
    if KERAS_3 and str(config.get("module")).endswith("optimizers.legacy"):
        config["module"] = "keras.optimizers"
        if not config["config"].get("decay"):
            config["config"].pop("decay", None)
    return keras.optimizers.deserialize(config, custom_objects)


def is_loss_scaler(optimizer: AnyOptimizer) -> bool:
    """Whether this is a `LossScaleOptimizer`."""
    return isinstance(optimizer, keras.mixed_precision.LossScaleOptimizer)


def wrapped_by(optimizer: AnyOptimizer) -> Sequence[AnyOptimizer]:
    """The optimizers directly inside a wrapper of ours or a loss scale optimizer."""
    if is_loss_scaler(optimizer):
        return [optimizer.inner_optimizer]
    return optimizer._untracked.optimizers if isinstance(optimizer, Slots) else []


def holds_loss_scaler(optimizer: AnyOptimizer) -> bool:
    """Whether this is a `LossScaleOptimizer` or has one inside."""
    return is_loss_scaler(optimizer) or any(map(holds_loss_scaler, wrapped_by(optimizer)))


def without_scaler(optimizer: AnyOptimizer) -> AnyOptimizer:
    """The optimizer inside a `LossScaleOptimizer`; any other as it is."""
    return optimizer.inner_optimizer if is_loss_scaler(optimizer) else optimizer


def decayed_rate(optimizer: AnyOptimizer, dtype: tf.DType) -> tf.Tensor:
    """The learning rate of the optimizer's next step."""
    optimizer = without_scaler(optimizer)
    if hasattr(optimizer, "_decayed_lr"):
        return optimizer._decayed_lr(dtype)
    return present_rate(optimizer, dtype)


def has_settable_rate(optimizer: AnyOptimizer) -> bool:
    """Whether the learning rate is a variable, rather than a schedule, a constant or absent."""
    if wrapped_by(optimizer):
        return any(map(has_settable_rate, wrapped_by(optimizer)))
    rate = getattr(optimizer, "learning_rate" if is_legacy(optimizer) else "_learning_rate", None)
    return isinstance(backing(rate), tf.Variable)


def build(optimizer: AnyOptimizer, variables: Sequence[Variable]) -> None:
    """Creates the optimizer's state, unless it has it."""
    if is_legacy(optimizer):
        optimizer._create_all_weights(variables)
    elif isinstance(optimizer, Slots) or not getattr(optimizer, "built", False):
        optimizer.build(variables)


def arguments_of_step(
    pairs: gradients.Pairs, options: dict[str, Any]
) -> tuple[gradients.Pairs, dict[str, Any]]:
    """Turns what tf_keras's `apply_gradients` takes into what a stock one of this Keras does."""
    if not KERAS_3:
        _refuse_unknown(options)
        return pairs, options
    options = {key: value for key, value in options.items() if key != "name"}
    if gradients.pop_aggregated(options):
        pairs = gradients.as_replica_shares(pairs)
    return pairs, options


def _refuse_unknown(options: dict[str, object]) -> None:
    """tf_keras's current optimizers would ignore them."""
    for name in options.keys() - _STEP_OPTIONS:
        raise TypeError(f"This optimizer's `apply_gradients` has no argument `{name}`.")


def apply(
    optimizer: AnyOptimizer, pairs: gradients.Pairs, aggregated: bool, **options: object
) -> object:
    """Calls `apply_gradients`; `aggregated` gradients are already summed over replicas."""
    if options and type(without_scaler(optimizer)) in classes().values():
        _refuse_unknown(options)
    if aggregated and KERAS_3:
        pairs = gradients.as_replica_shares(pairs)
    elif aggregated:
        options["experimental_aggregate_gradients"] = False
    return optimizer.apply_gradients(pairs, **options)
