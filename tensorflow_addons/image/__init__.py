"""Image operations."""

from tensorflow_addons.image import utils as utils

__all__: list[str] = []
