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


def test_pad_counts_pixels_except_in_a_config_from_before_it_did(implementation):
    a = np.arange(1, 26, dtype="float32").reshape(1, 5, 5, 1)
    layer, inputs = CorrelationCost(1, 1, 2, 1, 1, "channels_last"), [a, np.ones_like(a)]
    config = layer.get_config()
    for each in layer, CorrelationCost.from_config(config):
        np.testing.assert_array_equal(each(inputs)[0, :, :, 4], a[0, ::2, ::2, 0])
    del config["pad_by_strides"]
    stored = CorrelationCost.from_config(config)
    for each in stored, CorrelationCost.from_config(stored.get_config()):
        np.testing.assert_array_equal(each(inputs)[0, :, :, 4], [[0, 0, 0], [0, 7, 9], [0, 17, 19]])


@pytest.mark.keras_independent
def test_the_op_in_saved_models_pads_by_strides_and_puts_displacements_first():
    a, b = tf.constant(np.random.default_rng(0).normal(size=(2, 1, 5, 6, 2)))
    settings = Settings(1, 1, 2, 1, 1, "NHWC", pad_by_strides=True)

    def derivatives(costs):
        def first(a, b):
            return gradients.pull_back(costs, [a, b], [costs(a, b)])

        return [costs(a, b), *first(a, b), *gradients.pull_back(first, [a, b], [b, a])]

    stored = derivatives(lambda a, b: _LIBRARY.ops.addons_correlation_cost(a, b, *settings[:6]))
    with support.only("native"):
        now = derivatives(lambda a, b: tf.transpose(correlation_cost(a, b, settings), (0, 3, 1, 2)))
    for actual, expected in zip(stored, now, strict=True):
        np.testing.assert_allclose(actual, expected, atol=1e-12)


@pytest.mark.parametrize("data_format", ["channels_last", "channels_first"])
def test_a_call_is_one_op(data_format):
    layer, maps = CorrelationCost(1, 1, 2, 1, 1, data_format), tf.ones((1, 4, 4, 4))
    with support.only("native"):
        graph = tf.function(lambda a, b: layer([a, b])).get_concrete_function(maps, maps).graph
    types = [op.type for op in graph.get_operations()]
    assert types == ["Placeholder", "Placeholder", "Addons>CorrelationCostV2", "Identity"]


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
        st.booleans(),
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
            _LIBRARY.ops.addons_correlation_cost_v2(a, b, *settings)
        with pytest.raises(tf.errors.InvalidArgumentError):
            _LIBRARY.ops.addons_correlation_cost_v2_grad(a, b, a, *settings)
        return
    tolerance = 2e-3 if dtype == tf.float16 else 1e-5
    for actual, expected in zip(outcome("native"), outcome("python"), strict=True):
        assert actual.shape == expected.shape
        np.testing.assert_allclose(actual, expected, tolerance, tolerance)


def squared_costs_gradient(a, b, settings):
    def costs(a, b):
        return correlation_cost(a, b, settings)

    return gradients.pull_back(costs, [a, b], [costs(a, b)])


@pytest.mark.keras_independent
def test_python_compiles_for_a_batch_whose_size_depends_on_the_data():
    a, b = tf.constant(np.random.default_rng(0).normal(size=(2, 3, 5, 6, 2)))
    kept, settings = tf.constant([True, False, True]), Settings(1, 2, 2, 2, 2, "NHWC")

    def of_kept(a, b, kept):
        a, b = tf.boolean_mask(a, kept), tf.boolean_mask(b, kept)
        return [correlation_cost(a, b, settings), *squared_costs_gradient(a, b, settings)]

    with support.only("native"):
        expected = of_kept(a, b, kept)
    with support.only("python"):
        actual = tf.function(of_kept, jit_compile=True, autograph=False)(a, b, kept)
    for mine, theirs in zip(actual, expected, strict=True):
        np.testing.assert_allclose(mine, theirs, atol=1e-12)


@pytest.mark.keras_independent
def test_python_in_a_session_with_unknown_sizes():
    ones = np.ones((1, 3, 3, 2), "float32")
    with tf.Graph().as_default(), tf.compat.v1.Session() as session, support.only("python"):
        a, b = (tf.compat.v1.placeholder(tf.float32, [None] * 4) for _ in range(2))
        costs = correlation_cost(a, b, Settings(1, 1, 1, 1, 0, "NHWC"))
        value, (of_b,) = session.run([costs, tf.gradients(costs, b)], {a: ones, b: ones})
        with pytest.raises(tf.errors.InvalidArgumentError, match="`inputs`"):
            session.run(costs, {a: ones, b: ones[..., :1]})
    np.testing.assert_array_equal(value, np.ones((1, 1, 1, 9)))
    np.testing.assert_array_equal(of_b, ones / 2)


@pytest.mark.exhaustive
@pytest.mark.keras_independent
def test_python_converts_to_tflite_for_any_batch_size():
    a, b = np.random.default_rng(0).normal(size=(2, 3, 4, 5, 2)).astype("float32")
    function = tf.function(lambda a, b: correlation_cost(a, b, Settings(1, 1, 1, 1, 1, "NHWC")))
    with support.only("python"):
        signature = function.get_concrete_function(*[tf.TensorSpec([None, 4, 5, 2])] * 2)
    model = tf.lite.TFLiteConverter.from_concrete_functions([signature], tf.Module()).convert()
    (actual,) = tf.lite.Interpreter(model_content=model).get_signature_runner()(a=a, b=b).values()
    np.testing.assert_allclose(actual, function(a, b), atol=1e-6)


@pytest.mark.exhaustive
@pytest.mark.keras_independent
@pytest.mark.parametrize("mode", ["eager", "graph", "xla"])
def test_memory_of_flownets_gradient_in_python(mode):
    support.run_python(
        f"""
        import resource
        import tensorflow as tf
        from {__name__} import Settings, squared_costs_gradient

        def peak():
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024

        def run(a, b):
            return squared_costs_gradient(a, b, Settings(1, 20, 1, 2, 20, "NHWC"))

        run = run if {mode == "eager"} else tf.function(run, jit_compile={mode == "xla"})
        features, before = tf.ones((1, 48, 64, 256)), peak()  # 3 MB.
        for gradient in run(features, features):
            assert abs(float(gradient[0, 24, 32, 0]) - 441 / 256) < 1e-4
        assert peak() - before < 400, peak() - before
        """,
        TF_ADDONS_PY_OPS="1",
    )


@pytest.mark.exhaustive
@pytest.mark.keras_independent
def test_second_derivative_in_python_under_xla():
    a, b = tf.constant(np.random.default_rng(0).normal(size=(2, 1, 4, 5, 2)))

    def first(a, b):
        return squared_costs_gradient(a, b, Settings(1, 1, 1, 1, 1, "NHWC"))

    def second(a, b):
        return gradients.pull_back(first, [a, b], [b, a])

    with support.only("python"):
        actual = tf.function(second, jit_compile=True, autograph=False)(a, b)
        # The Hessian is symmetric, so this is also the change of the gradient along (b, a).
        ahead, behind = (np.array(first(a + h * b, b + h * a)) for h in (1e-5, -1e-5))
    np.testing.assert_allclose(actual, (ahead - behind) / 2e-5, atol=1e-6)
