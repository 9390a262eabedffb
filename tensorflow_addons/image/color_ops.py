"""Histogram equalisation and sharpening."""

from tensorflow_addons.image._color.blend_op import blend
from tensorflow_addons.image._color.equalize_op import equalize
from tensorflow_addons.image._color.sharpness_op import sharpness
from tensorflow_addons.image.utils import from_4D_image, to_4D_image

__all__ = ["blend", "equalize", "from_4D_image", "sharpness", "to_4D_image"]
