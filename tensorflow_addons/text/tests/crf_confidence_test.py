"""Marginals and the k best paths, against enumeration of all paths."""

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special

from tensorflow_addons import text
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.tests import support
from tensorflow_addons.text.tests.crf_test import LENGTHS, batch, enumerate_paths

no_keras = pytest.mark.keras_independent


@no_keras
@pytest.mark.parametrize(("scale", "forbidden"), [(1, 0), (60, 0.4), (1, 1)])
def test_marginals(scale, forbidden, implementation):
    scores, transitions, _ = batch(scale, forbidden)
    expected = np.zeros_like(scores)
    for b, length in enumerate(LENGTHS):
        _, totals, tags = enumerate_paths(scores[b, :length], transitions)
        if totals.max() > -np.inf:
            expected[b, :length] = np.tensordot(special.softmax(totals), tags, 1)
    assert_allclose(text.crf_marginals(scores, transitions, LENGTHS), expected, atol=1e-12)


@no_keras
@pytest.mark.parametrize("k", [1, 7, 100])
@pytest.mark.parametrize(("scale", "forbidden"), [(0, 0), (1, 0.4), (99, 0), (1, 1)])
def test_top_k_with_ties_and_too_few_paths(scale, forbidden, k, implementation):
    scores, transitions, _ = map(np.round, batch(scale, forbidden))
    tags, best = np.zeros((4, k, 4)), np.full((4, k), -np.inf)
    for b, length in enumerate(LENGTHS):
        paths, totals, _ = enumerate_paths(scores[b, :length], transitions)
        order = [i for i in np.lexsort([*paths.T, -totals])[:k] if totals[i] > -np.inf]
        tags[b, : len(order), :length], best[b, : len(order)] = paths[order], totals[order]
    found = text.crf_decode_top_k(scores, transitions, LENGTHS, k)
    assert_array_equal(found[0], tags)
    assert_array_equal(found[1], best)


@no_keras
def test_top_k_of_many_tags_nan_and_no_steps():
    rng = np.random.default_rng(0)
    scores, transitions = rng.normal(size=(2, 3, 130)), rng.normal(size=(130, 130))
    scores[1, 1, 5] = np.nan
    results = []
    for kind in "native", "python":
        with support.only(kind):
            results.append(text.crf_decode_top_k(scores, transitions, [3, 3], 5))
            empty = text.crf_decode_top_k(scores[:, :0], transitions, [0, 0], 2)
        assert_array_equal(empty[1], [[0, -np.inf]] * 2)
    assert_array_equal(results[0][0], results[1][0])
    assert_allclose(results[0][1], results[1][1])
    assert_array_equal(np.isnan(results[0][1]), [[False] * 5, [True] * 5])


def test_the_wrapper_and_its_layer_take_padding_on_either_side():
    base = keras.Sequential([keras.layers.Embedding(9, 4, mask_zero=True)])
    model = text.CRFModelWrapper(base, 3, boundary_initializer="random_normal")
    alone, padded = tf.constant([[5, 2]]), tf.constant([[5, 2, 0], [0, 5, 2]])
    (potentials, _, transitions), _ = model(alone, return_crf_internal=True)
    paths, totals, tags = enumerate_paths(potentials[0].numpy(), transitions.numpy())

    def on_both_sides(x):
        return [np.insert(x, at, 0, axis=1) for at in (2, 0)]

    shares = np.tensordot(special.softmax(totals), tags, 1)
    assert_allclose(model.marginals(padded), np.concatenate(on_both_sides(shares[None])), atol=1e-6)
    found, scores = model.decode_top_k(padded, 4)
    order = np.argsort(-totals)[:4]
    assert_array_equal(found, on_both_sides(paths[order]))
    assert_allclose(scores, [totals[order]] * 2, atol=1e-6)
    assert_allclose(model.crf_layer.marginals(base(alone).numpy())[0], shares, atol=1e-6)
