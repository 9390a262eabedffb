import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal

from tensorflow_addons import image
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.tests import support

no_keras = pytest.mark.keras_independent
HEIGHT, WIDTH = 30, 40
POINTS = np.float32([[[15, 12], [22, 17], [19, 11]], [[20, 15], [16, 18], [25, 13]]])
PROJECTIVE = np.float32(
    [[0.9, 0.2, 1, -0.1, 1.1, 2, 4e-3, -2e-3], [-1, 0.1, 38, 0.2, 0.8, -1, 0, 5e-3]]
)
MOTIONS = {
    "transform": (image.transform, PROJECTIVE, lambda x: x),
    "rotate": (
        image.rotate,
        [0.6, -2.0],
        lambda angles: image.angles_to_projective_transforms(angles, HEIGHT, WIDTH),
    ),
    "translate": (
        image.translate,
        [[3.5, -2], [-6, 1.25]],
        image.translations_to_projective_transforms,
    ),
}


@no_keras
@pytest.mark.parametrize("move, amounts, as_transforms", MOTIONS.values(), ids=MOTIONS)
def test_points_follow_the_pixels(move, amounts, as_transforms):
    # Each pixel holds its own position, so the moved image says where it came from.
    positions = np.stack(np.meshgrid(np.arange(WIDTH), np.arange(HEIGHT)), -1).astype("float32")
    moved = move(np.stack([positions] * 2), amounts, "bilinear")
    points = image.transform_points(POINTS, as_transforms(amounts))
    assert_allclose(image.resampler(moved, points), POINTS, atol=3e-3)


@no_keras
def test_a_quarter_turn_takes_each_pixel_to_its_place():
    photo = np.arange(25).reshape(5, 5)
    turn = image.angles_to_projective_transforms(np.pi / 2, 5, 5)
    points = image.transform_points(np.stack(np.meshgrid(range(5), range(5)), -1), turn)
    x, y = np.moveaxis(np.rint(points).astype(int), -1, 0)
    assert_array_equal(image.rotate(photo, np.pi / 2).numpy()[y, x], photo)


@no_keras
@pytest.mark.parametrize("shape", [None, [None] * 3])
@pytest.mark.parametrize("transforms", [PROJECTIVE, PROJECTIVE[0]])
def test_unknown_shapes(shape, transforms):
    specs = [tf.TensorSpec(shape), tf.TensorSpec(None)]
    found = tf.function(image.transform_points, specs)(POINTS, transforms)
    assert_allclose(found, image.transform_points(POINTS, transforms), atol=1e-5)


@no_keras
def test_gradients_one_point_and_a_missing_one():
    inputs = [tf.constant(x, tf.float64) for x in (POINTS, PROJECTIVE)]
    assert_allclose(
        *(tf.concat(x, 1) for x in tf.test.compute_gradient(image.transform_points, inputs, 1e-7)),
        atol=1e-5,
    )
    shift = [1, 0, -1, 0, 1, 0, 0, 0]
    assert_array_equal(image.transform_points([1, 2], shift), [2, 2])
    assert_array_equal(
        image.transform_points([[np.nan] * 2, [1, 2]], shift), [[np.nan] * 2, [2, 2]]
    )


def test_symbolic_keras_tensors():
    inputs = [keras.Input((3, 2)), keras.Input((8,))]
    model = keras.Model(inputs, image.transform_points(*inputs))
    assert_allclose(model([POINTS, PROJECTIVE]), image.transform_points(POINTS, PROJECTIVE))


@no_keras
@pytest.mark.parametrize(
    "pattern, points, transforms",
    [
        ("`points`", [[1, 2, 3]], PROJECTIVE[0]),
        ("`transforms`", POINTS, PROJECTIVE[:, :6]),
        ("`transforms`.*3", POINTS[0], PROJECTIVE),
        ("`transforms`.*finite", POINTS, PROJECTIVE * np.nan),
        ("`transforms`.*invertible", POINTS, [1, 2, 0, 2, 4, 0, 0, 0]),
    ],
)
def test_bad_input_is_named(pattern, points, transforms):
    with pytest.raises(support.CLEAR_ERROR, match=pattern):
        image.transform_points(points, transforms)
