"""Image operations."""

from tensorflow_addons.image import utils as utils
from tensorflow_addons.image._crop_and_resize import crop_and_resize
from tensorflow_addons.image.dense_image_warp import dense_image_warp, interpolate_bilinear
from tensorflow_addons.image.interpolate_spline import interpolate_spline
from tensorflow_addons.image.resampler_ops import resampler
from tensorflow_addons.image.sparse_image_warp import sparse_image_warp
from tensorflow_addons.image.transform_ops import (
    angles_to_projective_transforms,
    compose_transforms,
    rotate,
    shear_x,
    shear_y,
    transform,
)
from tensorflow_addons.image.translate_ops import (
    translate,
    translate_xy,
    translations_to_projective_transforms,
)

__all__ = [
    "angles_to_projective_transforms",
    "compose_transforms",
    "crop_and_resize",
    "dense_image_warp",
    "interpolate_bilinear",
    "interpolate_spline",
    "resampler",
    "rotate",
    "shear_x",
    "shear_y",
    "sparse_image_warp",
    "transform",
    "translate",
    "translate_xy",
    "translations_to_projective_transforms",
]
