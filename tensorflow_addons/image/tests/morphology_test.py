import functools

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_array_equal

from tensorflow_addons import image
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons.image import _bands
from tensorflow_addons.image.tests import morphology_oracle as oracle
from tensorflow_addons.tests import support

no_keras = pytest.mark.keras_independent
each_operation = pytest.mark.parametrize("operation", oracle.STAGES)
# Without its centre, so that some windows lie wholly outside.
CORNER = np.array([[1, 1, 0], [1, 0, 0], [0, 0, 0], [0, 0, 0]], bool)
CROSS = np.array([[0, 1, 0], [1, 1, 1], [0, 1, 0]], bool)


def awkward(*shape):
    """Ties, both zeros and infinities, and one NaN."""
    rng = np.random.default_rng(shape)
    values = rng.choice(np.float32([-np.inf, -1, -0.0, 0, 1, np.inf]), shape)
    values.flat[:2], values.flat[-2:], values.flat[values.size // 2] = -np.inf, np.inf, np.nan
    return values, rng.integers(1, 9, shape).astype("float32")


def value_and_gradient(operation, footprint, x, upstream):
    x = tf.convert_to_tensor(x)
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = getattr(image, operation)(x, footprint)
    return y, tape.gradient(y, x, tf.convert_to_tensor(upstream))


def traced(operation, footprint, *arrays, jit_compile=False):
    def call(*tensors):
        return value_and_gradient(operation, footprint, *tensors)

    return tf.function(call, jit_compile=jit_compile, autograph=False)(*arrays)


def assert_right(run, operation, cells, shape):
    x, upstream = awkward(*shape)
    full = (1, *shape, 1) if len(shape) == 3 else shape
    found = run(operation, cells, x.reshape(full), upstream.reshape(full))
    expected = oracle.value_and_gradient(operation, x, cells, upstream)
    for got, want in zip(found, expected, strict=True):
        assert_array_equal(got, want.reshape(full))


@no_keras
@each_operation
def test_ties_nan_and_the_outside(operation, implementation):
    for cells in (np.ones((1, 1)), np.ones((4, 3)), np.ones((2, 31)), CORNER, CROSS):
        assert_right(value_and_gradient, operation, cells, (6, 7))
    for cells in (np.ones((2, 3, 2)), np.stack([CROSS, ~CROSS])):
        assert_right(value_and_gradient, operation, cells, (3, 4, 5))


@no_keras
def test_ties_and_nan_where_xla_compiles_python():
    with support.only("python"):
        assert_right(functools.partial(traced, jit_compile=True), "erosion", CORNER, (6, 7))


@no_keras
@pytest.mark.parametrize("run", [value_and_gradient, traced])
def test_the_gradient_in_bands(run, monkeypatch):
    monkeypatch.setattr(_bands, "_SCRATCH", 8)
    with support.only("python"):
        assert_right(run, "dilation", np.ones((3, 2)), (11, 4))


@no_keras
@each_operation
def test_masks_and_the_ends_of_integers(operation, implementation):
    mask = np.random.default_rng(0).random((2, 9, 11, 1)) < 0.5
    expected = oracle.morphology(operation, mask * 1.0, CORNER) > 0
    function = getattr(image, operation)
    assert_array_equal(function(mask, CORNER), expected, strict=True)
    for dtype in ("int8", "uint8", "uint16", "int64", "uint64"):
        ends = np.array([np.iinfo(dtype).min, np.iinfo(dtype).max], dtype)
        assert_array_equal(function(ends[mask * 1], CORNER), ends[expected * 1], strict=True)


@no_keras
def test_every_spelling_of_a_footprint(implementation):
    x = np.random.default_rng(0).random((1, 5, 6, 2), "float32")
    box, cross = (oracle.morphology("closing", x, cells) for cells in ((3, 3), CROSS))
    for same in (3, 3.0, np.int8(3), [3, 3], np.array([3, 3]), tf.constant(3), np.ones((3, 3))):
        assert_array_equal(image.closing(x, same), box)
    for same in (CROSS.tolist(), CROSS.astype("uint8"), tf.constant(CROSS), CROSS.T):
        assert_array_equal(image.closing(x[0], same), cross[0])
    assert_array_equal(image.dilation(x, 65536), 0 * x + x.max((1, 2), keepdims=True))


@no_keras
def test_unknown_rank_and_empty_input(implementation):
    erode = tf.function(lambda x: image.erosion(x, 2), [tf.TensorSpec(None)], autograph=False)
    for shape in [(4, 5), (4, 5, 2), (2, 4, 5, 1), (1, 3, 4, 5, 2), (0, 5), (2, 3, 0, 1)]:
        x = np.random.default_rng(0).random(shape, "float32")
        assert_array_equal(erode(x), image.erosion(x, 2), strict=True)
    with pytest.raises(tf.errors.InvalidArgumentError, match="`images` must have rank"):
        erode(tf.ones(3))
    assert value_and_gradient("opening", 3, tf.ones((2, 0)), tf.ones((2, 0)))[1].shape == (2, 0)


def test_a_model_stores_its_footprint(tmp_path):
    inputs = keras.Input((None, None, 1))
    keras.Model(inputs, image.opening(inputs, CROSS)).save(tmp_path / "model.keras")
    x = np.random.default_rng(0).random((1, 5, 6, 1), "float32")
    loaded = keras.models.load_model(tmp_path / "model.keras")
    assert_array_equal(loaded(x), oracle.morphology("opening", x, CROSS))
