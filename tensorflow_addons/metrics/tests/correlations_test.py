"""The correlations without a range, against SciPy."""

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose
from scipy import stats

from tensorflow_addons import metrics
from tensorflow_addons._runtime.keras.compat import keras

pytestmark = pytest.mark.keras_independent

ORACLES = {
    metrics.PearsonsCorrelation: stats.pearsonr,
    metrics.SpearmansRank: stats.spearmanr,
    metrics.KendallsTauB: stats.kendalltau,
    metrics.KendallsTauC: lambda x, y: stats.kendalltau(x, y, variant="c"),
}
rng = np.random.default_rng(0)
X = rng.normal(size=4000)
Y = X + rng.normal(size=4000) / 2
DATA = {
    "large_mean": (1e9 + X, -1e6 - Y),
    "heavy_tails": (np.exp(9 * X), 1 / Y),
    "sorted": (np.sort(X), Y[np.argsort(X)]),
    "mostly_zero": (np.maximum(X - 1.5, 0), np.maximum(Y - 1.5, 0)),
    "saturated": (X > 0, 1 / (1 + np.exp(-20 * Y))),
}


@pytest.mark.parametrize("cls", ORACLES)
def test_bins_follow_the_data(cls):
    metric = cls(dtype="float64")
    for name, (x, y) in DATA.items():
        metric.reset_state()
        for rows in np.split(np.arange(4000), 25):
            metric.update_state(np.float64(x[rows]), y[rows])
        # Ties within 256 bins leave out about one pair in 200.
        tolerance = 1e-6 if cls is metrics.PearsonsCorrelation else 0.006
        assert_allclose(metric.result(), ORACLES[cls](x, y)[0], atol=tolerance, err_msg=name)


@pytest.mark.parametrize("cls", ORACLES)
def test_as_many_values_as_bins_are_exact(cls):
    x, y = X[:256].repeat(2), np.tile(Y[:256], 2)
    metric = cls(dtype="float64")
    for rows in np.split(rng.permutation(512), 4):
        metric.update_state(x[rows], y[rows])
    assert_allclose(metric.result(), ORACLES[cls](x, y)[0], rtol=1e-10)


def test_infinite_values_have_ranks():
    assert metrics.SpearmansRank()([-np.inf, 0, 1, np.inf], [4.0, 3, 2, 1]) == -1


def test_a_range_for_one_side_and_one_end_for_the_other():
    metric = metrics.PearsonsCorrelation(0, 2, preds_max=0.5, actual_cutpoints=3)
    assert_allclose(metric(X, Y), stats.pearsonr(X >= 1, np.minimum(Y, 0.5))[0], rtol=1e-6)


@pytest.mark.parametrize("cls", [metrics.PearsonsCorrelation, metrics.KendallsTauB])
def test_examples_that_a_mask_picks_under_xla(cls):
    metric, keep = cls(), X[:400] > 0.3

    @tf.function(jit_compile=True, autograph=False)
    def update(x, y, keep):
        return metric(tf.boolean_mask(x, keep), tf.boolean_mask(y, keep))

    expected = ORACLES[cls](X[:400][keep], Y[:400][keep])[0]
    assert_allclose(update(X[:400], Y[:400], keep), expected, rtol=1e-6)


def test_a_stored_kendalls_tau_opens():
    stored = keras.utils.serialize_keras_object(metrics.KendallsTauB(0, 1, 0, 1))
    stored.update(
        module="tensorflow_addons.metrics.kendalls_tau",
        class_name="KendallsTau",
        registered_name="Addons>KendallsTau",
    )
    tau = keras.metrics.deserialize(stored)
    assert_allclose(tau([0.1, 0.4, 0.8], [0.2, 0.9, 0.6]), 1 / 3, rtol=1e-6)
