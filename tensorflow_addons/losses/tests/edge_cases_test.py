"""Degenerate batches, extreme values and label layouts."""

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from tensorflow_addons import activations, losses
from tensorflow_addons.losses import metric_learning
from tensorflow_addons.losses.tests import oracles
from tensorflow_addons.losses.tests.contract_test import IDS, POINTS, PROBABILITIES, SQUARE
from tensorflow_addons.tests import support

pytestmark = pytest.mark.keras_independent

EMBEDDING = [
    (losses.triplet_hard_loss, oracles.hard),
    (losses.triplet_semihard_loss, oracles.semihard),
    (losses.lifted_struct_loss, oracles.lifted),
]
each_embedding_loss = pytest.mark.parametrize(("loss", "oracle"), EMBEDDING)


def differentiate(function, x, dtype=tf.float32):
    x = tf.constant(x, dtype)
    with tf.GradientTape() as tape:
        tape.watch(x)
        value = function(x)
    return value.numpy(), tape.gradient(value, x).numpy()


@each_embedding_loss
def test_batches_without_triplets(loss, oracle):
    spread = 10 * np.eye(4, 3)
    for labels, points in ([0] * 7, POINTS), ([0], POINTS[:1]), ([0, 1, 2, 3], spread):
        for result in differentiate(lambda x, labels=labels: loss(labels, x), points):
            assert_array_equal(result, 0)


@each_embedding_loss
def test_coincident_distant_and_offset_points(loss, oracle):
    for points in np.zeros((7, 3)), POINTS[IDS], 300 * POINTS, POINTS + 10_000:
        points = points.astype("float32")
        value, gradient = differentiate(lambda x: loss(IDS.tolist(), x), points)
        # The loss is a difference of distances, so it has their rounding error, not the offset's.
        rounding = 4 * np.finfo("float32").eps * cdist(points, points).max()
        assert_allclose(value, oracle(IDS, points.astype("float64")), rtol=1e-5, atol=rounding)
        assert np.isfinite(gradient).all()


@pytest.mark.parametrize("jit_compile", [False, True])
def test_semihard_ties_are_not_beyond_the_positive(jit_compile):
    rng = np.random.default_rng(0)
    labels, grid = rng.integers(3, size=37), rng.integers(4, size=(37, 2)).astype("float32")
    loss = tf.function(losses.triplet_semihard_loss, jit_compile=jit_compile)
    assert_allclose(loss(labels, grid), oracles.semihard(labels, grid), rtol=1e-5)


@pytest.mark.parametrize(
    ("cls", "y_pred", "oracle"),
    [
        (losses.TripletHardLoss, POINTS, oracles.hard),
        (losses.TripletSemiHardLoss, POINTS, oracles.semihard),
        (losses.LiftedStructLoss, POINTS, oracles.lifted),
        (losses.NpairsLoss, SQUARE, oracles.npairs),
    ],
)
def test_ids_are_compared_exactly(cls, y_pred, oracle):
    for labels in IDS + 2**24, (IDS + 2**53)[:, None], (IDS + 2**24).tolist(), IDS.astype(str):
        assert_allclose(cls()(labels, y_pred.astype("float32")), oracle(IDS, y_pred), rtol=1e-5)


@pytest.mark.parametrize(("loss", "oracle"), EMBEDDING[:2])
def test_callable_distance_may_be_negative(loss, oracle):
    value = loss(IDS[IDS < 2], POINTS[IDS < 2], distance_metric=lambda x: cdist(x, x) - 50)
    assert_allclose(value, oracle(IDS[IDS < 2], POINTS[IDS < 2]))


def test_soft_margin_of_a_large_gap():
    points = [[0.0], [200.0], [1.0], [201.0]]
    assert_allclose(losses.triplet_hard_loss([0, 0, 1, 1], points, soft=True), 199)


