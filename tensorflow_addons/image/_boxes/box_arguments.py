"""Conversions, checks and shapes that `crop_and_resize` and `roi_align` share."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import Size, dims, tensors
from tensorflow_addons._runtime.ops import custom_calls
from tensorflow_addons.image import _geometry_arguments as arguments
from tensorflow_addons.image import _output_sides, _shapes


def as_images(value: object, name: str) -> tf.Tensor:
    """Converts a batch of images that have a pixel."""
    images = tensors.as_real(value, name, 4)
    if 0 in images.shape.as_list()[1:3]:
        raise ValueError(f"`{name}` must have a positive height and width, got {images.shape}.")
    return images


def as_boxes(boxes: object, box_indices: object, dtype: tf.DType) -> tuple[tf.Tensor, tf.Tensor]:
    """Converts `[count, 4]` corners and `[count]` indices, which may be empty lists."""
    corners = arguments.as_coordinates(boxes, "boxes", dtype)
    corners = tf.reshape(corners, [0, 4]) if corners.shape == [0] else corners
    check_shape(corners, [None, 4], "boxes")
    if isinstance(box_indices, (list, tuple)) and not box_indices:
        box_indices = tf.zeros([0], tf.int32)
    indices = checks.as_integer_tensor(box_indices, "box_indices", tf.int32)
    check_shape(indices, corners.shape[:1], "box_indices")
    return corners, indices


def as_crop_size(
    value: object, name: str, images: tf.Tensor, boxes: tf.Tensor
) -> tuple[tf.Tensor, list[int | None]]:
    """Converts the crops' height and width. It also gives what is known of their shape."""
    count, channels = boxes.shape[:1].with_rank(1).as_list()[0], checks.known_size(images, 3)
    size = _output_sides.as_size(value, name, [count, channels], boxes.dtype, least=1)
    check_shape(size, [2], name)
    return size, [count, *(_output_sides.known_sides(size) or [None, None]), channels]


def crops_shape(call: custom_calls.Call) -> list[list[Size]]:
    """The output shape of either op, for XLA."""
    images, boxes, _, size, *_ = call.inputs
    return [[dims(boxes)[0], *custom_calls.sizes_in(size), dims(images)[3]]]


def check_shape(tensor: tf.Tensor, shape: tf.TensorShape | list[int | None], name: str) -> None:
    """Checks what is known without an op."""
    if not tensor.shape.is_compatible_with(shape):
        raise ValueError(f"`{name}` must have shape {tf.TensorShape(shape)}, got {tensor.shape}.")


def checked_boxes(
    boxes: tf.Tensor, box_indices: tf.Tensor, images_shape: list[Size], name: str
) -> tuple[tf.Tensor, tf.Tensor]:
    """The checks that need ops. Where those are dropped, the indices are still in the batch."""
    boxes = checks.with_rank(boxes, 2, "boxes")
    box_indices = checks.with_rank(box_indices, 1, "box_indices")
    _shapes.require_size(boxes, 1, [4], "`boxes` must have shape [count, 4]")
    batch, height, width, _ = images_shape
    count = dims(boxes)[0]
    finite, in_batch = tf.abs(boxes) <= boxes.dtype.max, (box_indices >= 0) & (box_indices < batch)
    has_pixels = (height > 0) & (width > 0)
    checks.require(has_pixels, f"`{name}` must not be empty, got size", height, width)
    checks.require(
        _shapes.same(dims(box_indices)[0], count), "`box_indices` must have the length", count
    )
    checks.require(finite, "`boxes` must be finite, got", boxes)
    checks.require(in_batch, "`box_indices` must be from 0 to", batch - 1, "but got", box_indices)
    return _shapes.cut_to(boxes, 1, 4), tf.where(in_batch, box_indices, 0)
