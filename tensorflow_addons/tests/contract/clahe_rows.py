import numpy as np

from tensorflow_addons import image
from tensorflow_addons.image.tests import clahe_oracle
from tensorflow_addons.tests.contract.row import Row

IMAGES = np.ones((1, 4, 4, 1), "uint8")

ROWS = [
    Row(
        op_name="image.clahe",
        call=lambda images: image.clahe(images, 20.0, (2, 3)),
        oracle=lambda images: clahe_oracle.clahe(images, 20.0, (2, 3)),
        inputs=lambda rng, large: [rng.random((1, 301, 290, 3) if large else (2, 17, 19, 2)) ** 2],
        differentiable=(),
        exact_integers=False,
        bad_calls=[
            ("`images`.*float32", lambda: image.clahe(IMAGES.astype("float32"))),
            ("`images`.*rank", lambda: image.clahe(IMAGES[None])),
            ("`clip_limit`.*-1", lambda: image.clahe(IMAGES, -1)),
            ("`clip_limit`.*nan", lambda: image.clahe(IMAGES, np.nan)),
            ("`clip_limit`.*scalar", lambda: image.clahe(IMAGES, [1, 2])),
            ("`grid_shape`.*0", lambda: image.clahe(IMAGES, grid_shape=(0, 2))),
            ("`grid_shape`", lambda: image.clahe(IMAGES, grid_shape=(2, 2, 2))),
            ("`grid_shape`", lambda: image.clahe(IMAGES, grid_shape=2**40)),
        ],
        bad_raw_calls=[
            ("`images`", lambda ops: ops.addons_clahe(IMAGES[None], 2.0, [2, 2])),
            ("`clip_limit`", lambda ops: ops.addons_clahe(IMAGES, -2.0, [2, 2])),
            ("`grid_shape`", lambda ops: ops.addons_clahe(IMAGES, 2.0, [2])),
            ("`grid_shape`", lambda ops: ops.addons_clahe(IMAGES, 2.0, [2, 0])),
        ],
    )
]
