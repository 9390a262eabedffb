"""`interpolate_spline` and `sparse_image_warp`."""

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose
from scipy import interpolate

from tensorflow_addons import image
from tensorflow_addons.image.tests import geometry_oracles as oracles
from tensorflow_addons.tests.support import CLEAR_ERROR

pytestmark = pytest.mark.keras_independent

RNG = np.random.default_rng(0)
POINTS, VALUES, QUERIES = RNG.random((2, 8, 2)), RNG.random((2, 8, 3)), RNG.random((2, 5, 2))
IMAGES = RNG.random((2, 9, 11, 2))
SOURCE = np.array([[[2.0, 2], [6, 3], [4, 8], [3, 5]]])
DESTINATION = np.array([[[3.0, 2], [6, 4], [5, 7], [2, 6]]])


def in_scipy(points, values, queries, order=2, weight=0.0):
    # SciPy's kernel of order 1 is -r.
    kernel, sign = {1: ("linear", -1), 2: ("thin_plate_spline", 1), 3: ("cubic", 1)}[order]
    return [
        interpolate.RBFInterpolator(p, v, kernel=kernel, degree=1, smoothing=sign * weight)(q)
        for p, v, q in zip(points, values, queries, strict=True)
    ]


@pytest.mark.parametrize("order, weight", [(1, 0), (1, 0.01), (2, 0), (2, 0.3), (3, 0.1)])
@pytest.mark.parametrize("dimensions", [1, 2, 5])
def test_spline_is_scipys(dimensions, order, weight):
    points, queries = RNG.random((2, 8, dimensions)), RNG.random((2, 5, dimensions))
    spline = image.interpolate_spline(points, VALUES, queries, order, weight)
    assert_allclose(spline, in_scipy(points, VALUES, queries, order, weight), rtol=1e-6, atol=1e-8)


@pytest.mark.parametrize("order", [1, 2, 3, 4, 5])
def test_spline_meets_its_points_with_finite_gradients(order):
    inputs = [tf.constant(x, tf.float32) for x in (POINTS, VALUES, POINTS)]
    with tf.GradientTape() as tape:
        tape.watch(inputs)
        spline = image.interpolate_spline(*inputs, order)
    assert_allclose(spline, VALUES, atol=2e-3)
    assert all(np.isfinite(gradient).all() for gradient in tape.gradient(spline, inputs))


@pytest.mark.parametrize("scale, offset", [(1, 1e4), (1e-6, 0), (2000, 0)])
def test_float32_is_right_at_any_scale_and_offset(scale, offset):
    points, queries = np.float32(POINTS * scale + offset), np.float32(QUERIES * scale + offset)
    spline = image.interpolate_spline(points, np.float32(VALUES), queries, 2)
    assert_allclose(spline, in_scipy(points, VALUES, queries), atol=2e-3)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_spline_has_the_dtype_of_its_values(dtype):
    spline = image.interpolate_spline(POINTS, VALUES.astype(dtype), QUERIES[:1].tolist(), 2)
    assert spline.dtype == dtype
    assert_allclose(spline, in_scipy(POINTS, VALUES, QUERIES[[0, 0]]), atol=5e-3)


@pytest.mark.parametrize("per_side", [0, 1, 2])
def test_sparse_warp_is_a_spline_and_a_dense_warp(per_side, implementation):
    warped, flow = image.sparse_image_warp(IMAGES, SOURCE, DESTINATION, 2, 0, per_side)
    pins = [[0, 0], [0, 10], [8, 0], [8, 10], [0, 5], [8, 5], [4, 0], [4, 10]][: 4 * per_side]
    centres, sources = [*DESTINATION[0], *pins], [*SOURCE[0], *pins]
    pixels = list(np.ndindex(9, 11))
    (expected,) = in_scipy([centres], [np.subtract(centres, sources)], [pixels])
    assert_allclose(flow, [expected.reshape(9, 11, 2)] * 2, atol=1e-9)
    assert_allclose(warped, oracles.dense_image_warp(IMAGES, flow.numpy()), atol=1e-9)
    assert_allclose(warped[:, 3, 2], IMAGES[:, 2, 2], atol=1e-9)


def test_sparse_warp_gradients():
    def total(*inputs):
        return tf.reduce_sum(image.sparse_image_warp(*inputs, num_boundary_points=0)[0] * IMAGES)

    inputs = [tf.constant(x) for x in (IMAGES, SOURCE + 0.3, DESTINATION + 0.1)]
    steps = [1e-7 * RNG.normal(size=x.shape) for x in inputs]
    with tf.GradientTape() as tape:
        tape.watch(inputs)
        value = total(*inputs)
    change = sum(np.sum(g * s) for g, s in zip(tape.gradient(value, inputs), steps, strict=True))
    assert_allclose(total(*map(tf.add, inputs, steps)) - value, change, rtol=1e-4)


@pytest.mark.parametrize("dtype, shape", [("uint8", (9, 11)), ("float16", (9, 11, 1))])
def test_sparse_warp_keeps_rank_and_dtype(dtype, shape):
    plane = (255 * IMAGES[0, :, :, 0]).astype(dtype).reshape(shape)
    warped, flow = image.sparse_image_warp(plane, SOURCE, DESTINATION)
    assert (warped.dtype, warped.shape) == (dtype, shape)
    assert (flow.dtype, flow.shape) == (tf.float32, (1, 9, 11, 2))
    assert warped[3, 2] == plane[2, 2]


