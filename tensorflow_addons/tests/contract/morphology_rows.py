"""One op serves all four functions of morphology."""

import numpy as np
import tensorflow as tf

from tensorflow_addons import image
from tensorflow_addons.image.tests.morphology_oracle import morphology
from tensorflow_addons.tests.contract.row import Row

GREY, VOLUME = np.ones((4, 4), "float32"), np.ones((1, 2, 4, 4, 1), "float32")
LOPSIDED = np.array([[[1, 1, 0], [0, 0, 1]], [[0, 0, 0], [1, 1, 1]]], bool)


def photos(rng, large):
    return [rng.normal(size=(2, 331, 173, 3) if large else (2, 4, 5, 3))]


ROWS = [
    Row(
        op_name="image.dilation",
        label="box",
        call=lambda x: image.dilation(x, (2, 3)),
        oracle=lambda x: morphology("dilation", x, (2, 3)),
        inputs=photos,
        bad_calls=[
            ("`images`.*rank", lambda: image.dilation(np.ones(3), 3)),
            ("`images`.*rank", lambda: image.erosion(np.ones((1,) * 6), 3)),
            ("`images`", lambda: image.dilation([["a"]], 3)),
            ("`footprint`.*0", lambda: image.dilation(GREY, 0)),
            ("`footprint`.*-1", lambda: image.dilation(GREY, (3, -1))),
            ("`footprint`.*2.5", lambda: image.dilation(GREY, 2.5)),
            ("`footprint`.*True", lambda: image.dilation(GREY, [True, True])),
            ("`footprint`.*65536", lambda: image.dilation(GREY, 2**40)),
            ("`footprint`.*sides", lambda: image.dilation(GREY, [])),
            ("`footprint`.*constant", lambda: image.dilation(GREY, [[1, 1], [1]])),
            ("`footprint`.*constant", lambda: image.dilation(GREY, tf.Variable(3))),
            ("`footprint`.*zeros", lambda: image.opening(GREY, 0 * GREY)),
            ("`footprint`.*booleans", lambda: image.opening(GREY, 2 * GREY)),
            ("`footprint` has 3 axes", lambda: image.closing(VOLUME[0], LOPSIDED)),
            ("`footprint` has 2 axes", lambda: image.closing(VOLUME, (3, 3))),
        ],
        bad_raw_calls=[
            ("`images`", lambda ops: ops.addons_morphology(GREY[0], "erosion", [3])),
            ("`footprint`", lambda ops: ops.addons_morphology(GREY, "erosion", [3, 0])),
            ("`footprint`", lambda ops: ops.addons_morphology(GREY, "erosion", [2, 2], "101")),
            ("`footprint`", lambda ops: ops.addons_morphology(VOLUME, "erosion", [3, 3])),
            ("`gradients`", lambda ops: ops.addons_morphology_grad(GREY, GREY[1:], "erosion", [3])),
        ],
    ),
    Row(
        op_name="image.dilation",
        label="opening_of_volumes",
        call=lambda x: image.opening(x, LOPSIDED),
        oracle=lambda x: morphology("opening", x, LOPSIDED),
        inputs=lambda rng, large: [
            rng.normal(size=(2, 19, 41, 53, 2) if large else (2, 2, 3, 4, 2))
        ],
        dtypes=[tf.float32],
    ),
]
