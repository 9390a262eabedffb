"""What XLA and a GPU's TF32 arithmetic must not change."""

import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons import layers
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras

keras_3_only = pytest.mark.skipif(not KERAS_3, reason="tf_keras never asks")


@pytest.mark.keras_independent
@pytest.mark.parametrize("position", [0, 1, 5])
def test_nan_survives_a_maximum_under_xla(position):
    x = np.ones((1, 6, 1), "float32")
    x[0, position] = np.nan
    threshold = layers.TLU(tau_initializer=keras.initializers.Constant(np.nan))
    nan_at = {
        layers.Maxout(2, axis=1): np.arange(2) == position % 2,
        layers.AdaptiveMaxPooling1D(1): [True],
        layers.AdaptiveMaxPooling1D(2): np.arange(2) == position // 3,
        layers.AdaptiveMaxPooling1D(4): [position in b for b in ((0, 1), (1, 2), (3, 4), (4, 5))],
        layers.TLU(): np.arange(6) == position,
        threshold: [True] * 6,
        layers.PoincareNormalize(): [True] * 6,
    }
    for layer in nan_at:
        layer.build(x.shape)
    outputs = tf.function(lambda x: [layer.call(x) for layer in nan_at], jit_compile=True)(x)
    for output, expected in zip(outputs, nan_at.values(), strict=True):
        np.testing.assert_array_equal(np.isnan(output).ravel(), expected)


@pytest.mark.keras_independent
def test_infinities_of_both_signs_are_not_taken_for_nan():
    x = tf.constant([[np.inf, -np.inf, -np.inf, 1.0]])
    np.testing.assert_array_equal(layers.Maxout(2)(x), [[np.inf, 1]])


@pytest.fixture
def tf32(monkeypatch):
    """Rounds the inputs of `tf.matmul` to 10 bits of mantissa."""

    def rounded(values):
        bits = tf.bitcast(tf.convert_to_tensor(values), tf.int32)
        return tf.bitcast(tf.bitwise.bitwise_and(bits + 0x1000, ~0x1FFF), tf.float32)

    matmul = tf.matmul
    monkeypatch.setattr(
        tf, "matmul", lambda a, b, **options: matmul(rounded(a), rounded(b), **options)
    )


@pytest.mark.keras_independent
def test_netvlad_near_its_centers_under_tf32(tf32):
    frames = np.random.default_rng(0).normal(100, 0.5, (1, 8, 4)).astype("float32")
    layer = layers.NetVLAD(3)
    layer.build(frames.shape)
    layer.cluster_centers.assign(np.full((1, 4, 3), 100, "float32"))
    layer.fc.set_weights([np.zeros((4, 3), "float32"), np.zeros(3, "float32")])
    offsets = np.tile((frames[0].astype("float64") - 100).sum(0)[:, None], 3)
    expected = offsets.ravel() / np.linalg.norm(offsets)
    np.testing.assert_allclose(layer(frames)[0], expected, atol=2e-4)


@pytest.mark.keras_independent
def test_the_spectral_norm_under_tf32(tf32):
    layer = layers.SpectralNormalization(keras.layers.Dense(2), power_iterations=50)
    layer.build((1, 2))
    layer.w.assign([[1.0004, 0.0], [0.0, 0.3]])
    layer.normalize_weights()
    assert np.linalg.norm(layer.w.numpy(), 2) == pytest.approx(1, abs=1e-6)


def resize_by_area(images):
    return tf.stop_gradient(tf.image.resize(images, (2, 2), "area"))


def through_python(x):
    return tf.ensure_shape(tf.numpy_function(np.sin, [x], x.dtype), x.shape)


@keras_3_only
@pytest.mark.parametrize(
    "func, dtype, expected",
    [
        (tf.sin, "float32", True),
        (resize_by_area, "float32", False),
        (through_python, "float32", False),
        (lambda x: tf.cast(tf.strings.length(x), tf.float32), "string", False),
    ],
)
def test_a_custom_layer_says_whether_xla_takes_it(func, dtype, expected):
    layer = layers.CustomLayer(func)
    assert not layer.supports_jit
    layer(keras.Input((4, 4, 1), dtype=dtype))
    assert layer.supports_jit == expected
    layer.supports_jit = not expected
    assert layer.supports_jit != expected


@keras_3_only
@pytest.mark.parametrize(
    "func, compiles", [(resize_by_area, False), (lambda x: x[:, 2:, 2:], True)]
)
def test_the_default_fit_of_a_saved_model_beside_a_gpu(func, compiles, monkeypatch, tmp_path):
    module = tf.Module()
    module.scale = tf.Variable(1.0)
    module.serve = tf.function(
        lambda x: module.scale * func(x), input_signature=[tf.TensorSpec((None, 4, 4, 1))]
    )
    tf.saved_model.save(module, str(tmp_path))
    model = keras.Sequential([keras.Input((4, 4, 1)), layers.CustomLayer(tmp_path, trainable=True)])
    with monkeypatch.context() as patch:
        gpu = tf.config.PhysicalDevice("/physical_device:GPU:0", "GPU")
        patch.setattr(tf.config, "list_physical_devices", lambda *_: [gpu])
        model.compile("sgd", "mse")
    assert model.jit_compile == compiles
    model.fit(np.ones((2, 4, 4, 1)), np.zeros((2, 2, 2, 1)), verbose=0)
    np.testing.assert_allclose(model.get_weights(), [0.98], rtol=1e-6)
