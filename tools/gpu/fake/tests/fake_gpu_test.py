"""The GPU kernels and the dispatch inside real TensorFlow. tools/test_fake_gpu runs this."""

import functools
import re
import signal
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

import tensorflow_addons as tfa
from tensorflow_addons._runtime.ops import devices, diagnosis, dispatch, self_check, tf_private
from tensorflow_addons.tests import support
from tensorflow_addons.tests.contract import compare
from tensorflow_addons.tests.contract.row import all_rows
from tools.gpu.fake import libraries

libraries.use_fake()
ROWS = [row for row in all_rows() if row.op.cuda]


@pytest.mark.parametrize("row", ROWS, ids=str)
def test_every_dtype_runs_there_and_matches_the_cpu(row):
    for dtype in row.all_dtypes:
        run = functools.partial(compare.values_and_gradients, row, row.tensors(dtype))
        with tf.device("CPU"):
            expected = run()
        with support.only("native"):
            compare.assert_close(row, run(), expected, slack=4)
        first, *rest = row.tensors(dtype)
        ran = tf_private.placements(lambda x, rest=rest: row.call(x, *rest), first)
        assert ran[row.op.op_type] == "GPU"


@pytest.mark.parametrize("row", ROWS, ids=str)
def test_in_a_graph(row):
    inputs = row.tensors()
    run = functools.partial(compare.values_and_gradients, row)
    with tf.device("CPU"):
        expected = run(inputs)
    with support.only("native"), tf.device("GPU"):
        compare.assert_close(row, tf.function(run, autograph=False)(inputs), expected, slack=4)


class Recording:
    """A library's ops, which notes the name of the last one that was asked for."""

    def __init__(self, ops):
        self.ops, self.name = ops, ""

    def __getattr__(self, name):
        self.name = name
        return getattr(self.ops, name)


@pytest.mark.parametrize("row", ROWS, ids=str)
def test_kernels_check_their_own_input(row):
    """A gradient does not wait to report a bad value, and gives NaN instead."""
    assert row.op.library.load_cuda()
    for pattern, call in row.bad_raw_calls:
        ops, message = Recording(row.op.library.ops), ""
        try:
            results = tf.nest.flatten(call(ops))
        except tf.errors.InvalidArgumentError as error:
            message = error.message
        if message:
            assert re.search(pattern, message)
            continue
        assert "_grad" in ops.name, pattern
        for result in results:
            np.testing.assert_array_equal(result, np.nan if result.dtype.is_floating else 0)


@pytest.mark.parametrize(("label", "frames", "count"), [(9, 1, 1), (0, 2**40, 1), (0, 1, 2**40)])
def test_bad_values_make_the_gradient_of_a_transducer_nan(label, frames, count):
    library = dispatch.OPS["losses.rnnt_loss"].library
    assert library.load_cuda()
    logits, lattice = tf.zeros((1, 1, 2, 3000)), tf.ones((1, 1, 2, 4))
    kernel = library.ops.addons_rnnt_loss_grad
    assert np.isfinite(kernel(logits, [[0]], [1], [1], lattice, [1.0], 9)).all()
    assert np.isnan(kernel(logits, [[label]], [frames], [count], lattice, [1.0], 9)).all()


@pytest.mark.parametrize(
    ("name", "kernel", "arguments"),
    [
        ("image.adjust_hsv_in_yiq", "adjust_hsv_in_yiq_grad", lambda x: (0.5, 1.0, x)),
        ("image.sharpness", "sharpness_grad", lambda x: (x,)),
        (
            "image.gaussian_filter2d",
            "separable_filter_gaussian_grad",
            lambda x: ([1.0, x], [3, 3], "REFLECT"),
        ),
        (
            "image.transform",
            "projective_transform_grad",
            lambda x: (x, [4, 4], "bilinear", "constant", "rotate"),
        ),
    ],
)
def test_a_bad_parameter_of_a_gradient_is_nan_there_and_an_error_on_the_cpu(
    name, kernel, arguments
):
    library, ones = dispatch.OPS[name].library, np.ones((1, 4, 4, 3), "float32")
    assert library.load_cuda()
    call = getattr(library.ops, f"addons_{kernel}")
    assert np.isfinite(call(ones, *arguments(0.5))).all()
    assert np.isnan(call(ones, *arguments(-np.inf))).all()
    with tf.device("CPU"), pytest.raises(tf.errors.InvalidArgumentError, match="-inf"):
        call(ones, *arguments(-np.inf))


