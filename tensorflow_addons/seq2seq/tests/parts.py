"""Small inputs and models for the tests."""

import numpy as np
import tensorflow as tf

from tensorflow_addons import seq2seq
from tensorflow_addons._runtime.keras.compat import keras

L = keras.layers
UNITS, VOCAB, END = 4, 5, 1
SOURCE = np.array([[2, 3, 4, 2], [4, 3, 0, 0], [3, 0, 0, 0]], "int32")
TARGET = np.array([[2, 4, 3], [3, 2, 0], [4, 0, 0]], "int32")


def normal(*shape, seed=0, dtype="float32"):
    return tf.constant(np.random.default_rng(seed).normal(size=shape).astype(dtype))


def randomize(layer, scale=1.0, seed=0):
    rng = np.random.default_rng(seed)
    layer.set_weights([scale * rng.normal(size=tuple(w.shape)) for w in layer.weights])


def assert_same(actual, expected, tolerance=1e-5):
    def numbers(leaf):
        leaf = leaf.stack() if isinstance(leaf, tf.TensorArray) else leaf
        return np.asarray(leaf).astype("float64")

    for got, want in zip(tf.nest.flatten(actual), tf.nest.flatten(expected), strict=True):
        assert numbers(got).shape == numbers(want).shape
        np.testing.assert_allclose(numbers(got), numbers(want), rtol=tolerance, atol=tolerance)


def lengths_of(ids):
    return tf.reduce_sum(tf.cast(ids > 0, tf.int32), 1)


class Translator(keras.Model):
    """Trains by teacher forcing, and decodes greedily or by beam search with the same weights."""

    def __init__(self, cell=None, attention=None, history=False, width=2, **kwargs):
        super().__init__(**kwargs)
        self.width = width
        self.embedding = L.Embedding(VOCAB, 3)
        self.attention = attention or seq2seq.LuongAttention(UNITS, scale=True)
        self.cell = seq2seq.AttentionWrapper(
            cell or L.GRUCell(UNITS), self.attention, UNITS, alignment_history=history
        )
        head = L.Dense(VOCAB)
        self.teacher = seq2seq.BasicDecoder(self.cell, seq2seq.TrainingSampler(), head)
        self.greedy = seq2seq.BasicDecoder(
            self.cell, seq2seq.GreedyEmbeddingSampler(self.embedding), head, maximum_iterations=4
        )
        self.beams = seq2seq.BeamSearchDecoder(
            self.cell, width, self.embedding, head, 0.6, 0.2, maximum_iterations=4
        )

    def build(self, input_shape):
        self.built = True

    def start(self, source, width=1):
        memory, lengths = seq2seq.tile_batch([self.embedding(source), lengths_of(source)], width)
        self.attention.setup_memory(memory, lengths)
        return self.cell.get_initial_state(batch_size=tf.shape(memory)[0], dtype=tf.float32)

    def teach(self, source, target, training=None):
        return self.teacher(
            self.embedding(target),
            initial_state=self.start(source),
            sequence_length=lengths_of(target),
            training=training,
        )

    def call(self, inputs, training=None):
        return self.teach(*inputs, training)[0].rnn_output

    def decode(self, source):
        first = tf.zeros_like(source[:, 0])
        return self.greedy(None, self.start(source), start_tokens=first, end_token=END)

    def search(self, source):
        return self.beams(None, tf.zeros_like(source[:, 0]), END, self.start(source, self.width))
