import h5py
import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal

from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons.layers import SpectralNormalization, WeightNormalization
from tensorflow_addons.tests import support

L = keras.layers


def normal(*shape, seed=0):
    return tf.constant(np.random.default_rng(seed).standard_normal(shape, "float32"))


def assert_standard(outputs, axis=-1):
    columns = np.moveaxis(outputs, axis, -1).reshape(-1, outputs.shape[axis])
    assert_allclose(columns.mean(0), 0, atol=1e-4)
    assert_allclose(columns.std(0), 1, atol=1e-4)


@pytest.mark.parametrize(
    "make",
    [
        lambda: L.Dense(3, bias_initializer="ones", kernel_initializer="random_normal"),
        lambda: L.Conv2D(3, 2),
        lambda: L.Conv2DTranspose(3, 2, strides=2),
        lambda: L.EinsumDense("abcd,de->abce", (None, None, 3), bias_axes="e"),
    ],
)
def test_data_init_standardises_the_first_batch_only(make):
    layer, first = WeightNormalization(make()), 3 * normal(8, 4, 4, 2) + 2
    outputs = layer(first)
    assert_standard(outputs)
    layer(normal(8, 4, 4, 2, seed=1))
    assert_array_equal(layer(first), outputs)


@pytest.mark.parametrize("jit", [False, True])
def test_data_init_in_a_graph(jit):
    model = keras.Sequential([keras.Input((3, 5)), WeightNormalization(L.Dense(3))])
    traced, first = tf.function(model, jit_compile=jit, autograph=False), normal(8, 3, 5) + 2
    assert_standard(traced(first))
    traced(2 * first)
    assert_standard(traced(first))


def test_data_init_with_the_channels_first():
    layer = WeightNormalization(L.Conv2D(3, 2, data_format="channels_first"))
    # TensorFlow's own CPU convolution takes this layout only with oneDNN.
    traced = tf.function(layer, jit_compile=True, autograph=False)
    # Were the output as wide as it has channels, Keras 3.12 would add the bias along the width.
    layer.build((None, 2, 4, 5))
    assert_standard(traced(normal(8, 2, 4, 5) + 2), axis=1)


def test_data_init_looks_before_the_activation_and_past_the_padding():
    layer, real = WeightNormalization(L.Dense(3, "softsign")), normal(8, 3, 2) + 2
    outputs = layer(L.Masking()(tf.pad(real, [(0, 0), (0, 4), (0, 0)])))[:, :3]
    assert_standard(outputs / (1 - abs(outputs)))


@pytest.mark.parametrize("dummy", [tf.zeros((4, 2)), tf.ones((4, 2)), normal(1, 2), normal(0, 2)])
def test_a_batch_without_variance_leaves_the_layer_as_it_was(dummy):
    dense = L.Dense(3, bias_initializer="ones")
    expected, layer = dense(normal(5, 2)), WeightNormalization(dense)
    layer(dummy)
    assert_allclose(layer(normal(5, 2)), expected, atol=1e-5)


def test_data_init_refuses_a_bias_that_is_not_per_channel():
    with pytest.raises(ValueError, match="`data_init`"):
        WeightNormalization(L.EinsumDense("ab,bcd->acd", (2, 3), bias_axes="cd"))(normal(4, 2))


def test_a_recurrent_layer_starts_unchanged_and_takes_its_state():
    lstm, x, state = L.LSTM(2), normal(3, 4, 5), [normal(3, 2), normal(3, 2, seed=1)]
    expected = lstm(x, initial_state=state)
    with pytest.warns(UserWarning, match="data_init"):
        layer = WeightNormalization(lstm)
    assert_allclose(layer(x, initial_state=state), expected, atol=1e-6)
    assert tuple(layer.v.shape) == (2, 8)


