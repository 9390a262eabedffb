import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal

from tensorflow_addons import image

pytestmark = pytest.mark.keras_independent

A, B = np.random.default_rng(0).integers(0, 256, (2, 6, 7, 3), "uint8")


@pytest.mark.parametrize("factor", [-0.75, 0.25, 1.75])
def test_bytes_round_and_unit_floats_do_not(factor):
    exact = np.clip(A + factor * (B.astype(float) - A), 0, 255)
    for dtype in "uint8", "float32":
        result = image.blend(A.astype(dtype), B.astype(dtype), factor)
        assert result.dtype == tf.float32
        assert_array_equal(result, np.rint(exact))
    assert_allclose(image.blend(A / 255, B / 255, factor), exact / 255, atol=1e-6)


def test_deeper_images_are_not_clipped_to_a_byte():
    assert_array_equal(image.blend(np.uint16([[1000]]), np.uint16([[2000]]), 1.5), [[2500]])


def test_the_ends_give_the_images_themselves():
    for factor, expected in (0, A), (1.0, B):
        assert image.blend(A, B, factor).dtype == tf.uint8
        assert_array_equal(image.blend(A, B, factor), expected)
        in_graph = tf.function(image.blend)(A + 0.5, B + 0.5, tf.constant(factor))
        assert_array_equal(in_graph, expected + 0.5)


def test_unit_floats_have_gradients():
    inputs = [tf.constant([[0.25]]), tf.constant([[0.75]]), tf.constant(0.125)]
    with tf.GradientTape() as tape:
        tape.watch(inputs)
        result = image.blend(*inputs)
    assert [np.sum(g) for g in tape.gradient(result, inputs)] == [0.875, 0.125, 0.5]


def test_shapes_must_broadcast():
    assert image.blend(A, B[:1], [0.1, 0.2, 0.3]).shape == A.shape
    with pytest.raises(ValueError, match=r"`image2`.*\(2, 7, 3\)"):
        image.blend(A, B[:2], 0.5)
