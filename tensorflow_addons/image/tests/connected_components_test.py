import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_array_equal
from scipy import ndimage

from tensorflow_addons import image
from tensorflow_addons.image._masks import connected_components_op, connected_components_py, regions
from tensorflow_addons.image.tests import pixel_oracles as oracles
from tensorflow_addons.tests import support
from tensorflow_addons.tests.contract.data_sized_test import sized_by_data

pytestmark = pytest.mark.keras_independent


def spiral(side):
    mask = np.zeros((side, side), bool)
    for low in range(0, side // 2, 2):
        high = side - 1 - low
        mask[low, max(low - 2, 0) : high] = mask[low:high, high] = True
        mask[high, low : high + 1] = mask[low + 2 : high, low] = True
    return mask


def test_a_spiral_is_one_component(implementation):
    mask = spiral(256)
    assert ndimage.label(mask)[1] == 1
    assert_array_equal(image.connected_components(mask), mask)


def test_python_needs_few_passes_over_a_spiral(monkeypatch):
    passes, gather = [], tf.gather
    monkeypatch.setattr(tf, "gather", lambda *a, **k: passes.append(1) or gather(*a, **k))
    connected_components_py.connected_components(tf.constant(spiral(256)[None]), 1)
    assert 0 < len(passes) < 100


def test_special_floats_and_strings(implementation):
    floats = np.float32([[np.nan, np.nan, 0, -0.0, 1e-42, np.inf, np.inf]])
    assert_array_equal(image.connected_components(floats), [[1, 2, 0, 0, 3, 4, 4]])
    assert_array_equal(image.connected_components([["a", "a", "", "b", "c"]]), [[1, 1, 0, 2, 3]])


def test_a_dtype_without_a_kernel():
    assert_array_equal(image.connected_components(np.uint64([[2**63, 2**63 + 1, 0]])), [[1, 2, 0]])


def test_unknown_rank(implementation):
    traced = tf.function(image.connected_components, input_signature=[tf.TensorSpec(None)])
    assert_array_equal(traced(tf.eye(2)), [[1, 0], [0, 2]])
    assert_array_equal(traced(tf.ones([2, 1, 2])), [[[1, 1]], [[2, 2]]])
    assert_array_equal(traced(tf.ones([2, 1, 1])), [[[1]], [[1]]])
    assert_array_equal(traced(tf.ones([2, 1, 1, 1, 1]))[:, 0, 0, 0, 0], [1, 2])
    with pytest.raises(tf.errors.InvalidArgumentError, match="`images`"):
        traced(tf.ones([1, 1, 1, 1, 2]))


def test_the_op_of_old_saved_models_gives_int64():
    labels = connected_components_op.OP.library.ops.addons_image_connected_components([[[5, 0, 5]]])
    assert labels.dtype == tf.int64
    assert_array_equal(labels, [[[1, 0, 2]]])


def test_a_stored_graph_reads_one_channel_as_a_batch():
    labels = connected_components_op.OP.library.ops.addons_connected_components([[[5]], [[5]]])
    assert_array_equal(labels, [[[1]], [[2]]])


@pytest.mark.parametrize("connectivity", [1, 2, 3])
@pytest.mark.parametrize("kind", ["native", "python", "python for XLA"])
def test_volumes(connectivity, kind, monkeypatch):
    monkeypatch.setattr(regions, "_may_be_compiled", lambda: "XLA" in kind)
    x = np.random.default_rng(0).choice([0, 0, 0, 0, 0, 1, 2], (3, 5, 6, 7))
    x[1] = 0
    with support.only(kind.split()[0]):
        labels = image.connected_components(x, connectivity=connectivity)
        large = image.remove_small_components(x, tf.constant(3.0), connectivity)
        largest = image.largest_component(x[..., None], connectivity)
    assert_array_equal(labels, oracles.components(x, connectivity))
    assert_array_equal(large, oracles.without_small(x, 3, connectivity))
    assert_array_equal(largest[..., 0], oracles.largest(x, connectivity))


@pytest.mark.parametrize("has_sizes", [True, False])
def test_a_last_axis_of_one_is_a_channel(has_sizes, implementation):
    def both(x):
        return image.connected_components(x, connectivity=2), image.largest_component(x, 2)

    masks = np.random.default_rng(1).random((2, 6, 7)) < 0.3
    traced = tf.function(both, [tf.TensorSpec([None] * 3, tf.bool)])
    labels, largest = (both if has_sizes else traced)(masks[0, ..., None])
    assert_array_equal(labels[..., 0], oracles.components(masks, 2)[0])
    assert_array_equal(largest[..., 0], oracles.largest(masks, 2)[0])
    labels, largest = both(masks[..., None]) if has_sizes else traced(masks)
    assert_array_equal(np.squeeze(labels), oracles.components(masks, 2))
    assert_array_equal(np.squeeze(largest), oracles.largest(masks, 2))


@pytest.mark.exhaustive
def test_a_last_axis_that_the_data_makes_one_under_xla():
    compiled = tf.function(
        lambda x: image.connected_components(sized_by_data(x, 2)), jit_compile=True, autograph=False
    )
    assert_array_equal(compiled(tf.ones([3, 2, 1])), np.ones((3, 2, 1)))


@pytest.mark.parametrize("shape", [(0, 3), (2, 0, 3), (0, 2, 2, 2), (2, 2, 2, 0)])
def test_empty_masks(shape, implementation):
    x = np.zeros(shape, "uint8")
    assert image.connected_components(x).shape == image.largest_component(x).shape == shape
