"""Names, arguments and habits of 0.23 and of the versions before it."""

import json

import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons import layers, rnn
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons.layers import adaptive_pooling

IMAGES = np.sin(np.arange(48, dtype="float32")).reshape(1, 4, 6, 2)


def test_a_config_with_the_old_name_of_gelu():
    stored = {"class_name": "GeLU", "registered_name": "Addons>GeLU", "module": "some.module"}
    layer = keras.utils.deserialize_keras_object({**stored, "config": {"approximate": False}})
    assert (type(layer), layer.approximate) == (layers.GELU, False)


def test_only_a_stored_model_may_change_the_noise_in_a_call(tmp_path):
    inputs, layer = keras.Input(IMAGES.shape[1:]), layers.NoisyDense(3, name="noisy")
    with pytest.raises(TypeError, match="reset_noise"):
        layer(inputs, reset_noise=True)
    text = json.dumps(keras.Model(inputs, layer(inputs)).get_config())

    def stored_with(argument):
        config = json.loads(text)
        (call,) = config["layers"][1]["inbound_nodes"]
        (call["kwargs"] if KERAS_3 else call[0][3])[argument] = True
        keras.Model.from_config(config).save(tmp_path / "model.keras")
        return keras.models.load_model(tmp_path / "model.keras")

    fresh, quiet = stored_with("reset_noise"), stored_with("remove_noise")
    assert np.abs(fresh(IMAGES) - fresh(IMAGES)).max() > 1e-3
    layer = quiet.get_layer("noisy")
    expected = IMAGES @ layer.mu_kernel.numpy() + layer.mu_bias.numpy()
    np.testing.assert_allclose(quiet(IMAGES), expected, atol=1e-6)


def test_an_override_that_nothing_calls_is_an_error():
    def subclass(base, **methods):
        return type("Mine", (base,), {"__module__": "project", **methods})

    with pytest.raises(TypeError, match=r"`_apply_normalization`.*`call`"):
        subclass(layers.InstanceNormalization, _apply_normalization=abs)
    with pytest.raises(TypeError, match="`_compute_carry_and_output`"):
        subclass(rnn.PeepholeLSTMCell, _compute_carry_and_output=abs)
    own = subclass(
        layers.InstanceNormalization,
        _apply_normalization=abs,
        call=lambda self, x: self._apply_normalization(x),
    )
    np.testing.assert_array_equal(own()(IMAGES), abs(IMAGES))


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
