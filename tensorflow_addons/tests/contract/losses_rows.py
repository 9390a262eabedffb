import numpy as np

from tensorflow_addons import losses
from tensorflow_addons.losses.tests import oracles
from tensorflow_addons.tests.contract.row import Row, bad_calls_of


def assignment_inputs(rng, large):
    batch, rows, columns = (40, 50, 70) if large else (3, 5, 4)
    counts = [np.linspace(n, 2, batch, dtype="int32") for n in (rows, columns)]
    return [rng.random((batch, rows, columns)), counts[0], counts[1][::-1]]


def transducer_inputs(rng, large):
    batch, frames, count, words = (5, 40, 12, 83) if large else (3, 3, 2, 4)
    lengths = [np.linspace(n, 1, batch, dtype="int32") for n in (frames, count)]
    labels = rng.integers(words - 1, size=(batch, count))
    return [rng.normal(size=(batch, frames, count + 1, words)), labels, *lengths]


def series_inputs(rng, large):
    batch, n, m, features = (5, 200, 150, 6) if large else (3, 4, 3, 2)
    lengths = [np.linspace(steps, 2, batch, dtype="int32") for steps in (n, m)]
    return [*(rng.normal(size=(batch, steps, features)) for steps in (n, m)), *lengths]


ONES = np.ones((1, 2, 2), "float32")
ASSIGNMENT = {"cost": ONES, "num_rows": [2], "num_columns": [2]}
BAD_ASSIGNMENTS = [
    ("`cost`.*NaN", {"cost": ONES * np.nan}),
    ("`cost`.*-inf", {"cost": ONES * -np.inf}),
    ("`cost`.*infeasible", {"cost": ONES * np.float32([1, np.inf])}),
    ("`cost`.*rank", {"cost": ONES[0, 0]}),
    ("`num_rows`.*3", {"num_rows": [3]}),
    ("`num_columns`.*-1", {"num_columns": [-1]}),
    ("`num_columns`", {"num_columns": [1, 1]}),
]
TRANSDUCER = {"logits": np.ones((1, 2, 2, 3), "float32"), "labels": [[1]], "blank": -1}
TRANSDUCER |= {"logit_lengths": [2], "label_lengths": [1]}
BAD_TRANSDUCERS = [
    ("`logits`.*rank 4", {"logits": ONES}),
    ("`logits`.*word", {"logits": np.ones((1, 2, 2, 0), "float32")}),
    ("`labels`.*3", {"labels": [[3]]}),
    ("`labels`.*blank", {"labels": [[2]]}),
    ("`labels`.*shape", {"labels": [[1, 1]]}),
    ("`logit_lengths`.*3", {"logit_lengths": [3]}),
    ("`label_lengths`.*-1", {"label_lengths": [-1]}),
    ("`label_lengths`.*shape", {"label_lengths": [1, 1]}),
    ("`blank`.*-4", {"blank": -4}),
]
SERIES = {"x": ONES, "y": ONES, "x_lengths": [2], "y_lengths": [1], "gamma": 1.0}
BAD_SERIES = [
    ("`x`.*rank 3", {"x": ONES[0]}),
    ("`y`.*shape", {"y": ONES[..., :1]}),
    ("`y`.*shape", {"y": ONES[:0]}),
    ("`x_lengths`.*3", {"x_lengths": [3]}),
    ("`y_lengths`.*-1", {"y_lengths": [-1]}),
    ("`y_lengths`.*shape", {"y_lengths": [1, 1]}),
    ("`gamma`.*-1", {"gamma": -1.0}),
    ("`gamma`.*nan", {"gamma": np.array(np.nan, "float32")}),
    ("`gamma`", {"gamma": [1.0]}),
]

ROWS = [
    Row(
        op_name="losses.linear_sum_assignment",
        call=losses.linear_sum_assignment,
        oracle=oracles.assignment,
        inputs=assignment_inputs,
        output_dtypes=("int32",),
        differentiable=(),
        batched=(0, 1, 2),
        **bad_calls_of(
            losses.linear_sum_assignment,
            "addons_linear_sum_assignment",
            ASSIGNMENT,
            BAD_ASSIGNMENTS,
        ),
    ),
    Row(
        op_name="losses.rnnt_loss",
        call=losses.rnnt_loss,
        oracle=oracles.transducer,
        inputs=transducer_inputs,
        batched=(0, 1, 2, 3),
        **bad_calls_of(
            losses.rnnt_loss, "addons_rnnt_loss", TRANSDUCER, BAD_TRANSDUCERS, W="float32"
        ),
    ),
    Row(
        op_name="losses.soft_dtw",
        call=lambda *args: losses.soft_dtw(*args, gamma=0.75),
        oracle=lambda *args: oracles.soft_dtw(*args, gamma=0.75),
        inputs=series_inputs,
        typed=(0, 1),
        differentiable=(0, 1),
        batched=(0, 1, 2, 3),
        **bad_calls_of(losses.soft_dtw, "addons_soft_dtw", SERIES, BAD_SERIES),
    ),
]
