"""The package's version, and the TensorFlow releases that it is tested with."""

__version__ = "1.1.0"

INCLUSIVE_MIN_TF_VERSION = "2.16.0"
EXCLUSIVE_MAX_TF_VERSION = "2.23.0"
