"""What safe mode refuses among Keras's own layers: stored code, and paths of other files."""

import re
from collections.abc import Mapping
from typing import Any

from tensorflow_addons._runtime.keras import safe_mode
from tensorflow_addons.migrate import _tensorflow_ops

# The raw ops that TensorFlow before 2.4 stored for operators and common maths.
_PURE_RAW_OPS = re.compile(
    r"(Abs|Add|AddN|ArgMax|ArgMin|BatchMatMul|BiasAdd|Cast|Concat|Cos|Einsum|Equal|Erf|Exp|"
    r"ExpandDims|Fill|Floor|FloorDiv|FloorMod|Gather|GatherNd|Greater|GreaterEqual|Identity|"
    r"LeakyRelu|Less|LessEqual|Log|MatMul|Max|Maximum|Mean|Min|Minimum|Mul|Neg|NotEqual|OneHot|"
    r"Pack|Pad|Pow|Prod|Range|RealDiv|Relu|Relu6|Reshape|ResizeBilinear|ResizeNearestNeighbor|"
    r"Rsqrt|Select|Shape|Sigmoid|Sin|Slice|Softmax|Softplus|Split|SplitV|Sqrt|Square|Squeeze|"
    r"StopGradient|StridedSlice|Sub|Sum|Tanh|Tile|Transpose|Unpack|ZerosLike)(V2|V3)?"
)


def screen(config: object) -> None:
    """In safe mode, raises if rebuilding `config` would run its code or read another file."""
    for stored in safe_mode.dicts_in(config) if safe_mode.is_on() else ():
        kinds = [value for key, value in stored.items() if str(key).endswith("_type")]
        if "lambda" in kinds or stored.get("class_name") == "__lambda__":
            raise safe_mode.refusal("holds the code of a Python lambda")
        if isinstance(stored.get("config"), Mapping):
            # Keras finds a class by either name.
            names = f"{stored.get('class_name')} {stored.get('registered_name')}"
            _screen_layer(names, stored["config"])


def _screen_layer(names: str, config: Mapping[str, Any]) -> None:
    if re.search("Lookup|TextVectorization", names) and isinstance(config.get("vocabulary"), str):
        raise safe_mode.refusal("would read its `vocabulary` from a file outside it")
    if re.search("TFSMLayer|TorchModuleWrapper", names):
        raise safe_mode.refusal("would load a model of another format")
    if "OpLambda" in names and not _tensorflow_ops.is_pure(str(config.get("function"))):
        raise safe_mode.refusal(f"would call `tf.{config.get('function')}`")
    if "ClassMethod" in names and config.get("cls_symbol") != "RaggedTensor":
        raise safe_mode.refusal(f"would call a method of `tf.{config.get('cls_symbol')}`")
    if "TensorFlowOpLayer" in names:
        node = config.get("node_def")
        op = node.get("op") if isinstance(node, Mapping) else None
        if not _PURE_RAW_OPS.fullmatch(str(op)):
            raise safe_mode.refusal(f"would run the op {op!r}")
