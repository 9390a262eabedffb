"""The contract under `jit_compile=True`: XLA calls the kernel, or else compiles Python."""

import functools

import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons._runtime.ops.dispatch import Xla
from tensorflow_addons.tests import support
from tensorflow_addons.tests.contract import compare, sampled
from tensorflow_addons.tests.contract.row import all_rows, first_row_of_each_op

ROWS = [row for row in all_rows() if row.op.xla is not Xla.REFUSED]
ONE_PER_OP = [row for row in first_row_of_each_op() if row.op.xla is not Xla.REFUSED]
KERNELS = [row for row in ONE_PER_OP if row.op.xla is Xla.KERNEL]
QUICK = ("image.transform", "layers.EmbeddingBag", "text.crf_log_norm")
no_keras = pytest.mark.keras_independent


def each(rows):
    return pytest.mark.parametrize("row", rows, ids=str)


def each_but_few_in_ci(rows):
    """XLA takes seconds to compile each of these, so most are left to `--exhaustive`."""
    marks = [() if row.op_name in QUICK else pytest.mark.exhaustive for row in rows]
    cases = [pytest.param(row, marks=mark) for row, mark in zip(rows, marks, strict=True)]
    return pytest.mark.parametrize("row", cases, ids=str)


def compiled(function, signature=None):
    return tf.function(function, signature, jit_compile=True, autograph=False)


def assert_path(row, function, *args):
    """XLA's own program must hold the kernel, or else nothing of ours."""
    called = support.custom_calls(function, *args)
    if support.XLA_CALLS_KERNELS and row.op.xla is Xla.KERNEL:
        # A call may need known sizes for its `cpu_op_type`.
        assert {row.op_type, row.op.op_type} & called
    else:
        assert not called


@pytest.fixture(autouse=True)
def _native():
    with support.preferring("native"):
        yield


@no_keras
@sampled.one_for_each_op(ROWS)
def test_values_and_gradients_with_unknown_sizes(row):
    inputs = row.tensors()
    specs = [tf.TensorSpec([None] * x.ndim, x.dtype) for x in inputs]
    function = compiled(lambda *args: compare.values_and_gradients(row, args), specs)
    compare.assert_close(row, function(*inputs), compare.values_and_gradients(row, inputs), 10)
    assert_path(row, function, *inputs)


@no_keras
@each_but_few_in_ci(ROWS)
def test_python_compiles_when_it_is_asked_for(row):
    inputs = row.tensors()
    function = compiled(functools.partial(compare.values_and_gradients, row))
    with support.only("python"):
        results = function(inputs)
        assert not support.custom_calls(function, inputs)
    compare.assert_close(row, results, compare.values_and_gradients(row, inputs), slack=10)


@no_keras
@pytest.mark.skipif(not support.XLA_CALLS_KERNELS, reason="Python runs under this XLA")
@each_but_few_in_ci([row.kernels_alone for row in KERNELS])
def test_same_bits_as_outside_xla_in_every_dtype(row):
    dtypes = set(row.all_dtypes) - {tf.string}
    inputs = [row.tensors(dtype, large=dtype == row.usual_dtype) for dtype in dtypes]
    # Gradients for parameters, such as a Gaussian's sigma, also pass through TensorFlow's own ops.
    data = set(row.differentiable) & set(row.typed)

    def run(inputs):
        results = []
        for args in inputs:
            watched = [args[i] for i in sorted(data) if args[i].dtype.is_floating]
            with tf.GradientTape() as tape:
                tape.watch(watched)
                outputs = tf.nest.flatten(row.call(*args))
            floats = [y for y in outputs if y.dtype.is_floating]
            slopes = tape.gradient(floats, watched, floats) if floats and watched else []
            results += [*outputs, *(g for g in slopes if isinstance(g, tf.Tensor))]
        return results

    function = compiled(run)
    for got, want in zip(function(inputs), run(inputs), strict=True):
        np.testing.assert_array_equal(compare.to_numpy(got), compare.to_numpy(want))
    assert_path(row, function, inputs)


@no_keras
@each_but_few_in_ci(KERNELS)
def test_in_a_loop_and_under_vectorized_map(row):
    first, *rest = row.tensors()
    batch = [first, tf.reverse(first, [0])]

    def one(x):
        return tf.nest.flatten(row.call(x, *rest))

    dtypes = [y.dtype for y in one(first)]
    for mapping in (functools.partial(tf.map_fn, fn_output_signature=dtypes), tf.vectorized_map):
        function = compiled(lambda batch: mapping(one, batch))  # noqa: B023
        outputs = function(tf.stack(batch))
        for i, x in enumerate(batch):
            compare.assert_matches_oracle(row, [y[i] for y in outputs], [x, *rest])
        assert_path(row, function, tf.stack(batch))


