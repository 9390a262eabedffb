"""Exported models hold no native op, so they run where this package is absent."""

import numpy as np
import pytest
import tensorflow as tf

import tensorflow_addons as tfa
from tensorflow_addons._runtime.keras.compat import KERAS_3, keras
from tensorflow_addons.tests import support
from tensorflow_addons.tests.contract import compare
from tensorflow_addons.tests.contract.row import first_row_of_each_op

ONE_ROW_PER_OP = first_row_of_each_op()
# TFLite has no built-in ops for their strings, ragged ranges and float64 sums.
NOT_IN_TFLITE = ("text.parse_time", "text.skip_gram_sample", "losses.linear_sum_assignment")

SERVE = """
    import pathlib, sys
    sys.modules["tensorflow_addons"] = None
    import tensorflow as tf
    for folder in pathlib.Path(sys.argv[1]).iterdir():
        loaded = tf.saved_model.load(str(folder))
        for i, y in enumerate(tf.nest.flatten(loaded.run())):
            (folder / f"output_{i}").write_bytes(tf.io.serialize_tensor(y).numpy())
"""


def as_module(row):
    module = tf.Module()
    module.inputs = [tf.Variable(x) for x in row.tensors()]
    module.run = tf.function(
        lambda: row.call(*map(tf.identity, module.inputs)), [], autograph=False
    )
    return module


def run_tflite(flatbuffer, *inputs):
    """Inputs and outputs are in the order of their names; the interpreter's own is arbitrary."""
    runner = tf.lite.Interpreter(model_content=flatbuffer).get_signature_runner()
    outputs = runner(**dict(zip(sorted(runner.get_input_details()), inputs, strict=True)))
    return [outputs[name] for name in sorted(outputs)]


@pytest.mark.keras_independent
def test_every_op_runs_from_a_saved_model_without_the_package(tmp_path):
    expected = {}
    # Folders are numbered, since TensorFlow takes the brackets in an op's name for a pattern.
    for number, row in enumerate(ONE_ROW_PER_OP):
        module = as_module(row)
        with support.preferring("native"):
            tf.saved_model.save(module, str(tmp_path / str(number)))
            expected[row.op_name] = tf.nest.flatten(module.run())
            assert row.op.op_type in support.op_types(module.run.get_concrete_function())
    support.run_python(SERVE, str(tmp_path))
    for number, row in enumerate(ONE_ROW_PER_OP):
        for i, y in enumerate(expected[row.op_name]):
            served = tf.io.parse_tensor((tmp_path / f"{number}/output_{i}").read_bytes(), y.dtype)
            compare.assert_close(row, served, y, slack=2)


@pytest.mark.keras_independent
@pytest.mark.parametrize(
    "row", [row for row in ONE_ROW_PER_OP if row.op_name not in NOT_IN_TFLITE], ids=str
)
def test_an_op_converts_to_built_in_tflite_ops(row):
    inputs = row.tensors()
    specs = [tf.TensorSpec.from_tensor(x, f"x{i}") for i, x in enumerate(inputs)]
    with tfa.options.python_ops():
        function = tf.function(lambda *x: row.call(*x), autograph=False)
        signature = function.get_concrete_function(*specs)
    flatbuffer = tf.lite.TFLiteConverter.from_concrete_functions([signature], tf.Module()).convert()
    outputs = run_tflite(flatbuffer, *(x.numpy() for x in inputs))
    compare.assert_matches_oracle(row, [tf.constant(y) for y in outputs], inputs)


def test_a_keras_model_that_ran_natively_exports_and_converts(tmp_path):
    x = keras.Input((4,), batch_size=2)
    model = keras.Model(x, tfa.activations.gelu(keras.layers.Dense(3, tfa.activations.mish)(x)))
    data = np.linspace(-2, 2, 8, dtype="float32").reshape(2, 4)
    with support.only("native"):
        expected = model.predict(data, verbose=0)
    with support.preferring("native"):
        model.export(str(tmp_path))
    assert b"Addons>Mish" not in (tmp_path / "saved_model.pb").read_bytes()
    loaded = tf.saved_model.load(str(tmp_path))
    np.testing.assert_allclose(loaded.serve(data), expected, atol=1e-6)
    flatbuffer = tf.lite.TFLiteConverter.from_saved_model(str(tmp_path)).convert()
    np.testing.assert_allclose(run_tflite(flatbuffer, data)[0], expected, atol=1e-5)
    if KERAS_3 and tf.__version__.startswith("2.16."):
        return  # Its `from_keras_model` aborts the process on any Keras 3 model.
    with tfa.options.python_ops():
        flatbuffer = tf.lite.TFLiteConverter.from_keras_model(model).convert()
    np.testing.assert_allclose(run_tflite(flatbuffer, data)[0], expected, atol=1e-5)