def test_the_kernel_is_length_times_direction_and_remove_keeps_it():
    layer, x = WeightNormalization(L.Dense(2, use_bias=False), data_init=False), normal(4, 3)
    layer(x)
    layer.g.assign([2.0, -3.0])
    v = layer.v.numpy()
    expected = x @ (v / np.linalg.norm(v, axis=0) * [2, -3]).astype("float32")
    assert_allclose(layer(x), expected, atol=1e-5)
    assert_allclose(layer.remove()(x), expected, atol=1e-5)
    assert_allclose(layer(x), expected, atol=1e-5)


@pytest.mark.parametrize("make", [lambda: L.Dense(2), lambda: L.Conv1D(2, 2), lambda: L.GRU(2)])
def test_the_wrapped_layer_computes_what_the_wrapper_does(make):
    inner, x = make(), normal(4, 3, 3)
    layer = WeightNormalization(inner, data_init=False)
    before = layer(x)
    layer.g.assign(3 * layer.g.numpy())
    assert not np.allclose(layer(x), before)
    assert_allclose(inner(x), layer(x), atol=1e-6)
    assert_allclose(tf.function(lambda x: inner(x))(x), layer(x), atol=1e-6)


@pytest.mark.parametrize("wrapper", [WeightNormalization, SpectralNormalization])
@pytest.mark.parametrize("frozen", ["wrapper", "layer"])
def test_a_frozen_layer_computes_as_before_until_it_is_thawed(wrapper, frozen):
    dense, x = L.Dense(2, kernel_initializer="ones", bias_initializer="ones"), normal(8, 3)
    expected, layer = dense(x), wrapper(dense)
    (layer if frozen == "wrapper" else dense).trainable = False
    assert_allclose(layer(x, training=True), expected, atol=1e-5)
    assert all((weight == 1).all() for weight in dense.get_weights())
    if frozen == "wrapper":
        layer.trainable = True
        assert not np.allclose(layer(x, training=True), expected)


@pytest.mark.parametrize("wrapper", [WeightNormalization, SpectralNormalization])
def test_a_zero_kernel_stays_finite(wrapper):
    layer = wrapper(L.Dense(2, kernel_initializer="zeros"))
    assert_array_equal(layer(normal(4, 3), training=True), 0)
    assert all(np.isfinite(weight).all() for weight in layer.get_weights())


@pytest.mark.parametrize("wrapper", [WeightNormalization, SpectralNormalization])
def test_the_wrapped_layer_keeps_its_losses_and_dtype(wrapper):
    dense = L.Dense(2, kernel_regularizer="l2", activity_regularizer=tf.norm, dtype="float64")
    model = keras.Sequential([keras.Input((3,), dtype="float64"), wrapper(dense)])
    assert model(tf.cast(normal(4, 3), tf.float64)).dtype == model.outputs[0].dtype == tf.float64
    assert len(model.losses) == 2


def edit_weights(path, edit):
    with h5py.File(path, "r+") as file:
        (layers,) = [group for name, group in file.items() if name.startswith(("layers", "_layer"))]
        (wrapper,) = [group for name, group in layers.items() if "normalization" in name]
        edit(wrapper)


def as_stored_by_0_23(wrapper):
    if len(wrapper["vars"]) == 1:
        wrapper.move("vars/0", "vars/1")
        wrapper.copy("layer/vars/0", "vars/0")
    else:
        del wrapper["layer/vars/0"]
        wrapper.move("layer/vars/1", "layer/vars/0")


@pytest.mark.parametrize("wrapper", [WeightNormalization, SpectralNormalization])
def test_weight_files_in_the_layout_of_0_23(wrapper, tmp_path):
    saved, fresh = (keras.Sequential([keras.Input((3,)), wrapper(L.Dense(2))]) for _ in "ab")
    saved(normal(4, 3) + 1, training=True)
    path = str(tmp_path / "model.weights.h5")
    saved.save_weights(path)
    edit_weights(path, as_stored_by_0_23)
    fresh.load_weights(path)
    for got, expected in zip(fresh.get_weights(), saved.get_weights(), strict=True):
        assert_array_equal(got, expected)


