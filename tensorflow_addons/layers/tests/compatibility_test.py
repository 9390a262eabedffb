"""Names, arguments and habits of 0.23 and of the versions before it."""

import importlib

import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons import layers
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons.layers import adaptive_pooling, embedding_bag, optical_flow

IMAGES = np.sin(np.arange(48, dtype="float32")).reshape(1, 4, 6, 2)


@pytest.mark.parametrize("module", ["tensorflow_addons.layers", "tensorflow_addons.layers.gelu"])
def test_the_old_name_of_gelu(module):
    with pytest.warns(DeprecationWarning, match="GELU"):
        assert importlib.import_module(module).GeLU is layers.GELU
    assert not hasattr(importlib.import_module(module), "Gelu")


def test_noise_by_the_arguments_of_a_call():
    layer = layers.NoisyDense(3)
    first = layer(IMAGES)
    with pytest.warns(DeprecationWarning, match="reset_noise"):
        np.testing.assert_array_equal(layer(IMAGES, reset_noise=False), first)
        assert np.abs(layer(IMAGES, reset_noise=True) - first).max() > 1e-3
    with pytest.warns(DeprecationWarning, match="remove_noise"):
        quiet = layer(IMAGES, remove_noise=True)
    expected = IMAGES @ layer.mu_kernel.numpy() + layer.mu_bias.numpy()
    np.testing.assert_allclose(quiet, expected, atol=1e-6)


def test_adaptive_pooling_reduces_each_bin_in_one_call():
    layer = adaptive_pooling.AdaptivePooling2D(tf.math.reduce_std, 2)
    expected = IMAGES.reshape(1, 2, 2, 2, 3, 2).std((2, 4))
    np.testing.assert_allclose(layer(IMAGES), expected, atol=1e-6)
    first = adaptive_pooling.AdaptivePooling2D(tf.math.reduce_std, 2, "channels_first")
    np.testing.assert_allclose(
        first(IMAGES.transpose(0, 3, 1, 2)), expected.transpose(0, 3, 1, 2), atol=1e-6
    )
    with pytest.raises(ValueError, match="`output_size`"):
        layer(IMAGES[:, :3])
    assert isinstance(layers.AdaptiveMaxPooling3D(1), adaptive_pooling.AdaptivePooling3D)


@pytest.mark.skipif(KERAS_3, reason="a habit of Keras 2")
@pytest.mark.parametrize(
    "make, count",
    [
        (lambda: layers.GroupNormalization(2), 2),
        (layers.InstanceNormalization, 2),
        (layers.FilterResponseNormalization, 2),
        (lambda: layers.EmbeddingBag(3, 2), 1),
    ],
)
def test_asking_for_the_output_shape_builds(make, count):
    layer = make()
    layer.compute_output_shape([2, 3, 3, 4])
    assert layer.built and len(layer.weights) == count


@pytest.mark.keras_independent
def test_the_private_functions_behind_the_native_layers():
    table = tf.constant([[1.0], [2.0], [4.0]])
    assert embedding_bag._embedding_bag([[0, 2]], table, combiner="mean").numpy() == [[2.5]]
    costs = optical_flow._correlation_cost(IMAGES, IMAGES, 1, 0, 1, 1, 0)
    np.testing.assert_allclose(costs, (IMAGES**2).mean(-1, keepdims=True), atol=1e-6)


def in_session(make_outputs, feed):
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        inputs = tf.compat.v1.placeholder(tf.float32, (None, None, None, 2))
        outputs = make_outputs(inputs)
        session.run(tf.compat.v1.global_variables_initializer())
        return session.run(outputs, {inputs: feed})


def test_wrappers_set_their_weights_first_in_a_session():
    standardized = in_session(
        lambda x: layers.WeightNormalization(keras.layers.Dense(1))(x), IMAGES
    )
    np.testing.assert_allclose([standardized.mean(), standardized.std()], [0, 1], atol=1e-5)

    def unit_kernel(x):
        dense = keras.layers.Dense(1, kernel_initializer="ones")
        return layers.SpectralNormalization(dense)(x, training=True)

    expected = IMAGES.sum(-1, keepdims=True) / np.sqrt(2)
    np.testing.assert_allclose(in_session(unit_kernel, IMAGES), expected, atol=1e-5)


def test_checks_run_in_a_session():
    with pytest.raises(tf.errors.InvalidArgumentError, match="`mask`"):
        in_session(lambda x: layers.MaxUnpooling2D()(x, tf.cast(x, tf.int32) + 999), IMAGES)
    with pytest.raises(tf.errors.InvalidArgumentError, match="`bins`"):
        in_session(lambda x: layers.SpatialPyramidPooling2D([5])(x), IMAGES)
