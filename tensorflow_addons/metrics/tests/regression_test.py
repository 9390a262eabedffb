"""R-squared, the correlations and the means on awkward data."""

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.metrics import r2_score

from tensorflow_addons import metrics
from tensorflow_addons.metrics.tests.contract_test import OUTPUTS, SCORES, WEIGHTS
from tensorflow_addons.metrics.utils import sample_weight_shape_match

CORRELATIONS = [
    metrics.KendallsTauB,
    metrics.KendallsTauC,
    metrics.SpearmansRank,
    metrics.PearsonsCorrelation,
]


@pytest.mark.parametrize(("offset", "dtype"), [(1e6, "float32"), (1e10, "float64")])
def test_r_square_with_a_large_mean(offset, dtype):
    y_true, y_pred = ((x + offset).astype(dtype) for x in OUTPUTS)
    metric = metrics.RSquare()
    for rows in np.split(np.arange(60), 20):
        metric.update_state(y_true[rows], y_pred[rows])
    assert_allclose(metric.result(), r2_score(np.float64(y_true), np.float64(y_pred)), rtol=1e-5)


def test_r_square_of_constant_targets():
    metric = metrics.RSquare(multioutput="raw_values")
    assert metric.result() == 0
    for weights in SCORES.T:
        metric.update_state(np.full((60, 2), 0.1), np.tile([0.1, 0.2], (60, 1)), weights)
    assert_array_equal(metric.result(), [1, 0])


def test_adjusted_r_square_counts_weighted_examples_not_entries():
    n = np.count_nonzero(WEIGHTS)
    expected = 1 - (1 - r2_score(*OUTPUTS, sample_weight=WEIGHTS)) * (n - 1) / (n - 6)
    metric = metrics.RSquare.from_config(metrics.RSquare(num_regressors=5).get_config())
    assert_allclose(metric(*OUTPUTS, WEIGHTS), expected, rtol=1e-6)
    assert_allclose(metrics.RSquare(num_regressors=59)(*OUTPUTS), r2_score(*OUTPUTS), rtol=1e-6)


def test_r_square_takes_flat_and_column_batches():
    (y_true, y_pred), metric = (x[:, 0] for x in OUTPUTS), metrics.RSquare()
    metric.update_state(y_true[:30], y_pred[:30, None])
    metric.update_state(y_true[30:, None], y_pred[30:])
    assert_allclose(metric.result(), r2_score(y_true, y_pred), rtol=1e-6)
    with pytest.raises(ValueError, match="`y_pred` has outputs"):
        metric.update_state(*OUTPUTS)


@pytest.mark.parametrize("cls", CORRELATIONS)
def test_undefined_correlations_are_nan(cls):
    assert np.isnan(cls().result())
    assert np.isnan(cls()([0.3, 0.3, 0.3], [0.1, 0.5, 0.9], [0.1, 0.2, 0.7]))
    assert np.isnan(cls()([0.1, 0.5, 0.9], [0.1, np.nan, 0.9], [1.0, 1.0, 1.0]))


def test_values_on_and_beyond_the_edges():
    values = np.float32([-np.inf, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 1.0])
    order = np.random.default_rng(0).permutation(10)
    metric = metrics.PearsonsCorrelation(0, 1, 0, 1, 11, 11)
    assert_allclose(metric(values, values[order]), stats.pearsonr(range(10), order)[0], rtol=1e-6)


@pytest.mark.parametrize(("cls", "mean"), [(metrics.GeometricMean, 4), (metrics.HarmonicMean, 3.2)])
def test_means_with_zeros(cls, mean):
    assert cls().result() == 0
    assert cls()([2, 8, 0], [1, 1, 1]) == 0
    assert_allclose(cls()([2, 8, 0], [1, 1, 0]), mean, rtol=1e-6)


def test_sample_weight_shape_match():
    assert_array_equal(sample_weight_shape_match(tf.zeros((1, 2)), None), [[1, 1]])
    assert sample_weight_shape_match(tf.zeros((1, 2)), [3]).numpy().tolist() == [[3, 3]]
    assert_array_equal(sample_weight_shape_match(tf.zeros(2), [3, 4]), [3, 4])


def test_a_stored_y_shape_is_dropped():
    r_square = metrics.RSquare.from_config({"name": "r_square", "y_shape": [3]})
    assert_allclose(r_square(*OUTPUTS), r2_score(*OUTPUTS), rtol=1e-6)
    with pytest.raises(TypeError, match="y_shape"):
        metrics.RSquare(y_shape=(3,))


def test_ragged_and_sparse_values():
    values = tf.ragged.constant([[1.0, 2.0], [4.0]])
    assert_allclose(metrics.GeometricMean()(values), 2, rtol=1e-6)
    assert_allclose(metrics.HarmonicMean()(values, [1, 2]), stats.hmean([1, 2, 4, 4]), rtol=1e-6)
    assert_allclose(
        metrics.MeanMetricWrapper(tf.multiply)(values, values, values), 73 / 7, rtol=1e-6
    )
    of_rows = metrics.MeanMetricWrapper(lambda y_true, y_pred: tf.reduce_sum(y_pred, 1))
    with pytest.raises(TypeError, match="`sample_weight` may be ragged only"):
        of_rows(values, values, values)
    of_sparse = metrics.MeanMetricWrapper(lambda y_true, y_pred: y_true.values)
    assert of_sparse(tf.sparse.from_dense([0.0, 3.0]), [0.0, 0.0]) == 3
