"""Makes the package's Keras objects and ops known, so that stored models load."""

from tensorflow_addons._runtime.keras import saved_models
from tensorflow_addons._runtime.keras.compat import KERAS_OBJECTS, keras
from tensorflow_addons._runtime.ops import dispatch

__all__ = ["register_all", "register_custom_kernels", "register_keras_objects"]


def register_all(keras_objects: bool = True, custom_kernels: bool = True) -> None:
    """Registers everything that a stored model may refer to. Calling it again is harmless.

    Args:
        keras_objects: Whether to register the layers, losses and other Keras objects.
        custom_kernels: Whether to load the op libraries, which a SavedModel that holds
            `Addons>` ops needs before `tf.saved_model.load`.
    """
    if keras_objects:
        register_keras_objects()
    if custom_kernels:
        register_custom_kernels()


def register_keras_objects() -> None:
    """Registers the Keras objects, as import does, and the optimizers of Keras 2's SavedModels."""
    saved_models.accept_keras_2_optimizers()
    keras.utils.get_custom_objects().update(KERAS_OBJECTS)


def register_custom_kernels() -> None:
    """Loads every op library, even if Python is preferred: a SavedModel has no fallback.

    A library that does not load gives the fallback warning, unless you have asked for Python.
    """
    dispatch.load_all_libraries()
