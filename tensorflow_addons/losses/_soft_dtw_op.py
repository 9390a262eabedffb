"""The op behind `soft_dtw`. It gives float32 for half precision."""

from collections.abc import Sequence

import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import custom_calls, gradients
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.losses import _soft_dtw_py

# The same side of a tile is in custom_ops/losses/soft_dtw/soft_dtw_geometry.h.
_SIDE = 64


def _loss_shapes(call: custom_calls.Call) -> list[Sequence[checks.Size]]:
    batch, steps = checks.dims(call.inputs[0])[0], [checks.dims(x)[1] for x in call.inputs[:2]]
    height, width = (tf.minimum(n, _SIDE) if tf.is_tensor(n) else min(n, _SIDE) for n in steps)
    return [[batch], [batch, *((n + _SIDE - 1) // _SIDE for n in steps), height + width]]


_LIBRARY = Library(
    "losses",
    "soft_dtw",
    {"Addons>SoftDtw": _loss_shapes, "Addons>SoftDtwGrad": custom_calls.like(0, 1)},
)


def _soft_dtw_custom_op(*inputs: tf.Tensor) -> tf.Tensor:
    return _LIBRARY.ops.addons_soft_dtw(*inputs)[0]


@tf.RegisterGradient("Addons>SoftDtw")
def _gradient(op: tf.Operation, upstream: tf.Tensor, _: tf.Tensor) -> list[tf.Tensor | None]:
    d_x, d_y = _LIBRARY.ops.addons_soft_dtw_grad(*op.inputs, op.outputs[1], upstream)
    return [d_x, d_y, None, None, None]


def _gradient_py(_: tf.Operation, *inputs: tf.Tensor) -> list[tf.Tensor | None]:
    """The borders are a function of the series, so they are computed again."""
    return gradients.pull_back(_soft_dtw_py.soft_dtw, inputs[:5], inputs[6:])[:2]


gradients.differentiate_as("Addons>SoftDtwGrad", _gradient_py)
OP = Op(
    name="losses.soft_dtw",
    op_type="Addons>SoftDtw",
    library=_LIBRARY,
    native=_soft_dtw_custom_op,
    python=_soft_dtw_py.soft_dtw,
    dtypes=checks.FLOATS,
    example=lambda: (
        tf.random.stateless_normal([2, 66, 2], [0, 0], stddev=0.3),
        tf.random.stateless_normal([2, 67, 2], [0, 1], stddev=0.3),
        tf.constant([66, 5]),
        tf.constant([67, 3]),
        tf.constant(0.1),
    ),
    cuda=True,
)
