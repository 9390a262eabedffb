"""Image operations."""

from tensorflow_addons.image import _stored_calls  # noqa: F401
from tensorflow_addons.image import utils as utils
from tensorflow_addons.image._boxes.crop_and_resize import crop_and_resize
from tensorflow_addons.image._boxes.roi_align import roi_align
from tensorflow_addons.image._boxes.rotated_boxes import rotated_iou, rotated_non_max_suppression
from tensorflow_addons.image._color.clahe import clahe
from tensorflow_addons.image._geometry.deform_conv import deform_conv2d
from tensorflow_addons.image._geometry.grid_sample import affine_grid, grid_sample
from tensorflow_addons.image._geometry.transform_points import transform_points
from tensorflow_addons.image._masks.connected_components_op import (
    largest_component,
    remove_small_components,
)
from tensorflow_addons.image._morphology.morphology import closing, dilation, erosion, opening
from tensorflow_addons.image._volumes.gaussian_filter3d import gaussian_filter3d
from tensorflow_addons.image._volumes.resize_volumes import resize_volumes
from tensorflow_addons.image.color_ops import equalize, sharpness
from tensorflow_addons.image.compose_ops import blend
from tensorflow_addons.image.connected_components import connected_components
from tensorflow_addons.image.cutout_ops import cutout, random_cutout
from tensorflow_addons.image.dense_image_warp import dense_image_warp, interpolate_bilinear
from tensorflow_addons.image.distance_transform import euclidean_dist_transform
from tensorflow_addons.image.distort_image_ops import adjust_hsv_in_yiq, random_hsv_in_yiq
from tensorflow_addons.image.filters import gaussian_filter2d, mean_filter2d, median_filter2d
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
    "adjust_hsv_in_yiq",
    "affine_grid",
    "angles_to_projective_transforms",
    "blend",
    "clahe",
    "closing",
    "compose_transforms",
    "connected_components",
    "crop_and_resize",
    "cutout",
    "deform_conv2d",
    "dense_image_warp",
    "dilation",
    "equalize",
    "erosion",
    "euclidean_dist_transform",
    "gaussian_filter2d",
    "gaussian_filter3d",
    "grid_sample",
    "interpolate_bilinear",
    "interpolate_spline",
    "largest_component",
    "mean_filter2d",
    "median_filter2d",
    "opening",
    "random_cutout",
    "random_hsv_in_yiq",
    "remove_small_components",
    "resampler",
    "resize_volumes",
    "roi_align",
    "rotate",
    "rotated_iou",
    "rotated_non_max_suppression",
    "sharpness",
    "shear_x",
    "shear_y",
    "sparse_image_warp",
    "transform",
    "transform_points",
    "translate",
    "translate_xy",
    "translations_to_projective_transforms",
]
