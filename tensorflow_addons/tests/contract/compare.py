"""Runs rows and compares their results."""

import numpy as np
import tensorflow as tf

_EPSILON = {tf.float16: 2.0**-10, tf.bfloat16: 2.0**-7}


def to_numpy(tensor):
    tensor = tf.convert_to_tensor(tensor)
    array = np.asarray(tensor)
    return array.astype("float64") if tensor.dtype.is_floating else array


def tolerance(row, dtype):
    """Half precision may differ from float32's answer by its last rounding."""
    return row.tolerance * 1e-5 if dtype == tf.float64 else row.tolerance + _EPSILON.get(dtype, 0)


def assert_close(row, actual, expected, slack=1):
    """`actual` holds tensors, whose dtypes set the tolerance; `expected` may hold exact arrays."""
    for got, want in zip(tf.nest.flatten(actual), tf.nest.flatten(expected), strict=True):
        want = to_numpy(want) if tf.is_tensor(want) else np.asarray(want)
        dtype, got = got.dtype, to_numpy(got)
        assert got.shape == want.shape
        if dtype.is_floating:
            limit = slack * tolerance(row, dtype)
            np.testing.assert_allclose(got, want, rtol=limit, atol=limit)
        elif dtype.is_integer and not row.exact_integers:
            want = np.clip(want.astype("float64"), dtype.min, dtype.max)
            # An oracle's unrounded answer must be met by rounding, not by truncation.
            limit = 1 if np.array_equal(want, np.rint(want)) else 0.51
            np.testing.assert_allclose(got, want, rtol=0, atol=limit)
        else:
            np.testing.assert_array_equal(got, want)


def assert_matches_oracle(row, actual, inputs):
    assert_close(row, actual, row.oracle(*map(to_numpy, inputs)))


def projection(outputs):
    """A scalar that weighs every float output differently."""
    total = tf.constant(0, tf.float64)
    for y in tf.nest.flatten(outputs):
        if y.dtype.is_floating:
            weights = tf.sin(tf.cast(tf.range(1, tf.size(y) + 1), tf.float64))
            total += tf.reduce_sum(tf.cast(tf.reshape(y, [-1]), tf.float64) * weights)
    return total


def gradients(row, inputs, scalar):
    """Dense gradients of `scalar(*inputs)` for the row's differentiable float inputs."""
    watched = [inputs[i] for i in row.differentiable if inputs[i].dtype.is_floating]
    if not watched:
        return []
    with tf.GradientTape() as tape:
        tape.watch(watched)
        value = scalar(*inputs)
    found = tape.gradient(value, watched, unconnected_gradients=tf.UnconnectedGradients.ZERO)
    return [tf.convert_to_tensor(gradient) for gradient in found]


def first_derivatives(row, inputs):
    return gradients(row, inputs, lambda *args: projection(row.call(*args)))


def values_and_gradients(row, inputs):
    return [*tf.nest.flatten(row.call(*inputs)), *first_derivatives(row, inputs)]
