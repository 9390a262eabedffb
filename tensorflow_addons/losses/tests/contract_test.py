"""What every loss class must do."""

import copy
import json
import pickle
from typing import NamedTuple

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special

from tensorflow_addons import losses
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons.losses.tests import oracles
from tensorflow_addons.tests.support import CLEAR_ERROR

rng = np.random.default_rng(0)
IDS = np.array([0, 1, 0, 2, 1, 0, 1])
ONE_HOT = np.eye(3)[IDS]
BITS = np.array([[1, 0, 1], [0, 0, 0], [0, 1, 1], [1, 1, 1], [0, 1, 0], [1, 0, 0], [0, 0, 1]])
POINTS, SQUARE = rng.normal(size=(7, 3)), rng.normal(size=(7, 7))
PROBABILITIES = special.softmax(POINTS, 1)
BOXES = rng.uniform(size=(2, 7, 4)) + np.array([0, 0, 1, 1])
WEIGHTS = np.array([0.5, 0, 2, 1, 3, 1, 0.25])


class Case(NamedTuple):
    cls: type
    options: dict
    oracle: object
    y_true: np.ndarray
    y_pred: np.ndarray

    def loss(self):
        return self.cls(**self.options, reduction="none")

    def expected(self, y_pred=None, **extra):
        y_pred = self.y_pred if y_pred is None else y_pred
        return self.oracle(self.y_true, y_pred, **self.options, **extra)


FOCAL, HARD = losses.SigmoidFocalCrossEntropy, losses.TripletHardLoss
SEMIHARD, KAPPA = losses.TripletSemiHardLoss, losses.WeightedKappaLoss
CASES = [
    Case(losses.ContrastiveLoss, {"margin": 0.7}, oracles.contrastive, IDS % 2, abs(POINTS[:, 0])),
    Case(FOCAL, {"from_logits": True, "gamma": 0.5}, oracles.focal, BITS, POINTS),
    Case(losses.GIoULoss, {}, oracles.giou, *BOXES),
    Case(losses.PinballLoss, {"tau": [0.1, 0.5, 0.9]}, oracles.pinball, ONE_HOT, POINTS),
    Case(losses.SparsemaxLoss, {}, oracles.sparsemax, ONE_HOT, POINTS),
    Case(KAPPA, {"num_classes": 3}, oracles.kappa, ONE_HOT, PROBABILITIES),
    Case(losses.NpairsLoss, {}, oracles.npairs, IDS, SQUARE),
    Case(losses.NpairsMultilabelLoss, {}, oracles.npairs, BITS, SQUARE),
    Case(losses.LiftedStructLoss, {"margin": 0.3}, oracles.lifted, IDS, POINTS),
    Case(HARD, {"margin": 0.3}, oracles.hard, IDS, POINTS),
    Case(SEMIHARD, {"margin": 0.7}, oracles.semihard, IDS, POINTS),
]
VARIANTS = [
    Case(FOCAL, {"alpha": 0.6}, oracles.focal, PROBABILITIES[::-1], PROBABILITIES),
    Case(losses.GIoULoss, {"mode": "iou"}, oracles.giou, *BOXES),
    Case(KAPPA, {"num_classes": 3, "weightage": "linear"}, oracles.kappa, ONE_HOT, PROBABILITIES),
    Case(HARD, {"soft": True, "distance_metric": "angular"}, oracles.hard, IDS, POINTS),
    Case(SEMIHARD, {"distance_metric": "squared-L2"}, oracles.semihard, IDS, POINTS),
]


def over(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda case: case.cls.__name__)


def value_and_gradient(loss, y_true, y_pred, weights=None):
    y_pred = tf.convert_to_tensor(y_pred)
    with tf.GradientTape() as tape:
        tape.watch(y_pred)
        value = loss(y_true, y_pred, weights)
    return value, tf.convert_to_tensor(tape.gradient(value, y_pred))


def test_cases_cover_every_class():
    classes = {name for name in losses.__all__ if name[0].isupper()}
    with_own_tests = {"RNNTLoss", "SoftDTWLoss"}
    assert {case.cls.__name__ for case in CASES} == classes - with_own_tests


