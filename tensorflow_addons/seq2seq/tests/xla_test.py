"""Bad values and seeds under XLA, which drops assertions and the seeds of stateful ops."""

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_array_equal

from tensorflow_addons import seq2seq
from tensorflow_addons.seq2seq.tests.parts import L, assert_same, normal

pytestmark = pytest.mark.keras_independent
INPUTS = normal(2, 4, 3)


def compiled(function):
    return tf.function(function, jit_compile=True, autograph=False)


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("mask", np.tri(2, 4) > 0, np.tri(2, 4) == 0),
        ("sequence_length", np.uint8([4, 1]), np.uint8([5, 1])),
    ],
)
def test_bad_padding_spoils_a_decoder(name, good, bad):
    decoder = seq2seq.BasicDecoder(L.SimpleRNNCell(2), seq2seq.TrainingSampler())
    expected = decoder(INPUTS, **{name: good})[0].rnn_output
    run = compiled(lambda value: decoder(INPUTS, **{name: value}))
    assert_same(run(good)[0].rnn_output[:, : expected.shape[1]], expected)
    outputs, state, lengths = run(bad)
    assert np.isnan(outputs.rnn_output).all() and np.isnan(state).all()
    assert np.all(outputs.sample_id == -1) and np.all(lengths == -1)


def test_a_negative_length_spoils_the_alignments():
    attention = seq2seq.LuongAttention(3, INPUTS)

    def align(lengths):
        attention.setup_memory(INPUTS, lengths)
        return attention([INPUTS[:, 0], tf.zeros((2, 4))])[0]

    assert np.isnan(compiled(align)(tf.constant([-1, 2]))).all()


@pytest.mark.parametrize(
    "make",
    [
        lambda: seq2seq.LuongMonotonicAttention(3),
        lambda: seq2seq.LuongAttention(3, None, None, False, "hardmax"),
    ],
    ids=["monotonic", "hardmax"],
)
def test_a_memory_whose_steps_a_mask_picks(make):
    attention, keep = make(), np.array([True, False, True, True])

    def align(keep):
        attention.setup_memory(tf.boolean_mask(INPUTS, keep, axis=1), [3, 2])
        return attention([INPUTS[:, 0], attention.initial_state(2, tf.float32)])[0]

    expected = align(keep)
    assert_same(compiled(align)(keep), expected)


def draws(seed, temperature=1.0):
    """A function that gives the tokens of 30 steps, all of which have the same logits."""
    cell = L.SimpleRNNCell(9, kernel_initializer="zeros", recurrent_initializer="zeros")
    sampler = seq2seq.SampleEmbeddingSampler(None, temperature, seed)
    decoder = seq2seq.BasicDecoder(cell, sampler, maximum_iterations=30)
    return lambda: decoder(tf.eye(9), start_tokens=[0], end_token=-1)[0].sample_id


def test_an_integer_seed_repeats_a_sequence_of_draws():
    first, second = compiled(draws(3)), compiled(draws(3))
    tokens = first()
    assert_array_equal(second(), tokens)
    assert len(np.unique(tokens)) > 3 and np.any(first() != tokens)


@pytest.mark.parametrize("wrap", [lambda function: function, compiled], ids=["eager", "xla"])
def test_a_pair_is_a_stateless_seed_that_differs_by_step(wrap):
    run = wrap(draws((1, 2)))
    tokens = run()
    assert_array_equal(run(), tokens)
    assert len(np.unique(tokens)) > 3


def test_a_temperature_that_turns_negative_spoils_the_tokens():
    temperature = tf.Variable(1.0)
    run = compiled(draws(None, temperature))
    temperature.assign(-1)
    assert np.all(run() == -1)
