"""A setting means what it says, also when it changes after a step was traced."""

import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons import optimizers
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons._runtime.keras.optimizer.gradients import CLIPPING
from tensorflow_addons.optimizers.tests.cases import one_weight_layer, plain_sgd, step, stock


def traced_step(optimizer, weight, **options):
    def run():
        step(optimizer, weight, -4.0)

    return tf.function(run, autograph=False, **options)


@pytest.mark.parametrize(
    "cls, name, first, second",
    [
        (optimizers.MovingAverage, "average_decay", 0.9, 0.5),
        (optimizers.MovingAverage, "num_updates", None, 0),
        (optimizers.MovingAverage, "start_step", 0, 9),
        (optimizers.MovingAverage, "dynamic_decay", False, True),
        (optimizers.SWA, "average_period", 9, 1),
        (optimizers.SWA, "start_averaging", 0, 9),
        (optimizers.Lookahead, "sync_period", 9, 2),
        (optimizers.Lookahead, "clipnorm", 1.0, 2.0),
    ],
)
def test_a_traced_step_follows_a_new_number(cls, name, first, second):
    def outcome(is_traced, later):
        weight, optimizer = tf.Variable(0.0), cls(plain_sgd(), **{name: first})
        run = traced_step(optimizer, weight)
        run = run if is_traced else run.python_function
        run()
        setattr(optimizer, name, later)
        run()
        return [weight.numpy(), optimizer.get_slot(weight, optimizer._SLOT).numpy()]

    assert outcome(True, second) == outcome(False, second) != outcome(False, first)


@pytest.mark.parametrize(
    "name, value, moved",
    [
        ("clipvalue", 1.0, 1),
        ("weight_decay", 0.5, 2),
        ("learning_rate", keras.optimizers.schedules.ExponentialDecay(0.5, 1, 1.0), 2),
    ],
)
def test_a_step_that_cannot_follow_fails_until_it_is_traced_again(name, value, moved):
    weight, optimizer = tf.Variable(0.0), optimizers.SWA(keras.optimizers.SGD(1.0))
    stale = traced_step(optimizer, weight)
    stale()
    setattr(optimizer, name, value)
    traced_step(optimizer, weight)()
    assert weight.numpy() == 4 + moved
    with pytest.raises(tf.errors.InvalidArgumentError, match="`compile` again"):
        stale()


def test_under_xla_such_a_change_is_refused():
    weight, optimizer = tf.Variable(0.0), optimizers.MovingAverage(plain_sgd(), 0.0)
    run = traced_step(optimizer, weight, jit_compile=True)
    run()
    with pytest.raises(ValueError, match="`clipnorm`"):
        optimizer.clipnorm = 1.0
    optimizer.average_decay = 0.5
    run()
    assert optimizer.get_slot(weight, "average").numpy() == 6


def test_a_traced_step_can_be_exported(tmp_path):
    module = tf.Module()
    module.weight, module.optimizer = tf.Variable(0.0), optimizers.Lookahead(plain_sgd(), 2)
    module.run = traced_step(module.optimizer, module.weight)
    module.run()
    tf.saved_model.save(module, str(tmp_path))
    loaded = tf.saved_model.load(str(tmp_path))
    loaded.run()
    assert loaded.weight.numpy() == 4


def test_a_bad_value_is_refused_later_too():
    with pytest.raises(ValueError, match="`sync_period`"):
        optimizers.Lookahead("sgd").sync_period = 0
    with pytest.raises(ValueError, match="`momentum`"):
        optimizers.SGDW(0.0).momentum = 0.9


@pytest.mark.parametrize("name", CLIPPING)
@pytest.mark.parametrize(
    "make, expected",
    [
        (plain_sgd, 1),
        (lambda **options: optimizers.Lookahead(plain_sgd(), **options), 1),
        (lambda **options: keras.optimizers.SGD(1.0, **options), -2),
        (lambda **options: optimizers.Lookahead(keras.optimizers.SGD(1.0), **options), -2),
        (lambda **options: stock.SGD(1.0, **options), -2 if KERAS_3 else 1),
    ],
    ids=["ours", "ours_wrapped", "current", "current_wrapped", "of_our_base"],
)
def test_a_clipping_limit_of_zero_means_on_a_wrapper_what_it_does_inside(name, make, expected):
    for optimizer in optimizers.SWA(make(**{name: 0.0})), optimizers.SWA(make(), **{name: 0.0}):
        weight = tf.Variable(1.0)
        step(optimizer, weight, 3.0)
        assert weight.numpy() == expected


@pytest.mark.parametrize("name", CLIPPING)
def test_a_clipping_limit_of_zero_keeps_a_gradient_of_zero(name):
    for optimizer in plain_sgd(**{name: 0.0}), optimizers.SWA(plain_sgd(), **{name: 0.0}):
        weight = tf.Variable(1.0)
        step(optimizer, weight, 0.0)
        assert weight.numpy() == 1


@pytest.mark.parametrize("name", CLIPPING)
def test_each_optimizer_reads_a_limit_that_turns_zero_in_a_traced_step(name):
    layers, weights = zip(*[one_weight_layer() for _ in range(2)], strict=True)
    inner = plain_sgd(), keras.optimizers.SGD(1.0)
    optimizer = optimizers.MultiOptimizer(list(zip(inner, layers, strict=True)), **{name: 9.0})

    @tf.function(autograph=False)
    def run():
        optimizer.apply_gradients([(tf.ones(weight.shape), weight) for weight in weights])

    start = [weight.numpy() for weight in weights]
    run()
    setattr(optimizer, name, 0.0)
    run()
    np.testing.assert_allclose(np.subtract(start, [w.numpy() for w in weights]).ravel(), [1, 2])


def test_only_none_means_unset():
    weight = tf.Variable(8.0, name="bias")
    optimizers.AdamW(0.5, epsilon=0).apply_gradients([(tf.zeros([]), weight)], decay_var_list=[])
    assert weight.numpy() == 8
    lamb = optimizers.LAMB(0.25, exclude_from_weight_decay="bias", exclude_from_layer_adaptation=[])
    step(lamb, weight, 1.0)
    assert weight.numpy() == pytest.approx(6)
    step(optimizers.LazyAdam(1.0, epsilon=0), weight, 1e-9)
    assert weight.numpy() == pytest.approx(5)
    assert optimizers.SWA(plain_sgd(decay=1.0), decay=0).decay.numpy() == 0


def test_a_misspelt_keyword_is_an_error():
    pairs = [(tf.ones([]), tf.Variable(0.0))]
    extended = optimizers.extend_with_decoupled_weight_decay(keras.optimizers.SGD)
    for optimizer in optimizers.SWA(keras.optimizers.SGD()), extended(0.1), plain_sgd():
        with pytest.raises(TypeError, match="decay_vars"):
            optimizer.apply_gradients(pairs, decay_vars=[])


def test_a_variable_with_two_optimizers_is_refused():
    layer, _ = one_weight_layer()
    with pytest.raises(ValueError, match="two optimizers"):
        optimizers.MultiOptimizer([(plain_sgd(), layer), (plain_sgd(), [layer])])
    late = keras.layers.Dense(1)
    optimizer = optimizers.MultiOptimizer([(plain_sgd(), late), (plain_sgd(), late)])
    late(np.ones((1, 1)))
    with pytest.raises(ValueError, match="two optimizers"):
        step(optimizer, late.bias, 1.0)
