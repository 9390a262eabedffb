"""Finds tensors whose size depends on the data, as after `tf.boolean_mask`.

XLA pads those, and refuses them in a custom call. While tracing they look like any of unknown
size, so this reads the graph that made them. In doubt it says yes, which costs only speed.
"""

import weakref
from collections.abc import Iterable

import tensorflow as tf

from tensorflow_addons._runtime.ops import tf_private

_SIZED_BY_DATA = (
    *("Bincount", "CombinedNonMax", "DenseBincount", "DynamicPartition", "DynamicStitch"),
    *("ListDiff", "NonMaxSuppression", "ParallelDynamicStitch", "Segment", "SparseSegment"),
    *("Unique", "Where", "XlaSetDynamicDimensionSize"),
)
# For the ops that take sizes as values: the first input that may hold any.
_SIZED_BY_INPUT = {
    **dict.fromkeys(["Empty", "Fill", "Range", "RandomUniform", "RandomUniformInt"], 0),
    **dict.fromkeys(["RandomStandardNormal", "StatelessRandomUniformV2", "SparseToDense"], 0),
    **dict.fromkeys(["StatelessRandomNormalV2", "StatelessRandomUniformIntV2"], 0),
    **dict.fromkeys(["BroadcastTo", "MirrorPad", "Pad", "PadV2", "Reshape", "Slice"], 1),
    **dict.fromkeys(["SplitV", "StridedSlice", "TensorListReserve", "Tile", "TopKV2"], 1),
    **dict.fromkeys(["ScatterNd", "UnsortedSegmentMax", "UnsortedSegmentSum"], 2),
}
# XLA works these out as it compiles, if it knows their inputs.
_FOLDED = (
    *("Add", "AddV2", "Cast", "Ceil", "ConcatV2", "Equal", "ExpandDims", "Floor", "FloorDiv"),
    *("FloorMod", "GatherV2", "Greater", "Identity", "IdentityN", "Less", "Maximum", "Minimum"),
    *("Mul", "Neg", "Pack", "Pad", "PadV2", "Prod", "RealDiv", "Reshape", "Round", "SelectV2"),
    *("Slice", "Squeeze", "StridedSlice", "Sub", "Unpack"),
)


class _Findings:
    """What is known of one graph's tensors, by name. Each op is read once."""

    def __init__(self) -> None:
        self.ops_read = 0
        self.sized_by_data: set[str] = set()
        self.compile_time: set[str] = set()


_FINDINGS: weakref.WeakKeyDictionary[tf.Graph, _Findings] = weakref.WeakKeyDictionary()


def depend_on_data(tensors: Iterable[tf.Tensor], sizes: Iterable[tf.Tensor] = ()) -> bool:
    """Whether the shape of one of `tensors`, or the value of one of `sizes`, may do so."""
    return any(
        not x.shape.is_fully_defined() and x.name in _findings(x.graph).sized_by_data
        for x in tensors
    ) or any(x.name not in _findings(x.graph).compile_time for x in sizes)


def _findings(graph: tf.Graph) -> _Findings:
    found = _FINDINGS.setdefault(graph, _Findings())
    ops = graph.get_operations()
    # Marked first, since a loop's body asks about this graph while it is being read.
    unread, found.ops_read = ops[found.ops_read :], len(ops)
    for op in unread:
        if op.type == "Placeholder":
            is_sized, is_known = _of_argument(op.outputs[0])
        else:
            is_sized, is_known = _is_sized_by_data(op, found), _is_known(op, found)
        for output in op.outputs:
            if is_sized and not output.shape.is_fully_defined():
                found.sized_by_data.add(output.name)
            if is_known:
                found.compile_time.add(output.name)
    return found


def _of_argument(argument: tf.Tensor) -> tuple[bool, bool]:
    """Whether its size depends on the data, and whether XLA knows its value as it compiles."""
    outer = getattr(argument.graph, "outer_graph", None)
    if outer is None or not tf_private.is_in_xla(outer):
        return False, True
    found = _findings(outer)
    for external, internal in argument.graph.captures:
        if internal is argument and getattr(external, "name", None) and external.graph is outer:
            return external.name in found.sized_by_data, external.name in found.compile_time
    # An argument of a loop or of an inner function may be any tensor outside.
    return bool(found.sized_by_data), False


def _is_sized_by_data(op: tf.Operation, found: _Findings) -> bool:
    if all(output.shape.is_fully_defined() for output in op.outputs):
        return False
    sizes = list(op.inputs)[_SIZED_BY_INPUT.get(op.type, len(op.inputs)) :]
    return (
        op.type.startswith(_SIZED_BY_DATA)
        or any(x.name in found.sized_by_data for x in op.inputs)
        or any(x.dtype.is_integer and x.name not in found.compile_time for x in sizes)
        or any(map(_returns_sized_by_data, tf_private.called_graphs(op)))
    )


def _returns_sized_by_data(graph: tf.Graph | None) -> bool:
    return graph is None or any(x.name in _findings(graph).sized_by_data for x in graph.outputs)


def _is_known(op: tf.Operation, found: _Findings) -> bool:
    if op.type in ("Shape", "ShapeN", "Size"):
        return not any(x.name in found.sized_by_data for x in op.inputs)
    if op.type in _FOLDED:
        return all(x.name in found.compile_time for x in op.inputs)
    return op.type in ("Const", "Rank")
