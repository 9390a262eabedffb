"""The range of TensorFlow releases that this package is tested with."""

from tensorflow_addons.version import EXCLUSIVE_MAX_TF_VERSION, INCLUSIVE_MIN_TF_VERSION

__all__ = ["EXCLUSIVE_MAX_TF_VERSION", "INCLUSIVE_MIN_TF_VERSION"]
