"""Stands in for the layers in which Keras 2 stored TensorFlow ops on symbolic tensors."""

import operator
from collections.abc import Callable
from typing import Any

import tensorflow as tf

from tensorflow_addons._runtime.keras.symbolic import accepts_keras_tensors

# Pure functions of tensors only: a model file must not reach files, processes or other code.
_NAMESPACES = ("bitwise", "image", "linalg", "math", "nn", "signal")
# These are as harmless, but only tf_keras can rebuild them.
_OTHER_NAMESPACES = ("__operators__", "dtypes", "ragged", "random", "sets", "sparse", "strings")
_READS_A_FILE = "fixed_unigram_candidate_sampler"
_TOP_LEVEL = {
    "argsort", "batch_to_space", "bitcast", "boolean_mask", "broadcast_to", "cast", "clip_by_norm",
    "clip_by_value", "complex", "concat", "convert_to_tensor", "einsum", "ensure_shape",
    "expand_dims", "eye", "fill", "gather", "gather_nd", "identity", "linspace", "meshgrid", "norm",
    "one_hot", "ones", "ones_like", "pad", "range", "rank", "realdiv", "repeat", "reshape",
    "reverse", "reverse_sequence", "roll", "scatter_nd", "searchsorted", "sequence_mask", "shape",
    "size", "slice", "sort", "space_to_batch", "space_to_batch_nd", "split", "squeeze", "stack",
    "stop_gradient", "strided_slice", "tensor_scatter_nd_add", "tensor_scatter_nd_update",
    "tensordot", "tile", "transpose", "unique", "unstack", "where", "zeros", "zeros_like",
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


def is_pure(name: str, namespaces: tuple[str, ...] = (*_NAMESPACES, *_OTHER_NAMESPACES)) -> bool:
    """Whether `tf.<name>` only computes."""
    path = name.removeprefix(_VERSION_1)
    namespace, _, leaf = path.rpartition(".")
    is_listed = namespace in namespaces and not leaf.startswith("_") and leaf != _READS_A_FILE
    return is_listed or path in _TOP_LEVEL


def _find(name: str) -> Callable[..., Any]:
    root = tf.compat.v1 if name.startswith(_VERSION_1) else tf
    namespace, _, leaf = name.removeprefix(_VERSION_1).rpartition(".")
    function = _OPERATORS.get(name)
    if is_pure(name, _NAMESPACES):
        function = getattr(getattr(root, namespace) if namespace else root, leaf, None)
    if not callable(function):
        raise ValueError(f"`tf.{name}` is not among the TensorFlow ops that can be converted")
    return function


@accepts_keras_tensors
def tensorflow_op(name: str, first: object, keywords: list[tuple[str, object]]) -> Any:
    """Calls `tf.<name>(first, **dict(keywords))`."""
    return _find(name)(first, **dict(keywords))


def apply(config: dict[str, Any], first: object, keywords: dict[str, object]) -> Any:
    """Does what a stored TFOpLambda or SlicingOpLambda layer did."""
    if "slice_spec" in keywords:
        spec = keywords["slice_spec"]
        keywords["slice_spec"] = [*map(_plain_index, spec if isinstance(spec, list) else [spec])]
    return tensorflow_op(config["function"], first, [*keywords.items()])


def _plain_index(item: object) -> object:
    """A form that can be saved again: a tuple for a slice, and a string for an ellipsis."""
    if not isinstance(item, dict):
        return item
    return (item["start"], item["stop"], item["step"]) if "start" in item else "..."
