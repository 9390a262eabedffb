import hypothesis
import numpy as np
import pytest
import tensorflow as tf
from hypothesis import strategies as st

from tensorflow_addons import seq2seq
from tensorflow_addons._runtime.ops import dispatch
from tensorflow_addons.seq2seq.tests import oracles
from tensorflow_addons.tests import support

pytestmark = pytest.mark.keras_independent
EDGES = [-(2**31), -1, 2**31 - 1]


def outcome(function, *args):
    try:
        return function(*args).numpy().tolist()
    except support.CLEAR_ERROR as error:
        assert "`" in str(error)
        return "refused"


@hypothesis.settings(max_examples=40, derandomize=True, database=None, deadline=None)
@hypothesis.given(
    shape=st.lists(st.integers(0, 5), min_size=3, max_size=3),
    seed=st.integers(0, 99),
    flaw=st.sampled_from([None, None, "parent", "parent", "length", "rank", "batch"]),
)
def test_kernel_and_python_agree_or_both_refuse(shape, seed, flaw):
    rng = np.random.default_rng(seed)
    ids = rng.choice([0, 1, 2, 3, *EDGES], shape).astype("int32")
    parents = rng.integers(0, max(shape[2], 1), shape, "int32")
    lengths = rng.integers(0, 7, shape[1] + (flaw == "batch"), "int32")
    if flaw == "parent" and parents.size:
        parents.flat[rng.integers(parents.size, size=2)] = rng.choice([shape[2], *EDGES])
    if flaw == "length":
        lengths[:] = rng.choice(EDGES)
    args = ids[None] if flaw == "rank" else ids, parents, lengths, 2
    with support.preferring("python"):
        expected = outcome(seq2seq.gather_tree, *args)
    with support.preferring("native"):
        assert outcome(seq2seq.gather_tree, *args) == expected
    raw = dispatch.OPS["seq2seq.gather_tree"].library.ops.addons_gather_tree
    assert outcome(raw, *args) == expected
    if flaw in (None, "length"):
        assert expected == oracles.gather_tree(*args).tolist()


@pytest.mark.parametrize("parent", [2, -1])
def test_bad_parent_is_refused_in_a_graph(parent, implementation):
    spec = tf.TensorSpec([None] * 3, tf.int32)
    traced = tf.function(lambda x: seq2seq.gather_tree(x, x, [3], 9), [spec], autograph=False)
    with pytest.raises(tf.errors.InvalidArgumentError, match="`parent_ids`"):
        traced(tf.fill([3, 1, 2], parent))


def test_int64_ids_keep_their_width():
    ids = np.array([[[2**40, 5]], [[7, 2**41]]])
    out = seq2seq.gather_tree(ids, np.array([[[0, 0]], [[1, 0]]]), [2], -1)
    assert out[:, 0].numpy().T.tolist() == [[5, 7], [2**40, 2**41]]


@pytest.mark.parametrize("shape", [(4, 2, 3), (4, 6), (4, 2, 3, 2), (4, 6, 2)])
def test_gather_tree_from_array(shape, implementation):
    rng = np.random.default_rng(0)
    values, parents = rng.normal(size=shape), rng.integers(0, 3, (4, 2, 3))
    lengths = np.array([[4, 1, 3], [2, 2, 0]])
    split = values.reshape(4, 2, 3, -1)
    own = np.broadcast_to(np.arange(3), parents.shape)
    beams = oracles.gather_tree(own, parents, lengths.max(1), -1)
    beams = np.where(np.arange(4)[:, None, None] < lengths, beams, own)
    expected = np.take_along_axis(split, beams[..., None], 2).reshape(shape)
    np.testing.assert_array_equal(
        seq2seq.gather_tree_from_array(values, parents, lengths), expected
    )
    with pytest.raises(ValueError, match="`t`"):
        seq2seq.gather_tree_from_array(np.ones((4, 3, 2)), parents, lengths)


def test_tile_batch():
    tiled = seq2seq.tile_batch({"a": np.array([[1, 2], [3, 4]]), "b": (tf.constant(["x"]), ())}, 2)
    assert tiled["a"].numpy().tolist() == [[1, 2], [1, 2], [3, 4], [3, 4]]
    assert tiled["b"][0].numpy().tolist() == [b"x", b"x"]
    assert seq2seq.tile_batch([5, 6], 2).numpy().tolist() == [5, 5, 6, 6]
    assert seq2seq.tile_batch(tf.zeros((0, 3)), 2).shape == (0, 3)
    with pytest.raises(ValueError, match="`t`"):
        seq2seq.tile_batch(tf.constant(1), 2)
    with pytest.raises(ValueError, match="`multiplier`"):
        seq2seq.tile_batch(tf.ones(2), 0)
