"""The CRF functions, against enumeration of all paths."""

import itertools

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special

from tensorflow_addons import text
from tensorflow_addons.tests import support
from tensorflow_addons.text._crf.crf_op import _LIBRARY as LIBRARY

pytestmark = pytest.mark.keras_independent

LENGTHS = np.array([4, 0, 1, 3])
MASK = np.arange(4) < LENGTHS[:, None]


def batch(scale=1.0, forbidden=0.0, dtype="float64"):
    """Scores, transitions and tags, with NaN and bad tags in the padding."""
    rng = np.random.default_rng(0)
    scores, transitions = scale * rng.normal(size=(4, 4, 3)), scale * rng.normal(size=(3, 3))
    transitions[rng.random((3, 3)) < forbidden] = -np.inf
    scores[~MASK] = np.nan
    tags = np.where(MASK, rng.integers(3, size=(4, 4)), 99)
    return scores.astype(dtype), transitions.astype(dtype), tags


def enumerate_paths(scores, transitions):
    """Every path of one sequence, with its score and its one-hot tags."""
    paths = np.array(list(itertools.product(range(3), repeat=len(scores))), int)
    totals = scores[np.arange(len(scores)), paths].sum(1, "float64")
    totals += transitions[paths[:, :-1], paths[:, 1:]].sum(1, "float64")
    return paths, totals, np.eye(3)[paths]


def value_and_gradients(function, scores, transitions):
    inputs = [tf.constant(scores), tf.constant(transitions)]
    with tf.GradientTape() as tape:
        tape.watch(inputs)
        value = function(*inputs)
    return [y.numpy() for y in (value, *tape.gradient(value, inputs, unconnected_gradients="zero"))]


@pytest.mark.parametrize(("dtype", "limit"), [("float32", 2e-5), ("float64", 1e-10)])
@pytest.mark.parametrize(("scale", "forbidden"), [(1, 0), (1, 0.4), (60, 0.2), (1e4, 0), (1, 1)])
def test_against_all_paths(scale, forbidden, dtype, limit, implementation):
    scores, transitions, tags = batch(scale, forbidden, dtype)
    norms, marginals, d_transitions = value_and_gradients(
        lambda x, t: text.crf_log_norm(x, LENGTHS, t), scores, transitions
    )
    likelihoods, *d_likelihoods = value_and_gradients(
        lambda x, t: text.crf_log_likelihood(x, tags, LENGTHS, t)[0], scores, transitions
    )
    decoded, best = text.crf_decode(scores, transitions, LENGTHS)
    given_scores, *counts = value_and_gradients(
        lambda x, t: text.crf_sequence_score(x, tags, LENGTHS, t), scores, transitions
    )
    expected_marginals, expected_counts = np.zeros(scores.shape), np.zeros((3, 3))
    for i, n in enumerate(LENGTHS):
        paths, totals, one_hot = enumerate_paths(scores[i, :n], transitions)
        norm, own = special.logsumexp(totals), totals[(paths == tags[i, :n]).all(1)][0]
        likelihood = own - norm if norm > -np.inf else norm
        actual = [norms[i], best[i], given_scores[i], likelihoods[i]]
        assert_allclose(actual, [norm, totals.max(), own, likelihood], limit, limit)
        if norm > -np.inf:
            assert_array_equal(decoded[i], np.pad(paths[totals.argmax()], (0, 4 - n)))
            p = np.exp(totals - norm)
            expected_marginals[i, :n] = np.einsum("p,ptj->tj", p, one_hot)
            expected_counts += np.einsum("p,pti,ptj->ij", p, one_hot[:, :-1], one_hot[:, 1:])
    assert_allclose(marginals, expected_marginals, atol=limit)
    assert_allclose(d_transitions, expected_counts, atol=limit)
    assert_allclose(d_likelihoods[0], counts[0] - expected_marginals, atol=limit)
    assert_allclose(d_likelihoods[1], counts[1] - expected_counts, atol=limit)


def test_a_huge_shift_of_a_long_sequence_costs_no_accuracy(implementation):
    rng = np.random.default_rng(0)
    scores, transitions = rng.integers(-8, 8, (1, 30, 3)) / 4, rng.integers(-8, 8, (3, 3)) / 4
    tags = rng.integers(3, size=(1, 30))

    def results(x):
        likelihood = value_and_gradients(
            lambda x, t: text.crf_log_likelihood(x, tags, [30], t)[0], x, transitions
        )
        return [*likelihood, text.crf_decode(x, transitions, [30])[0]]

    for actual, exact in zip(results(np.float32(scores + 1e6)), results(scores), strict=True):
        assert_allclose(actual, exact, rtol=1e-5, atol=1e-5)


