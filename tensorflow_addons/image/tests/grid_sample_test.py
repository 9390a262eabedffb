import itertools

import numpy as np
import pytest
import tensorflow as tf

import tensorflow_addons as tfa
from tensorflow_addons.image.tests import geometry_oracles as oracles
from tensorflow_addons.tests import support

pytestmark = pytest.mark.keras_independent
MODES = ("nearest", "bilinear", "bicubic")
PADDINGS = ("zeros", "border", "reflection")
ROW = np.float32([1, 2, 4, 8]).reshape(1, 1, 4, 1)


def along_the_row(xs, *options):
    return tfa.image.grid_sample(ROW, [[[x, 0.0] for x in xs]], *options).numpy().ravel()


def values_and_gradients(images, grid, *options):
    with tf.GradientTape() as tape:
        tape.watch([images, grid])
        output = tfa.image.grid_sample(images, grid, *options)
    return [output, *tape.gradient(output, [images, grid], tf.cos(output * 9))]


@pytest.mark.parametrize("shape", [(2, 5, 6, 2), (1, 1, 2, 1), (2, 3, 1, 4, 2)], ids=str)
def test_every_option_matches_scipy_and_both_paths_agree_in_gradient(shape):
    rng, axes = np.random.default_rng(0), len(shape) - 2
    images, grid = rng.random(shape), rng.normal(0, 1.5, (shape[0], 31, axes))
    for options in itertools.product(MODES, PADDINGS, [False, True]):
        results = []
        for kind in ("native", "python"):
            with support.only(kind):
                results.append(values_and_gradients(*map(tf.constant, (images, grid)), *options))
            expected = oracles.grid_sample(images, grid, *options)
            np.testing.assert_allclose(results[-1][0], expected, atol=1e-12, err_msg=str(options))
        for native, python in zip(*results, strict=True):
            np.testing.assert_allclose(native, python, atol=1e-10, err_msg=str(options))


@pytest.mark.parametrize("shape", [(3, 5, 6, 2), (3, 4, 5, 6, 1), (0, 2, 2, 1)], ids=str)
def test_a_shared_grid_gets_the_sum_of_the_gradients_of_its_copies(shape, implementation):
    rng = np.random.default_rng(0)
    images, grid = tf.constant(rng.random(shape)), rng.normal(0, 0.7, (1, 31, len(shape) - 2))
    copies = tf.constant(grid.repeat(len(images), 0))
    for mode in MODES:
        *expected, for_copies = values_and_gradients(images, copies, mode)
        expected.append(tf.reduce_sum(for_copies, 0, keepdims=True))
        found = values_and_gradients(images, tf.constant(grid), mode)
        for actual, wanted in zip(found, expected, strict=True):
            np.testing.assert_allclose(actual, wanted, atol=1e-10, strict=True)


@pytest.mark.parametrize("batch", [3, None])
@pytest.mark.parametrize("grids", [1, None])
def test_a_shared_grid_in_a_graph_takes_the_batch_of_the_images(batch, grids, implementation):
    images, grid = np.float32([1, 2, 3]).reshape(3, 1, 1, 1), np.zeros((1, 2, 2), "float32")
    specs = [tf.TensorSpec([batch, 1, 1, 1]), tf.TensorSpec([grids, 2, 2])]
    for jit_compile in False, True:
        function = tf.function(tfa.image.grid_sample, specs, jit_compile=jit_compile)
        assert function.get_concrete_function().output_shapes.as_list() == [batch, 2, 1]
        assert function(images, grid).numpy().ravel().tolist() == [1, 1, 2, 2, 3, 3]


@pytest.mark.parametrize("mode", MODES)
def test_a_boolean_mask_is_true_where_most_of_it_is(mode, implementation):
    mask = np.array([False, False, True, True]).reshape(1, 1, 4, 1)
    grid = [[[x, 0.0] for x in (-0.375, -0.125, 0.125, 0.75, 1.5, np.nan)]]
    output = tfa.image.grid_sample(mask, grid, mode)
    assert output.dtype == tf.bool
    assert output.numpy().ravel().tolist() == [False, False, True, True, False, False]


def test_nearest_breaks_ties_to_even(implementation):
    assert along_the_row([-1.0, -0.5, 0.0, 0.5, 1.0], "nearest").tolist() == [1, 1, 4, 4, 0]


@pytest.mark.parametrize("padding", ["zeros", "reflection"])
def test_halving_breaks_every_tie_as_pytorchs_formula_does(padding, implementation):
    def halve(labels, theta):
        grid = tfa.image.affine_grid(theta, (14, 14))
        return grid, tfa.image.grid_sample(labels, grid, "nearest", padding)

    inputs = (
        np.arange(28 * 28, dtype="float32").reshape(1, 28, 28, 1),
        np.eye(2, 3, dtype="f")[None],
    )
    centres = np.arange(-13, 14, 2, dtype="float32") / np.float32(14)
    pixels = np.rint((centres + 1) * np.float32(14) - np.float32(0.5))
    for options in None, {}, {"jit_compile": True}:
        run = halve if options is None else tf.function(halve, autograph=False, **options)
        grid, output = run(*inputs)
        np.testing.assert_array_equal(grid[0, 0, :, 0], centres)
        np.testing.assert_array_equal(output[0, :, :, 0], 28 * pixels[:, None] + pixels)


@pytest.mark.parametrize("mode", MODES)
def test_a_huge_coordinate_is_reflected_like_any_multiple_of_four(mode, implementation):
    values = along_the_row([0.0, 2.0**26, 2.5e38, -3.4e38], mode, "reflection")
    np.testing.assert_array_equal(values, values[0])


