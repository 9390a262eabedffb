"""Every CUDA kernel that is built, against the CPU kernel, which has references of its own."""

import re

import numpy as np
import pytest

from tools.gpu import kernels, memory
from tools.gpu.tests import cases
from tools.gpu.tests.compare import ON_GPU, assert_same_but_for_rounding, on_cpu, run

BAD_CALLS = [
    pytest.param(kernel, *fault, id=f"{kernel}-{fault[1]}")
    for kernel in ON_GPU
    for op, faults in cases.BAD_VALUES.items()
    if kernel.op.startswith(op)
    for fault in faults
]
needs_gpu = pytest.mark.skipif(not memory.has_gpu(), reason="no GPU")


def bad_call(kernel, index, value):
    inputs, attributes = cases.calls_of(kernel)[-1]
    # One beam of gather_tree meets one bad parent, so that there is only one error to give.
    inputs[index][(1, 0) if kernel.op == "GatherTree" else -1] = value
    return inputs, attributes


def error_of(kernel, index, value):
    with pytest.raises(kernels.KernelError) as error:
        run(kernel, *bad_call(kernel, index, value))
    return error.value.args


def test_the_host_passes_inputs_attributes_and_outputs():
    (kernel,) = [on_cpu(k) for k in ON_GPU if str(k) == "Softshrink-float32"]
    bounds = {"lower": -1, "upper": 2, "float64_bounds": ()}
    np.testing.assert_array_equal(run(kernel, [[[-3, 0, 7]]], bounds), [[[-2, 0, 5]]])


@pytest.mark.parametrize("kernel", {k.op: k for k in ON_GPU}.values(), ids=str)
def test_every_op_has_calls_with_results(kernel):
    results = [run(on_cpu(kernel), *call)[0] for call in cases.calls_of(kernel)]
    assert any(
        np.unique(result).size > (15 if kernel.op == "CrfDecode" else 30) for result in results
    )


@pytest.mark.parametrize(("kernel", "index", "value", "name"), BAD_CALLS)
def test_the_bad_calls_are_bad(kernel, index, value, name):
    code, message = error_of(on_cpu(kernel), index, value)
    assert code == 3
    assert re.search(f"`{name}s?`", message)


@needs_gpu
@pytest.mark.parametrize("kernel", ON_GPU, ids=str)
def test_matches_the_cpu_and_repeats_its_bits(kernel):
    for call in cases.calls_of(kernel):
        results = run(kernel, *call), run(kernel, *call, in_place=True), run(on_cpu(kernel), *call)
        for actual, again, expected in zip(*results, strict=True):
            assert actual.tobytes() == again.tobytes()
            if kernel.op == "SoftDtw":  # Its borders are float64 sums of terms of type W.
                actual, expected = (x.astype(kernel.dtype("W")) for x in (actual, expected))
            assert_same_but_for_rounding(actual, expected, kernel.op)


@needs_gpu
@pytest.mark.parametrize(("kernel", "index", "value", "name"), BAD_CALLS)
def test_gives_the_error_of_the_cpu_or_a_gradient_of_nan(kernel, index, value, name):
    if "Grad" in kernel.op:
        assert np.isnan(run(kernel, *bad_call(kernel, index, value))[0].astype("float64")).all()
    else:
        assert error_of(kernel, index, value) == error_of(on_cpu(kernel), index, value)