def test_distance_matrices():
    assert_allclose(metric_learning.pairwise_distance(POINTS), cdist(POINTS, POINTS))
    cosine = cdist(POINTS, POINTS, "cosine")
    assert_allclose(metric_learning.angular_distance(POINTS), cosine, atol=1e-12)
    far = tf.constant([[0, 0], [3000, 4000]], tf.float16)
    assert_array_equal(metric_learning.pairwise_distance(far), [[0, 5000], [5000, 0]])


@pytest.mark.parametrize("gamma", [0.1, 2.0])
def test_focal_saturated(gamma):
    def focal(y_pred, from_logits):
        return losses.sigmoid_focal_crossentropy([[1, 0, 1, 0]], y_pred, None, gamma, from_logits)

    value, gradient = differentiate(lambda z: focal(z, True), [[1e30, -200, -1e4, 1e4]])
    assert_allclose(value, [2e4])
    assert_allclose(gradient, [[0, 0, -1, 1]], atol=1e-6)
    value, gradient = differentiate(lambda p: focal(p, False), [[1, 0, 0, 1]])
    assert_allclose(value, [-2 * np.log(1e-7)], rtol=1e-6)
    assert np.isfinite(gradient).all()


def test_focal_gradient_at_a_zero_logit():
    def focal(z):
        return losses.sigmoid_focal_crossentropy([[1, 0]], z, None, None, True)

    assert_allclose(differentiate(focal, [[0, 0]])[1], [[-0.5, 0.5]])


def test_sparsemax_huge_and_masked_logits():
    logits = [[1e8, 0, -1], [1e6 + 1, 1e6 + 0.5, 0], [1, 0.5, -np.inf]]
    loss = losses.SparsemaxLoss(reduction="none")
    value, gradient = differentiate(lambda z: loss([0, 0, 0], z), logits)
    assert_allclose(value, [0, 0.0625, 0.0625])
    assert_allclose(gradient, [[0, 0, 0], [-0.25, 0.25, 0], [-0.25, 0.25, 0]], atol=1e-6)


def test_sparsemax_labels_that_do_not_sum_to_one():
    labels = np.float64(POINTS > 0)
    value = losses.sparsemax_loss(POINTS, activations.sparsemax(POINTS), labels)
    assert_allclose(value, oracles.sparsemax(labels, POINTS), atol=1e-12)


def test_npairs_huge_logits():
    value, gradient = differentiate(lambda z: losses.npairs_loss([0, 1], z), [[1e30, 0], [1e4, 0]])
    assert_allclose(value, 5e3)
    assert_allclose(gradient, [[0, 0], [0.5, -0.5]])


def test_giou_of_empty_and_of_large_half_boxes():
    value, gradient = differentiate(lambda b: losses.giou_loss([[0, 0, 0, 0]], b), [[0, 0, 0, 0]])
    assert value.tolist() == [1]
    assert_array_equal(gradient, 0)
    half = tf.constant([0, 0, 400, 200], tf.float16)
    assert losses.giou_loss([0, 0, 400, 400], half).numpy() == 0.5


def test_kappa_of_one_class():
    loss = losses.WeightedKappaLoss(3)
    value, gradient = differentiate(lambda p: loss([2, 2], p), [[0, 0, 1]] * 2)
    assert_allclose(value, np.log(1e-6), rtol=1e-6)
    assert np.isfinite(gradient).all()


@pytest.mark.parametrize("loss", [losses.WeightedKappaLoss(3), losses.SparsemaxLoss()])
def test_class_ids_mean_their_one_hot_rows(loss):
    expected = loss(np.eye(3)[IDS], PROBABILITIES)
    assert_allclose([loss(ids, PROBABILITIES) for ids in (IDS, IDS[:, None])], [expected] * 2)
    of_any_shape = tf.function(
        lambda ids: loss(ids, PROBABILITIES), [tf.TensorSpec(None, tf.int64)], autograph=False
    )
    assert_allclose([of_any_shape(ids) for ids in (IDS, IDS[:, None])], [expected] * 2)
    with pytest.raises(support.CLEAR_ERROR, match="y_true"):
        loss(IDS + 1, PROBABILITIES)


