"""What holds for the Python implementation of every image function."""

from importlib import import_module

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal

from tensorflow_addons import image, options
from tensorflow_addons.image.tests.every_function import CALLS, PHOTOS, value_and_gradient
from tensorflow_addons.tests import support

pytestmark = pytest.mark.keras_independent


@pytest.fixture(autouse=True)
def _python(monkeypatch):
    monkeypatch.setattr(options, "TF_ADDONS_PY_OPS", True)


def each_function(*quick):
    marks = {name: () if name in quick else pytest.mark.exhaustive for name in CALLS}
    return pytest.mark.parametrize("name", [pytest.param(n, marks=m) for n, m in marks.items()])


def test_the_table_has_every_function_of_images():
    makers = {name for name in image.__all__ if name.endswith("_transforms")}
    assert set(image.__all__) - makers <= set(CALLS)


@each_function("median_filter2d-uint8", "translate", "equalize", "random_cutout")
def test_a_batch_whose_size_depends_on_the_data_under_xla(name):
    def of_some(x, keep):
        return value_and_gradient(CALLS[name], tf.boolean_mask(x, keep))

    keep = np.array([True, False, True, True])
    actual = tf.function(of_some, jit_compile=True, autograph=False)(PHOTOS, keep)
    for got, want in zip(actual, of_some(PHOTOS, keep), strict=True):
        assert_allclose(got, want, rtol=1e-4, atol=1e-4)


@each_function("blend", "cutout", "random_cutout", "adjust_hsv_in_yiq", "crop_and_resize")
def test_in_a_session(name):
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        x = tf.compat.v1.placeholder(tf.float32, [None] * 4)
        actual = session.run(CALLS[name](x), {x: PHOTOS})
    assert_allclose(actual, CALLS[name](tf.constant(PHOTOS)), atol=1e-4)


@pytest.mark.exhaustive
def test_with_numpy_behaviour():
    support.run_python(
        """
        import numpy as np, tensorflow as tf
        from tensorflow_addons.image.tests.every_function import CALLS, PHOTOS, value_and_gradient
        x = tf.constant(PHOTOS)
        expected = {name: value_and_gradient(call, x) for name, call in CALLS.items()}
        tf.experimental.numpy.experimental_enable_numpy_behavior()
        failures = []
        for name, call in CALLS.items():
            try:
                for got, want in zip(value_and_gradient(call, x), expected[name]):
                    np.testing.assert_allclose(got, want, atol=1e-4, strict=True)
            except Exception as error:
                failures.append((name, repr(error)[:250]))
        assert not failures, failures
        """,
        TF_ADDONS_PY_OPS="1",
    )


@pytest.mark.parametrize(
    "call",
    [
        lambda x: image.blend(x, x, 1.5),
        lambda x: image.sharpness(x, 1.5),
        lambda x: image.equalize(x, 4, value_range=(0, 1)),
        lambda x: image.gaussian_filter2d(tf.ones_like(x), (1, 3), x[2, 2]),
    ],
)
def test_nan_stays_under_xla(call):
    x = PHOTOS[0, :, :, 0].copy()
    x[2, 2] = np.nan
    assert np.isnan(tf.function(call, jit_compile=True, autograph=False)(x)[2, 2])


@pytest.mark.parametrize(
    "name",
    ["dense_image_warp", "equalize", "median_filter2d", "median_filter2d-uint8", "translate"],
)
def test_no_large_tensor_needs_the_host_of_a_gpu(name):
    graph = tf.function(CALLS[name], autograph=False).get_concrete_function(PHOTOS).graph
    large = [
        (op.type, y.dtype)
        for op in graph.get_operations()
        for y in op.outputs
        if (y.shape.num_elements() or 0) >= PHOTOS[..., 0].size
    ]
    assert large
    assert {kind for kind, dtype in large if dtype in (tf.int32, tf.uint8)} <= {
        *("Cast", "Identity", "EnsureShape")
    }
    assert ("UnsortedSegmentSum", tf.int64) not in large


def test_the_annotated_warp_is_marked_and_holds_no_native_op(monkeypatch):
    monkeypatch.setattr(options, "TF_ADDONS_PY_OPS", False)
    module = import_module("tensorflow_addons.image.dense_image_warp")
    inputs = tf.constant(PHOTOS), tf.constant(PHOTOS[..., :2])
    traced = module.dense_image_warp_annotated.get_concrete_function(*inputs)
    assert traced.function_def.attr["_implements"].s == b"addons:DenseImageWarp"
    assert not any("Addons" in kind for kind in support.op_types(traced))
    assert_allclose(traced(*inputs), image.dense_image_warp(*inputs), atol=1e-6)


def test_loose_arguments_that_023_took():
    ops, waves = image.transform_ops, PHOTOS * np.complex64(1 + 2j)
    assert_allclose(
        image.mean_filter2d(waves), image.mean_filter2d(PHOTOS).numpy() * (1 + 2j), 1e-5
    )
    assert_array_equal(image.cutout(waves, 2) == 0, image.cutout(PHOTOS, 2) == 0)
    identity = [1.0, 0, 0, 0, 1, 0, 0, 0]
    cropped = image.transform(PHOTOS, identity, b"nearest", output_shape=np.array([6, 7]) * 0.5)
    assert_array_equal(cropped, PHOTOS[:, :3, :3])
    assert_array_equal(ops.flat_transforms_to_matrices(identity * 2), [np.eye(3)] * 2)
    assert_array_equal(ops.matrices_to_flat_transforms([[*identity, 1]]), [identity])
