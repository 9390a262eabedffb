import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal

from tensorflow_addons import image

pytestmark = pytest.mark.keras_independent

A, B = np.random.default_rng(0).integers(0, 256, (2, 6, 7, 3), "uint8")


@pytest.mark.parametrize("factor", [-0.75, 0.25, 1.75])
def test_the_dtype_alone_decides_on_rounding_and_clipping(factor, implementation):
    exact = A + factor * (B.astype(float) - A)
    assert_array_equal(image.blend(A, B, factor), np.rint(exact.clip(0, 255)))
    assert_array_equal(image.blend(A, np.uint16(B), factor), np.rint(exact.clip(0)))
    assert_array_equal(image.blend(A, np.float32(B), factor), exact)
    for scale, shift in (1.0, 0), (1 / 255, 0), (2 / 255, -1), (1 / 57, -2.1):
        result = image.blend(A * scale + shift, B * scale + shift, factor)
        assert result.dtype == tf.float32
        assert_allclose(result, exact * scale + shift, atol=1e-6)


def test_signed_integers_are_not_clipped():
    assert_array_equal(
        image.blend(np.int16([[-1000, 3]]), np.int16([[1000, 0]]), -0.25), [[-1500, 4]]
    )


def test_no_image_depends_on_another(implementation):
    batch = np.float32([A / 255, A])
    assert_array_equal(image.blend(batch, 0.5, 1.3)[0], image.blend(batch[0], 0.5, 1.3))


def test_the_ends_give_the_images_themselves():
    for factor, expected in (0, A), (1.0, B):
        assert image.blend(A, B, factor).dtype == tf.uint8
        assert_array_equal(image.blend(A, B, factor), expected)
        in_graph = tf.function(image.blend)(A + 0.5, B + 0.5, tf.constant(factor))
        assert_array_equal(in_graph, expected + 0.5)


@pytest.mark.parametrize("dtype", [tf.float16, tf.float64])
def test_first_and_second_derivatives_of_broadcast_operands(dtype, implementation):
    inputs = [tf.constant([[25, -5]], dtype), tf.constant([[75], [15]], dtype), tf.constant(0.125)]
    with tf.GradientTape() as outer:
        outer.watch(inputs)
        with tf.GradientTape() as tape:
            tape.watch(inputs)
            result = image.blend(*inputs)
        first, second, factor = tape.gradient(result, inputs)
    assert_array_equal(first, [[1.75, 1.75]])
    assert_array_equal(second, [[0.25], [0.25]])
    assert factor == 140
    assert_array_equal(outer.gradient(factor, inputs[0]), [[-2, -2]])


def test_shapes_must_broadcast():
    assert image.blend(A, B[:1], [0.1, 0.2, 0.3]).shape == A.shape
    with pytest.raises(ValueError, match=r"`image2`.*\(2, 7, 3\)"):
        image.blend(A, B[:2], 0.5)
