import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons import rnn, seq2seq
from tensorflow_addons.seq2seq.tests.parts import UNITS, L, assert_same, normal

INPUTS, LENGTHS = normal(3, 4, 2), np.array([4, 0, 2])
MASK = np.arange(4) < LENGTHS[:, None]
CELLS = {
    "simple": lambda: L.SimpleRNNCell(UNITS),
    "gru": lambda: L.GRUCell(UNITS),
    "lstm": lambda: L.LSTMCell(UNITS),
    "stack": lambda: L.StackedRNNCells([L.LSTMCell(3), L.GRUCell(UNITS)]),
    "stack-of-one": lambda: L.StackedRNNCells([L.LSTMCell(UNITS)]),
    "layer-norm": lambda: rnn.LayerNormLSTMCell(UNITS),
    "layer-norm-simple": lambda: rnn.LayerNormSimpleRNNCell(UNITS),
    "peephole": lambda: rnn.PeepholeLSTMCell(UNITS),
    "nas": lambda: rnn.NASCell(UNITS),
    "esn": lambda: rnn.ESNCell(UNITS),
}


def teacher(cell=None, **options):
    return seq2seq.BasicDecoder(cell or L.GRUCell(UNITS), seq2seq.TrainingSampler(), **options)


@pytest.mark.parametrize("name", CELLS)
def test_teacher_forcing_equals_an_rnn_layer(name):
    cell = CELLS[name]()
    outputs, _, lengths = teacher(cell, impute_finished=True)(INPUTS, sequence_length=LENGTHS)
    reference = cell.cells[0] if name == "stack-of-one" else cell
    expected = L.RNN(reference, return_sequences=True)(INPUTS).numpy() * MASK[..., None]
    assert_same((outputs, lengths), (expected, expected.argmax(-1), LENGTHS))


@pytest.mark.parametrize("name", CELLS)
def test_cell_under_attention_and_beam_search(name):
    attention = seq2seq.BahdanauAttention(3, INPUTS, [4, 1, 2])
    cell, table = seq2seq.AttentionWrapper(CELLS[name](), attention, 5), normal(5, 2)
    sampler = seq2seq.GreedyEmbeddingSampler()
    greedy, _, _ = seq2seq.BasicDecoder(cell, sampler, maximum_iterations=2)(
        table, start_tokens=[0, 1, 2], end_token=-1
    )
    beams, _, _ = seq2seq.BeamSearchDecoder(cell, 1, maximum_iterations=2)(
        table, [0, 1, 2], -1, None
    )
    assert_same(beams.predicted_ids[..., 0], greedy.sample_id)


def test_imputed_state_is_that_of_the_last_real_step():
    cell, start = L.GRUCell(UNITS), normal(3, UNITS)
    _, state, _ = teacher(cell, impute_finished=True)(INPUTS, start, mask=MASK)
    steps = L.RNN(cell, return_sequences=True)(INPUTS, initial_state=[start])
    assert_same(state, tf.stack([steps[0, 3], start[1], steps[2, 1]]))


def test_time_major_and_iteration_limit():
    cell = L.GRUCell(UNITS)
    expected = teacher(cell)(INPUTS, mask=MASK)[0].rnn_output[:, :3]
    decoder = seq2seq.BasicDecoder(
        cell, seq2seq.TrainingSampler(True), output_time_major=True, maximum_iterations=3
    )
    outputs, _, lengths = decoder(tf.transpose(INPUTS, [1, 0, 2]), mask=MASK.T)
    assert_same((outputs.rnn_output, lengths), (tf.transpose(expected, [1, 0, 2]), np.r_[3, 0, 2]))


def test_keras_mask_gives_the_lengths_unless_they_are_passed():
    inputs = L.Embedding(3, 2, mask_zero=True)(tf.constant([[1, 2, 0], [1, 0, 0]]))
    decoder = teacher()
    assert decoder(inputs)[2].numpy().tolist() == [2, 1]
    assert decoder(inputs, sequence_length=[3, 2])[2].numpy().tolist() == [3, 2]


def test_no_steps_and_no_rows():
    decoder = teacher(output_layer=L.Dense(6))
    specs = [tf.TensorSpec([None, None, 2]), tf.TensorSpec([None], tf.int32)]

    def run(inputs, lengths):
        return decoder(inputs, sequence_length=lengths)[0]

    traced = tf.function(run, specs)
    for function in (traced, run):
        for inputs in (INPUTS, INPUTS[:, :0], INPUTS[:0]):
            outputs = function(inputs, tf.zeros(len(inputs), tf.int32))
            assert [y.shape for y in outputs] == [(len(inputs), 0, 6), (len(inputs), 0)]
    assert traced.get_concrete_function().structured_outputs[0].shape.as_list() == [None, None, 6]
    with pytest.raises(tf.errors.InvalidArgumentError, match="`sequence_length`"):
        traced(INPUTS, [1, 5, 1])