def test_check_passes_on_both_devices(capsys):
    assert diagnosis.check(), capsys.readouterr().out
    assert "GPU:0  ok" in capsys.readouterr().out


def test_work_on_the_cpu_keeps_its_kernels_without_a_cuda_library(monkeypatch):
    name, image = "image.median_filter2d", tf.eye(4)
    monkeypatch.setattr(dispatch.OPS[name].library, "load_cuda", lambda: False)
    with support.only("native"):
        with tf.device("CPU"):
            tf.function(tfa.image.median_filter2d, autograph=False)(image)
        next(iter(tf.data.Dataset.from_tensors(image).map(tfa.image.median_filter2d)))
    with support.recording() as calls:
        tfa.image.median_filter2d(image)
    assert calls == [(name, "python")]


CROP = """
    import tensorflow as tf
    import tensorflow_addons as tfa
    from tools.gpu.fake import libraries
    {}
    tfa.image.crop_and_resize(tf.ones((1, 4, 4, 1)), [[0.0, 0, 1, 1]], [0], [2, 2])
    print(float(tfa.activations.hardshrink(2.0)))
"""


def test_a_missing_host_memory_crashes():
    program = CROP.format("libraries.use_fake()")
    done = support.run_python(program, check=False, TFA_FORGET_HOST_MEMORY="1")
    assert done.returncode == -signal.SIGSEGV, done.stderr[-2000:]


def test_the_self_test_catches_a_broken_library():
    program = """
        import tensorflow as tf
        import tensorflow_addons as tfa
        from tools.gpu.fake import libraries
        libraries.use_fake()
        tfa.register_all()
        tf.config.experimental.set_memory_growth(tf.config.list_physical_devices("GPU")[0], True)
        print(float(tfa.activations.hardshrink(2.0)), float(tfa.activations.softshrink(2.0)))
    """
    done = support.run_python(program, TFA_BREAK_KERNELS="1")
    assert done.stdout.split() == ["2.0", "1.5"]
    assert done.stderr.count("failed its self-test on GPU 0 under TensorFlow") == 1


@pytest.mark.parametrize("answer", [lambda x: 5 * x, lambda x: 6 * x], ids=["value", "error"])
def test_the_self_test_notices_a_wrong_value_and_a_lost_error(answer, monkeypatch):
    op = dispatch.OPS["activations.mish"]
    assert op.library.load_cuda()
    monkeypatch.setattr(op.library, "self_test_op", answer)
    with pytest.raises(AssertionError):
        devices.on_own_thread(lambda: self_check.run(op, 0, under_xla=False))


def test_cuda_can_be_turned_off_alone(monkeypatch):
    monkeypatch.setattr(tfa.options, "TF_ADDONS_CUDA_OPS", False)
    with support.recording() as calls:
        tfa.activations.mish(1.0)
        with tf.device("CPU"):
            tfa.activations.mish(1.0)
    assert [kind for _, kind in calls] == ["python", "native"]


@pytest.mark.skipif(not any(Path("bazel-bin").glob("custom_ops/*/*/*_cuda.so")), reason="no CUDA")
def test_the_real_cuda_libraries_warn_once_and_fall_back():
    done = support.run_python(CROP.format("libraries.use_built('cuda')"))
    assert done.stdout.split() == ["2.0"]
    assert done.stderr.count("is not one of TensorFlow's own CUDA devices") == 1
