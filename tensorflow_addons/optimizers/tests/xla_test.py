"""What XLA would make of a step: loops over indices, and NaNs that vanish."""

import functools

import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons import optimizers
from tensorflow_addons.optimizers.tests import cases
from tensorflow_addons.optimizers.tests.cases import ALL, assert_all_close, over

xla = functools.partial(tf.function, jit_compile=True, autograph=False)
slow = functools.partial(pytest.param, marks=pytest.mark.exhaustive)
# Rows 0 and 7, to which XLA clamps an index, and row 4 have no gradient.
ROWS = [5, 2, 5, 6, 2, 5, 1, 3, 3]
VALUES = np.random.default_rng(0).normal(size=(len(ROWS), 2)).astype("float32")


def sparse_step(optimizer):
    table = tf.Variable(np.random.default_rng(1).normal(size=(8, 2)), dtype=tf.float32)

    def apply(rows, values):
        optimizer.apply_gradients([(tf.IndexedSlices(values, rows, tf.constant([8, 2])), table)])

    return table, apply


def has_loop(function, *arguments):
    return " while(" in function.experimental_get_compiler_ir(*arguments)(stage="hlo")


@pytest.mark.keras_independent
def test_a_loop_is_noticed():
    assert has_loop(xla(lambda rows: tf.unique(rows).idx), tf.constant(ROWS))


# XLA's singular value decomposition is a loop of its own, and so is tf_keras's sum of rows.
@over(
    [name for name in ALL if name not in ("ConditionalGradient-nuclear", "Lookahead-stock")],
    in_ci=["AdamW", "LazyAdam"],
)
@pytest.mark.parametrize("options", [{}, slow({"global_clipnorm": 0.5})], ids=["plain", "clipped"])
def test_a_sparse_step_has_no_loop(name, options):
    (table, eager), (twin, apply) = (sparse_step(ALL[name].make(**options)) for _ in range(2))
    compiled, rows, values = xla(apply), tf.constant(ROWS), tf.constant(VALUES)
    for _ in range(3):
        eager(rows, values)
        compiled(rows, values)
    assert not has_loop(compiled, rows, values)
    assert_all_close([twin], [table])


@pytest.mark.parametrize("count", [0, slow(1), len(ROWS)])
@pytest.mark.parametrize("masked", [False, slow(True)], ids=["static", "dynamic"])
def test_any_number_of_slices(count, masked):
    (table, eager), (twin, apply) = (sparse_step(ALL["NovoGrad"].make()) for _ in range(2))
    rows, values = tf.constant(ROWS, tf.int64), tf.constant(VALUES)
    eager(rows[:count], values[:count])
    if masked:
        xla(lambda mask: apply(rows[mask], values[mask]))(tf.range(len(ROWS)) < count)
    else:
        signature = [tf.TensorSpec([None], tf.int64), tf.TensorSpec([None, 2])]
        xla(apply, input_signature=signature)(rows[:count], values[:count])
    assert_all_close([twin], [table])


@pytest.mark.parametrize("cls", ["SGD", slow("Adam")])
def test_a_stock_optimizer_takes_the_slices_that_a_wrapper_has_summed(cls):
    (table, eager), (twin, apply) = (
        sparse_step(optimizers.SWA(getattr(cases.stock, cls)(0.25), clipnorm=0.5)) for _ in range(2)
    )
    for function in eager, xla(apply):
        function(tf.constant(ROWS), tf.constant(VALUES))
    assert_all_close([twin], [table])


@over(ALL, in_ci=["LAMB", "NovoGrad-amsgrad", "ProximalAdagrad"])
@pytest.mark.parametrize("options", [{}, {"clipvalue": 0.5}], ids=["plain", "clipped"])
def test_a_nan_gradient_shows_as_it_does_outside_xla(name, options):
    def weights(compile_with):
        weight, optimizer = tf.Variable(tf.ones(32)), ALL[name].make(**options)
        apply = compile_with(
            lambda gradient: optimizer.apply_gradients([(gradient, weight)]) is None
        )
        apply(tf.constant([np.nan, 1.0] * 16))
        return weight.numpy()

    got = weights(xla)
    assert np.isnan(got[::2]).all()
    assert_all_close([got], [weights(lambda function: function)])


@pytest.mark.keras_independent
def test_the_nuclear_norm_takes_no_product_that_tf32_would_round():
    weight, optimizer = tf.Variable(tf.ones((3, 2))), ALL["ConditionalGradient-nuclear"].make()
    traced = tf.function(lambda: cases.step(optimizer, weight, np.ones((3, 2))))
    kinds = {operation.type for operation in traced.get_concrete_function().graph.get_operations()}
    assert "Svd" in kinds and not [kind for kind in kinds if "MatMul" in kind or "Einsum" in kind]
