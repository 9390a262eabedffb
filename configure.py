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

DEFAULT_CUDA_ARCHITECTURES = "75,80,90"


def find_compiler() -> str | None:
    """The C++ compiler that $CXX names, or else g++ or clang++."""
    names = [os.environ["CXX"]] if os.environ.get("CXX") else ["g++", "clang++"]
    return next(filter(None, map(shutil.which, names)), None)


def _c_driver(compiler: str) -> str:
    """Bazel compiles C++ through the C driver that belongs to the compiler."""
    folder, name = os.path.split(compiler)
    name = name.replace("clang++", "clang").replace("g++", "gcc").replace("c++", "cc")
    return shutil.which(os.path.join(folder, name)) or compiler


def _find_cuda() -> tuple[str, str]:
    """The paths of nvcc and of the folder with its static runtime."""
    home = os.environ.get("CUDA_HOME")
    nvcc = shutil.which(os.path.join(home, "bin", "nvcc") if home else "nvcc")
    if not nvcc:
        sys.exit("--cuda needs nvcc: put it on PATH, or set CUDA_HOME.")
    # nvcc may be a wrapper script, so ask it where it lives.
    plan = subprocess.run(
        [nvcc, "--dryrun", "-c", "none.cu"], capture_output=True, text=True, check=False
    ).stderr
    roots = [*re.findall(r"^#\$ TOP=(.+)$", plan, re.MULTILINE), Path(nvcc).parent.parent]
    for root in roots:
        for pattern in ("lib64", "lib", "targets/*/lib", "lib/*-linux-gnu"):
            for runtime in Path(root).glob(f"{pattern}/libcudart_static.a"):
                return nvcc, str(runtime.resolve().parent)
    sys.exit(f"Found {nvcc}, but no libcudart_static.a beside it.")


def bazel_flags(cuda: bool, architectures: str = DEFAULT_CUDA_ARCHITECTURES) -> list[str]:
    """The flags that third_party/local_config reads."""
    compiler = find_compiler()
    if not compiler:
        sys.exit("Found no C++ compiler: install g++, or set CXX.")
    if not re.fullmatch(r"\d+(,\d+)*", architectures):
        sys.exit(f"--cuda_architectures must look like 80,90; got {architectures!r}.")
    nvcc, cuda_libraries = _find_cuda() if cuda else ("", "")
    settings = {
        "CC": _c_driver(compiler),
        "TFA_PYTHON": sys.executable,
        "TFA_CXX": compiler,
        "TFA_NVCC": nvcc,
        "TFA_CUDA_LIBRARY_DIR": cuda_libraries,
        "TFA_CUDA_ARCHITECTURES": ",".join(sorted(architectures.split(","), key=int)),
    }
    return [f"--repo_env={name}={value}" for name, value in settings.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cuda", action="store_true", help="also build the CUDA kernels")
    parser.add_argument(
        "--cuda_architectures",
        default=DEFAULT_CUDA_ARCHITECTURES,
        help="compute capabilities to compile for (default: %(default)s)",
    )
    args = parser.parse_args()
    flags = bazel_flags(args.cuda, args.cuda_architectures)
    lines = [f"common {shlex.quote(flag)}\n" for flag in flags]
    Path(__file__).with_name(".bazelrc.configured").write_text("".join(lines))
    print(f"Configured for {sys.executable}, {'with' if args.cuda else 'without'} CUDA.")


if __name__ == "__main__":
    main()
