"""Opens models and checkpoints that TensorFlow Addons 0.23 and Keras 2 stored."""

from tensorflow_addons.migrate._checkpoints import load_weights
from tensorflow_addons.migrate._model_files import load_model

__all__ = ["load_model", "load_weights"]
