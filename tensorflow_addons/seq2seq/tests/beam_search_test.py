import itertools

import numpy as np
import pytest
import tensorflow as tf
from scipy import special

from tensorflow_addons import seq2seq
from tensorflow_addons.seq2seq.tests.parts import END, UNITS, L, assert_same, normal, randomize

VOCAB, STEPS = 3, 3
MEMORY, LENGTHS, TABLE = normal(2, 4, 2), np.array([4, 2]), normal(VOCAB, 2, seed=1)


class Model:
    def __init__(self, seed=0):
        self.attention = seq2seq.LuongAttention(UNITS, MEMORY)
        self.cell = seq2seq.AttentionWrapper(L.LSTMCell(UNITS), self.attention, 3, True)
        self.head = L.Dense(VOCAB)
        self.teacher = seq2seq.BasicDecoder(self.cell, seq2seq.TrainingSampler(), self.head)
        self.teacher(MEMORY)
        randomize(self.teacher, seed=seed)

    def force(self, example, tokens):
        """The log probability and the alignments of each step of the given sequences."""
        rows = [example] * len(tokens)
        self.attention.setup_memory(tf.gather(MEMORY, rows), LENGTHS[rows])
        fed = np.pad(tokens, [[0, 0], [1, 0]])[:, :-1]
        outputs, state, _ = self.teacher(tf.gather(TABLE, fed))
        log_probs = special.log_softmax(outputs.rnn_output.numpy(), -1)
        history = state.alignment_history.stack().numpy().transpose(1, 0, 2)
        return np.take_along_axis(log_probs, tokens[..., None], -1)[..., 0], history

    def search(self, width, rows=(0, 1), steps=STEPS, **options):
        memory = tf.gather(MEMORY, rows), LENGTHS[list(rows)]
        self.attention.setup_memory(*seq2seq.tile_batch(memory, width))
        decoder = seq2seq.BeamSearchDecoder(
            self.cell, width, output_layer=self.head, maximum_iterations=steps, **options
        )
        return decoder(TABLE, [0] * len(rows), END, self.cell.get_initial_state())


@pytest.fixture(scope="module")
def model():
    return Model()


def length_of(tokens):
    return list(tokens).index(END) + 1 if END in tokens else len(tokens)


def all_sequences():
    every = itertools.product(range(VOCAB), repeat=STEPS)
    return np.array(sorted({(*s[: length_of(s)], *[END] * STEPS)[:STEPS] for s in every}))


@pytest.mark.parametrize("length_weight, coverage_weight", [(0, 0), (0.9, 0), (0.5, 0.4)])
def test_wide_search_equals_exhaustive_search(model, length_weight, coverage_weight):
    sequences = all_sequences()
    outputs, state, lengths = model.search(
        len(sequences) + 2,
        length_penalty_weight=length_weight,
        coverage_penalty_weight=coverage_weight,
    )
    sizes = np.array([length_of(tokens) for tokens in sequences])
    counts = np.arange(STEPS) < sizes[:, None]
    for example in range(2):
        log_probs, history = model.force(example, sequences)
        total = (log_probs * counts).sum(1)
        just_ended = (sizes == STEPS) & (sequences[:, -1] == END)
        attention = (history * counts[..., None]).sum(1)[:, : LENGTHS[example]]
        coverage = np.log(np.minimum(attention, 1)).sum(1) * (sizes < STEPS)
        scores = total / ((5 + sizes - just_ended) / 6) ** length_weight
        scores += coverage_weight * coverage
        order = np.argsort(-scores)

        found = outputs.predicted_ids[example].numpy().T
        assert_same((found[:-2], lengths[example, :-2]), (sequences[order], sizes[order]))
        assert_same(state.log_probs[example], np.r_[total[order], -np.inf, -np.inf], 1e-4)
        last_scores = outputs.beam_search_decoder_output.scores[example, -1, :-2]
        assert_same(last_scores, scores[order], 1e-4)
        assert state.finished.numpy()[example, -2:].all()


def test_narrow_search_keeps_the_best_prefixes(model):
    outputs, _, _ = model.search(2, rows=[0])
    beams = [()]
    for _ in range(STEPS):
        grown = [(*b, t) for b in beams for t in ([END] if END in b else range(VOCAB))]
        log_probs, _ = model.force(0, np.array(grown))
        totals = [row[: length_of(beam)].sum() for row, beam in zip(log_probs, grown, strict=True)]
        beams = [grown[i] for i in np.argsort(totals)[::-1][:2]]
    assert_same(outputs.predicted_ids[0], np.array(beams).T)


def test_each_beam_has_its_own_alignments(model):
    outputs, state, _ = model.search(4)
    history = state.cell_state.alignment_history.numpy().reshape(STEPS, 2, 4, -1)
    for example in range(2):
        _, expected = model.force(example, outputs.predicted_ids[example].numpy().T)
        assert_same(history[:, example], expected.transpose(1, 0, 2))
    _, state, _ = model.search(4, reorder_tensor_arrays=False)
    assert isinstance(state.cell_state.alignment_history, tf.TensorArray)


def test_a_stored_choice_of_reordering_is_dropped():
    config = seq2seq.BeamSearchDecoder(L.GRUCell(2), 3).get_config()
    opened = seq2seq.BeamSearchDecoder.from_config({**config, "exact_reordering": False})
    assert opened.get_config().keys() == config.keys()


def test_beams_that_change_places_after_finishing_stay_with_their_scores():
    # Tokens 4 and 5 never end. After 0, the beam (2, END) passes (END,) a step after it ends.
    table = np.full((6, 6), 1e-9, "float32")
    table[0, [1, 2]], table[2, [1, 3]], table[4:, 4:] = [0.5, 0.5], [0.9, 0.1], 0.5
    cell = L.SimpleRNNCell(6, None, False, "identity", "zeros")
    decoder = seq2seq.BeamSearchDecoder(cell, 2, length_penalty_weight=2.0, maximum_iterations=4)
    outputs, _, lengths = decoder(np.log(table), [0, 4], END, None)
    assert outputs.beam_search_decoder_output.parent_ids[0, 2].numpy().tolist() == [1, 0]
    assert outputs.predicted_ids[0, 0].numpy().tolist() == [2, END]
    assert lengths[0].numpy().tolist() == [2, 1]


def test_all_scores_hold_the_chosen_ones(model):
    chosen = model.search(2)[0].beam_search_decoder_output
    scores = model.search(2, output_all_scores=True)[0].beam_search_decoder_output.scores
    flat = chosen.parent_ids * VOCAB + chosen.predicted_ids
    assert_same(tf.gather(tf.reshape(scores, [2, STEPS, -1]), flat, batch_dims=2), chosen.scores)


def search(state=None, width=2, **options):
    decoder = seq2seq.BeamSearchDecoder(L.GRUCell(VOCAB), width, maximum_iterations=2, **options)
    return decoder(TABLE, [0, 0], END, state)


@pytest.mark.parametrize(
    "name, options",
    [
        ("initial_state", {"state": tf.zeros((2, VOCAB))}),
        ("beam_width", {"width": 0}),
        ("coverage_penalty_weight", {"coverage_penalty_weight": 0.1}),
        ("length_penalty_weight", {"length_penalty_weight": np.nan}),
    ],
)
def test_bad_input_is_named(name, options):
    with pytest.raises(ValueError, match=f"`{name}`"):
        search(**options)
