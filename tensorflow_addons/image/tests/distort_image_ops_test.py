import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal

from tensorflow_addons import image
from tensorflow_addons.image.tests import pixel_oracles as oracles
from tensorflow_addons.tests import support

pytestmark = pytest.mark.keras_independent

COLOURS = np.random.default_rng(0).integers(0, 256, (8, 8, 3), "uint8")


def test_the_defaults_change_nothing(implementation):
    assert_array_equal(image.adjust_hsv_in_yiq(COLOURS), COLOURS)
    assert_array_equal(image.random_hsv_in_yiq(COLOURS), COLOURS)


def test_uint8_saturates_at_both_ends(implementation):
    exact = oracles.hsv_in_yiq(COLOURS, 2, 3, 1.5)
    assert exact.min() < 0 and exact.max() > 255
    assert_allclose(image.adjust_hsv_in_yiq(COLOURS, 2, 3, 1.5), exact.clip(0, 255), atol=0.501)


def test_a_dtype_without_a_kernel_saturates_too():
    grey = np.full((1, 1, 3), 50000, "uint16")
    assert_array_equal(image.adjust_hsv_in_yiq(grey, scale_value=2), np.full((1, 1, 3), 65535))


def test_unknown_shapes_are_checked_when_they_run(implementation):
    traced = tf.function(image.adjust_hsv_in_yiq, input_signature=[tf.TensorSpec(None)])
    assert traced(tf.ones([1, 2, 1, 2, 3])).shape == (1, 2, 1, 2, 3)
    for shape in [3, 1, 4], [2, 3], []:
        with pytest.raises(tf.errors.InvalidArgumentError, match=r"`images?`|shape"):
            traced(tf.ones(shape))


def draws(count):
    """The hue, saturation and value that were used, worked out from the results."""
    tf.random.set_seed(1)
    red = np.float32([[[1, 0, 0]]])
    results = tf.data.Dataset.range(count).map(
        lambda _: image.random_hsv_in_yiq(red, 1, 0.5, 1.5, 2, 3, seed=7)
    )
    yiq = tf.image.rgb_to_yiq(tf.concat([red[None], next(iter(results.batch(count)))], 0))
    y, i, q = np.reshape(yiq, (-1, 3)).T
    value, chroma = y[1:] / y[0], (i + 1j * q)[1:] / (i + 1j * q)[0]
    return np.array([np.angle(chroma), np.abs(chroma) / value, value])


def test_seeded_draws_repeat_fill_their_ranges_and_are_independent():
    found = draws(400)
    assert_array_equal(found, draws(400))
    assert_allclose([found.min(1), found.max(1)], [[-1, 0.5, 2], [1, 1.5, 3]], atol=0.04)
    assert_allclose(np.corrcoef(found), np.eye(3), atol=0.2)


@pytest.mark.parametrize(
    "name, value",
    [
        ("max_delta_hue", -1),
        ("lower_saturation", -1),
        ("upper_saturation", 0.5),
        ("lower_value", 2),
        ("upper_value", np.nan),
    ],
)
def test_bad_ranges_are_named(name, value):
    with pytest.raises(support.CLEAR_ERROR, match=f"`{name}`"):
        image.random_hsv_in_yiq(COLOURS, **{name: value})