@pytest.mark.parametrize("mode", MODES)
def test_points_that_are_not_finite(mode, implementation):
    xs, nan = [np.nan, -np.inf, np.inf], np.nan
    for padding, expected in zip(PADDINGS, [[nan, 0, 0], [nan, 1, 8], [nan] * 3], strict=True):
        np.testing.assert_array_equal(along_the_row(xs, mode, padding), expected)


@pytest.mark.parametrize("dtype", [tf.uint8, tf.int32, tf.float16, tf.bfloat16])
def test_other_dtypes_are_computed_in_floats_and_rounded(dtype, implementation):
    images = tf.cast(np.float32([0, 0, 255, 255]).reshape(1, 1, 4, 1), dtype)
    # The cubic overshoots by 0.10546875 of the step, a quarter of a pixel past it.
    exact = np.array([-26.89453125, 57.7734375, 281.89453125])
    expected = np.clip(np.rint(exact), dtype.min, dtype.max) if dtype.is_integer else exact
    grid = [[[-0.375, 0.0], [-0.125, 0.0], [0.375, 0.0]]]
    stretch = [0.5, 0, 0.75, 0, 1, 0, 0, 0]
    for output in (
        tfa.image.grid_sample(images, grid, "bicubic", "border"),
        tf.gather(tfa.image.transform(images, stretch, "bicubic", "nearest")[0, 0], [0, 1, 3]),
    ):
        assert output.dtype == dtype
        np.testing.assert_array_equal(output.numpy().ravel(), tf.cast(expected, dtype))


def test_unknown_ranks(implementation):
    function = tf.function(tfa.image.grid_sample, [tf.TensorSpec(None)] * 2)
    assert function(ROW, [[[[0.0, 0.0]]]]).numpy().tolist() == [[[[3]]]]
    with pytest.raises(tf.errors.InvalidArgumentError, match="`images`"):
        function(ROW[0], [[[[0.0, 0.0]]]])


@pytest.mark.parametrize("fill_mode", ["constant", "nearest", "reflect", "wrap"])
def test_bicubic_transform(fill_mode, implementation):
    images = np.random.default_rng(0).random((2, 5, 6, 3))
    transform = [1.3, -0.9, -2.2, 0.7, 1.6, -4.1, 0.01, -0.02]
    output = tfa.image.transform(images, transform, "bicubic", fill_mode, (9, 8), fill_value=7)
    expected = oracles.transform(images, transform, "bicubic", fill_mode, (9, 8), 7)
    np.testing.assert_allclose(output, expected, atol=1e-12)
    horizon = [1, 0, 0, 0, 1, 0, -1, 0]
    output = tfa.image.transform(images, horizon, "bicubic", fill_mode, fill_value=7)
    np.testing.assert_array_equal(output[:, :, 1], 7)


def test_a_bicubic_move_by_whole_pixels_is_exact(implementation):
    moved = tfa.image.translate(ROW, [1, 0], "bicubic", fill_value=np.nan)
    np.testing.assert_array_equal(moved.numpy().ravel(), [np.nan, 1, 2, 4])
    square = np.arange(9.0).reshape(3, 3)
    turned = tfa.image.rotate(square, np.pi / 2, "BICUBIC")
    np.testing.assert_allclose(turned, np.rot90(square), atol=1e-12)


@pytest.mark.parametrize("align_corners", [False, True])
@pytest.mark.parametrize("size", [(3, 4), (1, 2), (2, 3, 4)], ids=str)
def test_affine_grid_maps_the_centres_of_the_pixels(size, align_corners):
    theta = np.random.default_rng(0).normal(size=(2, len(size), len(size) + 1))
    edges = [np.linspace(-1, 1, n + 1) for n in size]
    centres = [
        np.linspace(-1, 1, len(e) - 1) if align_corners and len(e) > 2 else (e[1:] + e[:-1]) / 2
        for e in edges
    ]
    points = np.stack([*np.meshgrid(*centres, indexing="ij")[::-1], np.ones(size)], -1)
    expected = np.einsum("bij,...j->b...i", theta, points)
    specs = [tf.TensorSpec([None] * 3, tf.float64), tf.TensorSpec([len(size)], tf.int32)]
    traced = tf.function(lambda *args: tfa.image.affine_grid(*args, align_corners), specs)
    for grid in (tfa.image.affine_grid(theta, size, align_corners), traced(theta, size)):
        np.testing.assert_allclose(grid, expected, atol=1e-12)


def test_affine_grid_widens_half_precision():
    grid = tfa.image.affine_grid(tf.eye(2, 3, [1], tf.float16), (1, 4096))
    assert len(np.unique(grid[..., 0])) == 4096


@pytest.mark.parametrize(
    "theta, size, pattern",
    [
        (np.eye(2, 3), (2, 2), "`theta`.*rank 3"),
        (np.ones((1, 2, 2)), (2, 2), r"`theta`.*\[1, 2, 2\]"),
        (np.ones((1, 2, 3)), (2, 2, 2), r"`theta`.*\[batch, 3, 4\]"),
        (np.ones((1, 2, 3)), (1, 3, 2, 2), "`size`.*2 or 3"),
        (np.ones((1, 2, 3)), (2, -1), "`size`.*-1"),
        (np.ones((1, 2, 3)), (2.5, 2), "`size`.*integers"),
        (np.ones((1, 2, 3)), (10**7, 10**7), "`size`.*memory"),
    ],
)
def test_affine_grid_names_bad_input(theta, size, pattern):
    with pytest.raises(support.CLEAR_ERROR, match=pattern):
        tfa.image.affine_grid(theta, size)
