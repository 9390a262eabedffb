"""What every optimizer and wrapper must do."""

import contextlib
import functools
import json

import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons import optimizers
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons.optimizers.tests import cases
from tensorflow_addons.optimizers.tests.cases import (
    ALL,
    MAIN,
    RATE,
    assert_all_close,
    batches,
    expected,
    new_variables,
    over,
    train,
)

both_kinds = pytest.mark.parametrize("sparse", [False, True], ids=["dense", "sparse"])
graph = functools.partial(tf.function, autograph=False)
WITH_MULTI = [*MAIN, "MultiOptimizer"]


def test_the_table_covers_every_exported_optimizer():
    exported = [getattr(optimizers, name) for name in optimizers.__all__]
    classes = {
        c
        for c in exported
        if isinstance(c, type) and issubclass(c, optimizers.KerasLegacyOptimizer)
    }
    others = {
        optimizers.KerasLegacyOptimizer,
        optimizers.AveragedOptimizerWrapper,
        optimizers.MultiOptimizer,
    }
    assert classes - others == {type(case.make()) for case in MAIN.values()}


@over(ALL)
@both_kinds
def test_follows_the_paper(name, sparse):
    optimizer = ALL[name].make()
    got = train(optimizer, new_variables(), batches(sparse))
    assert_all_close(got, expected(ALL[name], batches(sparse)))
    assert cases.number(optimizer.iterations) == 8


@over(MAIN)
def test_float64_keeps_its_precision(name):
    got = train(MAIN[name].make(), new_variables("float64"), batches(sparse=True))
    assert_all_close(got, expected(MAIN[name], batches(True)), 1e-12)


@over(cases.RULES)
@pytest.mark.parametrize("dtype, tolerance", [("float16", 2**-8), ("bfloat16", 2**-5)])
def test_half_precision_variables(name, dtype, tolerance):
    steps = [*batches(False, 1), *batches(True, 1)]
    got = train(MAIN[name].make(), new_variables(dtype), steps)
    assert_all_close(got, expected(MAIN[name], steps), tolerance)


@over(ALL, in_ci=["AdamW", "Ranger"])
@both_kinds
def test_under_xla(name, sparse):
    xla = functools.partial(graph, jit_compile=True)
    got = train(ALL[name].make(), new_variables(), batches(sparse), xla)
    assert_all_close(got, expected(ALL[name], batches(sparse)))


@over(MAIN, in_ci=["AdamW", "LAMB", "Lookahead-stock", "NovoGrad", "Yogi"])
def test_schedule_in_a_graph(name):
    schedule = keras.optimizers.schedules.ExponentialDecay(0.25, 3, 0.5)
    got = train(MAIN[name].make(schedule), new_variables(), batches(True), tf.function)
    assert_all_close(
        got, expected(MAIN[name], batches(True), lambda step: 0.25 * 0.5 ** (step / 3))
    )


CLIPS = {
    "clipvalue": lambda gs: [np.clip(g, -0.5, 0.5) for g in gs],
    "clipnorm": lambda gs: [g * min(1, 0.5 / np.linalg.norm(g)) for g in gs],
    "global_clipnorm": lambda gs: [g * 0.5 / np.hypot(*map(np.linalg.norm, gs)) for g in gs],
}


@over(MAIN)
@pytest.mark.parametrize("option", CLIPS)
def test_clipping_sees_summed_rows_and_keeps_them_sparse(name, option):
    steps = [*batches(False, 1), *batches(True, 2)]
    got = train(MAIN[name].make(**{option: 0.5}), new_variables(), steps)
    assert_all_close(got, expected(MAIN[name], steps, clip=CLIPS[option]))


@over(MAIN)
def test_lr_is_the_learning_rate(name):
    optimizer = MAIN[name].make(0.75, lr=0.5)
    variables, steps = new_variables(), list(batches(False, 2))
    train(optimizer, variables, steps[:1])
    if name != "COCOB":
        assert cases.number(optimizer.lr) == 0.5
        optimizer.lr = 0.25
    got = train(optimizer, variables, steps[1:])
    assert_all_close(got, expected(MAIN[name], steps, lambda step: 0.5 ** (step + 1)))


@over(cases.RULES)
def test_inverse_time_decay(name):
    got = train(MAIN[name].make(decay=0.5), new_variables(), batches(False, 3))
    assert_all_close(got, expected(MAIN[name], batches(False, 3), lambda t: RATE / (1 + t / 2)))


