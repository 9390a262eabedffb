import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis.extra import numpy as hnp
from scipy import optimize

from tensorflow_addons import activations
from tensorflow_addons.tests import support
from tensorflow_addons.tests.contract.activation_rows import CALLS, ORACLES

pytestmark = pytest.mark.keras_independent
LARGEST = np.finfo("float32").max
# The slopes towards minus and plus infinity.
FAR_SLOPES = {"hardshrink": (1, 1), "softshrink": (1, 1), "tanhshrink": (1, 1), "lisht": (-1, 1)}


def value_and_gradient(function, x):
    x = tf.convert_to_tensor(x)
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = function(x)
    return y.numpy(), tape.gradient(y, x).numpy()


@pytest.mark.parametrize("key", CALLS)
def test_float32_is_within_a_millionth_of_float64(key, implementation):
    magnitudes = np.r_[np.linspace(0, 25, 200_001), np.geomspace(1e-30, LARGEST, 20_001)]
    x = np.r_[magnitudes, -magnitudes].astype("float32")
    expected = ORACLES[key](x.astype("float64"))
    error = np.abs(CALLS[key](x).numpy() - expected) / np.maximum(1, np.abs(expected))
    assert error.max() <= 1e-6, x[error.argmax()]


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
@pytest.mark.parametrize("key", CALLS)
def test_limits_and_nan(key, dtype, implementation):
    low, high = FAR_SLOPES.get(key, (0, 1))
    largest = np.finfo(dtype).max
    y, slope = value_and_gradient(
        CALLS[key], np.array([-np.inf, np.inf, np.nan, -largest, largest], dtype)
    )
    np.testing.assert_allclose(
        y, [-low * np.inf if low else 0, np.inf, np.nan, -low * largest, largest], 1e-6, 1e-30
    )
    np.testing.assert_allclose(slope[[0, 1, 3, 4]], [low, high] * 2, atol=1e-6)


@pytest.mark.parametrize("key", CALLS)
@settings(derandomize=True, database=None, deadline=None, max_examples=25)
@given(x=hnp.arrays(hnp.floating_dtypes(endianness="="), hnp.array_shapes(min_dims=0, min_side=0)))
def test_native_equals_python_on_any_input(key, x):
    with support.preferring("native"):
        native = CALLS[key](x)
    with support.preferring("python"):
        python = CALLS[key](x)
    limit = max(2e-6, np.finfo(x.dtype).eps)
    assert (native.shape, native.dtype) == (python.shape, python.dtype) == (x.shape, x.dtype)
    np.testing.assert_allclose(native, python, limit, limit)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
@pytest.mark.parametrize("function", [activations.hardshrink, activations.softshrink])
def test_the_bounds_are_inside_to_the_last_digit(function, dtype, implementation):
    bounds = np.array([-0.1, 0.3], dtype)
    x = np.r_[bounds, np.nextafter(bounds, 2 * bounds)]
    y, slope = value_and_gradient(lambda x: function(x, -0.1, 0.3), x)
    assert (y != 0).tolist() == slope.astype(bool).tolist() == [False, False, True, True]


def test_infinite_and_equal_bounds(implementation):
    x = [-np.inf, -1.0, 2.0]
    assert activations.softshrink(x, -np.inf, 0.0).numpy().tolist() == [0, 0, 2]
    assert activations.hardshrink(x, 2, 2).numpy().tolist() == [-np.inf, -1, 0]


def test_a_bound_may_be_trained():
    upper = tf.Variable(1.0)
    with tf.GradientTape() as tape:
        y = activations.softshrink([0.0, 2.0, 3.0], upper=upper)
    assert y.numpy().tolist() == [0, 1, 2] and float(tape.gradient(y, upper)) == -2


def test_an_input_that_is_still_needed_is_not_overwritten():
    @tf.function
    def twice(x):
        doubled = 2 * x
        return activations.softshrink(doubled), doubled

    x = tf.constant([1.0, 3.0])
    with support.only("native"):
        assert np.array(twice(x)).tolist() == [[1.5, 5.5], [2, 6]]
        activations.softshrink(x)
    assert x.numpy().tolist() == [1, 3]


