"""The ops on masks."""

import numpy as np
import tensorflow as tf

from tensorflow_addons import image
from tensorflow_addons.image.tests import pixel_oracles as oracles
from tensorflow_addons.tests.contract.row import Row, bad_calls_of

GREY, RGB_VOLUME = np.ones((4, 4), "float32"), np.ones((1, 2, 4, 4, 3), "float32")
BAD_REGIONS = [
    ("`images`.*rank", {"images": RGB_VOLUME}),
    ("`connectivity`.*3", {"connectivity": 3}),
    ("`connectivity`.*0", {"connectivity": 0}),
]


def classes(small, large):
    return lambda rng, is_large: [rng.choice([0, 0, 1, 1, 2], large if is_large else small)]


def masks(rng, large):
    return [(rng.uniform(size=(2, 301, 283, 2) if large else (2, 5, 6, 2)) > 0.1).astype("uint8")]


def volumes_and_spacing(rng, large):
    shape = (3, 23, 41, 47, 2) if large else (2, 3, 4, 5, 1)
    return [rng.uniform(size=shape) > 0.1, rng.uniform(0.5, 3, (shape[0], 3)).astype("float32")]


ROWS = [
    Row(
        op_name="image.connected_components",
        call=lambda x: image.connected_components(x),
        oracle=oracles.components,
        inputs=classes((2, 5, 6), (2, 301, 283)),
        output_dtypes=[tf.int32],
        differentiable=(),
        bad_calls=[
            ("`images`.*rank", lambda: image.connected_components(RGB_VOLUME)),
            ("`images`.*complex", lambda: image.connected_components(GREY + 1j)),
            ("`connectivity`.*3", lambda: image.connected_components(GREY, connectivity=3)),
        ],
        bad_raw_calls=[
            ("`images`", lambda ops: ops.addons_connected_components(GREY[0])),
            ("`connectivity`", lambda ops: ops.addons_connected_components(GREY, 3)),
            ("`images`", lambda ops: ops.addons_image_connected_components(RGB_VOLUME)),
        ],
    ),
    Row(
        op_name="image.remove_small_components",
        call=lambda x: image.remove_small_components(x, 3),
        oracle=lambda x: oracles.without_small(x, 3),
        inputs=classes((2, 5, 6), (2, 301, 283)),
        differentiable=(),
        **bad_calls_of(
            image.remove_small_components,
            "addons_remove_small_components",
            {"images": GREY, "min_size": 2},
            [
                *BAD_REGIONS,
                ("`min_size`.*-1", {"min_size": tf.constant(-1, tf.int64)}),
                ("`min_size`.*scalar|`min_size`.*rank", {"min_size": tf.ones([2], tf.int64)}),
            ],
        ),
    ),
    Row(
        op_name="image.largest_component",
        call=lambda x: image.largest_component(x, 2),
        oracle=lambda x: oracles.largest(x, 2),
        inputs=classes((2, 3, 4, 5), (3, 41, 43, 47)),
        differentiable=(),
        **bad_calls_of(
            image.largest_component, "addons_largest_component", {"images": GREY}, BAD_REGIONS
        ),
    ),
    Row(
        op_name="image.euclidean_dist_transform",
        call=lambda x: image.euclidean_dist_transform(x),
        oracle=oracles.distances,
        inputs=masks,
        output_dtypes=[tf.float32],
        differentiable=(),
        tolerance=2e-7,
        bad_calls=[
            ("`images`.*complex", lambda: image.euclidean_dist_transform(GREY + 1j)),
            ("`images`.*rank", lambda: image.euclidean_dist_transform([True])),
            ("`dtype`.*int32", lambda: image.euclidean_dist_transform([[True]], tf.int32)),
            (
                "`images`.*wide",
                lambda: image.euclidean_dist_transform(np.ones((0, 2**24 + 1), bool)),
            ),
        ],
        bad_raw_calls=[
            ("`images`", lambda ops: ops.addons_euclidean_distance_transform([1], tf.float32))
        ],
    ),
    Row(
        op_name="image.euclidean_dist_transform",
        label="volumes",
        call=lambda x, spacing: image.euclidean_dist_transform(x, spacing=spacing),
        oracle=oracles.distances,
        inputs=volumes_and_spacing,
        output_dtypes=[tf.float32],
        differentiable=(),
        dtypes=[tf.float32],
        tolerance=4e-7,
        batched=(0, 1),
        **bad_calls_of(
            image.euclidean_dist_transform,
            "addons_euclidean_distance_transform_v2",
            {"images": RGB_VOLUME, "spacing": 1.0, "dtype": tf.float32},
            [
                ("`spacing`.*2", {"spacing": [1.0, 1.0]}),
                ("`spacing`.*2", {"spacing": [[1.0] * 3] * 2}),
                ("`spacing`.*0", {"spacing": [1.0, 0.0, 1.0]}),
                ("`spacing`.*nan", {"spacing": np.nan}),
            ],
        ),
    ),
]
