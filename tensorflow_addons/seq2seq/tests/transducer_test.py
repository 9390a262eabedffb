"""The searches of a transducer, against exhaustive search, plain loops and the loss."""

import itertools

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special

from tensorflow_addons import losses, seq2seq
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.tests.contract import converters

no_keras = pytest.mark.keras_independent
exhaustive = pytest.mark.exhaustive
SEARCHES = [seq2seq.rnnt_greedy_search, seq2seq.rnnt_beam_search]


class Toy:
    """Its state is a nest, and remembers every label. It runs in NumPy and in TensorFlow."""

    def __init__(self, words=3, blank=-1, seed=0):
        self.rng = np.random.default_rng(seed)
        self.words, self.blank = words, blank % words
        self.embedding, self.mixing = self.rng.normal(size=(2, words, words))

    def encodings(self, lengths):
        values = self.rng.normal(size=(len(lengths), max(lengths), self.words))
        values[..., self.blank] += 1
        return np.where(np.arange(max(lengths))[:, None] < np.c_[lengths][:, None], values, np.nan)

    def predict(self, tokens, state):
        hidden = tf.tanh(tf.gather(self.embedding, tokens) + state["hidden"][0] @ self.mixing)
        return hidden, {"hidden": (hidden,), "count": state["count"] + 1}

    def search(self, search, encodings, lengths, **options):
        batch = tf.shape(encodings)[0]
        state = {
            "hidden": (tf.zeros([batch, self.words], tf.float64),),
            "count": tf.zeros([batch], tf.int32),
        }
        return search(encodings, lengths, self.predict, tf.add, state, **options)

    def log_probs(self, frame, labels):
        hidden = np.zeros(self.words)
        for token in self.blank, *labels:
            hidden = np.tanh(self.embedding[token] + hidden @ self.mixing)
        return special.log_softmax(frame + hidden)

    def alignment_score(self, encodings, labels, frames):
        total = sum(
            self.log_probs(encodings[t], labels[:u])[labels[u]] for u, t in enumerate(frames)
        )
        for t, frame in enumerate(encodings):
            total += self.log_probs(frame, labels[: sum(np.less_equal(frames, t))])[self.blank]
        return total

    def plain_search(self, encodings, width, per_frame):
        """The same pruning on a dict of whole label sequences, without stopping early."""
        beam, ended, step = {(): (0.0, ())}, [], 0
        while beam and len(encodings):
            ways = {}
            for labels, (score, frames) in beam.items():
                t = step - len(labels)
                for word, more in enumerate(self.log_probs(encodings[t], labels)):
                    if word == self.blank:
                        ways.setdefault(labels, []).append((score + more, frames))
                    elif frames.count(t) < per_frame:
                        ways.setdefault((*labels, word), []).append((score + more, (*frames, t)))
            merged = [
                (special.logsumexp([score for score, _ in each]), labels, max(each)[1])
                for labels, each in ways.items()
            ]
            step, beam = step + 1, {}
            for score, labels, frames in sorted(merged, reverse=True)[:width]:
                if step - len(labels) == len(encodings):
                    ended.append((score, labels, frames))
                else:
                    beam[labels] = score, frames
        return sorted(ended, reverse=True)[:width] if len(encodings) else [(0.0, (), ())]


def in_graph(function, *arguments, **options):
    specs = [tf.TensorSpec([None] * np.ndim(x), np.asarray(x).dtype) for x in arguments]
    return tf.function(function, specs, autograph=False, **options)(*arguments)


def assert_found(found, index, score, labels, frames):
    padding = [-1] * (found.labels.shape[-1] - len(labels))
    assert_array_equal(found.labels[index], [*labels, *padding])
    assert_array_equal(found.frames[index], [*frames, *padding])
    assert found.lengths[index] == len(labels)
    assert_allclose(found.scores[index], score, atol=1e-10)