def test_snake():
    x = np.linspace(-3, 3, 7)
    np.testing.assert_allclose(activations.snake(x, 0.3), x + (1 - np.cos(0.6 * x)) / 0.6, 1e-14)
    edges = np.float32([-np.inf, np.inf, LARGEST, np.nan])
    np.testing.assert_array_equal(activations.snake(edges, 5), edges)


def test_snake_at_frequency_zero_is_its_limit():
    y, slope = value_and_gradient(lambda f: activations.snake([3.0], f), 0.0)
    assert y == 3 and slope == pytest.approx(9)


def test_rrelu_draws_a_slope_for_each_negative_element():
    x = tf.constant([-1.0, 2.0] * 2000)
    draws = [
        activations.rrelu(x, 0.2, 0.4, True, rng=tf.random.Generator.from_seed(1)) for _ in "ab"
    ]
    slopes = -draws[0].numpy()[::2]
    np.testing.assert_array_equal(*draws)
    np.testing.assert_array_equal(draws[0][1::2], 2)
    np.testing.assert_allclose(np.quantile(slopes, [0, 0.5, 1]), [0.2, 0.3, 0.4], atol=0.01)


def test_rrelu_takes_a_tensor_for_training():
    function = tf.function(lambda flag: activations.rrelu([-1.0] * 9, 0.25, 0.75, flag))
    assert set(function(tf.constant(False)).numpy()) == {-0.5}
    assert len(set(function(tf.constant(True)).numpy())) > 1


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_sparsemax_is_the_projection_onto_the_simplex(axis):
    def project(row):
        level = optimize.brentq(lambda t: np.maximum(row - t, 0).sum() - 1, -9, 9, xtol=1e-15)
        return np.maximum(row - level, 0)

    x = np.random.default_rng(0).normal(size=(3, 4, 5))
    expected = np.apply_along_axis(project, axis, x)
    unknown_rank = tf.function(
        lambda x: activations.sparsemax(x, axis), [tf.TensorSpec(None, "float64")]
    )
    np.testing.assert_allclose(activations.sparsemax(x, axis), expected, atol=1e-12)
    np.testing.assert_allclose(unknown_rank(x), expected, atol=1e-12)


def test_sparsemax_gradient_with_a_masked_class():
    logits = np.float32([1, 0.5, -np.inf, -3])
    y, slope = value_and_gradient(lambda x: activations.sparsemax(x)[0], logits)
    assert y == 0.75 and slope.tolist() == [0.5, -0.5, 0, 0]


def test_sparsemax_of_huge_undefined_and_empty_rows():
    rows = [[1e8, 0], [LARGEST, -LARGEST], [np.nan, 1], [np.inf, 1], [-np.inf, -np.inf]]
    np.testing.assert_array_equal(activations.sparsemax(rows), [[1, 0]] * 2 + [[np.nan] * 2] * 3)
    assert activations.sparsemax(tf.zeros((2, 0))).shape == (2, 0)


@pytest.mark.parametrize(
    "pattern, call",
    [
        ("`x`.*int32", lambda: activations.mish([1])),
        ("`x`.*int32", lambda: activations.snake([1])),
        ("`lower`", lambda: activations.hardshrink([1])),
        ("`lower`", lambda: activations.rrelu([1.0], 0.5, 0.1)),
        ("`frequency`", lambda: activations.snake([1.0], "fast")),
        ("`approximate`", lambda: activations.gelu([1.0], "none")),
        ("`axis`", lambda: activations.sparsemax([1.0], 1)),
        ("`axis`", lambda: activations.sparsemax([1.0], None)),
        ("`logits`", lambda: activations.sparsemax(1.0)),
    ],
)
def test_bad_arguments_are_named(pattern, call):
    with pytest.raises(support.CLEAR_ERROR, match=pattern):
        call()
