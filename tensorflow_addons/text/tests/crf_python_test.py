"""The Python CRF's own gradient and tiles, wherever TensorFlow can take them."""

import sys

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special

from tensorflow_addons import text
from tensorflow_addons.tests import support

pytestmark = pytest.mark.keras_independent

LENGTHS = [4, 1, 3]


@pytest.fixture(autouse=True)
def _in_python():
    with support.preferring("python"):
        yield


def arguments(tags=3):
    rng = np.random.default_rng(0)
    return [tf.constant(rng.normal(size=shape)) for shape in ((3, 4, tags), (tags, tags))]


def log_norm(x, t):
    return text.crf_log_norm(x, LENGTHS, t)


def with_gradients(function, *inputs):
    with tf.GradientTape() as tape:
        tape.watch(inputs)
        value = function(*inputs)
    return [value, *tape.gradient(value, inputs)]


def forward_backward(x, t, lengths=LENGTHS):
    """The log norms, and the probabilities of tags and of transitions."""
    x, t = np.asarray(x), np.asarray(t)
    norms, of_tags, of_pairs = [], np.zeros(x.shape), np.zeros(t.shape)
    for i, n in enumerate(lengths):
        before, after = [x[i, 0]], [np.zeros(len(t))]
        for step in range(1, n):
            before.append(special.logsumexp(before[-1][:, None] + t, 0) + x[i, step])
            after.insert(0, special.logsumexp(t + x[i, n - step] + after[0], 1))
        norms.append(special.logsumexp(before[-1]))
        of_tags[i, :n] = np.exp(np.add(before, after) - norms[-1])
        for step in range(1, n):
            of_pairs += np.exp(before[step - 1][:, None] + t + x[i, step] + after[step] - norms[-1])
    return [np.array(norms), of_tags, of_pairs]


def assert_all_close(actual, expected, limit=1e-9):
    for got, wanted in zip(actual, expected, strict=True):
        assert_allclose(got, wanted, atol=limit)


@pytest.mark.parametrize("tags", [3, 150])
def test_a_tape_outside_a_compiled_function(tags):
    x, t = arguments(tags)
    compiled = tf.function(log_norm, jit_compile=True, autograph=False)
    assert_all_close(with_gradients(compiled, x, t), forward_backward(x, t))


def test_tiles_of_many_tags():
    x, t = arguments(150)
    assert_all_close(with_gradients(log_norm, x, t), forward_backward(x, t))
    paths = text.crf_decode(x, t, LENGTHS)[0]
    for i, n in enumerate(LENGTHS):
        assert_array_equal(paths[i, :n], text.viterbi_decode(x[i, :n], t)[0])


@pytest.mark.parametrize(
    ("tags", "options"),
    [
        (3, None),
        (150, None),
        (3, {}),
        pytest.param(150, {}, marks=pytest.mark.exhaustive),
        pytest.param(3, {"jit_compile": True}, marks=pytest.mark.exhaustive),
        pytest.param(150, {"jit_compile": True}, marks=pytest.mark.exhaustive),
    ],
)
def test_second_derivatives(tags, options):
    x, t = arguments(tags)

    def curvature(x, t):
        def slope(y, u):
            return tf.reduce_sum(with_gradients(log_norm, y, u)[1] * tf.stop_gradient(x))

        return with_gradients(slope, x, t)[1:]

    function = curvature if options is None else tf.function(curvature, autograph=False, **options)
    ahead, behind = (forward_backward(x * (1 + step), t)[1:] for step in (1e-5, -1e-5))
    expected = [(a - b) / 2e-5 for a, b in zip(ahead, behind, strict=True)]
    assert_all_close(function(x, t), expected, 1e-6)


def test_forward_mode_and_its_gradient():
    x, t = arguments()

    def slope(y):
        with tf.autodiff.ForwardAccumulator(y, tf.constant(x.numpy())) as accumulator:
            norms = log_norm(y, t)
        return accumulator.jvp(norms)

    ahead, here, behind = (forward_backward(x * (1 + step), t)[1] for step in (1e-5, 0, -1e-5))
    expected = [np.sum(here * x, (1, 2)), (ahead - behind) / 2e-5]
    assert_all_close(with_gradients(slope, x), expected, 1e-6)


def test_the_gradient_of_a_vectorized_map():
    x, t = arguments()
    actual = with_gradients(
        lambda xs, t: tf.vectorized_map(lambda x: log_norm(x, t), xs), tf.stack([x, -x]), t
    )
    norms, of_tags, of_pairs = zip(forward_backward(x, t), forward_backward(-x, t), strict=True)
    assert_all_close(actual, [norms, of_tags, sum(of_pairs)])


