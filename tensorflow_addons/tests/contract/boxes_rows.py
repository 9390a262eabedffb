import numpy as np
import tensorflow as tf

from tensorflow_addons import image
from tensorflow_addons.image.tests import box_oracles as oracles
from tensorflow_addons.tests.contract.row import Row, bad_calls_of


def regions(rng, large):
    shape, count = ((1, 19, 17, 131), 90) if large else ((2, 4, 6, 3), 4)
    starts = rng.uniform(-3, 2 * shape[1] - 2, (count, 2))
    boxes = np.hstack([starts, starts + rng.uniform(1, 3 * shape[1], (count, 2))])
    indices = rng.integers(shape[0], size=count, dtype="int32")
    return [rng.uniform(0, 2, shape), boxes.astype("float32"), indices]


def rotated(rng, *shape, field=3):
    return rng.uniform([0, 0, 2, 2, -4], [field, field, 6, 6, 4], (*shape, 5))


def pairs(rng, large):
    if large:
        return [rotated(rng, 3, 700, field=90), rotated(rng, 3, 40, field=90)]
    return [rotated(rng, 2, 3), rotated(rng, 2, 4)]


def candidates(rng, large):
    shape = (5, 1100) if large else (2, 9)
    return [rotated(rng, *shape, field=6), rng.normal(size=shape)]


BOX = np.float32([[0, 0, 2, 1, 0]])
ROWS = [
    Row(
        op_name="image.roi_align",
        call=lambda *args: image.roi_align(*args, (3, 2), 0.5),
        oracle=lambda *args: oracles.roi_align(*args, (3, 2), 0.5),
        inputs=regions,
        batched=(0, 1, 2),
        **bad_calls_of(
            image.roi_align,
            "addons_roi_align",
            {
                "images": np.ones((2, 3, 3, 1), "f"),
                "boxes": [[0.0, 0, 1, 1]],
                "box_indices": [0],
                "output_size": [2, 2],
            },
            [
                ("`images`", {"images": np.ones((1, 0, 3, 1), "f")}),
                ("`boxes`", {"boxes": [[0.0, 0, 1]]}),
                ("`boxes`.*nan", {"boxes": [[0, np.nan, 1, 1]]}),
                ("`boxes`.*inf", {"boxes": [[0, 0, 1, np.inf]]}),
                ("`box_indices`.*2", {"box_indices": [2]}),
                ("`output_size`.*0", {"output_size": [2, 0]}),
                ("`spatial_scale`.*0", {"spatial_scale": 0.0}),
                ("`sampling_ratio`", {"sampling_ratio": 2**40}),
            ],
        ),
    ),
    Row(
        op_name="image.rotated_iou",
        call=image.rotated_iou,
        oracle=oracles.rotated_iou,
        inputs=pairs,
        typed=(0, 1),
        differentiable=(0, 1),
        batched=(0, 1),
        **bad_calls_of(
            image.rotated_iou,
            "addons_rotated_iou",
            {"boxes1": BOX, "boxes2": BOX},
            [
                ("`boxes1`", {"boxes1": BOX[0]}),
                ("`boxes2`", {"boxes2": BOX[:, :4]}),
                ("`boxes1`.*nan", {"boxes1": BOX * np.nan}),
                ("`boxes2`.*inf", {"boxes2": BOX + np.inf}),
                ("`boxes2`.*batch", {"boxes1": BOX[None], "boxes2": np.stack([BOX, BOX])}),
            ],
        ),
    ),
    Row(
        op_name="image.rotated_non_max_suppression",
        call=lambda *args: image.rotated_non_max_suppression(*args, 7, 0.2),
        oracle=lambda *args: oracles.suppress(*args, 7, 0.2),
        inputs=candidates,
        typed=(0, 1),
        output_dtypes=[tf.int32],
        differentiable=(),
        batched=(0, 1),
        **bad_calls_of(
            lambda max_output_size, **rest: image.rotated_non_max_suppression(
                max_output_size=max_output_size[0], **rest
            ),
            "addons_rotated_non_max_suppression",
            {
                "boxes": BOX,
                "scores": [1.0],
                "max_output_size": [2],
                "iou_threshold": 0.5,
                "score_threshold": 0.0,
            },
            [
                ("`boxes`.*inf", {"boxes": BOX + np.inf}),
                ("`scores`", {"scores": [1.0, 2]}),
                ("`scores`.*nan", {"scores": [np.nan]}),
                ("`max_output_size`.*-1", {"max_output_size": [-1]}),
                ("`iou_threshold`.*50", {"iou_threshold": 50.0}),
                ("`iou_threshold`", {"iou_threshold": [0.5, 0.5]}),
                ("`score_threshold`.*nan", {"score_threshold": np.nan}),
            ],
        ),
    ),
]
