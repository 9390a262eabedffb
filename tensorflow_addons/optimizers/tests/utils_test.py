"""fit_bn."""

import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons import optimizers
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.optimizers.tests import cases
from tensorflow_addons.optimizers.utils import fit_bn

# Sorted, so that the batches' means differ.
DATA = np.sort(np.random.default_rng(0).normal(3, 2, (10, 2)), axis=0).astype("float32")


class Block(keras.layers.Layer):
    def __init__(self):
        super().__init__()
        self.norm = keras.layers.BatchNormalization()

    def call(self, inputs, training=None):
        return self.norm(inputs, training=training)


@pytest.fixture
def model():
    frozen = keras.layers.BatchNormalization(trainable=False)
    return keras.Sequential([keras.Input((2,)), Block(), frozen, keras.layers.Dense(1)])


@pytest.mark.parametrize("kind", ["arrays", "dataset"])
def test_only_the_statistics_change_to_those_of_the_data(model, kind):
    model.compile("sgd", "mse")
    optimizer, norm = model.optimizer, model.layers[0].norm
    others = [
        w for w in model.weights if w is not norm.moving_mean and w is not norm.moving_variance
    ]
    before = [weight.numpy() for weight in others]
    if kind == "arrays":
        fit_bn(model, DATA, np.ones((10, 1)), batch_size=4, verbose=0)
    else:
        fit_bn(model, tf.data.Dataset.from_tensor_slices(DATA).batch(3), epochs=2, verbose=0)
    np.testing.assert_allclose(norm.moving_mean.numpy(), DATA.mean(0), 1e-5)
    np.testing.assert_allclose(norm.moving_variance.numpy(), DATA.var(0), 1e-5)
    for weight, value in zip(others, before, strict=True):
        np.testing.assert_array_equal(weight.numpy(), value)
    assert norm.momentum == 0.99
    assert model.optimizer is optimizer


def test_a_failure_leaves_the_model_as_it_was(model):
    norm = model.layers[0].norm
    norm.moving_mean.assign([5.0, 6.0])
    with pytest.raises(ValueError):
        fit_bn(model, np.ones((4, 3)), verbose=0)
    assert norm.moving_mean.numpy().tolist() == [5, 6]
    assert norm.momentum == 0.99


def test_bad_models():
    with pytest.raises(TypeError, match="`model`"):
        fit_bn(Block(), DATA)
    with pytest.raises(ValueError, match="`model` must be built"):
        fit_bn(keras.Sequential([Block()]), DATA)


def test_names_of_variables():
    bias = cases.small_model().weights[3]
    assert optimizers.utils.get_variable_name(bias) == "head/bias"
    matched = optimizers.utils.is_variable_matched_by_regexes
    assert matched(bias, ["body", "^head/b"]) and matched(bias, ["bias:0"])
    assert not matched(bias, ["kernel"]) and not matched(bias, None)
