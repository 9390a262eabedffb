"""Mechanisms, wrappers and decoders called on symbolic Keras tensors."""

import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons import seq2seq
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.seq2seq.tests import parts
from tensorflow_addons.seq2seq.tests.parts import END, SOURCE, TARGET, UNITS, VOCAB, L, assert_same

LENGTHS = (TARGET > 0).sum(1).astype("int32")


def check(forward, arrays, path=None):
    """A functional model made by `forward` gives what that does eagerly, also once reloaded."""
    inputs = [keras.Input([None, *a.shape[2:]][: a.ndim - 1], dtype=a.dtype.name) for a in arrays]
    model = keras.Model(inputs, forward(*inputs))
    parts.randomize(model)
    tensors = [tf.constant(array) for array in arrays]
    found = model(tensors)
    assert_same(found, forward(*tensors))
    if path:
        model.save(path)
        loaded = keras.models.load_model(path)
        assert len(loaded.weights) == len(model.weights)
        assert_same(loaded(tensors), found)
    return model


def test_encoder_and_decoder(tmp_path):
    embed, encoder = L.Embedding(VOCAB, 3), L.LSTM(UNITS, return_state=True)
    decoder = seq2seq.BasicDecoder(L.LSTMCell(UNITS), seq2seq.TrainingSampler(), L.Dense(VOCAB))

    def forward(source, target, lengths):
        _, *state = encoder(embed(source))
        outputs, _, _ = decoder(embed(target), initial_state=state, sequence_length=lengths)
        return outputs.rnn_output

    check(forward, [SOURCE, TARGET, LENGTHS], str(tmp_path / "model.keras"))


def attention_forward():
    embed = L.Embedding(VOCAB, UNITS, mask_zero=True)
    attention = seq2seq.BahdanauMonotonicAttention(3)
    cell = seq2seq.AttentionWrapper(L.GRUCell(UNITS), attention, 3, alignment_history=True)
    decoder = seq2seq.BasicDecoder(cell, seq2seq.TrainingSampler(), L.Dense(VOCAB))

    def forward(source, target):
        memory = embed(source)
        attention(memory, setup_memory=True)
        state = cell.get_initial_state(memory)
        outputs, state, lengths = decoder(embed(target), initial_state=state)
        return [outputs.rnn_output, state.alignment_history, lengths]

    return forward


@pytest.mark.parametrize(
    "name", ["model.keras", pytest.param("model.h5", marks=pytest.mark.exhaustive)]
)
def test_attention_with_keras_masks(name, tmp_path):
    model = check(attention_forward(), [SOURCE, TARGET], str(tmp_path / name))
    _, history, lengths = model([SOURCE, TARGET])
    assert_same(lengths, LENGTHS)
    assert_same(history[0] > 0, SOURCE > 0)


@pytest.mark.exhaustive
def test_fit_and_export(tmp_path):
    inputs = [keras.Input([None], dtype="int32") for _ in range(2)]
    model = keras.Model(inputs, attention_forward()(*inputs)[0])
    model.compile(keras.optimizers.Adam(0.05), seq2seq.SequenceLoss())
    before = model.get_weights()
    losses = model.fit([SOURCE, TARGET], TARGET, epochs=15, verbose=0).history["loss"]
    assert losses[-1] < losses[0] * 0.7
    assert not any(map(np.array_equal, before, model.get_weights()))
    model.export(str(tmp_path))
    loaded = tf.saved_model.load(str(tmp_path))
    assert_same(loaded.serve([SOURCE, TARGET]), model([SOURCE, TARGET]))


def test_beam_search_over_a_tiled_memory(tmp_path):
    embed, encoder = L.Embedding(VOCAB, 3), L.GRU(UNITS, return_sequences=True, return_state=True)
    attention = seq2seq.LuongAttention(UNITS)
    cell = seq2seq.AttentionWrapper(L.GRUCell(UNITS), attention)
    decoder = seq2seq.BeamSearchDecoder(
        cell, 2, L.Embedding(VOCAB, 3), L.Dense(VOCAB), 0.5, 0.1, maximum_iterations=3
    )

    def forward(source, lengths, first):
        memory, last, lengths = seq2seq.tile_batch([*encoder(embed(source)), lengths], 2)
        attention.setup_memory(memory, lengths)
        state = cell.get_initial_state().clone(cell_state=last)
        outputs, state, _ = decoder(None, start_tokens=first, end_token=END, initial_state=state)
        return [outputs.predicted_ids, state.log_probs]

    check(forward, [SOURCE, LENGTHS, TARGET[:, 0]], str(tmp_path / "model.keras"))


