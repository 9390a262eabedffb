"""The Gaussian and resizing. The kernels that they run have contract rows of their own."""

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

from tensorflow_addons import image
from tensorflow_addons.tests import support
from tensorflow_addons.tests.contract.converters import CONVERTERS, converted
from tensorflow_addons.tests.contract.data_sized_test import sized_by_data

pytestmark = pytest.mark.keras_independent
VOLUMES = np.random.default_rng(0).uniform(0, 255, (2, 4, 5, 6, 2))
CALLS = {
    "gaussian": lambda x: image.gaussian_filter3d(x, (3, 1, 3), (0.8, 1, 2)),
    "trilinear": lambda x: image.resize_volumes(x, (3, 7, 4)),
    "nearest": lambda x: image.resize_volumes(x, (3, 7, 4), "nearest"),
}


def blurred(x, mode="mirror"):
    return ndimage.gaussian_filter(
        x, (0.8, 1, 2), mode=mode, cval=7, radius=(4, 1, 2), axes=(1, 2, 3)
    )


def zoomed(x, size):
    factors = [1, *np.divide(size, x.shape[1:4]), 1]
    return ndimage.zoom(x, factors, order=1, mode="nearest", grid_mode=True)


@pytest.mark.parametrize(
    "padding, mode", [("REFLECT", "mirror"), ("SYMMETRIC", "reflect"), ("CONSTANT", "constant")]
)
def test_gaussian(padding, mode, implementation):
    found = image.gaussian_filter3d(VOLUMES, (9, 3, 5), (0.8, 1, 2), padding, 7)
    assert_allclose(found, blurred(VOLUMES, mode), rtol=1e-12)


@pytest.mark.parametrize("size", [(7, 3, 13), (3, 9, 7), (4, 5, 6), (1, 1, 1)])
@pytest.mark.parametrize("kind", ["native", "python"])
def test_trilinear(size, kind):
    with support.preferring(kind), support.recording() as calls:
        found = image.resize_volumes(VOLUMES, size)
    assert calls == [("image.transform", "native")] * (2 if kind == "native" else 0)
    assert_allclose(found, zoomed(VOLUMES, size), rtol=1e-12)


def test_nearest_keeps_labels_and_takes_the_later_of_two():
    labels = 2**62 + np.arange(4)
    for shape in (1, -1, 1, 1, 1), (1, 1, -1, 1, 1), (1, 1, 1, -1, 1):
        for chosen in [0, 2, 3], [1, 3], [0, 1, 1, 2, 3, 3]:
            expected = labels[chosen].reshape(shape)
            found = image.resize_volumes(labels.reshape(shape), expected.shape[1:4], "nearest")
            assert_array_equal(found, expected, strict=True)


@pytest.mark.parametrize("dtype", ["uint8", "int16"])
def test_integers_are_rounded_once(dtype):
    x = VOLUMES.astype(dtype)
    pairs = [
        (image.gaussian_filter3d(x, (9, 3, 5), (0.8, 1, 2)), blurred(x.astype(float))),
        (image.resize_volumes(x, (7, 3, 13)), zoomed(x.astype(float), (7, 3, 13))),
    ]
    for found, exact in pairs:
        assert found.dtype == dtype
        assert_allclose(found, exact, atol=0.501)


@pytest.mark.parametrize("kind", ["native", "python"])
def test_gradients(kind):
    def both(x, sigma):
        return tf.reduce_sum(
            tf.sin(image.resize_volumes(image.gaussian_filter3d(x, 3, sigma), (3, 2, 3)))
        )

    inputs = [VOLUMES[:1, :2, :3, :2, :1] / 255, np.array([0.8, 1, 2])]
    with support.only(kind):
        pairs = zip(*tf.test.compute_gradient(both, inputs, 1e-6), strict=True)
    for found, numerical in pairs:
        assert_allclose(found, numerical, atol=1e-7)


def test_sizes_and_sigmas_in_tensors():
    @tf.function(input_signature=[tf.TensorSpec(None, t) for t in ("float64", "float64", "int64")])
    def both(x, sigma, size):
        return image.resize_volumes(image.gaussian_filter3d(x, (9, 3, 5), sigma), size)

    expected = zoomed(blurred(VOLUMES), (3, 9, 7))
    assert_allclose(both(VOLUMES, (0.8, 1, 2), (3, 9, 7)), expected, rtol=1e-12)
    assert_allclose(both(VOLUMES, 0, (4, 5, 6)), VOLUMES, rtol=1e-12)
    assert both(VOLUMES[:0], 1, (1, 2, 3)).shape == (0, 1, 2, 3, 2)
    for name, sigma, size in ("sigma", (1, 1), (1, 1, 1)), ("size", 1, (1, 0, 1)):
        with pytest.raises(tf.errors.InvalidArgumentError, match=f"`{name}`"):
            both(VOLUMES, sigma, size)


@pytest.mark.exhaustive
@pytest.mark.parametrize("axis", range(5))
@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("kind", ["native", "python"])
def test_sizes_that_depend_on_the_data_under_xla(kind, name, axis):
    def run(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = CALLS[name](x)
            total = tf.reduce_sum(tf.sin(y))
        return y, tape.gradient(total, x)

    x = tf.constant(VOLUMES / 255)
    compiled = tf.function(lambda x: run(sized_by_data(x, axis)), jit_compile=True, autograph=False)
    with support.preferring(kind):
        results = compiled(x)
    for found, expected in zip(results, run(x), strict=True):
        assert_allclose(found, expected, atol=1e-12)


@pytest.mark.exhaustive
@pytest.mark.parametrize("converter", CONVERTERS)
@pytest.mark.parametrize("name", CALLS)
def test_conversion_with_an_unknown_batch(name, converter):
    x = tf.constant(VOLUMES, tf.float32)
    assert_allclose(converted(converter, CALLS[name], [x], [0])[0], CALLS[name](x), rtol=1e-5)


@pytest.mark.parametrize(
    "pattern, call",
    [
        ("`volumes`.*rank 5", lambda: image.gaussian_filter3d(VOLUMES[0])),
        ("`filter_shape`", lambda: image.gaussian_filter3d(VOLUMES, (3, 3))),
        ("`filter_shape`", lambda: image.gaussian_filter3d(VOLUMES, 2**17)),
        ("`sigma`.*three", lambda: image.gaussian_filter3d(VOLUMES, 3, (1, 1))),
        ("`sigma`.*-1", lambda: image.gaussian_filter3d(VOLUMES, 3, (-1, 1, 1))),
        ("`volumes`.*rank 5", lambda: image.resize_volumes(VOLUMES[0], (2, 2, 2))),
        ("`volumes`.*pixel", lambda: image.resize_volumes(VOLUMES[:, :0], (2, 2, 2))),
        ("`volumes`.*bool", lambda: image.resize_volumes(VOLUMES > 0, (2, 2, 2))),
        ("`size`.*depth", lambda: image.resize_volumes(VOLUMES, (2, 2))),
        ("`size`.*memory", lambda: image.resize_volumes(VOLUMES, (2**20,) * 3)),
        ("`method`", lambda: image.resize_volumes(VOLUMES, (2, 2, 2), "cubic")),
    ],
)
def test_bad_input_is_named(pattern, call):
    with pytest.raises(support.CLEAR_ERROR, match=pattern):
        call()
