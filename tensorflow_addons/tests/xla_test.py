"""Where XLA calls a kernel, where it must not, and what becomes of errors."""

import re

import numpy as np
import pytest
import tensorflow as tf

import tensorflow_addons as tfa
from tensorflow_addons._runtime.ops import devices, library
from tensorflow_addons.tests import support

pytestmark = [
    pytest.mark.keras_independent,
    pytest.mark.skipif(not support.XLA_CALLS_KERNELS, reason="Python runs under this XLA"),
]
IMAGES = tf.constant(np.random.default_rng(0).random((4, 6, 6, 1), "float32"))
KEEP = tf.constant([True, False, True, True])
MEDIAN = {"Addons>MedianFilter"}


def compiled(function):
    return tf.function(function, jit_compile=True, autograph=False)


def median(images):
    return tfa.image.median_filter2d(images)


@pytest.fixture(autouse=True)
def _native():
    tfa.options.enable_custom_kernel()


def test_a_bad_tag_is_reported():
    function = compiled(tfa.text.crf_log_likelihood)
    with pytest.raises(tf.errors.InvalidArgumentError, match="tag_indices"):
        function(tf.zeros((1, 2, 3)), tf.constant([[0, 3]]), tf.constant([2]), tf.zeros((3, 3)))


def test_a_bad_index_is_reported():
    layer = tfa.layers.EmbeddingBag(5, 2)
    layer(tf.constant([[0, 1]]))
    with pytest.raises(tf.errors.InvalidArgumentError, match="indices"):
        compiled(lambda x: layer(x))(tf.constant([[0, 5]]))


@pytest.mark.parametrize(
    "module, name, value",
    [
        (library.Library, "register_with_xla", lambda _: False),
        (devices, "xla_may_compile_elsewhere", lambda: True),
        (devices, "gpu_is_visible", lambda: True),
    ],
    ids=["another interface", "TPU", "GPU without the CUDA library"],
)
def test_python_serves_where_a_custom_call_cannot(module, name, value, monkeypatch):
    expected = median(IMAGES)
    assert support.custom_calls(compiled(median), IMAGES) == MEDIAN
    monkeypatch.setattr(module, name, value)
    monkeypatch.setattr(devices, "cuda_can_run", lambda: False)
    function = compiled(median)
    np.testing.assert_array_equal(function(IMAGES), expected)
    assert not support.custom_calls(function, IMAGES)


def stated(x, shape):
    x.set_shape(shape)
    return x


SIZED_BY_DATA = {
    "mask": lambda x, keep: median(tf.boolean_mask(x, keep)),
    "slice": lambda x, keep: median(x[: tf.random.uniform([], 3, 4, tf.int32)]),
    "made in a function": lambda x, keep: median(tf.function(tf.boolean_mask)(x, keep)),
    "given to a function": lambda x, keep: tf.function(median)(tf.boolean_mask(x, keep)),
    "made in a branch": lambda x, keep: median(
        tf.cond(keep[0], lambda: tf.boolean_mask(x, keep), lambda: tf.boolean_mask(x, ~keep))
    ),
    "branches of two sizes": lambda x, keep: median(tf.cond(keep[0], lambda: x[:2], lambda: x[:3])),
    "after map_fn": lambda x, keep: median(tf.map_fn(tf.sin, tf.boolean_mask(x, keep))),
    "a stated shape": lambda x, keep: median(stated(tf.boolean_mask(x, keep), [3, 6, 6, 1])),
}


@pytest.mark.parametrize("function", SIZED_BY_DATA.values(), ids=SIZED_BY_DATA)
def test_a_size_that_depends_on_the_data_takes_python(function):
    np.testing.assert_allclose(compiled(function)(IMAGES, KEEP), function(IMAGES, KEEP), atol=1e-7)
    assert not support.custom_calls(compiled(function), IMAGES, KEEP)


def test_static_sizes_compile_to_the_kernels_and_nothing_else():
    @compiled
    def step(logits):
        with tf.GradientTape() as tape:
            tape.watch(logits)
            loss = tfa.losses.rnnt_loss(logits, [[0]], [2], [1])
        return loss, tape.gradient(loss, logits)

    program = step.experimental_get_compiler_ir(tf.ones((1, 2, 2, 3)))("optimized_hlo")
    assert re.findall(r'call_target="Addons>(\w+)"', program) == ["RnntLoss", "RnntLossGrad"]
    assert not re.search(r" (conditional|while|copy|fusion)\(", program)


