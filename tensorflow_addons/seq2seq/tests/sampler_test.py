import json

import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons import rnn, seq2seq
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.seq2seq.tests.parts import assert_same, normal

# Row i is the logits after token i: 0 -> 2 -> 3 -> 1.
CHAIN = 100 * tf.one_hot([2, 1, 3, 1], 4)
INPUTS = normal(2, 3, 4)
RUNNERS = pytest.mark.parametrize("wrap", [lambda f: f, tf.function], ids=["eager", "graph"])


class Echo(rnn.AbstractRNNCell):
    state_size, output_size = 1, 4

    def call(self, inputs, states):
        return inputs[:, :4], states


def decode(sampler, inputs, wrap=lambda f: f, **kwargs):
    decoder = seq2seq.BasicDecoder(Echo(), sampler, maximum_iterations=5)
    outputs, _, lengths = wrap(lambda: decoder(inputs, **kwargs))()
    return outputs.rnn_output, outputs.sample_id.numpy().tolist(), lengths.numpy().tolist()


@keras.utils.register_keras_serializable("seq2seq_tests")
def follow(ids):
    return tf.gather(CHAIN, ids)


class OwnSampler(seq2seq.Sampler):
    batch_size, sample_ids_shape, sample_ids_dtype = 2, tf.TensorShape([]), tf.int32

    def initialize(self, inputs, start_tokens, end_token):
        self.end = end_token
        return [False, False], follow(start_tokens)

    def sample(self, time, outputs, state):
        return tf.argmax(outputs, -1, tf.int32)

    def next_inputs(self, time, outputs, state, sample_ids):
        return sample_ids == self.end, follow(sample_ids), state


@RUNNERS
@pytest.mark.parametrize(
    "make",
    [
        seq2seq.GreedyEmbeddingSampler,
        lambda: seq2seq.GreedyEmbeddingSampler(follow),
        lambda: seq2seq.SampleEmbeddingSampler(softmax_temperature=1e-37),
        OwnSampler,
    ],
)
def test_embedding_samplers_follow_the_chain(make, wrap):
    _, ids, lengths = decode(make(), CHAIN, wrap, start_tokens=[0, 3], end_token=1)
    assert (ids, lengths) == ([[2, 3, 1], [1, 1, 1]], [3, 1])


def test_each_call_uses_its_own_embedding():
    sampler = seq2seq.GreedyEmbeddingSampler()
    decode(sampler, CHAIN, start_tokens=[0], end_token=1)
    assert decode(sampler, tf.Variable(CHAIN[::-1]), start_tokens=[0], end_token=1)[1] == [[1]]


def test_function_samplers():
    def largest(outputs, **_):
        return tf.argmax(outputs, -1)

    inference = seq2seq.InferenceSampler(largest, [], tf.int64, lambda ids: ids == 1, follow)
    custom = seq2seq.CustomSampler(
        lambda inputs: (tf.zeros(len(inputs), tf.bool), inputs),
        largest,
        lambda time, outputs, state, sample_ids: (sample_ids == 1, follow(sample_ids), state),
        sample_ids_dtype=tf.int64,
    )
    for sampler in (inference, custom):
        assert decode(sampler, CHAIN[:2])[1:] == ([[2, 3, 1], [1, 1, 1]], [3, 1])
        assert decode(sampler, CHAIN[2:3])[1:] == ([[3, 1]], [2])
        assert sampler.batch_size == 1


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_draws_follow_the_tempered_softmax(dtype):
    tf.random.set_seed(0)
    logits = tf.cast(tf.math.log([[1.0, 4.0, 16.0, 0.0]] * 4000), dtype)
    ids = seq2seq.SampleEmbeddingSampler(None, 2.0, seed=1).sample(0, logits, None)
    assert_same(np.bincount(ids, minlength=4) / 4000, np.r_[1, 2, 4, 0] / 7, 0.03)


