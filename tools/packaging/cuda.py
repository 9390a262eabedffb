"""Finds out whether this machine has a use for the CUDA kernels, and an nvcc to build them."""

import ctypes
import re
import subprocess
from pathlib import Path

import configure
from tools.packaging import toolchain

# TensorFlow's wheels are for CUDA 12, so wherever they use a GPU, its driver runs any 12.x.
_MAJOR = "12"
_FETCHED = "12.9"


def has_driver() -> bool:
    """Whether NVIDIA's driver is installed."""
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    return True


def _is_suitable(nvcc: str) -> bool:
    answer = subprocess.run([nvcc, "--version"], capture_output=True, text=True).stdout
    return re.findall(r"release (\d+)\.", answer) == [_MAJOR]


def suitable_nvcc() -> str:
    """This machine's nvcc if it is of CUDA 12, and otherwise conda-forge's."""
    nvcc = configure.find_nvcc()
    if nvcc and _is_suitable(nvcc):
        return nvcc
    return fetched_nvcc()


def fetched_nvcc() -> str:
    """conda-forge's nvcc of CUDA 12."""
    return str(fetched_toolkit() / "bin" / "nvcc")


def fetched_toolkit() -> Path:
    """The folder of conda-forge's CUDA 12."""
    return toolchain.fetch("cuda-nvcc-impl", _FETCHED, f"cuda-cudart-static {_FETCHED}")
