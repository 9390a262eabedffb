"""The ops behind the layers. The layers themselves are in the suite of `layers/tests`."""

import numpy as np
import tensorflow as tf

from tensorflow_addons.layers import CorrelationCost, EmbeddingBag
from tensorflow_addons.layers._correlation_cost_geometry import Settings
from tensorflow_addons.layers._correlation_cost_op import correlation_cost
from tensorflow_addons.layers._embedding_bag_op import embedding_bag
from tensorflow_addons.tests.contract.row import Row


def cost_volume(a, b, settings):
    kernel, displacement, stride, step, pad, layout, by_strides = settings
    if layout == "NCHW":
        a, b = np.moveaxis(a, 1, 3), np.moveaxis(b, 1, 3)
    margin, radius = pad * stride if by_strides else pad, displacement // step
    shifts = step * np.arange(-radius, radius + 1)
    ys, xs = (
        np.arange(displacement, size + 2 * pad - displacement - kernel + 1, stride)
        for size in a.shape[1:3]
    )

    def patches(x, down=0, right=0):
        padded = np.pad(x, [(0, 0), (margin, margin), (margin, margin), (0, 0)])
        windows = np.lib.stride_tricks.sliding_window_view(padded, (kernel, kernel), (1, 2))
        return windows[:, ys + down][:, :, xs + right]

    costs = [(patches(a) * patches(b, y, x)).mean((3, 4, 5)) for y in shifts for x in shifts]
    return np.stack(costs, 1 if layout == "NCHW" else 3)


def correlation_row(label, settings, **options):
    def inputs(rng, large):
        shape = (1, 23, 31, 45) if large else (2, 3, 4, 3)
        return list(rng.normal(size=(2, *shape)))

    return Row(
        op_name="layers.CorrelationCost",
        label=label,
        call=lambda a, b: correlation_cost(a, b, settings),
        oracle=lambda a, b: cost_volume(a, b, settings),
        inputs=inputs,
        typed=(0, 1),
        differentiable=(0, 1),
        batched=(),
        **options,
    )


MAP = np.ones((1, 5, 5, 2), "float32")
SETTINGS = Settings(1, 1, 1, 1, 1, "NHWC")
BAD_SETTINGS = [
    ("`kernel_size`.*-1", {"kernel_size": -1}),
    ("`kernel_size`.*2", {"kernel_size": 2}),
    ("`max_displacement`.*128", {"max_displacement": 128, "pad": 128}),
    ("`stride_1`.*0", {"stride_1": 0}),
    ("`stride_2`.*0", {"stride_2": 0}),
    ("`pad`.*40000", {"pad": 40000}),
    ("too small.*`max_displacement` 4", {"max_displacement": 4}),
]


def correlate(*inputs, **changes):
    *settings, _ = SETTINGS._replace(**changes, data_format="channels_last")
    return lambda: CorrelationCost(*settings)(list(map(tf.constant, inputs or [MAP, MAP])))


def raw_correlate(a=MAP, b=MAP, **changes):
    return lambda ops: ops.addons_correlation_cost_v2(a, b, *SETTINGS._replace(**changes))


def bag_inputs(rng, large):
    rows, width, shape = (3000, 67, (701, 19)) if large else (6, 5, (2, 2, 3))
    return [rng.normal(size=(rows, width)), rng.integers(rows, size=shape), rng.normal(size=shape)]


def bag_row(combiner, reduce, **options):
    return Row(
        op_name="layers.EmbeddingBag",
        label=combiner,
        call=lambda *inputs: embedding_bag(*inputs, combiner.upper()),
        oracle=lambda table, ids, weights: reduce(table[ids] * weights[..., None], -2),
        inputs=bag_inputs,
        typed=(0, 2),
        differentiable=(0, 2),
        batched=(),
        **options,
    )


def look_up(*inputs, combiner="sum"):
    return lambda: EmbeddingBag(5, 3, combiner=combiner)(*map(tf.constant, inputs))


TABLE, ONE, ROW = np.ones((5, 3), "float32"), [[1.0]], [[1.0, 1.0, 1.0]]

ROWS = [
    correlation_row(
        "pixels",
        SETTINGS,
        bad_calls=[
            *[(pattern, correlate(**changes)) for pattern, changes in BAD_SETTINGS],
            ("`inputs`.*rank 4", correlate(MAP[0], MAP[0])),
            ("`inputs`.*same shape", correlate(MAP, MAP[:, 1:])),
            ("`inputs`.*positive", correlate(MAP[..., :0], MAP[..., :0])),
            ("`inputs`.*list of 2", correlate(MAP)),
            ("`inputs`.*int32", correlate(MAP, MAP.astype("int32"))),
            ("`pad`.*memory", correlate(max_displacement=100, pad=30000)),
        ],
        bad_raw_calls=[
            *[(pattern, raw_correlate(**changes)) for pattern, changes in BAD_SETTINGS],
            ("`input_a`", raw_correlate(MAP[0], MAP[0])),
            ("`input_b`", raw_correlate(MAP, MAP[:, 1:])),
            (
                "`top_diff`",
                lambda ops: ops.addons_correlation_cost_v2_grad(MAP, MAP, MAP, *SETTINGS),
            ),
        ],
    ),
    correlation_row("patches", Settings(3, 3, 2, 2, 4, "NCHW"), dtypes=[tf.float32, tf.float64]),
    bag_row(
        "sum",
        np.sum,
        bad_calls=[
            ("`indices`.*5", look_up([[0, 5]])),
            ("`indices`.*-1", look_up([[0, -1]])),
            ("`indices`.*4294967296", look_up([[0, 2**32]])),
            ("`indices`.*rank", look_up([0, 1])),
            ("`indices`.*float", look_up([[0.5]])),
            ("`weights`", look_up([[0, 1]], ONE)),
            ("`weights`.*`combiner`", look_up([[0]], ONE, combiner="mean")),
        ],
        bad_raw_calls=[
            ("`indices`.*5", lambda ops: ops.addons_embedding_bag([[5]], TABLE, ONE)),
            ("`indices`.*rank", lambda ops: ops.addons_embedding_bag([0], TABLE, [1.0])),
            ("`params`", lambda ops: ops.addons_embedding_bag([[0]], TABLE[0], ONE)),
            ("`weights`", lambda ops: ops.addons_embedding_bag([[0]], TABLE, ROW)),
            ("`indices`.*-1", lambda ops: ops.addons_embedding_bag_grad([[-1]], TABLE, ONE, ROW)),
            ("`grads`", lambda ops: ops.addons_embedding_bag_grad([[0]], TABLE, ONE, ONE)),
            ("`indices`.*5", lambda ops: ops.addons_embedding_bag_sparse_grad([[5]], 5, ONE, ROW)),
            ("`grads`", lambda ops: ops.addons_embedding_bag_sparse_grad([[0]], 5, ONE, 1.0)),
            ("`grads`", lambda ops: ops.addons_embedding_bag_weights_grad([[0]], TABLE, ONE)),
        ],
    ),
    bag_row("mean", np.mean, dtypes=[tf.float32, tf.float64]),
]
