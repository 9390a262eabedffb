"""The op behind `rnnt_loss`. It gives float32 for half precision."""

from collections.abc import Sequence

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import custom_calls, gradients, selections
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.losses import _rnnt_py


def _loss_shapes(call: custom_calls.Call) -> list[Sequence[checks.Size]]:
    batch, frames, columns, _ = checks.dims(call.inputs[0])
    return [[batch], [batch, frames, columns, 4]]


_LIBRARY = Library(
    "losses", "rnnt", {"Addons>RnntLoss": _loss_shapes, "Addons>RnntLossGrad": custom_calls.like(0)}
)


def _rnnt_loss_custom_op(logits: tf.Tensor, *rest: tf.Tensor | int) -> tf.Tensor:
    *tensors, blank = rest
    wide = tf.float64 if logits.dtype == tf.float64 else tf.float32
    return _LIBRARY.ops.addons_rnnt_loss(logits, *tensors, W=wide, blank=blank)[0]


@tf.RegisterGradient("Addons>RnntLoss")
def _gradient(op: tf.Operation, upstream: tf.Tensor, _: tf.Tensor) -> list[tf.Tensor | None]:
    kernel = _LIBRARY.ops.addons_rnnt_loss_grad
    return [kernel(*op.inputs, op.outputs[1], upstream, op.get_attr("blank")), None, None, None]


def _gradient_py(op: tf.Operation, *inputs: tf.Tensor) -> tf.Tensor | None:
    """The lattice is a function of the logits, so it is computed again and not differentiated."""
    logits, labels, frames, counts, _, upstream = inputs

    def loss(logits: tf.Tensor) -> tf.Tensor:
        return _rnnt_py.rnnt_loss(logits, labels, frames, counts, op.get_attr("blank"))

    return gradients.pull_back(loss, [logits], [upstream])[0]


gradients.differentiate_as("Addons>RnntLossGrad", _gradient_py)
OP = Op(
    name="losses.rnnt_loss",
    op_type="Addons>RnntLoss",
    library=_LIBRARY,
    native=_rnnt_loss_custom_op,
    python=selections.exact_in_exports(_rnnt_py.rnnt_loss),
    dtypes=checks.FLOATS,
    example=lambda: (
        tf.random.stateless_normal([2, 4, 3, 5], [0, 0]),
        *(tf.constant(x, tf.int64) for x in ([[0, 3], [2, 1]], [4, 2], [2, 1])),
        -1,
    ),
    cuda=True,
)
