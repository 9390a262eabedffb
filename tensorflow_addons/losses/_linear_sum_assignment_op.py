"""The op behind `linear_sum_assignment`."""

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.losses import _linear_sum_assignment_py

_LIBRARY = Library(
    "losses",
    "linear_sum_assignment",
    {"Addons>LinearSumAssignment": lambda call: [checks.dims(call.inputs[0])[:2]]},
)


def _linear_sum_assignment_custom_op(
    cost: tf.Tensor, num_rows: tf.Tensor, num_columns: tf.Tensor, maximize: bool
) -> tf.Tensor:
    return _LIBRARY.ops.addons_linear_sum_assignment(cost, num_rows, num_columns, maximize)


OP = Op(
    name="losses.linear_sum_assignment",
    op_type="Addons>LinearSumAssignment",
    library=_LIBRARY,
    native=_linear_sum_assignment_custom_op,
    python=_linear_sum_assignment_py.linear_sum_assignment,
    dtypes=(tf.float32, tf.float64),
    example=lambda: (
        tf.random.stateless_uniform([2, 5, 7], [0, 0]),
        tf.constant([5, 4]),
        tf.constant([7, 3]),
        False,
    ),
    # One copy to the host replaces a wait for the GPU at every step of the search.
    host_only=True,
)
tf.no_gradient("Addons>LinearSumAssignment")
