"""A wrapper's settings and methods reach the optimizer inside, or raise."""

import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons import optimizers
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons.optimizers.tests import cases
from tensorflow_addons.optimizers.tests.cases import (
    INNER,
    WRAPS,
    LossScaleOptimizer,
    number,
    one_weight_layer,
    plain_sgd,
    scaled_step,
    step,
)

keras_3_only = pytest.mark.skipif(not KERAS_3, reason="A feature of Keras 3.")
tf_keras_only = pytest.mark.skipif(KERAS_3, reason="A feature of tf_keras.")
halving = keras.optimizers.schedules.ExponentialDecay(1.0, 1, 0.5)


def ones_layer(name=None):
    layer = keras.layers.Dense(1, kernel_initializer="ones", bias_initializer="ones", name=name)
    layer(tf.zeros([1, 1]))
    return layer


def after_no_gradient(optimizer, weights):
    optimizer.apply_gradients([(tf.zeros(weight.shape), weight) for weight in weights])
    return [weight.numpy().item() for weight in weights]


@cases.over(WRAPS)
@pytest.mark.parametrize("inner", ["ours", "current"])
@pytest.mark.parametrize("scaled", [False, True], ids=["plain", "scaled"])
def test_weight_decay_and_its_exclusions(name, inner, scaled):
    layer, inner = ones_layer(), INNER[inner](1.0)
    optimizer = WRAPS[name](LossScaleOptimizer(inner) if scaled else inner, [layer])
    optimizer.weight_decay = 0.5
    optimizer.exclude_from_weight_decay(var_names=["bias"])
    assert number(optimizer.weight_decay) == 0.5
    assert after_no_gradient(optimizer, layer.weights) == [0.5, 1]
    assert "weight_decay" not in optimizer.get_config()


@cases.over(WRAPS)
def test_a_setting_that_nothing_inside_obeys_is_refused(name):
    optimizer = WRAPS[name](optimizers.LazyAdam(), [ones_layer()])
    with pytest.raises(AttributeError, match="`weight_decay`"):
        optimizer.weight_decay = 0.5
    with pytest.raises(AttributeError, match="`exclude_from_weight_decay`"):
        optimizer.exclude_from_weight_decay = ["bias"]
    assert not hasattr(optimizer, "momentum")
    optimizer.note = "a plain attribute"
    assert vars(optimizer)["note"] == "a plain attribute"


@cases.over(WRAPS)
@pytest.mark.parametrize("inner", INNER)
def test_a_hyperparameter(name, inner):
    layer, weight = one_weight_layer()
    optimizer = WRAPS[name](INNER[inner](1.0, momentum=0.25), [layer])
    assert number(optimizer.momentum) == 0.25
    optimizer.momentum = 0.5
    for _ in range(2):
        scaled_step(optimizer, weight, 1.0)
    assert weight.numpy().item() == -2.5


@pytest.mark.parametrize("inner", INNER)
def test_inverse_time_decay(inner):
    if inner != "ours" and (KERAS_3 or inner == "current"):
        with pytest.raises(AttributeError, match="`decay`"):
            optimizers.SWA(INNER[inner](1.0), decay=1.0)
        return
    weight, optimizer = tf.Variable(0.0), optimizers.SWA(INNER[inner](1.0), decay=1.0)
    step(optimizer, weight, 1.0)
    assert optimizer._decayed_lr(tf.float32).numpy() == 0.5
    step(optimizer, weight, 1.0)
    assert weight.numpy() == -1.5


def test_a_subclass_keeps_what_its_constructor_sets():
    class Own(optimizers.MovingAverage):
        def __init__(self, optimizer):
            super().__init__(optimizer)
            self.momentum = self.weight_decay = 0.75

    inner = plain_sgd(momentum=0.25)
    optimizer = Own(inner)
    optimizer.momentum = 0.5
    assert [optimizer.momentum, optimizer.weight_decay] == [0.5, 0.75]
    assert [number(inner.momentum), number(inner.weight_decay)] == [0.25, 0]


def test_several_optimizers_inside():
    layers = [ones_layer() for _ in range(3)]
    inner = [optimizers.SGDW(0.0), optimizers.LazyAdam(), optimizers.AdamW(0.25)]
    optimizer = optimizers.MultiOptimizer(list(zip(inner, layers, strict=True)))
    with pytest.raises(AttributeError, match="its own `weight_decay`"):
        _ = optimizer.weight_decay
    optimizer.weight_decay = 0.5
    optimizer.exclude_from_weight_decay(var_names=["bias"])
    weights = [weight for layer in layers for weight in layer.weights]
    assert after_no_gradient(optimizer, weights) == [0.5, 1, 1, 1, 0.5, 1]


