"""The Python implementations on images that take several bands."""

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal

from tensorflow_addons import image, options
from tensorflow_addons.image import _bands
from tensorflow_addons.image._geometry import sampling
from tensorflow_addons.image.tests import pixel_oracles as oracles
from tensorflow_addons.image.tests.every_function import CALLS, PHOTOS, value_and_gradient
from tensorflow_addons.tests import support
from tensorflow_addons.tests.contract.converters import CONVERTERS, converted

pytestmark = pytest.mark.keras_independent
slow = pytest.mark.exhaustive
NAMES = ["median_filter2d", "median_filter2d-sorted", "interpolate_spline", "rotate"]


@pytest.fixture
def narrow(monkeypatch):
    """Calling it makes even tiny images take several bands, of which the last is short."""
    monkeypatch.setattr(options, "TF_ADDONS_PY_OPS", True)

    def apply(scratch=2100):
        monkeypatch.setattr(_bands, "_SCRATCH", scratch)
        monkeypatch.setattr(sampling, "_MANY_POINTS", 1)
        monkeypatch.setattr(sampling, "_BANDS", 2)

    return apply


def in_mode(function, mode, x):
    if mode == "eager":
        return function(tf.constant(x))
    spec = tf.TensorSpec(x.shape if mode == "graph" else [None] * x.ndim, x.dtype)
    return tf.function(function, [spec], autograph=False, jit_compile=mode == "xla")(x)


@pytest.mark.parametrize("mode", ["eager", "graph", pytest.param("xla", marks=slow)])
@pytest.mark.parametrize("name", NAMES)
def test_bands_change_no_value_or_gradient(name, mode, narrow):
    x = PHOTOS[:, :5]
    expected = value_and_gradient(CALLS[name], tf.constant(x))
    narrow()
    actual = in_mode(lambda x: value_and_gradient(CALLS[name], x), mode, x)
    for got, want in zip(actual, expected, strict=True):
        assert_allclose(got, want, atol=1e-5)


@pytest.mark.parametrize("mode", ["eager", pytest.param("graph", marks=slow)])
def test_second_derivative_through_bands(mode, narrow):
    def second(x):
        return value_and_gradient(lambda x: value_and_gradient(call, x)[1], x)[1]

    call = CALLS["interpolate_spline"]
    expected = second(tf.constant(PHOTOS))
    narrow()
    assert_allclose(in_mode(second, mode, PHOTOS), expected, atol=1e-3)


@pytest.mark.parametrize("name", ["interpolate_spline", "rotate"])
def test_forward_mode_through_bands(name, narrow):
    x = tf.constant(PHOTOS[:, :5])

    def slope():
        with tf.autodiff.ForwardAccumulator(x, tf.cos(x)) as accumulator:
            return accumulator.jvp(CALLS[name](x))

    expected = slope()
    assert np.any(expected)
    narrow()
    assert_allclose(slope(), expected, atol=1e-4)


@pytest.mark.parametrize("where", ["inside", "around"])
@pytest.mark.parametrize("name", ["deform_conv2d", "sparse_image_warp", "rotate"])
@slow
def test_forward_mode_and_a_graph_of_bands(name, where, narrow):
    def slope(call, x):
        with tf.autodiff.ForwardAccumulator(x, tf.cos(x)) as accumulator:
            return accumulator.jvp(call(x))

    x, spec = tf.constant(PHOTOS), tf.TensorSpec([None, *PHOTOS.shape[1:]])
    expected = slope(CALLS[name], x)
    narrow()
    if where == "inside":
        found = tf.function(lambda x: slope(CALLS[name], x), [spec], autograph=False)(x)
    else:
        found = slope(tf.function(CALLS[name], [spec], autograph=False), x)
    assert_allclose(found, expected, atol=1e-3)


@slow
@pytest.mark.parametrize("how", ["compiled", "saved"])
def test_gradient_from_outside_a_function_of_bands(how, narrow, tmp_path):
    def call(x):
        return image.median_filter2d(CALLS["sparse_image_warp"](x), (1, 3))

    expected = value_and_gradient(call, tf.constant(PHOTOS))[1]
    narrow()
    module = tf.Module()
    spec = tf.TensorSpec([None, 6, 7, 3])
    module.call = tf.function(call, [spec], autograph=False, jit_compile=how == "compiled")
    if how == "saved":
        tf.saved_model.save(module, str(tmp_path))
        module = tf.saved_model.load(str(tmp_path))
    assert_allclose(value_and_gradient(module.call, tf.constant(PHOTOS))[1], expected, atol=1e-4)


@pytest.mark.parametrize("density", [0.3, 0.01, 0.0005])
@pytest.mark.parametrize("shape", [(2, 131, 37, 2), (1, 64, 50, 1)])
def test_distances_in_bands(shape, density, narrow):
    narrow(60000)
    masks = np.uint8(np.random.default_rng(0).random(shape) > density)
    assert_allclose(image.euclidean_dist_transform(masks), oracles.distances(masks), rtol=2e-7)


def test_large_eager_images_run_as_a_graph_that_takes_any_size(narrow, monkeypatch):
    monkeypatch.setattr(_bands, "_LARGE", 1)
    x = np.uint8(9 * PHOTOS)
    for part in x, x[:1, :1], x[:, :, :2]:
        assert_array_equal(image.median_filter2d(part, (3, 1)), oracles.median(part, (3, 1)))
        assert_allclose(image.euclidean_dist_transform(part), oracles.distances(part), rtol=2e-7)


@pytest.mark.parametrize(
    "name", ["gaussian_filter2d", "median_filter2d", "euclidean_dist_transform"]
)
@slow
def test_images_that_turn_out_empty(name, narrow):
    dtype = "uint8" if name.startswith("euclid") else "float32"
    traced = tf.function(getattr(image, name), [tf.TensorSpec([None] * 4, dtype)])
    for shape in (0, 2, 3, 1), (1, 0, 3, 1), (1, 2, 0, 1), (1, 2, 3, 0):
        assert traced(np.zeros(shape, dtype)).shape == shape


@pytest.mark.parametrize("batched", [pytest.param((), marks=slow), (0,)], ids=["known", "unknown"])
@pytest.mark.parametrize("converter", CONVERTERS)
@pytest.mark.parametrize(
    "name",
    [
        "rotate",
        *(pytest.param(x, marks=slow) for x in ("median_filter2d", "median_filter2d-sorted")),
    ],
)
def test_bands_convert(name, converter, batched, narrow):
    narrow()
    (result,) = converted(converter, CALLS[name], [PHOTOS], batched)
    assert_allclose(result, CALLS[name](tf.constant(PHOTOS)), atol=1e-5)


@slow
@pytest.mark.parametrize("mode", ["eager", "graph", "xla"])
@pytest.mark.parametrize(
    "call",
    [
        "median_filter2d(x, 7)",
        "gaussian_filter2d(x, 51, 9.0)",
        "euclidean_dist_transform(x)",
        "sparse_image_warp(x, points, points + 3)",
    ],
)
def test_memory_of_a_photo(call, mode):
    support.run_python(
        f"""
        import resource, numpy as np, tensorflow as tf, tensorflow_addons as tfa
        rng = np.random.default_rng(0)
        photo, points = rng.integers(0, 256, (1080, 1920, 3), "uint8"), 1e3 * rng.random((1, 68, 2))
        run = lambda x: tfa.image.{call}
        if {mode != "eager"}:
            run = tf.function(run, autograph=False, jit_compile={mode == "xla"})
        before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        run(photo)
        grown = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
        assert grown < 500_000, grown
        """,
        TF_ADDONS_PY_OPS="1",
    )
