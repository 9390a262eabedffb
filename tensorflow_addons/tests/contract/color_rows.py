"""The changes of colour and contrast, and the cutouts."""

import numpy as np
import tensorflow as tf

from tensorflow_addons import image
from tensorflow_addons.image.tests import pixel_oracles as oracles
from tensorflow_addons.tests.contract.row import Row, bad_calls_of

GREY, RGB = np.ones((4, 4), "float32"), np.ones((1, 4, 4, 3), "float32")


def photos(rng, large):
    return [rng.uniform(size=(2, 221, 213, 3) if large else (2, 4, 5, 3))]


def two_photos(rng, large):
    return [*photos(rng, large), *photos(rng, large)]


def raw_random_hsv(*arguments):
    return lambda ops: ops.addons_random_hsv_in_yiq(RGB, *arguments)


ROWS = [
    Row(
        op_name="image.adjust_hsv_in_yiq",
        call=lambda x, by: image.adjust_hsv_in_yiq(x, by[0], by[1], by[2]),
        oracle=lambda x, by: oracles.hsv_in_yiq(x, *by),
        inputs=lambda rng, large: [*photos(rng, large), np.float32([0.7, 1.6, 1.2])],
        differentiable=(0, 1),
        exact_integers=False,
        bad_calls=[
            ("`image`.*4", lambda: image.adjust_hsv_in_yiq(np.ones((2, 2, 4)))),
            ("`image`.*rank", lambda: image.adjust_hsv_in_yiq(np.ones((2, 3)))),
            ("`delta_hue`", lambda: image.adjust_hsv_in_yiq(RGB, [0.1, 0.2])),
            ("`delta_hue`.*nan", lambda: image.adjust_hsv_in_yiq(RGB, tf.constant(np.nan))),
            ("`scale_value`", lambda: image.adjust_hsv_in_yiq(RGB, scale_value=None)),
        ],
        bad_raw_calls=[
            ("`image`", lambda ops: ops.addons_adjust_hsv_in_yiq(1.0, 0, 1, 1)),
            ("`scale_saturation`", lambda ops: ops.addons_adjust_hsv_in_yiq(RGB, 0, [], 1)),
            ("`gradients`", lambda ops: ops.addons_adjust_hsv_in_yiq_grad(RGB[..., :2], 0, 1, 1)),
        ],
    ),
    Row(
        op_name="image.random_hsv_in_yiq",
        call=lambda x, by: image.random_hsv_in_yiq(x, 0, by[0], by[0], by[1], by[1]),
        oracle=lambda x, by: oracles.hsv_in_yiq(x, 0, *by),
        inputs=lambda rng, large: [*photos(rng, large), np.float32([1.6, 1.2])],
        differentiable=(0, 1),
        exact_integers=False,
        # The two ends of a range share the gradient as the draw has it, and each share is rounded.
        native_part={"differentiable": (0,)},
        bad_calls=[
            ("`image`.*rank", lambda: image.random_hsv_in_yiq(GREY)),
            ("`max_delta_hue`.*-1", lambda: image.random_hsv_in_yiq(RGB, tf.constant(-1.0))),
            ("`upper_value`", lambda: image.random_hsv_in_yiq(RGB, upper_value=tf.constant(0.5))),
            ("`seed`", lambda: image.random_hsv_in_yiq(RGB, seed=0.5)),
        ],
        bad_raw_calls=[
            ("`draws`", raw_random_hsv([0.5], 0, 1, 1, 1, 1)),
            ("`lower_saturation`", raw_random_hsv([0.5] * 3, 0, -1, 1, 1, 1)),
        ],
    ),
    Row(
        op_name="image.blend",
        label="float32",
        call=lambda a, b, factor: image.blend(a, b, factor),
        oracle=oracles.blend,
        inputs=lambda rng, large: [
            *np.float32(two_photos(rng, large)),
            np.float32([0.3, 0.8, 1.5]),
        ],
        # The result is float32 for any images, so finite differences need steps of that size.
        typed=(),
        dtypes=[tf.float32],
        differentiable=(0, 1, 2),
        batched=(0, 1),
        **bad_calls_of(
            image.blend,
            "addons_blend",
            {"image1": RGB, "image2": RGB, "factor": 0.5},
            [("`image2`.*4, 4", {"image2": GREY}), ("`factor`", {"factor": [0.5, 0.5]})],
        ),
    ),
    Row(
        op_name="image.blend",
        label="others",
        call=lambda a, b: image.blend(a, b, 1.25),
        oracle=lambda a, b: oracles.blend(a, b, 1.25),
        inputs=two_photos,
        typed=(0, 1),
        integer_scale=255,
        output_dtypes=[tf.float32],
        differentiable=(),
        dtypes=[tf.uint8, tf.uint16, tf.float16, tf.bfloat16, tf.float64],
        batched=(0, 1),
    ),
    Row(
        op_name="image.sharpness",
        call=lambda x, factor: image.sharpness(x, factor),
        oracle=oracles.sharpness,
        inputs=lambda rng, large: [*photos(rng, large), np.float32(1.7)],
        differentiable=(0, 1),
        exact_integers=False,
        **bad_calls_of(
            image.sharpness,
            "addons_sharpness",
            {"image": RGB, "factor": 0.5},
            [
                ("`image`.*rank", {"image": RGB[None]}),
                ("`factor`", {"factor": [0.5, 0.5]}),
                ("`factor`.*nan", {"factor": np.nan}),
                ("`factor`.*inf", {"factor": np.inf}),
            ],
        ),
    ),
    Row(
        op_name="image.cutout",
        call=lambda x, centres, paint: image.cutout(x, (2, 4), centres, paint),
        oracle=lambda x, centres, paint: oracles.cutout(x, (2, 4), centres, paint),
        inputs=lambda rng, large: [*photos(rng, large), np.int32([[0, 1], [3, 4]]), rng.random(3)],
        typed=(0, 2),
        differentiable=(0, 2),
        batched=(0, 1),
        **bad_calls_of(
            image.cutout,
            "addons_cutout",
            {"images": RGB, "mask_size": 2, "offset": (1, 1), "constant_values": 0.0},
            [
                ("`images`.*rank", {"images": GREY[0]}),
                ("`mask_size`.*3", {"mask_size": 3}),
                ("`mask_size`.*-2", {"mask_size": (2, -2)}),
                ("`mask_size`", {"mask_size": (2, 2, 2)}),
                ("`offset`", {"offset": 1}),
                ("`offset`", {"offset": [[1, 1]] * 3}),
                ("`constant_values`", {"constant_values": [1.0, 2.0]}),
            ],
        ),
    ),
    Row(
        op_name="image.equalize",
        call=lambda x: image.equalize(x, 8),
        oracle=lambda x: oracles.equalize(x, 8),
        inputs=lambda rng, large: [6 * photos(rng, large)[0] ** 2],
        integer_scale=1,
        differentiable=(),
        **bad_calls_of(
            lambda value_range, **rest: image.equalize(**rest, value_range=value_range or None),
            "addons_equalize",
            {"image": RGB, "bins": 8, "value_range": []},
            [
                ("`image`.*rank", {"image": GREY[0]}),
                ("`image`.*8", {"image": np.uint8([[3, 8]])}),
                ("`image`.*-1", {"image": np.int32([[3, -1]])}),
                ("`image`.*nan", {"image": np.float32([[np.nan]])}),
                ("`image`.*`value_range`", {"image": RGB / 2}),
                ("`image`.*`value_range`", {"image": 2 * RGB, "value_range": [0, 1]}),
                ("`bins`.*1", {"bins": 1}),
                ("`bins`", {"bins": np.int64(2**40)}),
                ("`value_range`", {"value_range": [1, 1]}),
                ("`value_range`", {"value_range": [1]}),
            ],
        ),
    ),
]
