"""What is saved comes back, to the variable that it belonged to, or saving refuses it."""

import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons import optimizers
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons.optimizers.tests.cases import assert_all_close, plain_sgd, step

INNER = {
    "ours": lambda: optimizers.AdamW(0.01, 0.1),
    # Nadam has state beside its slots, which tf_keras's does not list.
    "stock": lambda: (keras.optimizers.Nadam if KERAS_3 else keras.optimizers.Adam)(0.1),
}


def twin_layers(optimizer):
    """Its layers have the same shapes, so that nothing notices if their slots change places."""
    layers = [keras.layers.Dense(2, kernel_initializer="ones", name=name) for name in "ab"]
    model = keras.Sequential([keras.Input((2,)), *layers])
    model.compile(optimizer(model), keras.losses.MeanSquaredError())
    return model


def train(model, backwards=False):
    variables = model.trainable_variables
    pairs = [(tf.sin(3 * tf.identity(v) + i), v) for i, v in enumerate(variables)]
    model.optimizer.apply_gradients(pairs[::-1] if backwards else pairs)


def averages(model):
    model.optimizer.assign_average_vars(model.weights)
    return model.get_weights()


@pytest.mark.parametrize("inner", INNER)
@pytest.mark.parametrize("how", ["keras", "checkpoint", "built checkpoint"])
def test_slots_follow_their_variables(inner, how, tmp_path):
    def make(_):
        # tf_keras's current optimizers go by position in a checkpoint, wrapped or not.
        is_legacy = inner == "stock" and how != "keras" and not KERAS_3
        return optimizers.MovingAverage("adam" if is_legacy else INNER[inner](), 0.5)

    model = twin_layers(make)
    train(model, backwards=True)
    if how == "keras":
        model.save(tmp_path / "model.keras")
        resumed = keras.models.load_model(tmp_path / "model.keras")
    else:
        resumed = twin_layers(make)
        if how == "built checkpoint":
            resumed.optimizer.build(resumed.trainable_variables)
        prefix = tf.train.Checkpoint(model=model).write(str(tmp_path / "step"))
        status = tf.train.Checkpoint(model=resumed).read(prefix).expect_partial()
    assert_all_close(averages(resumed), averages(model), 0)
    for each in model, resumed:
        train(each)
    assert_all_close(averages(resumed), averages(model), 0)
    if how != "keras":
        status.assert_consumed()


@pytest.mark.skipif(not KERAS_3, reason="A legacy optimizer's slots are stored with the model.")
def test_a_checkpoint_of_the_optimizer_alone_or_beside_the_one_inside(tmp_path):
    def saved(model):
        return tf.train.Checkpoint(outer=model.optimizer, inner=model.optimizer._optimizer)

    model, alone, beside = (twin_layers(lambda _: optimizers.SWA("adam", 0, 1)) for _ in range(3))
    train(model)
    prefix = tf.train.Checkpoint(outer=model.optimizer).write(str(tmp_path / "alone"))
    tf.train.Checkpoint(outer=alone.optimizer).read(prefix)
    saved(beside).read(saved(model).write(str(tmp_path / "beside")))
    for each in model, alone, beside:
        each.optimizer.build(each.trainable_variables)
        train(each)
    for each in alone, beside:
        assert_all_close(averages(each), averages(model), 0)


def test_averages_from_an_h5_file_are_assigned(tmp_path):
    model = twin_layers(lambda _: optimizers.MovingAverage(plain_sgd(), 0.5))
    train(model)
    model.save(path := str(tmp_path / "model.h5"))
    assert_all_close(averages(keras.models.load_model(path)), averages(model), 0)


def shadowed():
    weights = [tf.Variable(1.0, trainable=trainable) for trainable in (True, True, False, False)]
    optimizer = optimizers.MovingAverage(plain_sgd(), 0.5)
    optimizer.shadow_copy(weights)
    return optimizer, weights, tf.train.Checkpoint(optimizer=optimizer, weights=weights)


def traced_step_without_gradient(optimizer, weights):
    @tf.function(autograph=False)
    def run():
        optimizer.apply_gradients([(tf.zeros([]), weight) for weight in weights])

    run()


