"""Crops of a batch of images, resized to one size, with repeatable gradients."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.image import _single_op
from tensorflow_addons.image._boxes import box_arguments, crop_and_resize_op
from tensorflow_addons.utils.keras_utils import is_tensor_or_variable
from tensorflow_addons.utils.types import TensorLike


@accepts_keras_tensors
def crop_and_resize(
    image: TensorLike,
    boxes: TensorLike,
    box_indices: TensorLike,
    crop_size: TensorLike,
    method: str = "bilinear",
    extrapolation_value: TensorLike = 0.0,
    name: str | None = None,
) -> tf.Tensor:
    """Extracts boxes from images and resizes them, as `tf.image.crop_and_resize` does.

    The gradients for `image` and `boxes` are the same bits on every run and for any number of
    threads, whether or not op determinism is enabled.

    >>> image = np.arange(9.0).reshape(1, 3, 3, 1)
    >>> crops = tfa.image.crop_and_resize(image, [[0, 0, 0.5, 1]], [0], (2, 2))
    >>> print(crops[0, :, :, 0].numpy())
    [[0. 2.]
     [3. 5.]]

    Args:
        image: Real numbers of shape `[batch, height, width, channels]`.
        boxes: `[num_boxes, 4]`, each a finite `[y1, x1, y2, x2]`, where 0 is the centre of the
            first pixel and 1 that of the last. A box with `y1 > y2` or `x1 > x2` is flipped.
        box_indices: `[num_boxes]` integers that say which image each box is in.
        crop_size: The positive height and width of the crops.
        method: "bilinear" or "nearest".
        extrapolation_value: The value of samples outside the image. It gets no gradient.
        name: A name for the operation.

    Returns:
        `[num_boxes, crop_height, crop_width, channels]` in float32, or in float64 if `image` is
        float64 and `boxes` is a float64 tensor or variable.
    """
    if not (isinstance(method, str) and method in ("bilinear", "nearest")):
        raise ValueError(f'`method` must be "bilinear" or "nearest", got {method!r}.')
    with _single_op.scope(name or "crop_and_resize"):
        image = box_arguments.as_images(image, "image")
        # TensorFlow takes NumPy's float64 boxes as float32, and refuses a float64 tensor.
        may_be_wide = is_tensor_or_variable(boxes) and image.dtype == tf.float64
        boxes = checks.as_real_tensor(boxes, "boxes", tf.float32, booleans=False)
        dtype = tf.float64 if may_be_wide and boxes.dtype == tf.float64 else tf.float32
        if image.dtype not in crop_and_resize_op.OP.dtypes or image.dtype == tf.float64:
            image = tf.cast(image, dtype)
        boxes, box_indices = box_arguments.as_boxes(boxes, box_indices, dtype)
        size, shape = box_arguments.as_crop_size(crop_size, "crop_size", image, boxes)
        fill = _single_op.as_numbers(extrapolation_value, "extrapolation_value", dtype)
        box_arguments.check_shape(fill, [], "extrapolation_value")

        crops = crop_and_resize_op.OP(image, boxes, box_indices, size, fill, method)
        crops.set_shape(shape)
        return crops
