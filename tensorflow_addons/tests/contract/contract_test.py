"""The contract that every native op keeps, on both of its implementations."""

import functools
import json
import os

import numpy as np
import pytest
import tensorflow as tf

from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons._runtime.ops import devices, diagnosis, dispatch, tf_private
from tensorflow_addons.tests import support
from tensorflow_addons.tests.contract import compare, sampled
from tensorflow_addons.tests.contract.row import WIDENED, all_rows

ROWS = all_rows()
DIFFERENTIABLE = [row for row in ROWS if row.differentiable]
no_keras = pytest.mark.keras_independent
# These trace the Python implementations' loops several times over, for which CI has no time.
native_in_ci = pytest.mark.parametrize(
    "implementation",
    ["native", pytest.param("python", marks=pytest.mark.exhaustive)],
    indirect=True,
)


def each(rows):
    return pytest.mark.parametrize("row", rows, ids=str)


def each_dtype(rows, wanted=lambda dtype: True):
    pairs = [(row, dtype) for row in rows for dtype in row.all_dtypes if wanted(dtype)]
    return pytest.mark.parametrize("row, dtype", pairs, ids=[f"{r}-{d.name}" for r, d in pairs])


def each_bad(field):
    cases = [
        pytest.param(row, pattern, call, id=f"{row}-{i}")
        for row in ROWS
        for i, (pattern, call) in enumerate(getattr(row, field))
    ]
    return pytest.mark.parametrize("row, pattern, call", cases)


def trace(function, inputs, shape_of):
    specs = [tf.TensorSpec(shape_of(x), x.dtype) for x in inputs]
    return tf.function(function, autograph=False).get_concrete_function(*specs)


@no_keras
@pytest.mark.parametrize("name", dispatch.OPS)
def test_op_has_rows_for_its_dtypes_and_for_bad_input(name):
    rows = [row for row in ROWS if row.op_name == name]
    assert {dtype for row in rows for dtype in row.all_dtypes} == set(dispatch.OPS[name].dtypes)
    assert any(row.bad_calls for row in rows)
    assert any(row.bad_raw_calls for row in rows)


@no_keras
@each_dtype(ROWS)
def test_values_match_the_oracle(row, dtype, implementation):
    inputs = row.tensors(dtype)
    outputs = tf.nest.flatten(row.call(*inputs))
    declared = row.output_dtypes or [None] * len(outputs)
    meant = {None: dtype, WIDENED: tf.float64 if dtype == tf.float64 else tf.float32}
    assert [y.dtype for y in outputs] == [meant.get(kind, kind) for kind in declared]
    compare.assert_matches_oracle(row, outputs, inputs)


@no_keras
@each(ROWS)
def test_graph_holds_the_op_and_the_static_shape(row, implementation):
    inputs = row.tensors()
    function = trace(row.call, inputs, lambda x: x.shape)
    assert (row.op_type in support.op_types(function)) == (implementation == "native")
    assert not any("PyFunc" in op_type for op_type in support.op_types(function))
    outputs = tf.nest.flatten(function(*inputs))
    compare.assert_matches_oracle(row, outputs, inputs)
    for declared, y in zip(tf.nest.flatten(function.structured_outputs), outputs, strict=True):
        assert declared.shape == y.shape if row.static_shape else declared.shape.rank == y.ndim


@no_keras
@sampled.one_for_each_op(ROWS)
def test_unknown_sizes(row, implementation):
    inputs = row.tensors()
    both = functools.partial(compare.values_and_gradients, row)
    function = trace(lambda *args: both(args), inputs, lambda x: [None] * x.ndim)
    compare.assert_close(row, function(*inputs), both(inputs))


@no_keras
@each(ROWS)
@native_in_ci
def test_in_a_dataset(row, implementation):
    inputs = row.tensors()
    dataset = tf.data.Dataset.from_tensors(tuple(inputs)).map(lambda *args: row.call(*args))
    compare.assert_matches_oracle(row, next(iter(dataset)), inputs)


@each([row for row in ROWS if row.batched])
@native_in_ci
def test_symbolic_keras_tensors(row, implementation):
    inputs = row.tensors()
    symbolic = {
        i: keras.Input(inputs[i].shape[1:], dtype=inputs[i].dtype.name) for i in row.batched
    }
    outputs = row.call(*[symbolic.get(i, x) for i, x in enumerate(inputs)])
    model = keras.Model(list(symbolic.values()), outputs)
    fed = [inputs[i] for i in row.batched]
    compare.assert_matches_oracle(row, model(fed if len(fed) > 1 else fed[0]), inputs)


def assert_gradient_by_finite_differences(row, scalar):
    inputs = row.tensors(tf.float64)
    rng = np.random.default_rng(1)
    for index, gradient in zip(
        row.differentiable, compare.gradients(row, inputs, scalar), strict=True
    ):
        x = inputs[index]
        # Some parameters are float32 whatever the dtype of the data.
        size, limit = (1e-6, 1e-5) if x.dtype == tf.float64 else (1e-4, 2e-2)
        for _ in range(2):
            step = tf.constant(size * rng.normal(size=x.shape), x.dtype)
            ahead, behind = (
                scalar(*inputs[:index], y, *inputs[index + 1 :]) for y in (x + step, x - step)
            )
            expected = np.sum(
                compare.to_numpy(gradient) * compare.to_numpy((x + step) - (x - step))
            )
            assert float(ahead - behind) / size == pytest.approx(
                expected / size, rel=limit, abs=limit
            )