@no_keras
@pytest.mark.parametrize("blank", [-1, 0])
def test_a_wide_beam_finds_every_sequence_with_the_score_of_the_loss(blank):
    toy, lengths = Toy(blank=blank), [4, 1]
    encodings = toy.encodings(lengths)
    options = {"beam_width": 16, "max_length": 3, "blank": blank}
    found = toy.search(seq2seq.rnnt_beam_search, encodings, lengths, **options)
    words = [word for word in range(3) if word != toy.blank]
    sequences = [each for n in range(4) for each in itertools.product(words, repeat=n)]
    for b, length in enumerate(lengths):
        heard, totals = encodings[b, :length], {}
        for labels in sequences:
            alignments = itertools.combinations_with_replacement(range(length), len(labels))
            totals[labels] = special.logsumexp(
                [toy.alignment_score(heard, labels, frames) for frames in alignments]
            )
        ranked = sorted(totals, key=totals.get, reverse=True)
        labels, counts = found.labels[b].numpy(), found.lengths[b].numpy()
        assert [tuple(row[:n]) for row, n in zip(labels, counts, strict=True)] == [*ranked, ()]
        assert_allclose(found.scores[b], [*map(totals.get, ranked), -np.inf])
        logits = [
            [[toy.log_probs(frame, row[:u]) for u in range(4)] for frame in heard]
            for row in labels[:15]
        ]
        loss = losses.rnnt_loss(np.array(logits), labels[:15], [length] * 15, counts[:15], blank)
        assert_allclose(found.scores[b, :15], -loss)


@no_keras
@pytest.mark.parametrize(
    ("width", "words", "jit"),
    [(1, 4, False), (3, 2, False), (5, 4, True), pytest.param(1, 4, True, id="greedy-xla")],
)
def test_narrow_searches_agree_with_plain_loops(width, words, jit):
    toy, lengths = Toy(words, seed=1), np.array([25, 0, 1, 12])
    encodings = toy.encodings(lengths)

    def search(function, **options):
        def run(*inputs):
            return toy.search(function, *inputs, max_symbols_per_frame=2, **options)

        found = in_graph(run, encodings, lengths, jit_compile=jit)
        return tf.nest.map_structure(np.asarray, found)

    beams = None if width == 1 and jit else search(seq2seq.rnnt_beam_search, beam_width=width)
    greedy = search(seq2seq.rnnt_greedy_search) if width == 1 else None
    for b, length in enumerate(lengths):
        expected = toy.plain_search(encodings[b, :length], width, per_frame=2)
        if greedy:
            assert_found(greedy, b, *expected[0])
            assert_allclose(
                greedy.scores[b], toy.alignment_score(encodings[b, :length], *expected[0][1:])
            )
        for place in range(width if beams else 0):
            assert_found(beams, (b, place), *[*expected, *[(-np.inf, (), ())] * width][place])


def stateless(search, encodings, lengths=None, **options):
    """The encodings are the logits."""
    return search(encodings, lengths, lambda tokens, _: (tokens, None), lambda x, _: x, **options)


@no_keras
@pytest.mark.parametrize("search", SEARCHES)
def test_limits_nan_and_empty_input(search):
    options = {"beam_width": 1} if search is seq2seq.rnnt_beam_search else {}
    encodings = np.tile(np.float16([5, 0]), (3, 3, 1))
    encodings[1, 1], encodings[2, 0] = np.nan, [0, -np.inf]
    found = stateless(search, encodings, max_symbols_per_frame=2, max_length=5, **options)
    assert found.scores.dtype == tf.float32
    assert_array_equal(np.squeeze(found.frames), [[0, 0, 1, 1, 2], [-1] * 5, [-1] * 5])
    score = special.log_softmax([5, 0]) @ [5, 3]
    assert_allclose(np.squeeze(found.scores), [score, np.nan, -np.inf], rtol=1e-6)
    assert_array_equal(np.squeeze(stateless(search, encodings[:, :0], **options).scores), [0] * 3)
    assert stateless(search, encodings[:0], **options).labels.shape[0] == 0


@no_keras
@pytest.mark.parametrize("search", SEARCHES)
def test_the_prediction_network_never_gets_the_blank_if_it_has_a_start_token(search):
    seen = []

    def predict(tokens, state):
        seen.extend(tokens.numpy())
        return tokens, state

    encodings = tf.one_hot([[0, 2, 2], [2, 2, 1]], 3)
    search(encodings, None, predict, lambda x, _: x, start_token=7, max_symbols_per_frame=1)
    assert seen[0] == 7 and set(seen) == {0, 1, 7}


