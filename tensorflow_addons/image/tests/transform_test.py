"""`transform` and the functions built on it, beyond the contract suite."""

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

from tensorflow_addons import image
from tensorflow_addons.image import transform_ops
from tensorflow_addons.image._geometry.resampler_op import LIBRARY
from tensorflow_addons.image.tests import geometry_oracles as oracles
from tensorflow_addons.tests import support

pytestmark = pytest.mark.keras_independent

RNG = np.random.default_rng(0)
IMAGES = RNG.random((2, 5, 7, 3))
PICTURE = RNG.integers(0, 256, (5, 7, 3), "uint8")
IDENTITY = np.array([1.0, 0, 0, 0, 1, 0, 0, 0])
TRANSFORMS = IDENTITY + RNG.normal(size=(2, 8)) * [1, 1, 9, 1, 1, 9, 0.02, 0.02]
FILL_MODES = ["constant", "nearest", "reflect", "wrap"]
# Each takes an image, a number and a fill.
SIBLINGS = {
    "transform": lambda x, a, fill: image.transform(x, IDENTITY * a, fill_value=fill),
    "rotate": lambda x, a, fill: image.rotate(x, a, fill_value=fill),
    "translate": lambda x, a, fill: image.translate(x, [a, a], fill_value=fill),
    "translate_xy": lambda x, a, fill: image.translate_xy(x, [a, a], fill),
    "shear_x": image.shear_x,
    "shear_y": image.shear_y,
}
each_sibling = pytest.mark.parametrize("function", SIBLINGS.values(), ids=SIBLINGS)


@pytest.mark.parametrize("fill_mode", FILL_MODES)
@pytest.mark.parametrize("interpolation", ["nearest", "bilinear"])
def test_every_mode_and_its_gradient(interpolation, fill_mode, implementation):
    def exact(images, fill):
        return oracles.transform(images, TRANSFORMS, interpolation, fill_mode, (9, 8), fill)

    images, weights = tf.constant(IMAGES), RNG.random((2, 9, 8, 3))
    with tf.GradientTape() as tape:
        tape.watch(images)
        output = image.transform(images, TRANSFORMS, interpolation, fill_mode, (9, 8), None, 0.3)
    assert_allclose(output, exact(IMAGES, 0.3), atol=1e-12)
    gradient, step = tape.gradient(output, images, tf.constant(weights)), RNG.random(IMAGES.shape)
    assert_allclose(np.sum(gradient * step), np.sum(weights * exact(step, 0)))


@pytest.mark.parametrize("interpolation", ["nearest", "BILINEAR"])
def test_wrap_is_a_roll_at_any_distance(interpolation, implementation):
    for dx, dy in (6, -4), (-7, 5), (100, -33):
        moved = image.translate(PICTURE, [dx, dy], interpolation, "WRAP")
        assert_array_equal(moved, np.roll(PICTURE, (dy, dx), (0, 1)))


def test_bilinear_wrap_blends_across_the_seam_unless_asked_not_to(implementation):
    row = np.float32([[0, 10, 20, 30]])
    assert_allclose(image.translate(row, [0.25, 0], "bilinear", "wrap"), [[7.5, 7.5, 17.5, 27.5]])
    assert image.translate(row, [0.25, 0], "bilinear", "wrap_unblended")[0, 0] == 30
    square = PICTURE[:, :5]
    assert_array_equal(image.rotate(square, np.pi / 2, "bilinear", "wrap"), np.rot90(square))


def test_a_graph_of_the_first_release_computes_what_it_did():
    images, shift = np.float32([0, 10, 20, 30]).reshape(1, 1, 4, 1), [[1, 0, -0.25, 0, 1, 0, 0, 0]]
    moved = LIBRARY.ops.addons_projective_transform(
        images, shift, [1, 4], [0.0], "bilinear", "wrap"
    )
    assert_array_equal(np.ravel(moved), [30, 7.5, 17.5, 27.5])


@pytest.mark.parametrize("fill_mode", FILL_MODES)
def test_quarter_turns(fill_mode, implementation):
    square = np.stack([PICTURE[:, :5]] * 4)
    turned = image.rotate(square, np.arange(4) * np.pi / 2, fill_mode=fill_mode)
    assert_array_equal(turned, [np.rot90(square[0], k) for k in range(4)])


def test_rotation_is_scipys(implementation):
    plane = IMAGES[0, :, :, 0]
    expected = ndimage.rotate(plane, np.degrees(0.4), reshape=False, order=1, mode="grid-constant")
    assert_allclose(image.rotate(plane, 0.4, "bilinear"), expected, atol=1e-12)


