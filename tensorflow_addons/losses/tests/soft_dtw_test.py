import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special

from tensorflow_addons import losses
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.losses.tests import oracles
from tensorflow_addons.tests import support

no_keras = pytest.mark.keras_independent
rng = np.random.default_rng(0)
X, Y = (rng.normal(size=(3, steps, 2)).astype("float32") for steps in (5, 4))
LENGTHS = [5, 1, 3], [4, 2, 3]


def with_gradients(x, y, *args, **kwargs):
    series = [tf.convert_to_tensor(x), tf.convert_to_tensor(y)]
    with tf.GradientTape() as tape:
        tape.watch(series)
        loss = losses.soft_dtw(*series, *args, **kwargs)
    return [loss, *tape.gradient(loss, series)]


def padded(series, lengths, value=np.nan):
    is_real = np.arange(series.shape[1]) < np.array(lengths)[:, None]
    return np.where(is_real[..., None], series, np.float32(value))


def divergence(x, y, m, n, gamma=1.0):
    own = oracles.soft_dtw(x, x, m, m, gamma) + oracles.soft_dtw(y, y, n, n, gamma)
    return oracles.soft_dtw(x, y, m, n, gamma) - own / 2


def alignment_costs(x, y):
    here = np.sum((x[0] - y[0]) ** 2, dtype="float64")
    moves = [(i, j) for i, j in ((1, 0), (0, 1), (1, 1)) if i < len(x) and j < len(y)]
    return [here + rest for i, j in moves for rest in alignment_costs(x[i:], y[j:])] or [here]


@no_keras
def test_against_every_alignment(implementation):
    costs = np.array([alignment_costs(x, y) for x, y in zip(X, Y, strict=True)])
    for gamma in (3, tf.Variable(0.5), np.float64(1e-30)):
        expected = -float(gamma) * special.logsumexp(-costs / float(gamma), 1)
        assert_allclose(losses.soft_dtw(X, Y, gamma=gamma), expected, rtol=1e-5, atol=1e-5)
    hard = with_gradients(X, Y, gamma=0)
    assert_allclose(hard[0], costs.min(1), rtol=1e-6)
    assert_allclose(hard[1], with_gradients(X, Y, gamma=1e-5)[1], atol=1e-6)


@no_keras
def test_padding_never_counts(implementation):
    found = with_gradients(padded(X, LENGTHS[0]), padded(Y, LENGTHS[1], np.inf), *LENGTHS)
    for got, want in zip(found, with_gradients(X, Y, *LENGTHS), strict=True):
        assert_array_equal(got, want)
    assert_array_equal(found[1], padded(found[1], LENGTHS[0], 0))
    assert_array_equal(found[2], padded(found[2], LENGTHS[1], 0))


@no_keras
def test_empty_series_and_nan(implementation):
    loss, *gradients = with_gradients(X, Y, [0, 0, 2], [0, 3, 0])
    assert_array_equal(loss, [0, np.inf, np.inf])
    assert not any(map(np.any, gradients))
    assert_array_equal(with_gradients(X[:, :0], Y)[0], [np.inf] * 3)
    assert with_gradients(X[:0], Y[:0])[0].shape == (0,)
    for bad in (np.nan, np.inf):
        loss, d_x, _ = with_gradients(padded(X, [5, 4, 5], bad), Y)
        assert_array_equal(np.isfinite(loss), [True, False, True])
        assert_array_equal(np.isfinite(d_x).all((1, 2)), [True, False, True])


@no_keras
def test_long_series_far_from_the_origin_with_a_small_gamma(implementation):
    x, y = np.random.default_rng(1).normal(1000, 1, (2, 1, 300, 2)).astype("float32")
    found = tf.function(with_gradients, autograph=False)(x, y, gamma=0.01)
    assert_allclose(found[0], oracles.soft_dtw(x, y, [300], [300], 0.01), rtol=2e-6)
    step = np.random.default_rng(2).normal(0, 1e-7, x.shape)
    ahead, behind = (oracles.soft_dtw(z, y, [300], [300], 0.01) for z in (x + step, x - step))
    assert_allclose(np.sum(found[1] * step), (ahead - behind) / 2, rtol=1e-3)


