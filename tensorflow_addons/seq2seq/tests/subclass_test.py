"""What subclasses and custom loops that were written for 0.23 rely on."""

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_array_equal
from scipy import special

from tensorflow_addons import seq2seq
from tensorflow_addons._runtime.keras.variables import path_of
from tensorflow_addons.seq2seq import beam_search_decoder, decoder, sampler
from tensorflow_addons.seq2seq.tests.parts import L, assert_same, normal, randomize

MECHANISMS = [
    seq2seq.LuongAttention,
    seq2seq.BahdanauAttention,
    seq2seq.LuongMonotonicAttention,
    seq2seq.BahdanauMonotonicAttention,
]
MEMORY, QUERY, FIRST = normal(2, 3, 5), normal(2, 4, seed=1), tf.one_hot([0, 0], 3)
ANY_BATCH = tf.TensorSpec([None, 3, 5])


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_lengths_given_before_the_memory_apply_to_it(mechanism):
    attention = mechanism.from_config(mechanism(4, None, [1, 2]).get_config())
    traced = tf.function(lambda x: (attention.setup_memory(x), attention.values)[1], [ANY_BATCH])
    attention.setup_memory(MEMORY)
    assert_array_equal(attention([QUERY, FIRST])[0] > 0, np.tri(2, 3))
    assert np.count_nonzero(traced(seq2seq.tile_batch(MEMORY, 2))[..., 0], 1).tolist() == [
        1,
        1,
        2,
        2,
    ]
    assert np.all(traced(MEMORY[:1]))
    attention.setup_memory(MEMORY, [3, 3])
    assert np.all(attention.values)
    with pytest.warns(UserWarning, match="`memory_sequence_length`"):
        attention.setup_memory(MEMORY[:1])


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_weights_carry_the_name_of_their_mechanism(mechanism):
    attention = mechanism(4, name="text")
    attention.setup_memory(MEMORY)
    attention([QUERY, FIRST])
    assert {path_of(weight).split("/")[0] for weight in attention.weights} == {"text"}


def test_monotonic_noise_is_for_training_and_takes_a_pair():
    attention = seq2seq.LuongMonotonicAttention(4, MEMORY, None, False, 1.0, (1, 2))
    cell = seq2seq.AttentionWrapper(L.GRUCell(4), attention)
    state = cell.get_initial_state()
    noisy, again, clean = (cell(QUERY, state, training=flag)[0] for flag in (True, True, False))
    attention.sigmoid_noise = 0
    assert_same(clean, cell(QUERY, state, training=True)[0])
    assert_array_equal(noisy, again)
    assert not np.allclose(noisy, clean)


@pytest.mark.parametrize(
    ("base", "method", "arguments"),
    [
        (seq2seq.LuongAttention, "_process_probability_fn", [4]),
        (seq2seq.AttentionWrapper, "_batch_size_checks", [None, None]),
        (seq2seq.BeamSearchDecoder, "_maybe_merge_batch_beams", [None, 2]),
        (seq2seq.SequenceLoss, "call", []),
    ],
)
def test_an_override_that_is_never_called_is_refused(base, method, arguments):
    with pytest.raises(TypeError, match=f"`{method}`"):
        type("Own", (base,), {method: lambda *_: None, "__module__": __name__})(*arguments)


def test_a_misspelt_keyword_is_refused():
    with pytest.raises(TypeError, match="`maximum_iteration`"):
        seq2seq.dynamic_decode(
            seq2seq.BasicDecoder(L.GRUCell(2), seq2seq.TrainingSampler()), maximum_iteration=3
        )
    with pytest.raises(TypeError, match="`lengths`"):
        seq2seq.LuongAttention(4)(MEMORY, setup_memory=True, lengths=[1, 1])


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


def test_the_functions_of_a_custom_loop():
    assert decoder._prepend_batch(tf.constant(2), tf.TensorShape([None, 3])) == (2, None, 3)
    assert decoder._prepend_batch(2, 3) == (2, 3)
    traced = tf.function(
        lambda n: [decoder._prepend_batch(n, rest) for rest in (tf.TensorShape([]), [3], [[4]] * n)]
    )
    assert [size.numpy().tolist() for size in traced(tf.constant(2))] == [[2], [2, 3], [2, 8]]
    for module in decoder, sampler:
        assert_array_equal(module._transpose_batch_time(MEMORY), np.swapaxes(MEMORY, 0, 1))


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


def test_beam_search_names_what_it_lacks():
    zeros, finished = tf.zeros((1, 2, 3)), tf.zeros((1, 2), tf.bool)
    with pytest.raises(ValueError, match="needs `accumulated_attention_probs`"):
        beam_search_decoder._get_scores(zeros, zeros, 0.0, 1.0, finished, None)
    lengths = tf.ones((1, 2), tf.int64)
    state = seq2seq.BeamSearchDecoderState((), zeros[..., 0], finished, lengths, ())
    with pytest.raises(ValueError, match="before `initialize`"):
        seq2seq.BeamSearchDecoder(L.GRUCell(2), 2).finalize(None, state, lengths)


def test_the_parts_of_a_step_of_beam_search():
    parts, logits = beam_search_decoder, normal(2, 3, 5)
    finished, lengths = tf.constant([[True, False, False]] * 2), tf.fill([2, 3], np.int64(7))
    expected = special.log_softmax(logits, -1)
    expected[:, 0] = [-np.inf, 0, -np.inf, -np.inf, -np.inf]
    log_probs = tf.constant(expected)
    attention = tf.fill([2, 3, 2], 0.5)
    scores = parts._get_scores(log_probs, lengths[..., None], 1.0, 3.0, finished, attention)
    assert_same(scores, expected / 2 + np.log(0.25) * np.array([[3], [0], [0]]))

    state = seq2seq.BeamSearchDecoderState(logits, tf.zeros((2, 3)), finished, lengths, ())
    outputs, after = parts._beam_search_step(7, logits, logits, state, 2, 3, 1, 0.0, 0.0, False)
    best = np.argsort(-expected.reshape(2, -1))[:, :3]
    assert_same(outputs[1:], (best % 5, best // 5))
    moved = np.take_along_axis(logits.numpy(), best[..., None] // 5, 1)
    assert_same(after.cell_state, moved)
