import numpy as np
import pytest
import tensorflow as tf

import tensorflow_addons as tfa
from tensorflow_addons._runtime import checks
from tensorflow_addons.tests import support

pytestmark = pytest.mark.keras_independent


def test_a_check_raises_now_if_it_can_and_otherwise_when_the_graph_runs():
    def check(x):
        checks.require(x > 0, "`x` must be positive, got", x)

    with pytest.raises(ValueError, match="`x` must be positive, got -2"):
        check(tf.constant(-2))
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"`x` must be positive.*-2"):
        tf.function(check)(tf.constant(-2))


@pytest.mark.parametrize(
    "value, hint",
    [
        (np.array([1.5, 2.9]), tf.int64),
        ([np.float64(1.5)], tf.int32),
        ([np.array([2.5])], tf.int32),
        ([16777217.0], tf.int32),
        ([300, -1], tf.uint8),
        ([2**40], tf.int32),
        (np.array([2**40]), tf.int32),
        (np.array([0.1]), tf.float16),
        ([2, 0], tf.bool),
    ],
)
def test_a_hint_never_cuts_a_value(value, hint):
    converted = checks.as_real_tensor(value, "x", hint).numpy()
    assert converted.tolist() == np.asarray(value).tolist()


def test_python_numbers_that_fit_follow_the_hint():
    for value, hint in [([1, 255], tf.uint8), ([], tf.int64), (0.1, tf.float64), (3, tf.float32)]:
        assert checks.as_tensor(value, "x", hint=hint).dtype == hint


@pytest.mark.parametrize("value", [np.array([0.5]), 300, np.array([-1])])
def test_a_required_dtype_refuses_what_it_cannot_hold(value):
    with pytest.raises(TypeError, match="`bound`"):
        checks.as_tensor(value, "bound", tf.uint8)


def test_hamming_distance_compares_integers_with_fractions():
    assert float(tfa.metrics.hamming_distance(np.array([1, 2, 3]), np.array([1.5, 2.9, 3.2]))) == 1
    assert float(tfa.metrics.hamming_distance(np.uint8([44, 1]), [300, 1])) == 0.5


WRONG_RANKS = {
    "inputs": lambda x: tfa.text.crf_log_norm(x, [1], [[0.0]]),
    "logits": lambda x: tfa.seq2seq.sequence_loss(x, [[0]], [[1.0]]),
    "data": lambda x: tfa.image.resampler(x, [[[0.0, 0.0]]]),
    "image": lambda x: tfa.image.crop_and_resize(x, [[0.0, 0, 1, 1]], [0], [2, 2]),
    "images": lambda x: tfa.image.rotate(x, 1.0),
    "y_pred": lambda x: tfa.losses.triplet_hard_loss([0], x),
    "delta_hue": lambda x: tfa.image.adjust_hsv_in_yiq(tf.ones((1, 1, 3)), x),
}


@pytest.mark.parametrize("name", WRONG_RANKS)
def test_a_wrong_rank_behind_an_unknown_shape_is_named(name):
    function = tf.function(WRONG_RANKS[name], [tf.TensorSpec(None)], autograph=False)
    with pytest.raises(tf.errors.InvalidArgumentError, match=f"`{name}` must"):
        function(tf.ones([1]))


def test_rotate_converts_its_image_once(monkeypatch):
    names, convert = [], checks.conversions.as_tensor

    def spy(value, name, *args, **kwargs):
        names.append(name)
        return convert(value, name, *args, **kwargs)

    monkeypatch.setattr(checks.conversions, "as_tensor", spy)
    monkeypatch.setattr(checks, "as_tensor", spy)
    with support.preferring("native"):
        tfa.image.rotate(np.ones((3, 3)), 1.0)
    assert [name for name in names if name.startswith("image")] == ["images"]
