import numpy as np

from tensorflow_addons import image
from tensorflow_addons.image.tests import geometry_oracles as oracles
from tensorflow_addons.tests.contract.row import Row

IMAGES = np.ones((2, 3, 4, 1), "float32")
GRID = np.zeros((2, 1, 5, 2), "float32")
VOLUMES = IMAGES[:, None]
OPTIONS = ("bilinear", "zeros", False)


def grid_row(label, small, large, *options, shared=False, **fields):
    """`small` and `large` are the shapes of the images."""

    def inputs(rng, is_large):
        shape = large if is_large else small
        # Odd multiples of 2^-8 lie on no kink, and stay exact when they are scaled to pixels.
        grid = (2 * rng.integers(-190, 190, (*shape[:-1], len(shape) - 2)) + 1) / 256
        return [rng.random(shape), grid[:1] if shared else grid]

    return Row(
        op_name="image.grid_sample",
        label=label,
        call=lambda images, grid: image.grid_sample(images, grid, *options),
        oracle=lambda images, grid: oracles.grid_sample(images, grid, *options),
        inputs=inputs,
        typed=(0, 1),
        differentiable=(0, 1),
        batched=(0,) if shared else (0, 1),
        tolerance=3e-5,  # A slope is scaled by half the image's side.
        **fields,
    )


ROWS = [
    grid_row(
        "image",
        (2, 4, 5, 3),
        (1, 83, 97, 3),
        bad_calls=[
            ("`images`.*rank 4 or 5", lambda: image.grid_sample(IMAGES[0], GRID)),
            ("`images`.*real", lambda: image.grid_sample(IMAGES * 1j, GRID)),
            ("`images`.*pixel", lambda: image.grid_sample(IMAGES[:, :0], GRID)),
            (r"`grid`.*3\].*\[2, 1, 5, 2\]", lambda: image.grid_sample(VOLUMES, GRID)),
            ("`grid`", lambda: image.grid_sample(IMAGES, [0.0, 0.0])),
            ("`grid`.*batch size", lambda: image.grid_sample(IMAGES, GRID[[0, 1, 1]])),
            ("`mode`.*area", lambda: image.grid_sample(IMAGES, GRID, "area")),
            ("`padding_mode`.*wrap", lambda: image.grid_sample(IMAGES, GRID, "nearest", "wrap")),
            ("`align_corners`.*no", lambda: image.grid_sample(IMAGES, GRID, align_corners="no")),
        ],
        bad_raw_calls=[
            ("`images`", lambda ops: ops.addons_grid_sample(IMAGES[0], GRID, *OPTIONS)),
            ("`grid`", lambda ops: ops.addons_grid_sample(VOLUMES, GRID, *OPTIONS)),
            (
                "`grad_output`",
                lambda ops: ops.addons_grid_sample_grad_grid(IMAGES, GRID, GRID, *OPTIONS),
            ),
        ],
    ),
    grid_row("volume", (2, 2, 4, 3, 1), (1, 19, 23, 29, 1), "bilinear", "reflection", True),
    grid_row("shared", (2, 3, 4, 2), (3, 61, 67, 1), "bilinear", "border", shared=True),
]
