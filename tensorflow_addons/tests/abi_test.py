"""What the kernels assume about TensorFlow's binary interface, against its own headers."""

import os
import subprocess
from pathlib import Path

import pytest
import tensorflow as tf

from tensorflow_addons.tests import support

pytestmark = pytest.mark.keras_independent
HERE = Path(__file__).absolute().parent


def compile_with_tensorflow(*arguments):
    include = tf.sysconfig.get_include()
    folders = [HERE.parents[1], include, f"{include}/third_party/gpus/cuda/include"]
    command = [os.environ.get("CXX", "g++"), "-std=c++17", "-w", *(f"-I{f}" for f in folders)]
    done = subprocess.run([*command, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]


def test_our_c_declarations_and_constants_are_tensorflows():
    compile_with_tensorflow("-fsyntax-only", HERE / "abi/c_api_check.cc")


@pytest.mark.skipif(not support.XLA_CALLS_KERNELS, reason="Python runs under this XLA")
def test_our_view_of_xlas_foreign_function_interface_is_xlas():
    compile_with_tensorflow("-fsyntax-only", HERE / "abi/xla_check.cc")


def test_our_view_of_eigens_devices_is_eigens(tmp_path):
    compile_with_tensorflow(HERE / "abi/eigen_check.cc", "-pthread", "-o", tmp_path / "check")
    assert subprocess.run([tmp_path / "check"]).returncode == 0
