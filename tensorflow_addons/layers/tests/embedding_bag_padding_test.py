"""Under XLA and on a GPU, the table's gradient is padded with its last row and zeros."""

import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons import optimizers
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.layers._embedding_bag_op import _LIBRARY

_OF_KERAS = "Adadelta Adafactor Adagrad Adam AdamW Adamax Ftrl Lion Nadam RMSprop SGD"
OPTIMIZERS = {
    **{name: getattr(keras.optimizers, name) for name in _OF_KERAS.split()},
    "momentum": lambda rate: keras.optimizers.SGD(rate, momentum=0.9, nesterov=True),
    "clipped": lambda rate: keras.optimizers.SGD(rate, clipnorm=0.1),
    "LazyAdam": optimizers.LazyAdam,
    "Yogi": optimizers.Yogi,
}


def trained(optimizer, padded):
    table = keras.layers.Layer().add_weight(shape=(7, 2), initializer="ones")
    # Rows 5 and 0 drop out, and a lazy optimizer must then leave them alone.
    for ids in ([[5, 0, 5], [0, 2, 5]], [[2, 3, 3], [3, 3, 2]]):
        values, rows = _LIBRARY.ops.addons_embedding_bag_sparse_grad(
            ids, 7, tf.ones((2, 3)), [[1.0, -2.0], [0.5, 3.0]], padded=padded
        )
        assert len(rows) == (6 if padded else np.unique(ids).size)
        optimizer.apply_gradients([(tf.IndexedSlices(values, rows, tf.constant([7, 2])), table)])
    return table.numpy()


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_padding_changes_no_update(name):
    plain, padded = (trained(OPTIMIZERS[name](0.1), padded) for padded in (False, True))
    assert (plain[[0, 2, 3, 5]] != 1).all()
    np.testing.assert_array_equal(padded, plain)
