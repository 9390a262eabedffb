"""The filters, colour ops and cutouts in stored models."""

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose

from tensorflow_addons import image
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.tests import support

PHOTOS = np.random.default_rng(0).uniform(size=(2, 8, 9, 3)).astype("float32")


def augment(x):
    y = image.median_filter2d(image.gaussian_filter2d(x, (3, 2), (1.0, 2.0)), (1, 3))
    y = image.sharpness(image.adjust_hsv_in_yiq(y, 0.3), 1.5)
    return image.cutout(image.blend(x, y, 0.25), 2, (3, 3))


def test_a_functional_model_survives_a_keras_file(tmp_path):
    def everything(x):
        y = image.equalize(augment(x), 8, value_range=(-1, 2))
        y = image.random_hsv_in_yiq(y, lower_value=2, upper_value=2, seed=(1, 2))
        return image.random_cutout(y, (10, 0))

    symbolic = keras.Input((None, None, 3))
    output = everything(symbolic)
    assert tuple(output.shape) == (None, None, None, 3)
    keras.Model(symbolic, output).save(tmp_path / "model.keras")
    loaded = keras.models.load_model(tmp_path / "model.keras")
    assert_allclose(loaded(PHOTOS), everything(PHOTOS), atol=1e-6)


@pytest.mark.keras_independent
def test_the_python_implementations_convert_to_tflite():
    with support.only("python"):
        function = tf.function(augment, autograph=False)
        traced = function.get_concrete_function(tf.TensorSpec(PHOTOS.shape))
    converter = tf.lite.TFLiteConverter.from_concrete_functions([traced], function)
    interpreter = tf.lite.Interpreter(model_content=converter.convert())
    interpreter.allocate_tensors()
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], PHOTOS)
    interpreter.invoke()
    result = interpreter.get_tensor(interpreter.get_output_details()[0]["index"])
    assert_allclose(result, augment(PHOTOS), atol=1e-5)
