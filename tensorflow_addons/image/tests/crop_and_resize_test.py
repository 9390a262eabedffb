"""What the contract suite does not cover: TensorFlow's own op is the yardstick here."""

import inspect

import hypothesis
import numpy as np
import pytest
import tensorflow as tf
from hypothesis import strategies as st
from tensorflow.python.framework.config import disable_op_determinism

from tensorflow_addons.image import crop_and_resize
from tensorflow_addons.image._boxes.crop_and_resize_op import _LIBRARY
from tensorflow_addons.tests import support

pytestmark = pytest.mark.keras_independent
METHODS = ["bilinear", "nearest"]
# Whole images put samples on the very edge, where one bit decides whether they are inside.
EDGE_BOXES = np.float32([[0, 0, 1, 1], [1, 1, 0, 0], [0.1, 0.3, 1, 1], [0.7, 0.9, 0, 0]])


def sample(shape=(2, 9, 11, 3), count=12):
    rng = np.random.default_rng(0)
    boxes = np.concatenate([EDGE_BOXES, rng.uniform(-0.2, 1.2, (count - 4, 4))], dtype="float32")
    indices = rng.integers(shape[0], size=count, dtype="int32")
    return tf.constant(rng.uniform(0, 100, shape), tf.float32), tf.constant(boxes), indices


def with_gradients(function, image, boxes, *rest):
    with tf.GradientTape() as tape:
        tape.watch([image, boxes])
        crops = function(image, boxes, *rest)
    upstream = np.random.default_rng(1).normal(size=crops.shape)
    return crops, *tape.gradient(crops, [image, boxes], tf.constant(upstream, crops.dtype))


def assert_close(actual, expected, tolerance=1e-5):
    actual, expected = (np.asarray(x).astype("float64") for x in (actual, expected))
    assert actual.shape == expected.shape
    scale = np.abs(expected[np.isfinite(expected)]).max(initial=1)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * scale)


def test_signature_is_tensorflows():
    ours, theirs = (
        [(p.name, p.default) for p in inspect.signature(function).parameters.values()]
        for function in (crop_and_resize, tf.image.crop_and_resize)
    )
    assert ours == theirs


@pytest.mark.parametrize("size", [(1, 1), (4, 1), (9, 11), (23, 14)])
@pytest.mark.parametrize("method", METHODS)
def test_values_and_gradients_are_tensorflows(method, size, implementation):
    arguments = *sample(), size, method, -3.0
    ours = with_gradients(crop_and_resize, *arguments)
    crops, of_image, of_boxes = with_gradients(tf.image.crop_and_resize, *arguments)
    # TensorFlow gives nearest-neighbour crops the box gradient of bilinear ones.
    expected = crops, of_image, of_boxes * (method == "bilinear")
    for actual, wanted in zip(ours, expected, strict=True):
        assert_close(actual, wanted)


@pytest.mark.parametrize("mode", ["native", "python", "graph", "xla"])
def test_a_box_that_ends_on_the_edge_stays_inside(mode):
    image, size = np.ones((1, 30, 8, 1), "float32"), (8, 24)
    corners = np.random.default_rng(0).uniform(size=(200, 2))
    boxes = np.block([[corners, 1 + 0 * corners], [corners, 0 * corners]]).astype("float32")
    indices = np.zeros(400, "uint64")

    def crop(boxes):
        return crop_and_resize(image, boxes, indices, np.uint8(size))

    if mode in ("graph", "xla"):
        crop = tf.function(crop, jit_compile=mode == "xla", autograph=False)
    assert not np.all(tf.image.crop_and_resize(image, boxes, np.int32(indices), size))
    with support.only("native" if mode == "native" else "python"):
        np.testing.assert_array_equal(crop(boxes), 1)


@pytest.mark.parametrize("dtype", ["uint8", "int8", "uint16", "int64", "float16", "float64"])
def test_numpy_input_gives_float32(dtype, implementation):
    image, boxes, indices = sample()
    image = image.numpy().astype(dtype)
    crops = crop_and_resize(image, np.float64(boxes), indices.astype("int64"), np.array([3, 4]))
    assert crops.dtype == tf.float32
    assert_close(crops, tf.image.crop_and_resize(image, boxes, indices, (3, 4)))


@pytest.mark.parametrize("dtype", [tf.uint8, tf.float16, tf.bfloat16], ids=repr)
def test_narrow_images_get_gradients_summed_in_float32(dtype, implementation):
    image, *rest = sample(count=200)
    image = tf.cast(image, dtype)
    _, of_image, of_boxes = with_gradients(crop_and_resize, image, *rest, (6, 5))
    _, wide, expected = with_gradients(crop_and_resize, tf.cast(image, tf.float32), *rest, (6, 5))
    assert_close(of_boxes, expected)
    if dtype.is_floating:
        np.testing.assert_array_equal(of_image, tf.cast(wide, dtype))


