"""The filters."""

import numpy as np
import tensorflow as tf

from tensorflow_addons import image
from tensorflow_addons.image.tests import pixel_oracles as oracles
from tensorflow_addons.tests.contract.row import Row

GREY, RGB = np.ones((4, 4), "float32"), np.ones((1, 4, 4, 3), "float32")


def photos(rng, large):
    return [rng.uniform(size=(2, 131, 173, 3) if large else (2, 4, 5, 3))]


def bad_filter_calls(function):
    return [
        ("`image`.*rank", lambda: function(np.ones(3))),
        ("`image`.*rank", lambda: function(np.ones((1,) * 5))),
        ("`image`", lambda: function([["a"]])),
        ("`filter_shape`.*0", lambda: function(GREY, 0)),
        ("`filter_shape`.*-1", lambda: function(GREY, (3, -1))),
        ("`filter_shape`", lambda: function(GREY, (3, 3, 3))),
        ("`filter_shape`.*2.5", lambda: function(GREY, 2.5)),
        ("`filter_shape`", lambda: function(GREY, 2**40)),
        ("`padding`.*WRAP", lambda: function(GREY, padding="WRAP")),
        ("`constant_values`", lambda: function(GREY, constant_values=[1, 2])),
    ]


ROWS = [
    Row(
        op_name="image.gaussian_filter2d",
        call=lambda x, sigma: image.gaussian_filter2d(x, (3, 4), sigma),
        oracle=lambda x, sigma: oracles.gaussian(x, (3, 4), sigma),
        inputs=lambda rng, large: [*photos(rng, large), np.float32([0.8, 1.7])],
        differentiable=(0, 1),
        exact_integers=False,
        # The gradient for `sigma` is made of TensorFlow's own ops.
        native_part={
            "call": lambda x, _: image.gaussian_filter2d(x, (3, 4), (0.8, 1.7)),
            "differentiable": (0,),
        },
        bad_calls=[
            *bad_filter_calls(image.gaussian_filter2d),
            ("`sigma`.*-1", lambda: image.gaussian_filter2d(GREY, 3, -1)),
            ("`sigma`.*nan", lambda: image.gaussian_filter2d(GREY, 3, tf.constant(np.nan))),
            ("`sigma`", lambda: image.gaussian_filter2d(GREY, 3, (1, 2, 3))),
            ("`sigma`", lambda: image.gaussian_filter2d(GREY, 3, "wide")),
        ],
        bad_raw_calls=[
            (
                "`image`",
                lambda ops: ops.addons_separable_filter_gaussian(GREY[0], 1.0, 0.0, [3, 3]),
            ),
            (
                "`sigma`.*-1",
                lambda ops: ops.addons_separable_filter_gaussian(RGB, [1.0, -1.0], 0.0, [3, 3]),
            ),
            ("`sigma`", lambda ops: ops.addons_separable_filter_gaussian_grad(RGB, [], [3, 3])),
            (
                "`filter_shape`",
                lambda ops: ops.addons_separable_filter_gaussian_grad(RGB, 1.0, [3]),
            ),
        ],
    ),
    Row(
        op_name="image.mean_filter2d",
        call=lambda x: image.mean_filter2d(x, (2, 3), "CONSTANT", 0.5),
        oracle=lambda x: oracles.mean(x, (2, 3), "CONSTANT", 0.5),
        inputs=photos,
        exact_integers=False,
        bad_calls=bad_filter_calls(image.mean_filter2d),
        bad_raw_calls=[
            ("`image`", lambda ops: ops.addons_separable_filter(GREY[0], [1.0], [1.0], 0.0)),
            ("`vertical`", lambda ops: ops.addons_separable_filter(RGB, 1.0, [1.0], 0.0)),
            ("`constant_values`", lambda ops: ops.addons_separable_filter(RGB, [1.0], [1.0], [])),
            ("`filter_shape`", lambda ops: ops.addons_separable_filter_grad(RGB, [1.0], [])),
            ("`gradients`", lambda ops: ops.addons_separable_filter_grad(GREY[0], [1.0], [1.0])),
        ],
    ),
    Row(
        op_name="image.median_filter2d",
        label="odd",
        call=lambda x: image.median_filter2d(x, 3),
        oracle=lambda x: oracles.median(x, (3, 3)),
        inputs=photos,
        bad_calls=[
            *bad_filter_calls(image.median_filter2d),
            ("`filter_shape`.*2000", lambda: image.median_filter2d(GREY, 2000)),
            ("`image`.*uint64", lambda: image.median_filter2d(GREY.astype("uint64"))),
        ],
        bad_raw_calls=[
            ("`image`", lambda ops: ops.addons_median_filter(GREY[0], 0.0, [3, 3])),
            ("`constant_values`", lambda ops: ops.addons_median_filter(RGB, [], [3, 3])),
            ("`filter_shape`", lambda ops: ops.addons_median_filter(RGB, 0.0, [3])),
            ("`filter_shape`", lambda ops: ops.addons_median_filter_taps(RGB, 0.0, [3, 0])),
        ],
    ),
    Row(
        op_name="image.median_filter2d",
        label="large_and_even",
        call=lambda x: image.median_filter2d(x, (6, 9), "SYMMETRIC"),
        oracle=lambda x: oracles.median(x, (6, 9), "SYMMETRIC"),
        inputs=photos,
        dtypes=[tf.float32, tf.bfloat16, tf.uint8],
        exact_integers=False,
    ),
]
