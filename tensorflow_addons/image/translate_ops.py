"""Translation of images."""

from tensorflow_addons.image._geometry.transform import transform, translate, translate_xy
from tensorflow_addons.image._geometry.transform_matrices import (
    translations_to_projective_transforms,
)
from tensorflow_addons.image.utils import unwrap, wrap

__all__ = [
    "transform",
    "translate",
    "translate_xy",
    "translations_to_projective_transforms",
    "unwrap",
    "wrap",
]
