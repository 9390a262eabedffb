"""Under XLA, with an axis sized by the data: the calls that the contract suite does not make."""

import functools

import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons import image
from tensorflow_addons.image import transform_ops
from tensorflow_addons.image.tests.every_function import value_and_gradient
from tensorflow_addons.tests.contract.data_sized_test import REFUSAL, sized_by_data

pytestmark = pytest.mark.keras_independent
RNG = np.random.default_rng(0)
PHOTOS, POINTS = RNG.random((2, 4, 5, 3), "float32"), 4 * RNG.random((2, 6, 2), "float32")
ANGLES, MATRICES = np.float32([0.3, -1]), np.float32(np.eye(3) + RNG.random((2, 3, 3)) / 4)

# A function of one tensor, a value for that, and the axes to size by the data.
CALLS = {
    "rotate": (lambda x: image.rotate(x, 0.4, "bilinear", "wrap"), PHOTOS[0], [0, 1]),
    "angles": (lambda x: image.rotate(PHOTOS, x), ANGLES, [0]),
    "shifts": (lambda x: image.translate(PHOTOS, x), POINTS[:, 0], [0, 1]),
    "levels": (lambda x: image.shear_y(PHOTOS, x, 0), ANGLES, [0]),
    "fill": (lambda x: image.shear_x(PHOTOS, 0.7, x), PHOTOS[0, 0, 0], [0]),
    "output_shape": (
        lambda x: image.transform(PHOTOS, MATRICES.ravel()[:8], output_shape=tf.shape(x)),
        PHOTOS[0, :3, :, 0],
        [1],
    ),
    "crop_size": (
        lambda x: image.crop_and_resize(PHOTOS, [[0, 0, 1, 1]], [1], tf.shape(x)),
        PHOTOS[0, :3, :, 0],
        [0],
    ),
    "size": (lambda x: image.affine_grid(MATRICES[:, :2], tf.shape(x)), PHOTOS[0, 0], [0]),
    "theta": (lambda x: image.affine_grid(x, (2, 3)), MATRICES[:, :2], [1, 2]),
    "flow": (lambda x: image.dense_image_warp(PHOTOS, x), PHOTOS[..., :2], [0, 1, 3]),
    "warped": (lambda x: image.dense_image_warp(x, PHOTOS[..., :2]), PHOTOS, [1, 2]),
    "constant": (lambda x: image.gaussian_filter2d(x, 3, 1.0, "CONSTANT", 2), PHOTOS, [1, 2]),
    "median": (lambda x: image.median_filter2d(x, (2, 3), "CONSTANT", 2), PHOTOS[0], [0, 1]),
    "unwrap": (lambda x: image.utils.unwrap(image.utils.wrap(x), 0.5), PHOTOS, [2, 3]),
    "matrices": (transform_ops.matrices_to_flat_transforms, MATRICES, [0, 1, 2]),
    "flat": (transform_ops.flat_transforms_to_matrices, MATRICES.reshape(2, 9)[:, :8], [0, 1]),
    "queries": (lambda x: image.interpolate_spline(POINTS, POINTS**2, x, 2), POINTS / 2, [1, 2]),
    "centres": (lambda x: image.interpolate_spline(x, x**2, POINTS / 2, 2), POINTS, [1, 2]),
    "values": (lambda x: image.interpolate_spline(POINTS, x, POINTS / 2, 2), POINTS**2, [1, 2]),
    "sparse": (
        lambda x: image.sparse_image_warp(x, POINTS, POINTS + 0.3 * POINTS**2)[0],
        PHOTOS,
        [1, 2],
    ),
    "controls": (lambda x: image.sparse_image_warp(PHOTOS, x, x * 1.1)[0], POINTS, [1, 2]),
}
IN_CI = {("constant", 1), ("centres", 1)}
REFUSED = {("centres", 1), ("centres", 2), ("controls", 1)}


@pytest.mark.parametrize(
    "name, axis",
    [
        pytest.param(name, axis, marks=() if (name, axis) in IN_CI else pytest.mark.exhaustive)
        for name, (_, _, axes) in CALLS.items()
        for axis in axes
    ],
)
def test_value_and_gradient(name, axis):
    call, given, _ = CALLS[name]
    run = functools.partial(value_and_gradient, call)
    compiled = tf.function(lambda x: run(sized_by_data(x, axis)), jit_compile=True, autograph=False)
    if (name, axis) in REFUSED:
        with pytest.raises(tf.errors.InvalidArgumentError, match=REFUSAL):
            compiled(given)
    else:
        for got, want in zip(compiled(given), run(tf.constant(given)), strict=True):
            np.testing.assert_allclose(got, want, rtol=1e-3, atol=1e-3)
