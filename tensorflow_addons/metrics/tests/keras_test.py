"""Metrics that are subclassed, monitored by callbacks, and stored with a model's weights."""

import h5py
import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal

from tensorflow_addons import metrics
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras

only_tf_keras = pytest.mark.skipif(KERAS_3, reason="Keras 3 stores no metric's state.")
TRUE, PREDICTED = np.float32([[1, 0], [1, 0], [0, 1]]), np.float32([[1, 0], [0, 1], [0, 1]])


class FirstClassOnly(metrics.F1Score):
    def __init__(self):
        super().__init__(2, "weighted")
        self.batches = self.add_weight(name="batches", shape=(), initializer="zeros")

    def update_state(self, y_true, y_pred, sample_weight=None):
        self.true_positives.assign_add(tf.reduce_sum(y_true * y_pred, self.axis))
        self.false_negatives.assign_add(tf.reduce_sum(y_true * (1 - y_pred), self.axis))
        self.weights_intermediate.assign_add(tf.reduce_sum(y_true, self.axis) * [1, 0])
        self.batches.assign_add(1)


def test_a_subclass_adds_to_the_counts():
    metric = FirstClassOnly()
    hits = metric.true_positives
    tf.function(metric.update_state)(TRUE, PREDICTED)
    assert_allclose(metric.result(), 2 / 3, rtol=1e-6)
    assert_array_equal(2 * hits + hits[0], [3, 3])
    hits.assign([0, 1])
    assert (metric.result(), metric.false_negatives.numpy().tolist()) == (0, [1, 0])
    metric.merge_state([metric])
    assert metric.batches.numpy() == 2
    metric.reset_state()
    assert metric.batches.numpy() == 0


def test_every_named_sum_can_be_assigned():
    kappa, mean = metrics.CohenKappa(2), metrics.HammingLoss("multiclass")
    kappa.conf_mtx.assign_add([[3, 1], [1, 3]])
    mean.total.assign_add(2).assign_sub(1)
    mean.count.assign(4)
    assert (kappa.result(), mean.result()) == (0.5, 0.25)
    with pytest.raises(ValueError, match="`delta`"):
        kappa.conf_mtx.assign_add([1, 1])


@pytest.mark.parametrize("method", ["reset_states", "_update_confusion_matrix"])
def test_an_override_that_is_never_called_is_refused(method):
    with pytest.raises(TypeError, match=f"`{method}`"):
        type("Own", (metrics.CohenKappa,), {method: print, "__module__": __name__})(2)


def test_callbacks_keep_the_best(tmp_path):
    model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1, None, False, "zeros")])
    model.compile(keras.optimizers.SGD(0.1), "mse", metrics=[metrics.RSquare()])
    x, calls = np.float32([[-1], [1]]), keras.callbacks
    best, worst = (
        calls.ModelCheckpoint(str(tmp_path / "a.weights.h5"), "r_square", 0, True, True, mode)
        for mode in ("auto", "min")
    )
    stop = calls.EarlyStopping("r_square", min_delta=1e-3)
    slow = calls.ReduceLROnPlateau("r_square", patience=1)
    history = model.fit(x, x, epochs=4, verbose=0, callbacks=[best, worst, stop, slow]).history
    assert len(history["r_square"]) == 4
    assert (worst.best, best.best) == (history["r_square"][0], history["r_square"][-1])
    assert_allclose(model.optimizer.learning_rate.numpy(), 0.1)


class Scorer(keras.Model):
    def __init__(self):
        super().__init__()
        self.score = metrics.F1Score(2)
        self.norm = keras.layers.BatchNormalization()
        self.correlation = metrics.PearsonsCorrelation()

    def call(self, x):
        return self.norm(x)


OF_0_23 = dict.fromkeys(["true_positives", "false_positives", "false_negatives"], np.ones(2))


@pytest.mark.parametrize(
    "sums",
    [{**OF_0_23, "weights_intermediate": np.ones(2), "m": np.eye(99)}, None],
    ids=["0.23", "1.0"],
)
def test_a_layer_that_holds_metrics_opens_old_hdf5_weights(sums, tmp_path):
    states = sums or {"f1/state": np.ones((4, 2)), "pearson/state": np.eye(99)}
    own = {
        "gamma": [1.0, 2],
        "beta": [3.0, 4],
        "moving_mean": [5.0, 6],
        "moving_variance": [7.0, 8],
    }
    arrays = (
        [*own.items()][:2] + [*states.items()][:-1] + [*own.items()][2:] + [*states.items()][-1:]
    )
    with h5py.File(tmp_path / "old.h5", "w") as file:
        file.attrs.update(layer_names=[b"scorer"], keras_version="2.15.0", backend="tensorflow")
        group = file.create_group("scorer")
        group.attrs["weight_names"] = [f"{name}:0".encode() for name, _ in arrays]
        for name, array in arrays:
            group[f"{name}:0"] = array
    scorer = Scorer()
    model = keras.Sequential([scorer])
    model(TRUE)
    model.load_weights(str(tmp_path / "old.h5"))
    assert_array_equal(scorer.norm.get_weights(), [*own.values()])
    if not KERAS_3:
        model.save_weights(str(tmp_path / "new.h5"))
        model.load_weights(str(tmp_path / "new.h5"))
    assert_allclose(scorer.score.result(), 0.5)
    assert_allclose(scorer.correlation.result(), 1)