@no_keras
@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("encodings", np.zeros((1, 2))),
        ("lengths", [3]),
        ("lengths", [-1]),
        ("lengths", [1, 1]),
        ("blank", 3),
        ("blank", -4),
        ("start_token", 0.5),
        ("max_length", 0),
        ("max_length", 2**31),
        ("max_symbols_per_frame", 0),
        ("max_symbols_per_frame", 2**40),
        ("initial_state", np.zeros((2, 1, 4))),
        ("initial_state", 0.0),
        ("predict_fn", None),
        ("predict_fn", lambda tokens, state: tokens),
        ("joint_fn", lambda heard, said: heard[:, None]),
        ("joint_fn", lambda heard, said: tf.tile(heard, [2, 1])),
    ],
)
def test_bad_arguments_are_named(search, name, value):
    arguments = {
        "encodings": np.zeros((1, 2, 3)),
        "lengths": [2],
        "predict_fn": lambda tokens, state: (tokens, state),
        "joint_fn": lambda heard, said: heard,
    }
    with pytest.raises((TypeError, ValueError), match=f"`{name}"):
        search(**{**arguments, name: value})


@no_keras
def test_a_bad_length_in_a_graph_is_an_error_or_spoils_the_result():
    def run(lengths):
        return stateless(seq2seq.rnnt_greedy_search, tf.ones((1, 2, 3)), lengths)

    with pytest.raises(tf.errors.InvalidArgumentError, match="`lengths`"):
        in_graph(run, np.array([3]))
    found = in_graph(run, np.array([3]), jit_compile=True)
    assert np.isnan(found.scores[0]) and found.lengths[0] == -1


@no_keras
@pytest.mark.parametrize("search", [SEARCHES[0], pytest.param(SEARCHES[1], marks=exhaustive)])
def test_under_xla_the_data_may_size_the_frames_but_not_the_batch(search):
    encodings, keep = np.random.default_rng(0).normal(size=(3, 3, 3)), np.array([True, False, True])

    def run(axis):
        def cut(encodings, keep):
            return stateless(search, tf.boolean_mask(encodings, keep, axis), max_length=4)

        return in_graph(cut, encodings, keep, jit_compile=True)

    assert_same(run(1), stateless(search, encodings[:, keep], max_length=4))
    with pytest.raises(tf.errors.InvalidArgumentError, match="the_batch_of_encodings"):
        run(0)


class Recognizer(keras.layers.Layer):
    def __init__(self, search, **options):
        super().__init__(**options)
        self.search, self.embedding = search, keras.layers.Embedding(5, 3, "normal", **options)
        self.cell, self.dense = (
            keras.layers.LSTMCell(3, **options),
            keras.layers.Dense(5, **options),
        )

    def call(self, encodings):
        def predict(tokens, state):
            return self.cell(self.embedding(tokens) * 50, state)

        def joint(heard, said):
            return self.dense(heard + said)

        state = [tf.zeros([tf.shape(encodings)[0], 3], encodings.dtype)] * 2
        return list(self.search(encodings, None, predict, joint, state, max_symbols_per_frame=2))


def assert_same(found, expected):
    assert np.max(expected[1]) > 0
    for got, wanted in zip(found, expected, strict=True):
        assert_allclose(got, wanted, rtol=1e-4)


@pytest.mark.parametrize("search", [SEARCHES[0], pytest.param(SEARCHES[1], marks=exhaustive)])
def test_an_lstm_is_exported_for_any_size_and_converts_to_tflite(search, tmp_path):
    keras.utils.set_random_seed(0)
    inputs = keras.Input([None, 3])
    with pytest.raises(TypeError, match="`encodings`"):
        stateless(search, inputs)
    model = keras.Model(inputs, Recognizer(search)(inputs))
    model.export(str(tmp_path))
    served = tf.saved_model.load(str(tmp_path))
    flatbuffer = tf.lite.TFLiteConverter.from_saved_model(str(tmp_path)).convert()
    for shape in (2, 4, 3), (1, 6, 3):
        encodings = np.random.standard_normal(shape).astype("float32")
        expected = model(encodings)
        assert_same(served.serve(encodings), expected)
        assert_same(converters.run_tflite(flatbuffer, encodings), expected)


@exhaustive
@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize("batched", [[], [0]])
def test_an_lstm_runs_in_onnx(search, batched):
    keras.utils.set_random_seed(0)
    layer, encodings = Recognizer(search), np.random.standard_normal((2, 4, 3)).astype("float32")
    expected = layer(encodings)
    assert_same(converters.converted("ONNX", layer, [encodings], batched), expected)


@exhaustive
def test_an_lstm_in_mixed_precision_gives_float32_scores():
    layer = Recognizer(seq2seq.rnnt_beam_search, dtype="mixed_bfloat16")
    _, lengths, scores, _ = tf.function(layer)(tf.ones((2, 3, 3)))
    assert scores.dtype == tf.float32 and lengths.shape == (2, 4)
    assert np.isfinite(scores).all() and (np.diff(scores) <= 0).all()
