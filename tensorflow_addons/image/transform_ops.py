"""Projective transforms of images: the general one, rotation and shear."""

from tensorflow_addons.image._geometry.transform import rotate, shear_x, shear_y, transform
from tensorflow_addons.image._geometry.transform_matrices import (
    angles_to_projective_transforms,
    compose_transforms,
    flat_transforms_to_matrices,
    matrices_to_flat_transforms,
)
from tensorflow_addons.image.utils import unwrap, wrap

__all__ = [
    "angles_to_projective_transforms",
    "compose_transforms",
    "flat_transforms_to_matrices",
    "matrices_to_flat_transforms",
    "rotate",
    "shear_x",
    "shear_y",
    "transform",
    "unwrap",
    "wrap",
]
