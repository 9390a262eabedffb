"""The geometric functions inside saved and converted models."""

import numpy as np
import pytest
import tensorflow as tf

import tensorflow_addons as tfa
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.tests.contract.converters import converted

RNG = np.random.default_rng(0)
IMAGES, FLOW = RNG.random((2, 5, 6, 3), "float32"), RNG.random((2, 5, 6, 2), "float32")


def test_symbolic_tensors_survive_saving(tmp_path):
    image = tfa.image

    def everything(images, amounts):
        steps = [
            image.angles_to_projective_transforms(amounts[:, 0, 0], 5, 6),
            image.translations_to_projective_transforms(amounts[:, 1]),
        ]
        x = image.transform(images, image.compose_transforms(steps), "bilinear", "reflect")
        x = image.translate(image.rotate(x, amounts[:, 0, 1], "bilinear"), amounts[:, 2])
        x = image.shear_y(image.shear_x(image.translate_xy(x, [1, 0], 0.5), 0.3, [0, 1, 0]), 0.2, 1)
        spline = image.interpolate_spline(amounts, amounts, amounts, 2)
        return image.sparse_image_warp(x, spline * 4, amounts * 3, num_boundary_points=1)[0]

    inputs = [keras.Input((None, None, 3)), keras.Input((6, 2))]
    model = keras.Model(inputs, everything(*inputs))
    assert tuple(model.output.shape) == (None, None, None, 3)
    model.save(tmp_path / "model.keras")
    restored = keras.models.load_model(tmp_path / "model.keras")
    expected = everything(IMAGES, FLOW[:, 0])
    np.testing.assert_allclose(restored([IMAGES, FLOW[:, 0]]), expected, atol=1e-5)


def test_a_wrap_stored_by_the_first_release_stays_unblended():
    row = keras.Input((1, 4, 1))
    layer = keras.Model(row, tfa.image.translate(row, [0.25, 0], "bilinear", "wrap")).layers[-1]
    config, pixels = layer.get_config(), tf.reshape([0.0, 10, 20, 30], [1, 1, 4, 1])
    assert layer.from_config(config)([pixels])[0, 0, 0, 0] == 7.5
    del config["format"]
    for _ in range(2):  # Saving it again changes nothing.
        layer = layer.from_config(config)
        assert layer([pixels])[0, 0, 0, 0] == 30
        config = layer.get_config()


@pytest.mark.keras_independent
def test_nearest_grid_sample_in_tflite_with_an_unknown_batch():
    def sample(images):
        return tfa.image.grid_sample(images, 2 * images[..., :2] - 1, "nearest", "border")

    np.testing.assert_array_equal(converted("TFLite", sample, [IMAGES], [0])[0], sample(IMAGES))


@pytest.mark.keras_independent
def test_tflite_needs_only_its_own_ops():
    def warp(images):
        flow = images[..., :2]
        x = tfa.image.resampler(tfa.image.dense_image_warp(images, flow), 4 * flow)
        x = tfa.image.rotate(x, images[:, 0, 0, 0], "bilinear", "wrap")
        return tfa.image.translate_xy(x, [1, 2], 0.5)

    np.testing.assert_allclose(converted("TFLite", warp, [IMAGES])[0], warp(IMAGES), atol=1e-5)
