"""A detector's region pooling, and the matching and suppression of rotated boxes."""

import numpy as np

from tools.benchmarking.workload import (
    Contender,
    Deferred,
    Size,
    gaussian_noise,
    in_tensorflow,
    in_torch,
    tf,
    tfa,
    workload,
)

vision = Deferred("torchvision.ops")


@workload("roi_align_train")
def _roi_align(size: Size) -> dict[str, Contender]:
    features = gaussian_noise(size.shape((2, 100, 100, 256), (2, 93, 107, 250)))
    random, count = np.random.default_rng(0), 256 * size.scale
    starts = random.uniform(0, 55, (count, 2))
    boxes = np.hstack([starts, starts + random.uniform(4, 34, (count, 2))]).astype("float32")
    indices = random.integers(len(features), size=count, dtype="int32")
    regions = np.column_stack([indices, boxes[:, [1, 0, 3, 2]]]).astype("float32")
    planes = np.ascontiguousarray(np.moveaxis(features, -1, 1))
    return {
        "addons": in_tensorflow(
            lambda *x: tfa.image.roi_align(*x, 7, sampling_ratio=2),
            *(features, boxes, indices),
            trained=1,
        ),
        # The usual stand-in, whose samples are nearly the same.
        "TensorFlow": in_tensorflow(
            lambda *x: tf.nn.avg_pool2d(tf.image.crop_and_resize(*x, (14, 14)), 2, 2, "VALID"),
            *(features, boxes / 93, indices),
            trained=1,
        ),
        "PyTorch": in_torch(
            lambda *x: vision.roi_align(*x, 7, 1.0, 2, True), planes, regions, trained=1
        ),
    }


def _rotated_boxes(count: int) -> np.ndarray:
    low, high = [0, 0, 8, 8, -3], [512, 512, 128, 128, 3]
    return np.random.default_rng(count).uniform(low, high, (count, 5)).astype("float32")


@workload("rotated_iou")
def _rotated_iou(size: Size) -> dict[str, Contender]:
    counts = (4999 * size.scale, 97) if size.odd else (5000 * size.scale, 100)
    boxes = [_rotated_boxes(count) for count in counts]
    in_degrees = [(x * [1, 1, 1, 1, 180 / np.pi]).astype("float32") for x in boxes]
    return {
        "addons": in_tensorflow(lambda *x: tfa.image.rotated_iou(*x), *boxes),
        "PyTorch": in_torch(lambda *x: vision.box_iou(*x, fmt="cxcywhr"), *in_degrees),
    }


@workload("rotated_non_max_suppression", headline=False)
def _suppression(size: Size) -> dict[str, Contender]:
    count = (4999 if size.odd else 5000) * size.scale
    inputs = _rotated_boxes(count), gaussian_noise([count])
    return {
        "addons": in_tensorflow(
            lambda *x: tfa.image.rotated_non_max_suppression(*x, 300, 0.3), *inputs
        )
    }
