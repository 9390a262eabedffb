import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tensorflow_addons._runtime.keras.symbolic import FunctionCall


@pytest.mark.parametrize(
    "function, then, now",
    [
        ("connected_components", [[1] * 4, [2] * 4, [3] * 4], 1),
        ("euclidean_dist_transform", np.finfo("float32").max, 5),
    ],
)
def test_a_model_of_an_earlier_format_predicts_as_it_did(function, then, now):
    config = {"function": f"image.{function}", "arguments": [["images", {"input": 0}]]}
    mask = np.ones((3, 4, 1), "uint8")
    assert_array_equal(FunctionCall.from_config(config)([mask])[..., 0], then)
    assert_array_equal(FunctionCall.from_config({**config, "format": 3})([mask])[..., 0], now)


@pytest.mark.parametrize("function", ["gaussian_filter2d", "mean_filter2d"])
def test_a_stored_blur_grows_a_boolean_mask(function):
    config = {"function": f"image.{function}", "arguments": [["image", {"input": 0}]]}
    dot, grown = np.zeros((2, 1, 5, 5, 1), bool)
    dot[0, 2, 2] = grown[0, 1:4, 1:4] = True
    assert_array_equal(FunctionCall.from_config(config)([dot]), grown, strict=True)
    assert not np.any(FunctionCall.from_config({**config, "format": 3})([dot]))
