"""What every metric must do, against scikit-learn and SciPy."""

import copy
import json
import pickle
from functools import partial
from typing import NamedTuple

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn import metrics as sk

from tensorflow_addons import metrics
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons.tests.support import CLEAR_ERROR

rng = np.random.default_rng(0)
N = 60
IDS = rng.integers(3, size=N)
ONE_HOT = np.eye(3)[IDS]
SCORES = (ONE_HOT / 4 + rng.uniform(0.1, 0.7, (N, 3))).round(1)  # Rounded, to make ties.
BITS = rng.integers(2, size=(N, 3))
TARGETS = rng.normal(size=(N, 3))
LEVELS = rng.integers(6, size=N)
GRADES = np.clip(LEVELS + rng.integers(-2, 3, size=N), 0, 4)
WEIGHTS = rng.integers(4, size=N)
RANGES = {"actual_min": 0, "actual_max": 6, "preds_min": 0, "preds_max": 9}
BINS = {**RANGES, "actual_cutpoints": 7, "preds_cutpoints": 10}


def of_classes(score, **options):
    return lambda y, p: score(y.argmax(1), p.argmax(1), **options)


def of_labels(score, **options):
    return lambda y, p: score(y, p > 0.5, **options)


def statistic(test, **options):
    return lambda y, p: test(y, p, **options).statistic


class Case(NamedTuple):
    cls: type
    options: dict
    oracle: object
    data: tuple

    def metric(self):
        return self.cls(**self.options, dtype="float64")

    def part(self, rows):
        return [x[rows] for x in self.data]

    def expected(self, weights=1):
        return self.oracle(*[np.repeat(x, weights, 0) for x in self.data])


THREE = {"num_classes": 3}
CLASSES, LABELS, PAIRS = (ONE_HOT, SCORES), (BITS, SCORES), (LEVELS, GRADES)
OUTPUTS = TARGETS, TARGETS + SCORES
CASES = [
    Case(metrics.F1Score, THREE, of_classes(sk.f1_score, average=None), CLASSES),
    Case(
        metrics.FBetaScore,
        {**THREE, "average": "weighted", "beta": 2.0, "threshold": 0.5},
        of_labels(sk.fbeta_score, average="weighted", beta=2),
        LABELS,
    ),
    Case(metrics.CohenKappa, THREE, of_classes(sk.cohen_kappa_score), CLASSES),
    Case(metrics.MatthewsCorrelationCoefficient, THREE, of_classes(sk.matthews_corrcoef), CLASSES),
    Case(
        metrics.MultiLabelConfusionMatrix, THREE, of_labels(sk.multilabel_confusion_matrix), LABELS
    ),
    Case(metrics.HammingLoss, {"mode": "multiclass"}, of_classes(sk.hamming_loss), CLASSES),
    Case(metrics.RSquare, {}, sk.r2_score, OUTPUTS),
    Case(metrics.GeometricMean, {}, partial(stats.gmean, axis=None), (SCORES,)),
    Case(metrics.HarmonicMean, {}, partial(stats.hmean, axis=None), (SCORES,)),
    Case(metrics.MeanMetricWrapper, {"fn": keras.losses.MSE}, sk.mean_squared_error, OUTPUTS),
    Case(metrics.KendallsTauB, {}, statistic(stats.kendalltau), PAIRS),
    Case(metrics.KendallsTauC, BINS, statistic(stats.kendalltau, variant="c"), PAIRS),
    Case(metrics.SpearmansRank, BINS, statistic(stats.spearmanr), PAIRS),
    Case(metrics.PearsonsCorrelation, {}, statistic(stats.pearsonr), PAIRS),
]
VARIANTS = [
    Case(metrics.PearsonsCorrelation, BINS, statistic(stats.pearsonr), PAIRS),
    *[
        Case(metrics.F1Score, {**THREE, "average": a}, of_classes(sk.f1_score, average=a), CLASSES)
        for a in ("micro", "macro")
    ],
    *[
        Case(
            metrics.CohenKappa,
            {**THREE, "weightage": w},
            of_classes(sk.cohen_kappa_score, weights=w),
            CLASSES,
        )
        for w in ("linear", "quadratic")
    ],
    *[
        Case(metrics.RSquare, {"multioutput": m}, partial(sk.r2_score, multioutput=m), OUTPUTS)
        for m in ("raw_values", "variance_weighted")
    ],
    Case(
        metrics.HammingLoss,
        {"mode": "multilabel", "threshold": 0.5},
        of_labels(sk.hamming_loss),
        LABELS,
    ),
]


