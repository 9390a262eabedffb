"""A converted model gives the right values in TFLite and ONNX Runtime, or else an error."""

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose
from scipy import ndimage, special

import tensorflow_addons as tfa
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons.tests import support
from tensorflow_addons.tests.contract import compare
from tensorflow_addons.tests.contract.converter_limits import OPSETS, UNSERVED
from tensorflow_addons.tests.contract.converters import CONVERTERS, converted, run_onnx, run_tflite
from tensorflow_addons.tests.contract.row import all_rows, first_row_of_each_op

no_keras = pytest.mark.keras_independent
each_converter = pytest.mark.parametrize("converter", CONVERTERS)
FIRST = [str(row) for row in first_row_of_each_op()]


def cases():
    """Keras exports with an unknown batch, so CI has that for each op."""
    for row in all_rows():
        for batch in ("known", "unknown"):
            marks = [] if batch == "unknown" and str(row) in FIRST else [pytest.mark.exhaustive]
            yield pytest.param(row, batch, marks=marks, id=f"{row}-{batch}")


@no_keras
@each_converter
@pytest.mark.parametrize("row, batch", list(cases()))
def test_an_op_is_right_or_refused(row, batch, converter):
    inputs = row.tensors()
    batched = row.batched if batch == "unknown" else ()
    try:
        outputs = converted(converter, row.call, inputs, batched, OPSETS.get(row.op_name))
    except Exception as error:
        if row.op_name not in UNSERVED[converter]:
            raise
        assert type(error).__module__.startswith(("tensorflow.lite", "onnxruntime")), error
    else:
        compare.assert_matches_oracle(row, [tf.constant(y) for y in outputs], inputs)
        assert row.op_name not in UNSERVED[converter] or str(row) not in FIRST


@no_keras
@each_converter
def test_what_is_not_finite_reaches_only_its_own_results(converter):
    images = np.random.default_rng(0).random((2, 6, 7, 1), np.float32)
    images[0, 2, 3], images[1, 0, 0] = np.nan, np.inf
    points = np.float32([[[np.nan, 1], [1.5, 1], [np.inf, 2]]] * 2)

    def call(images, points):
        return tfa.image.median_filter2d(images), tfa.image.resampler(images, points)

    found = converted(converter, call, [images, points], batched=(0, 1))
    for ours, expected in zip(found, call(images, points), strict=True):
        assert np.isfinite(ours).all()
        assert_allclose(ours, expected, atol=1e-6)


@no_keras
@each_converter
def test_a_constant_mask_hides_what_is_not_finite(converter):
    images, expected = np.ones((2, 1, 4, 4, 1), np.float32)
    images[0, 1, 1], images[0, 2, 2], expected[0, 1:3, 1:3] = np.nan, np.inf, 0
    (found,) = converted(converter, lambda x: tfa.image.cutout(x, (2, 2), (2, 2)), [images])
    assert found.tolist() == expected.tolist()


@no_keras
def test_a_saved_model_can_be_quantized(tmp_path):
    """The form that keeps selections exact in ONNX holds a NaN, which no integer stands for."""
    x, module = np.linspace(-2, 2, 16, dtype=np.float32), tf.Module()
    module.shrink = tf.function(tfa.activations.hardshrink, [tf.TensorSpec([16])])
    tf.saved_model.save(module, str(tmp_path))
    converter = tf.lite.TFLiteConverter.from_saved_model(str(tmp_path))
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: [[x]]
    (found,) = run_tflite(converter.convert(), x)
    assert_allclose(found, np.where(np.abs(x) > 0.5, x, 0), atol=4 / 255)


@no_keras
@each_converter
def test_a_saved_exact_gelu_converts(converter, tmp_path):
    x, module = np.linspace(-9, 9, 37, dtype=np.float32), tf.Module()
    module.gelu = tf.function(lambda x: tfa.activations.gelu(x, False), [tf.TensorSpec([None])])
    tf.saved_model.save(module, str(tmp_path))
    (found,) = converted(converter, tf.saved_model.load(str(tmp_path)).gelu, [x], (0,))
    assert_allclose(found, x * special.ndtr(x), atol=1e-6)


