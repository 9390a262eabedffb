"""Exported models hold no native op, so they run where this package is absent."""

import pytest
import tensorflow as tf

from tensorflow_addons.tests import support
from tensorflow_addons.tests.contract import compare
from tensorflow_addons.tests.contract.row import first_row_of_each_op

ONE_ROW_PER_OP = first_row_of_each_op()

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


@pytest.mark.keras_independent
def test_every_op_runs_from_a_saved_model_without_the_package(tmp_path):
    expected = {}
    # Folders are numbered, since TensorFlow takes the brackets in an op's name for a pattern.
    for number, row in enumerate(ONE_ROW_PER_OP):
        module = as_module(row)
        with support.preferring("native"):
            tf.saved_model.save(module, str(tmp_path / str(number)))
            expected[row.op_name] = tf.nest.flatten(module.run())
            assert row.op_type in support.op_types(module.run.get_concrete_function())
    support.run_python(SERVE, str(tmp_path))
    for number, row in enumerate(ONE_ROW_PER_OP):
        for i, y in enumerate(expected[row.op_name]):
            served = tf.io.parse_tensor((tmp_path / f"{number}/output_{i}").read_bytes(), y.dtype)
            compare.assert_close(row, served, y, slack=2)
