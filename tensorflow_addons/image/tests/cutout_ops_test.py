import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal

from tensorflow_addons import image
from tensorflow_addons.tests import support

pytestmark = pytest.mark.keras_independent

ONES = np.ones((2, 5, 6, 3), "uint8")


def test_each_image_has_its_centre_and_each_channel_its_paint():
    expected = ONES.copy()
    expected[0, :1, :3] = expected[1, 2:4, 3:] = [0, 8, 255]
    arguments = ONES, (2, 4), [[0, 1], [3, 5]], [-4, 7.6, 300]
    assert_array_equal(image.cutout(*arguments), expected)
    tensors = [tf.constant(argument) for argument in arguments]
    traced = tf.function(
        image.cutout, input_signature=[tf.TensorSpec(None, t.dtype) for t in tensors]
    )
    assert_array_equal(traced(*tensors), expected)
    assert_array_equal(tf.function(image.cutout, jit_compile=True)(*tensors), expected)


def test_a_mask_that_misses_changes_nothing():
    for size, offset in (0, (2, 2)), (2, (-1, 2)), (2, (2, 2**40)):
        assert_array_equal(image.cutout(ONES[0], size, offset), ONES[0])


def test_nan_under_the_mask_is_gone_and_gets_no_gradient():
    x = tf.constant([[np.nan, 2.0]])
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = image.cutout(x, (2, tf.constant(2)))
    assert_array_equal(y, [[0, 2]])
    assert_array_equal(tape.gradient(y, x), [[0, 1]])


def holes(mask_size):
    tf.random.set_seed(1)
    batches = tf.data.Dataset.from_tensors(tf.ones([3000, 4, 5, 1]))
    return next(iter(batches.map(lambda x: image.random_cutout(x, mask_size, seed=3))))[..., 0] == 0


def test_seeded_masks_repeat_and_fall_evenly_on_every_place():
    found = holes(2).numpy()
    assert_array_equal(found, holes(2))
    assert (found.sum((1, 2)) == 4).all()
    places = found.any(2).argmax(1) * 4 + found.any(1).argmax(1)
    assert_allclose(np.bincount(places), np.full(12, 250), atol=60)


def test_a_mask_that_does_not_fit_covers_the_axis():
    assert (holes((6, 2)).numpy().sum(2) == 2).all()


@pytest.mark.parametrize(
    "pattern, call",
    [
        ("`images`.*rank", lambda: image.cutout([1, 2], 2)),
        ("`mask_size`.*3", lambda: image.cutout(ONES, 3)),
        ("`mask_size`.*-2", lambda: image.random_cutout(ONES, (2, -2))),
        ("`mask_size`", lambda: image.random_cutout(ONES, (2, 2, 2))),
        ("`offset`", lambda: image.cutout(ONES, 2, 1)),
        ("`offset`", lambda: image.cutout(ONES, 2, [[1, 1]] * 3)),
        ("`offset`.*0.5", lambda: image.cutout(ONES, 2, (0.5, 1))),
        ("`constant_values`", lambda: image.cutout(ONES, 2, constant_values=[1, 2])),
    ],
)
def test_bad_input_is_named(pattern, call):
    with pytest.raises(support.CLEAR_ERROR, match=pattern):
        call()
