"""RoIAlign: the features of each box, averaged over a grid of bins."""

import numbers

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.image import _geometry_arguments as arguments
from tensorflow_addons.image import _intensity, _single_op
from tensorflow_addons.image._boxes import box_arguments, roi_align_op
from tensorflow_addons.image._boxes.roi_align_py import MOST_SAMPLES, Options
from tensorflow_addons.utils.types import TensorLike

_FLOAT32 = np.finfo("float32")


@accepts_keras_tensors
def roi_align(
    images: TensorLike,
    boxes: TensorLike,
    box_indices: TensorLike,
    output_size: TensorLike,
    spatial_scale: TensorLike = 1.0,
    sampling_ratio: int = -1,
    aligned: bool = True,
    name: str | None = None,
) -> tf.Tensor:
    """Divides each box into bins, and averages bilinear samples in each; as torchvision does.

    See He et al., "Mask R-CNN" (2017). It is differentiable in `images` alone.

    >>> images = np.arange(16.0).reshape(1, 4, 4, 1)
    >>> print(tfa.image.roi_align(images, [[0, 0, 4, 4]], [0], 2)[0, :, :, 0].numpy())
    [[ 2.5  4.5]
     [10.5 12.5]]

    Args:
        images: `[batch, height, width, channels]`. Integers are taken as float32.
        boxes: `[count, 4]`, each a finite `[y1, x1, y2, x2]` in pixels.
        box_indices: `[count]` integers that say which image each box is in.
        output_size: The number of bins down and across, or one number for both.
        spatial_scale: What `boxes` are multiplied by, such as 1/16 for features of stride 16.
        sampling_ratio: The samples along each side of a bin. Below 1, it is that side in pixels,
            rounded up, and a box without area gives zeros.
        aligned: Whether pixel `i` spans `i` to `i + 1`. If not, its centre is `i`, and a box is
            at least one pixel high and wide, as in the first Detectron.
        name: A name for the operation.

    Returns:
        `[count, output_height, output_width, channels]`, with the dtype of `images`.
    """
    sampling_ratio = layer_checks.integer(sampling_ratio, "sampling_ratio", None)
    if sampling_ratio > MOST_SAMPLES:
        raise ValueError(f"`sampling_ratio` must be at most {MOST_SAMPLES}, got {sampling_ratio}.")
    aligned = layer_checks.flag(aligned, "aligned")
    with _single_op.scope(name or "roi_align"):
        images = box_arguments.as_images(images, "images")
        images = images if images.dtype.is_floating else tf.cast(images, tf.float32)
        dtype = arguments.coordinate_dtype(images)
        boxes, box_indices = box_arguments.as_boxes(boxes, box_indices, dtype)
        if isinstance(output_size, numbers.Real) or getattr(output_size, "shape", None) == ():
            output_size = [output_size] * 2
        size, shape = box_arguments.as_crop_size(output_size, "output_size", images, boxes)
        boxes, scale = _with_scale(boxes, spatial_scale)
        options = Options(scale, max(sampling_ratio, -1), aligned)
        output = roi_align_op.OP(images, boxes, box_indices, size, options)
        output.set_shape(shape)
        return output


def _with_scale(boxes: tf.Tensor, scale: TensorLike) -> tuple[tf.Tensor, float]:
    """The op takes a float32 constant. Any other scale goes into the boxes."""
    if (
        isinstance(scale, (int, float, np.floating))
        and boxes.dtype == tf.float32
        and float(_FLOAT32.tiny) <= float(scale) <= float(_FLOAT32.max)
    ):
        return boxes, float(scale)
    factor = checks.with_rank(
        _single_op.as_numbers(scale, "spatial_scale", boxes.dtype), 0, "spatial_scale"
    )
    value = _intensity.known(factor)
    is_valid = (value > 0) & (value <= boxes.dtype.max)
    checks.require(is_valid, "`spatial_scale` must be positive and finite, got", value)
    return boxes * factor, 1.0
