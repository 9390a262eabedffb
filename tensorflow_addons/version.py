"""The package's version."""

__version__ = "1.1.0"

INCLUSIVE_MIN_TF_VERSION = "2.16.0"
EXCLUSIVE_MAX_TF_VERSION = "2.23.0"
