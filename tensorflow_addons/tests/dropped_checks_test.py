"""Where XLA or TFLite drops a check, bad input gives NaN or -1, and never a plausible number."""

import numpy as np
import pytest
import tensorflow as tf

import tensorflow_addons as tfa
from tensorflow_addons._runtime import checks

pytestmark = pytest.mark.keras_independent
IMAGE, SCORES, STEPS = tf.ones((1, 4, 4, 1)), tf.ones((1, 2, 3)), tf.zeros((3, 3))
BEAMS = tf.ones((2, 1, 2), tf.int32)
# A function of one argument, a good value and a bad one.
CASES = {
    "angle": (lambda x: tfa.image.rotate(IMAGE, x), 0.5, np.nan),
    "sigma": (lambda x: tfa.image.gaussian_filter2d(IMAGE, 3, x), 1.0, -1.0),
    "bounds": (lambda x: tfa.activations.softshrink(IMAGE, x, 0.5), 0.0, 1.0),
    "CRF length": (lambda x: tfa.text.crf_log_norm(SCORES, x, STEPS), [2], [3]),
    "CRF decoding": (lambda x: tfa.text.crf_decode(SCORES, STEPS, x), [2], [-1]),
    "count": (lambda x: tfa.losses.linear_sum_assignment(SCORES, num_columns=x), [3], [4]),
    "parent": (lambda x: tfa.seq2seq.gather_tree(BEAMS, BEAMS * x, [2], 0), 1, 2),
}


def is_spoilt(result):
    result = np.asarray(result)
    return (np.isnan(result) if result.dtype.kind == "f" else result == -1).all()


@pytest.mark.parametrize("function, good, bad", CASES.values(), ids=CASES)
def test_under_xla(function, good, bad):
    compiled = tf.function(function, jit_compile=True, autograph=False)
    with tfa.options.python_ops():
        assert not any(map(is_spoilt, tf.nest.flatten(compiled(tf.constant(good)))))
        assert all(map(is_spoilt, tf.nest.flatten(compiled(tf.constant(bad)))))


def test_in_tflite():
    function, good, bad = CASES["CRF length"]
    with tfa.options.python_ops():
        traced = tf.function(function).get_concrete_function(tf.TensorSpec([1], tf.int32))
    model = tf.lite.TFLiteConverter.from_concrete_functions([traced], tf.Module()).convert()
    run = tf.lite.Interpreter(model_content=model).get_signature_runner()
    (name,) = run.get_input_details()
    results = [next(iter(run(**{name: np.int32(x)}).values())) for x in (good, bad)]
    np.testing.assert_allclose(results, [[2 + np.log(9)], [np.nan]], rtol=1e-6)


def test_every_kind_of_result_and_the_gradient_are_spoilt():
    @checks.guarded
    def kinds(x):
        checks.require(x > 0, "`x` must be positive.")
        return x, tf.constant(7), tf.constant(7, tf.uint8), tf.constant(True), None

    @tf.function(jit_compile=True, autograph=False)
    def run(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            *results, _ = kinds(x)
        return *results, tape.gradient(results[0], x)

    for x, expected in (2.0, [2, 7, 7, 1, 1]), (-2.0, [np.nan, -1, 255, 0, np.nan]):
        np.testing.assert_array_equal(list(map(float, run(tf.constant(x)))), expected)