def test_the_methods_of_a_wrapper_inside():
    weight = tf.Variable(0.0)
    optimizer = optimizers.Lookahead(optimizers.MovingAverage(plain_sgd()))
    optimizer.average_decay = 0.75
    step(optimizer, weight, -4.0)
    optimizer.assign_average_vars([weight])
    assert weight.numpy() == 1


@cases.over(WRAPS)
@pytest.mark.parametrize("inner", INNER)
def test_a_schedule_inside(name, inner):
    layer, weight = one_weight_layer()
    optimizer = WRAPS[name](INNER[inner](halving), [layer])
    scaled_step(optimizer, weight, 1.0)
    assert optimizer._decayed_lr(tf.float32).numpy() == 0.5
    if KERAS_3:
        assert number(optimizer.learning_rate) == 0.5
    else:
        assert isinstance(optimizer.learning_rate, keras.optimizers.schedules.LearningRateSchedule)
        assert number(optimizer.learning_rate(2)) == 0.25


@pytest.mark.parametrize("inner", INNER)
def test_a_schedule_is_set(inner):
    weight, optimizer = tf.Variable(0.0), optimizers.MovingAverage(INNER[inner](8.0))
    optimizer.learning_rate = halving
    assert optimizer.learning_rate is not None
    for _ in range(2):
        step(optimizer, weight, 1.0)
    assert weight.numpy() == -1.5


@tf_keras_only
def test_the_schedule_of_a_current_optimizer_is_also_its_rate():
    weight, optimizer = tf.Variable(0.0), optimizers.SWA(keras.optimizers.SGD(halving))
    doubled = tf.function(lambda: 2 * optimizer.lr)
    assert doubled().numpy() == 2
    for _ in range(2):
        step(optimizer, weight, 1.0)
    rate = optimizer.learning_rate
    assert float(rate) == rate.numpy() == keras.backend.get_value(rate) == tf.identity(rate) == 0.5
    assert doubled().numpy() == 1


@tf_keras_only
def test_the_private_accessors_and_transformers_of_tf_keras():
    def double(pairs):
        return [(2 * gradient, variable) for gradient, variable in pairs]

    weight = tf.Variable(0.0)
    optimizer = optimizers.SWA("sgd", gradient_transformers=[double], gradient_aggregator=double)
    optimizer._set_hyper("learning_rate", 0.5)
    assert optimizer._get_hyper("learning_rate", tf.float64).numpy() == 0.5
    step(optimizer, weight, 1.0)
    assert weight.numpy() == -2


@tf_keras_only
def test_fit_ends_on_the_ema_inside():
    layer, weight = one_weight_layer()
    inner = keras.optimizers.SGD(1.0, use_ema=True, ema_momentum=0.5)
    model = keras.Sequential([keras.Input((1,)), layer])
    model.compile(optimizers.Lookahead(optimizers.SWA(inner)), lambda _, y: -4 * y)
    model.fit(np.ones((1, 1)), np.ones((1, 1)), verbose=0)
    assert weight.numpy().item() == 2


@keras_3_only
@cases.over(WRAPS)
def test_ema_is_set_and_swapped_in(name):
    first, second = ones_layer(), ones_layer()
    model = keras.Sequential([keras.Input((1,)), first, second])
    # `MultiOptimizer` leaves the first layer to no optimizer.
    model.compile(WRAPS[name](keras.optimizers.SGD(1.0), [second]), "mse")
    model.optimizer.use_ema, model.optimizer.ema_momentum = True, 0.5
    for _ in range(2):
        model.optimizer.apply([tf.ones(v.shape) for v in model.weights], model.weights)
    swap = keras.callbacks.SwapEMAWeights()
    swap.set_model(model)
    trained = [name not in ("MultiOptimizer", "nested")] * 2 + [True] * 2
    # Keras's average starts at the weights after the first step.
    for hook, value in (swap.on_test_begin, -0.5), (swap.on_test_end, -1):
        hook()
        assert [w.item() for w in model.get_weights()] == np.where(trained, value, 1).tolist()
    rebuilt = type(model.optimizer).from_config(model.optimizer.get_config())
    assert rebuilt.use_ema


@keras_3_only
def test_accumulation_is_set():
    weight, optimizer = tf.Variable(0.0), optimizers.MovingAverage(plain_sgd())
    optimizer.gradient_accumulation_steps = 2
    step(optimizer, weight, 1.0)
    step(optimizer, weight, 3.0)
    assert weight.numpy() == -2
