import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal

from tensorflow_addons import image
from tensorflow_addons.tests import support

pytestmark = pytest.mark.keras_independent

ONES = np.ones((2, 5, 6, 3), "uint8")


def test_each_image_has_its_centre_and_each_channel_its_paint(implementation):
    expected = ONES.copy()
    expected[0, :1, :3] = expected[1, 2:4, 3:] = [0, 8, 255]
    arguments = ONES, (2, 4), [[0, 1], [3, 5]], [-4, 7.6, 300]
    assert_array_equal(image.cutout(*arguments), expected)
    assert_array_equal(
        image.cutout(ONES, np.uint8([2, 4]), np.uint64(arguments[2]), arguments[3]), expected
    )
    tensors = [tf.constant(argument) for argument in arguments]
    traced = tf.function(
        image.cutout, input_signature=[tf.TensorSpec(None, t.dtype) for t in tensors]
    )
    assert_array_equal(traced(*tensors), expected)


def test_a_mask_that_misses_changes_nothing(implementation):
    for size, offset in (0, (2, 2)), (2, (-1, 2)), (2, (2, 2**63 - 1)), (2, (-(2**63), 2)):
        assert_array_equal(image.cutout(ONES[0], size, offset), ONES[0])


def test_nan_under_the_mask_is_gone_and_gets_no_gradient(implementation):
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


def test_seeded_masks_repeat_and_fall_evenly_on_every_place(implementation):
    found = holes(2).numpy()
    assert_array_equal(found, holes(2))
    assert (found.sum((1, 2)) == 4).all()
    places = found.any(2).argmax(1) * 4 + found.any(1).argmax(1)
    assert_allclose(np.bincount(places), np.full(12, 250), atol=60)


def test_a_mask_that_does_not_fit_covers_the_axis(implementation):
    assert (holes((6, 2)).numpy().sum(2) == 2).all()


def test_a_pair_of_integers_gives_one_place_on_both_implementations():
    ones, found = tf.ones([50, 9, 9, 1]), []
    for kind in "native", "python":
        with support.only(kind):
            found.append(image.random_cutout(ones, 2, seed=(1, 2)))
    assert_array_equal(*found)
    assert np.any(image.random_cutout(ones, 2, seed=(1, 3)) != found[0])


def test_a_seed_repeats_a_sequence_under_xla():
    def two_draws():
        tf.random.set_seed(1)
        cut = tf.function(lambda x: image.random_cutout(x, 2, seed=3), jit_compile=True)
        return [cut(tf.ones([8, 9, 9, 1])) for _ in range(2)]

    first, second = two_draws()
    assert_array_equal(two_draws(), [first, second])
    assert np.any(first != second)


def test_two_branches_with_one_seed_draw_apart():
    def cut(flag, x):
        return tf.cond(flag, lambda: image.random_cutout(x, 2, seed=3), lambda: x)

    both = tf.function(lambda *args: [cut(*args), cut(*args)], autograph=False)
    first, second = both(tf.constant(True), tf.ones([8, 9, 9, 1]))
    assert np.any(first != second)


def test_equal_numbers_of_another_type_are_checked_afresh():
    image.cutout(ONES, 2, (1, 1))
    with pytest.raises(TypeError, match="`offset`"):
        image.cutout(ONES, 2, (1.0, 1))
