import json

import numpy as np
import pytest
import tensorflow as tf
from scipy import special

from tensorflow_addons import seq2seq
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.seq2seq.tests.parts import L, assert_same, normal

LOGITS, TARGETS = normal(3, 2, 4), np.array([[0, 3], [2, 1], [1, 1]])
WEIGHTS = np.array([[0.5, 2.0], [1.5, 0.0], [0.0, 0.0]], "float32")
STEPS = -np.take_along_axis(special.log_softmax(LOGITS, -1), TARGETS[..., None], -1)[..., 0]


@keras.utils.register_keras_serializable("seq2seq_tests")
def doubled(labels, logits):
    return 2 * tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits)


@pytest.mark.parametrize("kind", ["average", "sum"])
@pytest.mark.parametrize("axes", [(), (0,), (1,), (0, 1)])
def test_reductions_survive_a_config(kind, axes):
    chosen = [1 in axes, 0 in axes]
    flags = [*chosen, False, False] if kind == "average" else [False, False, *chosen]
    shares = (WEIGHTS if kind == "average" else WEIGHTS > 0).sum(axes) if axes else 1
    expected = (STEPS * WEIGHTS).sum(axes) / np.where(shares, shares, 1)
    for targets in (TARGETS, TARGETS[..., None], TARGETS * 1.0, np.eye(4)[TARGETS]):
        assert_same(seq2seq.sequence_loss(LOGITS, targets, WEIGHTS, *flags), expected)
    config = json.loads(json.dumps(seq2seq.SequenceLoss(*flags, doubled).get_config()))
    assert_same(seq2seq.SequenceLoss.from_config(config)(TARGETS, LOGITS, WEIGHTS), 2 * expected)


@pytest.mark.parametrize("weights", [None, 1.0, [1, 1, 1], np.ones((3, 2), bool)])
def test_equal_weights_in_any_form(weights):
    assert_same(seq2seq.SequenceLoss()(TARGETS, LOGITS, weights), STEPS.mean())


def test_ignored_steps_reach_neither_value_nor_gradient():
    def run(logits, targets):
        with tf.GradientTape() as tape:
            tape.watch(logits)
            loss = seq2seq.sequence_loss(logits, targets, WEIGHTS)
        return loss, tape.gradient(loss, logits)

    specs = [tf.TensorSpec([None] * 3), tf.TensorSpec([None] * 2, tf.int64)]
    broken = tf.where(WEIGHTS[..., None] > 0, LOGITS, np.nan), np.where(WEIGHTS, TARGETS, -100)
    assert_same(tf.function(run, specs)(*broken), run(LOGITS, TARGETS))


def test_dtypes():
    half = tf.cast(LOGITS, tf.float16)
    large = seq2seq.sequence_loss(half, TARGETS, np.full((3, 2), 6e4, "float16"))
    assert large.dtype == tf.float16
    assert_same(large, STEPS.mean(), 2e-3)
    assert seq2seq.SequenceLoss()(TARGETS, half).dtype == tf.float32
    assert seq2seq.SequenceLoss()(TARGETS, tf.cast(LOGITS, tf.float64), WEIGHTS).dtype == tf.float64


def test_compiled_model_uses_its_mask_and_reloads(tmp_path):
    ids = np.where(WEIGHTS > 0, TARGETS + 1, 0)
    model = keras.Sequential([keras.Input((2,)), L.Embedding(5, 4, mask_zero=True)])
    model.compile("sgd", seq2seq.SequenceLoss(), run_eagerly=True)
    model.save(tmp_path / "model.keras")
    loaded = keras.models.load_model(tmp_path / "model.keras")
    expected = seq2seq.sequence_loss(tf.identity(model(ids)), TARGETS, ids > 0)
    assert_same(loaded.test_on_batch(ids, TARGETS), expected)


@pytest.mark.parametrize(
    "name, change",
    [
        ("logits", {"logits": LOGITS[0]}),
        ("targets", {"targets": TARGETS + 1}),
        ("targets", {"targets": TARGETS - 1}),
        ("targets", {"targets": TARGETS / 2}),
        ("targets", {"targets": TARGETS.T}),
        ("weights", {"weights": WEIGHTS.T}),
        ("sum_over_batch", {"sum_over_batch": True}),
    ],
)
def test_bad_input_is_named(name, change):
    with pytest.raises(ValueError, match=f"`{name}`"):
        seq2seq.sequence_loss(
            **{"logits": LOGITS, "targets": TARGETS, "weights": WEIGHTS, **change}
        )
