import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal

from tensorflow_addons import image, options
from tensorflow_addons.image.tests import pixel_oracles as oracles

pytestmark = pytest.mark.keras_independent

PHOTOS = (np.random.default_rng(0).uniform(size=(2, 30, 33, 3)) ** 2 * 180).astype("uint8")


@pytest.mark.parametrize("dtype, bins", [("uint8", 256), ("uint16", 400), ("float16", 200)])
def test_equalize_treats_each_channel_alone(dtype, bins, implementation):
    result = image.equalize(PHOTOS.astype(dtype), bins).numpy()
    assert result.dtype == dtype
    assert_array_equal(result, oracles.equalize(PHOTOS, bins))
    assert_array_equal(image.equalize(PHOTOS[1, ..., 2].astype(dtype), bins), result[1, ..., 2])


@pytest.mark.parametrize("low, high", [(0, 1), (-1, 1), (-2.1, 2.6)])
def test_equalize_spans_a_given_range(low, high, implementation):
    def scaled(levels):
        return np.float32(low + levels / 255 * (high - low))

    result = image.equalize(scaled(PHOTOS), value_range=(low, high))
    assert_allclose(result, scaled(oracles.equalize(PHOTOS, 256)), atol=2e-5)
    with pytest.raises((ValueError, tf.errors.InvalidArgumentError), match="`value_range`"):
        image.equalize(np.float32([scaled(PHOTOS[0]), PHOTOS[1]]))


def test_equalize_rounds_integers_in_a_given_range(implementation):
    result = image.equalize(10 * np.int32(PHOTOS) - 1000, value_range=(-1000, 1550))
    assert_array_equal(result, 10 * oracles.equalize(PHOTOS, 256) - 1000)


def test_equalize_keeps_fractions_apart(implementation):
    result = image.equalize([[-0.5, -0.25, 1, 1.25, 1.75, 2, 2, 2]], 5)
    assert_array_equal(result, [[-0.5, -0.25, 2, 2.5, 3.5, 4, 4, 4]])


def test_equalize_takes_a_dark_float_image_as_it_takes_bytes(implementation):
    dark = np.uint8(PHOTOS > 90)
    assert_array_equal(image.equalize(np.float32(dark)), 255 * dark)


def test_equalize_leaves_flat_and_tiny_images(implementation):
    for x in np.full((40, 40), 7.5), np.float32([[2.25, 0.3]]), np.zeros((0, 4, 3), "uint8"):
        assert_array_equal(image.equalize(x), x)


def test_equalize_uses_no_more_levels_than_the_dtype_has(implementation):
    assert_array_equal(image.equalize(PHOTOS, np.uint16(1000)), image.equalize(PHOTOS))


@pytest.mark.parametrize("factor", [-1, 0, 0.4, 1, 2.5])
def test_sharpness_rounds_and_clips_only_integers(factor, implementation):
    exact = oracles.sharpness(PHOTOS, factor)
    assert_allclose(image.sharpness(PHOTOS, factor), exact.clip(0, 255), atol=0.501)
    for scale, shift in (1.0, 0), (1 / 255, 0), (2 / 255, -1):
        result = image.sharpness(PHOTOS * scale + shift, factor)
        assert_allclose(result, exact * scale + shift, atol=1e-12)


def test_sharpness_keeps_flat_images_of_any_range_and_size(implementation):
    for x in np.full((5, 5, 3), 0.4), np.full((4, 4), 40000, "uint16"), np.full((1, 2), 9, "uint8"):
        assert_allclose(image.sharpness(x, 1.5), x, atol=1e-12)


def test_booleans_are_two_levels():
    mask = PHOTOS > 90
    assert_array_equal(image.equalize(mask), mask)
    assert_array_equal(image.sharpness(mask, 0), oracles.sharpness(mask, 0) > 0.5)
    assert_array_equal(image.blend(mask, ~mask, 0.25), mask)
    grey = oracles.hsv_in_yiq(mask, 0, 0, 1)
    assert_array_equal(image.adjust_hsv_in_yiq(mask, scale_saturation=0), grey > 0.5)
    for paint in [0, 0.25, -1], tf.constant([0, 0.25, -1]):
        assert image.cutout(mask, 2, constant_values=paint)[0, 0, 0].numpy().tolist() == [0, 1, 1]


@pytest.mark.parametrize(
    "function, argument", [(image.equalize, 200), (image.sharpness, 2.0)], ids=["equalize", "sharp"]
)
def test_in_graphs_with_a_tensor_argument(function, argument, implementation):
    expected, given = function(PHOTOS[0], argument), tf.constant(argument)
    specs = [tf.TensorSpec(None, tf.uint8), tf.TensorSpec(None, given.dtype)]
    traced = tf.function(function, input_signature=specs, autograph=False)
    assert_array_equal(traced(PHOTOS[0], given), expected)


@pytest.mark.parametrize(
    "name, function, value",
    [
        ("factor", image.sharpness, np.inf),
        ("bins", image.equalize, 2**40),
        ("mask_size", image.cutout, [2, -2]),
    ],
)
def test_a_bad_value_in_a_tensor_is_named(name, function, value, implementation):
    given = tf.constant(value)
    with pytest.raises(tf.errors.InvalidArgumentError, match=f"`{name}` must"):
        tf.function(function, autograph=False)(PHOTOS, given)


def test_a_dropped_check_spoils_the_result():
    def bad_calls(x, nan, odd):
        return [
            image.equalize(9 * x, 4),
            image.equalize(x, 4),
            image.sharpness(x, nan),
            image.cutout(x, odd),
            image.random_hsv_in_yiq(x, lower_value=tf.cast(odd, tf.float32)),
            image.sharpness(tf.cast(x, tf.uint8), nan),
            image.clahe(tf.cast(x, tf.uint8), nan, 1),
        ]

    compiled = tf.function(bad_calls, jit_compile=True, autograph=False)
    with options.python_ops():
        results = compiled(tf.fill([3, 3, 3], 0.5), tf.constant(np.nan), tf.constant(3))
    for result in results:
        assert_array_equal(result, np.nan if result.dtype.is_floating else 255)
