import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

from tensorflow_addons import image
from tensorflow_addons._runtime import checks
from tensorflow_addons.image._masks import distance_transform_op
from tensorflow_addons.image.tests import pixel_oracles as oracles

pytestmark = pytest.mark.keras_independent


@pytest.mark.parametrize("dtype", checks.FLOATS)
@pytest.mark.parametrize("shape", [(4, 400), (400, 4)])
def test_long_distances_are_rounded_once(dtype, shape, implementation):
    mask = np.ones(shape, bool)
    mask[1, 2] = False
    distances = image.euclidean_dist_transform(mask, dtype)
    assert distances.dtype == dtype
    step = {tf.float16: 2**-11, tf.bfloat16: 2**-8, tf.float32: 2**-22, tf.float64: 2**-51}[dtype]
    assert_allclose(tf.cast(distances, tf.float64), ndimage.distance_transform_edt(mask), rtol=step)


@pytest.mark.parametrize("dtype", checks.FLOATS)
def test_a_channel_without_a_zero_is_its_diagonal(dtype, implementation):
    masks = np.uint8([[[255, 0], [255, 9]]])
    distances = image.euclidean_dist_transform(masks, dtype, spacing=(3, 2))
    assert_array_equal(tf.cast(distances, tf.float64), [[[5, 0], [5, 2]]])


def test_a_boundary_loss_is_finite_on_empty_and_full_slices(implementation):
    truth = np.zeros((2, 3, 4, 1), "float32")
    truth[1] = 1
    logits = tf.zeros(truth.shape)
    with tf.GradientTape() as tape:
        tape.watch(logits)
        signed = image.euclidean_dist_transform(1 - truth) - image.euclidean_dist_transform(truth)
        loss = tf.reduce_sum(tf.sigmoid(logits) * signed)
    assert loss == 0
    assert_array_equal(tape.gradient(loss, logits), 5 / 4 * (1 - 2 * truth))


def test_the_op_of_old_saved_models_keeps_the_greatest_value():
    ops = distance_transform_op.OP.library.ops
    assert ops.addons_euclidean_distance_transform([[1]], tf.float32) == tf.float32.max


def test_only_zero_is_background(implementation):
    floats = np.float32([[-0.0, np.nan, -1, 1e-30, np.inf]])
    assert_array_equal(image.euclidean_dist_transform(floats), [range(5)])
    assert_array_equal(image.euclidean_dist_transform(np.int64([[0, 256, 2**32]])), [range(3)])


@pytest.mark.parametrize("spacing", [(2.5, 0.8, 0.7), (1e9, 1e-12, 1), (1e-12, 1e-12, 1e9)])
def test_far_zeros_in_a_volume(spacing, implementation):
    masks = np.random.default_rng(0).random((1, 3, 150, 140, 1)) > 1e-4
    found = image.euclidean_dist_transform(masks, spacing=spacing)
    assert_allclose(found, oracles.distances(masks, spacing), rtol=4e-7)


@pytest.mark.parametrize(
    "implementation",
    ["native", pytest.param("python", marks=pytest.mark.exhaustive)],
    indirect=True,
)
def test_unknown_ranks(implementation):
    traced = tf.function(
        lambda x, spacing: image.euclidean_dist_transform(x, spacing=spacing),
        [tf.TensorSpec(None), tf.TensorSpec(None)],
    )
    assert_array_equal(traced([[0, 1], [1, 1]], [3, 4]), [[0, 4], [3, 5]])
    assert_array_equal(traced(np.ones((3, 4, 1)), 2), np.full((3, 4, 1), 10))
    assert_array_equal(
        traced(np.ones((2, 1, 1, 1, 1)), [[1, 2, 2], [2, 3, 6]])[:, 0, 0, 0, 0], [3, 7]
    )
    for spacing in [1], [1, 1, 1], [[1, 1]] * 2, -1:
        with pytest.raises(tf.errors.InvalidArgumentError, match="`spacing`"):
            traced(np.ones((2, 2)), spacing)


def test_distances_beyond_half_precision_saturate(implementation):
    mask = np.arange(70000)[None] > 0
    assert image.euclidean_dist_transform(mask, "float16")[0, -1] == 65504
