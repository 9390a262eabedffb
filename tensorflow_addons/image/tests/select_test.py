import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons.image._select import select

CHOSEN = np.arange(1.0, 28).reshape(3, 3, 3)


# The older op would match a vector with the first axis, where broadcasting takes the last.
@pytest.mark.parametrize("shape", [(), (3,), (3, 1, 1), (3, 3, 1), (3, 3, 3)], ids=str)
@pytest.mark.parametrize("known", [(3, 3, 3), (None, None, 3), None], ids=str)
def test_broadcasts_as_numpy_does(shape, known):
    condition = np.arange(np.prod(shape)).reshape(shape) % 2 == 1
    other = -np.arange(3.0)
    traced = tf.function(select).get_concrete_function(
        tf.TensorSpec(shape if known else None, tf.bool),
        tf.TensorSpec(known, tf.float64),
        tf.TensorSpec([3], tf.float64),
    )
    assert traced.output_shapes.is_subtype_of(tf.TensorShape(known))
    actual = traced(*map(tf.constant, (condition, CHOSEN, other)))
    np.testing.assert_array_equal(actual, np.where(condition, CHOSEN, other))