@pytest.mark.parametrize(
    ("loss", "oracle"),
    [
        (losses.contrastive_loss, oracles.contrastive),
        (losses.pinball_loss, oracles.pinball),
        (losses.sigmoid_focal_crossentropy, oracles.focal),
    ],
)
def test_flat_and_column_do_not_broadcast_to_a_square(loss, oracle):
    y_true, y_pred = (IDS % 2)[:, None], PROBABILITIES[:, :1]
    for pair in (y_true[:, 0], y_pred), (y_true, y_pred[:, 0]):
        assert_allclose(np.ravel(loss(*pair)), oracle(y_true, y_pred).ravel())


def test_pinball_flat_targets_belong_to_the_examples():
    assert_allclose(losses.pinball_loss(IDS, SQUARE), oracles.pinball(IDS[:, None], SQUARE))


def test_a_variable_margin_is_read_on_each_call():
    margin = tf.Variable(1.0)
    loss = losses.ContrastiveLoss(margin)
    margin.assign(3.0)
    assert loss([0], [1.0]).numpy() == 4
    assert loss.get_config()["margin"] == 3


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("gamma", lambda: losses.SigmoidFocalCrossEntropy(gamma=-1)),
        ("alpha", lambda: losses.sigmoid_focal_crossentropy([1], [0.5], alpha=2)),
        ("y_true", lambda: losses.sigmoid_focal_crossentropy(IDS, PROBABILITIES)),
        ("tau", lambda: losses.PinballLoss(tau=[0.5, 90])),
        ("mode", lambda: losses.GIoULoss("diou")),
        ("y_pred", lambda: losses.giou_loss([0, 0, 1, 1], [0, 0, 1])),
        ("y_pred", lambda: losses.npairs_loss(IDS, POINTS)),
        ("y_pred", lambda: losses.triplet_hard_loss(IDS, POINTS[:, 0])),
        ("y_true", lambda: losses.triplet_hard_loss([0], POINTS)),
        ("y_true", lambda: losses.triplet_hard_loss(np.eye(3)[IDS], POINTS)),
        ("distance_metric", lambda: losses.TripletHardLoss(distance_metric="L1")),
        ("distance_metric", lambda: losses.triplet_hard_loss(IDS, POINTS, distance_metric=abs)),
        ("margin", lambda: losses.lifted_struct_loss(IDS, POINTS, margin="wide")),
        ("from_logits", lambda: losses.SparsemaxLoss(from_logits=False)),
        ("weightage", lambda: losses.WeightedKappaLoss(3, "cubic")),
        ("y_pred", lambda: losses.WeightedKappaLoss(4)(IDS, PROBABILITIES)),
    ],
)
def test_bad_input_is_named(name, call):
    with pytest.raises(support.CLEAR_ERROR, match=f"`{name}`"):
        call()


@pytest.mark.exhaustive
@pytest.mark.parametrize("mode", ["eager", "graph", "xla"])
def test_semihard_batch_of_4096_fits_in_2_gb(mode):
    done = support.run_python(
        f"""
        import resource
        import tensorflow as tf
        import tensorflow_addons as tfa

        def gradient(x):
            with tf.GradientTape() as tape:
                tape.watch(x)
                loss = tfa.losses.triplet_semihard_loss(tf.range(4096) % 10, x)
            return tape.gradient(loss, x)

        if "{mode}" != "eager":
            gradient = tf.function(gradient, jit_compile="{mode}" == "xla", autograph=False)
        assert tf.norm(gradient(tf.random.normal((4096, 128)))) > 0
        print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
        """,
        # Some processors turn oneDNN on, whose allocator keeps the memory that is freed.
        TF_ENABLE_ONEDNN_OPTS="0",
    )
    kilobytes = int(done.stdout.split()[-1])
    assert kilobytes * 1024 < 2e9


@pytest.mark.parametrize("labels", [[[0], [1]], [[1, 0, 0], [0, 1, 0]]], ids=["ids", "one_hot"])
def test_labels_of_unknown_width_compile_under_xla(labels):
    specs = [tf.TensorSpec([None, None], dtype) for dtype in (tf.int32, tf.float32)]
    loss = tf.function(losses.SparsemaxLoss(reduction="none").call, specs, jit_compile=True)
    assert_allclose(loss(labels, [[1.0, 0.5, -1.0]] * 2), [0.0625, 0.5625])


