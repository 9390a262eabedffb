"""Forward mode gives the slope that reverse mode does, however it meets a `tf.function`."""

import pytest
import tensorflow as tf

from tensorflow_addons._runtime.ops.dispatch import Xla
from tensorflow_addons.tests import support
from tensorflow_addons.tests.contract import compare, sampled
from tensorflow_addons.tests.contract.row import first_row_of_each_op

pytestmark = pytest.mark.keras_independent


def graph(function, **options):
    return tf.function(function, autograph=False, **options)


def slope_of(function):
    def slope(*inputs):
        with tf.autodiff.ForwardAccumulator(list(inputs), list(map(tf.cos, inputs))) as accumulator:
            value = function(*inputs)
        return accumulator.jvp(value)

    return slope


WAYS = {
    "eagerly": slope_of,
    "inside a graph": lambda function: graph(slope_of(function)),
    "around a graph": lambda function: slope_of(graph(function)),
    "inside XLA": lambda function: graph(slope_of(function), jit_compile=True),
    "of a gradient": lambda function: slope_of(graph(function)),
}


def kind_in_ci(row, way, kind):
    """Each op in one quick way. The others take up to a minute for an op with loops."""
    if way not in ("inside XLA", "of a gradient"):
        return row.op_name
    return (way, kind) if row.op_name == "image.resampler" else None


@sampled.cases(
    "row, way, kind",
    [
        (row, way, kind)
        for row in first_row_of_each_op()
        for way in WAYS
        for kind in ("native", "python")
        if row.differentiable and (way != "inside XLA" or row.op.xla is Xla.KERNEL)
    ],
    kind=kind_in_ci,
)
def test_slope(row, way, kind):
    with support.only(kind):
        assert_slope(row, way)


def assert_slope(row, way):
    inputs = row.tensors(tf.float64)

    def with_all_inputs(sources):
        given = dict(zip(row.differentiable, sources, strict=True))
        return [given.get(index, x) for index, x in enumerate(inputs)]

    def value(*inputs):
        return compare.projection(row.call(*inputs))

    def gradient(*inputs):
        return compare.projection(compare.gradients(row, inputs, lambda *x: value(*x) ** 2))

    scalar = gradient if way == "of a gradient" else value
    sources = [inputs[index] for index in row.differentiable]
    found = WAYS[way](lambda *sources: scalar(*with_all_inputs(sources)))(*sources)
    parts = zip(compare.gradients(row, inputs, scalar), sources, strict=True)
    expected = sum(float(tf.reduce_sum(part * tf.cos(x))) for part, x in parts)
    assert float(found) == pytest.approx(expected, rel=1e-4, abs=1e-4)
