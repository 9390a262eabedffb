import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

from tensorflow_addons import image, options
from tensorflow_addons.tests import support

pytestmark = pytest.mark.keras_independent

PHOTOS = (np.random.default_rng(0).uniform(size=(2, 30, 33, 3)) ** 2 * 180).astype("uint8")


def equalized(plane, bins):
    per_level = np.sum(plane < plane.max()) // (bins - 1)
    darker = np.searchsorted(np.sort(plane, None), plane)
    return np.minimum((darker + per_level // 2) // per_level, bins - 1)


@pytest.mark.parametrize("dtype, bins", [("uint8", 256), ("int16", 400), ("float16", 200)])
def test_equalize_treats_each_channel_alone(dtype, bins):
    result = image.equalize(PHOTOS.astype(dtype), bins).numpy()
    assert result.dtype == dtype
    for n, c in np.ndindex(2, 3):
        assert_array_equal(result[n, :, :, c], equalized(PHOTOS[n, :, :, c], bins))


def test_equalize_counts_alike_with_portable_ops():
    with options.python_ops():
        portable = image.equalize(PHOTOS)
    assert_array_equal(portable, image.equalize(PHOTOS))


def test_equalize_keeps_each_images_range():
    mixed = np.float32([PHOTOS[0] / 255, PHOTOS[1]])
    expected = image.equalize(PHOTOS).numpy()
    assert_allclose(image.equalize(mixed), [expected[0] / 255, expected[1]], atol=1e-6)


def test_equalize_leaves_flat_and_tiny_images():
    for x in np.full((40, 40), 7.5), np.float32([[0.25, 0.3]]), np.zeros((0, 4, 3), "uint8"):
        assert_array_equal(image.equalize(x), x)


def test_equalize_uses_no_more_levels_than_the_dtype_has():
    assert_array_equal(image.equalize(PHOTOS, 1000), image.equalize(PHOTOS))


@pytest.mark.parametrize("factor", [-1, 0, 0.4, 1, 2.5])
def test_sharpness_rounds_and_clips(factor, implementation):
    kernel = np.array([[1, 1, 1], [1, 5, 1], [1, 1, 1]])[None, :, :, None] / 13
    smooth = PHOTOS.astype(float)
    smooth[:, 1:-1, 1:-1] = ndimage.correlate(smooth, kernel)[:, 1:-1, 1:-1]
    exact = np.clip(smooth + factor * (PHOTOS - smooth), 0, 255)
    assert_allclose(image.sharpness(PHOTOS, factor), exact, atol=0.501)
    assert_allclose(image.sharpness(PHOTOS / 255, factor), exact / 255, atol=1e-12)


def test_sharpness_keeps_flat_images_of_any_range_and_size():
    for x in np.full((5, 5, 3), 0.4), np.full((4, 4), 40000, "uint16"), np.full((1, 2), 9, "uint8"):
        assert_allclose(image.sharpness(x, 1.5), x, atol=1e-12)


@pytest.mark.parametrize(
    "function, argument", [(image.equalize, 200), (image.sharpness, 1.7)], ids=["equalize", "sharp"]
)
def test_in_graphs_with_a_tensor_argument(function, argument):
    expected, given = function(PHOTOS[0], argument), tf.constant(argument)
    specs = [tf.TensorSpec(None, tf.uint8), tf.TensorSpec(None, given.dtype)]
    assert_array_equal(tf.function(function, input_signature=specs)(PHOTOS[0], given), expected)
    compiled = tf.function(lambda x: function(x, argument), jit_compile=True)
    assert_allclose(
        compiled(PHOTOS[0]).numpy().astype(int), expected, atol=function is image.sharpness
    )


@pytest.mark.parametrize(
    "pattern, call",
    [
        ("`image`.*rank", lambda: image.equalize([1, 2])),
        ("`image`.*179", lambda: image.equalize(PHOTOS, 64)),
        ("`image`.*-1", lambda: image.equalize([[-1, 5]])),
        ("`image`", lambda: image.equalize([[np.nan, 0.5]])),
        ("`bins`.*1", lambda: image.equalize(PHOTOS, 1)),
        ("`bins`", lambda: image.equalize(PHOTOS, 2**40)),
        ("`bins`.*2.5", lambda: image.equalize(PHOTOS, 2.5)),
        ("`image`.*rank", lambda: image.sharpness([1, 2], 1)),
        ("`factor`", lambda: image.sharpness(PHOTOS, [1, 2])),
    ],
)
def test_bad_input_is_named(pattern, call):
    with pytest.raises(support.CLEAR_ERROR, match=pattern):
        call()
