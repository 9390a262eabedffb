"""The overlap of rotated boxes, and their non-maximum suppression."""

import math
import numbers

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors
from tensorflow_addons.image import _geometry_arguments as arguments
from tensorflow_addons.image import _output_sides, _single_op
from tensorflow_addons.image._boxes import box_arguments, rotated_boxes_op
from tensorflow_addons.utils.types import TensorLike


@accepts_keras_tensors
def rotated_iou(boxes1: TensorLike, boxes2: TensorLike, name: str | None = None) -> tf.Tensor:
    """The intersection over union of each of `boxes1` with each of `boxes2`; differentiable.

    A box is `[centre x, centre y, width, height, angle]`, all finite. The angle is in radians,
    anticlockwise as in `rotate`. A box whose width or height is not positive overlaps nothing.

    >>> print(tfa.image.rotated_iou([[0, 0, 4, 2, 0]], [[0, 0, 4, 2, 0], [0, 0, 2, 2, 0]]).numpy())
    [[1.  0.5]]

    For matched pairs, make each pair an example:
    `rotated_iou(a[..., None, :], b[..., None, :])[..., 0, 0]`.

    Args:
        boxes1: `[..., n, 5]`.
        boxes2: `[..., m, 5]`, with the same batch axes. One of the two may have none, and then
            serves every example.
        name: A name for the operation.

    Returns:
        `[..., n, m]`, in float64 if either argument is, and otherwise in float32.
    """
    with _single_op.scope(name or "rotated_iou"):
        dtype = _common_dtype(boxes1, boxes2)
        first, second = _as_boxes(boxes1, "boxes1", dtype), _as_boxes(boxes2, "boxes2", dtype)
        shape = _matrices_shape(first.shape, second.shape)
        iou = rotated_boxes_op.IOU(first, second)
        iou.set_shape(shape)
        return iou


@accepts_keras_tensors
def rotated_non_max_suppression(
    boxes: TensorLike,
    scores: TensorLike,
    max_output_size: TensorLike,
    iou_threshold: TensorLike = 0.5,
    score_threshold: TensorLike = -math.inf,
    name: str | None = None,
) -> tf.Tensor:
    """Goes through boxes by falling score, and keeps each that no kept box overlaps too much.

    >>> boxes = [[0, 0, 4, 2, 0], [0, 0, 4, 2, 0.1], [0, 0, 4, 2, 1.5]]
    >>> print(tfa.image.rotated_non_max_suppression(boxes, [0.8, 0.9, 0.3], 3).numpy())
    [ 1  2 -1]

    Args:
        boxes: `[..., n, 5]`, as in `rotated_iou`.
        scores: `[..., n]`, none of them NaN. Of equal scores the earlier box comes first.
        max_output_size: How many boxes to keep in each example, at most.
        iou_threshold: From 0 to 1. A box is dropped if its IoU with a kept box is above this.
        score_threshold: A box is dropped unless its score is above this. So by default a score of
            minus infinity marks padding.
        name: A name for the operation.

    Returns:
        int32 `[..., max_output_size]`: the indices of the kept boxes, best first, and then -1.
    """
    with _single_op.scope(name or "rotated_non_max_suppression"):
        dtype = _common_dtype(boxes, scores)
        boxes = _as_boxes(boxes, "boxes", dtype)
        scores = arguments.as_coordinates(scores, "scores", dtype)
        box_arguments.check_shape(scores, boxes.shape[:-1], "scores")
        batch = boxes.shape[:-2].merge_with(scores.shape[:-1])
        if not isinstance(max_output_size, numbers.Integral):
            most = checks.as_integer_tensor(max_output_size, "max_output_size")
            max_output_size = checks.with_rank(most, 0, "max_output_size")
        examples = [batch.num_elements()]
        size = _output_sides.as_size([max_output_size], "max_output_size", examples, tf.int32)
        thresholds = [
            checks.with_rank(_single_op.as_numbers(value, label, dtype), 0, label)
            for value, label in [
                (iou_threshold, "iou_threshold"),
                (score_threshold, "score_threshold"),
            ]
        ]
        selected = rotated_boxes_op.SUPPRESSION(boxes, scores, size, *thresholds)
        selected.set_shape(batch.concatenate(_output_sides.known_sides(size)))
        return selected


def _common_dtype(*values: TensorLike) -> tf.DType:
    # Keras 3's variables give their dtype as a string.
    dtypes = [getattr(value, "dtype", None) for value in values]
    return tf.float64 if "float64" in [getattr(x, "name", x) for x in dtypes] else tf.float32


def _as_boxes(value: TensorLike, name: str, dtype: tf.DType) -> tf.Tensor:
    boxes = arguments.as_coordinates(value, name, dtype)
    if boxes.shape == [0]:
        return tf.reshape(boxes, [0, 5])
    if boxes.shape.rank is not None and (
        boxes.shape.rank < 2 or checks.known_size(boxes, -1) not in (5, None)
    ):
        raise ValueError(f"`{name}` must have shape [..., count, 5], got {boxes.shape}.")
    return boxes


def _matrices_shape(first: tf.TensorShape, second: tf.TensorShape) -> tf.TensorShape:
    if first.rank is None or second.rank is None:
        return tf.TensorShape(None)
    batches = [shape[:-2] for shape in (first, second) if shape.rank > 2] or [first[:0]]
    if not batches[0].is_compatible_with(batches[-1]):
        raise ValueError(
            "`boxes1` and `boxes2` must have the same batch axes, or one of them none, "
            f"got shapes {first} and {second}."
        )
    return batches[0].merge_with(batches[-1]).concatenate(first[-2:-1]).concatenate(second[-2:-1])
