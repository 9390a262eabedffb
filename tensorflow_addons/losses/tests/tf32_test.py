"""No loss depends on TF32, which is emulated here by rounding the factors of each product."""

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special
from scipy.spatial.distance import cdist

from tensorflow_addons import losses
from tensorflow_addons.losses import metric_learning
from tensorflow_addons.losses.tests import oracles

pytestmark = pytest.mark.keras_independent

rng = np.random.default_rng(0)
IDS = np.arange(12) % 3
CLUSTERS = (rng.normal(size=(3, 16))[IDS] + 0.05 * rng.normal(size=(12, 16))).astype("float32")


def rounded(x):
    bits = tf.bitwise.bitwise_and(tf.bitcast(x, tf.int32) + (1 << 12), -(1 << 13))
    return tf.bitcast(bits, tf.float32)


def with_tf32(function, x, jit_compile=False):
    """Runs the graph of `function(x)` with TF32's factors in every float32 product."""
    traced = tf.function(function, autograph=False).get_concrete_function(tf.constant(x))
    definition = traced.graph.as_graph_def()
    for node in list(definition.node):
        if "MatMul" in node.op and node.attr["T"].type == tf.float32.as_datatype_enum:
            for i in 0, 1:
                node.input[i] = add_rounding(definition, node.input[i], f"{node.name}_{i}")

    def imported(x):
        names = [traced.outputs[0].name]
        return tf.graph_util.import_graph_def(definition, {traced.inputs[0].name: x}, names)[0]

    return tf.function(imported, jit_compile=jit_compile, autograph=False)(tf.constant(x))


def add_rounding(definition, source, scope):
    with tf.Graph().as_default() as graph, tf.name_scope(f"tf32/{scope}"):
        x = tf.compat.v1.placeholder(tf.float32)
        result = rounded(x)
    for node in graph.as_graph_def().node:
        if node.name != x.op.name:
            node.input[:] = [source if name == x.op.name else name for name in node.input]
            definition.node.append(node)
    return result.op.name


def test_the_emulation_spoils_a_plain_product():
    exact = CLUSTERS.astype("float64") @ CLUSTERS.T
    assert (
        abs(with_tf32(lambda x: tf.matmul(x, x, transpose_b=True), CLUSTERS) - exact).numpy().max()
        > 1e-3
    )


@pytest.mark.parametrize("jit_compile", [False, True])
def test_distances(jit_compile):
    euclidean = with_tf32(metric_learning.pairwise_distance, CLUSTERS, jit_compile)
    assert_allclose(euclidean, cdist(CLUSTERS, CLUSTERS), atol=1e-4)
    assert_array_equal(euclidean, np.transpose(euclidean))
    angular = with_tf32(metric_learning.angular_distance, CLUSTERS, jit_compile)
    assert_allclose(angular, cdist(CLUSTERS, CLUSTERS, "cosine"), atol=1e-6)


def test_gradient_of_the_distances_within_clusters():
    weights = (IDS[:, None] == IDS) * rng.uniform(size=(12, 12)).astype("float32")

    def gradient(x):
        return tf.gradients(weights * metric_learning.pairwise_distance(x, squared=True), x)[0]

    offsets = CLUSTERS[:, None].astype("float64") - CLUSTERS
    expected = 2 * ((weights + weights.T)[..., None] * offsets).sum(1)
    assert_allclose(with_tf32(gradient, CLUSTERS), expected, atol=2e-5)


def test_npairs_of_soft_labels():
    labels, logits = rng.uniform(1, 2, (3, 2)), 10 * rng.normal(size=(3, 3)).astype("float32")
    loss = with_tf32(lambda y: losses.npairs_multilabel_loss(y, logits), labels.astype("float32"))
    assert_allclose(loss, oracles.npairs(labels, logits), rtol=1e-6)


def test_kappa_of_more_classes_than_tf32_can_number():
    ids = np.array([2049, 2051, 2055])
    y_true = (ids[:, None] == np.arange(2056)).astype("float32")
    y_pred = special.softmax(-abs(np.arange(2056.0) - ids[:, None]), 1)
    loss = with_tf32(
        lambda y: losses.WeightedKappaLoss(2056).call(y, y_pred.astype("float32")), y_true
    )
    assert_allclose(loss, oracles.kappa(y_true, y_pred, 2056), rtol=1e-5)


@pytest.mark.exhaustive
def test_angular_distance_converts_to_built_in_tflite_ops():
    function = tf.function(lambda x: metric_learning.angular_distance(x))
    signature = function.get_concrete_function(tf.TensorSpec(CLUSTERS.shape))
    model = tf.lite.TFLiteConverter.from_concrete_functions([signature], tf.Module()).convert()
    (actual,) = tf.lite.Interpreter(model_content=model).get_signature_runner()(x=CLUSTERS).values()
    assert_allclose(actual, cdist(CLUSTERS, CLUSTERS, "cosine"), atol=1e-6)
