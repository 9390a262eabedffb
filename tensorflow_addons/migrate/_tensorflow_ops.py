"""Stands in for the layers in which Keras 2 stored TensorFlow ops on symbolic tensors."""

import operator
from collections.abc import Callable
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors

# Pure functions of tensors only: a model file must not reach files, processes or other code.
_NAMESPACES = ("bitwise", "image", "linalg", "math", "nn", "signal")
_TOP_LEVEL = {
    "broadcast_to", "cast", "clip_by_norm", "clip_by_value", "complex", "concat",
    "convert_to_tensor", "einsum", "expand_dims", "eye", "fill", "gather", "gather_nd", "identity",
    "norm", "one_hot", "ones", "ones_like", "pad", "range", "rank", "realdiv", "repeat", "reshape",
    "reverse", "roll", "sequence_mask", "shape", "size", "slice", "sort", "split", "squeeze",
    "stack", "stop_gradient", "tensordot", "tile", "transpose", "unstack", "where", "zeros",
    "zeros_like",
}  # fmt: skip
# Keras 2 stored some under their TensorFlow 1 names, whose arguments differ.
_VERSION_1 = "compat.v1."


def _get_item(tensor: tf.Tensor, slice_spec: Any, var: None = None) -> tf.Tensor:
    def index(item: Any) -> Any:
        if isinstance(item, tuple):
            return slice(*item)
        return ... if isinstance(item, str) else item

    return tensor[tuple(map(index, slice_spec))]


_OPERATORS: dict[str, Callable[..., Any]] = {
    "__operators__.add": lambda x, y, name=None: operator.add(x, y),
    "__operators__.eq": lambda x, other: tf.equal(x, other),
    "__operators__.ne": lambda x, other: tf.not_equal(x, other),
    "__operators__.getitem": _get_item,
}


def _find(name: str) -> Callable[..., Any]:
    root = tf.compat.v1 if name.startswith(_VERSION_1) else tf
    path = name.removeprefix(_VERSION_1)
    namespace, _, leaf = path.rpartition(".")
    function = _OPERATORS.get(name)
    if path in _TOP_LEVEL or (namespace in _NAMESPACES and not leaf.startswith("_")):
        function = getattr(getattr(root, namespace) if namespace else root, leaf, None)
    if not callable(function):
        raise ValueError(f"`tf.{name}` is not among the TensorFlow ops that can be converted")
    return function


@accepts_keras_tensors
def tensorflow_op(name: str, first: Any, keywords: list[tuple[str, Any]]) -> Any:
    """Calls `tf.<name>(first, **dict(keywords))`."""
    return _find(name)(first, **dict(keywords))


def apply(config: dict[str, Any], first: Any, keywords: dict[str, Any]) -> Any:
    """Does what a stored TFOpLambda or SlicingOpLambda layer did."""
    if "slice_spec" in keywords:
        spec = keywords["slice_spec"]
        keywords["slice_spec"] = [*map(_plain_index, spec if isinstance(spec, list) else [spec])]
    return tensorflow_op(config["function"], first, [*keywords.items()])


def _plain_index(item: Any) -> Any:
    """A form that can be saved again: a tuple for a slice, and a string for an ellipsis."""
    if not isinstance(item, dict):
        return item
    return (item["start"], item["stop"], item["step"]) if "start" in item else "..."
