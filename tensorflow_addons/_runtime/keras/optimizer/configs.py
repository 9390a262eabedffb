"""Puts an optimizer's settings into its config, and takes them out again."""

import dataclasses
from typing import Any, NoReturn

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime.keras import safe_mode
from tensorflow_addons._runtime.keras.annotations import CustomObjects
from tensorflow_addons._runtime.keras.compat import keras

Schedule: Any = keras.optimizers.schedules.LearningRateSchedule


@dataclasses.dataclass(frozen=True, eq=False)
class Link:
    """Stands in a config for `source`, which no file can hold.

    It can be shown and passed to `from_config`, but not saved.

    Attributes:
        source: The function or variable.
        problem: Says what it is, and what to do instead.
    """

    source: Any
    problem: str = dataclasses.field(repr=False)

    def __float__(self) -> float:
        return float(np.asarray(self.source() if callable(self.source) else self.source))

    def __eq__(self, other: object) -> bool:
        return self.source is other.source if isinstance(other, Link) else float(self) == other

    def __hash__(self) -> int:
        return id(self.source)

    def get_config(self) -> NoReturn:
        """Every format of Keras calls this to store an object."""
        raise ValueError(
            f"Cannot save the optimizer: {self.problem} Or use `save_weights`, a "
            "`tf.train.Checkpoint`, or `include_optimizer=False` where the format has it."
        )


def serialized(value: object) -> Any:
    """The form that a number, variable, callable, schedule or list takes in a config."""
    if isinstance(value, Schedule):
        return keras.optimizers.schedules.serialize(value)
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, (list, tuple)):
        return [serialized(item) for item in value]
    with tf.init_scope():
        value = value() if callable(value) else value
        return np.asarray(value.numpy() if hasattr(value, "numpy") else value).tolist()


def stored(value: object, name: str) -> object:
    """A setting in a config. The present value of a function would stand still after loading."""
    if callable(value) and not isinstance(value, Schedule):
        return Link(value, f"its `{name}` is a function. Use a `LearningRateSchedule`.")
    return serialized(value)


def registered_class(config: dict[str, Any], custom_objects: CustomObjects) -> Any:
    """The class that a config names in Keras's registry, which tf_keras's `.h5` loader ignores."""
    name = config.get("registered_name") or config["class_name"]
    return keras.utils.get_registered_object(name, custom_objects) if ">" in name else None


def with_schedules(config: dict[str, Any], custom_objects: CustomObjects) -> dict[str, Any]:
    """A copy of a config in which serialized schedules and links are objects again."""
    safe_mode.screen(config, custom_objects)

    def revived(value: object) -> object:
        if isinstance(value, Link):
            return value.source
        if not (isinstance(value, dict) and "class_name" in value):
            return value
        known = (
            {value["class_name"]: cls} if (cls := registered_class(value, custom_objects)) else {}
        )
        return keras.optimizers.schedules.deserialize(
            dict(value), {**known, **(custom_objects or {})}
        )

    return {name: revived(value) for name, value in config.items()}
