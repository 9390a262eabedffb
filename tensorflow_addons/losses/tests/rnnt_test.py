import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special

from tensorflow_addons import losses
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.losses.tests import oracles

no_keras = pytest.mark.keras_independent
LOGITS = np.random.default_rng(0).normal(size=(3, 4, 3, 5)).astype("float32")
TARGETS = np.array([[1, 1], [3, 9], [-1, 0]]), np.array([4, 2, 3]), np.array([2, 1, 0])


def with_gradient(logits, *targets, blank=0):
    logits = tf.constant(logits)
    with tf.GradientTape() as tape:
        tape.watch(logits)
        loss = losses.rnnt_loss(logits, *targets, blank)
    return loss.numpy(), tape.gradient(loss, logits).numpy()


@no_keras
def test_equal_logits_count_the_alignments(implementation):
    frames, count, words = 120, 40, 3
    logits, labels = np.zeros((1, frames, count + 1, words), "float32"), np.ones((1, count), int)
    loss, gradient = with_gradient(logits, labels, [frames], [count])
    ways = special.comb(frames + count - 1, count)
    assert_allclose(loss, (frames + count) * np.log(words) - np.log(ways), rtol=1e-5)
    # Every alignment has one blank in each frame, and no last word.
    assert_allclose((gradient[..., 2] - gradient[..., 0]).sum(2), 1, rtol=1e-4)


@no_keras
def test_padding_affects_nothing(implementation):
    spoilt = LOGITS.copy()
    spoilt[1, 2:], spoilt[1, :, 2:], spoilt[2, :, 1:] = np.nan, np.inf, np.nan
    loss, gradient = with_gradient(spoilt, *TARGETS)
    assert_allclose(loss, oracles.transducer(LOGITS, *TARGETS, blank=0), rtol=1e-6)
    assert_array_equal(gradient, with_gradient(LOGITS, *TARGETS)[1])
    assert_array_equal(gradient[~np.isfinite(spoilt)], 0)


@no_keras
def test_a_gradient_for_each_example(implementation):
    logits = np.random.default_rng(0).normal(size=(3, 2, 2, 4)).astype("float32")

    def gradient(logits):
        with tf.GradientTape() as tape:
            tape.watch(logits)
            loss = losses.rnnt_loss(logits[None], [[1]], [2], [1])
        return tape.gradient(loss, logits)

    found = tf.function(lambda x: tf.vectorized_map(gradient, x), autograph=False)(logits)
    np.testing.assert_allclose(found, [gradient(tf.constant(x)) for x in logits], atol=1e-6)


def test_forbidden_words_no_frames_and_nan(implementation):
    logits = np.concatenate([LOGITS, LOGITS])
    logits[0, :, :, 1] = logits[1, 0, 0, 1] = logits[2, 1, 1] = -np.inf
    logits[5, 1, 1, 4] = np.nan
    targets = np.ones((6, 2), int), [4, 4, 4, 0, 0, 4], [2, 2, 2, 0, 1, 2]
    loss, gradient = with_gradient(logits, *targets)
    assert_array_equal(loss[[0, 3, 4, 5]], [np.inf, 0, np.inf, np.nan])
    assert_allclose(loss[1], oracles.transducer(logits[1:2], [[1, 1]], [4], [2], 0)[0], rtol=1e-6)
    assert_array_equal(gradient[[0, 3, 4]], 0)
    assert np.isfinite(loss[2])
    assert np.isfinite(gradient[:5]).all()


@no_keras
def test_empty_batches_and_lattices(implementation):
    assert with_gradient(LOGITS[:0], *(x[:0] for x in TARGETS))[0].shape == (0,)
    assert_array_equal(with_gradient(LOGITS[:, :0, :1], TARGETS[0][:, :0], [0] * 3, [0] * 3)[0], 0)


def test_the_class_weighs_reduces_and_keeps_float32():
    expected, y_true = oracles.transducer(LOGITS, *TARGETS, 0), losses.RNNTLoss.pack(*TARGETS)
    assert_allclose(losses.RNNTLoss(0)(y_true, LOGITS), expected.mean(), rtol=1e-6)
    weighted = losses.RNNTLoss(0, "none")(y_true, LOGITS.astype("float16"), [1, 0, 2])
    assert weighted.dtype == tf.float32
    assert_allclose(weighted, expected * [1, 0, 2], rtol=1e-3)
    impossible = tf.tensor_scatter_nd_update(y_true, [[1, 0], [1, 1]], [0, 1])
    assert_array_equal(losses.RNNTLoss(0, "none")(impossible, LOGITS, [1, 0, 2])[1], 0)
    with pytest.raises(ValueError, match=r"`y_true`.*pack"):
        losses.RNNTLoss()(TARGETS[0], LOGITS)


@pytest.mark.parametrize("jit", [False, True])
def test_a_model_with_a_mask_fits_saves_and_loads(jit, tmp_path):
    tokens, y_true = np.arange(36).reshape(3, 4, 3), losses.RNNTLoss.pack(*TARGETS)
    inputs = keras.Input((4, 3), dtype="int32")
    model = keras.Model(inputs, keras.layers.Embedding(36, 5, mask_zero=True)(inputs))
    model.compile(keras.optimizers.SGD(1.0), losses.RNNTLoss(blank=0), jit_compile=jit)
    each = oracles.transducer(model(tokens).numpy(), *TARGETS, blank=0)
    weights = np.float32([3, 0, 0.5])
    weighted = model.evaluate(tokens, y_true, sample_weight=weights, verbose=0)
    assert weighted == pytest.approx((each * weights).mean(), rel=1e-5)
    history = model.fit(tokens, y_true, epochs=9, verbose=0).history["loss"]
    assert history[0] == pytest.approx(each.mean(), rel=1e-5)
    assert history[-1] < 0.7 * history[0]
    model.save(tmp_path / "model.keras")
    assert keras.models.load_model(tmp_path / "model.keras").loss.blank == 0