def test_weight_normalization_lists_the_six_weights_of_0_23():
    layer = WeightNormalization(L.Dense(2))
    layer.build((None, 3))
    shapes = [tuple(w.shape) for w in layer.trainable_weights + layer.non_trainable_weights]
    assert shapes == [(2,), (3, 2), (2,), (), (3, 2), (2,)]


@pytest.mark.skipif(KERAS_3, reason="Keras 3 has no such format")
@pytest.mark.exhaustive
@pytest.mark.parametrize("wrapper", [WeightNormalization, SpectralNormalization])
def test_the_saved_model_format_of_tf_keras(wrapper, tmp_path):
    model, x = keras.Sequential([keras.Input((5, 2)), wrapper(L.Conv1D(2, 3))]), normal(4, 5, 2)
    expected = model(x, training=True)
    model.save(str(tmp_path))
    assert_allclose(tf.saved_model.load(str(tmp_path))(x), expected, atol=1e-5)
    assert_allclose(keras.models.load_model(str(tmp_path))(x), expected, atol=1e-5)


@pytest.mark.exhaustive
def test_replicas_start_from_the_whole_batch():
    support.run_python(
        """
        import numpy as np, tensorflow as tf
        cpu = tf.config.list_physical_devices("CPU")[0]
        halves = [tf.config.LogicalDeviceConfiguration()] * 2
        tf.config.set_logical_device_configuration(cpu, halves)
        import tensorflow_addons as tfa
        keras = tf.keras
        with tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"]).scope():
            first = tfa.layers.WeightNormalization(keras.layers.Dense(2))
            second = tfa.layers.SpectralNormalization(keras.layers.Dense(1))
            model = keras.Sequential([keras.Input((3,)), first, second])
            model.compile(keras.optimizers.SGD(0.0), "mse")
        x = np.random.default_rng(0).standard_normal((8, 3), "float32") + np.arange(8)[:, None]
        model.fit(x, x[:, :1], batch_size=8, shuffle=False, verbose=0)
        y = first(x).numpy()
        np.testing.assert_allclose([y.mean(0), y.std(0)], [[0, 0], [1, 1]], atol=1e-4)
        np.testing.assert_allclose(np.linalg.norm(second.w.numpy()), 1, atol=1e-4)
        """
    )


def test_spectral_normalization_acts_only_in_training():
    layer, x = SpectralNormalization(L.Conv1D(3, 2), power_iterations=2), normal(2, 4, 5)
    layer.build(x.shape)
    kernel = 5 * normal(2, 5, 3).numpy()
    layer.w.assign(kernel)
    traced = tf.function(lambda training: layer(x, training=training), autograph=False)
    layer(x)
    traced(tf.constant(False))
    assert_array_equal(layer.w, kernel)
    for _ in range(60):
        traced(tf.constant(True))
    assert_allclose(layer.w, kernel / np.linalg.norm(kernel.reshape(-1, 3), 2), rtol=1e-3)


def test_spectral_normalization_keeps_float32_weights_under_mixed_precision():
    keras.mixed_precision.set_global_policy("mixed_float16")
    layer = SpectralNormalization(L.Dense(1))
    layer.build((None, 2))
    layer.w.assign([[3000.3], [4000.4]])
    layer(normal(1, 2), training=True)
    assert_allclose(layer.w.numpy(), [[0.6], [0.8]], rtol=1e-6)


def test_spectral_normalization_passes_on_an_embedding_mask():
    ids = keras.Input((3,), dtype="int32")
    model = keras.Model(ids, SpectralNormalization(L.Embedding(5, 2, mask_zero=True))(ids))
    assert_array_equal(model(tf.constant([[1, 2, 0]]))._keras_mask, [[True, True, False]])
