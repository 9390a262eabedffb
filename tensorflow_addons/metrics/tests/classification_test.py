"""The layouts of labels and predictions."""

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics as sk

from tensorflow_addons import metrics
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.metrics.tests.contract_test import BITS, IDS, ONE_HOT, SCORES, WEIGHTS
from tensorflow_addons.tests.support import CLEAR_ERROR

pytestmark = pytest.mark.keras_independent

PREDICTED = SCORES.argmax(1)
TRUTH, SIGMOID = ONE_HOT[:, 0], SCORES[:, 0]
each_metric = pytest.mark.parametrize(
    ("cls", "score"),
    [
        (metrics.F1Score, lambda *args, **kwargs: sk.f1_score(*args, **kwargs, average=None)),
        (metrics.CohenKappa, sk.cohen_kappa_score),
        (metrics.MatthewsCorrelationCoefficient, sk.matthews_corrcoef),
    ],
)


@each_metric
def test_class_ids(cls, score):
    layouts = [
        (IDS, SCORES),
        (IDS[:, None].astype("float32"), PREDICTED),
        (ONE_HOT > 0, PREDICTED[:, None].astype("float32")),
        (IDS.reshape(-1, 3), SCORES.reshape(-1, 3, 3)),
    ]
    for y_true, y_pred in layouts:
        assert_allclose(cls(3)(y_true, y_pred), score(IDS, PREDICTED), rtol=1e-6)


@each_metric
def test_sigmoid_column(cls, score):
    expected = score(TRUTH, SIGMOID > 0.5)
    for y_true, y_pred in (TRUTH, SIGMOID[:, None]), (TRUTH[:, None], SIGMOID), (TRUTH, SIGMOID):
        assert_allclose(cls(2)(y_true, y_pred), expected, rtol=1e-6)


@each_metric
def test_padding_is_ignored_by_weight_or_mask(cls, score):
    kept = (WEIGHTS > 0).reshape(-1, 3)
    y_true, y_pred = np.where(kept, IDS.reshape(-1, 3), -1), tf.constant(SCORES.reshape(-1, 3, 3))
    expected = score(IDS, PREDICTED, sample_weight=kept.ravel())
    assert_allclose(cls(3)(y_true, y_pred, kept), expected, rtol=1e-6)
    y_pred._keras_mask = tf.constant(kept)
    assert_allclose(cls(3)(y_true, y_pred), expected, rtol=1e-6)
    assert_allclose(cls(3)(y_true, y_pred, 2.0), expected, rtol=1e-6)


@each_metric
def test_ambiguous_layouts_are_refused(cls, score):
    for y_true, y_pred in (IDS, SIGMOID), (IDS, SCORES[:, :2]), (ONE_HOT[:, :2], SCORES):
        with pytest.raises(CLEAR_ERROR, match=r"layout of `y_\w+` is ambiguous"):
            cls(3).update_state(y_true, y_pred)
    for y_true in IDS + 1, IDS - 1:
        with pytest.raises(CLEAR_ERROR, match=r"`y_true`.*class ids"):
            cls(3).update_state(y_true, SCORES)


@each_metric
def test_ids_with_a_time_axis(cls, score):
    expected, metric = score(IDS, PREDICTED), cls(3)
    unknown = [tf.TensorSpec([None, None], tf.int64)] * 2
    for update in metric.update_state, tf.function(metric.update_state, unknown, autograph=False):
        for steps in 2, 3, 5:
            metric.reset_state()
            update(IDS.reshape(-1, steps), PREDICTED.reshape(-1, steps))
            assert_allclose(metric.result(), expected, rtol=1e-6)
        for y_true in np.int64(ONE_HOT), IDS[:, None]:
            metric.reset_state()
            update(y_true, np.eye(3, dtype="int64")[PREDICTED])
            assert_allclose(metric.result(), expected, rtol=1e-6)
    assert_allclose(cls(3)(ONE_HOT.reshape(-1, 3, 3), PREDICTED.reshape(-1, 3)), expected, 1e-6)


def test_a_mask_shows_that_zeros_and_ones_are_ids():
    tags = tf.constant([[0, 1, 1], [0, 0, 1]])
    tags._keras_mask = tf.constant([[True, True, True], [True, True, False]])
    labels = [[0, 1, 0], [0, 0, -1]]
    assert_allclose(metrics.F1Score(3, "micro")(labels, tags), 0.8)
    assert_allclose(metrics.HammingLoss("multiclass")(labels, tags), 0.2)
    assert metrics.MultiLabelConfusionMatrix(3)(labels, tags)[1, 0, 1] == 1


