import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal

from tensorflow_addons.image import roi_align
from tensorflow_addons.image._boxes import roi_align_py
from tensorflow_addons.image.tests import box_oracles

pytestmark = [pytest.mark.keras_independent, pytest.mark.usefixtures("implementation")]
IMAGES = np.random.default_rng(0).normal(size=(2, 9, 11, 2)).astype("float32")
# Whole, inside, overhanging, outside, tiny, without area, and flipped.
BOXES = np.float32(
    [
        [0, 0, 9, 11],
        [1.2, 2.3, 7.1, 9.9],
        [-4.1, 6.2, 5.3, 31],
        [20, 20, 30, 30],
        [3.3, 3.3, 3.5, 3.4],
        [2, 2, 2, 2],
        [8.2, 1.1, 0.9, 7],
    ]
)
INDICES = np.arange(7) % 2


def with_gradient(images, *args, **kwargs):
    images = tf.convert_to_tensor(images)
    with tf.GradientTape() as tape:
        tape.watch(images)
        output = roi_align(images, *args, **kwargs)
    return output, tape.gradient(output, images, output)


@pytest.mark.parametrize("ratio, aligned", [(-1, True), (0, False), (2, True), (5, False)])
def test_every_kind_of_box(ratio, aligned, monkeypatch):
    monkeypatch.setattr(roi_align_py, "_CHUNK", 32 * 300)
    output, gradient = with_gradient(IMAGES, BOXES, INDICES, (3, 4), 1, ratio, aligned)
    expected = box_oracles.roi_align(IMAGES, BOXES, INDICES, (3, 4), 1, ratio, aligned)
    assert_allclose(output, expected, atol=1e-5)
    other = np.cos(IMAGES * 9)
    of_other = box_oracles.roi_align(other, BOXES, INDICES, (3, 4), 1, ratio, aligned)
    assert_allclose(np.sum(gradient * other), np.sum(of_other * expected), atol=1e-4)


@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=pytest.mark.exhaustive)])
def test_huge_boxes_cost_no_more_than_the_image(compiled):
    sizes = np.float32([1e4 + 0.4, 1e7, 1e12, 1e30, 3e38])[:, None]
    boxes = np.vstack([sizes * [-1, -1, 1, 1], sizes * [0, 0, 1, 1]]).astype("float32")
    call = tf.function(with_gradient, jit_compile=True) if compiled else with_gradient
    output, gradient = call(np.ones_like(IMAGES), tf.constant(boxes), [0] * 10, (1, 201))
    assert_allclose(output[:1], box_oracles.roi_align(IMAGES**0, boxes[:1], [0], (1, 201)), 1e-5)
    assert 0 <= np.min(output) <= np.max(output[1:5]) < 1e-8 and np.isfinite(gradient).all()


def test_a_nan_pixel_spoils_only_the_bins_that_sample_it():
    images = np.ones((1, 8, 8, 1), "float32")
    images[0, 2, 2] = np.nan
    output = roi_align(images, [[0, 0, 8, 8]], [0], 4)[0, :, :, 0]
    assert np.argwhere(np.isnan(output)).tolist() == [[1, 1]]


def test_no_boxes_or_channels():
    output, gradient = with_gradient(IMAGES, [], [], 2)
    assert output.shape == (0, 2, 2, 2)
    assert_array_equal(gradient, np.zeros_like(IMAGES))
    assert roi_align(IMAGES[..., :0], BOXES, INDICES, 2).shape == (7, 2, 2, 0)


def test_integer_images_and_arguments_as_tensors():
    images = np.uint8(np.abs(IMAGES) * 50)
    expected = box_oracles.roi_align(images, BOXES, INDICES, (2, 2), 0.3)
    output = roi_align(images, BOXES, INDICES, tf.constant(2), tf.constant(0.3))
    assert output.dtype == tf.float32
    assert_allclose(output, expected, atol=1e-4)
    assert_allclose(roi_align(np.float64(images), BOXES, INDICES, 2, 0.3), expected, atol=1e-12)


def test_options_must_have_their_types():
    roi_align(IMAGES, BOXES, INDICES, np.int64(2), np.float32(1), np.int32(2), np.True_)
    for name, value in ("sampling_ratio", 1.5), ("aligned", "no"):
        with pytest.raises(TypeError, match=name):
            roi_align(IMAGES, BOXES, INDICES, 2, **{name: value})
