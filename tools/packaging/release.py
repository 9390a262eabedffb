"""Builds the sdist and, from it, every wheel. Then runs each wheel outside the checkout.

Usage, on x86-64 Linux: tools/release [flags] [x86_64] [aarch64] [any]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from absl import app, flags

from tools.packaging import backend, cuda, toolchain, wheel_file
from tools.packaging.toolchain import GLIBC, ROOT, SUBDIRS

_BUILD = flags.DEFINE_bool("build", True, "Build, rather than take what dist/ holds.")
_RUN = flags.DEFINE_bool("run", True, "Install and run each wheel.")

_DIST = ROOT / "dist"
_TENSORFLOW = "2.22"


def _wheel(machine: str) -> Path:
    tag = f"manylinux_{GLIBC.replace('.', '_')}_{machine}" if machine in SUBDIRS else machine
    return _DIST / f"{wheel_file.release_name(ROOT)}-py3-none-{tag}.whl"


def _build(sdist: Path, machine: str) -> None:
    env, setting = dict(os.environ), "python-only=true"
    if machine in SUBDIRS:
        env |= toolchain.release_compiler(machine)
        setting = f"cuda={machine == 'x86_64'}"
    if machine == "x86_64":
        env["CUDA_HOME"] = str(cuda.fetched_toolkit())
    _wheel(machine).unlink(missing_ok=True)
    pip = [sys.executable, "-m", "pip", "wheel", "--verbose", "--no-deps", "--no-cache-dir"]
    subprocess.run([*pip, "-C", setting, "-w", _DIST, sdist], env=env, check=True)
    if not _wheel(machine).exists():
        sys.exit(f"The build gave another platform tag than that of {_wheel(machine).name}.")


def _works_here(wheel: Path, *options: str) -> bool:
    command = [sys.executable, "-m", "tools.try_wheel", f"--wheel={wheel}", *options, _TENSORFLOW]
    return subprocess.run(command, cwd=ROOT).returncode == 0


def _works_emulated(wheel: Path) -> bool:
    """Runs the Arm wheel inside Arm TensorFlow, under QEMU."""
    qemu = toolchain.fetch("qemu-execve-aarch64", "10") / "bin/qemu-execve-aarch64"
    arm = toolchain.fetch("python", "3.12", "sysroot_linux-aarch64 2.34", subdir="linux-aarch64")
    with tempfile.TemporaryDirectory() as packages:
        install = [sys.executable, "-m", "uv", "pip", "install", "--quiet", f"--target={packages}"]
        install += ["--python-platform=aarch64-manylinux_2_34", "--python-version=3.12"]
        subprocess.run(
            [*install, wheel, f"tensorflow=={_TENSORFLOW}.*", "scikit-learn"], check=True
        )
        sysroot = arm / "aarch64-conda-linux-gnu/sysroot"
        python: list[str | Path] = [qemu, "-cpu", "cortex-a72", "-L", sysroot]
        python += ["-E", f"LD_LIBRARY_PATH={arm}/lib", arm / "bin/python", "-P"]
        env = {**os.environ, "PYTHONPATH": packages, "TF_CPP_MIN_LOG_LEVEL": "3"}
        jobs = [str(ROOT / "tools/demo_job.py")], ["-m", "tensorflow_addons", "--check"]
        return all(subprocess.run([*python, *job], env=env).returncode == 0 for job in jobs)


_TRIALS = {
    "x86_64": lambda wheel: _works_here(wheel) and _works_here(wheel, "--package=tensorflow-cpu"),
    "aarch64": _works_emulated,
    "any": lambda wheel: _works_here(wheel, "--pytest=--doctest-modules --ignore-glob=*tests*"),
}


def main(argv: list[str]) -> int:
    machines = argv[1:] or list(_TRIALS)
    if not set(machines) <= set(_TRIALS):
        raise app.UsageError(f"The wheels are {', '.join(_TRIALS)}.")
    if _BUILD.value:
        _DIST.mkdir(exist_ok=True)
        sdist = _DIST / backend.build_sdist(str(_DIST))
        for machine in machines:
            _build(sdist, machine)
    results = {_wheel(name): _TRIALS[name](_wheel(name)) for name in machines if _RUN.value}
    for wheel, works in results.items():
        print(f"{wheel.name}: {'ok' if works else 'FAILED'}")
    return int(not all(results.values()))


if __name__ == "__main__":
    app.run(main)