@pytest.mark.keras_independent
@over(CASES + VARIANTS)
def test_float64_value_and_gradient(case):
    value, gradient = value_and_gradient(case.loss(), case.y_true, case.y_pred)
    assert_allclose(value, case.expected(), rtol=1e-10, atol=1e-14)
    step = 1e-6 * np.random.default_rng(1).normal(size=case.y_pred.shape)
    if case.cls is KAPPA:
        step -= step.mean(1, keepdims=True)  # The oracle takes probabilities.
    change = np.sum(case.expected(case.y_pred + step) - case.expected(case.y_pred - step)) / 2
    assert_allclose(np.sum(gradient * step), change, rtol=1e-5)


@over(CASES)
def test_sample_weights(case):
    per_example = np.ndim(case.expected()) == 1
    if per_example:
        expected = case.expected() * WEIGHTS
    else:
        kept = WEIGHTS > 0
        y_pred = case.y_pred[kept][:, kept] if case.y_pred is SQUARE else case.y_pred[kept]
        real = case._replace(y_true=case.y_true[kept], y_pred=y_pred)
        expected, padded = real.expected(weights=WEIGHTS[kept]), case.y_pred.copy()
        padded[~kept] = np.nan
        value, gradient = value_and_gradient(case.loss(), case.y_true, padded, WEIGHTS)
        assert_allclose(value, expected, atol=1e-12)
        assert np.isfinite(gradient).all() and not np.any(gradient[~kept])
    loss = case.loss()
    with_weights = tf.function(loss, autograph=False) if KERAS_3 else loss
    assert_allclose(with_weights(case.y_true, case.y_pred, WEIGHTS), expected, atol=1e-12)
    assert_allclose(loss(case.y_true, case.y_pred, WEIGHTS[:, None]), expected, atol=1e-12)
    assert_allclose(loss(case.y_true, case.y_pred, 2.0), 2 * case.expected(), atol=1e-12)
    for result in value_and_gradient(loss, case.y_true, case.y_pred, np.zeros((7, 1))):
        assert_array_equal(result, 0)
    with pytest.raises(CLEAR_ERROR):
        loss(case.y_true, case.y_pred, np.ones((6, 1)))


@over(CASES)
@pytest.mark.parametrize(
    "dtype", [tf.float16, pytest.param(tf.bfloat16, marks=pytest.mark.exhaustive)]
)
def test_half_precision(case, dtype):
    y_pred = tf.cast(case.y_pred, dtype)
    expected = case.expected(tf.cast(y_pred, tf.float64).numpy())
    loss = case.loss()
    value = loss(case.y_true, y_pred)
    assert value.dtype == (tf.float32 if KERAS_3 else dtype)
    direct = loss.call(tf.constant(case.y_true), y_pred)
    assert direct.dtype == dtype
    for result in value, direct:
        rtol = 2.0**-10 if dtype == tf.float16 else 2.0**-7
        assert_allclose(tf.cast(result, tf.float64), expected, rtol=rtol, atol=1e-5)


@pytest.mark.keras_independent
@over(CASES)
@pytest.mark.parametrize(
    "mode", ["sizes", "ranks", pytest.param("xla", marks=pytest.mark.exhaustive)]
)
def test_graph_with_unknown_shapes(case, mode):
    arrays = case.y_true, case.y_pred
    specs = [tf.TensorSpec(None if mode == "ranks" else [None] * x.ndim, x.dtype) for x in arrays]
    loss = case.loss()
    step = tf.function(
        lambda *args: value_and_gradient(loss, *args),
        input_signature=specs,
        jit_compile=mode == "xla",
        autograph=mode == "xla",
    )
    value, gradient = step(*arrays)
    assert_allclose(value, case.expected(), atol=1e-12)
    assert_allclose(gradient, value_and_gradient(loss, *arrays)[1], atol=1e-12)


@pytest.mark.keras_independent
@over(CASES)
def test_empty_batch(case):
    y_pred = case.y_pred[:0, :0] if case.y_pred is SQUARE else case.y_pred[:0]
    value, gradient = value_and_gradient(case.loss(), case.y_true[:0], y_pred)
    assert np.sum(value) == 0
    assert gradient.shape == y_pred.shape


