#!/usr/bin/env python3
"""Records this machine's Python and compilers for Bazel, in .bazelrc.configured."""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

# With the PTX of the last, these cover the GPUs that TensorFlow's wheel does. A GPU also runs the
# code of an earlier minor version.
DEFAULT_CUDA_ARCHITECTURES = "60,70,80,90"


def find_compiler() -> str | None:
    """The C++ compiler that $CXX names, or else g++ or clang++."""
    names = [os.environ["CXX"]] if os.environ.get("CXX") else ["g++", "clang++"]
    return next(filter(None, map(shutil.which, names)), None)


def _c_driver(compiler: str) -> str:
    """Bazel compiles C++ through the C driver that belongs to the compiler."""
    folder, name = os.path.split(compiler)
    name = name.replace("clang++", "clang").replace("g++", "gcc").replace("c++", "cc")
    return shutil.which(os.path.join(folder, name)) or compiler


def find_nvcc() -> str | None:
    """The nvcc in $CUDA_HOME, or else on PATH."""
    home = os.environ.get("CUDA_HOME")
    return shutil.which(os.path.join(home, "bin", "nvcc") if home else "nvcc")


def _runtime_folder(nvcc: str) -> str:
    """The folder with nvcc's static runtime."""
    # nvcc may be a wrapper script, so ask it where it lives.
    plan = subprocess.run(
        [nvcc, "--dryrun", "-c", "none.cu"], capture_output=True, text=True, check=False
    ).stderr
    roots = [*re.findall(r"^#\$ TOP=(.+)$", plan, re.MULTILINE), Path(nvcc).parent.parent]
    for root in roots:
        for pattern in ("lib64", "lib", "targets/*/lib", "lib/*-linux-gnu"):
            for runtime in Path(root).glob(f"{pattern}/libcudart_static.a"):
                return str(runtime.resolve().parent)
    sys.exit(f"Found {nvcc}, but no libcudart_static.a beside it.")


def _default_architectures(nvcc: str) -> str:
    """CUDA 13 has dropped all before 75."""
    known = subprocess.run([nvcc, "--list-gpu-arch"], capture_output=True, text=True).stdout.split()
    return DEFAULT_CUDA_ARCHITECTURES if "compute_60" in known else "75,80,90"


def bazel_flags(
    nvcc: str | None, architectures: str | None = None, compiler: str | None = None
) -> list[str]:
    """The flags that third_party/local_config reads. Without `nvcc` there are no CUDA kernels."""
    compiler = compiler or find_compiler()
    if not compiler:
        sys.exit("Found no C++ compiler: install g++, or set CXX.")
    if architectures is None:
        architectures = _default_architectures(nvcc) if nvcc else DEFAULT_CUDA_ARCHITECTURES
    if not re.fullmatch(r"\d+(,\d+)*", architectures):
        sys.exit(f"The CUDA architectures must look like 80,90; got {architectures!r}.")
    settings = {
        "CC": _c_driver(compiler),
        "TFA_PYTHON": sys.executable,
        "TFA_CXX": compiler,
        "TFA_NVCC": nvcc or "",
        "TFA_CUDA_LIBRARY_DIR": _runtime_folder(nvcc) if nvcc else "",
        "TFA_CUDA_ARCHITECTURES": ",".join(sorted(architectures.split(","), key=int)),
    }
    return [f"--repo_env={name}={value}" for name, value in settings.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cuda", action="store_true", help="also build the CUDA kernels")
    parser.add_argument(
        "--cuda_architectures",
        help=f"compute capabilities to compile for (default: {DEFAULT_CUDA_ARCHITECTURES})",
    )
    args = parser.parse_args()
    nvcc = find_nvcc() if args.cuda else None
    if args.cuda and not nvcc:
        sys.exit("--cuda needs nvcc: put it on PATH, or set CUDA_HOME.")
    flags = bazel_flags(nvcc, args.cuda_architectures)
    lines = [f"common {shlex.quote(flag)}\n" for flag in flags]
    Path(__file__).with_name(".bazelrc.configured").write_text("".join(lines))
    print(f"Configured for {sys.executable}, {'with' if args.cuda else 'without'} CUDA.")


if __name__ == "__main__":
    main()
