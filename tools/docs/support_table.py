"""Prints docs/support.md. Usage: python -m tools.docs.support_table > docs/support.md"""

from tensorflow_addons._runtime.ops.dispatch import OPS, Op

_INTRODUCTION = """\
# Support table

Every op that has a native kernel. Each also has a Python implementation, which runs for other
dtypes and [wherever a kernel cannot](fallback.md). Ops marked host stay on the CPU kernel where
there is a GPU. The XLA column holds for TensorFlow 2.19 to 2.22; on older ones XLA compiles Python.
The rest of the package is Python on TensorFlow's own ops.
The CUDA kernels have run on a GPU only outside TensorFlow: see [Building](building.md#cuda).

`python -m tools.docs.support_table > docs/support.md` writes this page from the code.

| Op | Graph op | CPU | CUDA | Python | XLA | Dtypes with a kernel |
|---|---|---|---|---|---|---|
"""


def _row(op: Op) -> str:
    cuda = "yes" if op.cuda else "host" if op.host_only else "no"
    dtypes = ", ".join(sorted(dtype.name for dtype in op.dtypes))
    return f"| `{op.name}` | `{op.op_type}` | yes | {cuda} | yes | {op.xla.value} | {dtypes} |\n"


def page() -> str:
    """The page's text."""
    return _INTRODUCTION + "".join(_row(OPS[name]) for name in sorted(OPS))


if __name__ == "__main__":
    print(page(), end="")