@pytest.mark.parametrize("cls", [metrics.CohenKappa, metrics.F1Score])
def test_steps_of_unknown_number_under_xla(cls):
    metric, unknown = cls(3), [tf.TensorSpec([None, None], tf.int64)] * 2
    update = tf.function(lambda y, p: metric(y, p), unknown, autograph=False, jit_compile=True)
    ids, predicted = IDS.reshape(-1, 5), PREDICTED.reshape(-1, 5)
    assert_allclose(update(ids, predicted), cls(3)(IDS, PREDICTED), rtol=1e-6)
    assert np.isnan(update(ids + 1, predicted)).all()


@pytest.mark.parametrize("cls", [metrics.CohenKappa, metrics.F1Score])
def test_steps_that_a_mask_picks_under_xla(cls):
    metric, keep = cls(3), np.array([True, False, True, True, True])
    ids, predicted = IDS.reshape(-1, 5), PREDICTED.reshape(-1, 5)

    @tf.function(jit_compile=True, autograph=False)
    def update(keep):
        return metric(*[tf.boolean_mask(x, keep, axis=1) for x in (ids, predicted)])

    assert_allclose(update(keep), cls(3)(ids[:, keep].ravel(), predicted[:, keep].ravel()), 1e-6)


def test_multilabel_hamming_cuts_at_a_half_and_ignores_padding_ids():
    assert_allclose(
        metrics.HammingLoss("multilabel")(BITS, SCORES), sk.hamming_loss(BITS, SCORES > 0.5)
    )
    assert metrics.HammingLoss("multiclass")([1, -1], [[0.2, 0.8], [0.9, 0.1]], [1, 0]) == 0


def test_a_nan_label_spoils_every_class_under_xla():
    metric, labels = metrics.F1Score(3), np.tile(np.eye(3, dtype="float32"), (3, 1))
    scores = tf.constant(labels)
    labels[0, 0] = np.nan
    tf.function(metric.update_state, jit_compile=True)(tf.constant(labels), scores)
    assert np.isnan(metric.result()).all()


def test_an_invalid_id_gives_nan_under_xla():
    metric = metrics.MatthewsCorrelationCoefficient(3)
    update = tf.function(metric.update_state, jit_compile=True)
    update(IDS + 1, SCORES)
    assert np.isnan(metric.result())


def test_f1_of_the_positive_class():
    expected = sk.f1_score(TRUTH, SIGMOID > 0.5)
    assert_allclose(metrics.F1Score(1)(TRUTH, SIGMOID), [expected], rtol=1e-6)
    assert_allclose(metrics.F1Score(2, "micro", 0.5)(TRUTH, SIGMOID), expected, rtol=1e-6)
    with pytest.raises(CLEAR_ERROR, match="y_true"):
        metrics.F1Score(1)(IDS, SIGMOID)


def test_multi_hot_predictions_need_no_threshold():
    decided = np.float64(SCORES > 0.5)
    expected = sk.f1_score(BITS, decided, average=None)
    assert_allclose(metrics.F1Score(3)(BITS, decided), expected, rtol=1e-6)
    assert_allclose(metrics.HammingLoss("multilabel")(BITS, decided), np.mean(decided != BITS))


def test_counts_pass_the_limit_of_float32():
    metric = metrics.MultiLabelConfusionMatrix(1, dtype=tf.int64)
    metric.update_state([1], [1], 2**24)
    metric.update_state([1], [1], 1)
    assert metric.true_positives.numpy() == metric.result().numpy()[0, 1, 1] == 2**24 + 1


def test_counts_inside_a_mixed_precision_layer():
    metric = metrics.MultiLabelConfusionMatrix(1)

    class Counting(keras.layers.Layer):
        def call(self, x):
            metric.update_state([1], [1], 4097)
            return x

    Counting(dtype="mixed_float16")(tf.ones(1))
    assert metric.true_positives.numpy() == 4097


def test_kappa_of_ratings():
    metric = metrics.CohenKappa(4, sparse_labels=True, regression=True)
    assert metric([0, 1, 2, 3], [-0.7, 0.9, 1.8, 4.2]) == 1
    assert_array_equal(metric.conf_mtx, np.eye(4))


def test_undefined_scores():
    assert metrics.CohenKappa(3).result() == 0
    assert np.isnan(metrics.CohenKappa(3)([1, 1], [1, 1]))
    assert metrics.MatthewsCorrelationCoefficient(3)(IDS, IDS * 0, SIGMOID) == 0
    assert_array_equal(metrics.F1Score(3)([0], [0]), [1, 0, 0])