def over(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda case: case.cls.__name__)


def test_cases_cover_every_class():
    assert {case.cls.__name__ for case in CASES} == {n for n in metrics.__all__ if n[0].isupper()}


@over(CASES + VARIANTS)
def test_many_updates_and_reset(case):
    metric = case.metric()
    metric.update_state(*case.part(slice(7)))
    metric.reset_states()
    for rows in np.split(np.arange(N), [1, 1, 4, 20, 21, 45]):
        metric.update_state(*case.part(rows))
    assert_allclose(metric.result(), case.expected(), rtol=1e-12)


@pytest.mark.keras_independent
@over(CASES)
def test_weights_count_as_repeats(case):
    entries = case.data[-1].shape if case.cls in (metrics.FBetaScore, metrics.RSquare) else (N, 1)
    full = np.broadcast_to(WEIGHTS[:, None], entries)
    for weights in WEIGHTS, WEIGHTS[:, None], full, 3:
        metric = case.metric()
        metric.update_state(*case.data, sample_weight=weights)
        assert_allclose(
            metric.result(), case.expected(WEIGHTS if np.ndim(weights) else 3), rtol=1e-12
        )
    with pytest.raises(CLEAR_ERROR, match="sample_weight"):
        metric.update_state(*case.data, sample_weight=WEIGHTS[:3])


@pytest.mark.keras_independent
@over(CASES)
def test_a_zero_weight_hides_nan(case):
    spoilt = [x.astype("float64") for x in case.data]
    for x in spoilt:
        x[WEIGHTS == 0] = np.nan
    metric = case.metric()
    metric.update_state(*spoilt, sample_weight=WEIGHTS)
    assert_allclose(metric.result(), case.expected(WEIGHTS), rtol=1e-12)


@over(CASES)
def test_merge_state(case):
    merged, first, second, unused = (case.metric() for _ in range(4))
    first.update_state(*case.part(slice(20)))
    second.update_state(*case.part(slice(20, None)))
    before = first.result()
    merged.merge_state([first, unused, second])
    assert_allclose(merged.result(), case.expected(), rtol=1e-12)
    assert_array_equal(first.result(), before)
    with pytest.raises(ValueError, match="`metrics`"):
        merged.merge_state([metrics.F1Score(3, threshold=0.1)])


@over(CASES)
def test_config_round_trip(case):
    stored = json.dumps(keras.utils.serialize_keras_object(case.metric()))
    restored = keras.metrics.deserialize(json.loads(stored))
    assert_allclose(restored(*case.data), case.expected(), rtol=1e-12)


@pytest.mark.keras_independent
@over(CASES)
@pytest.mark.parametrize(
    "mode",
    [
        "labels",
        *[pytest.param(m, marks=pytest.mark.exhaustive) for m in ("sizes", "xla", "xla_sizes")],
    ],
)
def test_graph_with_unknown_shapes(case, mode):
    arrays = [*case.data, WEIGHTS]
    shapes = [[None, *x.shape[1:]] for x in arrays]
    if mode == "labels":  # As `tf.numpy_function` leaves them.
        shapes[0] = shapes[-1] = None
    elif "sizes" in mode and case.cls is not metrics.RSquare:
        shapes = [[None] * x.ndim for x in arrays]
    if case.cls is metrics.MeanMetricWrapper:
        shapes[0] = shapes[1]
    metric = case.metric()
    specs = [tf.TensorSpec(shape, x.dtype) for shape, x in zip(shapes, arrays, strict=True)]
    update = tf.function(
        lambda *args: metric(*args),
        input_signature=specs,
        jit_compile="xla" in mode,
        autograph="xla" in mode,
    )
    assert_allclose(update(*arrays), case.expected(WEIGHTS), rtol=1e-12)


@pytest.mark.keras_independent
@over([case for case in CASES if len(case.data) == 2 and case.cls is not metrics.MeanMetricWrapper])
def test_labels_of_another_batch_are_refused(case):
    with pytest.raises(CLEAR_ERROR, match="y_true"):
        case.metric().update_state(case.data[0][:1], case.data[1])


