"""Decoupled weight decay, on our optimizers and on stock ones."""

import functools

import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons import optimizers
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons.optimizers.tests import cases

extend = optimizers.extend_with_decoupled_weight_decay
CLASSES = {
    "ours": optimizers.SGDW,
    "stock": extend(cases.stock.SGD),
    "current": extend(keras.optimizers.SGD),
}


@pytest.fixture(params=CLASSES)
def sgdw(request):
    return CLASSES[request.param]


@pytest.fixture
def pair():
    return [tf.Variable(8.0, name="kernel"), tf.Variable(8.0, name="bias")]


def after_step(optimizer, variables, **options):
    optimizer.apply_gradients([(tf.ones([]), variable) for variable in variables], **options)
    return [variable.numpy() for variable in variables]


def test_decay_comes_first_and_ignores_the_learning_rate(sgdw, pair):
    assert after_step(sgdw(0.25, lr=0.5), pair) == [5.5, 5.5]


def test_exclusion_and_decay_var_list(sgdw, pair):
    optimizer = sgdw(0.5, learning_rate=0.0, exclude_from_weight_decay=["bi.s"])
    assert after_step(optimizer, pair) == [4, 8]
    assert after_step(optimizer, pair, decay_var_list=pair[1:]) == [4, 4]
    assert after_step(optimizer, pair, decay_var_list=[]) == [4, 4]


def test_minimize_obeys_decay_var_list(sgdw, pair):
    optimizer = sgdw(0.5, learning_rate=1.0)
    optimizer.minimize(lambda: pair[0] + pair[1], pair, decay_var_list=pair[:1])
    with tf.GradientTape() as tape:
        loss = pair[0] + pair[1]
    optimizer.minimize(loss, pair, decay_var_list=pair[:1], tape=tape)
    assert [variable.numpy() for variable in pair] == [0.5, 6]


def test_a_repeated_row_decays_once_and_an_absent_one_not_at_all(sgdw):
    table = tf.Variable([8.0, 8.0])
    gradient = tf.IndexedSlices(tf.ones([2]), tf.constant([1, 1]), tf.constant([2]))
    sgdw(0.5, learning_rate=1.0).apply_gradients([(gradient, table)])
    assert table.numpy().tolist() == [8, 2]


def test_a_schedule_survives_the_config(sgdw, pair):
    schedule = keras.optimizers.schedules.ExponentialDecay(0.5, 1, 0.5)
    original = sgdw(schedule, learning_rate=0.0, exclude_from_weight_decay=["bias"])
    optimizer = sgdw.from_config(original.get_config())
    after_step(optimizer, pair)
    assert after_step(optimizer, pair) == [3, 8]


def test_an_extended_adam_is_adamw():
    optimizer = extend(cases.stock.Adam)(**cases.DECAY, learning_rate=cases.RATE, **cases.BETAS)
    got = cases.train(optimizer, cases.new_variables(), cases.batches(False), tf.function)
    cases.assert_all_close(got, cases.expected(cases.RULES["AdamW"], cases.batches(False)))


def test_exclusion_matches_the_paths_of_keras_variables(sgdw):
    model = cases.small_model(sgdw(1.0, learning_rate=0.0, exclude_from_weight_decay="head/"))
    assert [weight.any() for weight in cases.fit_steps(model, 1)] == [False, False, True, True]


def test_a_subclass_supplies_decay_var_list(sgdw, pair):
    class KernelDecay(sgdw):
        def apply_gradients(self, *args, **kwargs):
            return super().apply_gradients(*args, decay_var_list=pair[:1], **kwargs)

    KernelDecay(0.5, learning_rate=0.0).minimize(lambda: pair[0] + pair[1], pair)
    assert [variable.numpy() for variable in pair] == [4, 8]


def test_a_wrapper_cannot_be_extended():
    with pytest.raises(TypeError, match="inside"):
        extend(optimizers.Lookahead)(0.5, optimizer="sgd")


# With no gradient, each of these halves a weight.
HALVING = {
    **{
        name: functools.partial(getattr(optimizers, name), learning_rate=0.5, weight_decay=rate)
        for name, rate in {
            "AdamW": 0.5, "SGDW": 0.5, "LAMB": 1.0, "RectifiedAdam": 1.0, "AdaBelief": 1.0,
            "NovoGrad": 1.0,
        }.items()
    },
    "stock": functools.partial(CLASSES["stock"], 0.5),
    "current": functools.partial(CLASSES["current"], 0.5),
}  # fmt: skip


def decayed(optimizer, model):
    """Whether a step without a gradient halves each weight, which it otherwise leaves alone."""
    before = model.get_weights()
    optimizer.apply_gradients([(tf.zeros(v.shape), v) for v in model.trainable_variables])
    halved = [not np.array_equal(*both) for both in zip(before, model.get_weights(), strict=True)]
    wanted = [weight / (1 + half) for weight, half in zip(before, halved, strict=True)]
    cases.assert_all_close(model.get_weights(), wanted)
    return halved


@cases.over(HALVING)
def test_exclusions_by_argument_and_by_method_add_up(name):
    model = cases.small_model()
    optimizer = HALVING[name](exclude_from_weight_decay=["body/kernel"])
    optimizer.exclude_from_weight_decay(var_names=["head"])
    optimizer.exclude_from_weight_decay(model.weights[3:], ["body/bias"])
    assert decayed(optimizer, model) == [False, False, True, False]
    with pytest.raises(ValueError, match="before the optimizer's first step"):
        optimizer.exclude_from_weight_decay(var_names=["head"])
    rebuilt = type(optimizer).from_config(optimizer.get_config())
    assert decayed(rebuilt, model) == [False, False, True, False]


@cases.over(HALVING)
def test_the_attribute_is_a_list(name):
    optimizer = HALVING[name]()
    assert not optimizer.exclude_from_weight_decay
    optimizer.exclude_from_weight_decay = ["bias"]
    optimizer.exclude_from_weight_decay.append("head")
    assert optimizer.exclude_from_weight_decay == ["bias", "head"]
    assert decayed(optimizer, cases.small_model()) == [True, False, False, False]


@pytest.mark.skipif(not KERAS_3, reason="Only there is a variable's name not its path.")
def test_the_method_matches_names_as_keras_does():
    optimizer = HALVING["AdamW"]()
    optimizer.exclude_from_weight_decay(var_names=["^bias$"])
    assert decayed(optimizer, cases.small_model()) == [True, False, True, False]
