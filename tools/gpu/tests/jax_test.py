"""The XLA handlers under JAX's XLA: on a GPU, with its stream and allocator. JAX is optional."""

import ctypes
import functools
import runpy

import numpy as np
import pytest

from tools.gpu.tests import cases
from tools.gpu.tests.compare import ON_GPU, assert_same_but_for_rounding, on_cpu, run

jax = pytest.importorskip("jax")
jax.config.update("jax_enable_x64", True)
# By its path, since importing the package takes TensorFlow.
wire_attributes = runpy.run_path("tensorflow_addons/_runtime/ops/stablehlo.py")["wire_attributes"]
HAS_GPU = jax.default_backend() == "gpu"
KERNELS = [
    kernel if HAS_GPU else on_cpu(kernel)
    for kernel in ON_GPU
    if kernel.op == "GatherTree" or "float32" in str(kernel)
]


@functools.cache
def target_of(path):
    handler = jax.ffi.pycapsule(ctypes.CDLL(str(path)).TfaXlaHandler)
    jax.ffi.register_ffi_target(path.stem, handler, platform="CUDA" if HAS_GPU else "cpu")
    return path.stem


def under_xla(kernel, inputs, attributes, like, constant):
    """With `constant`, the host inputs also travel as attributes."""
    arrays = [array.numpy() for array in on_cpu(kernel).place(inputs)]
    known = {i: arrays[i] for i, name in enumerate(kernel.inputs) if name in kernel.on_host}
    op_type = f"Addons>{kernel.op}"
    known = known if constant else dict.fromkeys(known)
    wired = wire_attributes(op_type, {**attributes, **kernel.types}, known)
    typed = {k: v if isinstance(v, str) else np.array(v, "int64")[()] for k, v in wired.items()}
    results = [jax.ShapeDtypeStruct(y.shape, y.dtype) for y in like]
    call = functools.partial(jax.ffi.ffi_call(target_of(kernel.path), results), **typed)
    return [np.asarray(y) for y in jax.jit(call)(*arrays)]


@pytest.mark.parametrize("kernel", KERNELS, ids=str)
def test_matches_the_plain_cpu_kernel(kernel):
    for i, call in enumerate(cases.calls_of(kernel)):
        expected = run(on_cpu(kernel), *call)
        found = under_xla(kernel, *call, like=expected, constant=i % 2)
        for actual, wanted in zip(found, expected, strict=True):
            assert_same_but_for_rounding(actual, wanted, kernel.op)


def test_an_error_reaches_the_caller():
    kernel = next(kernel for kernel in KERNELS if kernel.op == "EmbeddingBag")
    inputs, attributes = cases.calls_of(kernel)[-1]
    like = run(on_cpu(kernel), inputs, attributes)
    inputs[0][-1] = -1
    with pytest.raises((ValueError, RuntimeError), match="`indices`"):
        under_xla(kernel, inputs, attributes, like, constant=False)
