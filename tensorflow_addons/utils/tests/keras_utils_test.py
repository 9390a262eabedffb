import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons import losses, rnn
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.utils import keras_utils


def test_is_tensor_or_variable():
    weight = keras.layers.Layer().add_weight(name="weight", shape=(1,))
    assert all(map(keras_utils.is_tensor_or_variable, [tf.ones(1), tf.Variable(1), weight]))
    assert keras_utils.is_tensor_or_variable(keras.Input((1,)))
    assert not any(map(keras_utils.is_tensor_or_variable, [1, np.ones(1), None]))


def test_normalize_data_format():
    assert keras_utils.normalize_data_format(None) == "channels_last"
    assert keras_utils.normalize_data_format("Channels_First") == "channels_first"
    with pytest.raises(ValueError, match="`data_format`"):
        keras_utils.normalize_data_format("NHWC")


@pytest.mark.parametrize("value", [None, 1.5, "12", (1,), (1, None)])
def test_normalize_tuple(value):
    assert keras_utils.normalize_tuple([0, np.int64(2)], 2, "pad") == (0, 2)
    assert keras_utils.normalize_tuple([1.0, tf.constant(2)], 2, "pad") == (1, 2)
    with pytest.raises(ValueError, match="`pad`"):
        keras_utils.normalize_tuple(value, 2, "pad")


def test_assert_like_rnncell():
    for cell in keras.layers.GRUCell(2), rnn.NASCell(2), rnn.AbstractRNNCell():
        keras_utils.assert_like_rnncell("cell", cell)
    with pytest.raises(TypeError, match=r"`decoder_cell`.*`state_size`"):
        keras_utils.assert_like_rnncell("decoder_cell", keras.layers.Dense(2))


def test_the_losses_are_loss_function_wrappers():
    assert isinstance(losses.PinballLoss(), keras_utils.LossFunctionWrapper)