def test_scheduled_rate_follows_a_variable():
    tf.random.set_seed(0)
    rate = tf.Variable(0.0)
    sampler = seq2seq.ScheduledEmbeddingTrainingSampler(rate, follow)
    sampler.initialize(tf.zeros((4000, 1, 4)))
    for value in (0.0, 0.3, 1.0):
        rate.assign(value)
        drawn = sampler.sample(0, tf.zeros((4000, 4)), None) >= 0
        assert np.mean(drawn) == pytest.approx(value, abs=0.03 if value == 0.3 else 0)


@RUNNERS
def test_scheduled_embedding_mixes_rows(wrap):
    inputs = tf.concat([follow([[0], [0]]), INPUTS[:, 1:]], 1)
    sampler = seq2seq.ScheduledEmbeddingTrainingSampler([0.0, 1.0])
    fed, ids, _ = decode(sampler, inputs, wrap, embedding=CHAIN)
    assert ids == [[-1, -1, -1], [2, 3, 1]]
    assert_same(fed, tf.stack([inputs[0], follow([0, 2, 3])]))


def test_scheduled_output_mixes_rows_and_appends_auxiliary_inputs():
    sampler = seq2seq.ScheduledOutputTrainingSampler([0.0, 1.0], next_inputs_fn=tf.negative)
    extra = normal(2, 3, 2, seed=1)
    fed, ids, _ = decode(sampler, INPUTS, auxiliary_inputs=extra)
    assert ids == [[0, 0, 0], [1, 1, 1]]
    assert_same(fed, tf.stack([INPUTS[0], INPUTS[1, :1] * [[1], [-1], [1]]]))
    _, following, _ = sampler.next_inputs(0, INPUTS[:, 0], None, tf.constant([0, 1]))
    assert_same(following[:, 4:], extra[:, 1])


def test_training_sampler_reads_nests_and_then_zeros():
    sampler = seq2seq.TrainingSampler()
    words = tf.constant([["a", "b", "c"], ["d", "e", "f"]])
    finished, first = sampler.initialize({"x": INPUTS, "word": words}, [2, 0])
    assert (finished.numpy().tolist(), first["word"].numpy().tolist()) == ([0, 1], [b"a", b"d"])
    assert_same(sampler.next_inputs(0, None, None, None)[1]["x"], INPUTS[:, 1])
    assert_same(sampler.next_inputs(1, None, None, None)[1]["x"], np.zeros((2, 4)))


def test_random_helpers_put_the_sample_shape_first():
    ids = seq2seq.sampler.categorical_sample(CHAIN, tf.int64, sample_shape=(2, 3))
    assert_same(ids, np.broadcast_to([2, 1, 3, 1], (2, 3, 4)))
    bits = seq2seq.sampler.bernoulli_sample(logits=[-99.0, 99.0], sample_shape=3)
    assert bits.numpy().tolist() == [[0, 1]] * 3


@pytest.mark.parametrize(
    "sampler",
    [
        seq2seq.TrainingSampler(True),
        seq2seq.ScheduledEmbeddingTrainingSampler(0.25, follow, True, 1, 2),
        seq2seq.ScheduledOutputTrainingSampler([0.25], True, 1, follow),
        seq2seq.SampleEmbeddingSampler(follow, 0.5, 3),
        seq2seq.InferenceSampler(follow, [2], tf.int64, follow),
        seq2seq.CustomSampler(follow, follow, follow, [2], tf.float32),
    ],
    ids=lambda sampler: type(sampler).__name__,
)
def test_config_round_trip(sampler):
    copy = type(sampler).from_config(json.loads(json.dumps(sampler.get_config())))
    assert vars(copy) == vars(sampler)


@pytest.mark.parametrize(
    "name, call",
    [
        ("sampling_probability", lambda: seq2seq.ScheduledOutputTrainingSampler(1.5)),
        ("sampling_probability", lambda: seq2seq.ScheduledEmbeddingTrainingSampler([[0.5]])),
        ("softmax_temperature", lambda: seq2seq.SampleEmbeddingSampler(None, 0.0)),
        ("embedding_fn", lambda: seq2seq.GreedyEmbeddingSampler(CHAIN)),
        ("batch_size", lambda: seq2seq.TrainingSampler().batch_size),
    ],
)
def test_bad_input_is_named(name, call):
    with pytest.raises((ValueError, TypeError), match=f"`{name}`"):
        call()
