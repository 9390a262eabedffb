"""Routing, rates and storage of MultiOptimizer."""

import pickle

import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.optimizers import MultiOptimizer
from tensorflow_addons.optimizers.tests import cases
from tensorflow_addons.optimizers.tests.cases import LossScaleOptimizer, number, plain_sgd


def layers_named(*names):
    layers = [
        keras.layers.Dense(1, use_bias=False, kernel_initializer="zeros", name=n) for n in names
    ]
    for layer in layers:
        layer(tf.ones([1, 1]))
    return layers


def after_step(optimizer, layers):
    weights = [layer.trainable_weights[0] for layer in layers]
    optimizer.minimize(lambda: -sum(tf.reduce_sum(weight) for weight in weights), weights)
    return [weight.numpy().item() for weight in weights]


def test_namesakes_are_told_apart_and_unpaired_layers_stay():
    layers = layers_named("head", "head", "head")
    optimizer = MultiOptimizer([(plain_sgd(1.0), layers[0]), (plain_sgd(2.0), [layers[1]])])
    assert after_step(optimizer, layers) == [1, 2, 0]
    assert after_step(MultiOptimizer.from_config(optimizer.get_config()), layers) == [2, 4, 0]


def test_layers_may_be_built_later_and_an_optimizer_listed_twice_steps_once():
    layers = [keras.layers.Dense(1, use_bias=False, kernel_initializer="zeros") for _ in "ab"]
    inner = keras.optimizers.SGD(1.0)
    optimizer = MultiOptimizer([(inner, layer) for layer in layers])
    for layer in layers:
        layer(tf.ones([1, 1]))
    assert after_step(optimizer, layers) == [1, 1]
    assert number(inner.iterations) == 1


def test_specs_by_name():
    specs = [{"optimizer": plain_sgd(1.0), "weights": ["model/b/kernel:0"]}]
    assert after_step(MultiOptimizer(optimizer_specs=specs), layers_named("a", "b")) == [0, 1]
    with pytest.raises(ValueError, match="several variables match"):
        after_step(MultiOptimizer(optimizer_specs=specs), layers_named("b", "b"))
    with pytest.raises(ValueError, match="None of the optimizers"):
        after_step(MultiOptimizer(optimizer_specs=specs), layers_named("c"))


def test_rates_keep_their_proportions_through_zero_and_schedules_are_left_alone():
    layers = layers_named(*"abcd")
    schedule = keras.optimizers.schedules.ExponentialDecay(3.0, 1, 1.0)
    inner = [plain_sgd(rate) for rate in (schedule, 0.0, 1.0, 4.0)]
    optimizer = MultiOptimizer(list(zip(inner, layers, strict=True)))
    assert pickle.loads(pickle.dumps(optimizer.lr)) == 1
    optimizer.learning_rate = 0.0
    optimizer = MultiOptimizer.from_config(optimizer.get_config())
    optimizer.lr.assign(0.5)
    assert after_step(optimizer, layers) == [3, 0, 0.5, 2]
    with pytest.raises(TypeError, match="`learning_rate`"):
        optimizer.learning_rate = schedule


def test_the_global_norm_spans_all_optimizers_and_their_loss_scales():
    layers = layers_named(*"ab")
    inner = [LossScaleOptimizer(plain_sgd(), initial_scale=scale) for scale in (4.0, 64.0)]
    optimizer = MultiOptimizer(list(zip(inner, layers, strict=True)), global_clipnorm=0.5**0.5)
    np.testing.assert_allclose(after_step(optimizer, layers), [0.5, 0.5], 1e-6)


def test_bad_arguments():
    (layer,) = layers_named("a")
    with pytest.raises(ValueError, match="exactly one"):
        MultiOptimizer()
    with pytest.raises(ValueError, match="empty"):
        MultiOptimizer([])
    with pytest.raises(TypeError, match="`layers_or_model`"):
        MultiOptimizer([("sgd", layer.weights)])
    with pytest.raises(ValueError, match="`optimizer_spec`"):
        MultiOptimizer(optimizer_specs=[{"optimizer": "sgd"}])
    with pytest.raises(ValueError, match="LossScaleOptimizer"):
        MultiOptimizer([("sgd", layer), (LossScaleOptimizer(plain_sgd()), layer)])


def test_a_model_saved_before_training(tmp_path):
    model = cases.small_model(cases.multi)
    model.save(tmp_path / "model.keras")
    loaded = keras.models.load_model(tmp_path / "model.keras")
    cases.assert_all_close(cases.fit_steps(loaded, 2), cases.fit_steps(model, 2), 0)


def test_resumes_from_a_checkpoint(tmp_path):
    model, resumed = cases.small_model(cases.multi), cases.small_model(cases.multi)
    cases.fit_steps(model, 2)
    path = tf.train.Checkpoint(model=model, optimizer=model.optimizer).write(tmp_path / "state")
    tf.train.Checkpoint(model=resumed, optimizer=resumed.optimizer).read(path).expect_partial()
    cases.assert_all_close(cases.fit_steps(resumed, 2), cases.fit_steps(model, 2), 0)
    assert number(resumed.optimizer.iterations) == 4


def test_twin_optimizers_fit_in_an_h5_file(tmp_path):
    model = cases.small_model()
    twins = MultiOptimizer(
        [(keras.optimizers.Adam(name="twin"), layer) for layer in model.layers[1:]]
    )
    model.compile(twins, keras.losses.MeanSquaredError())
    cases.fit_steps(model, 1)
    model.save(str(tmp_path / "model.h5"))
    resumed = keras.models.load_model(str(tmp_path / "model.h5"))
    cases.assert_all_close(cases.fit_steps(resumed, 1), cases.fit_steps(model, 1), 0)