def test_before_the_first_step_only_assigned_averages_count(tmp_path):
    optimizer, weights, checkpoint = shadowed()
    for weight in weights:
        weight.assign(3.0)
    for weight in weights[::2]:
        optimizer.get_slot(weight, "average").assign(5.0)
    twin, twins, restored = shadowed()
    restored.read(checkpoint.write(str(tmp_path / "step"))).assert_consumed()
    for each, own in (optimizer, weights), (twin, twins):
        for wanted in [5, 3, 5, 3], [3, 3, 3, 3]:
            each.swap_weights()
            assert [weight.numpy() for weight in own] == wanted
        own[1].assign(7.0)
        own[3].assign(7.0)
        traced_step_without_gradient(each, own[:2])
        each.assign_average_vars(own)
        assert [weight.numpy() for weight in own] == [4, 7, 5, 7]


def test_an_untouched_copy_is_not_saved_stale(tmp_path):
    model = twin_layers(lambda _: optimizers.Lookahead(plain_sgd(), 1))
    model.optimizer.build(model.trainable_variables)
    model.set_weights([weight + 2 for weight in model.get_weights()])
    model.save(tmp_path / "model.keras")
    resumed = keras.models.load_model(tmp_path / "model.keras")
    for each in model, resumed:
        train(each)
    assert_all_close(resumed.get_weights(), model.get_weights(), 0)


def excluding(optimizer, **options):
    optimizer.exclude_from_weight_decay(**options)
    return optimizer


def counting(inner):
    return optimizers.MovingAverage(inner, num_updates=inner.iterations)


SETUPS = {
    "var_list": lambda m: excluding(optimizers.AdamW(0.1), var_list=[m.layers[0].kernel]),
    "var_list inside": lambda m: excluding(
        optimizers.SWA(optimizers.LAMB(0.1, weight_decay=0.5), 0, 1), var_list=m.layers[1].weights
    ),
    "var_names of Keras": lambda _: excluding(
        optimizers.SWA(keras.optimizers.AdamW(0.1, 0.5), 0, 1), var_names=["kernel"]
    ),
    "num_updates": lambda _: counting(plain_sgd()),
    "pairs": lambda m: optimizers.MultiOptimizer(
        [(plain_sgd(), m.layers[0]), (plain_sgd(0.5), m.layers[1])]
    ),
}


@pytest.mark.parametrize("setup", SETUPS)
@pytest.mark.parametrize(
    "suffix, steps",
    [
        ("keras", 1),
        ("h5", 1),
        # Keras 3 builds the optimizer that it loads, so the file has too little for it.
        pytest.param("keras", 0, marks=pytest.mark.filterwarnings("ignore:.*does not fit")),
    ],
)
def test_exclusions_and_links_are_stored(setup, suffix, steps, tmp_path):
    model = twin_layers(SETUPS[setup])
    for _ in range(steps):
        train(model, backwards=suffix == "keras")
    model.save(path := str(tmp_path / f"model.{suffix}"))
    resumed = keras.models.load_model(path)
    for each in model, resumed, model, resumed:
        train(each)
    outcome = averages if hasattr(model.optimizer, "average_op") else keras.Model.get_weights
    assert_all_close(outcome(resumed), outcome(model), 0)


def with_averaged_statistic(_):
    optimizer, weights, _ = shadowed()
    optimizer.get_slot(weights[2], "average").assign(5.0)
    return optimizer


@pytest.mark.parametrize(
    "make, cause",
    [
        (lambda _: optimizers.AdamW(lambda: 0.1), "`weight_decay`"),
        (lambda _: optimizers.SWA(optimizers.LAMB(lambda: 0.1)), "`learning_rate`"),
        (lambda _: optimizers.MovingAverage("sgd", num_updates=tf.Variable(1)), "`num_updates`"),
        (
            lambda m: excluding(optimizers.SWA(keras.optimizers.AdamW()), var_list=m.weights),
            "`var_list`",
        ),
        (with_averaged_statistic, "not trainable"),
    ],
)
def test_what_no_file_can_hold_is_refused(make, cause, tmp_path):
    model = twin_layers(make)
    for suffix in "keras", "h5":
        with pytest.raises(ValueError, match=f"Cannot save.*{cause}"):
            model.save(str(tmp_path / f"model.{suffix}"))
    model.save_weights(str(tmp_path / "model.weights.h5"))


def test_a_config_in_this_process_keeps_a_function():
    rates, weight = [0.5], tf.Variable(8.0)
    config = optimizers.SGDW(lambda: rates[0]).get_config()
    assert config["weight_decay"] == 0.5
    rates[0] = 0.25
    step(optimizers.SGDW.from_config(config), weight, 0.0)
    np.testing.assert_equal(weight.numpy(), 6)
