import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

from tensorflow_addons import image
from tensorflow_addons.image._filters import order_statistics, separable_filter_py
from tensorflow_addons.tests import support

pytestmark = pytest.mark.keras_independent

FILTERS = [image.gaussian_filter2d, image.mean_filter2d, image.median_filter2d]
each_filter = pytest.mark.parametrize("function", FILTERS)


def noise(*shape):
    return np.random.default_rng(0).uniform(size=shape).astype("float32")


@pytest.mark.parametrize("padding, mode", [("reflect", "mirror"), ("SYMMETRIC", "reflect")])
def test_filters_match_scipy_even_beyond_the_image(padding, mode, implementation):
    x = noise(3, 12)
    blurred = ndimage.gaussian_filter(x, (1, 0.5), mode=mode)
    assert_allclose(image.gaussian_filter2d(x, (9, 5), (1, 0.5), padding), blurred, atol=1e-6)
    averaged = ndimage.uniform_filter(x, 9, mode=mode)
    assert_allclose(image.mean_filter2d(x, 9, padding), averaged, atol=1e-6)
    assert_array_equal(image.median_filter2d(x, 5, padding), ndimage.median_filter(x, 5, mode=mode))


@each_filter
@pytest.mark.parametrize("size", [2, 5])
def test_every_flat_grey_level_stays(function, size, implementation):
    flat = np.tile(np.arange(256, dtype="uint8").reshape(-1, 1, 1, 1), (1, 3, 3, 1))
    assert_array_equal(function(flat, size), flat)


@each_filter
def test_the_extremes_of_other_dtypes_stay(function, implementation):
    for dtype in tf.int8, tf.uint16, tf.int32, tf.uint32, tf.float16:
        flat = tf.constant(np.tile([dtype.min, dtype.max], (2, 2, 1)), dtype)
        result = function(flat, 2)
        assert result.dtype == dtype
        assert_array_equal(result, flat)


def test_a_boolean_mask_is_true_where_most_of_its_window_is(implementation):
    mask = noise(8, 9) < 0.5
    blurred = ndimage.gaussian_filter(mask * 1.0, 1, mode="mirror", radius=1) > 0.5
    assert_array_equal(image.gaussian_filter2d(mask), blurred, strict=True)
    assert_array_equal(image.gaussian_filter3d(mask[None, None, ..., None])[0, 0, ..., 0], blurred)
    majority = ndimage.median_filter(mask, 3, mode="mirror")
    assert_array_equal(image.mean_filter2d(mask), majority, strict=True)
    assert_array_equal(image.median_filter2d(mask), majority, strict=True)


def test_integer_medians_are_exact_and_round_to_even(implementation):
    row = np.array([[2**62 + 1, 2**62 + 2, 2**62 + 3, -3, -4, -5]])
    expected = [[2**62 + 2, 2**62 + 2, 2**61, -4, -4, -4]]
    assert_array_equal(image.median_filter2d(row, (1, 2)), expected)


@each_filter
def test_a_constant_beyond_the_dtype_saturates(function, implementation):
    black = np.zeros((1, 1), "uint8")
    assert_array_equal(function(black, 3, padding="CONSTANT", constant_values=1000), [[255]])


@each_filter
def test_unknown_rank(function, implementation):
    traced = tf.function(function, input_signature=[tf.TensorSpec(None)])
    for x in noise(4, 5), noise(4, 5, 2), noise(2, 4, 5, 2):
        assert traced(x).shape == x.shape
        assert_allclose(traced(x), function(x), atol=1e-6)


@pytest.mark.parametrize("convert", [float, np.float32, tf.constant, tf.Variable])
def test_zero_sigma_changes_nothing(convert, implementation):
    x = noise(4, 5)
    assert_array_equal(image.gaussian_filter2d(x, 4, convert(0.0)), x)


def test_sigma_from_a_dataset(implementation):
    x = noise(9, 9)
    sigmas = tf.data.Dataset.from_tensor_slices([1.0, -1.0])
    results = iter(sigmas.map(lambda s: image.gaussian_filter2d(x, 9, (s, 0))))
    assert_allclose(next(results), ndimage.gaussian_filter(x, (1, 0), mode="mirror"), atol=1e-6)
    with pytest.raises(tf.errors.InvalidArgumentError, match="`sigma`"):
        next(results)


def test_the_kernel_alone_differentiates_for_the_image(monkeypatch):
    monkeypatch.delattr(separable_filter_py, "separable_filter")
    x = tf.constant(noise(4, 5))
    with support.only("native"), tf.GradientTape() as tape:
        tape.watch(x)
        y = image.gaussian_filter2d(x, 3, tf.constant(1.0))
    assert_allclose(np.sum(tape.gradient(y, x)), 20, rtol=1e-6)


def test_the_median_removes_stray_nan(implementation):
    x = np.float32([[1, 2, np.nan, 4, 5, -np.nan, np.nan, np.inf]])
    assert_array_equal(image.median_filter2d(x, (1, 3)), [[2, 2, 4, 5, 5, np.nan, np.nan, np.nan]])


def test_the_first_of_equal_pixels_gets_the_medians_gradient(implementation):
    x = tf.ones([1, 4])
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = image.median_filter2d(x, (1, 3), "CONSTANT", 1)
    assert_array_equal(tape.gradient(y, x), [[1, 1, 1, 0]])


@pytest.mark.parametrize("size", range(1, order_statistics.LARGEST_NETWORK + 1))
def test_python_networks_select(size):
    ranks = (size - 1) // 2, size // 2
    steps, outputs = order_statistics._selection_network(size, ranks)
    wires = np.argsort(noise(size, 500), 0)
    for low, high, _, _ in steps:
        wires[[low, high]] = np.sort(wires[[low, high]], 0)
    assert (ranks == wires[outputs].T).all()
