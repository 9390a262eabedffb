"""What subclasses and custom loops that were written for 0.23 rely on."""

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special

from tensorflow_addons import seq2seq
from tensorflow_addons.seq2seq import attention_wrapper, beam_search_decoder, decoder, sampler
from tensorflow_addons.seq2seq.tests.parts import L, assert_same, normal, randomize

MECHANISMS = [
    seq2seq.LuongAttention,
    seq2seq.BahdanauAttention,
    seq2seq.LuongMonotonicAttention,
    seq2seq.BahdanauMonotonicAttention,
]
MEMORY, QUERY, FIRST = normal(2, 3, 5), normal(2, 4, seed=1), tf.one_hot([0, 0], 3)


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_lengths_without_a_memory_are_ignored_with_a_warning(mechanism):
    with pytest.warns(UserWarning, match="`memory_sequence_length`"):
        attention = mechanism(4, None, [1, 1, 1])
    attention.setup_memory(MEMORY)
    assert np.all(attention([QUERY, FIRST])[0] > 0)


@pytest.mark.parametrize("queried", [False, True])
@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_a_mechanism_is_copied_by_config_build_and_weights(mechanism, queried):
    original = mechanism(4)
    original(MEMORY, setup_memory=True)
    if queried:
        original([QUERY, FIRST])
    randomize(original)
    original.setup_memory(MEMORY)
    for shapes in MEMORY.shape, (None, None, 5), [MEMORY.shape, (2,)]:
        twin = mechanism.from_config(original.get_config())
        twin.build(shapes)
        twin.set_weights(original.get_weights())
        twin(MEMORY, setup_memory=True)
        assert_same(twin.keys, original.keys)
        if queried:
            assert_same(twin([QUERY, FIRST]), original([QUERY, FIRST]))


@pytest.mark.parametrize("lengths", [[2], tf.constant([2.0, 2.0])])
def test_other_forms_of_sizes_and_lengths(lengths):
    attention = seq2seq.LuongAttention(tf.constant(4), MEMORY, lengths)
    assert_array_equal(attention([QUERY, FIRST])[0] > 0, [[True, True, False]] * 2)
    assert seq2seq.AttentionWrapper(L.GRUCell(4), attention, 3.0).output_size == 3


def test_a_length_beyond_the_inputs_matters_only_if_decoding_gets_there():
    def decode(limit, lengths):
        basic = seq2seq.BasicDecoder(cell, seq2seq.TrainingSampler(), maximum_iterations=limit)
        return basic(MEMORY, sequence_length=lengths)

    cell = L.GRUCell(2)
    assert_same(decode(2, [9, 1]), decode(None, [2, 1]))
    basic = seq2seq.BasicDecoder(cell, seq2seq.TrainingSampler())
    traced = tf.function(lambda lengths: basic(MEMORY, sequence_length=lengths))
    with pytest.raises(tf.errors.InvalidArgumentError, match="`sequence_length`"):
        traced(tf.constant([4, 1]))


def test_the_functions_of_a_custom_mechanism():
    keys, query, v = MEMORY[..., :4].numpy(), QUERY.numpy(), np.float32([3, 0, 4, 0])
    luong = attention_wrapper._luong_score(QUERY, MEMORY[..., :4], 2.0)
    assert_same(luong, 2 * np.einsum("btd,bd->bt", keys, query))
    bahdanau = attention_wrapper._bahdanau_score(QUERY, MEMORY[..., :4], v, 10.0, v)
    assert_same(bahdanau, np.tanh(keys + query[:, None] + v) @ (2 * v))
    mask = np.arange(3) < [[1], [2]]
    assert_same(attention_wrapper._prepare_memory(MEMORY, [1, 2]), MEMORY * mask[..., None])
    masked = attention_wrapper._maybe_mask_score(luong, None, mask, -9.0)
    assert_same(masked, np.where(mask, luong, -9))
    halves = attention_wrapper._monotonic_probability_fn(tf.zeros((2, 3)), FIRST, 0.0, "parallel")
    assert_same(halves, np.array([[0.5, 0.25, 0.125]] * 2))


def test_a_custom_mechanism_in_a_custom_wrapper():
    class Uniform(attention_wrapper._BaseMonotonicAttentionMechanism):
        def __init__(self, memory):
            softmax = self._process_probability_fn("softmax")
            super().__init__(memory, lambda score, _: softmax(score))

        def _calculate_attention(self, query, state):
            alignments = self.probability_fn(tf.zeros([2, self._alignments_size]), state)
            return alignments, alignments

    mechanism = Uniform(MEMORY)
    assert isinstance(mechanism, attention_wrapper._BaseAttentionMechanism)
    cell = seq2seq.AttentionWrapper(L.GRUCell(4), mechanism)
    state = cell.get_initial_state()
    assert_array_equal(state.alignments, FIRST)
    assert cell._cell_input_fn(QUERY, state.attention).shape == (2, 9)
    assert cell._attention_fn is attention_wrapper._compute_attention
    context, *_ = cell._attention_fn(mechanism, QUERY, state.attention_state, None)
    assert_same(context, np.mean(MEMORY, 1))
    with pytest.raises(ValueError, match="wrong batch"):
        cell._batch_size_checks(3, "wrong batch")


