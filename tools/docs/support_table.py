"""Prints docs/support.md. Usage: python -m tools.docs.support_table > docs/support.md"""

import tensorflow as tf

from tensorflow_addons._runtime.ops import tf_private
from tensorflow_addons._runtime.ops.dispatch import OPS, Op
from tensorflow_addons.tests.contract.converter_limits import OPSETS, UNSERVED

_INTRODUCTION = """\
# Support table

Every op that has a native kernel. Each runs on the CPU, and has a Python implementation.
The last column lists the kernels that the libraries register.
Other dtypes are cast around a kernel, as half precision is for the CRF, or take the op's Python
implementation, which also runs [wherever a kernel cannot](fallback.md). Ops marked host stay on
the CPU kernel where there is a GPU.
The XLA column holds from TensorFlow 2.18 on; on older ones XLA compiles Python.
TFLite and ONNX say whether tests [convert](deployment.md) the op and get right values, with a
known and an unknown batch; if not, they say what the converter lacks.
The rest of the package is Python on TensorFlow's own ops.
The CUDA kernels have run on a GPU only outside TensorFlow: see [Building](building.md#cuda).

`python -m tools.docs.support_table > docs/support.md` writes this page from the code.

| Op | Graph op | CUDA | XLA | TFLite | ONNX | Dtypes with a kernel |
|---|---|---|---|---|---|---|
"""


def _registered_dtypes(op: Op) -> set[tf.DType]:
    op.library.load()
    inputs = tf_private.op_definition(op.op_type).input_arg
    argument = next((item for item in inputs if item.type_attr == "T"), inputs[0])
    numbers = [
        number
        for kernel in tf_private.registered_kernels(op.op_type)
        for constraint in kernel.constraint
        if (kernel.device_type, constraint.name) == ("CPU", argument.type_attr)
        for number in constraint.allowed_values.list.type
    ]
    return set(map(tf.as_dtype, numbers or [argument.type]))


def _row(op: Op) -> str:
    cuda = "yes" if op.cuda else "host" if op.host_only else "no"
    dtypes = ", ".join(sorted(dtype.name for dtype in _registered_dtypes(op)))
    lacks = [UNSERVED[converter].get(op.name) for converter in ("TFLite", "ONNX")]
    converts = " | ".join(f"no: {what}" if what else "yes" for what in lacks)
    converts += f", from opset {OPSETS[op.name]}" if op.name in OPSETS else ""
    return f"| `{op.name}` | `{op.op_type}` | {cuda} | {op.xla.value} | {converts} | {dtypes} |\n"


def page() -> str:
    """The page's text."""
    return _INTRODUCTION + "".join(_row(OPS[name]) for name in sorted(OPS))


if __name__ == "__main__":
    print(page(), end="")