@no_keras
def test_a_saved_crf_with_forbidden_steps_goes_on_to_onnx(tmp_path):
    """No path may repeat a tag. Past its end a sequence meets such a step, which must not count."""
    transitions = np.float32(np.where(np.eye(2), -np.inf, 0))
    inputs = [np.float32([[[2, 0], [1, 0], [0, 0]], [[0, 1], [0, 0], [0, 0]]]), np.int32([3, 1])]
    module = tf.Module()
    module.decode = tf.function(
        lambda x, n: tfa.text.crf_decode(x, transitions, n),
        [tf.TensorSpec([None, 3, 2]), tf.TensorSpec([None], tf.int32)],
    )
    tf.saved_model.save(module, str(tmp_path))
    tags, scores = converted("ONNX", tf.saved_model.load(str(tmp_path)).decode, inputs, (0, 1))
    assert tags.tolist() == [[0, 1, 0], [1, 0, 0]]
    assert scores.tolist() == [2, 1]


def test_a_keras_model_that_ran_natively_exports_and_converts(tmp_path):
    x = keras.Input((6, 6, 3))
    layer = tfa.layers.DeformableConv2D(4, 3, padding="same", use_bias=False)
    model = keras.Model(x, tfa.image.adjust_hsv_in_yiq(layer(x)[..., :3]))
    data = np.random.default_rng(0).normal(size=(2, 6, 6, 3)).astype("float32")
    # The offsets start at zero, and the colours stay as they are.
    expected = tf.nn.conv2d(data, layer.get_weights()[0], 1, "SAME")[..., :3]
    with support.only("native"):
        assert_allclose(model.predict(data, verbose=0), expected, atol=1e-4)
    model.export(str(tmp_path))
    assert b"Addons>Deform" not in (tmp_path / "saved_model.pb").read_bytes()
    flatbuffer = tf.lite.TFLiteConverter.from_saved_model(str(tmp_path)).convert()
    assert_allclose(run_tflite(flatbuffer, data)[0], expected, atol=1e-4)
    if KERAS_3 and tf.__version__.startswith("2.16."):
        return  # Its `from_keras_model` aborts the process on any Keras 3 model.
    flatbuffer = tf.lite.TFLiteConverter.from_keras_model(model).convert()
    assert_allclose(run_tflite(flatbuffer, data)[0], expected, atol=1e-4)


@pytest.mark.skipif(not KERAS_3, reason="tf_keras exports only SavedModels")
def test_keras_exports_to_onnx_without_a_native_op(tmp_path):
    pytest.importorskip("tf2onnx")
    x, points = keras.Input((8, 8, 3)), keras.Input((2, 2))
    model = keras.Model([x, points], tfa.image.resampler(tfa.image.median_filter2d(x), points))
    images = np.random.default_rng(0).random((2, 8, 8, 3), np.float32)
    data = [images, np.float32([[[3, 5], [np.inf, 1]]] * 2)]
    model(data)
    model.export(path := str(tmp_path / "model.onnx"), format="onnx")
    (found,) = run_onnx(path, *data)
    assert_allclose(found[:, 0], ndimage.median_filter(images, (1, 3, 3, 1))[:, 5, 3], atol=1e-6)
    assert not found[:, 1].any()


@no_keras
def test_a_native_trace_that_a_converter_meets_gives_a_warning():
    tfa.options.enable_custom_kernel()
    inner = tf.function(lambda x: tfa.activations.mish(x))
    inner(tf.ones(2))
    with pytest.warns(RuntimeWarning, match="activations.mish. No converter"):
        tf.function(lambda x: inner(x)).get_concrete_function(tf.TensorSpec([2]))
