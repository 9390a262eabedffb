import random
import shutil
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import tensorflow as tf

import tensorflow_addons as tfa
from tensorflow_addons._runtime.keras.compat import keras
from tensorflow_addons._runtime.ops import devices, dispatch, library, tf_private
from tensorflow_addons.tests import support
from tensorflow_addons.utils.resource_loader import LazySO, get_path_to_datafile

REAL = Path(get_path_to_datafile("custom_ops/activations/_activation_ops.so"))
DAMAGE = {
    "missing": (None, "No such file"),
    "empty": (lambda whole: b"", "not a shared library"),
    "text": (lambda whole: b"not a library\n" * 99, "not a shared library"),
    "cut in half": (lambda whole: whole[: len(whole) // 2], "cut short"),
    "one byte short": (lambda whole: whole[:-1], "cut short"),
    "zeroed end": (lambda whole: whole[:4096].ljust(len(whole), b"\0"), "damaged"),
    "other machine": (lambda whole: whole[:18] + b"\x02\0" + whole[20:], "broken.so"),
}
no_keras = pytest.mark.keras_independent


@pytest.fixture
def broken(tmp_path, monkeypatch):
    """The path that the activations now load their library from, as if for the first time."""
    path = tmp_path / "broken.so"
    options = {"relative_path": str(path), "op_types": {"Addons>NotYetLoaded"}}
    options |= dict.fromkeys(["_ops", "_bare_ops"])
    for name, value in options.items():
        monkeypatch.setattr(dispatch.OPS["activations.mish"].library, name, value)
    for op in dispatch.OPS.values():
        monkeypatch.setattr(op, "_loaded", False)
        monkeypatch.setattr(op, "_settled", set())
    tfa.options.enable_custom_kernel()
    return path


@no_keras
@pytest.mark.parametrize("kind", DAMAGE)
def test_a_broken_library_gives_one_warning_and_the_right_answer(broken, kind):
    damage, cause = DAMAGE[kind]
    if damage:
        broken.write_bytes(damage(REAL.read_bytes()))
    with pytest.warns(RuntimeWarning) as caught, support.recording() as calls:
        assert tfa.activations.hardshrink([0.25, 2.0]).numpy().tolist() == [0, 2]
        assert tfa.activations.softshrink([0.25, 2.0]).numpy().tolist() == [0, 1.5]
    (warning,) = caught
    for part in ("hardshrink", cause, "TF_ADDONS_PY_OPS=1", "reinstall"):
        assert part in str(warning.message)
    assert [kind for _, kind in calls] == ["python", "python"]
    assert tfa.options.TF_ADDONS_PY_OPS is True


@no_keras
@pytest.mark.parametrize("kind", ["missing", "text", "cut in half"])
def test_on_any_system_register_all_warns_of_a_library_that_cannot_load(broken, kind, monkeypatch):
    if damage := DAMAGE[kind][0]:
        broken.write_bytes(damage(REAL.read_bytes()))
    monkeypatch.setattr(tfa.options, "TF_ADDONS_PY_OPS", True)
    monkeypatch.setattr(tfa.options, "_is_default", True)
    with pytest.warns(RuntimeWarning, match="(?s)register_all.*broken.so") as caught:
        tfa.register_all()
        tfa.register_all()
    assert len(caught) == 1


@no_keras
def test_many_threads_get_one_warning(broken):
    together = threading.Barrier(8)

    def use(_):
        together.wait()
        return float(tfa.activations.hardshrink(2.0))

    with pytest.warns(RuntimeWarning) as caught, ThreadPoolExecutor(8) as pool:
        assert list(pool.map(use, range(8))) == [2.0] * 8
    assert len(caught) == 1


@no_keras
def test_another_library_in_its_place_falls_back(broken):
    broken.symlink_to(get_path_to_datafile("custom_ops/runtime/_cpu_info_ops.so"))
    with pytest.warns(RuntimeWarning, match="not the library"):
        assert float(tfa.activations.hardshrink(2.0)) == 2


@no_keras
def test_a_second_copy_is_not_loaded_and_the_first_keeps_working(broken):
    first = LazySO(str(REAL)).ops
    shutil.copy(REAL, broken)
    dispatch.OPS["activations.mish"].library.op_types = {"Addons>Hardshrink"}
    with pytest.warns(RuntimeWarning, match="another copy"):
        assert float(tfa.activations.hardshrink(2.0)) == 2
    assert (
        len([k for k in tf_private.registered_kernels("Addons>Lisht") if k.device_type == "CPU"])
        == 4
    )
    assert float(first.addons_hardshrink(2.0)) == 2


@no_keras
def test_register_all_warns_once_unless_python_is_preferred(broken):
    with pytest.warns(RuntimeWarning, match="register_all"):
        tfa.register_all()
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        tfa.register_all()


@no_keras
def test_a_symlink_gives_the_same_ops(tmp_path):
    (tmp_path / "link.so").symlink_to(REAL)
    assert LazySO(str(tmp_path / "link.so")).ops is LazySO(str(REAL)).ops


@no_keras
def test_an_error_of_the_op_itself_reaches_the_caller(monkeypatch):
    def fail(x):
        raise tf.errors.NotFoundError(None, None, "from the op")

    tfa.options.enable_custom_kernel()
    monkeypatch.setattr(dispatch.OPS["activations.mish"], "native", fail)
    with pytest.raises(tf.errors.NotFoundError, match="from the op"):
        tfa.activations.mish(1.0)
    assert not tfa.options.TF_ADDONS_PY_OPS


@no_keras
@pytest.mark.parametrize("state", ["absent", "damaged", "turned off"])
def test_cuda_that_cannot_serve_leaves_the_cpu_kernels_in_use(state, tmp_path, monkeypatch):
    monkeypatch.setattr(library, "LIBRARIES", [])
    activations = library.Library("activations", "activation")
    activations._cuda = LazySO(str(tmp_path / "cuda.so"))
    if state != "absent":
        (tmp_path / "cuda.so").write_bytes(random.randbytes(100))
    monkeypatch.setattr(devices, "cuda_can_run", lambda: True)
    monkeypatch.setattr(devices._Known, "cuda_can_run", None)
    monkeypatch.setattr(tfa.options, "TF_ADDONS_CUDA_OPS", state != "turned off")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert not activations.load_cuda() and not activations.load_cuda()
    assert len(caught) == (state == "damaged")
    with support.only("native"):
        assert float(tfa.activations.hardshrink(2.0)) == 2


@no_keras
@pytest.mark.parametrize("note", [None, "nvcc failed"])
def test_a_build_that_left_cuda_out_says_why_at_first_use(note, tmp_path, monkeypatch):
    monkeypatch.setattr(devices._Known, "cuda_can_run", None)
    monkeypatch.setattr(devices, "_PROBE", str(tmp_path / "probe.so"))
    monkeypatch.setattr(devices, "WHY_NO_CUDA", str(tmp_path / "why.txt"))
    if note:
        (tmp_path / "why.txt").write_text(note)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert not devices.cuda_can_run() and not devices.cuda_can_run()
    assert [note in str(warning.message) for warning in caught] == [True] * bool(note)


def test_register_all_restores_a_cleared_registry():
    keras.utils.get_custom_objects().pop("Addons>mish")
    tfa.register_all(custom_kernels=False)
    assert keras.utils.get_registered_object("Addons>mish") is tfa.activations.mish


def test_import_is_silent_and_lazy_and_first_use_is_safe_from_many_threads():
    done = support.run_python(
        """
        import sys, threading, warnings
        from concurrent.futures import ThreadPoolExecutor
        import tensorflow as tf
        tf.keras.layers.Layer
        before = set(sys.modules)
        print("<", end="", flush=True); print("<", end="", file=sys.stderr, flush=True)
        import tensorflow_addons as tfa
        print(">", flush=True); print(">", file=sys.stderr, flush=True)
        assert "_ops.so" not in "".join(m for m in open("/proc/self/maps") if "custom_ops" in m)
        added = {name.split(".")[0] for name in set(sys.modules) - before}
        added -= sys.stdlib_module_names | {"tensorflow", "keras", "tf_keras"}
        assert added == {"tensorflow_addons"}, added
        from tensorflow_addons._runtime.ops import tf_private
        lazy = [x for x in vars(tf_private).values() if isinstance(x, tf_private._Module)]
        assert lazy and all(list(vars(module)) == ["_path"] for module in lazy)
        tf.config.threading.set_intra_op_parallelism_threads(3)  # Fails once ops have run.

        assert tfa.options.TF_ADDONS_PY_OPS is True
        tfa.options.enable_custom_kernel()
        warnings.simplefilter("error", RuntimeWarning)
        together = threading.Barrier(8)
        def use(_):
            together.wait()
            return float(tfa.activations.hardshrink(2.0))
        assert list(ThreadPoolExecutor(8).map(use, range(8))) == [2.0] * 8
        assert "_activation_ops.so" in open("/proc/self/maps").read()
        """,
        TF_ADDONS_PY_OPS="True",
    )
    assert done.stdout == "<>\n" and "<>\n" in done.stderr
