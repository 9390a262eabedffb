"""Runs a Keras layer with some of its attributes replaced, leaving the layer itself untouched."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from tensorflow_addons._runtime.keras.compat import keras


def replacing(
    layer: keras.layers.Layer, objects: Sequence[tuple[object, object]], **attributes: object
) -> Any:
    """Returns a shallow copy that shares the layer's weights, state and losses.

    Keras 3 hides kernels behind read-only properties, and swapping one in the layer itself would
    race with other threads.

    Args:
        layer: A built layer.
        objects: Pairs of an object that the layer holds, under whatever name, and its stand-in.
        **attributes: Stand-ins by name, for those of them that the layer has.
    """
    by_identity = {id(original): stand_in for original, stand_in in objects}
    copy = object.__new__(type(layer))
    for name, value in vars(layer).items():
        vars(copy)[name] = attributes.get(name.removeprefix("_"), by_identity.get(id(value), value))
    # While tf_keras writes a SavedModel, this is a function that was traced on the original.
    # At other times it is a `Redirected`.
    vars(copy).pop("call", None)
    return copy


class Redirected:
    """Takes the place of a layer's `call`. Unlike a closure, it is copied and pickled with it."""

    def __init__(self, layer: keras.layers.Layer, target: Callable[..., object]) -> None:
        self.__name__, self.__signature__ = "call", inspect.signature(layer.call)
        self._target = target

    def __call__(self, *args: object, **kwargs: object) -> object:
        return self._target(*args, **kwargs)
