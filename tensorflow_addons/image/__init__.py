"""Image operations."""

from tensorflow_addons.image import utils as utils
from tensorflow_addons.image._crop_and_resize import crop_and_resize

__all__ = [
    "crop_and_resize",
]