@pytest.mark.keras_independent
@over(CASES)
def test_nan_is_not_hidden(case):
    y_pred = case.y_pred.copy()
    y_pred[0] = np.nan
    assert np.isnan(case.loss()(case.y_true, y_pred)).any()


@pytest.mark.keras_independent
@over([*CASES, *VARIANTS, Case(FOCAL, {"gamma": 0}, oracles.focal, BITS, PROBABILITIES)])
def test_one_nan_is_not_hidden_under_xla(case):
    loss = tf.function(case.loss().call, jit_compile=True, autograph=False)
    for row in 0, 3:  # The second is alone in its class.
        y_pred = case.y_pred.astype("float32")
        y_pred.reshape(7, -1)[row, -1] = np.nan
        assert np.isnan(loss(tf.constant(case.y_true), tf.constant(y_pred))).any()


@over(CASES)
def test_in_a_session_with_unknown_sizes(case):
    arrays = case.y_true, case.y_pred, np.ones(7)
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        inputs = [tf.compat.v1.placeholder(x.dtype, [None] * x.ndim) for x in arrays]
        value = session.run(case.loss()(*inputs), dict(zip(inputs, arrays, strict=True)))
    assert_allclose(value, case.expected(), atol=1e-12)


@over(CASES)
def test_sparse_labels(case):
    labels = tf.sparse.from_dense(case.y_true)
    assert_allclose(case.loss()(labels, case.y_pred), case.expected(), atol=1e-12)


@over(CASES)
def test_copies(case):
    for twin in copy.deepcopy(case.loss()), pickle.loads(pickle.dumps(case.loss())):
        assert_allclose(twin(case.y_true, case.y_pred), case.expected(), atol=1e-12)


@pytest.mark.keras_independent
@over(CASES)
def test_labels_of_another_batch_are_refused(case):
    with pytest.raises(CLEAR_ERROR, match=r"y_true|labels"):
        case.loss()(case.y_true[:5], case.y_pred)


@over(CASES)
def test_config_round_trip(case):
    stored = json.dumps(keras.utils.serialize_keras_object(case.loss()))
    restored = keras.losses.deserialize(json.loads(stored))
    assert_allclose(restored(case.y_true, case.y_pred), case.expected(), atol=1e-12)


@pytest.mark.parametrize(
    ("name", "config"),
    [
        ("GIoULoss", {"reduction": "auto", "name": "giou_loss", "mode": "iou"}),
        ("PinballLoss", {"reduction": "auto", "name": "pinball_loss", "tau": 0.1}),
        ("NpairsMultilabelLoss", {"reduction": "none", "name": "npairs_multilabel_loss"}),
        ("LiftedStructLoss", {"reduction": "none", "name": None, "margin": 2.0}),
        ("TripletHardLoss", {"reduction": "none", "name": None, "margin": 1.0, "soft": True}),
    ],
)
def test_configs_of_0_23(name, config):
    restored = keras.losses.deserialize({"class_name": f"Addons>{name}", "config": config})
    options = {key: value for key, value in config.items() if key not in ("reduction", "name")}
    assert type(restored) is getattr(losses, name)
    assert options.items() <= restored.get_config().items()


@pytest.mark.parametrize(
    "case",
    [pytest.param(c, marks=[] if c.cls is SEMIHARD else pytest.mark.exhaustive) for c in CASES[1:]],
    ids=lambda case: case.cls.__name__,
)
def test_fit_save_and_load(case, tmp_path):
    x = case.y_pred.astype("float32")
    dense = keras.layers.Dense(x.shape[1], kernel_initializer="identity")
    model = keras.Sequential([keras.Input(x.shape[1:]), dense])
    model.compile(keras.optimizers.SGD(0.01), case.cls(**case.options))
    history = model.fit(x, case.y_true, epochs=2, shuffle=False, verbose=0).history["loss"]
    assert_allclose(history[0], np.mean(case.expected()), rtol=1e-4)
    assert history[1] < history[0]
    model.save(tmp_path / "model.keras")
    restored = keras.models.load_model(tmp_path / "model.keras")
    assert restored.loss.get_config() == model.loss.get_config()
