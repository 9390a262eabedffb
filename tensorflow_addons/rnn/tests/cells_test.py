"""One step of each cell against its formula. The layers' suite runs them in models."""

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit as sigmoid

import tensorflow_addons as tfa
from tensorflow_addons import rnn
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras

CELLS = [getattr(rnn, name) for name in rnn.__all__ if name != "AbstractRNNCell"]
WITH_DROPOUT = [rnn.LayerNormLSTMCell, rnn.LayerNormSimpleRNNCell, rnn.PeepholeLSTMCell]


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape, "float32")


def step(cell):
    """The input, states and weights of one step, and its output and next states."""
    x = normal(2, 5)
    states = [normal(2, n, seed=i + 1) for i, n in enumerate(tf.nest.flatten(cell.state_size))]
    cell(x, states)
    cell.set_weights([normal(*w.shape, seed=i + 3) for i, w in enumerate(cell.weights)])
    return x, states, cell.get_weights(), tf.nest.flatten(cell(x, states))


def assert_all_close(actual, expected):
    for got, want in zip(actual, expected, strict=True):
        assert_allclose(got, want, atol=1e-5)


def normalize(x, epsilon):
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + epsilon)


def test_esn():
    x, (h,), (recurrent, kernel, bias), result = step(rnn.ESNCell(3, leaky=0.3))
    assert_all_close(result, [0.7 * h + 0.3 * np.tanh(x @ kernel + h @ recurrent + bias)] * 2)


def test_layer_norm_simple_rnn():
    cell = rnn.LayerNormSimpleRNNCell(3, layernorm_epsilon=0.1)
    x, (h,), (kernel, recurrent, bias, gamma), result = step(cell)
    assert_all_close(
        result, [np.tanh(normalize(x @ kernel + h @ recurrent, 0.1) * gamma + bias)] * 2
    )


def test_layer_norm_lstm():
    x, (h, c), (kernel, recurrent, bias, *norms), result = step(rnn.LayerNormLSTMCell(3))

    def norm(index, values):
        return normalize(values, 1e-3) * norms[2 * index] + norms[2 * index + 1]

    i, f, new, o = np.split(norm(0, x @ kernel) + norm(1, h @ recurrent) + bias, 4, 1)
    c = norm(2, sigmoid(f) * c + sigmoid(i) * np.tanh(new))
    h = sigmoid(o) * np.tanh(c)
    assert_all_close(result, [h, h, c])


def test_peephole_lstm():
    x, (h, c), (kernel, recurrent, bias, to_i, to_f, to_o), result = step(rnn.PeepholeLSTMCell(3))
    i, f, new, o = np.split(x @ kernel + h @ recurrent + bias, 4, 1)
    c = sigmoid(f + to_f * c) * c + sigmoid(i + to_i * c) * np.tanh(new)
    h = sigmoid(o + to_o * c) * np.tanh(c)
    assert_all_close(result, [h, h, c])


def test_nas():
    x, (c, h), (recurrent, kernel, bias, projection), result = step(rnn.NASCell(3, 2, True))
    a, b = np.stack(np.split(x @ kernel, 8, 1)), np.stack(np.split(h @ recurrent + bias, 8, 1))
    z, tanh = a + b, np.tanh
    c = tanh(tanh(sigmoid(z[0]) * z[1].clip(0)) + c) * tanh(sigmoid(z[2]) + (a[3] * b[3]).clip(0))
    gate = tanh(tanh(tanh(z[4]) * sigmoid(z[5])) + sigmoid(tanh(z[6]) + sigmoid(z[7])))
    h = tanh(c * gate) @ projection
    assert_all_close(result, [h, c, h])


def reservoir(units, **arguments):
    cell = rnn.ESNCell(units, **arguments)
    cell.build((None, 1))
    return cell.get_weights()[0].astype("float64")


def test_the_reservoir_has_its_radius_and_connectivity():
    keras.utils.set_random_seed(0)
    matrix = reservoir(60, connectivity=0.2, spectral_radius=0.7)
    assert_allclose(abs(np.linalg.eigvals(matrix)).max(), 0.7, rtol=1e-4)
    assert_allclose((matrix != 0).mean(), 0.2, atol=0.03)
    assert_allclose(np.linalg.norm(reservoir(20, use_norm2=True)), 0.9, rtol=1e-5)


