import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tensorflow_addons import losses
from tensorflow_addons.losses.tests import oracles
from tensorflow_addons.tests import support

pytestmark = pytest.mark.keras_independent


def totals(cost, columns):
    taken = np.take_along_axis(cost, np.maximum(columns, 0)[..., None], -1)[..., 0]
    return np.where(columns >= 0, taken, 0).sum(-1)


@pytest.mark.parametrize("maximize", [False, True])
def test_ties_break_alike_and_cost_the_least(maximize):
    rng = np.random.default_rng(0)
    cost = rng.integers(3, size=(60, 9, 21)).astype("float32")
    cost[:, 1:][rng.random((60, 8, 21)) < 0.05] = -np.inf if maximize else np.inf
    counts = rng.integers(10, size=60), rng.integers(4, 22, size=60)
    expected = oracles.assignment(cost, *counts, maximize)
    cost[np.arange(9) >= counts[0][:, None]] = np.nan
    with support.only("native"):
        native = losses.linear_sum_assignment(cost, *counts, maximize).numpy()
    with support.only("python"):
        assert_array_equal(losses.linear_sum_assignment(cost, *counts, maximize), native)
    assert_array_equal((native >= 0).sum(1), np.minimum(*counts))
    assert all(len(set(row[row >= 0])) == sum(row >= 0) for row in native)
    assert_array_equal(totals(cost, native), totals(cost, expected))


def test_leading_axes_integers_and_empty_problems(implementation):
    cost = np.random.default_rng(0).permutation(120).reshape(2, 3, 4, 5) ** 3
    expected = oracles.assignment(cost.reshape(6, 4, 5), [4] * 6, [1, 3, 5] * 2).reshape(2, 3, 4)
    assert_array_equal(losses.linear_sum_assignment(cost, num_columns=[1, 3, 5]), expected)
    assert_array_equal(losses.linear_sum_assignment(cost[0, 2]), expected[0, 2])
    for shape in (0, 2, 3), (2, 0, 3), (2, 3, 0):
        assert_array_equal(losses.linear_sum_assignment(np.ones(shape)), np.full(shape[:2], -1))