@over(ALL)
def test_config_round_trip(name):
    schedule = optimizers.TriangularCyclicalLearningRate(0.125, 0.25, 2)
    original = ALL[name].make(schedule, clipvalue=0.5)
    text = json.dumps(keras.optimizers.serialize(original))
    rebuilt = keras.optimizers.deserialize(json.loads(text))
    assert type(rebuilt) is type(original)
    assert rebuilt.get_config() == original.get_config()
    got = train(rebuilt, new_variables(), batches(False, 2))
    assert_all_close(
        got, expected(ALL[name], batches(False, 2), lambda t: (2 + t) / 16, CLIPS["clipvalue"])
    )


@over(ALL)
def test_zero_gradients_and_weights_stay_finite(name):
    variables = [tf.Variable(tf.zeros(shape)) for shape in [(), (2, 2, 2), (0, 3)]]
    ALL[name].make().apply_gradients([(tf.zeros_like(v), v) for v in variables])
    assert not any(np.any(variable.numpy()) for variable in variables)


@over([name for name in MAIN if name != "Lookahead-stock"])
def test_missing_gradients_and_late_variables(name):
    optimizer, (first, second) = MAIN[name].make(), new_variables()
    start = second.numpy()
    cases.step(optimizer, first, np.ones((5, 3)))
    with pytest.warns(UserWarning) if KERAS_3 else contextlib.nullcontext():
        optimizer.apply_gradients([(tf.ones((5, 3)), first), (None, second)])
    np.testing.assert_array_equal(second, start)
    optimizer.minimize(lambda: tf.reduce_sum(second), [second])
    assert np.all(second.numpy() != start)


@over(cases.RULES)
def test_a_gradient_of_the_wrong_shape_is_refused(name):
    with pytest.raises(ValueError, match="gradient of 'bias' must have shape"):
        cases.step(MAIN[name].make(), new_variables()[1], [1.0])


@over(MAIN)
def test_unknown_arguments_are_refused(name):
    with pytest.raises(TypeError, match="`clip_norm`"):
        MAIN[name].make(clip_norm=1.0)


@over(MAIN)
@pytest.mark.parametrize("built", [False, True], ids=["unbuilt", "built"])
def test_resumes_from_a_checkpoint(name, built, tmp_path):
    steps = list(batches(False, 4))
    original, variables = MAIN[name].make(), new_variables()
    train(original, variables, steps[:2])
    path = tf.train.Checkpoint(optimizer=original, variables=variables).write(tmp_path / "state")
    resumed, others = MAIN[name].make(0.5), new_variables()
    if built:
        train(resumed, others, steps[3:])
    status = tf.train.Checkpoint(optimizer=resumed, variables=others).read(path)
    assert_all_close(train(resumed, others, steps[2:]), train(original, variables, steps[2:]), 0)
    status.assert_consumed()
    if hasattr(original, "assign_average_vars"):
        original.assign_average_vars(variables)
        resumed.assign_average_vars(others)
        assert_all_close(others, variables, 0)


@over(WITH_MULTI, in_ci=["Lookahead-stock", "MultiOptimizer", "Ranger"])
@pytest.mark.filterwarnings("error:.*does not fit")
def test_resumes_from_a_keras_file(name, tmp_path):
    model = cases.small_model(cases.for_model(name))
    cases.fit_steps(model, 2)
    model.save(tmp_path / "model.keras")
    resumed = keras.models.load_model(tmp_path / "model.keras")
    assert_all_close(cases.fit_steps(resumed, 3), cases.fit_steps(model, 3), 0)
    assert_all_close(resumed.optimizer.get_weights(), model.optimizer.get_weights(), 0)


@over(WITH_MULTI, in_ci=["AdamW"])
@pytest.mark.filterwarnings("error:.*does not fit")
def test_resumes_from_an_h5_file(name, tmp_path):
    model = cases.small_model()
    optimizer = cases.for_model(name)
    optimizer = optimizer(model.layers[1:]) if callable(optimizer) else optimizer
    model.compile(optimizer, keras.losses.MeanSquaredError())
    cases.fit_steps(model, 2)
    model.save(str(tmp_path / "model.h5"))
    resumed = keras.models.load_model(str(tmp_path / "model.h5"))
    assert_all_close(cases.fit_steps(resumed, 2), cases.fit_steps(model, 2), 0)


@over(WITH_MULTI, in_ci=["MovingAverage"])
def test_mixed_precision_fit_with_xla(name):
    wanted = cases.fit_steps(cases.small_model(cases.for_model(name)), 3)
    keras.mixed_precision.set_global_policy("mixed_float16")
    model = cases.small_model(cases.for_model(name), jit_compile=True)
    assert isinstance(model.optimizer, cases.LossScaleOptimizer)
    model.fit(cases.X, cases.Y, epochs=3, shuffle=False, verbose=0)
    assert_all_close(model.get_weights(), wanted, 2e-2)