def test_overlapping_boxes_get_the_exact_gradient_with_or_without_determinism():
    image, boxes, indices = sample((1, 20, 20, 8), 2000)
    arguments = indices, (7, 7)
    with support.only("python"):
        # Inside the image, where float32 and float64 agree on which samples count.
        boxes = tf.clip_by_value(boxes, 0.01, 0.99)
        wide = tf.cast(image, tf.float64), tf.cast(boxes, tf.float64)
        exact = with_gradients(crop_and_resize, *wide, *arguments)[1]
    with support.only("native"):
        first = with_gradients(crop_and_resize, image, boxes, *arguments)
        tf.config.experimental.enable_op_determinism()
        try:
            second = with_gradients(crop_and_resize, image, boxes, *arguments)
        finally:
            disable_op_determinism()
    assert_close(first[1], exact)
    for one, other in zip(first, second, strict=True):
        np.testing.assert_array_equal(one, other)


def test_everything_may_be_unknown_when_traced(implementation):
    arguments = *sample(), np.int32([3, 4])
    specs = [tf.TensorSpec(None, tf.as_dtype(x.dtype)) for x in (*arguments, np.float32(0))]
    function = tf.function(
        lambda *a: crop_and_resize(*a[:4], "bilinear", a[4]), specs, autograph=False
    )
    assert_close(function(*arguments, 2), tf.image.crop_and_resize(*arguments, "bilinear", 2))
    image, boxes, indices, size = arguments
    for name, bad in [
        ("box_indices", (image, boxes, indices + 1, size)),
        ("boxes", (image, boxes * np.nan, indices, size)),
        ("crop_size", (image, boxes, indices, size - 3)),
        ("image", (image[0], boxes, indices, size)),
    ]:
        with pytest.raises(tf.errors.InvalidArgumentError, match=name):
            function(*bad, 0)


def test_a_partly_known_size_is_in_the_static_shape(implementation):
    function = tf.function(lambda width: crop_and_resize(*sample(), [3, width]), autograph=False)
    traced = function.get_concrete_function(tf.TensorSpec([], tf.int32))
    assert traced.structured_outputs.shape.as_list() == [12, 3, None, 3]


def test_no_boxes(implementation):
    assert crop_and_resize(sample()[0], [], [], (2, 5)).shape == (0, 2, 5, 3)


def test_in_python_under_xla_a_bad_box_gives_nan():
    function = tf.function(crop_and_resize, jit_compile=True, autograph=False)
    with support.only("python"):
        for corner, index, expected in (0.0, 0, 1), (0.0, 1, np.nan), (np.inf, 0, np.nan):
            boxes = tf.constant([[0, corner, 1, 1]])
            crops = function(tf.ones((1, 3, 3, 1)), boxes, tf.constant([index]), (1, 1))
            np.testing.assert_array_equal(crops, expected)


@hypothesis.settings(derandomize=True, database=None, deadline=None, max_examples=40)
@hypothesis.given(
    shape=st.tuples(*[st.sampled_from([2, 1, 3, 5, 2, 1, 3, 0])] * 4),
    corners=st.lists(st.sampled_from([0, 1, 0.3, 0.5, -0.1, 1.5, 3e38, -3e38]), min_size=8),
    fault=st.sampled_from([None] * 8 + [np.nan, np.inf, "index", "rank"]),
    size=st.tuples(st.integers(1, 4), st.sampled_from([2, 1, 3, 5, 0])),
    method=st.sampled_from(METHODS),
    dtype=st.sampled_from(["float32", "uint8", "float16"]),
)
def test_odd_input_gives_the_python_result_or_a_clear_error(
    shape, corners, fault, size, method, dtype
):
    image = tf.constant(np.arange(np.prod(shape)).reshape(shape) % 7, dtype)
    image = image[None] if fault == "rank" else image
    boxes = tf.reshape(
        [fault if isinstance(fault, float) else 0.2, *map(float, corners[:7])], [2, 4]
    )
    rest = [0, shape[0] - (fault != "index")], size

    def raw(image, boxes, indices, size, method):
        return _LIBRARY.ops.addons_crop_and_resize(image, boxes, indices, size, 0.0, method)

    def outcome(function, kind):
        try:
            with support.preferring(kind):
                return with_gradients(function, image, boxes, *rest, method)
        except support.CLEAR_ERROR:
            return None

    expected = outcome(crop_and_resize, "python")
    assert (expected is None) == (fault is not None or 0 in (*shape[:3], *size))
    for actual in (outcome(crop_and_resize, "native"), outcome(raw, "native")):
        for got, wanted in zip(actual or (), expected or (), strict=True):
            if wanted is not None:
                assert_close(got, wanted, 1e-3 if dtype == "float16" else 1e-5)
    if expected is None and 0 not in size:
        with pytest.raises(tf.errors.InvalidArgumentError):
            upstream = tf.ones([2, *size, shape[3]])
            _LIBRARY.ops.addons_crop_and_resize_grad_image(image.shape, boxes, rest[0], upstream)
