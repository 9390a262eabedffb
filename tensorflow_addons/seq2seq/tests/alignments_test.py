import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons import seq2seq
from tensorflow_addons.seq2seq.tests import oracles
from tensorflow_addons.seq2seq.tests.parts import assert_same

pytestmark = pytest.mark.keras_independent
TOLERANCES = {"float16": 2e-3, "bfloat16": 2e-2, "float32": 1e-6, "float64": 1e-13}


@pytest.mark.parametrize("dtype", TOLERANCES)
@pytest.mark.parametrize("mode", ["recursive", "parallel", "hard"])
def test_monotonic_attention(mode, dtype):
    rng = np.random.default_rng(0)
    for length in (1, 2, 5, 9):
        stop, previous = rng.uniform(size=(3, length)), rng.dirichlet(np.ones(length), 3)
        if mode == "hard":
            stop, previous = stop.round(), np.eye(length)[rng.integers(length, size=3)]
        out = seq2seq.monotonic_attention(tf.cast(stop, dtype), tf.cast(previous, dtype), mode)
        assert out.dtype == dtype
        assert_same(out, oracles.monotonic(stop, previous), TOLERANCES[dtype])


def test_parallel_mode_keeps_attention_late_in_a_long_memory():
    previous = tf.one_hot([90], 100)
    out = seq2seq.monotonic_attention(tf.fill([1, 100], 0.5), previous, "parallel")
    assert_same(out[0, 89:93], np.array([0, 0.5, 0.25, 0.125]))


@pytest.mark.parametrize("jit_compile", [False, True])
def test_monotonic_gradient_at_saturation_with_unknown_length(jit_compile):
    stop, previous = np.array([[0.0, 1.0, 0.3, 1.0, 0.6]]), np.array([[0.2, 0.1, 0.3, 0.0, 0.4]])
    weights = np.arange(1.0, 6.0)

    @tf.function(input_signature=[tf.TensorSpec([None, None], tf.float64)], jit_compile=jit_compile)
    def slope(p):
        with tf.GradientTape() as tape:
            tape.watch(p)
            total = seq2seq.monotonic_attention(p, previous, "parallel") * weights
        return tape.gradient(total, p)

    ahead, behind = (
        oracles.monotonic(stop + step * np.eye(5), previous.repeat(5, 0)) @ weights
        for step in (1e-6, -1e-6)
    )
    assert_same(slope(stop)[0], (ahead - behind) / 2e-6, 1e-7)


@pytest.mark.parametrize("options", [{}, {"exclusive": True}, {"reverse": True}])
def test_safe_cumprod_is_cumprod(options):
    x = tf.constant([[0.5, 3.0, -2.0, 0.0, 0.25]])
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = seq2seq.safe_cumprod(x, 1, **options)
    assert_same(y, tf.math.cumprod(x, 1, **options))
    assert np.isfinite(tape.gradient(y, x)).all()


@pytest.mark.parametrize(
    "name, args",
    [
        ("mode", ([[0.5]], [[1.0]], "soft")),
        ("p_choose_i", ([0.5], [[1.0]], "hard")),
        ("previous_attention", ([[0.5, 0.5]], [[1.0]], "hard")),
    ],
)
def test_bad_arguments(name, args):
    with pytest.raises(ValueError, match=f"`{name}`"):
        seq2seq.monotonic_attention(*args)
