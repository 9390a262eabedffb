import numpy as np
import tensorflow as tf
from scipy import ndimage

from tensorflow_addons.image import crop_and_resize
from tensorflow_addons.tests.contract.row import Row

SIZE, FILL = (5, 3), 0.75


def oracle(images, boxes, indices, order=1):
    crops = np.empty((len(boxes), *SIZE, images.shape[3]))
    last = np.subtract(images.shape[1:3], 1)
    for crop, box, index in zip(crops, boxes, indices, strict=True):
        axes = [np.linspace(box[i], box[i + 2], SIZE[i]) * last[i] for i in range(2)]
        grid = np.meshgrid(*axes, np.arange(images.shape[3]), indexing="ij")
        crop[:] = ndimage.map_coordinates(images[index], grid, float, order, cval=FILL)
    return crops


def inputs(rng, large):
    # The large boxes overlap in a single image. On this grid their samples are exact in float32.
    shape, count = ((1, 41, 37, 43), 300) if large else ((2, 4, 6, 3), 4)
    boxes = (2 * rng.integers(-200, 2250, (count, 4)) + 1) / 4096
    indices = rng.integers(shape[0], size=count, dtype="int32")
    return [rng.uniform(0, 2, shape), boxes.astype("float32"), indices]


GOOD = {"image": np.ones((2, 3, 3, 1), "f"), "boxes": [[0.0, 0, 1, 1]], "box_indices": [0]}
BAD = [
    ("`image`", {"image": np.ones((3, 3, 1), "f")}),
    ("`image`", {"image": np.ones((1, 0, 3, 1), "f")}),
    ("`boxes`", {"boxes": [[0.0, 0, 1]]}),
    ("`boxes`.*nan", {"boxes": [[0, np.nan, 1, 1]]}),
    ("`boxes`.*inf", {"boxes": [[0, 0, 1, np.inf]]}),
    ("`box_indices`.*2", {"box_indices": [2]}),
    ("`box_indices`.*-1", {"box_indices": [-1]}),
    ("`box_indices`", {"box_indices": [0, 0]}),
    ("`crop_size`.*0", {"crop_size": [2, 0]}),
    ("`crop_size`", {"crop_size": [2, 2, 2]}),
    ("`extrapolation_value`", {"extrapolation_value": [1.0, 2.0]}),
]
BAD_BEFORE_THE_OP = [
    ("`image`.*bool", {"image": np.ones((1, 3, 3, 1), bool)}),
    ("`box_indices`.*float", {"box_indices": [0.5]}),
    ("`box_indices`", {"box_indices": [2**32]}),
    ("`crop_size`.*float", {"crop_size": [2.5, 2]}),
    ("`crop_size`.*memory", {"crop_size": [2**30, 2**30]}),
    ("`method`.*cubic", {"method": "cubic"}),
]


def arguments(changes):
    return {**GOOD, "crop_size": [2, 2], "extrapolation_value": 0.0, **changes}


def raw_gradient(kind, image, shape=(1, 2, 2, 1), index=0):
    name = f"addons_crop_and_resize_grad_{kind}"
    return lambda ops: getattr(ops, name)(image, GOOD["boxes"], [index], tf.ones(shape))


def make_row(method, **options):
    return Row(
        op_name="image.crop_and_resize",
        call=lambda *args: crop_and_resize(*args, SIZE, method, FILL),
        oracle=lambda *args: oracle(*args, order=int(method == "bilinear")),
        inputs=inputs,
        batched=(0, 1, 2),
        **{"label": method, **options},
    )


FLOATS = {"dtypes": [tf.float32, tf.float64], "typed": (0, 1), "differentiable": (0, 1)}
ROWS = [
    make_row(
        "bilinear",
        **FLOATS,
        bad_calls=[
            (pattern, lambda changes=changes: crop_and_resize(**arguments(changes)))
            for pattern, changes in BAD + BAD_BEFORE_THE_OP
        ],
        bad_raw_calls=[
            *[
                (pattern, lambda ops, c=changes: ops.addons_crop_and_resize(**arguments(c)))
                for pattern, changes in BAD
            ],
            ("`image`", raw_gradient("image", [1, -3, 3, 1])),
            ("`gradients`", raw_gradient("image", [1, 3, 3, 2])),
            ("`box_indices`", raw_gradient("image", [1, 3, 3, 1], index=1)),
            ("`gradients`", raw_gradient("boxes", GOOD["image"], (2, 2, 2, 1))),
            ("`box_indices`", raw_gradient("boxes", GOOD["image"], index=2)),
        ],
    ),
    make_row("nearest", **FLOATS),
    make_row(
        "bilinear",
        label="narrow",
        dtypes=[tf.uint8, tf.float16, tf.bfloat16],
        output_dtypes=[tf.float32],
        differentiable=(),
    ),
]
