"""Whichever Keras `tf.keras` is, and the basic ways in which the two differ."""

import contextlib
import functools
import sys
import warnings
from typing import Any, TypeVar

import tensorflow as tf

from tensorflow_addons._runtime.keras import private, safe_mode

keras: Any = tf.keras
KERAS_3: bool = hasattr(keras, "ops")
NAME = "Keras 3" if KERAS_3 else "tf_keras"

# Our layers would fail later, with errors that do not name the cause.
if keras.backend.backend() != "tensorflow":
    raise ImportError(
        f"TensorFlow Addons needs Keras's TensorFlow backend, not {keras.backend.backend()!r}. "
        "Set the environment variable KERAS_BACKEND=tensorflow before importing Keras."
    )

KerasTensor: Any = keras.KerasTensor if KERAS_3 else keras.__internal__.KerasTensor
BaseOptimizer: Any = keras.optimizers.Optimizer if KERAS_3 else keras.optimizers.legacy.Optimizer
BaseCell: Any = keras.layers.Layer if KERAS_3 else keras.layers.AbstractRNNCell

_Serializable = TypeVar("_Serializable")

KERAS_OBJECTS: dict[str, object] = {}


def register(obj: _Serializable) -> _Serializable:
    """Registers a class or function with Keras as `Addons>` and its name."""
    if isinstance(obj, type) and hasattr(obj, "from_config"):
        safe_mode.screen_configs_of(obj)
    keras.utils.register_keras_serializable(package="Addons")(obj)
    KERAS_OBJECTS[keras.utils.get_registered_name(obj)] = obj
    return obj


def register_former_name(name: str, cls: type) -> None:
    """Lets a stored config that names `Addons>` and `name` open as `cls`."""
    KERAS_OBJECTS[f"Addons>{name}"] = keras.utils.get_custom_objects()[f"Addons>{name}"] = cls


def register_activation(function: _Serializable) -> _Serializable:
    """Registers an activation so that a saved layer gets it back, not Keras's namesake."""
    activation: Any = register(function)
    # tf_keras and early Keras 3 take any function called `gelu` for their own.
    if not KERAS_3 or keras.activations.serialize(activation) == activation.__name__:
        activation.__name__ = f"addons_{activation.__name__}"
    if not KERAS_3:
        # tf_keras can read an activation back from .h5 only if it was stored as a plain name.
        try:
            plain_names = private.get("_TF_ACTIVATIONS_V2")
            plain_names[activation.__name__] = keras.utils.get_registered_name(activation)
        except private.UnsupportedKerasError as error:
            warnings.warn(str(error), RuntimeWarning, stacklevel=1)
    return activation


def register_cell(cell: _Serializable) -> _Serializable:
    """Registers a recurrent cell, so that it also loads from tf_keras's .h5 files."""
    if not KERAS_3:
        _cells_by_plain_name()[cell.__name__] = cell  # type: ignore[attr-defined]
    return register(cell)


@functools.cache
def _cells_by_plain_name() -> dict[str, object]:
    """A table that tf_keras consults last, and only for configs that this package wrote.

    Its .h5 loader looks a cell up by the plain name of its class. Registered under that name, ours
    would take the place of a user's namesake, even of one given in `custom_objects`.
    """
    cells: dict[str, object] = {}
    deserialize = keras.utils.legacy.deserialize_keras_object

    @functools.wraps(deserialize)
    def with_our_cells(
        identifier: object,
        module_objects: dict[str, object] | None = None,
        *args: object,
        **kw: object,
    ) -> object:
        module = identifier.get("module") if isinstance(identifier, dict) else None
        if str(module).startswith("tensorflow_addons."):
            module_objects = {**(module_objects or {}), **cells}
        return deserialize(identifier, module_objects, *args, **kw)

    setattr(sys.modules[deserialize.__module__], deserialize.__name__, with_our_cells)
    return cells


def current_config_format() -> contextlib.AbstractContextManager[object]:
    """Keeps tf_keras from its old format of configs, which it reads .h5 files in."""
    if KERAS_3:
        return contextlib.nullcontext()
    return private.get("keras_option_scope")(save_traces=False, in_tf_saved_model_scope=False)


def enclosing_training_flag() -> bool | tf.Tensor | None:
    """The `training` argument of the layer call in progress, or None."""
    if KERAS_3:
        return getattr(private.get("get_global_attribute")("current_call_ctx"), "training", None)
    return getattr(private.get("call_context")(), "training", None)


def reads_old_h5_files() -> bool:
    """Whether this Keras has the layers of Keras 2, and its way to read `.h5` files."""
    return not KERAS_3


def needs_conversion(keras_version: str) -> bool:
    """Whether a model that this version of Keras wrote is foreign to the Keras in use."""
    return KERAS_3 and keras_version.startswith("2.")