def test_a_reservoir_without_cycles_is_left_unscaled():
    order = np.random.default_rng(0).permutation(6)
    acyclic = np.triu(normal(6, 6), 1)[order][:, order]
    assert_array_equal(
        reservoir(6, connectivity=1, recurrent_initializer=lambda *_, **__: acyclic), acyclic
    )
    assert_array_equal(reservoir(3, connectivity=0), 0)


@pytest.mark.parametrize("cls", CELLS)
def test_initial_state_in_the_ways_of_both_kerases(cls):
    cell = cls(3)
    for state in (
        cell.get_initial_state(2),
        cell.get_initial_state(batch_size=tf.constant(2), dtype=tf.float32),
        cell.get_initial_state(inputs=tf.ones((2, 5))),
    ):
        assert_all_close(
            tf.nest.flatten(state), [np.zeros((2, 3))] * len(tf.nest.flatten(cell.state_size))
        )
        tf.nest.assert_same_structure(cell(tf.ones((2, 5)), state)[1], state)
    with pytest.raises(ValueError, match="state"):
        cell(tf.ones((2, 5)), [tf.zeros((2, 3))] * 3)


def test_cells_stack():
    layer = keras.layers.RNN([cls(size) for size, cls in enumerate(CELLS, 2)])
    assert layer(normal(2, 3, 4)).shape == (2, 6)


@pytest.mark.parametrize("cls", WITH_DROPOUT)
@pytest.mark.parametrize("rate", ["dropout", "recurrent_dropout"])
def test_dropout_acts_in_training_with_a_new_mask_for_each_sequence(cls, rate):
    layer, x = keras.layers.RNN(cls(8, **{rate: 0.5})), normal(4, 2, 8)
    plain, first, second = (layer(x, training=flag) for flag in (False, True, True))
    assert_array_equal(layer(x), plain)
    assert not np.allclose(first, plain)
    assert not np.allclose(first, second)


def test_an_abstract_cell_gets_nested_zeros():
    class Cell(rnn.AbstractRNNCell):
        @property
        def state_size(self):
            return {"count": tf.TensorShape([]), "memory": (2, tf.TensorShape([3, 4]))}

    shapes = tf.nest.map_structure(lambda x: x.shape, Cell().get_initial_state(batch_size=5))
    assert shapes == {"count": (5,), "memory": ((5, 2), (5, 3, 4))}
    with pytest.raises(ValueError, match="batch_size"):
        Cell().get_initial_state()


@pytest.mark.skipif(KERAS_3, reason="only tf_keras looks a cell up by its plain name")
@pytest.mark.parametrize("suffix", ["h5", "keras"])
def test_a_users_cell_of_the_same_name_stays_theirs(suffix, tmp_path):
    theirs = type("PeepholeLSTMCell", (keras.layers.LSTMCell,), {"__module__": "their_module"})
    path = str(tmp_path / f"model.{suffix}")

    def save(cell):
        keras.Sequential([keras.Input((3, 2)), keras.layers.RNN(cell)]).save(path)

    tfa.register_all(custom_kernels=False)
    save(theirs(2))
    assert type(keras.models.load_model(path, {theirs.__name__: theirs}).layers[0].cell) is theirs
    with pytest.raises((TypeError, ValueError), match="PeepholeLSTMCell"):
        keras.models.load_model(path)
    save(keras.layers.StackedRNNCells([cell(2) for cell in CELLS]))
    assert [type(cell) for cell in keras.models.load_model(path).layers[0].cell.cells] == CELLS


def test_the_nas_cell_keeps_nan_under_xla():
    cell = rnn.NASCell(1)
    x, states, (recurrent_kernel, kernel), _ = step(cell)
    kernel[:, 1] = np.nan  # This branch goes through a ReLU.
    cell.set_weights([recurrent_kernel, kernel])
    compiled = tf.function(lambda x, states: cell(x, states)[0], jit_compile=True)
    assert np.isnan(compiled(x, states)).all()
