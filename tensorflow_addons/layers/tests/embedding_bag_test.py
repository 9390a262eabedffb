import ctypes

import hypothesis
import numpy as np
import pytest
import tensorflow as tf
from hypothesis import strategies as st

from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons._runtime.ops import gradients
from tensorflow_addons.layers import EmbeddingBag
from tensorflow_addons.layers._embedding_bag_op import _LIBRARY, embedding_bag
from tensorflow_addons.tests import support

IDS = np.array([[4, 0, 4], [2, 4, 0]])


@pytest.mark.parametrize("dtype", ["int32", "int64", "uint8"])
@pytest.mark.parametrize("combiner, reduce", [("sum", np.sum), ("MEAN", np.mean)])
def test_unweighted_bags_count_index_zero(combiner, reduce, dtype, implementation):
    layer = EmbeddingBag(6, 3, combiner=combiner)
    bags = layer(IDS.astype(dtype))
    np.testing.assert_allclose(bags, reduce(layer.get_weights()[0][IDS], 1), atol=1e-7)


def test_empty_bags_are_zero(implementation):
    bags = EmbeddingBag(5, 3, combiner="mean")(tf.zeros((2, 0), tf.int32))
    np.testing.assert_array_equal(bags, np.zeros((2, 3)))


def test_mixed_precision_rounds_only_the_result(implementation):
    layer = EmbeddingBag(1, 1, keras.initializers.Constant(1e5), dtype="mixed_float16")
    # The table is too large for float16, and the weights are too close.
    bags = layer(tf.constant([[0, 0]]), tf.constant([[1 + 2.0**-14, -1]]))
    assert bags.dtype == tf.float16
    np.testing.assert_allclose(bags, [[1e5 * 2.0**-14]], rtol=1e-3)


@pytest.mark.parametrize("policy", ["float32", "mixed_float16"])
def test_the_gradient_holds_only_the_rows_in_use(policy, implementation):
    layer = EmbeddingBag(1000, 2, dtype=policy)
    with tf.GradientTape() as tape:
        bags = layer(IDS)
    (gradient,) = tape.gradient(bags, layer.trainable_weights)
    assert isinstance(gradient, tf.IndexedSlices)
    assert list(gradient.indices) == ([0, 2, 4] if implementation == "native" else list(IDS.flat))
    expected = np.bincount(IDS.ravel(), minlength=1000)[:, None] * [1, 1]
    np.testing.assert_array_equal(tf.convert_to_tensor(gradient), expected)


def address(tensor):
    """Where a tensor's elements are: the first field of a DLPack tensor."""
    get_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    capsule = tf.experimental.dlpack.to_dlpack(tensor)
    return ctypes.c_void_p.from_address(get_pointer(capsule, b"dltensor")).value


@pytest.mark.parametrize("traced", [False, True])
def test_training_never_copies_the_table(traced):
    layer, weights = EmbeddingBag(1000, 8), tf.ones(IDS.shape)
    # The default SGD of tf_keras updates every row, even without momentum.
    optimizer = (keras.optimizers if KERAS_3 else keras.optimizers.legacy).SGD()
    layer(IDS)
    handle = layer.embeddings.handle

    def read():
        return tf.raw_ops.ReadVariableOp(resource=handle, dtype=tf.float32)

    def step():
        with tf.GradientTape() as tape:
            tape.watch(weights)
            bags = layer(IDS, weights)
        of_table, of_weights = tape.gradient(bags, [layer.embeddings, weights])
        optimizer.apply_gradients([(of_table, layer.embeddings)])
        return of_weights

    step = tf.function(step, autograph=False) if traced else step
    with support.only("native"):
        step()
        layer(IDS)
        home = address(read())
        for _ in range(3):
            step()
            # After a sparse update plain reads are copies, until the layer has read the table.
            assert address(read()) != home
            layer(IDS)
            assert address(read()) == home


def test_training_under_a_distribution_strategy(implementation):
    with tf.distribute.MirroredStrategy(["CPU:0"]).scope():
        model = keras.Sequential([keras.Input((3,), dtype="int64"), EmbeddingBag(6, 1, "zeros")])
        model.compile(keras.optimizers.SGD(1.0), "mae")
    model.fit(IDS, np.ones((2, 1)), verbose=0)
    np.testing.assert_allclose(model.get_weights()[0][:, 0], [1, 0, 0.5, 0, 1.5, 0])
    np.testing.assert_allclose(model(IDS), [[4], [3]])


def test_vectorized_over_indices(implementation):
    layer = EmbeddingBag(6, 3)
    expected = layer(np.stack([IDS, IDS + 1]))
    np.testing.assert_allclose(tf.vectorized_map(layer, tf.stack([IDS, IDS + 1])), expected, 1e-6)


@pytest.mark.keras_independent
def test_a_graph_checks_what_was_unknown(implementation):
    function = tf.function(
        lambda ids, weights: embedding_bag(tf.ones((5, 2)), ids, weights, "SUM"),
        [tf.TensorSpec(None, tf.int64), tf.TensorSpec(None)],
    )
    ones = tf.ones(IDS.shape)
    np.testing.assert_array_equal(function(IDS, ones), np.full((2, 2), 3))
    for name, ids, weights in [("`indices`", IDS + 1, ones), ("`weights`", IDS, ones[:, :1])]:
        with pytest.raises(tf.errors.InvalidArgumentError, match=name):
            function(ids, weights)