@no_keras
def test_nan_and_bad_lengths_where_xla_compiles_python():
    compiled = tf.function(lambda *a: losses.soft_dtw(*a), jit_compile=True, autograph=False)
    with support.only("python"):
        found = compiled(padded(X, [5, 0, 3]), Y, tf.constant(LENGTHS[0]))
        assert_array_equal(np.isnan(found), [False, True, False])
        assert np.isnan(compiled(X, Y, tf.constant([5, 6, 3]))).all()


def test_the_class_is_the_divergence():
    expected = divergence(X, Y, [5] * 3, [4] * 3, 0.5)
    assert_allclose(losses.SoftDTWLoss(0.5)(X, Y), expected.mean(), rtol=1e-5)
    loss = losses.SoftDTWLoss(0.5, reduction="none")
    assert_array_equal(loss(X[..., 0], Y[..., :1]), loss(X[..., :1], Y[..., 0]))
    assert loss(X, Y.astype("float64")).dtype == tf.float64
    weighted = loss(padded(X, [5, 0, 5]), padded(Y, [4, 0, 4]).astype("float16"), [1, 0, 2])
    assert weighted.dtype == tf.float32
    assert_allclose(weighted, expected * [1, 0, 2], rtol=2e-3)
    same = tf.Variable(X)
    with tf.GradientTape() as tape:
        value = loss(X, same)
    assert_array_equal(value, 0)
    assert_allclose(tape.gradient(value, same), 0, atol=1e-5)


def test_masks_with_holes_and_padded_targets():
    kept = np.array([[0, 1, 0, 1], [1, 1, 1, 1], [0, 0, 0, 1]], bool)
    y_pred = keras.layers.Masking()(Y * kept[..., None])
    counts = kept.sum(1)

    def compact(series):
        return [steps[mask] for steps, mask in zip(series, kept, strict=True)]

    found = losses.SoftDTWLoss(reduction="none")(X[:, :4], y_pred)
    assert_allclose(found, divergence(compact(X[:, :4]), compact(Y), counts, counts), rtol=1e-5)
    for value in (np.nan, -1):
        loss = losses.SoftDTWLoss(mask_value=value, reduction="none")
        found = loss(padded(X, [5, 0, 3], value), y_pred, [1, 0, 1])
        expected = divergence(X, compact(Y), [5, 1, 3], counts) * [1, 0, 1]
        assert_allclose(found, expected, rtol=1e-5)
    with pytest.raises(ValueError, match="`mask_value`"):
        losses.SoftDTWLoss()(X, y_pred)


def test_bad_arguments_are_named():
    for pattern, call in [
        ("`gamma`", lambda: losses.SoftDTWLoss(-1)),
        ("`mask_value`", lambda: losses.SoftDTWLoss(mask_value="pad")),
        ("`y_true`", lambda: losses.SoftDTWLoss()(X[..., 0], Y)),
        ("`y`.*dtype", lambda: losses.soft_dtw(X, Y.astype("float64"))),
        ("`x_lengths`.*rank", lambda: losses.soft_dtw(X, Y, 3)),
    ]:
        with pytest.raises(support.CLEAR_ERROR, match=pattern):
            call()


@pytest.mark.parametrize("jit", [False, pytest.param(True, marks=pytest.mark.exhaustive)])
def test_a_model_with_a_mask_fits_saves_and_loads(jit, tmp_path):
    tokens = padded(np.arange(1, 13).reshape(3, 4, 1), LENGTHS[1], 0)[..., 0].astype("int32")
    y_true, inputs = padded(X, LENGTHS[0]), keras.Input((4,), dtype="int32")
    model = keras.Model(inputs, keras.layers.Embedding(13, 2, mask_zero=True)(inputs))
    model.compile(keras.optimizers.SGD(0.2), losses.SoftDTWLoss(0.5, np.nan), jit_compile=jit)
    each, weights = divergence(X, model(tokens).numpy(), *LENGTHS, 0.5), np.float32([3, 0, 0.5])
    history = model.fit(tokens, y_true, sample_weight=weights, epochs=9, verbose=0).history["loss"]
    assert history[0] == pytest.approx((each * weights).mean(), rel=1e-5)
    assert history[-1] < 0.7 * history[0]
    model.save(tmp_path / "model.keras")
    loaded = keras.models.load_model(tmp_path / "model.keras").loss
    assert loaded.gamma == 0.5
    assert np.isnan(loaded.mask_value)
