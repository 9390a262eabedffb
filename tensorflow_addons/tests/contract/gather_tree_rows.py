import numpy as np
import tensorflow as tf

from tensorflow_addons.seq2seq import gather_tree
from tensorflow_addons.seq2seq.tests import oracles
from tensorflow_addons.tests.contract.row import Row

END = 3
ZEROS = np.zeros((3, 1, 2), "int32")


def inputs(rng, large):
    steps, batch, width = (24, 310, 5) if large else (6, 4, 3)
    shape = steps, batch, width
    lengths = np.linspace(0, steps + 2, batch).astype("int32")
    return [rng.integers(0, 12, shape), rng.integers(0, width, shape), lengths]


def refusals(function):
    def with_last_parent(parent):
        parents = ZEROS.copy()
        parents[2, 0, 1] = parent
        return function(ZEROS, parents, [3], 9)

    return [
        ("`parent_ids`.* 2", lambda: with_last_parent(2)),
        ("`parent_ids`.* -1", lambda: with_last_parent(-1)),
        ("`parent_ids`", lambda: function(ZEROS, ZEROS[:2], [3], 9)),
        ("`step_ids`", lambda: function(ZEROS[0], ZEROS[0], [3], 9)),
        ("`max_sequence_lengths`", lambda: function(ZEROS, ZEROS, [3, 3], 9)),
        ("`end_token`", lambda: function(ZEROS, ZEROS, [3], [9])),
    ]


def raw_refusal(index):
    return lambda ops: refusals(ops.addons_gather_tree)[index][1]()


ROWS = [
    Row(
        op_name="seq2seq.gather_tree",
        call=lambda ids, parents, lengths: gather_tree(ids, parents, lengths, END),
        oracle=lambda ids, parents, lengths: oracles.gather_tree(ids, parents, lengths, END),
        inputs=inputs,
        typed=(0, 1),
        differentiable=(),
        batched=(0, 1),
        bad_calls=[
            *refusals(gather_tree),
            ("`step_ids`", lambda: gather_tree(tf.ones((3, 1, 2)), ZEROS, [3], 9)),
            ("`parent_ids`", lambda: gather_tree(ZEROS, ZEROS + np.full(1, 2**32), [3], 9)),
        ],
        bad_raw_calls=[(pattern, raw_refusal(i)) for i, (pattern, _) in enumerate(refusals(None))],
    )
]