@pytest.mark.parametrize("xla", [False, pytest.param(True, marks=pytest.mark.exhaustive)])
def test_traced_with_unknown_sizes(xla):
    def both(images, source, destination, weight):
        warped, _ = image.sparse_image_warp(images, source, destination, 2, weight, 1)
        return warped, image.interpolate_spline(source, destination, source + 0.5, 3, weight)

    inputs = [np.float32(x) for x in (IMAGES, SOURCE, DESTINATION, 0.1)]
    specs = [tf.TensorSpec([None] * x.ndim) for x in inputs]
    traced = tf.function(both, specs, jit_compile=xla)
    for got, want in zip(traced(*inputs), both(*inputs), strict=True):
        assert_allclose(got, want, atol=1e-4)


@pytest.mark.parametrize("direction", [(0, 1), (0.6, 0.8), (1 / 3, 2 / 3, 2 / 3)])
@pytest.mark.parametrize("dtype, tolerance", [("float32", 1e-3), ("float64", 1e-8)])
def test_points_on_a_line_give_its_spline_and_no_slope_across(direction, dtype, tolerance):
    along, across = np.arange(8.0)[None, :, None], np.array([direction[1], -direction[0], 0])
    points = (along * direction + 30).astype(dtype)
    values = VALUES[:1].astype(dtype)
    between = image.interpolate_spline(points, values, (along + 0.4) * direction + 30, 2)
    assert_allclose(between, in_scipy(along, values, along + 0.4), atol=tolerance)
    step = across[: len(direction)]
    left, right = (image.interpolate_spline(points, values, points + s, 2) for s in (step, -step))
    assert_allclose(left, right, atol=tolerance)


def test_a_thin_cloud_of_points_is_no_line():
    points = np.float32(POINTS * [1e4, 1e-4])
    spline = image.interpolate_spline(points, 1e4 * points[..., 1:], [[[5e3, 2e-4]]], 1)
    assert_allclose(spline, 2, rtol=1e-3)


@pytest.mark.parametrize("count", [1, 2, 5])
def test_a_row_of_control_points_shifts_the_whole_image(count):
    source = np.float32([[[3, column] for column in range(count)]])
    _, flow = image.sparse_image_warp(np.float32(IMAGES), source, source + np.float32([2, 0]))
    assert_allclose(flow, np.broadcast_to([2, 0], flow.shape), atol=1e-5)


def test_the_spline_multiplies_no_float32_matrices():
    """A GPU would round them to TF32."""

    def gradient(source):
        with tf.GradientTape() as tape:
            tape.watch(source)
            warped, _ = image.sparse_image_warp(np.float32(IMAGES), source, source * source)
        return tape.gradient(warped, source)

    graph = tf.function(gradient).get_concrete_function(tf.constant(SOURCE, tf.float32)).graph
    products = [op for op in graph.get_operations() if "MatMul" in op.type or op.type == "Einsum"]
    assert {op.outputs[0].dtype for op in products} == {tf.float64}


def test_a_float32_flow_of_many_points_is_right():
    centres = np.float32(RNG.uniform(0, 512, (1, 200, 2)))
    shifts, queries = np.float32(RNG.normal(0, 5, (1, 200, 2))), centres + np.float32(3)
    flow = image.interpolate_spline(centres, shifts, queries, 2)
    assert_allclose(flow, in_scipy(centres, shifts, queries), atol=1e-4)


def spline(points=POINTS, values=VALUES, queries=QUERIES, order=2, weight=0.0):
    return image.interpolate_spline(points, values, queries, order, weight)


def warp(images=IMAGES, source=SOURCE, destination=DESTINATION, **options):
    return image.sparse_image_warp(images, source, destination, **options)


@pytest.mark.parametrize(
    "pattern, call",
    [
        ("`train_points`.*rank 3", lambda: spline(points=POINTS[0])),
        ("`train_points`.*one point", lambda: spline(POINTS[:, :0], VALUES[:, :0])),
        ("`train_points`.*distinct", lambda: spline(POINTS[:, [0, 1, 2, 3, 4, 5, 6, 3]])),
        ("`train_values`", lambda: spline(values=VALUES[:, 1:])),
        ("`query_points`.*dimensions", lambda: spline(queries=VALUES)),
        ("`query_points`.*2 and 3", lambda: spline(queries=QUERIES[[0, 1, 1]])),
        ("`order`.*0", lambda: spline(order=0)),
        ("`regularization_weight`", lambda: spline(weight=np.nan)),
        ("`image`.*rank", lambda: warp(IMAGES[None])),
        ("`source_control.*as many", lambda: warp(source=SOURCE[:, :3])),
        ("`source_control.*finite", lambda: warp(source=SOURCE * np.nan)),
        ("`dest_control.*batch", lambda: warp(destination=DESTINATION[[0, 0, 0]])),
        ("`dest_control.*distinct", lambda: warp(destination=SOURCE - 2, num_boundary_points=1)),
        ("`interpolation_order`", lambda: warp(interpolation_order="cubic")),
        ("`num_boundary_points`.*-1", lambda: warp(num_boundary_points=-1)),
    ],
)
def test_bad_input_is_named(pattern, call):
    with pytest.raises(CLEAR_ERROR, match=pattern):
        call()
