"""One way of calling a native op, as the contract suite needs it. Rows live in `*_rows.py`."""

import dataclasses
import importlib
import pkgutil
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import tensorflow as tf

from tensorflow_addons._runtime.ops import dispatch

WIDENED = "the dtype under test, but at least float32"  # For `output_dtypes`.


@dataclasses.dataclass(frozen=True, kw_only=True)
class Row:
    op_name: str  # A key of `dispatch.OPS`.
    label: str = ""  # Tells apart the rows of one op.
    cpu_op_type: str = ""  # What this call runs on a CPU, if not the op's `op_type`.
    call: Callable  # The public function, of the inputs alone.
    oracle: Callable  # The same in NumPy or SciPy. It gets floats as float64.
    # inputs(rng, large) gives arrays. Small ones have some dozens of elements and avoid kinks, for
    # finite differences; large ones span several blocks of the kernel's parallel loop.
    inputs: Callable
    typed: Sequence[int] = (0,)  # The inputs that take the dtype under test.
    integer_scale: float = 100  # What those are multiplied by before they become integers.
    output_dtypes: Sequence | None = None  # None, for all or for one, is the dtype under test.
    differentiable: Sequence[int] = (0,)
    dtypes: Sequence | None = None  # By default, all that have a kernel.
    tolerance: float = 1e-5  # For float32: relative above 1, absolute below.
    exact_integers: bool = True  # False where rounding a float may fall either way.
    batched: Sequence[int] = (0,)  # The inputs that can be symbolic Keras tensors.
    static_shape: bool = True  # False if the output's size depends on the data.
    # Changes to these fields that leave out the rounding of TensorFlow's own ops, if any take part.
    native_part: Mapping = dataclasses.field(default_factory=dict)
    # Pairs of a pattern that the error must match and a call: of nothing in `bad_calls`, and of
    # the library's raw ops in `bad_raw_calls`.
    bad_calls: Sequence[tuple[str, Callable]] = ()
    bad_raw_calls: Sequence[tuple[str, Callable]] = ()

    def __str__(self):
        return f"{self.op_name}-{self.label}" if self.label else self.op_name

    @property
    def op(self):
        return dispatch.OPS[self.op_name]

    @property
    def op_type(self):
        return self.cpu_op_type or self.op.op_type

    @property
    def kernels_alone(self):
        return dataclasses.replace(self, **self.native_part)

    @property
    def all_dtypes(self):
        return list(self.dtypes or self.op.dtypes)

    @property
    def usual_dtype(self):
        return tf.float32 if tf.float32 in self.all_dtypes else self.all_dtypes[0]

    def tensors(self, dtype=None, large=False):
        dtype = dtype or self.usual_dtype
        arrays = self.inputs(np.random.default_rng(0), large)
        return [
            self._convert(np.asarray(array), dtype) if i in self.typed else tf.constant(array)
            for i, array in enumerate(arrays)
        ]

    def _convert(self, array, dtype):
        if dtype == tf.string:
            return tf.constant(array if array.dtype.kind in "OSU" else array.astype(str))
        if dtype.is_integer and array.dtype.kind == "f":
            array = np.clip(np.rint(array * self.integer_scale), dtype.min, dtype.max)
        return tf.constant(array.astype(dtype.as_numpy_dtype))


def bad_calls_of(function, raw_name, good, faults, **raw_options):
    """Both kinds of bad calls. Each fault is a pattern, and what to change in `good` arguments."""

    def public(changes):
        return lambda: function(**good | changes)

    def raw(changes):
        return lambda ops: getattr(ops, raw_name)(**good | changes, **raw_options)

    return {
        "bad_calls": [(pattern, public(changes)) for pattern, changes in faults],
        "bad_raw_calls": [(pattern, raw(changes)) for pattern, changes in faults],
    }


def all_rows():
    package = importlib.import_module(__package__)
    names = sorted(module.name for module in pkgutil.iter_modules(package.__path__))
    modules = [importlib.import_module(f".{n}", __package__) for n in names if n.endswith("_rows")]
    return [row for module in modules for row in module.ROWS]


def first_row_of_each_op():
    return sorted({row.op_name: row for row in reversed(all_rows())}.values(), key=str)
