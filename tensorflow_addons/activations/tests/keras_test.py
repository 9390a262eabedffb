import numpy as np
import pytest

from tensorflow_addons import activations
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.tests import support

ALL = [getattr(activations, name) for name in activations.__all__]
X = np.random.default_rng(0).normal(size=(8, 4)).astype("float32")


@pytest.mark.parametrize("suffix", ["keras", "h5"])
def test_all_nine_survive_saving(suffix, tmp_path):
    x = keras.Input((4,))
    dense = [keras.layers.Dense(3, function, name=f"dense_{i}") for i, function in enumerate(ALL)]
    inline = [function(x) for function in ALL]
    options = [activations.gelu(x, False), activations.hardshrink(x, -1, upper=0.1)]
    model = keras.Model(x, [layer(x) for layer in dense] + inline + options)
    model.save(tmp_path / f"model.{suffix}")
    loaded = keras.models.load_model(tmp_path / f"model.{suffix}")

    assert [loaded.get_layer(layer.name).activation for layer in dense] == ALL
    expected = [layer(X) for layer in dense] + [function(X) for function in ALL]
    expected += [activations.gelu(X, False), activations.hardshrink(X, -1, 0.1)]
    for got, want in zip(loaded(X), expected, strict=True):
        np.testing.assert_array_equal(got, want)


@pytest.mark.parametrize("policy, jit", [("float32", True), ("mixed_float16", False)])
def test_a_model_trains(policy, jit):
    keras.utils.set_random_seed(0)
    keras.mixed_precision.set_global_policy(policy)
    x = keras.Input((4,))
    features = keras.layers.Concatenate()([keras.layers.Dense(2, function)(x) for function in ALL])
    model = keras.Model(x, keras.layers.Dense(1)(features))
    model.compile(keras.optimizers.SGD(0.02), "mse", jit_compile=jit)
    with support.preferring("native"), support.recording() as calls:
        losses = model.fit(X, X[:, :1], epochs=15, verbose=0).history["loss"]
    assert ("activations.mish", "python" if jit else "native") in calls
    assert losses[-1] < losses[0] / 2


def test_rrelu_follows_the_models_training_flag():
    x = keras.Input((4,))
    model = keras.Model(x, [keras.layers.Activation(activations.rrelu)(x), activations.rrelu(x)])
    for training in (False, True):
        for y in model(-np.ones((1, 4), "float32"), training=training):
            assert (np.ptp(y) > 0) == training
