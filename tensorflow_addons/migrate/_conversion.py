"""What one call of `load_model` has to know while Keras's deserializer calls back into it."""

import contextlib
import contextvars
import dataclasses
from collections.abc import Iterator
from typing import NamedTuple

from tensorflow_addons._runtime.keras.compat import keras


class StoredLayer(NamedTuple):
    """A rebuilt layer, with the name and the class under which files hold its weights."""

    layer: keras.layers.Layer
    name: str
    class_name: str


class StoredModel(NamedTuple):
    """A rebuilt model with its layers in Keras 2's order, which Keras 3 need not keep."""

    model: keras.Model
    layers: list[StoredLayer]
    trainable: bool


@dataclasses.dataclass
class Conversion:
    """The options of a conversion, and what it has rebuilt so far."""

    custom_objects: dict[str, object]
    makes_masks: bool = False
    models: dict[int, StoredModel] = dataclasses.field(default_factory=dict)


_CURRENT: contextvars.ContextVar[Conversion] = contextvars.ContextVar("conversion")


@contextlib.contextmanager
def running(conversion: Conversion) -> Iterator[None]:
    """Makes `conversion` the current one."""
    token = _CURRENT.set(conversion)
    try:
        yield
    finally:
        _CURRENT.reset(token)


def current() -> Conversion:
    """The conversion in progress."""
    return _CURRENT.get()


def stored_model(layer: keras.layers.Layer) -> StoredModel | None:
    """The record of a functional or Sequential model, and None for any other layer."""
    return current().models.get(id(layer))
