"""The filters, colour ops and cutouts in stored models."""

import numpy as np
from numpy.testing import assert_allclose

from tensorflow_addons import image
from tensorflow_addons._runtime.keras.compat import keras

PHOTOS = np.random.default_rng(0).uniform(size=(2, 8, 9, 3)).astype("float32")


def test_a_functional_model_survives_a_keras_file(tmp_path):
    def everything(x):
        y = image.median_filter2d(image.gaussian_filter2d(x, (3, 2), (1.0, 2.0)), (1, 3))
        y = image.sharpness(image.adjust_hsv_in_yiq(y, 0.3), 1.5)
        y = image.cutout(image.blend(x, y, 0.25), 2, (3, 3))
        y = image.equalize(y, 8, value_range=(-1, 2))
        y = image.random_hsv_in_yiq(y, lower_value=2, upper_value=2, seed=(1, 2))
        return image.random_cutout(y, (10, 0))

    symbolic = keras.Input((None, None, 3))
    output = everything(symbolic)
    assert tuple(output.shape) == (None, None, None, 3)
    keras.Model(symbolic, output).save(tmp_path / "model.keras")
    loaded = keras.models.load_model(tmp_path / "model.keras")
    assert_allclose(loaded(PHOTOS), everything(PHOTOS), atol=1e-6)
