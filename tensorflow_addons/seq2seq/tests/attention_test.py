import json

import numpy as np
import pytest
import tensorflow as tf
from scipy import special

from tensorflow_addons import seq2seq
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons.seq2seq.tests import oracles
from tensorflow_addons.seq2seq.tests.parts import UNITS, L, assert_same, normal, randomize

MEMORY, LENGTHS, QUERY = normal(3, 5, 2), np.array([5, 2, 0]), normal(3, UNITS, seed=1)
MASK = np.arange(5) < LENGTHS[:, None]
MECHANISMS = {
    "luong": (seq2seq.LuongAttention, {}),
    "scaled": (seq2seq.LuongAttention, {"scale": True}),
    "hardmax": (seq2seq.LuongAttention, {"probability_fn": "hardmax"}),
    "bahdanau": (seq2seq.BahdanauAttention, {"kernel_initializer": "ones"}),
    "normalized": (seq2seq.BahdanauAttention, {"normalize": True}),
    "luong-monotonic": (seq2seq.LuongMonotonicAttention, {"scale": True, "score_bias_init": -1}),
    "bahdanau-monotonic": (seq2seq.BahdanauMonotonicAttention, {"normalize": True}),
    "hard": (seq2seq.BahdanauMonotonicAttention, {"mode": "hard"}),
}


def query(mechanism, state=None):
    state = mechanism.initial_state(3, mechanism.compute_dtype) if state is None else state
    return mechanism([QUERY, state])[0]


def expected_alignments(m):
    def get(name, default=None):
        value = getattr(m, name, None)
        return default if value is None else value.numpy()

    keys = MEMORY.numpy() @ m.memory_layer.get_weights()[0]
    if m.query_layer is None:
        score = np.einsum("btu,bu->bt", keys, QUERY) * get("attention_g", 1)
    else:
        v = get("attention_v")
        v = v * get("attention_g") / np.linalg.norm(v) if m.normalize else v
        projected = QUERY.numpy() @ m.query_layer.get_weights()[0] + get("attention_b", 0)
        score = np.tanh(keys + projected[:, None]) @ v
    score = np.where(MASK, score + get("attention_score_bias", 0), -1e30)
    if hasattr(m, "mode"):
        stop = (score > 0) * 1.0 if m.mode == "hard" else special.expit(score)
        return oracles.monotonic(stop, np.eye(5)[[0, 0, 0]])
    is_hard = m.probability_fn_name == "hardmax"
    return MASK * (np.eye(5)[score.argmax(1)] if is_hard else special.softmax(score, 1))


@pytest.mark.parametrize("dtype", ["float32", "float64", "mixed_float16", "mixed_bfloat16"])
@pytest.mark.parametrize("name", MECHANISMS)
def test_alignments_follow_the_formulas_whatever_the_padding_holds(name, dtype):
    cls, options = MECHANISMS[name]
    mechanism = cls(UNITS, MEMORY, dtype=dtype, **options)
    query(mechanism)
    randomize(mechanism, 0.5)
    mechanism.setup_memory(tf.where(MASK[..., None], MEMORY, np.nan), LENGTHS)
    alignments = query(mechanism)
    assert alignments.dtype == mechanism.compute_dtype
    assert_same(alignments, expected_alignments(mechanism), 2e-2 if "mixed" in dtype else 1e-5)


@pytest.mark.parametrize("name", MECHANISMS)
def test_config_round_trip_and_weights_made_once(name):
    cls, options = MECHANISMS[name]
    mechanism = cls(UNITS, MEMORY, LENGTHS, **options)
    expected, weights = query(mechanism), list(map(id, mechanism.weights))
    copy = cls.from_config(json.loads(json.dumps(mechanism.get_config())))
    assert not copy.memory_initialized
    copy.setup_memory(MEMORY)
    query(copy)
    copy.set_weights(mechanism.get_weights())
    copy.setup_memory(MEMORY, memory_mask=MASK)
    assert_same(query(copy), expected)

    mechanism.setup_memory(normal(3, 7, 2))
    mechanism.build(None)
    assert query(mechanism).shape == (3, 7)
    assert list(map(id, mechanism.weights)) == weights


def test_keras_mask_of_the_memory_applies_and_arguments_stay_untouched():
    memory = L.Embedding(4, 2, mask_zero=True)(tf.constant([[1, 2, 0], [3, 0, 0], [1, 1, 1]]))
    inputs = [QUERY, tf.zeros((3, 3))]
    alignments, _ = seq2seq.LuongAttention(UNITS, memory)(inputs)
    assert (alignments.numpy() > 0).sum(1).tolist() == [2, 1, 3]
    assert len(inputs) == 2


def test_sigmoid_noise_varies_the_alignments():
    mechanism = seq2seq.LuongMonotonicAttention(UNITS, MEMORY, sigmoid_noise=1.0)
    assert not np.allclose(query(mechanism), query(mechanism))
    mechanism.sigmoid_noise = 0.0
    assert_same(query(mechanism), query(mechanism))


def test_own_mechanism():
    class Nearest(seq2seq.AttentionMechanism):
        def _calculate_attention(self, query, state):
            score = -tf.reduce_sum((self.keys - query[:, None, :2]) ** 2, -1)
            return self.probability_fn(score, state), state + 1

    mechanism = Nearest(MEMORY, lambda score, _: tf.nn.softmax(score), None, None, [5, 2, 1])
    wrapper = seq2seq.AttentionWrapper(L.GRUCell(UNITS), mechanism)
    output, state = wrapper(QUERY, wrapper.get_initial_state(QUERY))
    assert_same(output[2], MEMORY[2, 0])
    assert_same(state.attention_state, np.ones((3, 5)))