def test_greedy_decoder_with_python_arguments():
    embed, encoder = L.Embedding(VOCAB, 3), L.GRU(UNITS)
    sampler = seq2seq.GreedyEmbeddingSampler(embed)
    decoder = seq2seq.BasicDecoder(L.GRUCell(UNITS), sampler, L.Dense(VOCAB), maximum_iterations=3)

    def forward(source, first):
        state = encoder(embed(source))
        return decoder(None, initial_state=state, start_tokens=first, end_token=END)[0].rnn_output

    check(forward, [SOURCE, TARGET[:, 0]])


def test_mechanism_and_wrapper_alone():
    attention, pool = seq2seq.LuongAttention(UNITS, scale=True), L.GlobalAveragePooling1D()
    cell = seq2seq.AttentionWrapper(L.LSTMCell(UNITS), attention, alignment_history=True)

    def forward(memory):
        attention.setup_memory(memory, [4, 2, 1])
        output, state = cell(pool(memory), cell.get_initial_state())
        return [attention([output, state.alignments])[0], state.alignment_history]

    check(forward, [parts.normal(3, 4, UNITS).numpy()])


def test_functions():
    def forward(scores):
        best = seq2seq.hardmax(scores)
        products = seq2seq.safe_cumprod(scores, axis=1, reverse=True)
        return [seq2seq.monotonic_attention(scores, best, "parallel"), products]

    check(forward, [np.random.default_rng(0).uniform(size=(3, 4)).astype("float32")])


def test_real_query_to_a_symbolic_memory_is_refused():
    attention = seq2seq.LuongAttention(UNITS, keras.Input((None, 2)))
    with pytest.raises(ValueError, match="symbolic"):
        attention([tf.ones((1, UNITS)), tf.ones((1, 3))])


def frozen_part(name, x):
    """A part that was made with `trainable=False`, and its output."""
    cell, head, frozen = L.GRUCell(UNITS), L.Dense(UNITS), {"trainable": False}
    if name == "mechanism":
        part = seq2seq.BahdanauAttention(UNITS, x, **frozen)
        return part, part([x[:, 0], x[:, :, 0]])[0]
    if name == "wrapper":
        part = seq2seq.AttentionWrapper(cell, seq2seq.LuongAttention(UNITS, x), UNITS, **frozen)
        return part, part(x[:, 0], part.get_initial_state())[0]
    if name == "decoder":
        part = seq2seq.BasicDecoder(cell, seq2seq.TrainingSampler(), head, **frozen)
        return part, part(x)[0].rnn_output
    embed = L.Embedding(UNITS, 2)
    part = seq2seq.BeamSearchDecoder(cell, 1, embed, head, maximum_iterations=1, **frozen)
    return part, part(None, tf.constant([0]), tf.constant(END), None)[1].log_probs


@pytest.mark.parametrize("name", ["mechanism", "wrapper", "decoder", "search"])
def test_a_part_that_is_made_frozen_gives_its_model_nothing_to_train(name):
    model = keras.Model()
    model.part, _ = frozen_part(name, parts.normal(1, 3, UNITS))
    model.built = True
    assert model.weights and not model.trainable_weights
    model.part.trainable = True
    assert len(model.trainable_weights) == len(model.weights)


@pytest.mark.parametrize("thawed", [False, True])
def test_a_frozen_decoder_opens_with_its_cell_as_it_was_stored(thawed, tmp_path):
    inputs = keras.Input((3, UNITS))
    decoder, outputs = frozen_part("decoder", inputs)
    decoder.cell.trainable = thawed  # As in every file that release 1.0 wrote under Keras 3.
    model = keras.Model(inputs, outputs)
    model.save(tmp_path / "model.keras")
    loaded = keras.models.load_model(tmp_path / "model.keras")
    assert (loaded.layers[-1].trainable, loaded.layers[-1].cell.trainable) == (False, thawed)
    assert len(loaded.trainable_weights) == len(model.trainable_weights)
