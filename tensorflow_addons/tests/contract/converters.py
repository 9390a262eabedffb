"""Converts a function, and runs the result in TFLite's interpreter or in ONNX Runtime."""

import numpy as np
import pytest
import tensorflow as tf


def run_tflite(flatbuffer, *arrays):
    """Inputs and outputs are in the order of their names; the interpreter's own is arbitrary."""
    runner = tf.lite.Interpreter(model_content=flatbuffer).get_signature_runner()
    outputs = runner(**dict(zip(sorted(runner.get_input_details()), arrays, strict=True)))
    return [outputs[name] for name in sorted(outputs)]


def run_onnx(model, *arrays):
    """`model` is a path or bytes. ONNX Runtime has text where TensorFlow has bytes."""
    session = pytest.importorskip("onnxruntime").InferenceSession(model)
    arrays = [x.astype(str) if x.dtype == object else x for x in arrays]
    return session.run(None, dict(zip([x.name for x in session.get_inputs()], arrays, strict=True)))


def _to_tflite(function, specs, _opset):
    signature = function.get_concrete_function(*specs)
    return tf.lite.TFLiteConverter.from_concrete_functions([signature], tf.Module()).convert()


def _to_onnx(function, specs, opset):
    model, _ = pytest.importorskip("tf2onnx").convert.from_function(function, specs, opset)
    return model.SerializeToString()


CONVERTERS = {"TFLite": (_to_tflite, run_tflite), "ONNX": (_to_onnx, run_onnx)}


def converted(converter, function, inputs, batched=(), opset=None):
    """The results for `inputs`. The converter is not told the first size of those in `batched`."""
    arrays = [np.asarray(x) for x in inputs]
    specs = [
        tf.TensorSpec([None, *x.shape[1:]] if i in batched else x.shape, x.dtype, f"x{i}")
        for i, x in enumerate(map(tf.convert_to_tensor, inputs))
    ]
    convert, run = CONVERTERS[converter]
    return run(
        convert(tf.function(lambda *x: function(*x), autograph=False), specs, opset), *arrays
    )
