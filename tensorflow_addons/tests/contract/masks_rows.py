"""The ops on masks."""

import numpy as np
import tensorflow as tf

from tensorflow_addons import image
from tensorflow_addons.image.tests import pixel_oracles as oracles
from tensorflow_addons.tests.contract.row import Row

GREY, RGB = np.ones((4, 4), "float32"), np.ones((1, 4, 4, 3), "float32")


def masks(rng, large):
    return [(rng.uniform(size=(2, 301, 283, 2) if large else (2, 5, 6, 2)) > 0.1).astype("uint8")]


ROWS = [
    Row(
        op_name="image.connected_components",
        call=lambda x: image.connected_components(x),
        oracle=oracles.components,
        inputs=lambda rng, large: [
            rng.choice([0, 1, 1, 1, 2], (2, 301, 283) if large else (2, 5, 6))
        ],
        output_dtypes=[tf.int32],
        differentiable=(),
        bad_calls=[
            ("`images`.*rank", lambda: image.connected_components(RGB)),
            ("`images`.*complex", lambda: image.connected_components(GREY + 1j)),
        ],
        bad_raw_calls=[
            ("`images`", lambda ops: ops.addons_connected_components(GREY[0])),
            ("`images`", lambda ops: ops.addons_image_connected_components(RGB)),
        ],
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
            ("`images`.*float32", lambda: image.euclidean_dist_transform(GREY)),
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
]