@no_keras
@each(DIFFERENTIABLE)
def test_gradient(row, implementation):
    assert_gradient_by_finite_differences(row, lambda *args: compare.projection(row.call(*args)))


@no_keras
@each(DIFFERENTIABLE)
def test_second_derivative(row, implementation):
    def slope(*args):
        # The square makes the upstream gradient depend on the inputs too.
        first = compare.gradients(row, args, lambda *a: compare.projection(row.call(*a)) ** 2)
        return compare.projection([g for g in first if g.dtype == tf.float64])

    assert_gradient_by_finite_differences(row, slope)


@no_keras
@each_dtype(DIFFERENTIABLE, lambda dtype: dtype.is_floating)
def test_gradients_agree(row, dtype):
    inputs = row.tensors(dtype)
    with support.only("native"):
        native = compare.first_derivatives(row, inputs)
    with support.only("python"):
        compare.assert_close(row, native, compare.first_derivatives(row, inputs), slack=4)


@no_keras
@each(DIFFERENTIABLE)
@native_in_ci
def test_jacobian(row, implementation):
    inputs = row.tensors()
    x = inputs[row.differentiable[0]]
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(x)
        y = next(y for y in tf.nest.flatten(row.call(*inputs)) if y.dtype.is_floating)
        some = tf.reshape(y, [-1])[-3:]
        elements = tf.unstack(some)
    expected = tf.stack([tf.convert_to_tensor(tape.gradient(element, x)) for element in elements])
    compare.assert_close(row, tape.jacobian(some, x), expected)


@no_keras
@each([row for row in ROWS if row.static_shape])
@native_in_ci
def test_vectorized_map(row, implementation):
    first, *rest = row.tensors()
    batch = [first, tf.reverse(first, [0])]
    outputs = tf.nest.flatten(tf.vectorized_map(lambda x: row.call(x, *rest), tf.stack(batch)))
    for i, x in enumerate(batch):
        compare.assert_matches_oracle(row, [y[i] for y in outputs], [x, *rest])


@pytest.fixture(scope="module")
def in_new_process(request):
    """Fingerprints of the selected rows under a thread count and an instruction set."""
    chosen = [item for item in request.session.items if "in_new_process" in item.fixturenames]
    names = {str(item.callspec.params["row"]) for item in chosen}

    @functools.cache
    def run(threads, isa, mode):
        done = support.run_python(
            None, "-m", f"{__package__}.fingerprint", mode, *names,
            TF_NUM_INTRAOP_THREADS=str(threads), TF_ADDONS_MAX_ISA=isa,
        )  # fmt: skip
        result = json.loads(done.stdout.splitlines()[-1])
        assert (result["threads"], result["isa"]) == (threads, isa)
        return result["hashes"]

    return run


@no_keras
@each(ROWS)
def test_same_bits_for_any_thread_count(row, in_new_process):
    isa, _ = diagnosis.cpu_info()
    one, five = in_new_process(1, isa, "oracle"), in_new_process(5, isa, "hash")
    assert one[str(row)] == five[str(row)]


@no_keras
@each(ROWS)
def test_large_input_on_every_instruction_set(row, in_new_process):
    levels = ["baseline", "avx2", "avx512"]
    for isa in levels[: levels.index(diagnosis.cpu_info()[0]) + 1]:
        assert "FAILED" not in in_new_process(1, isa, "oracle")[str(row)], isa


@no_keras
@each_bad("bad_calls")
@pytest.mark.parametrize("kind", ["native", "python"])
def test_bad_input_is_named(row, pattern, call, kind):
    with support.preferring(kind), pytest.raises(support.CLEAR_ERROR, match=pattern):
        call()


@no_keras
@each_bad("bad_raw_calls")
def test_kernel_checks_its_own_input(row, pattern, call):
    with pytest.raises(tf.errors.InvalidArgumentError, match=pattern):
        call(row.op.library.ops)


@no_keras
@pytest.mark.skipif(not os.environ.get("TFA_BUILT_WITH_CUDA"), reason="built without --cuda")
@pytest.mark.parametrize("name", [name for name, op in dispatch.OPS.items() if op.cuda])
def test_gpu_kernels_register_for_every_dtype(name, monkeypatch):
    monkeypatch.setattr(devices, "cuda_can_run", lambda: True)
    op = dispatch.OPS[name]
    assert op.library.load_cuda()

    def constraints(op_type, device):
        kernels = [k for k in tf_private.registered_kernels(op_type) if k.device_type == device]
        return {tuple((c.name, *c.allowed_values.list.type) for c in k.constraint) for k in kernels}

    assert constraints(op.op_type, "GPU")
    for op_type in (op.op_type, f"{op.op_type}Grad"):
        assert constraints(op_type, "GPU") == constraints(op_type, "CPU")