@pytest.mark.keras_independent
def test_in_python_under_xla_a_bad_index_gives_nan():
    function = tf.function(embedding_bag, jit_compile=True, autograph=False)
    with support.only("python"):
        bags = function(tf.ones((5, 1)), tf.constant([[4], [5], [-1]]), None, "SUM")
    np.testing.assert_array_equal(np.ravel(bags), [np.nan] * 3)


@pytest.mark.keras_independent
@hypothesis.settings(derandomize=True, database=None, deadline=None, max_examples=30)
@hypothesis.given(
    shape=st.sampled_from([(3, 4), (1, 1), (2, 1, 5), (2, 3), (0, 2), (2, 0), (3,)]),
    width=st.sampled_from([3, 1, 8, 21, 0]),
    first_id=st.sampled_from([0, 4, 2, 4, 0, 5, -1, 2**31 - 1]),
    edge=st.sampled_from([1.0, np.nan, np.inf]),
    dtype=st.sampled_from([tf.float32, tf.float64, tf.float16]),
    combiner=st.sampled_from(["SUM", "MEAN"]),
)
def test_odd_input_gives_the_python_result_or_a_clear_error(
    shape, width, first_id, edge, dtype, combiner
):
    rng = np.random.default_rng(0)
    ids, table = rng.integers(5, size=shape, dtype="int32"), rng.normal(size=(5, width))
    ids.reshape(-1)[:1], table[4] = first_id, edge
    table, weights, upstream = (
        tf.constant(x, dtype)
        for x in (table, rng.normal(size=shape), rng.uniform(size=(*shape[:-1], width)))
    )

    def public(table, weights):
        return embedding_bag(table, ids, weights, combiner)

    def outcome(kind):
        with support.preferring(kind):
            return [
                public(table, weights),
                *gradients.pull_back(public, [table, weights], [upstream]),
            ]

    def raw():
        of_both = _LIBRARY.ops.addons_embedding_bag_grad(ids, table, weights, upstream, combiner)
        return [_LIBRARY.ops.addons_embedding_bag(ids, table, weights, combiner), *of_both]

    if len(shape) < 2 or ((ids < 0) | (ids > 4)).any():
        for call in (raw, lambda: outcome("native"), lambda: outcome("python")):
            with pytest.raises(support.CLEAR_ERROR, match="`indices`"):
                call()
        return
    tolerance, expected = 4e-3 if dtype == tf.float16 else 1e-5, outcome("python")
    for actual, wanted in zip([*outcome("native"), *raw()], 2 * expected, strict=True):
        assert actual.shape == wanted.shape
        np.testing.assert_allclose(actual, wanted, tolerance, tolerance)


@pytest.mark.parametrize("jit_compile", [False, True])
@pytest.mark.parametrize("kind", ["native", "python"])
def test_adam_takes_one_step_for_a_repeated_index(kind, jit_compile):
    bag = EmbeddingBag(4, 1, embeddings_initializer="zeros")
    model = keras.Sequential([keras.Input((9,), dtype="int32"), bag])
    model.compile(keras.optimizers.Adam(0.1), "mse", jit_compile=jit_compile)
    with support.preferring(kind):
        model.train_on_batch(np.int32([[1, 3, 1, 1, 3, 1, 1, 1, 1]]), np.ones((1, 1), "float32"))
    # Adam's first step is the learning rate, whatever the size of the gradient.
    np.testing.assert_allclose(model.get_weights()[0][:, 0], [0, 0.1, 0, 0.1], atol=1e-4)


def test_forward_mode(implementation):
    bag = EmbeddingBag(4, 3, embeddings_initializer="ones")
    weights = tf.constant([[2.0, 3.0]])
    with tf.autodiff.ForwardAccumulator(weights, tf.ones_like(weights)) as accumulator:
        sums = bag(tf.constant([[0, 2]]), weights)
    np.testing.assert_allclose(accumulator.jvp(sums), [[2, 2, 2]])


@pytest.mark.parametrize(("combiner", "expected"), [("sum", [9, 0]), ("mean", [4.5, 0])])
def test_mask_zero_leaves_padding_out(combiner, expected, implementation):
    table, indices = (
        keras.initializers.Constant([[7], [1], [8]]),
        tf.constant([[[2, 0, 1], [0] * 3]]),
    )
    layer = EmbeddingBag(3, 1, table, mask_zero=True, combiner=combiner)
    config = layer.get_config()
    bags = keras.Sequential([keras.Input((2, 3), dtype="int32"), EmbeddingBag.from_config(config)])(
        indices
    )
    np.testing.assert_allclose(np.ravel(bags), expected)
    np.testing.assert_array_equal(bags._keras_mask, [[True, False]])
    np.testing.assert_allclose(layer(np.uint8(indices)), bags)
    if combiner == "sum":
        np.testing.assert_allclose(np.ravel(layer(indices, tf.fill((1, 2, 3), 2.0))), [18, 0])
        del config["heeds_mask_zero"]
        np.testing.assert_allclose(np.ravel(EmbeddingBag.from_config(config)(indices)), [16, 21])
