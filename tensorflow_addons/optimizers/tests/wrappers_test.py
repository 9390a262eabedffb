"""Lookahead, MovingAverage and SWA, and what all wrappers share."""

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


def averages(optimizer, count, dtype="float32"):
    """The average after each step of a weight that goes 1, 2, 3, ..."""
    weight, seen = tf.Variable(0.0, dtype=dtype), []
    for _ in range(count):
        step(optimizer, weight, -1.0)
        seen.append(optimizer.get_slot(weight, "average").numpy())
    return seen


@pytest.mark.parametrize(
    "options, decays",
    [
        ({}, [0.25, 0.25, 0.25, 0.25]),
        ({"start_step": 2}, [0, 0, 0.25, 0.25]),
        ({"num_updates": 1}, [2 / 11] * 4),
        ({"dynamic_decay": True, "start_step": 1}, [0, 1 / 10, 2 / 11, 0.25]),
    ],
)
def test_moving_average(options, decays):
    wanted = [0.0]
    for weight, decay in enumerate(decays, start=1):
        wanted.append(decay * wanted[-1] + (1 - decay) * weight)
    optimizer = optimizers.MovingAverage(plain_sgd(), 0.25, **options)
    rebuilt = optimizers.MovingAverage.from_config(optimizer.get_config())
    np.testing.assert_allclose(averages(rebuilt, 4, "float64"), wanted[1:], 1e-14)


def test_moving_average_follows_a_num_updates_variable():
    count = tf.Variable(0)
    optimizer = optimizers.MovingAverage(plain_sgd(), num_updates=count)
    count.assign(80)
    np.testing.assert_allclose(averages(optimizer, 1), [0.1], 1e-6)


def test_swa_is_the_mean_of_its_snapshots_and_the_weights_before_them():
    optimizer = optimizers.SWA(plain_sgd(), start_averaging=2, average_period=2)
    np.testing.assert_allclose(averages(optimizer, 8, "float64"), [1, 2, 3, 3, 4, 4, 5, 5], 1e-14)


def test_a_subclass_needs_only_average_op():
    class Highest(optimizers.AveragedOptimizerWrapper):
        def average_op(self, var, average_var, local_apply_state):
            return average_var.assign(tf.maximum(average_var, var % 3))

    assert averages(Highest(plain_sgd()), 4) == [1, 2, 2, 2]


def test_assigning_and_swapping():
    weight, other = tf.Variable(0.0), tf.Variable(7.0, trainable=False)
    optimizer = optimizers.MovingAverage("sgd", 0.5, lr=1.0)
    assert not optimizer.has_shadow_copy
    with pytest.raises(ValueError, match="no averages"):
        optimizer.swap_weights()
    optimizer.shadow_copy([weight, other])
    assert optimizer.has_shadow_copy
    step(optimizer, weight, -2.0)
    optimizer.swap_weights()
    assert [weight.numpy(), other.numpy()] == [1, 7]
    optimizer.swap_weights()
    assert weight.numpy() == 2
    optimizer.assign_average_vars([weight, other])
    assert [weight.numpy(), other.numpy()] == [1, 7]


def test_weights_set_after_build_are_the_starting_point():
    weight = tf.Variable(0.0)
    optimizer = optimizers.MovingAverage(optimizers.Lookahead(plain_sgd(), 1), 0.5)
    optimizer.build([weight])
    weight.assign(100.0)
    optimizer.assign_average_vars([weight])
    step(optimizer, weight, -4.0)
    assert [weight.numpy(), optimizer.get_slot(weight, "average").numpy()] == [102, 101]


def test_lookahead_keeps_a_constraint():
    weight = tf.Variable([1.0, 0.0], constraint=tf.math.l2_normalize)
    step(optimizers.Lookahead(plain_sgd(), 1), weight, [1.0, -1.0])
    np.testing.assert_allclose(weight, [0.5**0.5] * 2, 1e-6)


def test_options_and_clipping_of_the_wrapped_optimizer_hold():
    weight, other = tf.Variable(8.0), tf.Variable(8.0)
    optimizer = optimizers.Lookahead(optimizers.SGDW(0.5, 1.0, clipvalue=1.0))
    optimizer.apply_gradients([(weight, weight), (other, other)], decay_var_list=[other])
    assert [weight.numpy(), other.numpy()] == [7, 3]


@cases.over(WRAPS, in_ci=["nested"])
@pytest.mark.parametrize("inner", INNER)
@pytest.mark.parametrize("place", ["inside", "outside", "both"])
def test_loss_scaling(name, inner, place, caplog):
    layer, weight = one_weight_layer()
    optimizer = INNER[inner](1.0)
    if place != "outside":
        optimizer = LossScaleOptimizer(optimizer, initial_scale=256.0)
    optimizer = WRAPS[name](optimizer, [layer], clipvalue=2.0)
    if place != "inside":
        optimizer = LossScaleOptimizer(optimizer)
    seen = []
    for slope in 1.0, np.inf, 3.0:
        scaled_step(optimizer, weight, slope)
        seen.append(weight.numpy().item())
    assert seen == [-1, -1, -3]
    assert "You forgot" not in caplog.text


@pytest.mark.parametrize("place", ["inside", "outside"])
def test_the_loss_scale_resumes_from_a_keras_file(place, tmp_path):
    def scaled(optimizer, here):
        return LossScaleOptimizer(optimizer, dynamic_growth_steps=2) if place == here else optimizer

    model = cases.small_model(
        scaled(optimizers.SWA(scaled(optimizers.LAMB(), "inside")), "outside")
    )
    cases.fit_steps(model, 3)
    model.save(tmp_path / "model.keras")
    resumed = keras.models.load_model(tmp_path / "model.keras")
    cases.assert_all_close(cases.fit_steps(resumed, 1), cases.fit_steps(model, 1), 0)
    scale = resumed.optimizer.scale_loss if KERAS_3 else resumed.optimizer.get_scaled_loss
    assert number(scale(tf.ones([]))) == 2**17


@pytest.mark.skipif(not KERAS_3, reason="An option of Keras 3.")
def test_wrappers_count_updates_rather_than_accumulated_batches():
    optimizer = optimizers.MovingAverage(
        keras.optimizers.SGD(1.0, gradient_accumulation_steps=2), 0.5
    )
    assert averages(optimizer, 4) == [0, 0.5, 0.5, 1.25]


@cases.over(WRAPS, in_ci=["nested"])
@pytest.mark.parametrize("inner", ["ours", "current"])
def test_callbacks_set_the_learning_rate(name, inner):
    layer, weight = one_weight_layer()
    model = keras.Sequential([keras.Input((1,)), layer])
    # The gradient is always 1, so the weight sums the rates. The loss never counts as better.
    model.compile(WRAPS[name](INNER[inner](1.0), [layer]), lambda _, y: y)
    callbacks = [
        keras.callbacks.LearningRateScheduler(lambda epoch, rate: 8.0 if epoch == 0 else rate),
        keras.callbacks.ReduceLROnPlateau("loss", 0.5, patience=1, min_delta=1e6),
    ]
    model.fit(np.ones((1, 1)), np.ones((1, 1)), epochs=4, callbacks=callbacks, verbose=0)
    assert weight.numpy().item() == -(8 + 8 + 4 + 2)
    assert number(model.optimizer.learning_rate) == 1
    assert number(model.optimizer.iterations) == 4
