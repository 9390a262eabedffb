"""The cyclical schedules."""

import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons import optimizers
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.optimizers.tests import cases

STEPS = np.arange(13)
TRIANGLE = np.interp(STEPS, [0, 3, 6, 9, 12], [0, 1, 0, 1, 0])


@pytest.mark.parametrize("dtype", ["int32", "int64", "float32"])
@pytest.mark.parametrize(
    "name, options, scale",
    [
        ("Triangular", {}, 1),
        ("Triangular2", {}, 0.5 ** (STEPS // 6)),
        ("Exponential", {"gamma": 0.9}, 0.9**STEPS),
        ("Exponential", {"gamma": 0.9, "scale_mode": "cycle"}, 0.9 ** (STEPS // 6 + 1)),
        ("", {"scale_fn": lambda x: 1 / (1 + x), "scale_mode": "iterations"}, 1 / (1 + STEPS)),
    ],
)
def test_values(name, options, scale, dtype):
    cls = getattr(optimizers, f"{name}CyclicalLearningRate")
    schedule = cls.from_config(cls(0.1, 0.5, 3, **options).get_config())
    rates = schedule(tf.constant(STEPS, dtype))
    assert rates.dtype == tf.float32
    np.testing.assert_allclose(rates, 0.1 + 0.4 * TRIANGLE * scale, 1e-6)


def test_late_steps_and_integer_rates():
    assert optimizers.TriangularCyclicalLearningRate(0, 4, 4)(2**40 + 1).numpy() == 1


@pytest.mark.parametrize("kind", [np.array, np.float32, list, tf.Variable, np.uint8])
def test_an_array_of_steps(kind):
    schedule = optimizers.ExponentialCyclicalLearningRate(0.0, 1.0, 3, gamma=0.5)
    np.testing.assert_allclose(schedule(kind(STEPS.tolist())), TRIANGLE * 0.5**STEPS, 1e-6)


def test_an_array_of_rates():
    original = optimizers.TriangularCyclicalLearningRate(tf.constant([1.0, 2.0]), [3, 6], 2)
    assert type(original).from_config(original.get_config())(1).numpy().tolist() == [2, 4]


@pytest.mark.keras_independent
def test_in_a_session():
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        rates = session.run(optimizers.Triangular2CyclicalLearningRate(0.0, 1.0, 3)(STEPS))
    np.testing.assert_allclose(rates, TRIANGLE * 0.5 ** (STEPS // 6), 1e-6)


@pytest.mark.parametrize("bad", [{"step_size": 0}, {"scale_mode": 1}, {"scale_fn": 1}])
def test_a_bad_argument_is_named(bad):
    with pytest.raises((TypeError, ValueError), match=f"`{next(iter(bad))}`"):
        optimizers.CyclicalLearningRate(0.1, 0.5, **{"step_size": 3, "scale_fn": abs, **bad})


def test_an_unknown_scale_mode_is_refused_unless_it_was_stored():
    cls = optimizers.TriangularCyclicalLearningRate
    with pytest.raises(ValueError, match="`scale_mode`"):
        cls(0.1, 0.2, 2, scale_mode="cycles")
    config = {**cls(0.1, 0.2, 2).get_config(), "scale_mode": "cycles"}
    assert cls.from_config(config).scale_mode == "iterations"


def fading(cycle):
    return 1 / cycle


def test_a_custom_scale_in_a_saved_model(tmp_path):
    model = cases.small_model(cases.plain_sgd(optimizers.CyclicalLearningRate(0.1, 0.5, 1, fading)))
    model.save(tmp_path / "model.keras")
    loaded = keras.models.load_model(tmp_path / "model.keras", {"fading": fading})
    cases.assert_all_close(cases.fit_steps(loaded, 4), cases.fit_steps(model, 4), 0)