@pytest.mark.exhaustive
@over(CASES)
@pytest.mark.parametrize("dtype", [tf.float16, tf.bfloat16])
def test_half_precision_input(case, dtype):
    *labels, values = case.data
    half = tf.cast(values, dtype)
    expected = case.oracle(*labels, tf.cast(half, tf.float64).numpy())
    assert_allclose(case.metric()(*labels, half), expected, rtol=1e-12)


@over(CASES)
def test_copies(case):
    metric = case.metric()
    metric.update_state(*case.part(slice(20)))
    twin = copy.deepcopy(metric)
    # As with Keras's own: only tf_keras copies the state, and only Keras 3 pickles.
    rest = case.part(slice(None) if KERAS_3 else slice(20, None))
    for copied in [twin, pickle.loads(pickle.dumps(metric))] if KERAS_3 else [twin]:
        assert_allclose(copied(*rest), case.expected(), rtol=1e-12)
    assert_allclose(metric(*case.part(slice(20, None))), case.expected(), rtol=1e-12)


@pytest.mark.keras_independent
@over([case for case in CASES if case.cls is not metrics.MeanMetricWrapper])
def test_sparse_labels(case):
    labels, *rest = case.data
    assert_allclose(case.metric()(tf.sparse.from_dense(labels), *rest), case.expected(), rtol=1e-12)


@over(CASES)
def test_in_a_session(case):
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        metric, arrays = case.metric(), [*case.data, WEIGHTS]
        inputs = [tf.compat.v1.placeholder(x.dtype, [None, *x.shape[1:]]) for x in arrays]
        if KERAS_3:
            with pytest.raises(RuntimeError, match="graph mode"):
                metric.update_state(*inputs)
            return
        update, feed = metric.update_state(*inputs), dict(zip(inputs, arrays, strict=True))
        session.run(tf.compat.v1.variables_initializer(metric.variables))
        session.run(update, {**feed, inputs[-1]: WEIGHTS[::-1]})
        metric.reset_state()
        session.run(update, feed)
        assert_allclose(session.run(metric.result()), case.expected(WEIGHTS), rtol=1e-12)


@pytest.mark.skipif(not KERAS_3, reason="tf_keras goes by the name of a metric")
@over([case for case in CASES if len(case.data) == 2])
def test_callbacks_know_which_way_is_better(case):
    metric = case.metric()
    stop = keras.callbacks.EarlyStopping(f"val_{metric.name}")
    model = keras.Sequential([keras.Input((1,)), keras.layers.Identity()])
    model.compile(metrics=[metric])
    model.compute_metrics(None, *map(tf.constant, case.data))
    stop.set_model(model)
    logs = {stop.monitor: 0.5}
    if case.cls is metrics.MultiLabelConfusionMatrix:
        with pytest.raises(ValueError, match="mode="):
            stop.on_epoch_end(0, logs)
        return
    stop.on_epoch_end(0, logs)
    is_error = case.cls in (metrics.HammingLoss, metrics.MeanMetricWrapper)
    assert bool(stop.monitor_op(0.1, 0.9)) == is_error


def test_fit_with_vector_results_then_save(tmp_path):
    raw = {"multioutput": "raw_values"}
    matrices = of_labels(sk.multilabel_confusion_matrix)
    cases = [
        *[case for case in CASES if case.data is CLASSES],
        Case(metrics.MultiLabelConfusionMatrix, THREE, matrices, CLASSES),
        Case(metrics.RSquare, raw, partial(sk.r2_score, **raw), CLASSES),
    ]
    model = keras.Sequential(
        [keras.Input((3,)), keras.layers.Dense(3, kernel_initializer="identity")]
    )
    tracked = [case.cls(**case.options) for case in cases]
    model.compile(keras.optimizers.SGD(0.0), "mse", weighted_metrics=tracked)
    history = model.fit(SCORES, ONE_HOT, sample_weight=WEIGHTS, batch_size=30, epochs=2, verbose=0)
    for case, metric in zip(cases, tracked, strict=True):
        assert_allclose(history.history[metric.name][-1], case.expected(WEIGHTS), rtol=1e-5)

    model.save(tmp_path / "model.keras")
    model.save_weights(str(tmp_path / "model.weights.h5"))
    model.load_weights(str(tmp_path / "model.weights.h5"))
    restored = keras.models.load_model(tmp_path / "model.keras")
    logs = restored.evaluate(SCORES, ONE_HOT, batch_size=30, verbose=0, return_dict=True)
    for case, metric in zip(cases, tracked, strict=True):
        assert_allclose(logs[metric.name], case.expected(), rtol=1e-5)
