"""Odd shapes and wild values: the kernels answer as Python does, or both refuse clearly."""

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st

from tensorflow_addons import image
from tensorflow_addons.image._geometry.resampler_op import LIBRARY
from tensorflow_addons.tests import support

pytestmark = pytest.mark.keras_independent
fuzz = settings(derandomize=True, database=None, deadline=None, max_examples=25)

WILD = [np.nan, np.inf, -np.inf, 3e38, -3e38, 2.0**31, -1, -0.5, 0, 0.25, 1, 2, 2.5, 3, 4]
SIZES = st.sampled_from([2, 3, 1, 4, 9, 0])
SHAPES = st.tuples(SIZES, SIZES, SIZES, SIZES)
ANY_SHAPES = st.lists(st.sampled_from([2, 1, 0, 8]), max_size=5)
DTYPES = st.sampled_from(["float32", "float64", "float16", "uint8"])
SEEDS = st.integers(0, 999).map(np.random.default_rng)
FILL_MODES = st.sampled_from(["constant", "nearest", "reflect", "wrap"])
INTERPOLATIONS = st.sampled_from(["nearest", "bilinear"])


def pixels(rng, shape, dtype):
    return tf.constant(rng.integers(0, 8, shape).astype(dtype))


def outcome(kind, function, inputs):
    floats = [x for x in inputs if x.dtype.is_floating]
    try:
        with support.preferring(kind), tf.GradientTape() as tape:
            tape.watch(floats)
            output = function(*inputs)
    except support.CLEAR_ERROR as error:
        assert "`" in str(error)
        return []
    if not output.dtype.is_floating:
        return [output]
    return [output, *tape.gradient(output, floats, unconnected_gradients="zero")]


def assert_implementations_agree(function, *inputs, gradients=True):
    native, python = (outcome(kind, function, inputs) for kind in ("native", "python"))
    assert len(native) == len(python)
    for got, want in list(zip(native, python, strict=True))[: None if gradients else 1]:
        assert (got.shape, got.dtype) == (want.shape, want.dtype)
        np.testing.assert_allclose(got, want, rtol=2e-3, atol=1e-4)


@fuzz
@given(SEEDS, SHAPES, SIZES, DTYPES, st.sampled_from(["resampler", "ij", "xy", "flow"]))
def test_points(rng, shape, count, dtype, kind):
    points = rng.choice(WILD, (*shape[:3], 2) if kind == "flow" else (shape[0], count, 2))
    function = {"resampler": image.resampler, "flow": image.dense_image_warp}.get(
        kind, lambda *inputs: image.interpolate_bilinear(*inputs, kind)
    )
    images = pixels(rng, shape, dtype)
    assert_implementations_agree(function, images, tf.constant(points, tf.float32), gradients=False)
    numbers = tf.constant(np.where(np.isnan(points), 0.75, points), tf.float32)
    assert_implementations_agree(function, images, numbers)


@fuzz
@given(SEEDS, SHAPES, st.tuples(SIZES, SIZES), DTYPES, INTERPOLATIONS, FILL_MODES)
def test_transform(rng, shape, size, dtype, interpolation, fill_mode):
    transforms = rng.choice(WILD[3:], (shape[0], 8))
    assert_implementations_agree(
        lambda x: image.transform(x, transforms, interpolation, fill_mode, size, fill_value=3),
        pixels(rng, shape, dtype),
    )


@fuzz
@given(SEEDS, SHAPES | ANY_SHAPES, ANY_SHAPES, st.booleans(), INTERPOLATIONS, FILL_MODES)
def test_raw_ops(rng, shape, other, well_formed, interpolation, fill_mode):
    def wild(shape):
        return tf.constant(rng.choice(WILD, shape), tf.float32)

    images, ops, modes = pixels(rng, shape, "float32"), LIBRARY.ops, (interpolation, fill_mode)
    points = wild([*shape[:3], 2] if well_formed else other)
    transforms = np.float32(rng.choice(WILD[3:], [1, 8])) if well_formed else wild(other)
    size = tf.constant([3, 2] if well_formed else other, tf.int32)
    calls = [
        lambda: ops.addons_resampler(images, points),
        lambda: ops.addons_resampler_grad(images, points, images)[0],
        lambda: ops.addons_interpolate_bilinear(images, points, "flow"),
        lambda: ops.addons_interpolate_bilinear_grad(images, points, images, "ij")[0],
        lambda: ops.addons_projective_transform(images, transforms, size, [0.0], *modes),
        lambda: ops.addons_projective_transform_grad(images, transforms, size, *modes),
    ]
    for call in calls:
        try:
            result = call().numpy()
        except tf.errors.InvalidArgumentError as error:
            assert "`" in error.message
            assert not (well_formed and len(shape) == 4 and all(shape))
        else:
            assert result.ndim < 4 or (result.shape[0], result.shape[-1]) == (shape[0], shape[3])
            assert not ((result < 0) | (result > 7 * images.numpy().size)).any()
