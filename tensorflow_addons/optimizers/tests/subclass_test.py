"""A subclass's override is called, or refused."""

import pytest
import tensorflow as tf

from tensorflow_addons import optimizers
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons.optimizers.tests import cases
from tensorflow_addons.optimizers.tests.cases import step

Extended = optimizers.extend_with_decoupled_weight_decay(keras.optimizers.SGD)


def overriding(base, *methods):
    return type("Mine", (base,), dict.fromkeys(methods, lambda *args, **kwargs: None))


@pytest.mark.parametrize(
    "base, argument, method",
    [
        (optimizers.AdamW, 0.5, "_resource_apply_dense" if KERAS_3 else "update_step"),
        (optimizers.LAMB, 0.5, "_prepare_local" if KERAS_3 else "update_step"),
        (optimizers.Yogi, 0.5, "_transform_gradients" if KERAS_3 else "update_step"),
        (optimizers.SGDW, 0.5, "_decay_weights_op"),
        (Extended, 0.5, "_resource_apply_sparse"),
        (Extended, 0.5, "_create_slots"),
        (Extended, 0.5, "_decayed_lr"),
        (optimizers.Lookahead, "sgd", "_resource_apply_dense"),
        (optimizers.SWA, "sgd", "update_step"),
        (optimizers.MovingAverage, "sgd", "_get_decay"),
    ],
)
def test_an_override_that_no_step_calls_is_refused(base, argument, method):
    class Child(overriding(base, method)):
        pass

    with pytest.raises(TypeError, match=f"Child overrides `{method}`"):
        Child(argument)


def test_a_class_for_both_kerases():
    class Backwards(optimizers.SGDW):
        def update_step(self, gradient, variable, learning_rate):
            super().update_step(-gradient, variable, learning_rate)

        def _resource_apply_dense(self, grad, var, apply_state=None):
            return super()._resource_apply_dense(-grad, var, apply_state)

    weight = tf.Variable(0.0)
    step(Backwards(0.0, 1.0), weight, 2.0)
    assert weight.numpy() == 2


@pytest.mark.parametrize("base", [optimizers.SGDW, optimizers.RectifiedAdam])
def test_the_private_hooks_of_0_23_are_obeyed(base):
    class Mine(base):
        def _decayed_lr(self, var_dtype):
            return 2 * super()._decayed_lr(var_dtype)

        def _decayed_wd(self, var_dtype):
            return 2 * super()._decayed_wd(var_dtype)

        def _do_use_weight_decay(self, variable):
            return "kernel" in variable.name

    kernel, bias = tf.Variable(8.0, name="kernel"), tf.Variable(8.0, name="bias")
    optimizer = Mine(learning_rate=0.5, weight_decay=0.25)
    optimizer.apply_gradients([(tf.ones([]), kernel), (tf.ones([]), bias)])
    cases.assert_all_close([kernel, bias], [3, 7])


@pytest.mark.parametrize("cls", [optimizers.AdamW, Extended])
def test_decayed_lr_is_the_rate_of_the_next_step(cls):
    optimizer = cls(0.0, learning_rate=keras.optimizers.schedules.ExponentialDecay(1.0, 1, 0.5))
    step(optimizer, tf.Variable(0.0), 1.0)
    rate = optimizer._decayed_lr(tf.float64)
    assert (rate.dtype, rate.numpy()) == (tf.float64, 0.5)
