"""Every op under XLA with each axis sized by the data: right, or named by `padded_axes.refuse`."""

import collections

import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons._runtime.ops.dispatch import Xla
from tensorflow_addons.tests import support
from tensorflow_addons.tests.contract import compare
from tensorflow_addons.tests.contract.row import first_row_of_each_op

pytestmark = pytest.mark.keras_independent
REFUSAL = "cannot_have_a_size_that_depends_on_the_data"
# Each op's first input, by axis. The rest are left to `--exhaustive`.
IN_CI = {
    ("activations.mish", 0),
    ("image.connected_components", 1),
    ("image.euclidean_dist_transform", 2),
    ("image.gaussian_filter2d", 1),
    ("image.transform", 2),
    ("layers.EmbeddingBag", 0),
    ("losses.linear_sum_assignment", 2),
    ("losses.rnnt_loss", 1),
    ("seq2seq.gather_tree", 0),
    ("text.crf_log_likelihood", 1),
    ("text.crf_marginals", 1),
}


def axes_that_go_together(row):
    """Lists of (input, axis). Axes that grow alike from the small inputs to the large are one."""
    small, large = (row.inputs(np.random.default_rng(0), size) for size in (False, True))
    groups = collections.defaultdict(list)
    for index, pair in enumerate(zip(small, large, strict=True)):
        before, after = map(np.shape, pair)
        after = after if len(after) == len(before) else before
        for axis, (few, many) in enumerate(zip(before, after, strict=True)):
            groups[many - few or f"always {few}"].append((index, axis))
    return groups.values()


def cases():
    for row in first_row_of_each_op():
        for axes in axes_that_go_together(row) if row.op.xla is not Xla.REFUSED else ():
            for kind in ("native", "python"):
                index, axis = axes[0]
                in_ci = kind == "native" and index == 0 and (row.op_name, axis) in IN_CI
                marks = () if in_ci else pytest.mark.exhaustive
                name = f"{row}-input{index}-axis{axis}-{kind}"
                yield pytest.param(row, axes, kind, marks=marks, id=name)


def sized_by_data(x, axis):
    """The same values, followed along `axis` by padding that would spoil a result."""
    size, margins = x.shape[axis], [[0, 2 * (k == axis)] for k in range(x.shape.rank)]
    padded = tf.pad(x, margins, constant_values=True if x.dtype.is_bool else 77)
    hidden_size = tf.random.uniform([], size, size + 1, tf.int32)
    return padded[(*[slice(None)] * axis, slice(hidden_size))]


def values_and_gradients(row, inputs):
    def scalar(*inputs):
        outputs[:] = tf.nest.flatten(row.call(*inputs))
        return sum(tf.reduce_sum(tf.sin(y)) for y in outputs if y.dtype.is_floating)

    outputs = []
    gradients = compare.gradients(row, inputs, scalar)
    return [*(outputs or tf.nest.flatten(row.call(*inputs))), *gradients]


@pytest.mark.parametrize("row, axes, kind", list(cases()))
def test_values_and_gradients(row, axes, kind):
    def run(*inputs):
        inputs = list(inputs)
        for index, axis in axes:
            inputs[index] = sized_by_data(inputs[index], axis)
        return values_and_gradients(row, inputs)

    inputs = row.tensors()
    try:
        with support.preferring(kind):
            found = tf.function(run, jit_compile=True, autograph=False)(*inputs)
    except tf.errors.InvalidArgumentError as error:
        is_batch = any(axis == 0 and index in row.batched for index, axis in axes)
        assert REFUSAL in error.message and not is_batch, error.message[:600]
    else:
        compare.assert_close(row, found, values_and_gradients(row, inputs), slack=10)
