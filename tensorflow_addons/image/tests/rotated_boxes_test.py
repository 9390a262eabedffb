import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal

from tensorflow_addons.image import _bands, rotate, rotated_iou, rotated_non_max_suppression
from tensorflow_addons.image.tests import box_oracles

pytestmark = [pytest.mark.keras_independent, pytest.mark.usefixtures("implementation")]


def random_boxes(*shape):
    rng = np.random.default_rng(shape)
    return rng.uniform([0, 0, 1, 1, -4], [8, 8, 9, 9, 4], (*shape, 5)).astype("float32")


def with_gradients(function, *boxes):
    boxes = [tf.convert_to_tensor(x) for x in boxes]
    with tf.GradientTape() as tape:
        tape.watch(boxes)
        iou = function(*boxes)
    return [x.numpy() for x in (iou, *tape.gradient(iou, boxes))]


def matched(a, b):
    return rotated_iou(a[..., None, :], b[..., None, :])[..., 0, 0]


def matched_oracle(a, b):
    return box_oracles.rotated_iou(a[:, None], b[:, None])[:, 0, 0]


def test_a_box_matches_itself_exactly_and_is_at_rest():
    boxes = random_boxes(60) * np.float32([1e5, 1e5, 300, 1, 1])
    iou, *slopes = with_gradients(matched, boxes, boxes)
    assert_array_equal(iou, 1)
    assert_allclose(slopes, 0, atol=1e-6)


def test_boxes_that_touch_are_apart_or_are_empty():
    box = np.float32([[0, 0, 4, 2, 0]])
    others = [[4, 0, 4, 2, 0], [4, 2, 4, 2, 0], [3, 2, 3, 1, 0.8], [3e38, -3e38, 1, 1, 0]]
    others += [[0, 0, 0, 2, 0.3], [0, 0, 0, 0, 0], [-1, -1, -1, -1, -1]]
    for result in with_gradients(rotated_iou, box, np.float32(others)):
        assert_array_equal(result, 0)
    for result in with_gradients(rotated_iou, *[np.float32(others[4:])] * 2):
        assert_array_equal(result, 0)


def relatives(kind):
    a = random_boxes(40)
    b, along = a.copy(), np.stack([np.cos(a[:, 4]), -np.sin(a[:, 4])], 1)
    if kind == "touching":
        b[:, :2] += along * a[:, 2:3]
    elif kind == "sliding":
        b[:, :2] += along * a[:, 2:3] / 3
    elif kind == "nested":
        b[:, 2:] = b[:, 2:] * [0.01, 0.02, 1] + [0, 0, 1]
    elif kind == "nearly parallel":
        b[:, 4] += np.logspace(-8, -1, 40)
    elif kind == "a quarter turn":
        b[:, 2:] = b[:, [3, 2, 4]] + [0, 0, np.pi / 2]
    elif kind == "far away":
        a, b = (x + np.float32([3e6, -1e5, 0, 0, 0]) for x in (a, a[::-1]))
    else:
        a, b = (x * np.float32([kind] * 4 + [1]) for x in (a, a[::-1]))
    return a, b


@pytest.mark.parametrize(
    "kind",
    ["touching", "sliding", "nested", "nearly parallel", "a quarter turn", "far away", 1e-25, 1e25],
)
def test_hard_pairs_in_float32(kind):
    a, b = relatives(kind)
    iou, *slopes = with_gradients(matched, a, b)
    assert_allclose(iou, matched_oracle(a, b), atol=2e-6)
    # No side is shorter than 1, so nothing moves the IoU quickly.
    unit = np.float32([kind] * 4 + [1]) if isinstance(kind, float) else 1
    assert np.abs(np.float32(slopes) * unit).max() < 9


def test_the_gradient_at_a_shared_edge_is_the_mean_of_both_sides():
    a, b = np.float64([[0, 0, 4, 2, 0], [1, 0, 2, 2, 0]]), np.float64([[1, 0, 4, 2, 0]] * 2)
    steps = 1e-6 * np.eye(5)
    expected = [(matched_oracle(a + d, b) - matched_oracle(a - d, b)) / 2e-6 for d in steps]
    assert_allclose(with_gradients(matched, a, b)[1], np.transpose(expected), atol=1e-5)


def test_the_angle_is_that_of_rotate():
    bar = np.zeros((41, 41), "float32")
    bar[18:23, 3:38] = 1
    y, x = np.nonzero(rotate(bar, 0.5))
    pixels = np.stack(np.broadcast_arrays(x, y, 1, 1, 0), 1)
    assert np.sum(rotated_iou([[20, 20, 35, 5, 0.5]], pixels)) > 0.9


@pytest.mark.parametrize("first, second", [((7,), (2, 3, 4)), ((3, 7), (4,)), ((2, 0), (2, 4))])
def test_batch_axes_and_bands(first, second, monkeypatch):
    monkeypatch.setattr(_bands, "_SCRATCH", 2000)
    a, b = random_boxes(*first), random_boxes(*second)
    iou, of_a, of_b = with_gradients(rotated_iou, a, b)
    assert_allclose(iou, box_oracles.rotated_iou(a, b), atol=1e-6)
    batch = iou.shape[:-2]
    whole = with_gradients(
        lambda *pair: rotated_iou(*[tf.broadcast_to(x, batch + x.shape[-2:]) for x in pair]), a, b
    )
    assert_allclose(of_a, whole[1], atol=1e-5)
    assert_allclose(of_b, whole[2], atol=1e-5)


def test_unknown_ranks():
    def both(a, b):
        return rotated_iou(a, b), rotated_non_max_suppression(b, b[..., 0], 3)

    a, b = random_boxes(3), random_boxes(2, 2, 4)
    found = tf.function(both, [tf.TensorSpec(None)] * 2, autograph=False)(a, b)
    assert_allclose(found[0], box_oracles.rotated_iou(a, b), atol=1e-6)
    assert_array_equal(found[1], box_oracles.suppress(b, b[..., 0], 3, 0.5))


def test_dtypes():
    box = [[0, 0, 4, 2, 0]]
    assert rotated_iou(np.float16(box), box).dtype == tf.float32
    assert rotated_iou(box, np.float64(box)).dtype == tf.float64
    assert rotated_iou([], box).shape == (0, 1)


def test_suppression_of_ties_padding_and_low_scores():
    boxes = [[0, 0, 4, 2, 0], [0, 0, 2, 2, 0], [0, 0, 4, 2, 0], [9, 9, 0, 0, 0], [20, 0, 1, 1, 0]]
    scores = [1, 1, 1, 0.5, -np.inf]
    assert rotated_non_max_suppression(boxes, scores, 6).numpy().tolist() == [0, 1, 3, -1, -1, -1]
    assert rotated_non_max_suppression(boxes, scores, 3, 0.4, 0.5).numpy().tolist() == [0, -1, -1]
    assert rotated_non_max_suppression(boxes, scores, 3, 1).numpy().tolist() == [0, 1, 2]
    assert rotated_non_max_suppression(boxes, scores, tf.constant(0)).shape == (0,)
    assert rotated_non_max_suppression([], [], 2).numpy().tolist() == [-1, -1]
