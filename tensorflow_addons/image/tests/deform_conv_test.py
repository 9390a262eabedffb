import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose

from tensorflow_addons import image, layers
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.image._geometry import deform_conv, deform_conv_op
from tensorflow_addons.tests import support

no_keras = pytest.mark.keras_independent


def noise(*shape):
    return tf.constant(np.random.default_rng(shape).normal(size=shape))


def with_gradients(*inputs):
    with tf.GradientTape() as tape:
        tape.watch(inputs)
        output = image.deform_conv2d(*inputs, padding="same")
    return [output, *tape.gradient(output, inputs, tf.sin(output))]


def five_images():
    return noise(5, 4, 6, 2), noise(5, 4, 6, 18), noise(3, 3, 2, 3), noise(5, 4, 6, 9)


@no_keras
@pytest.mark.parametrize("padding", ["valid", "same"])
def test_without_offsets_it_is_a_convolution(padding, implementation):
    images, kernel = noise(2, 8, 7, 4), noise(3, 2, 4, 5)
    expected = tf.nn.conv2d(images, kernel, [2, 3], padding.upper())
    offsets = tf.zeros([*expected.shape[:3], 12])
    assert_allclose(image.deform_conv2d(images, offsets, kernel, None, (2, 3), padding), expected)


@no_keras
def test_offsets_that_are_whole_far_or_not_numbers(implementation):
    offsets = tf.reshape([[0.0, dx] for dx in (-1, 1e30, -np.inf, np.nan)], [1, 1, 4, 2])
    row, kernel = tf.reshape([3.0, 5.0, 7.0, 9.0], [1, 1, 4, 1]), tf.ones([1, 1, 1, 1])
    with tf.GradientTape() as tape:
        tape.watch(offsets)
        output = image.deform_conv2d(row, offsets, kernel)
    # A tap on the padding, where a new layer puts some, feels the pull of the image.
    np.testing.assert_array_equal(tape.gradient(output, offsets)[0, 0, :3, 1], [3, 0, 0])
    np.testing.assert_array_equal(output[0, 0, :, 0], [0, 0, 0, np.nan])


@no_keras
def test_a_nan_offset_gives_nan_in_a_graph(implementation):
    ones = tf.ones([1, 1, 1, 1])
    convolve = tf.function(lambda offsets: image.deform_conv2d(ones, offsets, ones))
    assert np.isnan(convolve(tf.fill([1, 1, 1, 2], np.nan)))


@no_keras
@pytest.mark.parametrize("mode", ["eager", "graph", "xla"])
def test_a_large_batch_is_sampled_in_parts(mode, monkeypatch):
    inputs, batches = five_images(), []
    expected, can_multiply = with_gradients(*inputs), deform_conv_op.can_multiply
    monkeypatch.setattr(deform_conv, "_COLUMNS", 2 * 4 * 6 * 9 * 2)
    monkeypatch.setattr(
        deform_conv_op,
        "can_multiply",
        lambda x, w: batches.append(x.shape[0]) or can_multiply(x, w),
    )
    traced = tf.function(with_gradients, jit_compile=mode == "xla", autograph=False)
    with support.preferring("native"):
        found = (with_gradients if mode == "eager" else traced)(*inputs)
        if mode == "xla" and support.XLA_CALLS_KERNELS:
            called = support.custom_calls(traced, *inputs)
            assert {"Addons>DeformableProductGrad", "Addons>DeformableColumnsGradImages"} <= called
    assert max(batches) == 2
    for got, want in zip(found, expected, strict=True):
        assert_allclose(got, want, atol=1e-12)


@pytest.mark.parametrize("options", [{"strides": 2, "groups": 2}, {"dilation_rate": (2, 1)}])
def test_a_new_layer_is_a_plain_convolution(options):
    images = tf.cast(noise(2, 7, 8, 4), tf.float32)
    plain = keras.layers.Conv2D(6, 3, padding="same", bias_initializer="ones", **options)
    layer = layers.DeformableConv2D(6, 3, padding="same", offset_groups=2, **options)
    expected = plain(images)
    offsets, mask = layer.offsets_and_mask(images)
    np.testing.assert_array_equal(offsets, np.zeros((*expected.shape[:3], 36)))
    np.testing.assert_array_equal(mask, np.ones((*expected.shape[:3], 18)))
    layer.set_weights(plain.get_weights() + layer.get_weights()[2:])
    assert_allclose(layer(images), expected, atol=1e-5)
