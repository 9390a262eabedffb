import hypothesis
import numpy as np
import pytest
import tensorflow as tf
from hypothesis import strategies as st

from tensorflow_addons._runtime.ops import gradients
from tensorflow_addons.layers import CorrelationCost
from tensorflow_addons.layers._correlation_cost_geometry import Settings, check_settings
from tensorflow_addons.layers._correlation_cost_op import _LIBRARY, correlation_cost
from tensorflow_addons.tests import support


def test_the_cost_peaks_at_the_true_displacement(implementation):
    a = np.random.default_rng(0).normal(size=(1, 9, 9, 200)).astype("float32")
    moved = np.roll(a, (2, -2), (1, 2))
    costs = CorrelationCost(1, 2, 1, 2, 2, "channels_last")([a, moved]).numpy()
    # Down and to the left is the first of the last row of displacements.
    assert (costs[0, :7, 2:].argmax(-1) == 6).all()
    np.testing.assert_allclose(costs[0, :7, 2:, 6], np.square(a[0, :7, 2:]).mean(-1), rtol=1e-5)


def test_pad_moves_the_first_patch_by_whole_strides(implementation):
    a = np.arange(1, 26, dtype="float32").reshape(1, 5, 5, 1)
    costs = CorrelationCost(1, 1, 2, 1, 1, "channels_last")([a, np.ones_like(a)])
    np.testing.assert_array_equal(costs[0, :, :, 4], [[0, 0, 0], [0, 7, 9], [0, 17, 19]])


@pytest.mark.parametrize(
    "data_format, given, expected",
    [
        ("channels_last", (None, 9, None, 2), (None, 5, None, 9)),
        ("channels_first", (3, None, 8, 11), (3, 9, 4, 6)),
    ],
)
def test_output_shape(data_format, given, expected):
    layer = CorrelationCost(3, 3, 2, 2, 4, data_format)
    assert tuple(layer.compute_output_shape([given, given])) == expected


@pytest.mark.keras_independent
def test_sizes_that_were_unknown_are_checked_when_they_arrive(implementation):
    function = tf.function(
        lambda a, b: correlation_cost(a, b, Settings(1, 1, 1, 1, 0, "NHWC")),
        [tf.TensorSpec(None)] * 2,
    )
    good = tf.ones((1, 3, 3, 2))
    np.testing.assert_array_equal(function(good, good), np.ones((1, 1, 1, 9)))
    for a, b in [(good, good[..., :1]), (good[:, 1:],) * 2, (good[0],) * 2]:
        with pytest.raises(tf.errors.InvalidArgumentError, match="input"):
            function(a, b)


@pytest.mark.keras_independent
@hypothesis.settings(derandomize=True, database=None, deadline=None, max_examples=30)
@hypothesis.given(
    shape=st.tuples(*[st.sampled_from([3, 1, 4, 6, 9, 5, 2, 0])] * 4),
    settings=st.builds(
        Settings,
        st.sampled_from([1, 3, 1, 3, 5, 2]),
        st.integers(0, 2),
        st.sampled_from([1, 2, 1, 3, 32767]),
        st.sampled_from([1, 2, 1, 2, 32767, 0]),
        st.sampled_from([2, 3, 1, 0]),
        st.sampled_from(["NHWC", "NCHW"]),
    ),
    edge=st.sampled_from([1.0, 1.0, np.nan, np.inf]),
    dtype=st.sampled_from([tf.float32, tf.float64, tf.float16]),
    rank=st.sampled_from([4] * 9 + [3]),
)
def test_odd_input_gives_the_python_result_or_a_clear_error(shape, settings, edge, dtype, rank):
    values = np.random.default_rng(0).normal(size=(2, *shape[:rank]))
    values.reshape(-1)[:1] = edge
    a, b = tf.unstack(tf.constant(values, dtype))

    def public(a, b):
        return correlation_cost(a, b, check_settings(settings))

    def outcome(kind):
        with support.only(kind):
            costs = public(a, b)
            # Where a gradient meets infinity, the order of the sums decides what comes out.
            return [costs, *(gradients.pull_back(public, [a, b], [costs]) if edge == 1 else [])]

    try:
        with support.preferring("python"):
            public(a, b)
    except ValueError:
        with pytest.raises(tf.errors.InvalidArgumentError):
            _LIBRARY.ops.addons_correlation_cost(a, b, *settings)
        with pytest.raises(tf.errors.InvalidArgumentError):
            _LIBRARY.ops.addons_correlation_cost_grad(a, b, a, *settings)
        return
    tolerance = 2e-3 if dtype == tf.float16 else 1e-5
    for actual, expected in zip(outcome("native"), outcome("python"), strict=True):
        assert actual.shape == expected.shape
        np.testing.assert_allclose(actual, expected, tolerance, tolerance)
