"""The op behind `CorrelationCost`, and its gradients."""

from typing import Any

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks
from tensorflow_addons._runtime.ops import custom_calls, gradients, memory
from tensorflow_addons._runtime.ops.dispatch import Op
from tensorflow_addons._runtime.ops.library import Library
from tensorflow_addons.layers import _correlation_cost_py
from tensorflow_addons.layers._correlation_cost_geometry import TO_LAST, Settings, costs_shape
from tensorflow_addons.utils.types import TensorLike


def _costs_shape(call: custom_calls.Call) -> list[list[checks.Size]]:
    settings, (batch, *sizes) = _settings_of(call), checks.dims(call.inputs[0])
    depth = len(settings.shifts) ** 2
    if settings.data_format == "NCHW":
        return [[batch, depth, *map(settings.outputs, sizes[1:])]]
    return [[batch, *map(settings.outputs, sizes[:2]), depth]]


_LIBRARY = Library(
    "layers",
    "correlation_cost",
    {
        "Addons>CorrelationCostV2": _costs_shape,
        "Addons>CorrelationCostV2Grad": custom_calls.like(0, 1),
    },
)
_LIBRARY.op_types.update({"Addons>CorrelationCost", "Addons>CorrelationCostGrad"})


def correlation_cost(a: TensorLike, b: TensorLike, settings: Settings) -> tf.Tensor:
    """The costs of `a` against `b`, in the layout of both. The settings must have been checked."""
    a, b = checks.as_float_tensor(a, "inputs"), checks.as_float_tensor(b, "inputs")
    if a.dtype != b.dtype:
        raise TypeError(f"`inputs` must share a dtype, got {a.dtype.name} and {b.dtype.name}.")
    shape = costs_shape(settings, a.shape, b.shape)
    memory.require_fits([size or 1 for size in shape], a.dtype, "`max_displacement` or `pad`")
    costs = OP(a, b, settings)
    costs.set_shape(shape)
    return costs


def _correlation_cost_custom_op(a: tf.Tensor, b: tf.Tensor, settings: Settings) -> tf.Tensor:
    return _LIBRARY.ops.addons_correlation_cost_v2(a, b, *settings)


def _settings_of(op: tf.Operation | custom_calls.Call, **known: bool) -> Settings:
    values: dict[str, Any] = {
        name: known.get(name) or op.get_attr(name) for name in Settings._fields
    }
    settings = Settings(**values)
    return settings._replace(data_format=tf.compat.as_str(settings.data_format))


def _pull_back(
    settings: Settings, a: tf.Tensor, b: tf.Tensor, upstream: tf.Tensor
) -> list[tf.Tensor | None]:
    return gradients.pull_back(
        lambda a, b: _correlation_cost_py.correlation_cost(a, b, settings), [a, b], [upstream]
    )


@tf.RegisterGradient("Addons>CorrelationCostV2")
def _gradient(op: tf.Operation, upstream: tf.Tensor) -> list[tf.Tensor]:
    kernel = _LIBRARY.ops.addons_correlation_cost_v2_grad
    return list(kernel(*op.inputs, upstream, *_settings_of(op)))


gradients.differentiate_as(
    "Addons>CorrelationCostV2Grad", lambda op, *inputs: _pull_back(_settings_of(op), *inputs)
)


# SavedModels hold 0.23's op, which pads by strides and puts the displacements first.
@tf.RegisterGradient("Addons>CorrelationCost")
def _stored_gradient(op: tf.Operation, upstream: tf.Tensor) -> list[tf.Tensor]:
    *attributes, _ = _settings_of(op, pad_by_strides=True)
    return list(_LIBRARY.ops.addons_correlation_cost_grad(*op.inputs, upstream, *attributes))


def _stored_gradient_in_python(
    op: tf.Operation, a: tf.Tensor, b: tf.Tensor, upstream: tf.Tensor
) -> list[tf.Tensor | None]:
    settings = _settings_of(op, pad_by_strides=True)
    if settings.data_format == "NHWC":
        upstream = tf.transpose(upstream, TO_LAST)
    return _pull_back(settings, a, b, upstream)


gradients.differentiate_as("Addons>CorrelationCostGrad", _stored_gradient_in_python)


def _example() -> tuple[object, ...]:
    a, b = np.sin(np.arange(540, dtype="float32") ** 2).reshape(2, 1, 5, 6, 9)
    return tf.constant(a), tf.constant(b), Settings(3, 1, 1, 1, 2, "NHWC")


OP = Op(
    name="layers.CorrelationCost",
    op_type="Addons>CorrelationCostV2",
    library=_LIBRARY,
    native=_correlation_cost_custom_op,
    python=_correlation_cost_py.correlation_cost,
    dtypes=checks.FLOATS,
    example=_example,
    cuda=True,
    was_native=True,
)