def test_npairs_ignores_a_negative_of_minus_infinity():
    assert_allclose(losses.npairs_loss([0, 1], [[0.0, -np.inf], [0.0, 0.0]]), np.log(2) / 2)


@pytest.mark.parametrize(
    "distance", [metric_learning.pairwise_distance, metric_learning.angular_distance]
)
def test_a_nan_point_spoils_its_own_distances_under_xla(distance):
    points = POINTS.astype("float32")
    points[2, 1] = np.nan
    spoilt = np.arange(7) == 2
    actual = tf.function(lambda x: distance(x), jit_compile=True, autograph=False)(points)
    assert_array_equal(np.isnan(actual), spoilt[:, None] | spoilt)


def test_a_session_masks_logits_and_checks_class_ids():
    logits = np.array([[0, 0, -np.inf]], "float32")
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        ids = tf.compat.v1.placeholder(tf.int32, [None])
        loss = losses.sparsemax_loss(logits, [[0.5, 0.5, 0]], ids)
        assert_allclose(session.run(loss, {ids: [0]}), [0.25])
        with pytest.raises(tf.errors.InvalidArgumentError, match="`y_true`"):
            session.run(loss, {ids: [3]})


@pytest.mark.parametrize("labels", [[0.0, 1.0, 0.0], [[0.0, 1.0, 0.0]]])
def test_sparsemax_takes_one_distribution_for_all_examples(labels):
    actual = losses.sparsemax_loss(POINTS, activations.sparsemax(POINTS), labels)
    assert_allclose(actual, oracles.sparsemax(np.broadcast_to(labels, (7, 3)), POINTS), atol=1e-12)


@pytest.mark.parametrize("jit_compile", [False, pytest.param(True, marks=pytest.mark.exhaustive)])
@pytest.mark.parametrize(("weightage", "power"), [("linear", 1), ("quadratic", 2)])
def test_kappa_of_100_000_classes(weightage, power, jit_compile):
    true, predicted = np.array([5, 70_000, 99_999]), np.array([900, 60_000, 99_990])
    costs = abs(true[:, None] - predicted) ** power
    loss = losses.WeightedKappaLoss(100_000, weightage).call
    loss = tf.function(loss, jit_compile=jit_compile, autograph=False)
    expected = np.log(np.diag(costs).mean() / costs.mean() + 1e-6)
    assert_allclose(loss(true, tf.one_hot(predicted, 100_000)), expected, rtol=1e-5)


@pytest.mark.parametrize(("dtype", "limit"), [(tf.float32, 2**24), (tf.bfloat16, 256)])
def test_ids_that_a_cast_may_have_merged_are_refused(dtype, limit):
    ids, points = np.array([0, 0, 1, 1]) + limit, POINTS[:4]
    expected = losses.triplet_hard_loss(ids, points)
    assert losses.triplet_hard_loss(tf.cast(ids - 2, dtype), points) == expected
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"`y_true`.*merge"):
        losses.triplet_hard_loss(tf.cast(ids, dtype), points)


def test_a_variable_option_out_of_range_is_refused_or_spoils_the_loss():
    tau = tf.Variable(0.5)
    loss = losses.PinballLoss(tau)
    tau.assign(1.5)
    with pytest.raises(ValueError, match="`tau`"):
        loss(POINTS, POINTS + 1)
    assert np.isnan(tf.function(lambda: loss(POINTS, POINTS + 1), jit_compile=True)())


def test_weights_that_would_bypass_an_overridden_call_are_refused():
    class Doubled(losses.TripletHardLoss):
        def call(self, y_true, y_pred):
            return 2 * super().call(y_true, y_pred)

    with pytest.raises(TypeError, match="`call`"):
        Doubled()([0, 0, 1], POINTS[:3], [1, 2, 3])