def test_shears_and_ties(implementation):
    plane = np.arange(9).reshape(3, 3)
    expected = np.array([[0, 1, 2], [4, 5, -1], [7, 8, -1]])
    assert_array_equal(image.shear_x(plane, 0.5, -1), expected)
    assert_array_equal(image.shear_y(plane.T, 0.5, -1), expected.T)


def test_near_ties_fall_alike_on_both_implementations():
    def move(labels, transform, angle):
        return image.transform(labels, transform), image.rotate(labels[1:], angle)

    labels = np.arange(40 * 40, dtype="int32").reshape(40, 40)
    inputs = labels, np.float32([0.1, 0.7, 0, 0.3, 0.9, 0.1, 0, 0]), np.float32(np.pi / 2)
    with support.only("native"):
        native = move(*inputs)
    with support.only("python"):
        assert_array_equal(np.vstack(move(*inputs)), np.vstack(native))
        compiled = tf.function(move, jit_compile=True, autograph=False)
        assert_array_equal(np.vstack(compiled(*inputs)), np.vstack(native))


@pytest.mark.parametrize(
    "call",
    [
        lambda bad: image.rotate(IMAGES, bad * np.inf),
        lambda bad: image.gaussian_filter2d(IMAGES, 3, bad),
    ],
    ids=["angle", "sigma"],
)
def test_under_xla_a_bad_number_is_an_error_or_nan(call, implementation):
    compiled = tf.function(call, jit_compile=True, autograph=False)
    if implementation == "native" and support.XLA_CALLS_KERNELS:
        with pytest.raises(tf.errors.InvalidArgumentError, match=r"`(angles|sigma)` must"):
            compiled(tf.constant(-1.0))
    else:
        assert np.isnan(compiled(tf.constant(-1.0))).all()


@pytest.mark.parametrize(
    "name, call",
    [
        ("output_shape", lambda size: image.transform(IMAGES, IDENTITY, output_shape=size)),
        ("crop_size", lambda size: image.crop_and_resize(IMAGES, [[0, 0, 1, 1]], [0], size)),
        ("size", lambda size: image.affine_grid(np.ones((1, 2, 3)), size)),
    ],
)
def test_xla_takes_an_unsigned_size_and_refuses_an_absurd_one(name, call):
    compiled = tf.function(call, jit_compile=True, autograph=False)
    assert compiled(tf.constant([2, 3], tf.uint32)).shape[1:3] == (2, 3)
    for side in 2**31 - 1, 10**7:
        with pytest.raises(tf.errors.InvalidArgumentError, match=f"{name}_is_out_of_range"):
            compiled(tf.constant([side] * 2, tf.uint32))


def test_nearest_copies_large_labels_exactly(implementation):
    labels = np.array([[2**62 + 1, -(2**62) - 1]])
    assert_array_equal(image.translate(labels, [1, 0], fill_mode="wrap"), labels[:, ::-1])


@pytest.mark.parametrize("dtype", ["int8", "uint16"])
def test_dtypes_without_a_kernel_round(dtype):
    moved = image.translate(np.array([[0, 101]], dtype), [0.25, 0], "bilinear")
    assert_array_equal(moved, np.array([[0, 76]], dtype), strict=True)


def test_a_fill_of_nan_marks_only_empty_pixels(implementation):
    moved = image.translate([[1.0, 2, 3]], [1, 0], "bilinear", fill_value=np.nan)
    assert_array_equal(moved, [[np.nan, 1, 2]])


@pytest.mark.parametrize("fill_mode", FILL_MODES)
def test_the_horizon_takes_the_fill(fill_mode, implementation):
    transform = [1, 0, 0, 0, 1, 0, -0.5, 0]
    output = image.transform([[1.0, 2, 3]], transform, "bilinear", fill_mode, fill_value=9)
    assert_array_equal(output, [[1, 3, 9]])


@each_sibling
def test_fills_broadcast_round_and_saturate(function, implementation):
    for fill, colour in (tf.constant([7]), [7] * 3), ([-3, 2.6, 300], [0, 3, 255]):
        output = function(np.ones((5, 7, 3), "uint8"), 2.0, fill)
        assert output.dtype == tf.uint8
        assert set(map(tuple, output.numpy().reshape(-1, 3).tolist())) == {(1, 1, 1), (*colour,)}


