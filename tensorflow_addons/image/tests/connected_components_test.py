import importlib

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_array_equal
from scipy import ndimage

from tensorflow_addons import image

pytestmark = pytest.mark.keras_independent

# The function hides its module's name.
module = importlib.import_module("tensorflow_addons.image._masks.connected_components_op")


def spiral(side):
    mask = np.zeros((side, side), bool)
    for low in range(0, side // 2, 2):
        high = side - 1 - low
        mask[low, max(low - 2, 0) : high] = mask[low:high, high] = True
        mask[high, low : high + 1] = mask[low + 2 : high, low] = True
    return mask


def test_a_spiral_is_one_component(implementation):
    mask = spiral(256)
    assert ndimage.label(mask)[1] == 1
    assert_array_equal(image.connected_components(mask), mask)


def test_python_needs_few_passes_over_a_spiral(monkeypatch):
    passes, gather = [], tf.gather
    monkeypatch.setattr(tf, "gather", lambda *a, **k: passes.append(1) or gather(*a, **k))
    module._connected_components_py(tf.constant(spiral(256)[None]))
    assert 0 < len(passes) < 100


def test_special_floats_and_strings(implementation):
    floats = np.float32([[np.nan, np.nan, 0, -0.0, 1e-42, np.inf, np.inf]])
    assert_array_equal(image.connected_components(floats), [[1, 2, 0, 0, 3, 4, 4]])
    assert_array_equal(image.connected_components([["a", "a", "", "b", "c"]]), [[1, 1, 0, 2, 3]])


def test_a_dtype_without_a_kernel():
    assert_array_equal(image.connected_components(np.uint64([[2**63, 2**63 + 1, 0]])), [[1, 2, 0]])


def test_unknown_rank(implementation):
    traced = tf.function(image.connected_components, input_signature=[tf.TensorSpec(None)])
    assert_array_equal(traced(tf.eye(2)), [[1, 0], [0, 2]])
    assert_array_equal(traced(tf.ones([2, 1, 1])), [[[1]], [[2]]])
    with pytest.raises(tf.errors.InvalidArgumentError, match="`images`"):
        traced(tf.ones([1, 1, 1, 1]))


def test_the_op_of_old_saved_models_gives_int64():
    labels = module._LIBRARY.ops.addons_image_connected_components([[[5, 0, 5]]])
    assert labels.dtype == tf.int64
    assert_array_equal(labels, [[[1, 0, 2]]])