def test_dropout_is_drawn_anew_and_only_in_training():
    decoder = teacher(L.StackedRNNCells([L.LSTMCell(UNITS, dropout=0.5, recurrent_dropout=0.5)]))

    def run(training, rows=3):
        return decoder(INPUTS[:rows], training=training)[0].rnn_output

    plain = run(False)
    assert not np.allclose(run(True), run(True))
    assert not np.allclose(tf.function(run)(True), plain)
    assert run(True, rows=2).shape[0] == 2
    assert_same(run(None), plain)


def test_stack_that_holds_attention_with_history():
    attention = seq2seq.LuongAttention(UNITS, INPUTS)
    wrapper = seq2seq.AttentionWrapper(L.LSTMCell(UNITS), attention, alignment_history=True)
    top = L.GRUCell(3)
    outputs, state, _ = teacher(L.StackedRNNCells([wrapper, top]))(INPUTS)
    below, wrapper_state, _ = teacher(wrapper)(INPUTS)
    assert_same(outputs.rnn_output, L.RNN(top, return_sequences=True)(below.rnn_output))
    assert_same(state[0].alignment_history, wrapper_state.alignment_history)


class Summing:
    batch_size, output_size, output_dtype = 3, tf.TensorShape([2]), tf.float32

    def initialize(self, inputs=INPUTS[:, 0], initial_state=None, name=None):
        return tf.zeros(3, tf.bool), inputs, {"sum": tf.zeros_like(inputs), "steps": 0}

    def step(self, time, inputs, state, training=None, name=None):
        total = state["sum"]
        if time > 0:  # A branch on a tensor needs AutoGraph.
            total += inputs
        return total, {"sum": total, "steps": state["steps"] + 1}, inputs, time == [2, 0, 1]


class SummingDecoder(Summing, seq2seq.Decoder):
    pass


class SummingLayer(Summing, seq2seq.BaseDecoder):
    def finalize(self, outputs, final_state, sequence_lengths):
        raise NotImplementedError


@pytest.mark.parametrize("wrap", [lambda f: f, tf.function], ids=["eager", "graph"])
@pytest.mark.parametrize("as_layer", [False, True])
def test_own_decoder(as_layer, wrap):
    first, layer = INPUTS[:, 0], SummingLayer()
    run = wrap(lambda: layer(first) if as_layer else seq2seq.dynamic_decode(SummingDecoder()))
    expected = first[:, None] * np.arange(3, dtype="float32")[:, None]
    assert_same(run(), (expected, {"sum": 2 * first, "steps": 3}, np.r_[3, 1, 2]))


def test_fixed_length_for_tflite():
    decoder = teacher()
    outputs, _, _ = seq2seq.dynamic_decode(
        decoder, maximum_iterations=6, enable_tflite_convertible=True, decoder_init_input=INPUTS
    )
    assert outputs.sample_id.shape == (3, 6, 1)
    expected = tf.pad(decoder(INPUTS)[0].rnn_output, [[0, 0], [0, 2], [0, 0]])
    assert_same(outputs.rnn_output, expected)


def greedy(**options):
    return seq2seq.BasicDecoder(L.GRUCell(2), seq2seq.GreedyEmbeddingSampler(), **options)


BAD_CALLS = [
    ("maximum_iterations", lambda: teacher(maximum_iterations=0)(INPUTS)),
    ("maximum_iterations", lambda: teacher(maximum_iterations=[2])(INPUTS)),
    (
        "maximum_iterations",
        lambda: tf.function(greedy(), jit_compile=True)(tf.eye(2), start_tokens=[0], end_token=1),
    ),
    ("sequence_length", lambda: teacher()(INPUTS, sequence_length=[5, 1, 1])),
    ("sequence_length", lambda: teacher()(INPUTS, sequence_length=[1, -1, 1])),
    ("sequence_length", lambda: teacher()(INPUTS, sequence_length=[1, 1])),
    ("mask", lambda: teacher()(INPUTS, sequence_length=LENGTHS, mask=MASK)),
    ("mask", lambda: teacher()(INPUTS, mask=~MASK)),
    ("mask", lambda: teacher()(INPUTS, mask=MASK[:, :2])),
    ("embedding", lambda: greedy()(None, start_tokens=[0], end_token=1)),
    ("start_tokens", lambda: greedy()(tf.eye(2), end_token=1)),
    ("end_token", lambda: greedy()(tf.eye(2), start_tokens=[0], end_token=[1])),
    ("sampler", lambda: seq2seq.BasicDecoder(L.GRUCell(2), None)),
    ("decoder", lambda: seq2seq.dynamic_decode(L.GRUCell(2))),
]


@pytest.mark.parametrize("name, call", BAD_CALLS, ids=[name for name, _ in BAD_CALLS])
def test_bad_input_is_named(name, call):
    with pytest.raises((ValueError, TypeError), match=f"`{name}`"):
        call()