@each_sibling
def test_a_dataset_of_unknown_sizes_with_tensor_arguments(function, implementation):
    def augment(picture, amount, fill):
        output = function(tf.image.decode_image(picture, expand_animations=False), amount, fill)
        assert output.shape.as_list() == [None, None, None]
        return output

    data = tf.data.Dataset.from_tensors((tf.io.encode_png(PICTURE), np.float64(0.75), 9))
    assert_array_equal(data.map(augment).get_single_element(), function(PICTURE, 0.75, 9))


@each_sibling
def test_bad_input_is_named(function):
    amount = "`(transforms|angles|translations|translate_to|level)`"
    with pytest.raises(ValueError, match=r"`images?` must have rank.*\[7\]"):
        function(PICTURE[0, :, 0], 1.0, 0)
    with pytest.raises(ValueError, match=f"{amount} must be finite.*nan"):
        function(PICTURE, np.nan, 0)
    with pytest.raises(ValueError, match=f"{amount} must (have|be a scalar)"):
        function(PICTURE, np.ones((1, 1, 8)), 0)
    with pytest.raises(ValueError, match=r"`(fill_value|replace)`.*each channel"):
        function(PICTURE, 1.0, [1, 2])


def test_everything_unknown_while_tracing(implementation):
    @tf.function(input_signature=[tf.TensorSpec(None)] * 2 + [tf.TensorSpec(None, tf.int64)])
    def apply(images, transforms, size):
        return image.transform(images, transforms, "bilinear", output_shape=size)

    for images in np.float32(IMAGES), np.float32(IMAGES[0]), np.float32(IMAGES[0, :, :, 0]):
        expected = image.transform(images, TRANSFORMS[0], "bilinear", output_shape=[3, 4])
        assert_allclose(apply(images, np.float32(TRANSFORMS[0]), [3, 4]), expected, atol=1e-5)
    with pytest.raises(tf.errors.InvalidArgumentError, match="`transforms` must be finite"):
        apply(images, [np.inf] * 8, [3, 4])
    with pytest.raises(tf.errors.InvalidArgumentError, match="`output_shape`"):
        apply(images, np.float32(IDENTITY), [10**6, 10**6])


def test_unwrap_keeps_what_bilinear_weights_rounded():
    wrapped = image.utils.wrap(np.ones((40, 40, 1), "float32"))
    turned = image.utils.unwrap(image.rotate(wrapped, 0.3, "bilinear"), 7)
    assert_allclose(turned[10:30, 10:30], 1, rtol=1e-6)


def test_only_the_image_has_a_gradient(implementation):
    inputs = [tf.Variable(IMAGES), tf.Variable(0.3), tf.Variable(1.0)]
    with tf.GradientTape() as tape:
        output = image.rotate(inputs[0], inputs[1], "bilinear", fill_value=inputs[2])
    assert [gradient is None for gradient in tape.gradient(output, inputs)] == [False, True, True]


def test_composition_acts_in_order():
    square = PICTURE[:, :5]
    steps = [
        image.angles_to_projective_transforms(np.pi / 2, 5, 5),
        image.translations_to_projective_transforms([[1, 0], [0, 2]]),
    ]
    composed = image.transform([square] * 2, image.compose_transforms(steps), fill_mode="wrap")
    turned = np.rot90(square)
    assert_array_equal(composed, [np.roll(turned, 1, 1), np.roll(turned, 2, 0)])


def test_matrices_round_trip_in_float64():
    matrices = transform_ops.flat_transforms_to_matrices(tf.constant(TRANSFORMS))
    inverse = transform_ops.matrices_to_flat_transforms(np.linalg.inv(matrices))
    assert_allclose(image.compose_transforms([TRANSFORMS, inverse]), [IDENTITY] * 2, atol=1e-12)


@pytest.mark.parametrize(
    "pattern, call",
    [
        ("`transforms`.*at least one", lambda: image.compose_transforms([])),
        ("`transforms`.*shape", lambda: image.compose_transforms(IDENTITY)),
        ("`transforms`.*2 and 3", lambda: image.compose_transforms([TRANSFORMS, [IDENTITY] * 3])),
        ("`angles`", lambda: image.angles_to_projective_transforms([[1.0]], 2, 2)),
        ("`translations`", lambda: image.translations_to_projective_transforms([1, 2, 3, 4])),
        ("`transform_matrices`", lambda: transform_ops.matrices_to_flat_transforms(np.eye(6))),
        ("`angles`.*2 for a batch of 1", lambda: image.rotate(PICTURE, [1.0, 2.0])),
    ],
)
def test_bad_matrices_are_named(pattern, call):
    with pytest.raises(ValueError, match=pattern):
        call()
