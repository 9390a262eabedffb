"""Wrappers that keep a copy of each variable, in models of every kind."""

import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons import optimizers
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.optimizers.tests import cases
from tensorflow_addons.optimizers.tests.cases import plain_sgd, step

# One step that takes a weight from 1 to -1 leaves 0 in each one's slot.
HALFWAY = {
    "Lookahead": lambda inner: optimizers.Lookahead(inner, 1),
    "MovingAverage": lambda inner: optimizers.MovingAverage(inner, 0.5),
}


@cases.over(HALFWAY, in_ci=["MovingAverage"])
@pytest.mark.parametrize("earlier_steps", [0, 3])
@pytest.mark.parametrize("xla", [False, pytest.param(True, marks=pytest.mark.exhaustive)])
def test_a_model_that_fit_has_to_build(name, earlier_steps, xla):
    optimizer = HALFWAY[name](plain_sgd(2.0))
    optimizer.iterations.assign(earlier_steps)
    model = keras.Sequential([keras.layers.Dense(1, use_bias=False, kernel_initializer="ones")])
    model.compile(optimizer, lambda _, y: y, jit_compile=xla)
    model.fit(np.ones((1, 1)), np.ones((1, 1)), verbose=0)
    assert optimizer.get_slot(model.weights[0], optimizer._SLOT).numpy().item() == 0


@cases.over(HALFWAY)
def test_a_variable_made_in_a_later_traced_step(name):
    optimizer, made = HALFWAY[name](plain_sgd(2.0)), []
    step(optimizer, tf.Variable(0.0), 1.0)

    @tf.function(autograph=False)
    def traced():
        if not made:
            made.append(tf.Variable(lambda: tf.ones([])))
        step(optimizer, made[0], 1.0)

    traced()
    assert optimizer.get_slot(made[0], optimizer._SLOT).numpy() == 0


class Counter(keras.layers.Layer):
    def build(self, shape):
        self.count = self.add_weight(name="count", shape=(), dtype="int32", initializer="zeros")
        self.flag = self.add_weight(
            name="flag", shape=(), dtype="bool", initializer="zeros", trainable=False
        )

    def call(self, inputs):
        return inputs


def mixed_model():
    layers = [
        keras.layers.StringLookup(vocabulary=["a"]),
        keras.layers.Embedding(2, 1, embeddings_initializer="ones"),
        keras.layers.Dropout(0.5),
        keras.layers.BatchNormalization(),
        Counter(),
    ]
    return keras.Sequential([keras.Input((1,), dtype="string"), *layers]), layers


@pytest.mark.parametrize("shadowed", [False, True])
def test_weights_that_are_not_trained_stay_as_they_are(shadowed):
    model, (_, embedding, _, normalization, counter) = mixed_model()
    table, mean = embedding.weights[0], normalization.moving_mean
    inner = optimizers.MultiOptimizer([(plain_sgd(2.0), model)])
    optimizer = optimizers.MovingAverage(inner, 0.5)
    if shadowed:
        optimizer.shadow_copy(model.variables)
        assert optimizer.get_slot(normalization.moving_variance, "average").numpy() == 1
    pairs = [(tf.ones((2, 1)), table), (None, counter.count)]
    optimizer.apply_gradients(pairs, decay_var_list=model.weights)
    mean.assign([5.0])
    counter.count.assign(7)

    def seen():
        return [each.numpy().flat[0] for each in (table, mean, counter.count)]

    optimizer.swap_weights()
    assert seen() == [0, 5, 7]
    optimizer.swap_weights()
    assert seen() == [-1, 5, 7]
    optimizer.assign_average_vars(model.variables)
    assert seen() == [0, 5, 7]


@pytest.mark.parametrize("compile_with", [lambda function: function, tf.function])
def test_an_average_that_was_assigned_to_a_statistic_counts(compile_with):
    mean, optimizer = tf.Variable(1.0, trainable=False), optimizers.MovingAverage("sgd")
    optimizer.shadow_copy([mean])
    optimizer.get_slot(mean, "average").assign(3.0)
    swap = compile_with(optimizer.swap_weights)
    for wanted in 3, 1:
        swap()
        assert mean.numpy() == wanted
    optimizer.assign_average_vars([mean])
    assert mean.numpy() == 3


@pytest.mark.filterwarnings("error:.*does not fit")
def test_a_model_with_shadowed_statistics_resumes(tmp_path):
    model = keras.Sequential([keras.Input((3,)), keras.layers.BatchNormalization()])
    model.compile(optimizers.MovingAverage(plain_sgd(0.25), 0.5), "mse")
    model.optimizer.shadow_copy(model.weights)
    cases.fit_steps(model, 2)
    model.save(tmp_path / "model.keras")
    resumed = keras.models.load_model(tmp_path / "model.keras")
    for each in model, resumed:
        each.optimizer.assign_average_vars(each.weights)
    cases.assert_all_close(resumed.get_weights(), model.get_weights(), 0)


def test_values_in_place_of_variables_are_refused():
    with pytest.raises(TypeError, match="Expected a variable"):
        optimizers.SWA("sgd").assign_average_vars([np.ones(2)])


@pytest.mark.parametrize("cls", [optimizers.MovingAverage, optimizers.SWA])
def test_sequential_update_is_gone_but_for_stored_configs(cls):
    with pytest.raises(TypeError, match="`sequential_update`"):
        cls("sgd", sequential_update=True)
    config = cls("sgd").get_config()
    rebuilt = cls.from_config({**config, "sequential_update": True})
    assert rebuilt.get_config().keys() == config.keys()