@no_keras
@each_but_few_in_ci([row for row in KERNELS if row.differentiable])
def test_a_tape_outside_and_a_second_derivative(row):
    inputs = row.tensors()
    inner = compiled(row.call)
    outside = compare.gradients(row, inputs, lambda *args: compare.projection(inner(*args)))
    compare.assert_close(row, outside, compare.first_derivatives(row, inputs), slack=10)

    def slope(*args):
        first = compare.gradients(row, args, lambda *a: compare.projection(row.call(*a)) ** 2)
        return compare.projection(first)

    inputs = row.tensors(tf.float64)
    second = functools.partial(compare.gradients, row, scalar=slope)
    for got, want in zip(compiled(second)(inputs), second(inputs), strict=True):
        np.testing.assert_allclose(got, want, rtol=1e-4, atol=1e-4 * np.abs(want).max())


def gradient_around(way, row, x, rest):
    def one(x):
        return compare.projection(row.call(x, *rest))

    def in_loop(x):
        def step(i, total):
            return i + 1, total + one(x * tf.cast(i + 1, x.dtype))

        start = 0, tf.constant(0, tf.float64)
        return tf.while_loop(lambda i, _: i < 2, step, start, maximum_iterations=2)[1]

    ways = {
        "vectorized_map": lambda x: tf.vectorized_map(one, tf.stack([x, 2 * x])),
        "recompute_grad": tf.recompute_grad(one),
        "a compiled function": compiled(one),
        "a branch": lambda x: tf.cond(tf.reduce_max(x) > -9, lambda: one(x), lambda: one(-x)),
        "a loop": in_loop,
    }
    with tf.GradientTape() as tape:
        tape.watch(x)
        value = ways[way](x)
    return tf.convert_to_tensor(tape.gradient(value, x))


@no_keras
@pytest.mark.parametrize(
    "row, way",
    [
        pytest.param(
            row,
            way,
            id=f"{row}-{way}",
            marks=() if row.op_name == "image.adjust_hsv_in_yiq" else pytest.mark.exhaustive,
        )
        for row in KERNELS
        for way in ("vectorized_map", "recompute_grad", "a compiled function", "a branch", "a loop")
        if 0 in row.differentiable
    ],
)
def test_gradient_around(row, way):
    x, *rest = row.tensors()

    def gradient(x):
        return gradient_around(way, row, x, rest)

    spec = tf.TensorSpec([None, *x.shape[1:]], x.dtype)
    found = tf.function(gradient, [spec], jit_compile=way != "a compiled function", autograph=False)
    scales = {"vectorized_map": (1, 2), "a loop": (1, 2)}.get(way, (1,))
    expected = sum(n * compare.first_derivatives(row, [n * x, *rest])[0] for n in scales)
    compare.assert_close(row, found(x), expected, slack=10)


@pytest.mark.parametrize("policy", ["float32", "mixed_float16"])
@each([row for row in KERNELS if row.op_name == "image.median_filter2d"])
def test_keras_fit_evaluate_and_predict(row, policy):
    first, *rest = row.tensors()
    keras.mixed_precision.set_global_policy(policy)

    class Model(keras.Model):
        def __init__(self):
            super().__init__()
            self.scale = self.add_weight(name="scale", shape=(), initializer="ones")

        def call(self, x):
            y = tf.nest.flatten(row.call(x * self.scale, *rest))[0]
            return tf.cast(y, tf.float32)

    def train(jit_compile):
        model = Model()
        model.compile(keras.optimizers.SGD(1e-2), "mse", jit_compile=jit_compile)
        target = np.zeros(model(first).shape, "float32")
        options = {"batch_size": len(first), "verbose": 0}
        model.fit(first, target, epochs=2, shuffle=False, **options)
        assert float(model.get_weights()[0]) != 1
        return [model.evaluate(first, target, **options), model.predict(first, **options)]

    expected = train(False)
    with support.recording() as calls:
        found = train(True)
    assert calls[-1] == (row.op_name, support.UNDER_XLA)
    for got, want in zip(found, expected, strict=True):
        np.testing.assert_allclose(got, want, rtol=2e-3, atol=2e-3)
