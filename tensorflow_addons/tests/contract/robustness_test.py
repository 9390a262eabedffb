"""Every native op under repeated and concurrent use."""

import ctypes
import gc
from concurrent.futures import ThreadPoolExecutor

import pytest
import tensorflow as tf

from tensorflow_addons.tests import support
from tensorflow_addons.tests.contract import compare, sampled
from tensorflow_addons.tests.contract.row import first_row_of_each_op

pytestmark = pytest.mark.keras_independent
ONE_ROW_PER_OP = [row.kernels_alone for row in first_row_of_each_op()]


@pytest.mark.parametrize("row", ONE_ROW_PER_OP, ids=str)
def test_eight_threads_agree_with_one(row):
    inputs = row.tensors(large=True)

    def run(_=None):
        results = compare.values_and_gradients(row, inputs)
        return [tf.io.serialize_tensor(result).numpy() for result in results]

    with support.only("native"), ThreadPoolExecutor(8) as pool:
        alone = run()
        assert all(result == alone for result in pool.map(run, range(8)))


class _MallocInfo(ctypes.Structure):
    _fields_ = [("counts", ctypes.c_size_t * 10)]


def allocated_bytes():
    gc.collect()
    mallinfo2 = getattr(ctypes.CDLL(None), "mallinfo2", None) or pytest.skip("needs glibc 2.33")
    mallinfo2.restype = _MallocInfo
    counts = mallinfo2().counts
    return counts[4] + counts[7]  # Mapped blocks, and those in use on the heap.


@pytest.mark.parametrize("calls", [3000, pytest.param(100_000, marks=pytest.mark.exhaustive)])
@sampled.cases("row", zip(ONE_ROW_PER_OP), kind=lambda row: row.op_name.split(".")[0])
def test_repeated_calls_leak_nothing(row, calls):
    # Without this, Grappler would lift the unchanging call out of the loop.
    before_options = tf.config.optimizer.get_experimental_options()
    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})

    @tf.function(autograph=False)
    def repeat(count, inputs):
        def body(i):
            with tf.control_dependencies(compare.values_and_gradients(row, inputs)):
                return [i + 1]

        return tf.while_loop(lambda i: i < count, body, [0], parallel_iterations=1)

    try:
        inputs = row.tensors()
        with support.only("native"):
            repeat(tf.constant(200), inputs)
        before = allocated_bytes()
        repeat(tf.constant(calls), inputs)
        # The smallest block that malloc hands out takes 32 bytes.
        assert allocated_bytes() - before < 24 * calls
    finally:
        disabled = before_options.get("disable_meta_optimizer", False)
        tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": disabled})
