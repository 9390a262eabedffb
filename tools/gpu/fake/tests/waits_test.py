"""An op waits for the stream at most once in its forward pass, and never in its gradient."""

import contextlib
import re

import pytest
import tensorflow as tf

from tensorflow_addons._runtime.ops import tf_private
from tensorflow_addons.tests import support
from tensorflow_addons.tests.contract import compare
from tensorflow_addons.tests.contract.row import all_rows
from tools.gpu.fake import libraries

libraries.use_fake()
ROWS = [row for row in all_rows() if row.op.cuda]
# Sizes, which XLA knows. Any other host input may cost it a wait, which all of an op's share.
SIZES = {
    "crop_size",
    "images_shape",
    "max_output_size",
    "output_size",
    "image_shape",
    "num_rows",
    "output_shape",
}


def values_on_host(op_type):
    kernels = [k for k in tf_private.registered_kernels(op_type) if k.device_type == "GPU"]
    return {name for kernel in kernels for name in kernel.host_memory_arg} - SIZES


def waits_forward(row):
    row.call(*row.tensors())  # The first call also runs the library's self-test.
    libraries.take_waits()
    row.call(*row.tensors())
    return libraries.take_waits()


@pytest.mark.parametrize("row", ROWS, ids=str)
def test_once_forward_and_never_in_the_gradient(row):
    def scalar(*inputs):
        value = compare.projection(row.call(*inputs))
        libraries.take_waits()
        return value

    with support.only("native"):
        assert waits_forward(row) + bool(values_on_host(row.op.op_type)) <= 1
        compare.gradients(row, row.tensors(), scalar)
    assert libraries.take_waits() == 0


@pytest.mark.parametrize("row", ROWS, ids=str)
def test_a_gradient_takes_only_sizes_on_the_host(row):
    assert row.op.library.load_cuda()
    op_types = [op for op in row.op.library.output_shapes if re.search("Grad|Taps", op)]
    assert not {op: names for op in op_types if (names := values_on_host(op))}


@pytest.mark.parametrize("row", ROWS, ids=str)
def test_an_error_takes_no_second_wait(row):
    assert row.op.library.load_cuda()
    for _, call in row.bad_raw_calls:
        libraries.take_waits()
        with contextlib.suppress(tf.errors.InvalidArgumentError):
            call(row.op.library.ops)
        assert libraries.take_waits() <= 1


def test_a_search_is_counted():
    (row,) = [row for row in ROWS if row.op_name == "text.crf_log_likelihood"]
    with support.only("native"):
        assert waits_forward(row) == 1
