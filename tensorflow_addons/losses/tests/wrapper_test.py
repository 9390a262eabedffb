"""`LossFunctionWrapper`, and the losses in Keras models."""

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose

from tensorflow_addons import losses
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons.losses import metric_learning
from tensorflow_addons.losses.tests import oracles
from tensorflow_addons.losses.tests.contract_test import IDS, POINTS
from tensorflow_addons.utils.keras_utils import LossFunctionWrapper

REDUCTIONS = ["none", "sum", "sum_over_batch_size", *["mean_with_sample_weight"] * KERAS_3]


@pytest.mark.parametrize("reduction", REDUCTIONS)
@pytest.mark.parametrize("masked", [False, True])
def test_reduces_as_keras_does(reduction, masked):
    ours = LossFunctionWrapper(keras.losses.MSE, reduction)
    stock = keras.losses.MeanSquaredError(reduction=reduction)
    y_true, y_pred = tf.ones((2, 3, 1)), tf.reshape(tf.range(6.0), (2, 3, 1))
    if masked:
        y_pred._keras_mask = tf.constant([[True, True, False], [True, False, False]])
    for weights in None, tf.constant([[1.0, 2, 3], [4, 5, 6]]):
        assert_allclose(ours(y_true, y_pred, weights), stock(y_true, y_pred, weights), rtol=1e-6)


def test_half_precision_is_reduced_in_float32():
    y_pred = tf.fill((1000, 1), tf.constant(200, tf.float16))
    assert losses.PinballLoss()(tf.zeros((1000, 1)), y_pred).numpy() == 100


def test_function_and_options_are_stored():
    loss = LossFunctionWrapper(losses.pinball_loss, "sum", tau=np.float32([0.25]))
    restored = keras.utils.deserialize_keras_object(keras.utils.serialize_keras_object(loss))
    assert restored([[4.0], [8.0]], [[0.0], [0.0]]).numpy() == 3


@pytest.mark.parametrize("file", ["model.keras", "model.h5"])
def test_distance_function_survives_saving(file, tmp_path):
    model = keras.Sequential(
        [keras.Input((3,)), keras.layers.Dense(3, kernel_initializer="identity")]
    )
    model.compile("sgd", losses.TripletHardLoss(distance_metric=metric_learning.angular_distance))
    model.save(tmp_path / file)
    value = keras.models.load_model(tmp_path / file).evaluate(POINTS, IDS + 2**24, verbose=0)
    assert_allclose(value, oracles.hard(IDS, POINTS, distance_metric="angular"), rtol=1e-5)


def test_symbolic_tensors():
    labels, points = keras.Input((), dtype="int64"), keras.Input((3,))
    model = keras.Model([labels, points], losses.lifted_struct_loss(labels, points))
    assert_allclose(model([IDS, POINTS]), oracles.lifted(IDS, POINTS), rtol=1e-5)


def test_a_misspelt_keyword_is_refused():
    with pytest.raises(TypeError, match="magrin"):
        losses.TripletSemiHardLoss(magrin=2.0)