def test_the_functions_of_a_custom_loop():
    assert decoder._prepend_batch(tf.constant(2), tf.TensorShape([None, 3])) == (2, None, 3)
    assert decoder._prepend_batch(2, 3) == (2, 3)
    traced = tf.function(
        lambda n: [decoder._prepend_batch(n, rest) for rest in (tf.TensorShape([]), [3], [[4]] * n)]
    )
    assert [size.numpy().tolist() for size in traced(tf.constant(2))] == [[2], [2, 3], [2, 8]]
    for module in decoder, sampler:
        assert_array_equal(module._transpose_batch_time(MEMORY), np.swapaxes(MEMORY, 0, 1))
    assert_array_equal(sampler._unstack_ta(MEMORY).read(1), MEMORY[1])


def test_a_basic_decoder_describes_its_cell():
    cell, head = L.GRUCell(4, dtype="float64"), L.Dense(7, dtype="float64")
    basic = seq2seq.BasicDecoder(cell, seq2seq.TrainingSampler(), head)
    assert (basic._cell_dtype, basic._rnn_output_size()) == (tf.float64, tf.TensorShape([7]))


@pytest.mark.parametrize("base", [seq2seq.BaseDecoder, seq2seq.Decoder])
def test_a_search_of_ones_own_from_the_mixin(base):
    cell, head, table, start = L.GRUCell(4), L.Dense(5), normal(5, 3), [normal(6, 4)]

    class Search(beam_search_decoder.BeamSearchDecoderMixin, base):
        def initialize(self, *_):
            self._batch_size, self._end_token = tf.constant(2), tf.constant(1)
            self._embedding_fn = lambda ids: tf.gather(table, ids)
            spare = tf.constant([[False, True, True]] * 2)
            state = seq2seq.BeamSearchDecoderState(
                cell_state=[self._maybe_split_batch_beams(start[0], self._cell.state_size)],
                log_probs=tf.where(spare, -np.inf, 0.0),
                finished=spare,
                lengths=tf.zeros((2, 3), tf.int64),
                accumulated_attention_probs=(),
            )
            return spare, self._embedding_fn(tf.zeros((2, 3), tf.int32)), state

    stock = seq2seq.BeamSearchDecoder(cell, 3, None, head, 0.7, maximum_iterations=3)
    assert isinstance(stock, beam_search_decoder.BeamSearchDecoderMixin)
    own = seq2seq.dynamic_decode(Search(cell, 3, head, 0.7), maximum_iterations=3)
    assert_same(own, stock(table, [0, 0], 1, start))


def test_the_parts_of_a_step_of_beam_search():
    parts, logits = beam_search_decoder, normal(2, 3, 5)
    finished, lengths = tf.constant([[True, False, False]] * 2), tf.fill([2, 3], np.int64(7))
    log_probs = parts._mask_probs(tf.nn.log_softmax(logits), 1, finished)
    expected = special.log_softmax(logits, -1)
    expected[:, 0] = [-np.inf, 0, -np.inf, -np.inf, -np.inf]
    assert_same(log_probs, expected)
    assert_allclose(parts._length_penalty(lengths, 2.0), 4)
    attention = tf.fill([2, 3, 2], 0.5)
    scores = parts._get_scores(log_probs, lengths[..., None], 1.0, 3.0, finished, attention)
    assert_same(scores, expected / 2 + np.log(0.25) * np.array([[3], [0], [0]]))

    state = seq2seq.BeamSearchDecoderState(logits, tf.zeros((2, 3)), finished, lengths, ())
    outputs, after = parts._beam_search_step(7, logits, logits, state, 2, 3, 1, 0.0, 0.0, False)
    best = np.argsort(-expected.reshape(2, -1))[:, :3]
    assert_same(outputs[1:], (best // 5, best % 5)[::-1])
    moved = np.take_along_axis(logits.numpy(), best[..., None] // 5, 1)
    assert_same(after.cell_state, moved)
    assert_same(parts._maybe_tensor_gather_helper(outputs.parent_ids, logits, 2, 3, [6, -1]), moved)
    assert_same(parts._tensor_gather_helper(outputs.parent_ids, lengths, 2, 3, [-1]), lengths)
