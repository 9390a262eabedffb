"""On a TensorFlow that the tests lack, its private layout is tried once, in another process."""

import sys

import pytest
import tensorflow as tf

from tensorflow_addons._runtime.ops import trials
from tensorflow_addons.tests import support

pytestmark = pytest.mark.keras_independent
THREADS = trials.Trial.THREAD_COUNT


@pytest.mark.parametrize(
    "version, tested",
    [
        ("2.15.1", False),
        ("2.16.0rc0", True),
        ("2.22.9", True),
        ("2.22.0-dev20260601", False),
        ("2.23.0", False),
        ("3.16.0", False),
    ],
)
def test_tested_versions(version, tested):
    assert trials.is_tested_version(version) is tested


def test_an_unknown_release_gets_one_pool_of_threads_and_kernels_under_xla(tmp_path):
    program = """
        import os, warnings
        import tensorflow as tf
        tf.__version__ = "2.99.0"
        tf.config.threading.set_intra_op_parallelism_threads(3)
        import tensorflow_addons as tfa
        from tensorflow_addons._runtime.ops.library import cpu_info, _CPU_INFO
        from tensorflow_addons.tests import support
        warnings.simplefilter("error", RuntimeWarning)
        assert cpu_info()[1] == 3
        count = lambda _: _CPU_INFO.ops.addons_internal_cpu_info()[1]
        assert int(next(iter(tf.data.Dataset.range(1).map(count)))) == 1

        x = tf.ones((8, 256, 256, 3))
        before = set(os.listdir("/proc/self/task"))
        for _ in range(5):
            tfa.image.median_filter2d(x), tfa.activations.mish(x), tfa.image.rotate(x, 0.1)
        assert 1 <= len(set(os.listdir("/proc/self/task")) - before) <= 2

        median = tf.function(lambda x: tfa.image.median_filter2d(x), jit_compile=True)
        assert bool(support.custom_calls(median, x)) == {}
    """
    program = program.format(support.XLA_CALLS_KERNELS)
    support.run_python(program, XDG_CACHE_HOME=str(tmp_path), TF_ADDONS_PY_OPS="0")
    (record,) = tmp_path.glob("tensorflow-addons/trials/*")
    assert record.read_text() == ""


@pytest.mark.parametrize(
    "ending, problem, runs",
    [
        ("exit 0", None, 1),
        ("exit 3", "wrong value", 1),
        ("kill -SEGV $$", "crashed", 1),
        ("exit 1", "status 1", 2),
    ],
)
def test_a_verdict_is_kept_unless_it_may_change(ending, problem, runs, tmp_path, monkeypatch):
    python = tmp_path / "python"
    python.write_text(f"#!/bin/sh\necho run >>'{tmp_path}/runs'\n{ending}\n")
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    monkeypatch.setattr(tf, "__version__", "2.99.0")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    for _ in range(2):
        if problem:
            with pytest.warns(RuntimeWarning, match=f"{problem}.*one thread"):
                assert not trials.passes.__wrapped__(THREADS)
        else:
            assert trials.passes.__wrapped__(THREADS)
    assert len((tmp_path / "runs").read_text().split()) == runs