@only_tf_keras
@pytest.mark.parametrize("cls", [metrics.PearsonsCorrelation, metrics.KendallsTauB])
def test_the_table_that_1_0_stored_opens_without_a_range(cls, tmp_path):
    old, new = cls(0, 1, 0, 1), cls()
    expected = old([0.1, 0.4, 0.8, 0.5], [0.2, 0.9, 0.6, 0.1])
    new.load_own_variables({"0": old.get_weights()[0]})
    assert_allclose(new.result(), expected, rtol=1e-6)
    for source in old, new:
        path, fresh = tf.train.Checkpoint(metric=source).write(str(tmp_path / "state")), cls()
        tf.train.Checkpoint(metric=fresh).read(path).assert_consumed()
        assert_allclose(fresh.result(), expected, rtol=1e-6)


@pytest.mark.parametrize("cls", [metrics.PearsonsCorrelation, metrics.KendallsTauB])
def test_a_checkpoint_of_the_bare_variables_converts_too(cls, tmp_path):
    old, new = cls(0, 1, 0, 1), cls()
    expected = old([0.1, 0.4, 0.8, 0.5], [0.2, 0.9, 0.6, 0.1])
    for source, target in (old, new), (new, cls()):
        path = tf.train.Checkpoint(sums=list(source.variables)).write(str(tmp_path / "state"))
        tf.train.Checkpoint(sums=list(target.variables)).read(path).assert_consumed()
        assert_allclose(target.result(), expected, rtol=1e-6)


COUNTS = {"true_positives": [3.0, 1], "false_positives": [1.0, 0], "false_negatives": [1.0, 2]}


@only_tf_keras
@pytest.mark.parametrize(
    "make, sums, expected",
    [
        (lambda: metrics.F1Score(2), {**COUNTS, "weights_intermediate": [4.0, 3]}, [0.75, 0.5]),
        (
            lambda: metrics.MultiLabelConfusionMatrix(2),
            {**COUNTS, "true_negatives": [2.0, 4]},
            [[[2, 1], [1, 3]], [[4, 0], [2, 1]]],
        ),
        (lambda: metrics.CohenKappa(2), {"conf_mtx": [[3.0, 1], [1, 3]]}, 0.5),
        (metrics.HarmonicMean, {"total": 0.5, "count": 2.0}, 4),
    ],
)
def test_the_sums_that_0_23_stored_come_back(make, sums, expected, tmp_path):
    listed, named = make(), make()
    listed.update_state([0, 1], [0, 1])  # Loading replaces what it has seen.
    listed.load_own_variables({str(i): np.float32(x) for i, x in enumerate(sums.values())})
    old = tf.train.Checkpoint(**{name: tf.Variable(x) for name, x in sums.items()})
    path = tf.train.Checkpoint(metric=old).write(str(tmp_path / "state"))
    tf.train.Checkpoint(metric=named).read(path).expect_partial()
    assert_allclose([listed.result(), named.result()], [expected] * 2)


@only_tf_keras
@pytest.mark.parametrize("make", [metrics.RSquare, lambda: metrics.F1Score(2)])
def test_stored_sums_that_do_not_fit_are_reported(make):
    with pytest.warns(UserWarning, match="starts empty"):
        make().load_own_variables({str(i): np.ones(3, "float32") for i in range(4)})


@pytest.mark.skipif(KERAS_3, reason="Only tf_keras loads a Keras model from a SavedModel.")
def test_saved_model_whose_metric_has_other_variables(tmp_path):
    class F1Score(keras.metrics.TruePositives):
        """Stored under our name with other variables, as 0.23's is."""

        def get_config(self):
            return {"num_classes": 1, "name": "f1"}

    x = np.float32([[1], [0], [1]])
    model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1, kernel_initializer="ones")])
    model.compile("sgd", "mse", metrics=[F1Score(), metrics.RSquare(), metrics.CohenKappa(2)])
    model.evaluate(x, x, verbose=0)
    model.save(tmp_path, save_traces=False)
    restored = keras.models.load_model(tmp_path, {"F1Score": metrics.F1Score})
    assert restored.evaluate(x, x, verbose=0) == [0, 1, 1, 1]


def test_fractions_of_sample_weights_reach_the_metric_of_an_integer_output():
    ids = keras.Input((2,), dtype="int32")
    model = keras.Model(ids, keras.layers.Identity(dtype="int32")(ids))
    model.compile(
        loss=lambda y, _: tf.zeros(tf.shape(y)), weighted_metrics=[metrics.F1Score(3, "micro")]
    )
    x, y, weights = np.int32([[1, 2], [1, 2]]), np.int32([[1, 2], [0, 0]]), np.float32([0.5, 1.5])
    logs = model.evaluate(x, y, sample_weight=weights, verbose=0, return_dict=True)
    assert_allclose(logs["f1_score"], 0.25)