def test_a_size_may_be_computed_from_a_result():
    @compiled
    def trimmed(scores):
        tags, best = tfa.text.crf_decode(scores, tf.zeros((3, 3)), [3])
        return tags[:, : tf.cast(best[0], tf.int32)]

    assert trimmed(tf.one_hot([[1, 2, 1, 1]], 3)).numpy().tolist() == [[1, 2, 1]]


def test_calls_that_are_alike_are_traced_once():
    with support.recording() as calls:
        found = compiled(lambda x: median(median(median(x))))(IMAGES)
    assert calls == [("image.median_filter2d", "native")]
    np.testing.assert_array_equal(found, median(median(median(IMAGES))))


def test_a_mask_elsewhere_and_an_inner_function_keep_the_kernel():
    def run(x, keep):
        inner = tf.function(lambda y: y[: tf.shape(y)[0] - 1])
        fewer = inner(x)
        return tf.reduce_sum(tf.boolean_mask(x, keep)) + median(fewer)

    specs = [tf.TensorSpec([None, 6, 6, 1]), tf.TensorSpec([None], tf.bool)]
    function = tf.function(run, specs, jit_compile=True, autograph=False)
    np.testing.assert_allclose(function(IMAGES, KEEP), run(IMAGES, KEEP), rtol=1e-6)
    assert support.custom_calls(function, IMAGES, KEEP) == MEDIAN


def test_an_export_of_a_function_that_ran_holds_nothing_of_ours(tmp_path):
    module = tf.Module()
    module.run = tf.function(median, [tf.TensorSpec.from_tensor(IMAGES)], jit_compile=True)
    expected = module.run(IMAGES)
    assert support.custom_calls(module.run, IMAGES) == MEDIAN
    tf.saved_model.save(module, str(tmp_path))
    assert b"Addons>" not in (tmp_path / "saved_model.pb").read_bytes()
    np.testing.assert_array_equal(tf.saved_model.load(str(tmp_path)).run(IMAGES), expected)


def test_a_concrete_function_that_the_user_asks_for_holds_nothing_of_ours(tmp_path):
    for jit_compile in (False, True):
        signature = tf.function(median, jit_compile=jit_compile).get_concrete_function(IMAGES)
        tf.saved_model.save(tf.Module(), str(tmp_path), signatures=signature)
        assert b"Addons>" not in (tmp_path / "saved_model.pb").read_bytes()


def test_a_native_trace_that_is_saved_warns_with_the_remedy(tmp_path):
    function = tf.function(median)
    function(IMAGES)
    with pytest.warns(RuntimeWarning, match="median_filter2d.*python_ops"):
        tf.saved_model.save(tf.Module(), str(tmp_path), function.get_concrete_function(IMAGES))


def test_mirrored_strategy():
    support.run_python("""
        import tempfile
        import tensorflow as tf
        (cpu,) = tf.config.list_physical_devices("CPU")
        halves = [tf.config.LogicalDeviceConfiguration()] * 2
        tf.config.set_logical_device_configuration(cpu, halves)
        import tensorflow_addons as tfa
        from tensorflow_addons.tests import support

        strategy = tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])
        with strategy.scope():
            scale = tf.Variable(2.0)

        def slope(x, scale):
            with tf.GradientTape() as tape:
                tape.watch(scale)
                y = tf.reduce_sum(tfa.image.median_filter2d(x * scale) ** 2)
            return tape.gradient(y, scale)

        x = tf.random.uniform((2, 5, 5, 1))
        step = tf.function(slope, jit_compile=True)
        with support.only("native"):
            found = tf.function(lambda: strategy.run(lambda: step(x, tf.identity(scale))))()
        for part in strategy.experimental_local_results(found):
            tf.debugging.assert_near(part, slope(x, tf.constant(2.0)), rtol=1e-5)

        def serve(x):
            return strategy.experimental_local_results(strategy.run(tfa.activations.mish, (x,)))

        module = tf.Module()
        module.serve = tf.function(serve, [tf.TensorSpec([4])])
        with support.recording() as calls, tempfile.TemporaryDirectory() as folder:
            tf.saved_model.save(module, folder)
            tf.function(serve).get_concrete_function(x)
            with tfa.options.python_ops():
                serve(x), tf.function(serve)(x)
            assert {kind for _, kind in calls} == {"python"}, calls
            serve(x)
            assert calls[-1][1] == "native"
    """)
