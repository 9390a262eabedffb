"""Odd shapes and values, thrown at the public functions and at the raw ops."""

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from numpy.testing import assert_allclose

from tensorflow_addons import image
from tensorflow_addons._runtime.ops import dispatch, gradients
from tensorflow_addons.image.tests import pixel_oracles as oracles
from tensorflow_addons.tests import support

pytestmark = pytest.mark.keras_independent
quick = settings(
    derandomize=True, database=None, deadline=None, max_examples=25, phases=[Phase.generate]
)

SIZES = st.sampled_from([3, 1, 2, 5, 9, 0])
WINDOWS = st.tuples(*[st.sampled_from([3, 1, 2, 5, 11])] * 2)
PADDINGS = st.sampled_from(["REFLECT", "SYMMETRIC", "CONSTANT"])


@st.composite
def images(draw, shapes, dtypes=("float32", "float64", "uint8")):
    dtype, shape = draw(st.sampled_from(dtypes)), draw(shapes)
    values = np.random.default_rng(draw(st.integers(0, 9))).integers(0, 4, shape).astype(dtype)
    edges = [0, 255] if dtype == "uint8" else [np.nan, np.inf, -np.inf, -0.0, 1e30]
    for edge in draw(st.lists(st.sampled_from(edges), max_size=3)) if values.size else []:
        values.flat[draw(st.integers(0, values.size - 1))] = edge
    return values


def of_rank(rank, **options):
    return images(st.tuples(*[SIZES] * rank), **options)


def assert_same(actual, expected):
    """Rounding may fall either way, and an infinity times a zero may be either kind of overflow."""
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert actual.shape == expected.shape
    tolerance = 1 if actual.dtype == "uint8" else 1e-5
    finite = [np.where(np.isfinite(x), x, np.nan) for x in (actual, expected)]
    assert_allclose(*finite, rtol=1e-4, atol=tolerance)


def check(function, x, oracle=None):
    results = []
    for kind in "native", "python":
        with support.only(kind):
            y = function(x)
            results.append([y])
            if x.dtype.kind == "f" and y.dtype.is_floating:
                upstream = tf.random.stateless_uniform(y.shape, [0, 0], dtype=y.dtype)
                results[-1] += gradients.pull_back(function, [tf.constant(x)], [upstream])
    for native, python in zip(*results, strict=True):
        assert_same(native, python)
    if oracle:
        with np.errstate(all="ignore"):
            assert_same(results[0][0], oracle(x))


@quick
@given(of_rank(4), WINDOWS, PADDINGS)
def test_separable_filter(x, window, padding):
    check(
        lambda x: image.gaussian_filter2d(x, window, (2, 3), padding, 2),
        x,
        lambda x: oracles.gaussian(x, window, (2, 3), padding, 2),
    )


@quick
@given(of_rank(4), WINDOWS, PADDINGS)
def test_median_filter(x, window, padding):
    check(
        lambda x: image.median_filter2d(x, window, padding, 2),
        x,
        lambda x: oracles.median(x, window, padding, 2),
    )


@quick
@given(images(st.tuples(SIZES, SIZES, st.just(3))), st.sampled_from([0.5, -40.0]))
def test_adjust_hsv_in_yiq(x, hue):
    check(lambda x: image.adjust_hsv_in_yiq(x, hue, 1.5, 0.75), x)


@quick
@given(of_rank(4))
def test_sharpness_blend_and_cutout(x):
    check(lambda x: image.sharpness(x, 2.5), x)
    check(lambda x: image.cutout(x, (2, 4), (1, 0), 7), x)
    check(lambda x: tf.cast(image.blend(x, x[:, ::-1], 1.25), x.dtype), x)


@quick
@given(of_rank(3))
def test_connected_components(x):
    check(lambda x: image.connected_components(x[..., None])[..., 0], x, oracles.components)


@quick
@given(of_rank(4, dtypes=["uint8"]))
def test_euclidean_dist_transform(x):
    check(image.euclidean_dist_transform, x, oracles.distances)


@quick
@given(
    images(arrays.array_shapes(min_dims=0, max_dims=5, min_side=0, max_side=3), ["float32"]),
    st.sampled_from([1, 4, 0]),
)
def test_raw_ops_keep_the_shape_or_refuse(x, taps):
    weights = tf.ones([taps])
    calls = {
        "gaussian_filter2d": [
            lambda ops: ops.addons_separable_filter_gaussian(x, np.inf, np.nan, [taps, 3]),
            lambda ops: ops.addons_separable_filter_gaussian_grad(x, 0.0, [taps, 3]),
        ],
        "mean_filter2d": [
            lambda ops: ops.addons_separable_filter(x, weights, weights, np.nan),
            lambda ops: ops.addons_separable_filter_grad(x, weights, weights),
        ],
        "median_filter2d": [
            lambda ops: ops.addons_median_filter(x, np.nan, [taps, 3]),
            lambda ops: ops.addons_median_filter_taps(x, np.nan, [taps, 3]).upper,
        ],
        "adjust_hsv_in_yiq": [
            lambda ops: ops.addons_adjust_hsv_in_yiq(x, 1e30, 1, 1),
            lambda ops: ops.addons_adjust_hsv_in_yiq_grad(x, 1e30, 1, 1),
        ],
        "connected_components": [lambda ops: ops.addons_image_connected_components(x)],
        "euclidean_dist_transform": [
            lambda ops: ops.addons_euclidean_distance_transform(np.uint8(x > 1), tf.half)
        ],
    }
    valid = {
        "gaussian_filter2d": 2 <= x.ndim <= 4 and taps,
        "mean_filter2d": 2 <= x.ndim <= 4 and taps,
        "median_filter2d": 2 <= x.ndim <= 4 and taps,
        "adjust_hsv_in_yiq": x.ndim >= 3 and x.shape[-1] == 3,
        "connected_components": x.ndim in (2, 3, 4) or x.shape[4:] == (1,),
        "euclidean_dist_transform": x.ndim in (2, 3, 4),
    }
    for name, variants in calls.items():
        ops = dispatch.OPS[f"image.{name}"].library.ops
        for call in variants:
            if valid[name]:
                assert call(ops).shape == x.shape
            else:
                with pytest.raises(tf.errors.InvalidArgumentError, match=r"`\w+` must"):
                    call(ops)
