"""Metrics of many classes, bins and values."""

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose
from scipy import stats
from sklearn import metrics as sk

from tensorflow_addons import metrics
from tensorflow_addons.tests import support

rng = np.random.default_rng(0)
TRUE = rng.permutation(1100)
PREDICTED = np.clip(TRUE + rng.integers(-300, 300, 1100) * rng.integers(2, size=1100), 0, 1099)


@pytest.mark.keras_independent
@pytest.mark.parametrize("jit_compile", [False, pytest.param(True, marks=pytest.mark.exhaustive)])
def test_tables_of_several_bands(jit_compile):
    cases = [
        (metrics.CohenKappa(1100, weightage=w), sk.cohen_kappa_score(TRUE, PREDICTED, weights=w))
        for w in (None, "linear", "quadratic")
    ]
    tau = metrics.KendallsTauB(0, 1100, 0, 1100, 1101, 1101)
    for metric, expected in [*cases, (tau, stats.kendalltau(TRUE, PREDICTED).statistic)]:
        metric.update_state(TRUE, PREDICTED)
        result = (
            tf.function(lambda m=metric: m.result(), jit_compile=True)
            if jit_compile
            else metric.result
        )
        assert_allclose(result(), expected, rtol=1e-6)


@pytest.mark.keras_independent
@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("num_classes", metrics.CohenKappa),
        ("num_classes", metrics.MatthewsCorrelationCoefficient),
        ("actual_cutpoints", lambda n: metrics.SpearmansRank(0, 1, 0, 1, n, n)),
    ],
)
def test_a_table_that_cannot_fit_is_refused_with_the_limit(name, make):
    with pytest.raises(ValueError, match=rf"`{name}`.*limit.* is \d+ by \d+"):
        make(10_000_000)


@pytest.mark.exhaustive
@pytest.mark.parametrize("jit_compile", [False, True])
@pytest.mark.parametrize(
    ("metric", "examples", "megabytes"),
    [
        ("KendallsTauB(0, 10_000, 0, 10_000, 1000, 1000)", 1_000_000, 400),
        ("F1Score(10_000, 'macro')", 100_000, 200),
        # Their state is 800 MB.
        ("CohenKappa(10_000, weightage='linear')", 10_000, 2600),
        ("MatthewsCorrelationCoefficient(10_000)", 10_000, 2600),
    ],
)
def test_memory(metric, examples, megabytes, jit_compile):
    support.run_python(f"""
        import resource
        import tensorflow as tf
        import tensorflow_addons as tfa

        def peak():
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024

        ids, before = tf.range({examples}) % 10_000, peak()
        metric = tfa.metrics.{metric}
        run = tf.function(lambda x: metric(x, x), jit_compile=True) if {jit_compile} else None
        for _ in range(2):
            assert abs(float(run(ids) if run else metric(ids, ids)) - 1) < 1e-6
        assert peak() - before < {megabytes}, peak() - before
    """)
