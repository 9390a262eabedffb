import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons import image
from tensorflow_addons.image.tests import clahe_oracle

pytestmark = pytest.mark.keras_independent


@pytest.mark.parametrize(
    ("shape", "dtype", "limit", "grid"),
    [
        ((2, 32, 48, 1), "uint8", 3.0, (2, 4)),
        ((1, 32, 45, 2), "uint8", 0, (4, 4)),  # Only one side is uneven.
        ((1, 3, 2, 1), "uint8", 40.0, (8, 8)),
        ((1, 1, 70, 1), "uint8", np.inf, (1, 3)),
        ((2, 21, 30, 1), "uint16", 900.0, (2, 3)),
    ],
)
def test_tiles_of_every_kind(shape, dtype, limit, grid, implementation):
    images = np.random.default_rng(0).normal(90, 14, shape).astype(dtype)
    expected = clahe_oracle.clahe(images, limit, grid)
    np.testing.assert_allclose(image.clahe(images, limit, grid), expected, rtol=0, atol=0.51)


def test_single_images_and_empty_ones(implementation):
    images = np.random.default_rng(0).integers(99, size=(1, 9, 8, 1), dtype="uint8")
    expected = image.clahe(images, 2, 2)
    np.testing.assert_array_equal(image.clahe(images[0], 2, 2), expected[0])
    np.testing.assert_array_equal(image.clahe(images[0, ..., 0], 2, 2), expected[0, ..., 0])
    for shape in (0, 4, 4, 1), (2, 0, 4, 1), (2, 4, 4, 0):
        assert image.clahe(tf.zeros(shape, tf.uint8)).shape == shape