def test_allowed_tags(implementation):
    scores, transitions, tags = batch()
    allowed = (np.arange(3) == tags[..., None]) | (MASK[..., None] & (np.arange(3) == 1))
    total, marginals, _ = value_and_gradients(
        lambda x, t: text.crf_multitag_sequence_score(x, allowed, LENGTHS, t), scores, transitions
    )
    _, best = text.crf_constrained_decode(scores, allowed, transitions, LENGTHS)
    for i, n in enumerate(LENGTHS):
        paths, totals, _ = enumerate_paths(scores[i, :n], transitions)
        totals = totals[allowed[i, np.arange(n), paths].all(1)]
        assert_allclose([total[i], best[i]], [special.logsumexp(totals), totals.max()])
    assert_allclose(marginals.sum(2), MASK)
    assert not marginals[~allowed].any()


def test_ties_integers_and_the_gradient_of_the_best_score(implementation):
    tags, best = text.crf_decode([[[1, 1], [0, 2], [3, 3]]], [[0, 0], [0, 0]], [3])
    assert (tags.numpy().tolist(), best.numpy().tolist(), best.dtype) == (
        [[0, 1, 0]],
        [6],
        tf.int32,
    )
    scores, transitions, _ = batch()
    tags = text.crf_decode(scores, transitions, LENGTHS)[0]
    _, d_scores, _ = value_and_gradients(
        lambda x, t: text.crf_decode(x, t, LENGTHS)[1], scores, transitions
    )
    assert_array_equal(d_scores, np.eye(3)[tags] * MASK[..., None])


def test_the_parts_add_up():
    scores, transitions, tags = batch(forbidden=0.2)
    unary = text.crf_unary_score(tags, LENGTHS, scores)
    binary = text.crf_binary_score(np.where(MASK, tags, np.nan), LENGTHS, transitions)
    assert_allclose(unary + binary, text.crf_sequence_score(scores, tags, LENGTHS, transitions))

    scores, lengths = scores[LENGTHS > 0], LENGTHS[LENGTHS > 0]
    alphas = text.crf_forward(scores[:, 1:], scores[:, 0], transitions, lengths)
    assert_allclose(special.logsumexp(alphas, 1), text.crf_log_norm(scores, lengths, transitions))

    decoded, best = text.crf_decode(scores, transitions, lengths)
    pointers, last = text.crf_decode_forward(scores[:, 1:], scores[:, 0], transitions, lengths - 1)
    assert_allclose(np.max(last, 1), best)
    assert not pointers[1].numpy().any()
    earlier = text.crf_decode_backward(pointers[:1, ::-1], decoded[:1, -1:])
    assert_array_equal(earlier[0, ::-1, 0], decoded[0, :-1])
    path, score = text.viterbi_decode(scores[0], transitions)
    assert (path, score) == (decoded[0].numpy().tolist(), pytest.approx(float(best[0])))
    assert text.viterbi_decode(scores[0, :0], transitions) == ([], 0)


def test_transitions_are_made_or_handed_back():
    scores, _, tags = batch(dtype="float32")
    first, made = text.crf_log_likelihood(scores, tags, LENGTHS)
    again, same = text.crf_log_likelihood(scores, tags, LENGTHS, made)
    assert isinstance(made, tf.Variable)
    assert same is made
    assert_array_equal(first, again)


def test_other_forms_of_lengths_tags_and_bitmaps():
    x, t, y = np.zeros((2, 3, 2)), np.zeros((2, 2)), np.eye(2, 3, dtype=bool)
    assert_allclose(text.crf_log_likelihood(x, y, [3], t)[0], [-np.log(8)] * 2)
    assert_array_equal(text.crf_unary_score(y, [3], x + np.arange(2)), [1, 1])
    bitmap = np.stack([y, np.ones_like(y)], -1).astype("float32")
    assert_allclose(text.crf_multitag_sequence_score(x, bitmap, [3, 3], t), [np.log(2)] * 2)


X, T = np.zeros((1, 2, 3), "float32"), np.zeros((3, 3), "float32")
SCORERS = [
    lambda y, n: text.crf_sequence_score(X, y, n, T),
    lambda y, n: text.crf_unary_score(y, n, X),
    lambda y, n: text.crf_binary_score(y, n, T),
    lambda y, n: text.crf_log_likelihood(X, y, n, T)[0],
]


@pytest.mark.parametrize("score", SCORERS)
def test_bad_tags_and_lengths_are_errors_in_graphs_too(score):
    specs = [tf.TensorSpec([None, None], tf.int64), tf.TensorSpec([None], tf.int64)]
    for function in score, tf.function(score, specs, autograph=False):
        for tags, length, name in ([0, 3], 2, "tag_i"), ([-1, 0], 2, "tag_i"), ([0, 0], 3, "seq"):
            with support.preferring("python"), pytest.raises(support.CLEAR_ERROR, match=f"`{name}"):
                function([tags], [length])


