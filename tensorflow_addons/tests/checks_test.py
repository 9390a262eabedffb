import numpy as np
import pytest
import tensorflow as tf

import tensorflow_addons as tfa
from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.checks import layer_checks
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


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "uint32", "uint64", "int8"])
def test_sizes_and_indices_may_be_of_any_integer_type(dtype, implementation):
    def ints(values):
        return tf.constant(np.array(values, dtype))

    scores, beams = tf.one_hot([[1, 2]], 3), ints([[[1, 0]], [[0, 1]]])
    found = [
        tfa.text.crf_log_likelihood(scores, ints([[1, 2]]), ints([2]), tf.zeros((3, 3)))[0],
        tfa.losses.linear_sum_assignment(-scores, ints([2]), ints(3)),
        tfa.losses.rnnt_loss(tf.zeros((1, 2, 2, 2)), ints([[0]]), ints([2]), ints([1])),
        tfa.seq2seq.gather_tree(tf.cast(beams, tf.int32), beams, ints([2]), ints(9)),
        tfa.layers.EmbeddingBag(3, 1, "ones")(ints([[2, 1]])),
    ]
    expected = [[2 - 2 * np.log(np.e + 2)], [1, 2], [np.log(4)], [1, 0, 0, 1], [2]]
    for got, want in zip(found, expected, strict=True):
        np.testing.assert_allclose(np.ravel(got), want, rtol=1e-6)


@pytest.mark.parametrize("value", [np.uint64([2**63]), np.uint32([2**31]), np.int64([2**32 + 1])])
def test_an_integer_that_a_cast_would_change_is_refused(value):
    with pytest.raises(ValueError, match="`ids` must hold integers that fit in int32"):
        checks.as_integer_tensor(value, "ids", tf.int32)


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


@pytest.mark.parametrize("kind", [int, np.array, tf.constant])
def test_one_size_or_axis_may_be_a_scalar_array(kind):
    assert layer_checks.sizes(kind(3), 2, "strides") == (3, 3)
    assert layer_checks.sizes(np.array([3, 4]), 2, "strides") == (3, 4)
    assert layer_checks.axes(kind(-1)) == (-1,)
    with pytest.raises(ValueError, match="`strides`"):
        layer_checks.sizes(kind(0), 2, "strides")
