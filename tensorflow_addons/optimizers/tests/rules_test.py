"""What is particular to one update rule, or to their base."""

import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons import optimizers
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons.optimizers.tests import cases
from tensorflow_addons.optimizers.tests.cases import assert_all_close, plain_sgd, step

keras_3_only = pytest.mark.skipif(not KERAS_3, reason="An option of Keras 3.")


@pytest.mark.parametrize(
    "name, arguments",
    [
        ("AdamW", {"weight_decay": None}),
        ("AdamW", {"weight_decay": float("nan")}),
        ("AdaBelief", {"total_steps": "all"}),
        ("NovoGrad", {"exclude_from_weight_decay": [3]}),
        ("COCOB", {"alpha": 0.5}),
        ("LAMB", {"beta_1": 1.0}),
        ("LAMB", {"exclude_from_weight_decay": ["("]}),
        ("LAMB", {"clipnorm": -1.0}),
        ("LazyAdam", {"learning_rate": "fast"}),
        ("LazyAdam", {"epsilon": -1.0}),
        ("LazyAdam", {"weight_decay": 0.1}),
        ("NovoGrad", {"weight_decay": -1.0}),
        ("ProximalAdagrad", {"l1_regularization_strength": -1.0}),
        ("ProximalAdagrad", {"initial_accumulator_value": -1.0}),
        ("Yogi", {"activation": "relu"}),
        ("ConditionalGradient", {"learning_rate": 0.5, "ord": "max"}),
        ("SGDW", {"weight_decay": 0.0, "momentum": 2.0}),
        ("Lookahead", {"optimizer": 3}),
        ("Lookahead", {"optimizer": "sgd", "sync_period": 0}),
        ("MovingAverage", {"optimizer": "sgd", "average_decay": 1.5}),
        ("MovingAverage", {"optimizer": "sgd", "num_updates": 1.5}),
        ("SWA", {"optimizer": "sgd", "average_period": 0}),
        ("SWA", {"optimizer": "sgd", "start_averaging": -1}),
        ("extend_with_decoupled_weight_decay", {"base_optimizer": "sgd"}),
    ],
)
def test_a_bad_argument_is_named(name, arguments):
    with pytest.raises((TypeError, ValueError), match=f"`{list(arguments)[-1]}`"):
        getattr(optimizers, name)(**arguments)


@pytest.mark.parametrize("rate", [2, np.float32(2), np.array(2.0), lambda: 2.0, "tensor"])
def test_kinds_of_learning_rate(rate):
    weight = tf.Variable(0.0)
    optimizer = plain_sgd(tf.constant(2.0) if isinstance(rate, str) else rate)
    step(optimizer, weight, 1.0)
    assert weight.numpy() == -2
    assert optimizer.get_config()["learning_rate"] == 2


def test_changes_reach_a_traced_step():
    weight, rate = tf.Variable(8.0), tf.Variable(1.0)
    optimizer = plain_sgd(rate)
    traced = tf.function(lambda: step(optimizer, weight, 1.0))
    traced()
    rate.assign(2.0)
    traced()
    assert weight.numpy() == 5
    optimizer.weight_decay = 0.5
    traced()
    assert weight.numpy() == 0.5
    optimizer.weight_decay.assign(1.0)
    traced()
    assert weight.numpy() == -2


def test_slots_have_their_old_names():
    weight, optimizer = tf.Variable([1.0]), optimizers.LazyAdam(beta_1=0.5, amsgrad=True)
    step(optimizer, weight, [4.0])
    assert optimizer.get_slot(weight, "vhat").numpy() == optimizer.get_slot(weight, "v").numpy() > 0
    assert optimizer.get_slot(weight, "m").numpy() == 2


def test_constraints_hold():
    weight = tf.Variable([1.0, 3.0], constraint=tf.nn.relu)
    step(plain_sgd(), weight, [2.0, 2.0])
    assert weight.numpy().tolist() == [0, 1]


@pytest.mark.parametrize("options", [{}, {"global_clipnorm": 1.0}, {"amsgrad": True}])
def test_lazy_adam_never_handles_the_whole_table(options):
    table, optimizer = tf.Variable(tf.ones([1009, 2])), optimizers.LazyAdam(**options)
    gradient = tf.IndexedSlices(tf.ones([3, 2]), tf.constant([4, 7, 4]), tf.constant([1009, 2]))
    traced = tf.function(lambda: optimizer.apply_gradients([(gradient, table)]) is None)
    operations = traced.get_concrete_function().graph.get_operations()
    used = [tensor for operation in operations for tensor in operation.inputs]
    assert "ResourceScatterUpdate" in {operation.type for operation in operations}
    assert not [tensor for tensor in used if tensor.shape.rank and tensor.shape[0] == 1009]


@pytest.mark.parametrize("name", ["AdamW", "LAMB", "LazyAdam"])
@pytest.mark.parametrize("row", [-1, 5])
def test_rows_out_of_range_are_refused(name, row):
    gradient = tf.IndexedSlices(tf.ones([1]), tf.constant([row]))
    with pytest.raises(tf.errors.InvalidArgumentError):
        cases.RULES[name].make().apply_gradients([(gradient, cases.new_variables()[1])])


