import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

from tensorflow_addons import image
from tensorflow_addons._runtime import checks

pytestmark = pytest.mark.keras_independent


@pytest.mark.parametrize("dtype", checks.FLOATS)
@pytest.mark.parametrize("shape", [(4, 400), (400, 4)])
def test_long_distances_are_rounded_once(dtype, shape, implementation):
    mask = np.ones(shape, bool)
    mask[1, 2] = False
    distances = image.euclidean_dist_transform(mask, dtype)
    assert distances.dtype == dtype
    step = {tf.float16: 2**-11, tf.bfloat16: 2**-8, tf.float32: 2**-22, tf.float64: 2**-51}[dtype]
    assert_allclose(tf.cast(distances, tf.float64), ndimage.distance_transform_edt(mask), rtol=step)


@pytest.mark.parametrize("dtype", checks.FLOATS)
def test_a_channel_without_a_zero_is_the_greatest_value(dtype, implementation):
    masks = np.uint8([[[255, 0], [255, 9]]])
    distances = tf.cast(image.euclidean_dist_transform(masks, dtype), tf.float64)
    assert_array_equal(distances, [[[float(dtype.max), 0], [float(dtype.max), 1]]])


def test_distances_beyond_half_precision_saturate(implementation):
    mask = np.arange(70000)[None] > 0
    assert image.euclidean_dist_transform(mask, "float16")[0, -1] == 65504
