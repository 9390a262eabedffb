"""What the activations with native kernels share."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar, cast

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime import checks, gradients, tf_private
from tensorflow_addons._runtime.dispatch import OPS, Op
from tensorflow_addons._runtime.library import Library

LIBRARY = Library("activations", "activation")

_Function = TypeVar("_Function", bound=Callable[..., Any])


def quick_when_eager(function: _Function) -> _Function:
    """Spares a call with default arguments the checks, which take half as long as a small op."""
    name = f"activations.{function.__name__}"

    @functools.wraps(function)
    def wrapper(x: Any, *args: Any, **kwargs: Any) -> Any:
        y = None if args or kwargs else OPS[name].shortcut(x)
        return function(x, *args, **kwargs) if y is None else y

    return cast(_Function, wrapper)


def with_slope(
    formula: Callable[[tf.Tensor], tuple[tf.Tensor, Callable[[], tf.Tensor]]], x: tf.Tensor
) -> tf.Tensor:
    """Applies a formula that returns its value and a function that computes its derivative.

    Differentiating the formula instead would double the work, mostly on its guards against
    infinities. Half precision is computed in float32.
    """

    @tf.custom_gradient
    def apply(wide: tf.Tensor) -> tuple[tf.Tensor, Callable[[tf.Tensor], tf.Tensor]]:
        value, slope = formula(wide)
        return value, lambda upstream: tf.convert_to_tensor(upstream) * slope()

    return tf.cast(apply(checks.widen(x)), x.dtype)


def define(
    name: str,
    native: Callable[..., tf.Tensor],
    python: Callable[..., tf.Tensor],
    *,
    example: Sequence[Any] = (),
    attributes: Mapping[str, Any] = {},
    to_arguments: Callable[..., Sequence[Any]] = lambda *values: values,
) -> Op:
    """Declares the ops `Addons>Name` and `Addons>NameGrad`, with all their derivatives.

    Args:
        name: The activation's public name.
        native: Takes `x` and the activation's other arguments.
        python: Takes the same.
        example: Typical values of the other arguments.
        attributes: The attributes of both ops, with their defaults.
        to_arguments: Turns their values back into the other arguments.
    """
    op_type = f"Addons>{name.capitalize()}"

    def attribute(op: tf.Operation, key: str) -> Any:
        try:
            return op.get_attr(key)
        except KeyError:  # A tape records only those that an eager call named.
            return attributes[key]

    @tf.RegisterGradient(op_type)
    def gradient(op: tf.Operation, upstream: tf.Tensor) -> tf.Tensor:
        kernel = getattr(LIBRARY.ops, f"addons_{name}_grad")
        return kernel(upstream, op.inputs[0], **{key: attribute(op, key) for key in attributes})

    def gradient_in_python(op: tf.Operation, upstream: tf.Tensor, x: tf.Tensor) -> tf.Tensor:
        arguments = to_arguments(*map(op.get_attr, attributes))
        return gradients.pull_back(lambda x: python(x, *arguments), [x], [upstream])[0]

    gradients.differentiate_as(f"{op_type}Grad", gradient_in_python)
    tf_private.vectorize_as_elementwise(op_type)
    tf_private.vectorize_as_elementwise(f"{op_type}Grad")
    return Op(
        name=f"activations.{name}",
        op_type=op_type,
        library=LIBRARY,
        native=native,
        python=python,
        dtypes=checks.FLOATS,
        example=lambda: (tf.constant(np.linspace(-6, 6, 101), tf.float32), *example),
        cuda=True,
    )