@pytest.mark.parametrize("tags", [3, pytest.param(150, marks=pytest.mark.exhaustive)])
def test_a_batch_whose_size_depends_on_the_data_under_xla(tags):
    @tf.function(jit_compile=True, autograph=False)
    def run(x, t, keep):
        def of_kept(x, t):
            return text.crf_log_norm(tf.boolean_mask(x, keep), lengths, t)

        lengths = tf.boolean_mask(LENGTHS, keep)
        paths = text.crf_decode(tf.boolean_mask(x, keep), t, lengths)[0]
        return with_gradients(of_kept, x, t), paths

    x, t = arguments(tags)
    (norms, of_tags, of_pairs), paths = run(x, t, tf.constant([True, False, True]))
    assert_all_close([norms, of_tags[::2], of_pairs], forward_backward(x[::2], t, LENGTHS[::2]))
    assert not np.any(of_tags[1])
    assert_array_equal(paths, text.crf_decode(x, t, LENGTHS)[0][::2])


def test_the_gradient_survives_export(tmp_path):
    x, t = arguments()
    module = tf.Module()
    specs = [tf.TensorSpec([3, None, 3], x.dtype), tf.TensorSpec.from_tensor(t)]
    module.run = tf.function(log_norm, specs, autograph=False)
    tf.saved_model.save(module, str(tmp_path))
    loaded = tf.saved_model.load(str(tmp_path))
    assert_all_close(with_gradients(loaded.run, x, t), forward_backward(x, t))


def test_in_a_session():
    x, t = (value.numpy() for value in arguments())
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        inputs = [tf.compat.v1.placeholder(tf.float64, shape) for shape in ([3, None, 3], [3, 3])]
        norms = log_norm(*inputs)
        fetches = [norms, *tf.gradients(norms, inputs)], text.crf_decode(*inputs, LENGTHS)[0]
        actual, paths = session.run(fetches, dict(zip(inputs, (x, t), strict=True)))
    assert_all_close(actual, forward_backward(x, t))
    assert_array_equal(paths[0], text.viterbi_decode(x[0], t)[0])


def test_one_nan_reaches_every_result_under_xla():
    @tf.function(jit_compile=True, autograph=False)
    def results(x, t):
        return [
            log_norm(x, t),
            text.crf_log_likelihood(x, tf.zeros((3, 4), tf.int32), LENGTHS, t)[0],
            text.crf_decode(x, t, LENGTHS)[1],
            text.crf_forward(x[:, 1:], x[:, 0], t, LENGTHS)[:, 0],
            text.crf_decode_forward(x[:, 1:], x[:, 0], t, [3, 0, 2])[1][:, 0],
        ]

    x, t = (value.numpy().astype("float32") for value in arguments())
    x[0, 1, 2] = x[1, 2, 0] = np.nan  # The second is in the padding.
    assert_array_equal(np.isnan(results(x, t)), [[True, False, False]] * 5)


@pytest.mark.exhaustive
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("how", ["eager", "graph", "xla"])
def test_the_gradient_keeps_no_pairs_of_tags(how):
    # One step's pairs take 256 MB here, and all steps' 5 GB.
    support.run_python(f"""
        import re, numpy as np, tensorflow as tf, tensorflow_addons as tfa

        def peak_megabytes():
            return int(re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1]) / 1024

        def marginals(x, t):
            with tfa.options.python_ops(), tf.GradientTape() as tape:
                tape.watch([x, t])
                total = tfa.text.crf_log_norm(x, [x.shape[1]] * x.shape[0], t)
            return tape.gradient(total, [x, t])[0]

        if {how != "eager"}:
            marginals = tf.function(marginals, jit_compile={how == "xla"})
        marginals(tf.zeros((2, 3, 200)), tf.zeros((200, 200)))
        before = peak_megabytes()
        found = marginals(tf.zeros((64, 20, 1000)), tf.zeros((1000, 1000)))
        np.testing.assert_allclose(found, 1e-3, rtol=1e-3)
        assert peak_megabytes() - before < 250, peak_megabytes() - before

        # All the ways into one step would take 410 MB.
        with tfa.options.python_ops():
            tfa.text.crf_decode_top_k(tf.zeros((32, 2, 100)), tf.zeros((100, 100)), [2], 320)
        assert peak_megabytes() - before < 250, peak_megabytes() - before
    """)
