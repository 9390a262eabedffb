"""A wrapper can stand wherever the layer inside it can."""

import copy
import pickle

import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.layers import SpectralNormalization, WeightNormalization

X = tf.constant(np.sin(np.arange(24, dtype="float32")).reshape(2, 4, 3))
STATE = tf.constant([[0.5, -1.0], [0.25, 0.75]])


def recurrent(cls=keras.layers.GRU, **options):
    seeded = keras.initializers.RandomNormal(stddev=0.5, seed=1)
    return cls(2, kernel_initializer=seeded, recurrent_initializer=seeded, **options)


def wrapped(layer):
    """Without data init, the wrapper starts out as the plain layer."""
    return WeightNormalization(layer, data_init=False)


def assert_same(actual, expected):
    for got, want in zip(tf.nest.flatten(actual), tf.nest.flatten(expected), strict=True):
        np.testing.assert_allclose(got, want, atol=1e-5)


def test_attributes_are_those_of_the_wrapped_layer():
    assert SpectralNormalization(keras.layers.Conv2D(5, 3)).kernel_size == (3, 3)
    layer = wrapped(recurrent(return_sequences=True))
    assert (layer.units, layer.return_sequences, layer.go_backwards) == (2, True, False)
    layer.return_sequences = False
    assert layer(X).shape == (2, 2)
    with pytest.raises(AttributeError, match=r"WeightNormalization.*filters"):
        _ = layer.filters


def test_the_kernel_is_the_one_that_the_wrapper_runs_with():
    layer = WeightNormalization(keras.layers.Dense(2))
    assert_same(layer(X), X @ layer.kernel + layer.bias)
    with pytest.raises(ValueError, match="`layer` must have a weight"):
        WeightNormalization(SpectralNormalization(keras.layers.Dense(2)))(X)


@pytest.mark.parametrize("explicit_backward", [False, True])
def test_bidirectional_with_state_and_mask(explicit_backward):
    options = {"return_sequences": True, "return_state": True}
    backward = wrapped(recurrent(go_backwards=True, **options)) if explicit_backward else None
    layer = keras.layers.Bidirectional(wrapped(recurrent(**options)), backward_layer=backward)
    plain = keras.layers.Bidirectional(recurrent(**options))
    arguments = {"initial_state": [STATE, -STATE], "mask": tf.sequence_mask([4, 2])}
    assert_same(layer(X, **arguments), plain(X, **arguments))


@pytest.mark.parametrize("name", ["model.keras", "model.h5"])
def test_bidirectional_trains_and_survives_saving(name, tmp_path):
    inputs = keras.Input((4, 3))
    layer = keras.layers.Bidirectional(wrapped(recurrent(unroll=True)))
    model = keras.Model(inputs, layer(inputs))
    with tf.GradientTape() as tape:
        total = tf.reduce_sum(model(X))
    weights = model.trainable_weights
    assert len(weights) == 8
    for weight, gradient in zip(weights, tape.gradient(total, weights), strict=True):
        weight.assign_sub(gradient)
    model.save(tmp_path / name)
    # tf_keras stores any layer inside a wrapper under its plain name in .h5.
    loaded = keras.models.load_model(tmp_path / name, {"WeightNormalization": WeightNormalization})
    assert_same(loaded(X), model(X))


def test_the_initial_state_may_be_positional_or_symbolic():
    expected = recurrent()(X, initial_state=STATE)
    assert_same(wrapped(recurrent())(X, STATE), expected)
    inputs = [keras.Input((4, 3)), keras.Input((2,))]
    model = keras.Model(inputs, wrapped(recurrent())(inputs[0], initial_state=inputs[1]))
    assert_same(model([X, STATE]), expected)


def test_a_stateful_layer_keeps_and_resets_its_state():
    layer, plain = wrapped(recurrent(stateful=True)), recurrent(stateful=True)
    first = plain(X)
    assert_same([layer(X), layer(X)], [first, plain(X)])
    assert layer.stateful
    assert_same(list(layer.states), list(plain.states))
    layer.reset_states()
    assert_same(layer(X), first)


@pytest.mark.parametrize("wrap", [wrapped, SpectralNormalization])
def test_a_wrapped_cell_runs_in_a_recurrent_layer(wrap):
    inputs = keras.Input((4, 3))
    layer = keras.layers.RNN(wrap(recurrent(keras.layers.LSTMCell)))
    model = keras.Model(inputs, layer(inputs))
    assert_same(model(X), keras.layers.RNN(recurrent(keras.layers.LSTMCell))(X))
    model.compile("sgd", "mse")
    losses = model.fit(X, np.ones((2, 2)), epochs=4, verbose=0).history["loss"]
    assert losses[-1] < losses[-2]
    with pytest.raises(ValueError, match="dropout"):
        keras.layers.RNN(wrap(keras.layers.LSTMCell(2, dropout=0.5)))(X)


@pytest.mark.parametrize("wrap", [WeightNormalization, SpectralNormalization])
def test_copies_compute_the_same(wrap):
    model = keras.Sequential([keras.Input((4, 3)), wrap(keras.layers.Dense(2))])
    expected = model(X)
    for twin in copy.deepcopy(model), pickle.loads(pickle.dumps(model)):
        assert_same(twin(X), expected)