def test_hamming_layouts():
    assert_array_equal(metrics.hamming_loss_fn(IDS, SCORES, None, "multiclass"), IDS != PREDICTED)
    missed = SCORES[np.arange(len(IDS)), IDS] <= 0.5
    threshold = tf.constant(0.5)
    assert_array_equal(metrics.hamming_loss_fn(ONE_HOT, SCORES, threshold, "multiclass"), missed)
    expected = sk.hamming_loss(TRUTH, SIGMOID > 0.5, sample_weight=WEIGHTS)
    assert_allclose(metrics.HammingLoss("multilabel")(TRUTH, SIGMOID, WEIGHTS), expected, rtol=1e-6)


def test_hamming_distance():
    distance = tf.function(metrics.hamming_distance, [tf.TensorSpec([None], tf.int64)] * 2)
    assert distance([2**53, 0, 1, 1], [2**53 + 1, 0, 1, 1]) == 0.25
    assert distance([], []) == 0
    with pytest.raises(CLEAR_ERROR, match="predictions"):
        distance([1, 2], [1])


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("num_classes", lambda: metrics.CohenKappa(1)),
        ("num_classes", lambda: metrics.F1Score(2.5)),
        ("average", lambda: metrics.F1Score(2, "mean")),
        ("beta", lambda: metrics.FBetaScore(2, beta=0)),
        ("threshold", lambda: metrics.F1Score(2, threshold=50)),
        ("weightage", lambda: metrics.CohenKappa(2, weightage="cubic")),
        ("y_true", lambda: metrics.CohenKappa(3, sparse_labels=True)(ONE_HOT, SCORES)),
        ("y_pred", lambda: metrics.CohenKappa(3, regression=True)(ONE_HOT, SCORES)),
        ("mode", lambda: metrics.HammingLoss("binary")),
        ("multioutput", lambda: metrics.RSquare(multioutput="mean")),
        ("num_regressors", lambda: metrics.RSquare(num_regressors=-1)),
        ("preds_min", lambda: metrics.SpearmansRank(preds_min=1, preds_max=1)),
        ("actual_cutpoints", lambda: metrics.KendallsTauB(actual_cutpoints=1)),
        ("treshold", lambda: metrics.HammingLoss("multilabel", treshold=0.3)),
        ("y_true", lambda: metrics.HammingLoss("multiclass")(IDS[None], PREDICTED[None])),
        ("values", lambda: metrics.GeometricMean()(["a"])),
    ],
)
def test_bad_input_is_named(name, call):
    with pytest.raises(CLEAR_ERROR, match=f"`{name}`"):
        call()


def test_a_column_of_ids_of_unknown_width_compiles_under_xla():
    metric = metrics.F1Score(3)
    specs = [tf.TensorSpec([None, None], tf.int32)] * 2
    tf.function(metric.update_state, specs, jit_compile=True)([[0], [1], [2]], [[0], [2], [2]])
    assert_allclose(metric.result(), [1, 0, 2 / 3], rtol=1e-6)


def test_a_row_of_nan_does_not_make_up_for_a_tie():
    metric = metrics.F1Score(3)
    metric.update_state([0, 1], [[0.4, 0.4, 0.2], [np.nan] * 3], [1, 0])
    assert_array_equal(metric.false_positives, 0)


def test_layouts_that_0_23_read_rightly():
    kappa = sk.cohen_kappa_score(IDS, PREDICTED)
    assert_allclose(metrics.CohenKappa(5)(ONE_HOT, SCORES), kappa, rtol=1e-6)
    matthews = metrics.MatthewsCorrelationCoefficient(5)(ONE_HOT, SCORES)
    assert_allclose(matthews, sk.matthews_corrcoef(IDS, PREDICTED), rtol=1e-6)
    with pytest.raises(CLEAR_ERROR, match="ambiguous"):
        metrics.CohenKappa(5)(IDS.reshape(-1, 4), 1.0 * PREDICTED.reshape(-1, 4))
    for regression in False, True:
        metric = metrics.CohenKappa(3, sparse_labels=True, regression=regression)
        assert_allclose(metric(IDS[None], PREDICTED[None]), kappa, rtol=1e-6)
    binary = metrics.CohenKappa(2)(BITS, SCORES)
    assert_allclose(binary, sk.cohen_kappa_score(BITS.ravel(), SCORES.ravel() > 0.5), rtol=1e-6)


def test_hamming_takes_a_threshold_for_each_class_and_one_prediction_for_all():
    thresholds = [0.25, 0.55, 0.75]
    actual = metrics.HammingLoss("multilabel", threshold=thresholds)(BITS, SCORES)
    assert_allclose(actual, sk.hamming_loss(BITS, thresholds < SCORES), rtol=1e-6)
    assert metrics.hamming_distance([1, 0, 1, 1], 1) == 0.25
