"""What may go wrong on one system alone. A release runs it on Windows and macOS too."""

import importlib
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

import tensorflow_addons as tfa
from tensorflow_addons._runtime.ops import diagnosis, dispatch, library, memory, system
from tensorflow_addons.tests import support
from tensorflow_addons.utils.resource_loader import get_path_to_datafile

pytestmark = pytest.mark.keras_independent
SAVED_BY_0_23 = Path(__file__).with_name("data")


@pytest.mark.parametrize(
    "name, op_type",
    [
        ("resampler", b"Addons>Resampler"),
        ("parse_time", b"Addons>ParseTime"),
        ("distance_transform", b"Addons>EuclideanDistanceTransform"),
    ],
)
def test_a_stored_model_with_native_ops_runs_though_python_is_preferred(name, op_type):
    model = SAVED_BY_0_23 / name / "saved_model"
    assert op_type in (model / "saved_model.pb").read_bytes()
    tfa.options.disable_custom_kernel()
    tfa.register_all()
    loaded = tf.saved_model.load(str(model))
    with np.load(SAVED_BY_0_23 / name / "data.npz") as data:
        inputs = {key[3:]: tf.constant(data[key]) for key in data if key.startswith("in_")}
        outputs = loaded.signatures["serving_default"](**inputs)
        assert outputs
        for key, value in outputs.items():
            np.testing.assert_allclose(value, data[f"out_{key}"], rtol=1e-12, atol=1e-5)


def test_the_instruction_set_is_the_best_that_numpy_finds():
    core = "numpy.core" if np.__version__.startswith("1.") else "numpy._core"
    has = importlib.import_module(f"{core}._multiarray_umath").__cpu_features__.get
    avx512 = all(map(has, ["AVX512F", "AVX512BW", "AVX512DQ", "AVX512VL"]))
    best = "avx512" if avx512 else "avx2" if has("AVX2") and has("FMA3") else "baseline"
    assert library.cpu_info()[0] == best


def test_every_thread_treats_subnormals_alike():
    x = tf.constant(np.full((64, 1 << 16), 1e-19, np.float32))
    with support.only("native"):
        # The square is subnormal.
        results = [np.unique(tfa.activations.lisht(x).numpy().view(np.uint32)) for _ in range(3)]
    assert len(np.unique(np.concatenate(results))) == 1


def test_python_and_the_kernels_know_the_same_memory():
    ops = dispatch.OPS["image.crop_and_resize"].library.ops
    with pytest.raises(tf.errors.ResourceExhaustedError, match=f" {memory.machine_bytes()} bytes"):
        ops.addons_crop_and_resize(tf.ones((1, 2, 2, 1)), [[0.0, 0, 1, 1]], [0], [1 << 22] * 2, 0.0)


def test_a_library_is_known_to_be_in_the_process():
    library.cpu_info()
    assert system.is_in_process(get_path_to_datafile("custom_ops/runtime/_cpu_info_ops.so"))
    assert not system.is_in_process(get_path_to_datafile("custom_ops/_cpu_info_ops.so"))
    assert system.tensorflow_libraries()


@pytest.mark.parametrize("is_default", [True, False])
@pytest.mark.parametrize("has_kernels", [True, False])
def test_the_report_says_why_python_runs_and_how_to_switch(is_default, has_kernels, monkeypatch):
    monkeypatch.setattr(tfa.options, "TF_ADDONS_PY_OPS", True)
    monkeypatch.setattr(tfa.options, "_is_default", is_default)
    monkeypatch.setattr(diagnosis, "has_kernels", lambda: has_kernels)
    text = diagnosis._why_python()
    assert ("the default" in text) == is_default and ("install" in text) != has_kernels
    assert "TF_ADDONS_PY_OPS=0" in text and "faster" in text