def test_lamb_exclusions_match_paths():
    def change(**options):
        model = cases.small_model()
        before = model.get_weights()
        optimizer = optimizers.LAMB(0.5, epsilon=1e-12, weight_decay=0.25, **options)
        optimizer.apply_gradients([(tf.ones(v.shape), v) for v in model.trainable_variables])
        return before, [old - new for old, new in zip(before, model.get_weights(), strict=True)]

    w, steps = change(exclude_from_weight_decay=["head/bias$"])
    np.testing.assert_allclose(steps[3], 0.5, 1e-5)
    np.testing.assert_allclose(np.linalg.norm(steps[1]), 0.5 * np.linalg.norm(w[1]), 1e-5)
    w, steps = change(exclude_from_weight_decay=["head"], exclude_from_layer_adaptation="bias:0")
    np.testing.assert_allclose(steps[1], 0.5 * (1 + 0.25 * w[1]), 1e-5)
    np.testing.assert_allclose(steps[2], 0.5 * np.linalg.norm(w[2]) / 3, 1e-5)


def test_lamb_moves_weights_of_zero_by_adams_step():
    weight = tf.Variable([0.0, 0.0])
    step(optimizers.LAMB(0.5, epsilon=1e-12), weight, [3.0, -1.0])
    np.testing.assert_allclose(weight, [-0.5, 0.5], 1e-5)


def test_lamb_takes_the_old_name_of_weight_decay():
    with pytest.warns(DeprecationWarning, match="weight_decay_rate"):
        assert optimizers.LAMB(weight_decay_rate=0.5).get_config()["weight_decay"] == 0.5


def test_rectification_waits_for_a_finite_variance():
    def run(threshold):
        optimizer = optimizers.RectifiedAdam(0.1, sma_threshold=threshold)
        return cases.train(optimizer, cases.new_variables(), cases.batches(False, 6))

    assert np.isfinite(run(0.0)[0]).all()
    assert_all_close(run(0.0), run(4.0), 0)


def test_proximal_adagrad_from_an_empty_accumulator():
    weight = tf.Variable([1.0, 1.0])
    step(optimizers.ProximalAdagrad(0.5, initial_accumulator_value=0.0), weight, [0.0, 3.0])
    np.testing.assert_allclose(weight, [1.0, 0.5], 1e-6)


def test_the_nuclear_norm_of_a_convolution_kernel():
    gradient = np.random.default_rng(0).normal(size=(2, 2, 3))
    weight = tf.Variable(np.zeros_like(gradient))
    step(optimizers.ConditionalGradient(0.0, 1.0, ord="nuclear"), weight, gradient)
    largest = np.linalg.svd(gradient.reshape(4, 3), compute_uv=False)[0]
    np.testing.assert_allclose(np.sum(weight.numpy() * gradient), -largest)


def test_set_weights_drops_unwanted_peaks_and_refuses_other_shapes():
    source, target = optimizers.RectifiedAdam(amsgrad=True), optimizers.RectifiedAdam()
    variables = cases.new_variables()
    cases.train(source, variables, cases.batches(False, 2))
    target.build(variables)
    slots = [source.get_slot(v, name).numpy() for name in ("m", "v", "vhat") for v in variables]
    target.set_weights([np.int64(2), *slots])
    np.testing.assert_array_equal(target.get_slot(variables[1], "v"), slots[3])
    with pytest.raises(ValueError):
        target.set_weights([np.int64(2), *slots[:3]])


@keras_3_only
def test_accumulation_and_a_fixed_loss_scale():
    table = tf.Variable([1.0, 1.0])
    gradient = tf.IndexedSlices(tf.constant([8.0]), tf.constant([1]), tf.constant([2]))
    optimizers.SGDW(0.5, 1.0, loss_scale_factor=8.0).apply_gradients([(gradient, table)])
    assert table.numpy().tolist() == [1, -0.5]
    weight, optimizer = tf.Variable(8.0), optimizers.SGDW(0.5, 1.0, gradient_accumulation_steps=2)
    step(optimizer, weight, 1.0)
    step(optimizer, weight, 3.0)
    assert weight.numpy() == 2
    assert optimizer.get_config()["gradient_accumulation_steps"] == 2


def test_lazy_adam_in_fit_leaves_other_rows_alone():
    embedding = keras.layers.Embedding(4, 1, embeddings_initializer="ones")
    model = keras.Sequential([keras.Input((), dtype="int32"), embedding])
    model.compile(optimizers.LazyAdam(0.25), "mse")
    model.fit(np.array([1, 2]), np.zeros((2, 1)), batch_size=1, shuffle=False, verbose=0)
    table = embedding.get_weights()[0][:, 0]
    np.testing.assert_allclose(table[[0, 1, 3]], [1, 0.75, 1], 1e-5)


@pytest.mark.parametrize("name", ["SGDW", "Ranger", "Lookahead-stock"])
def test_the_graph_mode_of_tensorflow_1_is_refused(name):
    made_before = cases.ALL[name].make()
    with tf.Graph().as_default():
        for make in cases.ALL[name].make, lambda: made_before:
            with pytest.raises(RuntimeError, match="eager execution"):
                step(make(), tf.Variable(1.0), 1.0)


def test_limits_that_mean_none():
    def run(**options):
        optimizer = optimizers.RectifiedAdam(0.125, **options)
        return cases.train(optimizer, cases.new_variables(), cases.batches(False, 2))

    assert_all_close(run(total_steps=-1, clipvalue=np.inf, sma_threshold=np.inf), run(), 0)