@pytest.mark.parametrize("output_attention", [True, False])
def test_wrapper_step_with_two_mechanisms(output_attention):
    mechanisms = [cls(UNITS, MEMORY, LENGTHS) for cls, _ in map(MECHANISMS.get, ["luong", "hard"])]
    cell, layers = L.LSTMCell(UNITS), [L.Dense(2), keras.Sequential([L.Dense(3), L.ReLU()])]
    wrapper = seq2seq.AttentionWrapper(
        cell, mechanisms, None, True, output_attention=output_attention, attention_layer=layers
    )
    first = wrapper.get_initial_state(QUERY).clone(attention=normal(3, 5))
    output, state = wrapper(QUERY, first)

    hidden, cell_state = cell(tf.concat([QUERY, first.attention], 1), first.cell_state)
    alignments = [m([hidden, s])[0] for m, s in zip(mechanisms, first.attention_state, strict=True)]
    contexts = [np.einsum("bt,btd->bd", a, MEMORY) for a in alignments]
    vectors = [f(tf.concat([hidden, c], 1)) for f, c in zip(layers, contexts, strict=True)]
    attention = tf.concat(vectors, 1)
    assert_same(output, attention if output_attention else hidden)
    histories = [a[None] for a in alignments]
    assert_same(state, (cell_state, attention, alignments, histories, alignments))
    assert wrapper.output_size == output.shape[1]
    assert wrapper.state_size == ([UNITS, UNITS], 5, (5, 5), (5, 5), (5, 5))


def test_wrapper_hooks():
    start = normal(3, UNITS, seed=2)
    cell = L.GRUCell(UNITS)
    wrapper = seq2seq.AttentionWrapper(
        cell,
        seq2seq.LuongAttention(UNITS, MEMORY),
        cell_input_fn=lambda inputs, attention: -inputs,
        initial_cell_state=start,
        attention_fn=lambda mechanism, output, state, layer: (output[:, :2], state, state),
    )
    output, _ = wrapper(QUERY, wrapper.get_initial_state(3))
    assert_same(output, cell(-QUERY, start)[0][:, :2])
    with pytest.raises(NotImplementedError, match="`cell_input_fn`"):
        wrapper.get_config()


@pytest.mark.skipif(KERAS_3, reason="its RNN layer refuses nested states")
def test_wrapper_in_an_rnn_layer():
    wrapper = seq2seq.AttentionWrapper(L.LSTMCell(UNITS), seq2seq.LuongAttention(UNITS, MEMORY))
    outputs, _, _ = seq2seq.BasicDecoder(wrapper, seq2seq.TrainingSampler())(MEMORY)
    assert_same(L.RNN(wrapper, return_sequences=True)(MEMORY), outputs.rnn_output)


@pytest.mark.skipif(KERAS_3, reason="its RNN layer refuses nested states")
def test_an_rnn_layer_refuses_a_symbolic_memory():
    inputs, attention = L.Input(MEMORY.shape[1:]), seq2seq.LuongAttention(UNITS)
    attention(inputs, setup_memory=True)
    with pytest.raises(ValueError, match="symbolic `memory`"):
        L.RNN(seq2seq.AttentionWrapper(L.LSTMCell(UNITS), attention))(inputs)


def wrap(*args, memory=MEMORY, **kwargs):
    mechanism = seq2seq.LuongAttention(UNITS, memory)
    return seq2seq.AttentionWrapper(L.GRUCell(UNITS), mechanism, *args, **kwargs)


BAD_CALLS = [
    ("units", lambda: seq2seq.LuongAttention(0)),
    ("probability_fn", lambda: seq2seq.BahdanauAttention(2, probability_fn="sparsemax")),
    ("mode", lambda: seq2seq.LuongMonotonicAttention(2, mode="soft")),
    ("sigmoid_noise", lambda: seq2seq.LuongMonotonicAttention(2, sigmoid_noise=-1)),
    ("memory_sequence_length", lambda: seq2seq.LuongAttention(2, MEMORY, [1, -1, 1])),
    ("memory_sequence_length", lambda: seq2seq.LuongAttention(2, MEMORY, [1, 1])),
    ("memory_mask", lambda: seq2seq.LuongAttention(2).setup_memory(MEMORY, LENGTHS, MASK)),
    ("memory_mask", lambda: seq2seq.LuongAttention(2).setup_memory(MEMORY, None, MASK[:, :1])),
    ("query", lambda: query(seq2seq.LuongAttention(UNITS + 1, MEMORY))),
    ("memory", lambda: wrap(memory=None).get_initial_state(QUERY)),
    ("batch_size", lambda: wrap().get_initial_state(batch_size=6)),
    ("attention_layer", lambda: wrap(2, attention_layer=L.Dense(2))),
    ("attention_layer_size", lambda: wrap([2, 2])),
    ("attention_mechanism", lambda: seq2seq.AttentionWrapper(L.GRUCell(2), L.Dense(2))),
    ("cell", lambda: seq2seq.AttentionWrapper(L.Dense(2), seq2seq.LuongAttention(2))),
    ("state", lambda: wrap()(QUERY, [QUERY])),
    ("cell_state", lambda: wrap().get_initial_state(QUERY).clone(cell_state=QUERY[:1])),
]


@pytest.mark.parametrize("name, call", BAD_CALLS, ids=[name for name, _ in BAD_CALLS])
def test_bad_input_is_named(name, call):
    with pytest.raises((ValueError, TypeError), match=f"`{name}`"):
        call()
