"""Sessions, NumPy behaviour, XLA's treatment of NaN, and copies."""

import copy
import pickle

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_array_equal

from tensorflow_addons import seq2seq
from tensorflow_addons.seq2seq import beam_search_decoder
from tensorflow_addons.seq2seq._alignments import monotonic_probabilities
from tensorflow_addons.seq2seq.tests.parts import L, assert_same, normal


def first_step(logits):
    """Chooses three beams from two tokens, of which 1 ends a sequence."""
    spare = tf.constant([[False, True, True]])
    start = tf.where(spare, -np.inf, 0.0)
    state = seq2seq.BeamSearchDecoderState((), start, spare, tf.zeros((1, 3), tf.int64), ())
    return beam_search_decoder._beam_search_step(0, logits, (), state, 1, 3, 1, 0.0, 0.0)[0]


@pytest.mark.keras_independent
def test_spare_beams_end_in_a_session():
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        outputs = session.run(first_step(tf.constant([[[0.0, -np.inf]] * 3])))
    assert_array_equal(outputs.predicted_ids, [[0, 1, 1]])


@pytest.mark.keras_independent
@pytest.mark.parametrize("sign", [1, -1])
def test_nan_does_not_vanish_under_xla(sign):
    @tf.function(jit_compile=True, autograph=False)
    def results(x):
        first, done = tf.constant([[1.0, 0.0]]), tf.constant([[True]])
        return [
            seq2seq.hardmax(x),
            seq2seq.safe_cumprod(x, axis=1),
            first_step(tf.tile(x[:, None], [1, 3, 1])).scores[:, 0],
            beam_search_decoder._get_scores(first[None], [[[1]]], 0.0, 1.0, done, x[None]),
            monotonic_probabilities(x, first, "hard"),
            seq2seq.sequence_loss(x[None], [[1]], [[1.0]]),
        ]

    found = results(np.float32([[np.copysign(np.nan, sign), 0.5]]))
    assert [bool(np.isnan(y).all()) for y in found] == [True] * 6


@pytest.mark.keras_independent
@pytest.mark.parametrize("merged", [False, True])
def test_reordering_a_batch_whose_size_depends_on_the_data_under_xla(merged):
    values, parents = normal(2, 3, 2, 4), tf.constant([[[0, 0]] * 3, [[1, 0], [0, 0], [1, 1]]])

    @tf.function(jit_compile=True, autograph=False)
    def reorder(keep):
        kept, links = (tf.boolean_mask(x, keep, axis=1) for x in (values, parents))
        kept = tf.reshape(kept, [2, -1, 4]) if merged else kept
        return seq2seq.gather_tree_from_array(kept, links, tf.boolean_mask([[2, 2]] * 3, keep))

    expected = values.numpy()[:, ::2]
    expected[0] = expected[0, [[0], [1]], [[1, 0], [1, 1]]]
    actual = reorder(tf.constant([True, False, True]))
    assert_array_equal(actual, expected.reshape(2, 4, 4) if merged else expected)


COPIES = [copy.deepcopy, lambda original: pickle.loads(pickle.dumps(original))]


@pytest.mark.parametrize("duplicate", COPIES, ids=["deepcopy", "pickle"])
@pytest.mark.parametrize("search", [False, True])
def test_a_decoder_that_has_run_can_be_copied(search, duplicate):
    def run(decoder):
        wrapper = decoder._cell if search else decoder.cell
        wrapper._attention_mechanisms[0].setup_memory(normal(2, 3, 5), [3, 2])
        return decoder(normal(5, 3), [0], 1, None) if search else decoder(normal(2, 4, 3))

    cell = seq2seq.AttentionWrapper(L.GRUCell(4), seq2seq.BahdanauAttention(4), 4)
    if search:
        original = seq2seq.BeamSearchDecoder(cell, 2, None, L.Dense(5), maximum_iterations=2)
    else:
        original = seq2seq.BasicDecoder(cell, seq2seq.TrainingSampler(), L.Dense(5))
    expected = run(original)
    assert_same(run(duplicate(original)), expected)
    tf.function(run).get_concrete_function(original)
    assert_same(run(duplicate(original)), expected)
