import pytest
import tensorflow as tf

import tensorflow_addons as tfa
from tensorflow_addons import __main__
from tensorflow_addons._runtime.ops import devices, diagnosis, dispatch, tf_private
from tensorflow_addons._runtime.ops.dispatch import Choice, Situation, Xla
from tensorflow_addons.tests import support

pytestmark = pytest.mark.keras_independent
MISH = dispatch.OPS["activations.mish"]


@pytest.mark.parametrize(
    "facts, choice",
    [
        ({"requested": True}, Choice.REQUESTED),
        ({"export": True}, Choice.EXPORT),
        ({"has_dtype": False}, Choice.DTYPE),
        ({"reused": True}, Choice.REUSED),
        ({"xla": Xla.FUSED}, Choice.FUSED),
        ({"xla": Xla.KERNEL, "has_custom_calls": False}, Choice.NO_CUSTOM_CALL),
        ({"xla": Xla.KERNEL, "has_ranks": False}, Choice.RANK),
    ],
)
def test_each_reason_for_python_holds_on_any_device(facts, choice):
    for gpu in (False, True):
        assert dispatch.choose(Situation(**facts, on_gpu=gpu, has_cuda=gpu)) is choice
    assert not choice.is_native


@pytest.mark.parametrize(
    "xla, cpu, cuda",
    [(None, Choice.CPU, Choice.CUDA), (Xla.KERNEL, Choice.XLA_CPU, Choice.XLA_CUDA)],
)
def test_the_device_picks_the_kernel(xla, cpu, cuda):
    assert dispatch.choose(Situation(xla=xla)) is cpu
    assert dispatch.choose(Situation(xla=xla, has_cuda=True)) is cpu
    assert dispatch.choose(Situation(xla=xla, on_gpu=True, has_cuda=True)) is cuda
    assert dispatch.choose(Situation(xla=xla, on_gpu=True)) is Choice.NO_CUDA


def test_with_a_gpu_host_work_stays_on_the_cpu_kernel(monkeypatch):
    tfa.options.enable_custom_kernel()
    monkeypatch.setattr(devices, "gpu_is_visible", lambda: True)
    monkeypatch.setattr(MISH.library, "load_cuda", lambda: False)
    seen = []

    def look(x=None):
        seen.append(MISH.choice(*MISH.example()))
        return x

    def on_cpu():
        with tf.device("/CPU:0"):
            look()

    look()
    tf.function(look, autograph=False)()
    assert seen == [Choice.NO_CUDA] * 2
    seen.clear()
    on_cpu()
    tf.function(on_cpu, autograph=False)()
    data = tf.data.Dataset.range(1)
    data.map(look).map(lambda x: tf.cond(x > 0, lambda: look(x), lambda: x))
    monkeypatch.setattr(MISH, "host_only", True)
    look()
    assert seen == [Choice.CPU] * 5


def test_xla_is_seen_in_nested_functions_and_loops():
    @tf.function(jit_compile=True)
    def outer(x):
        for _ in tf.range(2):
            x = tf.function(lambda y: tfa.activations.softshrink(y))(x)
        return x

    with support.preferring("native"):
        assert float(outer(tf.constant(3.0))) == 2


def test_a_dtype_without_a_kernel_takes_python_silently():
    with support.preferring("native"), support.recording() as calls:
        assert tfa.activations.hardshrink([1, 5], -2, 2).numpy().tolist() == [0, 5]
    assert calls == [("activations.hardshrink", "python")]


def test_a_repeated_eager_call_still_follows_the_rule():
    x = tf.ones(2)
    with support.preferring("native"), support.recording() as calls:
        tfa.activations.mish(x), tfa.activations.mish(x)
        with tfa.options.python_ops():
            tfa.activations.mish(x)
    assert [kind for _, kind in calls] == ["native", "native", "python"]


def test_the_quick_test_for_eager_mode_agrees_with_tensorflows():
    assert tf_private.executing_eagerly()
    with tf.Graph().as_default():
        assert not tf_private.executing_eagerly()


def test_vectorized_map_runs_an_elementwise_kernel_without_a_loop():
    with support.only("native"):
        mapped = tf.function(lambda x: tf.vectorized_map(tfa.activations.mish, x))
        types = support.op_types(mapped.get_concrete_function(tf.ones((2, 3))))
    assert "Addons>Mish" in types and not any("While" in name for name in types)


def run_main(monkeypatch, capsys, *arguments):
    monkeypatch.setattr("sys.argv", ["tensorflow_addons", *arguments])
    return __main__._main(), capsys.readouterr().out


def test_the_report_gives_each_op_its_implementation_and_reason(monkeypatch, capsys):
    for kind, expected in (("native", Choice.CPU), ("python", Choice.REQUESTED)):
        with support.preferring(kind), tf.device("/CPU:0"):
            status, report = run_main(monkeypatch, capsys)
        assert status == 0
        assert "Instruction set: {}; threads: {}".format(*diagnosis.cpu_info()) in report
        lines = {
            line.split()[0]: line.split(maxsplit=3)[1:] for line in report.splitlines() if line
        }
        for name, op in dispatch.OPS.items():
            plain, under_xla, reasons = lines[name]
            assert plain == expected.implementation and reasons.startswith(expected.reason)
            has_kernel = kind == support.UNDER_XLA == "native" and op.xla is Xla.KERNEL
            assert under_xla == (
                "-" if op.xla is Xla.REFUSED else "C++" if has_kernel else "Python"
            )


def test_check_passes_and_notices_a_wrong_kernel(monkeypatch, capsys, caplog):
    status, report = run_main(monkeypatch, capsys, "--check")
    assert status == 0, report
    assert "retracing" not in caplog.text
    monkeypatch.setattr(diagnosis, "OPS", {MISH.name: MISH})
    monkeypatch.setattr(MISH, "native", tf.nn.relu)
    status, report = run_main(monkeypatch, capsys, "--check")
    assert status == 1 and "FAILED" in report


def test_check_notices_a_kernel_that_ran_on_another_device():
    assert diagnosis._misplacement(MISH, "CPU") is None
    assert diagnosis._misplacement(MISH, "GPU") == "Addons>Mish ran on CPU"
