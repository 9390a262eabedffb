"""`resampler`, `interpolate_bilinear` and `dense_image_warp`, beyond the contract suite."""

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal

from tensorflow_addons import image
from tensorflow_addons.image.tests import geometry_oracles as oracles
from tensorflow_addons.tests.support import CLEAR_ERROR

pytestmark = pytest.mark.keras_independent

RNG = np.random.default_rng(0)
IMAGES = RNG.random((2, 4, 5, 3), "float32")
FLOW = RNG.standard_normal((2, 4, 5, 2), "float32")
ROW = np.float32([10, 20, 40]).reshape(1, 1, 3, 1)


def along_the_row(function, columns):
    """The values at (x, 0), and their derivatives in x."""
    x = tf.constant(columns, tf.float32)
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = function(ROW, tf.stack([x, tf.zeros_like(x)], -1)[None])
    return y.numpy().ravel(), tape.gradient(y, x).numpy()


def test_resampler_fades_to_zero(implementation):
    columns = [-np.inf, -1, -0.5, 0, 1, 2, 2.5, 3, 1e30, np.nan]
    values, slopes = along_the_row(image.resampler, columns)
    assert_array_equal(values, [0, 0, 5, 10, 20, 40, 20, 0, 0, 0])
    assert_array_equal(slopes, [0, 0, 10, 10, 20, -40, -40, 0, 0, 0])


def test_interpolation_extends_the_edge(implementation):
    columns = [-np.inf, -0.5, 0, 1, 2, 2.5, 1e30, np.inf, np.nan]
    values, slopes = along_the_row(lambda *a: image.interpolate_bilinear(*a, "xy"), columns)
    assert_array_equal(values, [10, 10, 10, 20, 40, 40, 40, 40, np.nan])
    assert_array_equal(slopes[:-1], [0, 0, 10, 20, 20, 0, 0, 0])


@pytest.mark.parametrize(
    "function",
    [image.resampler, lambda *a: image.interpolate_bilinear(*a, "xy")],
    ids=["resampler", "interpolate_bilinear"],
)
def test_half_precision_images_keep_float32_points(function, implementation):
    stripes = (np.arange(4000) % 2).astype("float16").reshape(1, 1, -1, 1)
    output = function(stripes, np.float32([[[3000.25, 0]]]))
    assert_array_equal(output, np.float16([[[0.25]]]), strict=True)


def test_half_precision_gradients_sum_in_float32(implementation):
    grid = tf.ones([1, 2, 2, 1], tf.float16)
    with tf.GradientTape() as tape:
        tape.watch(grid)
        output = image.interpolate_bilinear(grid, np.zeros((1, 4096, 2)))
    assert tape.gradient(output, grid).numpy().ravel().tolist() == [4096, 0, 0, 0]


def test_integer_images_round(implementation):
    pair = np.uint8([0, 255]).reshape(1, 1, 2, 1)
    expected = np.uint8([[[3], [252]]])
    assert_array_equal(image.resampler(pair, [[[0.01, 0], [0.99, 0]]]), expected, strict=True)
    flow = [[[[0, -0.01], [0, 0.01]]]]
    assert_array_equal(image.dense_image_warp(pair, flow), expected[None], strict=True)


def test_resampler_takes_one_point_per_image(implementation):
    assert_array_equal(image.resampler(IMAGES, [[1, 2], [4, 0]]), IMAGES[[0, 1], [2, 0], [1, 4]])


def test_points_and_flows_broadcast(implementation):
    assert_array_equal(image.interpolate_bilinear(IMAGES, [[[2, 1]]]), IMAGES[:, 2:3, 1])
    for flow in FLOW[:1], FLOW[:, :1, :1], FLOW[0, 0, 0]:
        expected = oracles.dense_image_warp(IMAGES, np.broadcast_to(flow, FLOW.shape))
        assert_allclose(image.dense_image_warp(IMAGES, flow), expected, atol=1e-6)


def test_a_flow_broadcasts_when_its_sizes_are_unknown(implementation):
    def warp(images, flow):
        with tf.GradientTape() as tape:
            tape.watch(flow)
            output = image.dense_image_warp(images, flow)
        return output, tape.gradient(output, flow)

    traced = tf.function(warp, [tf.TensorSpec([None] * 4)] * 2, autograph=False)
    for flow, axes in (FLOW[:1], 0), (FLOW[:, :1, :1], (1, 2)):
        output, slopes = warp(IMAGES, tf.broadcast_to(flow, FLOW.shape))
        assert_allclose(traced(IMAGES, flow)[0], output, atol=1e-6)
        assert_allclose(traced(IMAGES, flow)[1], np.sum(slopes, axes, keepdims=True), atol=1e-5)


@pytest.mark.parametrize(
    "function, points, name",
    [
        (image.resampler, FLOW + 2, "warp"),
        (image.interpolate_bilinear, FLOW[0, :2] + 2, "query_points"),
        (image.dense_image_warp, FLOW, "flow"),
    ],
    ids=["resampler", "interpolate_bilinear", "dense_image_warp"],
)
def test_unknown_ranks(function, points, name, implementation):
    traced = tf.function(function, input_signature=[tf.TensorSpec(None)] * 2)
    assert_allclose(traced(IMAGES, points), function(IMAGES, points), atol=1e-6)
    with pytest.raises(CLEAR_ERROR, match=f"`{name}`"):
        traced(IMAGES, np.concatenate([points, points[:1]]))