def test_in_python_a_bad_tag_gives_nan_under_xla():
    compiled = tf.function(
        lambda y: [f(y, [2]) for f in SCORERS], jit_compile=True, autograph=False
    )
    with support.preferring("python"):
        assert np.isnan(compiled(tf.constant([[0, 3]]))).all()


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("tag_bitmap", lambda: text.crf_filtered_inputs(X, np.ones((1, 2, 2), bool))),
        ("tag_bitmap", lambda: text.crf_constrained_decode(X, tf.ones(X.shape), T, [2])),
        ("tag_indices", lambda: text.crf_unary_score(np.array([[0, 0.5]]), [2], X)),
        ("state", lambda: text.crf_forward(X, X[0], T, [2])),
        ("sequence_lengths", lambda: text.crf_forward(X, X[:, 0], T, [4])),
        ("transition_params", lambda: text.crf_decode_forward(X, X[:, 0], T[:2], [2])),
        ("transition_params", lambda: text.crf_binary_score([[0, 0]], [2], T[:2])),
        ("transition_params", lambda: text.crf_decode(X.astype(int), T, [2])),
        ("transition_params", lambda: text.viterbi_decode(X[0], T[:1])),
        ("state", lambda: text.crf_decode_backward(X, [[3]])),
        ("inputs", lambda: text.crf_decode_backward(X - 1, [[0]])),
        ("score", lambda: text.viterbi_decode(X, T)),
    ],
)
def test_bad_arguments_are_named(name, call):
    with pytest.raises(support.CLEAR_ERROR, match=f"`{name}`"):
        call()


def all_results(x, t, y, n):
    return [
        text.crf_log_norm(x, n, t),
        text.crf_log_likelihood(x, y, n, t)[0],
        *text.crf_decode(x, t, n),
    ]


def test_no_steps_and_no_sequences_in_a_graph_of_unknown_ranks(implementation):
    specs = [tf.TensorSpec(None, dtype) for dtype in (tf.float32, tf.float32, tf.int32, tf.int32)]
    traced = tf.function(all_results, specs, autograph=False)
    for size, steps in (2, 0), (0, 2):
        tags, lengths = np.zeros((size, steps), "int32"), np.zeros(size, "int32")
        results = traced(np.ones((size, steps, 3), "float32"), T, tags, lengths)
        expected = lengths, lengths, tags, lengths
        assert [y.numpy().tolist() for y in results] == [y.tolist() for y in expected]


@st.composite
def edge_cases(draw):
    size, steps, tags = (draw(st.sampled_from([2, 3, 1, 0])) for _ in range(3))
    numbers = st.sampled_from([0, 1, -2.5, 200, -(2.0**40), -np.inf] * 8 + [np.inf, np.nan])

    def array(dtype, shape, elements):
        wrong = draw(st.integers(0, 29)) == 7
        return draw(arrays.arrays(dtype, (*shape, 1) if wrong else shape, elements=elements))

    return (
        array("float64", (size, steps, tags), numbers),
        array("float64", (tags, tags), numbers),
        array("int64", (size, steps), st.sampled_from([*range(tags)] * 20 + [-1, tags])),
        array("int64", (size,), st.sampled_from([*range(steps, -1, -1)] * 9 + [-1, steps + 1])),
    )


@settings(max_examples=40, derandomize=True, database=None, deadline=None)
@given(edge_cases())
def test_edge_cases_agree_or_are_refused(case):
    x, t, y, n = case

    def outcome(function):
        try:
            return function()
        except support.CLEAR_ERROR:
            return None

    with support.preferring("python"):
        expected = outcome(lambda: all_results(*case))
    with support.preferring("native"):
        native = outcome(lambda: all_results(*case))
    raw = outcome(lambda: LIBRARY.ops.addons_crf_log_likelihood(x, n, t, y))
    with tf.device("CPU"):  # On a GPU it gives NaN for a bad value.
        gradient = outcome(lambda: LIBRARY.ops.addons_crf_log_likelihood_grad(x, n, t, y, n * 1.0))
    assert (native is None) == (raw is None) == (gradient is None) == (expected is None)
    if expected is not None:
        for actual, wanted in zip([*native, raw], [*expected, expected[1]], strict=True):
            assert_allclose(actual, wanted, rtol=1e-9, atol=1e-3)


@pytest.mark.parametrize("spread", [29.0, 31.0, 150.0])
@pytest.mark.parametrize("lead", [25.0, 95.0, 120.0])
def test_an_unlikely_tag_with_a_likely_transition(spread, lead, implementation):
    scores = np.float32([[[lead, 0, -np.inf], [0, 0, 0], [0, lead, 0]]])
    transitions = np.float32([[0, 0, 0], [spread, spread, spread], [0, 0, 0]])
    _, totals, one_hot = enumerate_paths(np.float64(scores[0]), np.float64(transitions))
    norm, marginals, _ = value_and_gradients(
        lambda x, t: text.crf_log_norm(x, [3], t), scores, transitions
    )
    assert_allclose(norm, [special.logsumexp(totals)], rtol=1e-6)
    assert_allclose(marginals[0], np.tensordot(special.softmax(totals), one_hot, 1), atol=2e-5)
